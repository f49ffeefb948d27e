"""Small pictures of what a run's meanings name."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from elcc.images import embeddings, photos, pixels
from elcc.project.sources import BUILT_IN
from elcc.support.errors import ElccError


def thumbnails(
    trained_on: Mapping[str, Any],
    folder: Path,
    root: Path,
    *,
    rows: Iterable[int] = (),
    classes: Iterable[str] = (),
    size: int,
) -> dict[int | str, Image.Image]:
    """A square for each row, and for each class that of its first row.

    `trained_on` is the `images` of a run's record. `folder` holds that source's embeddings, which
    the built-in source does not need.
    """
    name, path = trained_on["source"], None
    if name == BUILT_IN:
        ids, labels = zip(*(picture[:2] for picture in photos.pictures()), strict=True)
    else:
        if not trained_on.get("encoder") or not (folder / embeddings.RECORD).exists():
            raise ElccError(f"The pictures of {name} are not here.")
        images = embeddings.Embeddings(folder, root)
        if images.record["sha256"] != trained_on["sha256"]:
            raise ElccError(f"The source {name} has been embedded anew since this run.")
        path = images.record["path"]
        ids, labels = tuple(images.ids()), tuple(images.label_names(slice(None)).tolist())
    firsts = {label: row for row, label in reversed(list(enumerate(labels)))}
    wanted: dict[int | str, int] = {row: row for row in rows if 0 <= row < len(ids)}
    wanted |= {label: firsts[label] for label in classes if label in firsts}
    loaded = pixels.by_id(path, root, {ids[row]: row for row in wanted.values()})
    small = {row: ImageOps.fit(image, (size, size)) for row, image in loaded}
    return {key: small[row] for key, row in wanted.items()}
