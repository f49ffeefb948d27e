"""Writing the site."""

import collections
import dataclasses
import re
from collections.abc import Sequence
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from elcc.analysis import batch
from elcc.analysis.options import PIPELINE, Options
from elcc.collection.comparison import METHOD
from elcc.collection.entries import Entry
from elcc.collection.fidelity import RULE
from elcc.corpus.corpus import Corpus
from elcc.project.jobs import digest
from elcc.project.project import Project
from elcc.report import fidelity, overview, pages, studies
from elcc.report.corpus_page import Page
from elcc.report.overview import Listed
from elcc.support import files, progress, tables, written
from elcc.support.errors import ElccError
from elcc.support.threads import in_threads

MARK = ".elcc-report"
FOLDER = "report"  # of the project's own report


class Asked(NamedTuple):
    """How the user wants corpora read and analysed, where their records will not do."""

    entries: Sequence[Entry] = ()
    reading: dict[str, Any] | None = None
    metrics: str = "all"
    options: Options = PIPELINE


class Written(NamedTuple):
    first_page: Path
    unread: list[Entry]  # these have no page
    reasons: list[str]  # why not
    damage: list[str]  # what is wrong with the files of runs that do have one


def write(project: Project, entries: list[Entry], out: Path, asked: Asked | None = None) -> Written:
    """Write the site into `out`. A corpus that cannot be read does not stop the others."""
    if not entries:
        raise ElccError("There is no corpus to report on. Run `elcc build`, or name a folder.")
    asked = asked or Asked()
    chosen, entries = {entry.path for entry in asked.entries}, _named_apart(entries)
    afresh = [e for e in entries if e.is_present and (e.path in chosen or not e.record)]
    stored = [*filterfalse(set(afresh).__contains__, entries)]
    listed: dict[Entry, list[Listed]] = {entry: [] for entry in entries}
    damage: list[str] = []
    reading = asked.reading or {}
    ours = out.resolve() == project.root / FOLDER
    with written.folder(out, MARK, ours) as root, progress.bar("Writing pages") as report:

        def add(source: Entry, entry: Entry, corpus: Corpus | None = None) -> None:
            page = Page.of(
                project, entry, corpus, corpus is not None and bool(reading.get("meanings"))
            )
            files.write(root / _link(entry), page.html("../"))
            listed[source].append(Listed.of(page))
            damage.extend(page.problems)
            report(sum(map(bool, listed.values())), len(listed))

        def add_result(result: batch.Result, corpus: Corpus) -> None:
            source = afresh[result.source]
            name = " ".join([source.name, *(f"{n}={v}" for n, v in result.group.items())])
            add(source, dataclasses.replace(source, name=name).with_record(result.record), corpus)

        paths = [entry.path for entry in afresh]
        results, reasons = batch.analysed(paths, reading, asked.metrics, asked.options, add_result)
        if not results and reasons and not stored:
            raise ElccError("\n".join(dict.fromkeys(reasons)))
        list(in_threads(lambda entry: add(entry, entry), stored))
        _summarise(project, [one for some in listed.values() for one in some], reasons, root)
    return Written(out / "index.html", [e for e in entries if not listed[e]], reasons, damage)


def _named_apart(entries: list[Entry]) -> list[Entry]:
    """Corpora from two folders may have one name, and are then called by their paths."""
    entries = [*{entry.path: entry for entry in entries}.values()]
    uses = collections.Counter(entry.name for entry in entries)
    return [Entry(e.path, str(e.path)) if uses[e.name] > 1 else e for e in entries]


def _summarise(project: Project, listed: list[Listed], unread: list[str], root: Path) -> None:
    """The pages that are about all corpora, and the files that all pages share."""
    entries = [one.entry for one in listed]
    links = {entry.name: _link(entry) for entry in entries}
    contents = {
        "index.html": overview.content(project, listed) | {"unread": unread},
        "studies.html": {"studies": studies.content(project, entries), "method": METHOD},
        "fidelity.html": {"rule": RULE, "systems": fidelity.content(entries)},
    }
    for name, content in contents.items():
        files.write(root / name, pages.render(name, "", links=links, **content))
    for name, text in pages.shared_files().items():
        files.write(root / name, text)
    labels = studies.labels(entries)
    rows = [e.row() | ({"settings": labels.get(e.name)} if labels else {}) for e in entries]
    files.write(root / "corpora.csv", tables.as_csv(rows))


def _link(entry: Entry) -> str:
    """Plain enough for any file system, and different for different names."""
    plain = re.sub(r"[^A-Za-z0-9_.-]+", "-", entry.name).strip(".-")[:100]
    return f"corpora/{plain}-{digest(entry.name)[:6]}.html"
