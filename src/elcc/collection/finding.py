"""Finding corpora by name or by path."""

import contextlib
import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elcc import records
from elcc.collection import conditions
from elcc.collection.entries import Entry
from elcc.corpus import names
from elcc.corpus.choices import listing
from elcc.corpus.corpus import Corpus
from elcc.reading import arrays, formats, scanning
from elcc.reading.reading import MEANINGS_MARK
from elcc.records import documents
from elcc.support import tables
from elcc.support.errors import ElccError, unknown

if TYPE_CHECKING:
    import pandas as pd

    from elcc.collection.comparison import Comparison
    from elcc.project.project import Project

_OWN_TABLE = re.compile(rb'(corpus,)?system,variant,|\[\s*{\s*"(corpus|system)": ')
_NOT_CORPORA = {"croissant.json", "system.json"}
_DOCUMENTS = re.compile(
    r"(readme|licen[cs]es?|notes?|todo|changelog|requirements|authors|log)\.\w+"
)
_REPORT_MARK = ".elcc-report"


def under(path: Path) -> list[Entry]:
    """The corpora at or below a path: runs, and files with the ending of a known format."""
    if path.name in (records.CORPUS, records.RUN, records.METADATA) and path.is_file():
        entry = Entry(path.parent, ".")
        return [_named(entry, path.parent if entry.system else path)]
    if not path.is_dir():
        if not path.exists():
            raise ElccError(documents.missing(path))
        return [Entry(path, str(path))]
    runs = documents.folders_under(path)
    reports = (mark.parent for mark in path.rglob(_REPORT_MARK) if mark.parent != path)
    inside = {folder.resolve() for folder in (*runs, *reports)}
    loose = [
        file
        for file in sorted([] if runs == [path] else path.rglob("*"), key=_in_order)
        if (scanning.ending(file) in formats.ENDINGS or arrays.INTERACTION.fullmatch(file.name))
        and file.is_file()
        and inside.isdisjoint(file.resolve().parents)
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        and MEANINGS_MARK not in file.name
        and file.name.lower() not in _NOT_CORPORA
        and not _is_own_table(file)
    ]
    if prose := [file for file in loose if _DOCUMENTS.fullmatch(file.name.lower())]:
        loose = [file for file in loose if file not in prose]
        logging.getLogger("elcc").warning(
            "Passed over as documents: %s. To read one as a corpus, name the file itself.",
            listing(map(str, prose)),
        )
    if not runs and not loose:
        raise ElccError(f"{path} holds no corpora.")
    entries = [Entry(found, found.relative_to(path).as_posix()) for found in (*runs, *loose)]
    return [_named(entry, path) for entry in entries]


def _in_order(path: Path) -> list:
    return [*map(names.natural, path.parts)]


def _is_own_table(path: Path) -> bool:
    """Whether `elcc analyze` or `elcc report` wrote it."""
    with path.open("rb") as file:
        if path.suffix.lower() == ".parquet":
            import pyarrow.parquet as pq

            with contextlib.suppress(ValueError, OSError):  # reading it will say what is wrong
                return bool(_OWN_TABLE.match(",".join(pq.read_schema(file).names).encode()))
        return bool(_OWN_TABLE.match(file.read(100)))


def _named(entry: Entry, base: Path) -> Entry:
    if entry.origin == "published":
        return Entry(entry.path, f"published/{entry.system}/{entry.variant}")
    if entry.system and (entry.name == "." or entry.path.parent.name == "data"):
        own = entry.variant if entry.name == "." else entry.path.name
        return Entry(entry.path, f"{entry.system}/{own}")
    return Entry(entry.path, str(base)) if entry.name == "." else entry


def of_project(project: "Project", problems: list[str] | None = None) -> list[Entry]:
    """The collection, the runs of studies and of other settings, and what has been downloaded.

    Given `problems`, a folder whose record cannot be read is named there and left out.
    """
    listed = (entry for entry in _in(project.corpora) if entry.name in project.variants)
    others = (project.runs, project.study_runs, project.published)
    entries = readable([*listed, *(entry for base in others for entry in _in(base))], problems)
    return [_named(e, e.path) if e.path.is_relative_to(project.published) else e for e in entries]


def readable(entries: Iterable[Entry], problems: list[str] | None) -> list[Entry]:
    found = []
    for entry in entries:
        try:
            entry.run  # noqa: B018
            found.append(entry)
        except ElccError as error:
            if problems is None:
                raise
            problems.append(str(error))
    return found


def unlisted(project: "Project") -> list[Entry]:
    """What is left in the collection's folder of variants that params.yaml no longer has."""
    return [entry for entry in _in(project.corpora) if entry.name not in project.variants]


def _in(base: Path) -> list[Entry]:
    return [
        Entry(path, path.relative_to(base).as_posix()) for path in documents.folders_under(base)
    ]


def locate(name: str) -> Entry:
    """A corpus by its name in `elcc list`, such as `published/<system>/<variant>`."""
    from elcc.project.project import Project

    project = Project()
    for base in (project.corpora, project.runs, project.study_runs):
        if (base / name / records.RUN).is_file():
            return Entry(base / name, name)
    entries = {entry.name: entry for entry in of_project(project, [])}
    if name in entries:
        return entries[name]
    if name in project.variants:
        raise ElccError(
            f"{name} has not been built. Run `elcc build {name}`, or `elcc pull {name}`."
        )
    if name.startswith("published/") and not project.published.exists():
        raise ElccError("The published corpora are not here yet. Run `elcc download`.")
    raise unknown("corpus", name, [*entries, *project.variants])


def find(path: Path) -> list[Entry]:
    """What a path holds; or, if nothing is there and it looks like one, the corpus of that name."""
    like_a_file = path.suffix.lower() in (*formats.ENDINGS, ".gz")
    if len(path.parts) in (2, 3) and not like_a_file and not _is_a_path(path):
        return [locate(path.as_posix())]
    return under(path)


def _is_a_path(path: Path) -> bool:
    """A study's name may also be that of a folder, such as one for its figures."""
    return Path(*path.parts[: len(path.parts) - 1]).exists()


def load(name: str) -> Corpus:
    """A corpus of the collection by name, which is `system/variant`."""
    return locate(name).read()


def _runs_and_patterns(wanted: Sequence[str]) -> tuple[list[Entry], list[str]]:
    """A name is a path only if runs are there: a user may well have a folder called `paper`."""
    paths = [
        path
        for path in map(Path, wanted)
        if (documents.folders_under(path) if path.is_dir() else path.is_file())
    ]
    patterns = [pattern for pattern in wanted if Path(pattern) not in paths]
    return [entry for path in paths for entry in under(path)], patterns


def to_export(project: "Project", wanted: Sequence[str]) -> list[Entry]:
    """The runs in the folders, and the collection's that fit the patterns; given none, all."""
    entries, patterns = _runs_and_patterns(wanted)
    if patterns or not entries:
        chosen = project.matching(patterns)
        entries += readable((e for e in _in(project.corpora) if e.name in chosen), None)
    return entries


def compared(
    project: "Project", patterns: Sequence[str], study: str | None, working_only: bool = False
) -> "Comparison":
    """Of a study; or of the runs that fit the patterns, which may also be folders."""
    from elcc.collection.comparison import Comparison

    if study is not None:
        return Comparison.of_study(project, study, patterns, working_only)
    entries, named = _runs_and_patterns(patterns)
    if named or not entries:
        runs = [entry for entry in of_project(project) if entry.run]
        spellings = [{entry.name, f"{entry.system}/{entry.variant}"} for entry in runs]
        chosen = set(project.matching(named, set(project.variants).union(*spellings)))
        entries += [entry for entry, own in zip(runs, spellings, strict=True) if own & chosen]
    return Comparison.of_runs(project, entries, working_only)


def table(
    path: str | Path | None = None, *, study: str | None = None, by_condition: bool | None = None
) -> "pd.DataFrame":
    """A row for each corpus of the project, or under `path`, with its success and metrics.

    With `by_condition`, which a `study` has by default, the rows are those of `elcc table --csv`,
    and `path` may be a pattern.
    """
    import pandas as pd

    from elcc.project.project import Project

    if study is not None or by_condition:
        found = compared(Project(), [] if path is None else [str(path)], study)
        return pd.DataFrame(
            (found.run_rows if by_condition is False else found.rows)(found.metrics)
        )
    entries = of_project(Project()) if path is None else under(Path(path))
    rows = [(e if documents.statistics_in(e.record) else e.analysed()).row() for e in entries]
    keys = tables.columns(conditions.differing(entries))
    for row, run in zip(rows, (entry.run for entry in entries), strict=True):
        row |= {k: run.params.get(k, getattr(run, k, None)) for k in keys if run and k not in row}
    return pd.DataFrame(rows)
