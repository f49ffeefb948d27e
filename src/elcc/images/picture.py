"""One image of a source, and how its file is read."""

import contextlib
import io
import warnings
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from elcc.support.errors import ElccError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".ppm", ".pgm"}
_TURN = Image.Transpose
_UPRIGHT = {  # by EXIF orientation
    2: _TURN.FLIP_LEFT_RIGHT,
    3: _TURN.ROTATE_180,
    4: _TURN.FLIP_TOP_BOTTOM,
    5: _TURN.TRANSPOSE,
    6: _TURN.ROTATE_270,
    7: _TURN.TRANSVERSE,
    8: _TURN.ROTATE_90,
}


class Picture(NamedTuple):
    id: str
    label: str | None
    held_out: bool | None  # None where the source has no split of its own
    load: Callable[[], Image.Image]
    stamp: tuple[float, ...] = ()  # changes when its file does


class UnreadableError(ElccError):
    pass


def is_image(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def open_image(file: Path | bytes, name: str) -> Image.Image:
    """The image as a viewer shows it: upright, in RGB, with transparency on white."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(file) if isinstance(file, bytes) else file) as stored,
        ):
            image = stored.copy()
            # Not `exif_transpose`, which fails on faults in tags that have no bearing on this.
            with contextlib.suppress(Exception):
                image = image.transpose(_UPRIGHT[stored.getexif()[ExifTags.Base.Orientation]])
        if image.mode.startswith("I"):  # 16-bit grey, which converting would clip to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        return image.convert("RGB")
    except Exception as error:  # Pillow's decoders raise errors of many types
        raise UnreadableError(f"The image {name} cannot be read ({error}).") from None
