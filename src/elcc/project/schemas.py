"""The shapes of params.yaml, metadata.yml and the run files, and checks against them.

Each shape is written once, as a type; `json_schema` gives it as a JSON Schema.
"""

import re
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from elcc.records import Channel
from elcc.settings import Share
from elcc.support.errors import ElccError, unknown

NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}"
Name = Annotated[str, Meta(pattern=f"^{NAME}$")]
BUILT_IN = "photos"  # the image source that needs no path
Values = dict[str, Any]
Shape = TypeVar("Shape")


class Strict(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Source(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # A folder of images or of WebDataset shards, or a .npy matrix. The built-in source has none.
    path: str | None = None
    labels: str | None = None  # for a matrix: a .npy array of each row's class
    encoder: str = "timm/resnet18.a1_in1k"  # a timm ResNet on the Hugging Face hub, or a folder
    size: Annotated[int, Meta(ge=32, le=1024)] = 224  # pixels along a side, as encoded


class SystemBlock(Strict, kw_only=True):
    defaults: Values = field(default_factory=dict)
    paper: Values = field(default_factory=dict)  # what changes under `scale: paper`


class Params(Strict, kw_only=True):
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
    # For an external system: the program and its arguments, run in the system's folder.
    command: Annotated[list[str], Meta(min_length=1)] | None = None


class Success(Struct):
    success: Share
    success_scrambled: Share | None = None
    chance: Share | None = None


class RunMetrics(Struct):
    system: Success


class Run(Struct, kw_only=True):
    format: Literal[1]
    system: Name
    variant: Name
    fingerprint: str
    params: Values
    channel: Channel
    lines: Annotated[int, Meta(ge=1)]
    device: str
    versions: dict[str, str]
    seconds: float
    metrics: RunMetrics


class Extended(Struct):
    value: float | None


class AnalysedMetrics(RunMetrics):
    analysis: Annotated[dict[str, float | bool | None], Meta(min_length=13, max_length=13)]
    extended: dict[str, Extended]


class Metadata(Run, kw_only=True):
    metrics: AnalysedMetrics


class ExternalResult(Strict, kw_only=True):
    """The result.json of an external system's command."""

    metrics: dict[str, float]
    channel: Channel = Channel()


SHAPES = {"params": Params, "system": SystemMetadata, "run": Run, "metadata": Metadata}


def json_schema(shape: type) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(shape)}


def convert(value: Any, shape: type[Shape], where: str) -> Shape:
    """The value as that shape, or an error that says what is wrong and what may be meant."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`").replace(" - at", ", at")
        if field_name := re.search(r"unknown field `(.*?)`", cause):
            cause = str(unknown("setting", field_name[1], _words(shape, "fields")))
        elif choice := re.search(r"Invalid enum value '(.*?)'(.*)", cause):
            cause = f"{unknown('value', choice[1], _words(shape, 'values'))} ({choice[2][2:]})"
        raise ElccError(f"{where}: {cause}") from None


def _words(shape: type, kind: str) -> list[str]:
    """All field names, or all allowed values, anywhere in a shape."""
    words: list[str] = []

    def visit(node: Any) -> None:
        if isinstance(node, dict):
            words.extend(map(str, node.get("properties" if kind == "fields" else "enum", ())))
        for child in node.values() if isinstance(node, dict) else node:
            if isinstance(child, dict | list):
                visit(child)

    visit(msgspec.json.schema(shape))
    return words


def check_name(name: str, kind: str) -> str:
    """Names become folders and stand in commands, so they are kept plain."""
    if not re.fullmatch(NAME, name):
        raise ElccError(
            f"The {kind} name {name!r} is not allowed. Use up to 100 letters, digits, '_', '.' "
            "and '-', starting with a letter or digit."
        )
    return name
