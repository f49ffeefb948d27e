"""What MLflow holds of a corpus: its name, settings, scores, tags, description and artifacts."""

import collections
import contextlib
import datetime
import functools
import hashlib
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from elcc import records
from elcc.collection import conditions, excerpts
from elcc.collection.entries import Entry
from elcc.project.jobs import digest
from elcc.project.project import Project
from elcc.records import documents
from elcc.records.run import FLAGS
from elcc.report import definitions, history
from elcc.report.corpus_page import Page, display_of
from elcc.support import files, tables, yaml_files
from elcc.support.errors import ElccError
from elcc.tracking.tags import DESCRIPTION, KEY, NAME

LAYOUT = 2  # raise it when runs that are already tracked should be sent again
PAGE, MESSAGES, RECORD = "dictionary.html", "messages.csv", "record.json"
PAIRS = 500  # MLflow shows no more rows of a table
Series = list[tuple[int, float]]  # steps and values


@dataclass(frozen=True)
class Wanted:
    project: Project
    entry: Entry
    name: str
    settings: dict[str, Any]  # those that tell it from the other runs of its variant

    @property
    def key(self) -> str:
        entry = self.entry
        what = f"{entry.system}/{entry.variant}@{entry.record.get('fingerprint', entry.origin)}"
        return f"{entry.study}/{what}" if entry.study else what

    @property
    def identity(self) -> str:
        return identity_of({KEY: self.key, "corpus_sha256": self.entry.record.get("corpus_sha256")})

    @functools.cached_property
    def content(self) -> str:
        """A hash that changes with anything that is sent, and needs no corpus to be read."""
        names = records.CORPUS, records.MEANINGS, records.CURVES, excerpts.FILE
        sizes = [(p := self.entry.path / name).is_file() and p.stat().st_size for name in names]
        display = msgspec.to_builtins(display_of(self.project, self.entry))
        return digest([LAYOUT, self.entry.record, self.tags, display, sizes])

    @property
    def params(self) -> dict[str, str]:
        if not (run := self.entry.run):
            return {}
        params = {"recipe": run.recipe, **run.params}
        if run.sample:
            params |= {"sample_seed": run.sample.seed, "sample_lines": run.lines}
        return {safe(name): str(value) for name, value in params.items()}

    @property
    def times(self) -> tuple[int, int]:
        """Its start and its duration, in milliseconds."""
        run, folder = self.entry.run, self.entry.path
        duration = round(1000 * run.seconds) if run else 0
        if run and run.started:
            with contextlib.suppress(ValueError):
                return round(
                    1000 * datetime.datetime.fromisoformat(run.started).timestamp()
                ), duration
        record = next(p for n in (records.RUN, records.METADATA) if (p := folder / n).exists())
        return round(1000 * record.stat().st_mtime) - duration, duration

    @functools.cached_property
    def tags(self) -> dict[str, str]:
        entry, run, project = self.entry, self.entry.run, self.project
        shown = "recipe", "scale", "device", "processor", "decoding", "corresponds_to", "code"
        tags = {name: getattr(run, name, None) for name in (*shown, "corpus_sha256", *FLAGS)}
        tags |= {"system": entry.system, "variant": entry.variant, "origin": entry.origin}
        tags |= {"study": entry.study, "warning": (run and run.warning) or None}
        if run:
            tags["state"] = "built" if entry.is_present else "recorded"
            tags["kind"] = "sample" if run.sample else "training"
            tags["sample_of"] = run.sample and f"{run.name}@{run.sample.source}"
            unseeded = {key: value for key, value in self.settings.items() if key != "seed"}
            tags["condition"] = f"{conditions.label(unseeded)} {run.variant}".strip()
        else:
            tags["state"] = entry.origin
        inside = entry.path.is_relative_to(project.root)
        tags["folder"] = (entry.path.relative_to(project.root) if inside else entry.path).as_posix()
        if entry.system in project.systems:
            tags |= msgspec.structs.asdict(project.systems[entry.system].system)
            if entry.origin == "published":
                del tags["seeding_available"]  # ours describes our implementation
        tags |= {KEY: self.key, NAME: self.name}
        return {name: str(value) for name, value in tags.items() if value is not None}

    @functools.cached_property
    def page(self) -> Page:
        return Page.of(self.project, self.entry)

    @property
    def metrics(self) -> dict[str, Series]:
        """A name that two systems could use differently has the system in front."""
        entry = self.page.entry

        def named(name: str, stage: str = "") -> str:
            own = name not in definitions.SUCCESS
            return f"{safe(entry.system)}/" * own + stage + safe(name)

        values = {named(name): value for name, value in entry.scores().items()}
        values |= documents.statistics_in(entry.record) | {"seconds": entry.record.get("seconds")}
        for name, score in entry.record.get("metrics", {}).get("extended", {}).items():
            values |= {name: score["value"], f"{name}_baseline": score.get("baseline")}
        found = collections.defaultdict[str, list[Any]](
            list, {name: [(0, value)] for name, value in values.items()}
        )
        curves = self.page.curves
        for name in curves.keys() - {"update"}:
            found[named(name, "train/")] = [*zip(curves["update"], curves[name], strict=True)]
        for row in history.rows(entry):
            for name in row.keys() & definitions.SHARED:
                found[f"history/{name}"].append((row["update"], row[name]))
        finite = {
            name: [(int(step), float(v)) for step, v in points if _is_finite(v)]
            for name, points in found.items()
        }
        return {name: points for name, points in finite.items() if points}

    def described(self, link: str) -> dict[str, str]:
        """Its tags with the description, in Markdown. `link` leads to the run's artifacts."""
        entry, found = self.entry, self.page.dictionary
        lines = [f"{_text(entry.name)}. {_text(self.page.display.game or '')}"]
        if entry.run and entry.run.sample:
            lines.append("This is a new sample from trained agents, whose settings it carries.")
        lines += [f"**This run {FLAGS[flag]}.**" for flag in (entry.run.flags if entry.run else ())]
        if found:
            part = "the whole corpus"
            if found.numbers is not None:
                part = f"{len(found.corpus):,} of its {found.total:,} lines, drawn at random"
            lines.append(
                f"[Its dictionary]({link}/{PAGE}) covers {part}. [A table]({link}/{MESSAGES}) has "
                f"the commonest {min(PAIRS, self._pairs[1]):,} of the {self._pairs[1]:,} different "
                "pairs of a message and a meaning there."
            )
        else:
            lines.append(
                f"[Its page]({link}/{PAGE}) has its scores; its messages were not at hand."
            )
        if not (entry.run and entry.run.started):
            lines.append(
                "Its record gives no time of day, so its start is worked out from the file's."
            )
        return self.tags | {DESCRIPTION: "\n\n".join(lines)}

    @functools.cached_property
    def _pairs(self) -> tuple[list[tables.Row], int]:
        return self.page.dictionary.pairs(PAIRS) if self.page.dictionary else ([], 0)

    def write_artifacts(self, folder: Path) -> None:
        files.write(folder / PAGE, self.page.html())
        files.write_json(folder / RECORD, self.page.entry.record)
        if self._pairs[0]:
            files.write(folder / MESSAGES, tables.as_csv(self._pairs[0]))

    @property
    def dvc_hash(self) -> str | None:
        """The MD5 by which DVC knows its corpus, if that is here or dvc.lock has this run's."""
        if self.entry.is_present and self.page.state != "recorded":
            return _md5(self.entry.path / records.CORPUS)
        locked, folder = _locked(self.project.root / "dvc.lock"), self.tags["folder"]
        record = self.entry.path / records.RUN
        same = record.exists() and locked.get(f"{folder}/{records.RUN}") == _md5(record)
        return locked.get(f"{folder}/{records.CORPUS}") if same else None


def identity_of(tags: dict[str, Any]) -> str:
    """The same settings give another corpus on another processor, and that is another run."""
    return digest([tags[KEY], tags.get("corpus_sha256")])


def wanted(project: Project, entries: list[Entry]) -> list[Wanted]:
    entries = [entry for entry in entries if entry.record]
    systems = collections.defaultdict(set)
    for entry in entries:
        systems[entry.variant].add(entry.system)
    found: dict[str, Wanted] = {}
    for study in dict.fromkeys(entry.study for entry in entries):
        some = [entry for entry in entries if entry.study == study]
        for entry, settings in zip(some, _apart(project, some), strict=True):
            name = _name(entry, settings, len(systems[entry.variant]) > 1)
            one = Wanted(project, entry, name, settings)
            found.setdefault(one.identity, one)
    return [*found.values()]


def _name(entry: Entry, settings: tables.Row, with_system: bool) -> str:
    """It begins with what differs, since MLflow cuts names short."""
    run = entry.run
    words = [
        run and run.sample and f"sample {run.sample.seed} of",
        conditions.label(settings),
        entry.origin == "published" and "published",
        f"{entry.system}/" * with_system + entry.variant,
        entry.study and f"({entry.study})",
        run and run.flags and f"({run.warning})",
    ]
    return " ".join(word for word in words if isinstance(word, str) and word)


def _apart(project: Project, entries: list[Entry]) -> list[tables.Row]:
    """The settings that tell each run from the others of its variant, or else from params.yaml."""
    found = conditions.differing(entries)
    for place, entry in enumerate(entries):
        if entry.path.is_relative_to(project.corpora):
            found[place] = {}
        elif entry.run and not entry.study and not found[place]:
            with contextlib.suppress(ElccError):
                both: list[conditions.Source] = [entry.run, project.job(entry.run.name)]
                found[place] = conditions.settings_apart(both, by_name=True)[0]
    # The hash of the code is named only where nothing else differs.
    brief = [{key: value for key, value in row.items() if key != "code"} for row in found]
    names = [
        (e.system, e.variant, conditions.label(row)) for e, row in zip(entries, brief, strict=True)
    ]
    uses = collections.Counter(names)
    return [
        row if uses[name] > 1 else short
        for row, short, name in zip(found, brief, names, strict=True)
    ]


def safe(name: str) -> str:
    """As MLflow takes the name of a metric or a setting."""
    return re.sub(r"[^\w\-. ]", "_", name)[:100]


def _is_finite(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|~&])", lambda mark: f"&#{ord(mark[0])};", text)


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


@functools.cache
def _locked(lock: Path) -> dict[str, str]:
    with contextlib.suppress(OSError, ElccError, KeyError, TypeError, AttributeError):
        stages = yaml_files.read(lock)["stages"].values()
        return {out["path"]: out.get("md5") for stage in stages for out in stage.get("outs", ())}
    return {}
