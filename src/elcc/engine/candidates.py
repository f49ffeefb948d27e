"""The part that games about finding an image among candidates have in common."""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import noise
from elcc.engine.system import System

Features = Any  # those of elcc.images.embeddings, which the runner hands over


class CandidateGame(System):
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
