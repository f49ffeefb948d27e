"""The pictures of a source, wherever it keeps them."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from elcc.images import archives, folders, photos
from elcc.images.picture import Picture, is_image
from elcc.support.errors import ElccError

Note = Callable[[str], None]  # is told what was left out


def pictures(path: str | None, root: Path, note: Note) -> tuple[Iterator[Picture], int | None]:
    """Those of a folder or its archives, or else the built-in ones; and their number, if known."""
    if path is None:
        found = list(photos.pictures())
        return iter(found), len(found)
    top = root / Path(path).expanduser()
    if not top.exists():
        raise ElccError(f"The image source {top} does not exist.")
    top, names = (top, list(_files(top))) if top.is_dir() else (top.parent, [top.name])
    packed = [name for name in names if archives.holds_images(top / name)]
    loose = [name for name in names if is_image(name)]
    if loose and packed:
        raise ElccError(
            f"{top} holds both images ({loose[0]}) and archives of images ({packed[0]}), which may "
            "be the same ones. Unpack the archives and move them away, or name one kind's folder."
        )
    if packed:
        # Counting them would mean reading the archives twice.
        return archives.pictures(top, packed, note), None
    if not loose:
        raise ElccError(
            f"The image source {root / path} holds no images. It may be a folder of images or of "
            ".tar archives, or a .npy matrix; unpack a .zip first."
        )
    found = folders.pictures(top, loose, folders.listed_classes(top, names), note)
    return iter(found), len(found)


def _files(top: Path) -> Iterator[str]:
    for folder, below, names in os.walk(top, followlinks=True):
        below[:] = sorted(name for name in below if not name.startswith((".", "__MACOSX")))
        place = Path(folder).relative_to(top)
        yield from ((place / name).as_posix() for name in sorted(names) if name[0] != ".")
