"""A user's images: a folder, flat or by class, or WebDataset shards."""

import functools
import io
import itertools
import os
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image, ImageOps

from elcc.images.source import Picture
from elcc.support.errors import ElccError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".ppm", ".pgm"}
_SPLIT = re.compile(r"(train|training|val|valid|validation|test|testing)[-_]?\d*", re.IGNORECASE)


def pictures(root: Path) -> Iterator[Picture]:
    """Every image under `root` in name order; the shards' if it holds no loose image."""
    if not root.exists():
        raise ElccError(f"The image source {root} does not exist.")
    loose = (path for path in _files(root) if _is_image(path.name))
    if first := next(loose, None):
        for path in itertools.chain([first], loose):
            yield _picture(path.relative_to(root) if root.is_dir() else Path(path.name), path)
    else:
        for shard in _files(root):
            if shard.name.lower().endswith((".tar", ".tar.gz", ".tgz")):
                yield from _shard(shard)


def _files(root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    for folder, folders, names in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _is_image(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def _picture(relative: Path, path: Path) -> Picture:
    """A top folder such as `train` or `val` names a split; the folders below name the class."""
    folders, held_out = relative.parts[:-1], None
    if folders and _SPLIT.fullmatch(folders[0]):
        folders, held_out = folders[1:], not folders[0].lower().startswith("train")
    load = functools.partial(open_image, path, str(path))
    return Picture(relative.as_posix(), "/".join(folders) or None, held_out, load)


def _shard(shard: Path) -> Iterator[Picture]:
    """A sample is the run of members with one name up to the first dot; `cls` is its class."""
    try:
        with tarfile.open(shard, "r|*") as archive:
            members = (member for member in archive if member.isfile())
            for key, sample in itertools.groupby(members, _sample_key):
                parts = {m.name: archive.extractfile(m).read() for m in sample}  # type: ignore[union-attr]
                label = parts.get(f"{key}.cls", b"").decode().strip() or None
                for name in itertools.islice(filter(_is_image, parts), 1):
                    content = io.BytesIO(parts[name])
                    load = functools.partial(open_image, content, f"{name} in {shard}")
                    yield Picture(f"{shard.name}/{name}", label, None, load)
    except (tarfile.TarError, EOFError) as error:
        raise ElccError(f"The shard {shard} is damaged: {error}") from None


def _sample_key(member: tarfile.TarInfo) -> str:
    folder, slash, name = member.name.rpartition("/")
    return folder + slash + name.partition(".")[0]


def open_image(file: Path | io.BytesIO, name: str) -> Image.Image:
    """The image as a viewer shows it: upright, in RGB, with transparency on white."""
    try:
        with Image.open(file) as stored:
            image = ImageOps.exif_transpose(stored)
        if image.mode.startswith("I"):  # 16-bit grey, which converting would clip to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        return image.convert("RGB")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ElccError(f"The image {name} cannot be read ({error}). Mend or remove it.") from None
