"""The part that games about finding an image among candidates have in common."""

import abc
from collections.abc import Iterator
from typing import Any, ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import asking, noise
from elcc.engine.asking import Columns
from elcc.engine.system import System
from elcc.support.errors import ElccError

Features = Any  # those of elcc.images.embeddings, which the runner hands over


class CandidateGame(System):
    shared_settings: ClassVar[tuple[str, ...]] = ("components",)

    @abc.abstractmethod
    def lines(self, agents: Any, images: Any, key: Array, greedy: bool) -> Array:
        """What the corpus would hold for some images: [image, length]."""

    @abc.abstractmethod
    def rate(self, agents: Any, lines: Any, images: Any) -> Array:
        """How well the receiver finds that each line fits each image."""

    def world(self, images: Any) -> Features:
        images.rows(held_out=True, at_least=self.settings.test_candidates)
        return images.features(self.settings.components, self.view())

    def view(self) -> str:
        """Which features of an embedding the agents see."""
        return "whitened"

    def training_rows(self, world: Features) -> np.ndarray:
        return world.images.rows(held_out=False, at_least=self.settings.candidates)

    def feed(self, world: Features, block: int) -> np.ndarray:
        return world.stock(self.training_rows(world), block)

    def draw_candidates(self, stock: Array, key: Array) -> Array:
        """Different images from a shuffled stock. The first `batch` are the targets."""
        first = noise.integers(key, (), len(stock))
        return stock[(first + jnp.arange(self.settings.candidates)) % len(stock)]

    def test_sets(self, world: Features, key: Array, count: int) -> Iterator[tuple[Array, Array]]:
        """Sets of different held-out images, each with a key to play it with."""
        rows, rng = world.images.rows(held_out=True, at_least=2), host_generator(key)
        for number in range(count):
            chosen = rng.choice(rows, self.settings.test_candidates, replace=False)
            yield jnp.asarray(world[chosen]), jax.random.fold_in(key, number)

    def ask_sender(
        self, agents: Any, meanings: Columns, key: Array, world: Features, greedy: bool
    ) -> np.ndarray:
        def ask(number: int, images: np.ndarray) -> Array:
            return self.lines(agents, images, jax.random.fold_in(key, number), greedy)

        return asking.in_pieces(ask, self._given(meanings, world, axes=1))

    def ask_receiver(
        self, agents: Any, tokens: np.ndarray, candidates: Columns | None, world: Features
    ) -> Columns:
        """The image that it picks: among its candidates, or else among all held-out ones."""
        if candidates is not None:
            images = self._given(candidates, world, axes=2)
            return {
                "choice": asking.in_pieces(lambda _, *p: self._pick(agents, *p), tokens, images)
            }
        rows = world.images.rows(held_out=True, at_least=1)
        every = jnp.asarray(world[rows])[None]
        rows = rows[asking.in_pieces(lambda _, lines: self._pick(agents, lines, every), tokens)]
        return {"row": rows, "attr_0": world.images.label_names(rows)}

    @eqx.filter_jit
    def _pick(self, agents: Any, lines: Array, images: Array) -> Array:
        """Among images [line, candidate, feature], whose first axis may be 1."""

        def pick(number: Array) -> Array:
            return self.rate(agents, lines[number][None], images[number % len(images)]).argmax()

        return jax.lax.map(pick, jnp.arange(len(lines)))

    def _given(self, meanings: Columns, world: Features, axes: int) -> np.ndarray:
        """The features of a user's images, which are rows of the source or vectors."""
        given = next((meanings[n] for n in ("row", "vector", asking.BARE) if n in meanings), None)
        if given is not None and given.dtype.kind in "iuf" and np.isfinite(given).all():
            if given.ndim == axes:
                return world[asking.whole_numbers(given, world.images.count, "Rows")]
            if given.shape[axes:] == (self.settings.components,):
                return given.astype(np.float32)
        raise ElccError(
            "An image is its `row` in the source, or a `vector` of "
            f"{self.settings.components} numbers like those in the corpus's meanings."
        )


def host_generator(key: Array) -> np.random.Generator:
    return np.random.default_rng(np.asarray(jax.random.key_data(key)))


def strangers(key: Array, games: int) -> Array:
    """For each game of a set, the game whose message it gets when messages are scrambled.

    The draw may be the game itself: a message that never described the target would do worse
    than chance.
    """
    return noise.integers(jax.random.fold_in(key, games), (games,), games)


def target_losses(scores: Array) -> Array:
    """Cross-entropies of scores [..., game, candidate], where game n's target is candidate n."""
    own = jnp.eye(scores.shape[-2], scores.shape[-1])
    return jax.nn.logsumexp(scores, axis=-1) - (scores * own).sum(-1)


def found(scores: Array) -> Array:
    """Whether each game's target has the top score."""
    return jnp.argmax(scores, axis=-1) == jnp.arange(scores.shape[-2])
