"""An entry of `images` in params.yaml, and the rows that a source gives."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, NamedTuple

from msgspec import Meta, Struct

if TYPE_CHECKING:
    from PIL.Image import Image

BUILT_IN = "photos"


class Source(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # A folder of images or of WebDataset shards, or a .npy matrix. The built-in source has none.
    path: str | None = None
    labels: str | None = None  # for a matrix: a .npy array of each row's class
    encoder: str = "timm/resnet18.a1_in1k"  # a timm ResNet on the Hugging Face hub, or a folder
    size: Annotated[int, Meta(ge=32, le=1024)] = 224  # pixels along a side, as encoded


class Picture(NamedTuple):
    id: str
    label: str | None
    held_out: bool | None  # None where the source has no split of its own
    load: Callable[[], "Image"]
