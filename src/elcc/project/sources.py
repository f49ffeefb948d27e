"""An entry of `images` in params.yaml."""

from typing import Annotated

from msgspec import Meta, Struct

BUILT_IN = "photos"  # the image source that needs no path


class Source(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # A folder of images or of tar archives, or a .npy matrix. The built-in source has none.
    path: str | None = None
    labels: str | None = None  # for a matrix: a .npy array of each row's class
    encoder: str = "timm/resnet18.a1_in1k"  # a timm ResNet on the Hugging Face hub, or a folder
    size: Annotated[int, Meta(ge=32, le=1024)] = 224  # pixels along a side, as encoded
    held_out: Annotated[int, Meta(ge=1)] | None = None  # its last rows, where it has no splits
