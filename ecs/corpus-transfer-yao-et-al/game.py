"""A large-vocabulary game: the receiver guesses the features of the sender's photograph."""

import abc
from collections.abc import Iterator
from typing import Any

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels
from elcc.engine.candidates import CandidateGame, found, strangers
from elcc.engine.system import pieces
from elcc.images.embeddings import Features
from elcc.records import Channel

PADDING, EOS = 0, 3
TEST_SETS = 30


class Description(CandidateGame):
    @abc.abstractmethod
    def describe(self, agents: Any, images: Array, key: Array, greedy: bool) -> tuple[Array, Array]:
        """The lines [length, game], and what the receiver guesses from their one-hot tokens."""

    @abc.abstractmethod
    def scores(self, guesses: Array, candidates: Array) -> Array:
        """How well each guess fits each candidate."""

    def channel(self) -> Channel:
        # A line holds padding in place of the EoS, and of everything after it.
        length = self.settings.length + 1
        return Channel(vocabulary=self.settings.vocabulary, length=length, eos=PADDING)

    def bans(self) -> Array:
        """Added to the sender's logits [length, vocabulary]: no padding, and no empty message."""
        bans = jnp.zeros((self.settings.length, self.settings.vocabulary))
        return bans.at[:, PADDING].set(channels.BARRED).at[0, EOS].set(channels.BARRED)

    def training_rows(self, world: Features) -> np.ndarray:
        """An even share: a source's first rows may all show one kind of thing."""
        rows = super().training_rows(world)
        count = max(self.settings.candidates, int(len(rows) * self.settings.training_share))
        return rows[np.arange(count) * len(rows) // count]

    @eqx.filter_jit
    def play(self, agents: Any, images: Array, key: Array, greedy: bool) -> tuple[Array, ...]:
        """With one-hot tokens: the lines, and the wins with real and with scrambled messages."""
        tokens, guesses = self.describe(agents, images, key, greedy)
        scrambled = guesses[strangers(key, len(images))]
        wins = (found(self.scores(some, images)) for some in (guesses, scrambled))
        return jnp.pad(tokens.T, ((0, 0), (0, 1)), constant_values=PADDING), *wins

    def evaluate(self, agents: Any, key: Array, world: Features, greedy: bool) -> dict[str, float]:
        sets = self.test_sets(world, key, TEST_SETS)
        wins = [self.play(agents, images, k, greedy)[1:] for images, k in sets]
        success, scrambled = np.mean(wins, axis=(0, 2))
        return {
            "acc": 100 * success,
            "success": success,
            "success_scrambled": scrambled,
            "chance": 1 / self.settings.test_candidates,
        }

    def corpus(
        self, agents: Any, key: Array, world: Features, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        """A line for each image in stored order, starting over if more are asked for."""
        size, count = self.settings.test_candidates, world.images.count
        for number, (piece_key, wanted) in enumerate(pieces(key, lines or count, size)):
            rows = (number * size + np.arange(size)) % count
            features = world[rows]
            tokens = np.asarray(self.play(agents, jnp.asarray(features), piece_key, greedy)[0])
            meanings = {
                "row": rows,
                "attr_0": world.images.label_names(rows),
                "vector": features.astype(np.float16),
                "held_out": world.images.held_out[rows],
                "message_length": (tokens != PADDING).sum(1),
            }
            yield Lines.of_rows(tokens, meanings, wanted)
