"""A row that a source of images gives."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image


class Picture(NamedTuple):
    id: str
    label: str | None
    held_out: bool | None  # None where the source has no split of its own
    load: Callable[[], "Image"]
