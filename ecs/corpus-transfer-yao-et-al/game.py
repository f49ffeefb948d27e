"""A large-vocabulary game: the receiver guesses the features of the sender's photograph."""

import abc
from collections.abc import Iterator
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels, messages
from elcc.engine.asking import Columns
from elcc.engine.candidates import CandidateGame, found, host_generator, strangers
from elcc.engine.system import pieces
from elcc.images.embeddings import Features
from elcc.records import Channel
from elcc.support.errors import ElccError

PADDING, EOS = 0, 3
TEST_SETS = 30


class Description(CandidateGame):
    @abc.abstractmethod
    def say(self, agents: Any, images: Array, key: Array, greedy: bool) -> Array:
        """The sender's tokens [length, image]."""

    @abc.abstractmethod
    def hear(self, agents: Any, tokens: Array) -> Array:
        """The receiver's guesses at the features, from the tokens before the first EoS."""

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
    def lines(self, agents: Any, images: Any, key: Array, greedy: bool) -> Array:
        tokens = self.say(agents, images, key, greedy)
        content = jnp.where(channels.before_eos(tokens, EOS), tokens, PADDING)
        return jnp.pad(content.T, ((0, 0), (0, 1)), constant_values=PADDING)

    @eqx.filter_jit
    def rate(self, agents: Any, lines: Any, images: Any) -> Array:
        tokens = jnp.where(lines == PADDING, EOS, lines).T[:-1]
        return self.scores(self.hear(agents, tokens), images)

    def ask_receiver(
        self, agents: Any, tokens: np.ndarray, candidates: Columns | None, world: Features
    ) -> Columns:
        if np.isin(tokens[:, 0], (PADDING, EOS)).any() or tokens[:, -1].any():
            raise ElccError(f"A message has 1 to {self.settings.length} tokens before its end.")
        return super().ask_receiver(agents, tokens, candidates, world)

    def evaluate(self, agents: Any, key: Array, world: Features, greedy: bool) -> dict[str, float]:
        def wins(images: Array, key: Array) -> Array:
            scores = self.rate(agents, self.lines(agents, images, key, greedy), images)
            return found(jnp.stack([scores, scores[strangers(key, len(images))]]))

        played = [wins(*test) for test in self.test_sets(world, key, TEST_SETS)]
        success, scrambled = np.mean(played, axis=(0, 2))
        return {
            "acc": 100 * success,
            "success": success,
            "success_scrambled": scrambled,
            "chance": 1 / self.settings.test_candidates,
        }

    def corpus(
        self, agents: Any, key: Array, world: Features, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        """A line for each image in stored order, starting over if more are asked for.

        Fewer lines are of a random sample. `success` is among rivals from the whole source.
        """
        size, count, rng = self.settings.test_candidates, world.images.count, host_generator(key)
        order = rng.permutation(count) if lines and lines < count else np.arange(count)
        for number, (piece_key, wanted) in enumerate(pieces(key, lines or count, size)):
            rows = order[(number * size + np.arange(size)) % count]
            features, rivals = world[rows], rng.choice(count, size - 1, replace=False)
            tokens = np.asarray(self.lines(agents, features, piece_key, greedy))
            scores = np.asarray(self.rate(agents, tokens, np.vstack([features, world[rivals]])))
            beaten = (scores.diagonal()[:, None] > scores[:, size:]) | (rows[:, None] == rivals)
            meanings = {
                "row": rows,
                "attr_0": world.images.label_names(rows),
                "vector": features.astype(np.float16),
                "held_out": world.images.held_out[rows],
                "message_length": (tokens != PADDING).sum(1),
                "success": beaten.all(1),
            }
            yield Lines.of_rows(tokens, meanings, wanted)


def last_state(states: Array, tokens: Array) -> Array:
    """Of states [length, game, width], those at the last token before the first EoS."""
    last = channels.before_eos(tokens, EOS).sum(0) - 1
    return messages.state_at(states, jax.nn.one_hot(last, len(tokens), axis=0))
