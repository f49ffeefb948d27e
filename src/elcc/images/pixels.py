"""A source's images themselves, for agents that train their own vision and for pages."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from elcc.images import source
from elcc.images.embeddings import Embeddings
from elcc.support.errors import ElccError

MOST_BYTES = 16 * 2**30


def by_row(images: Embeddings, rows: Iterable[int]) -> Iterator[tuple[int, Image.Image]]:
    """Some rows, each with its image, in the source's order."""
    if images.record["encoder"] is None:
        raise ElccError(f"The source {images.name} is a matrix of features, with no pictures.")
    ids = images.ids()
    return by_id(images.record["path"], images.root, {ids[row]: row for row in rows})


def by_id(path: str | None, root: Path, rows: dict[str, int]) -> Iterator[tuple[int, Image.Image]]:
    wanted = dict(rows)
    for picture in source.pictures(path, root, lambda _: None)[0]:
        if picture.id in wanted:
            yield wanted.pop(picture.id), picture.load()
        if not wanted:
            return
    raise ElccError(f"{path} no longer holds the image {next(iter(wanted))}.")


class Pixels:
    """Every image of a source in memory, stretched to a square."""

    def __init__(self, images: Embeddings, side: int):
        shape = images.count, side, side, 3
        if np.prod(shape) > MOST_BYTES:
            raise ElccError(
                f"The {images.count:,} images of {images.name} would take more than "
                f"{MOST_BYTES >> 30} GiB at {side} pixels. Use fewer, or a smaller image_size."
            )
        self.images, self._all = images, np.empty(shape, np.uint8)
        for row, image in by_row(images, range(images.count)):
            self._all[row] = image.resize((side, side), Image.Resampling.BILINEAR)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return self._all[rows]
