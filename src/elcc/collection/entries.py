"""One corpus at hand, with its record and its analyses."""

import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from elcc import records
from elcc.analysis import options, suite
from elcc.collection import excerpts
from elcc.collection.paper import published_statistics
from elcc.corpus.corpus import Corpus
from elcc.reading import reading
from elcc.records import documents, outputs
from elcc.records import run as runs
from elcc.support import files
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.project.project import Project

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
        run = documents.read_record(self.path, (records.RUN,))
        metadata = documents.read_record(self.path, (records.METADATA,))
        current = metadata and (run is None or documents.describes(metadata, run))
        return (metadata if current else run) or {}

    @functools.cached_property
    def run(self) -> runs.Run | None:
        """Its typed record, if elcc made it and it was read whole."""
        part = "reading" in self.record and "lines" not in self.record
        made = "fingerprint" in self.record and not part
        return runs.of(self.record, self.path) if made else None

    @property
    def origin(self) -> str:
        """`rebuilt` by this project, `published` by the ELCC paper, or the user's `own`."""
        if "fingerprint" in self.record:
            return "rebuilt"
        name = f"{self.system}/{self.path.resolve().name.removesuffix('.published')}"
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
    def study(self) -> str | None:
        """The study that it was trained for."""
        above = self.path.resolve().parts[:-2]
        return above[-1] if above[-3:-1] == ("data", "studies") and self.run else None

    @property
    def counterpart(self) -> str | None:
        """The published corpus that a rebuilt one stands in for."""
        name = f"{self.system}/{self.run and self.run.corresponds_to}"
        return name if name in published_statistics() else None

    @property
    def is_present(self) -> bool:
        return self.path.is_file() or (self.path / records.CORPUS).is_file()

    def read(self, **reading_options: Any) -> Corpus:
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
            **({"recipe": self.run.recipe, "warning": self.run.warning} if self.run else {}),
            **{
                key: scores[key]
                for key in ("success", "success_held_out", "success_scrambled", "chance")
                if key in scores
            },
            **documents.statistics_in(self.record),
            **{name: score["value"] for name, score in extended.items()},
        }


def annotate(project: "Project", folder: Path) -> None:
    """Write a run's metadata.json and its excerpt."""
    corpus, run = reading.read(folder), runs.read(folder)
    if run is None:
        raise ElccError(f"{folder} is not a run: it has no {records.RUN}.")
    outputs.check_replaceable(folder, None)
    record = suite.of_run(folder)
    excerpts.write(folder, run, corpus)
    record["analysis_code"] = project.analysis_code
    files.write_json(folder / records.METADATA, record)
