"""The record of a run: its run.json, which is read and written here alone."""

import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from elcc import records
from elcc.records import Channel, documents
from elcc.settings import Share
from elcc.support import files, shapes
from elcc.support.shapes import Name

# In the order they are put in place, before run.json.
DATA_FILES = (
    records.CORPUS,
    records.MEANINGS,
    records.UTTERANCES,
    records.AGENTS,
    records.CURVES,
    records.SNAPSHOTS,
)
Recipe = Literal["original", "tuned"]
# What a run may be flagged for, as a list names it and as a sentence explains it.
FLAGS = {
    "near_chance": "ended near chance, so its corpus is hardly a language",
    "dead_channel": "has a dead channel: its agents play as well with another game's messages",
    "unsolved": "did not solve its game",
}


class Success(Struct):
    success: Share
    success_scrambled: Share | None = None
    chance: Share | None = None


class Metrics(Struct, frozen=True):
    system: Annotated[dict[str, float], Meta(extra_json_schema={"required": ["success"]})]

    def __post_init__(self) -> None:
        msgspec.convert(self.system, Success)


class Drawn(Struct, frozen=True):
    source: str = field(name="from")  # the fingerprint of the run whose agents spoke
    seed: int


class Run(Struct, frozen=True, kw_only=True):
    """docs/formats.md explains the fields. The defaults are what format 1 meant by silence."""

    format: Literal[1, 2]
    system: Name
    variant: Name
    recipe: Recipe = "tuned"
    scale: str = "standard"
    params: dict[str, Any]
    code: str = ""
    corresponds_to: str | None = None
    fingerprint: str
    images: dict[str, Any] | None = None
    channel: Channel
    decoding: Literal["greedy", "sampled"] | None = None
    lines: Annotated[int, Meta(ge=1)]
    corpus_sha256: str | None = None
    metrics: Metrics
    near_chance: bool | None = None
    dead_channel: bool | None = None
    unsolved: bool | None = None
    sample: Drawn | None = None
    device: str
    processor: str | None = None
    versions: dict[str, str]
    started: str | None = None  # in UTC, as ISO 8601
    seconds: float
    files: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.system}/{self.variant}"

    @property
    def hashes(self) -> dict[str, str]:
        return documents.recorded_hashes(msgspec.structs.asdict(self))

    @property
    def scores(self) -> dict[str, float]:
        return self.metrics.system

    @property
    def flags(self) -> list[str]:
        return [flag for flag in FLAGS if getattr(self, flag)]

    @property
    def warning(self) -> str:
        return ", ".join(flag.replace("_", " ") for flag in self.flags)


def read(folder: Path) -> Run | None:
    document = documents.read_record(folder, (records.RUN,))
    return None if document is None else of(document, folder / records.RUN)


def of(document: dict[str, Any], path: Path) -> Run:
    """From the content of a run.json, or of a metadata.json, which repeats it."""
    return shapes.convert(document, Run, str(path))


def write(folder: Path, run: Run) -> Run:
    """Write the record in the present format, with the hashes of the files beside it."""
    hashes = {name: files.sha256(folder / name) for name in DATA_FILES}
    run = msgspec.structs.replace(
        run, format=documents.FORMAT, files=hashes, corpus_sha256=hashes[records.CORPUS]
    )
    stated = {k: v for k, v in msgspec.to_builtins(run).items() if v is not None or k == "images"}
    files.write_json(folder / records.RUN, stated)
    return run


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
