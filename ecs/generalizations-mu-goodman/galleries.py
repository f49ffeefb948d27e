"""The images that games are drawn from, as arrays [kind, instance, ...]."""

import functools
from collections.abc import Callable
from typing import NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.images.embeddings import Features
from elcc.support.errors import ElccError

from . import concepts, shapeworld
from .concepts import Concepts

TRAINING_RENDERS, TEST_RENDERS = 1200, 200  # of each kind
MOST_PER_CLASS, MOST_CLASSES = 64, 1000


class Gallery(NamedTuple):
    images: Array | np.ndarray
    ids: np.ndarray  # [kind, instance]: a render's number, or a row of the source
    concepts: Concepts
    meanings: dict[str, np.ndarray]  # by concept


class World(Protocol):
    def training(self, block: int) -> Gallery: ...

    def test(self, held_out: bool) -> Gallery: ...


class ShapeWorld:
    """Tests use new renders; the images are the same for every seed."""

    def __init__(self, game: str, prepare: Callable[[Array], Array]):
        """`prepare` turns rendered images into what a recipe keeps of them."""
        self.formulas, self.prepare = concepts.split(game == "reference"), prepare
        self._training = self._gallery(_renders(0, TRAINING_RENDERS, prepare), held_out=False)

    def _gallery(self, images: Array, held_out: bool) -> Gallery:
        formulas = self.formulas[held_out]
        meanings = {f"attr_{n}": np.array([f.parts[n] for f in formulas]) for n in range(3)}
        meanings["concept"] = np.array([formula.text for formula in formulas])
        meanings["kinds"] = np.array([formula.covers for formula in formulas])
        ids = np.arange(images.shape[0] * images.shape[1]).reshape(images.shape[:2])
        return Gallery(images, ids, concepts.table(formulas), meanings)

    def training(self, block: int) -> Gallery:
        return self._training

    def test(self, held_out: bool) -> Gallery:
        return self._gallery(_renders(1, TEST_RENDERS, self.prepare), held_out)


@functools.partial(jax.jit, static_argnums=(1, 2))
def _renders(seed: int, count: int, prepare: Callable[[Array], Array]) -> Array:
    def one_of_each(key: Array) -> Array:
        figures = shapeworld.figures(key, jnp.arange(shapeworld.KINDS))
        return prepare(shapeworld.render(figures))

    return jax.lax.map(one_of_each, jax.random.split(jax.random.key(seed), count)).swapaxes(0, 1)


class Photographs:
    """A concept is a class of the source. Classes too small for a game are left out."""

    def __init__(self, examples: int, features: Features):
        self.features, images = features, features.images
        # A class with training images counts as seen, whatever else of it is held out.
        seen = np.unique(images.labels[~images.held_out])
        order = np.argsort(images.labels, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(images.labels[order])) + 1)
        self.classes: tuple[list[np.ndarray], list[np.ndarray]] = [], []
        for rows in groups:
            if images.labels[rows[0]] >= 0 and len(rows) >= 2 * examples:
                self.classes[images.labels[rows[0]] not in seen].append(rows)
        if min(map(len, self.classes)) < 2:
            raise ElccError(
                f"The source {images.name} has {len(self.classes[0])} training and "
                f"{len(self.classes[1])} held-out classes of at least {2 * examples} "
                "images. These games need two of each: give a folder with a subfolder per class."
            )

    def _gallery(self, held_out: bool, seed: int) -> Gallery:
        rng, classes = np.random.default_rng(seed), self.classes[held_out]
        count = min(MOST_PER_CLASS, *map(len, classes))
        if len(classes) > MOST_CLASSES:
            classes = [classes[n] for n in rng.choice(len(classes), MOST_CLASSES, replace=False)]
        rows = np.array([rng.choice(rows, count, replace=False) for rows in classes])
        meanings = {"attr_0": self.features.images.label_names(rows[:, 0])}
        return Gallery(self.features[rows], rows, concepts.classes(len(rows)), meanings)

    def training(self, block: int) -> Gallery:
        return self._gallery(False, block)

    def test(self, held_out: bool) -> Gallery:
        return self._gallery(held_out, 0)
