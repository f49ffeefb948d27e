"""The corpora at hand: finding them by name or path, analysing them, and listing them."""

import csv
import dataclasses
import functools
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from elcc import files, records
from elcc.analysis import options, suite
from elcc.corpus import reading, scanning
from elcc.corpus.corpus import Corpus
from elcc.errors import ElccError, unknown

if TYPE_CHECKING:
    import pandas as pd

    from elcc.project import Project

CORPUS_SUFFIXES = {".jsonl", ".json", ".txt", ".csv", ".tsv", ".npy", ".pt", ".pth"}
MEANINGS_MARK = ".meanings"  # talk.jsonl has its meanings in talk.meanings.csv
_OWN_TABLE = re.compile(rb'corpus,system,variant,origin|\[\s*{\s*"corpus": ')
_NOT_CORPORA = {"croissant.json", "system.json", "readme.txt", "license.txt", "licenses.txt"}
PUBLISHED_SUCCESS = {"acc": 100, "ensemble_acc": 1, "success_rate": 1, "win_vil_mean": 1}


@dataclass(frozen=True)
class Entry:
    """A run's folder, or a corpus file of the user's."""

    path: Path
    name: str

    @functools.cached_property
    def record(self) -> dict[str, Any]:
        """Its metadata.json, unless that is missing or out of date; then its run.json."""
        if not self.path.is_dir():
            return {}
        run = records.read_record(self.path, (records.RUN,))
        metadata = records.read_record(self.path, (records.METADATA,))
        current = metadata and (run is None or records.describes(metadata, run))
        return (metadata if current else run) or {}

    @property
    def origin(self) -> str:
        """`rebuilt` by this project, `published` by the ELCC paper, or the user's `own`."""
        if "fingerprint" in self.record:
            return "rebuilt"
        name = f"{self.system}/{self.path.resolve().name}"
        return "published" if name in published_statistics() else "own"

    @property
    def system(self) -> str:
        """As its record says, or else as the layout `<system>/data/<variant>` does."""
        if isinstance(named := self.record.get("system"), str):
            return named
        above = self.path.resolve().parent
        laid_out = above.name == "data" and above.parent.parent.name in ("systems", "data")
        return above.parent.name if self.path.is_dir() and laid_out else ""

    @property
    def variant(self) -> str:
        return self.record.get("variant") or (
            self.path.resolve().name if self.system else self.name
        )

    @property
    def counterpart(self) -> str | None:
        """The published corpus that a rebuilt one stands in for."""
        name = f"{self.system}/{self.record.get('corresponds_to')}"
        return name if name in published_statistics() else None

    @property
    def is_present(self) -> bool:
        return self.path.is_file() or (self.path / records.CORPUS).is_file()

    def read(self, **reading_options: Any) -> Corpus:
        file = self.path / records.CORPUS if self.path.is_dir() else self.path
        if reading_options.get("meanings") is None:
            stem = file.name.removesuffix(".gz").rpartition(".")[0]
            siblings = sorted(file.parent.iterdir())
            beside = (p for p in siblings if p.name.startswith(f"{stem}{MEANINGS_MARK}."))
            reading_options["meanings"] = next(beside, None)
        return reading.read(self.path, **reading_options)

    def analysed(self, corpus: Corpus | None = None) -> "Entry":
        """The entry with every analysis in its record; they are computed if it lacks them."""
        if "extended" in self.record.get("metrics", {}) or not self.is_present:
            return self
        return self.with_record(suite.analyze(corpus or self.read(), "all", options.PIPELINE))

    def with_record(self, record: dict[str, Any]) -> "Entry":
        entry = dataclasses.replace(self)
        vars(entry)["record"] = record
        return entry

    def scores(self) -> dict[str, Any]:
        """The system's own metrics, with `success` filled in for a published corpus."""
        own = dict(self.record.get("metrics", {}).get("system") or {})
        for key, scale in PUBLISHED_SUCCESS.items():
            if isinstance(own.get(key), int | float):
                own.setdefault("success", own[key] / scale)
        return own

    def row(self) -> dict[str, Any]:
        """A row of the tidy table."""
        scores, extended = self.scores(), self.record.get("metrics", {}).get("extended", {})
        return {
            "corpus": self.name,
            "system": self.system,
            "variant": self.variant,
            "origin": self.origin,
            **{
                key: scores[key]
                for key in ("success", "success_scrambled", "chance")
                if key in scores
            },
            **records.statistics_in(self.record),
            **{name: score["value"] for name, score in extended.items()},
        }


def under(path: Path) -> list[Entry]:
    """The corpora at or below a path: runs, and files with the ending of a known format."""
    if path.name in (records.CORPUS, records.RUN, records.METADATA) and path.is_file():
        entry = Entry(path.parent, ".")
        return [_named(entry, path.parent if entry.system else path)]
    if not path.is_dir():
        if not path.exists():
            raise ElccError(records.missing(path))
        return [Entry(path, str(path))]
    runs = records.folders_under(path)
    inside = {folder.resolve() for folder in runs}
    loose = [
        file
        for file in ([] if runs == [path] else sorted(path.rglob("*")))
        if scanning.ending(file) in CORPUS_SUFFIXES
        and file.is_file()
        and inside.isdisjoint(file.resolve().parents)
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and MEANINGS_MARK not in file.name
        and file.name.lower() not in _NOT_CORPORA
        and not _is_own_table(file)
    ]
    if not runs and not loose:
        raise ElccError(f"{path} holds no corpora.")
    entries = [Entry(found, found.relative_to(path).as_posix()) for found in (*runs, *loose)]
    return [_named(entry, path) for entry in entries]


def _is_own_table(path: Path) -> bool:
    """Whether `elcc analyze` or `elcc report` wrote it."""
    with path.open("rb") as file:
        return bool(_OWN_TABLE.match(file.read(100)))


def _named(entry: Entry, base: Path) -> Entry:
    if entry.origin == "published":
        return Entry(entry.path, f"published/{entry.system}/{entry.variant}")
    if entry.system and (entry.name == "." or entry.path.parent.name == "data"):
        own = entry.variant if entry.name == "." else entry.path.name
        return Entry(entry.path, f"{entry.system}/{own}")
    return Entry(entry.path, str(base)) if entry.name == "." else entry


def of_project(project: "Project") -> list[Entry]:
    """The collection, the runs with other seeds or settings, and what has been downloaded."""
    return [
        _named(Entry(folder, folder.relative_to(base).as_posix()), base)
        for base in (project.corpora, project.runs, project.published)
        for folder in records.folders_under(base)
    ]


def locate(name: str) -> Entry:
    """A corpus by its name in `elcc list`, such as `published/<system>/<variant>`."""
    from elcc.project import Project

    project = Project()
    entries = {entry.name: entry for entry in of_project(project)}
    if name in entries:
        return entries[name]
    if name in project.variants:
        raise ElccError(f"{name} has not been built. Run `elcc build {name}`, or `dvc pull`.")
    if name.startswith("published/") and not project.published.exists():
        raise ElccError("The published corpora are not here yet. Run `elcc download`.")
    raise unknown("corpus", name, [*entries, *project.variants])


def find(path: Path) -> list[Entry]:
    """What a path holds; or, if nothing is there and it looks like one, the corpus of that name."""
    like_a_file = path.suffix.lower() in (*CORPUS_SUFFIXES, ".gz")
    if len(path.parts) in (2, 3) and not like_a_file and not Path(path.parts[0]).exists():
        return [locate(path.as_posix())]
    return under(path)


def load(name: str) -> Corpus:
    """A corpus of the collection by name, which is `system/variant`."""
    return locate(name).read()


def table(path: str | Path | None = None) -> "pd.DataFrame":
    """A row for each corpus of the project, or under `path`, with its success and metrics."""
    import pandas as pd

    from elcc.project import Project

    entries = of_project(Project()) if path is None else under(Path(path))
    rows = [(e if records.statistics_in(e.record) else e.analysed()).row() for e in entries]
    return pd.DataFrame(rows)


def annotate(folder: Path) -> None:
    """Write a run's metadata.json."""
    from elcc.project import analysis_digest

    record = suite.analyze(reading.read(folder), "all", options.PIPELINE)
    record["analysis_code"] = analysis_digest()
    files.write_json(folder / records.METADATA, record)


@functools.cache
def published_statistics() -> dict[str, dict[str, Any]]:
    """The paper's Tables 3 to 6 (Boldt and Mortensen 2024), by `system/variant`."""
    with (Path(__file__).parent / "published-metrics.csv").open(newline="") as file:
        return {
            f"{row.pop('system')}/{row.pop('variant')}": {
                key: json.loads(cell.lower()) for key, cell in row.items()
            }
            for row in csv.DictReader(file)
        }


def percentiles(statistics: dict[str, Any]) -> dict[str, float]:
    """For each statistic, the percentage of the published corpora below it; ties count half."""
    published = published_statistics().values()
    return {
        key: round(
            sum(
                50 * (row[key] < value - 1e-6) + 50 * (row[key] <= value + 1e-6)
                for row in published
            )
            / len(published),
            1,
        )
        for key, value in statistics.items()
        if value is not None and not isinstance(value, bool)
    }
