"""The shapes of params.yaml, metadata.yml and metadata.json, each written once, as a type."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from elcc.project.display import Display
from elcc.project.sources import Source
from elcc.records import Channel
from elcc.records.run import Metrics, Recipe, Run

Values = dict[str, Any]


class Strict(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class SystemBlock(Strict, kw_only=True):
    defaults: Values = field(default_factory=dict)
    paper: Values = field(default_factory=dict)  # what changes under `scale: paper`
    # What each recipe adds, with a `paper` of its own.
    original: Values | None = None
    tuned: Values | None = None


class Params(Strict, kw_only=True):
    recipe: Recipe = "original"
    scale: Literal["standard", "paper"]
    device: Literal["auto", "cpu", "gpu"]
    images: dict[str, Source] = field(default_factory=dict)
    systems: dict[str, SystemBlock] = field(default_factory=dict)
    variants: dict[str, Values | None]
    image_variants: dict[str, Values] = field(default_factory=dict)


class Origin(Strict, kw_only=True):
    source: str
    upstream_source: str | None
    paper: str | None


class Taxonomy(Strict, kw_only=True):
    game_type: Literal["signalling", "conversation", "navigation", "negotiation", "other"]
    game_subtype: str | None
    observation_type: Literal["vector", "image", "text", "other"]
    observation_continuous: bool
    data_source: Literal["synthetic", "natural", "both"] | None
    seeding_available: bool
    multi_step: bool
    symmetric_agents: bool
    multi_utterance: bool
    more_than_2_agents: bool


class SystemMetadata(Strict, kw_only=True):
    origin: Origin
    system: Taxonomy
    addition: bool = True  # false for the systems of the ELCC paper
    # For an external system: the program and its arguments, run in the system's folder.
    command: Annotated[list[str], Meta(min_length=1)] | None = None
    display: Display = field(default_factory=Display)


class Extended(Struct):
    value: float | None


class AnalysedMetrics(Metrics, frozen=True):
    analysis: Annotated[dict[str, float | bool | None], Meta(min_length=13, max_length=13)]
    extended: dict[str, Extended]
    history: list[dict[str, float | None]] = field(default_factory=list)


class Metadata(Run, frozen=True, kw_only=True):
    metrics: AnalysedMetrics


class ExternalResult(Strict, kw_only=True):
    """The result.json of an external system's command."""

    metrics: dict[str, float]
    channel: Channel = Channel()


SHAPES = {"params": Params, "system": SystemMetadata, "run": Run, "metadata": Metadata}
