"""The images that games are drawn from, as arrays [kind, instance, ...]."""

import functools
import logging
from collections.abc import Callable
from typing import NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.images.embeddings import Embeddings, Features
from elcc.images.pixels import Pixels
from elcc.support.errors import ElccError

from . import concepts, shapeworld
from .concepts import Concepts

TRAINING_RENDERS, VALIDATION_RENDERS, TEST_RENDERS = 1200, 40, 200  # of each kind
MOST_PER_CLASS, MOST_CLASSES = 64, 1000
TRAINING, VALIDATION, TEST = range(3)

log = logging.getLogger(__name__)


class Gallery(NamedTuple):
    images: Array | np.ndarray
    ids: np.ndarray  # [kind, instance]: a render's number, or a row of the source
    concepts: Concepts
    meanings: dict[str, np.ndarray]  # by concept


class World(Protocol):
    def training(self, block: int) -> Gallery: ...

    @property
    def validation(self) -> tuple[Array | np.ndarray, list[Concepts]]:
        """Images that are neither trained nor tested on, and the concepts to play about them."""

    def test(self, held_out: bool) -> Gallery: ...

    def whole(self) -> Gallery:
        """Every concept, seen or not."""


class ShapeWorld:
    """Tests use new renders; the images are the same for every seed."""

    def __init__(self, game: str, prepare: Callable[[Array], Array]):
        """`prepare` turns rendered images into what a recipe keeps of them."""
        self.formulas, self.prepare = concepts.split(game == "reference"), prepare
        self._training = self._gallery(_renders(0, TRAINING_RENDERS, prepare), self.formulas[0])

    def _gallery(self, images: Array, formulas: list[concepts.Formula]) -> Gallery:
        meanings = {f"attr_{n}": np.array([f.parts[n] for f in formulas]) for n in range(3)}
        meanings["concept"] = np.array([formula.text for formula in formulas])
        meanings["kinds"] = np.array([formula.covers for formula in formulas])
        ids = np.arange(images.shape[0] * images.shape[1]).reshape(images.shape[:2])
        return Gallery(images, ids, concepts.table(formulas), meanings)

    def training(self, block: int) -> Gallery:
        return self._training

    @functools.cached_property
    def validation(self) -> tuple[Array, list[Concepts]]:
        tables = [concepts.table(formulas) for formulas in self.formulas]
        return _renders(2, VALIDATION_RENDERS, self.prepare), tables

    def test(self, held_out: bool) -> Gallery:
        return self._gallery(_renders(1, TEST_RENDERS, self.prepare), self.formulas[held_out])

    def whole(self) -> Gallery:
        return self._gallery(_renders(1, TEST_RENDERS, self.prepare), concepts.formulas())


@functools.partial(jax.jit, static_argnums=(1, 2))
def _renders(seed: int, count: int, prepare: Callable[[Array], Array]) -> Array:
    def one_of_each(key: Array) -> Array:
        figures = shapeworld.figures(key, jnp.arange(shapeworld.KINDS))
        return prepare(shapeworld.render(figures))

    return jax.lax.map(one_of_each, jax.random.split(jax.random.key(seed), count)).swapaxes(0, 1)


class Photographs:
    """A concept is a class of the source. Classes too small for a game are left out."""

    def __init__(self, examples: int, seen: Features | Pixels):
        self.seen, images = seen, seen.images
        order = np.argsort(images.labels, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(images.labels[order])) + 1)
        classes = [rows for rows in groups if images.labels[rows[0]] >= 0]
        self.parts = [
            [rows for rows in part if len(rows) >= 2 * examples] for part in _split(classes, images)
        ]
        if min(counts := [len(part) for part in self.parts]) < 2:
            raise ElccError(
                f"The source {images.name} has {counts[0]} training, {counts[1]} validation and "
                f"{counts[2]} test classes of at least {2 * examples} images. These games need "
                "two of each: give a folder with a subfolder per class."
            )
        if left_out := len(classes) - sum(counts):
            log.warning(
                "%d of the %d classes of %s have fewer than %d images, and are left out.",
                *(left_out, len(classes), images.name, 2 * examples),
            )

    def _gallery(self, classes: list[np.ndarray], seed: int) -> Gallery:
        rng = np.random.default_rng(seed)
        count = min(MOST_PER_CLASS, *map(len, classes))
        if len(classes) > MOST_CLASSES:
            classes = [classes[n] for n in rng.choice(len(classes), MOST_CLASSES, replace=False)]
        rows = np.array([rng.choice(rows, count, replace=False) for rows in classes])
        meanings = {"attr_0": self.seen.images.label_names(rows[:, 0])}
        return Gallery(self.seen[rows], rows, concepts.classes(len(rows)), meanings)

    def training(self, block: int) -> Gallery:
        return self._gallery(self.parts[TRAINING], block)

    @functools.cached_property
    def validation(self) -> tuple[Array, list[Concepts]]:
        gallery = self._gallery(self.parts[VALIDATION], 0)
        return jnp.asarray(gallery.images), [gallery.concepts]

    def test(self, held_out: bool) -> Gallery:
        return self._gallery(self.parts[TEST if held_out else TRAINING], 0)

    def whole(self) -> Gallery:
        return self._gallery([rows for part in self.parts for rows in part], 0)


def _split(classes: list[np.ndarray], images: Embeddings) -> list[list[np.ndarray]]:
    """Each class's rows, for training, validation and tests.

    A source that holds out only whole classes is followed. Any other is cut as upstream cuts CUB:
    the first half of the classes, the next quarter, and the rest.
    """
    unseen = [rows for rows in classes if images.held_out[rows].all()]
    seen = [rows for rows in classes if not images.held_out[rows].any()]
    if images.has_split and unseen and len(seen) + len(unseen) == len(classes):
        return [seen, unseen[1::2], unseen[::2]]
    half, most = len(classes) // 2, 3 * len(classes) // 4
    return [classes[:half], classes[half:most], classes[most:]]
