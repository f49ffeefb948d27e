"""The part that signalling games about attribute-value items have in common."""

import abc
from collections.abc import Iterator
from typing import Any, ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels, noise
from elcc.engine.system import System, pieces
from elcc.records import Channel

EOS = 0
PIECE = 1000  # games played at once
TEST_GAMES = 10_000


class AttributeGame(System):
    """The sender describes one item, in `length` tokens and a closing EoS."""

    greedy: ClassVar[bool] = True
    solved_at: ClassVar[float | None] = 0.9

    @abc.abstractmethod
    def say(self, agents: Any, items: Array, key: Array, greedy: bool) -> Array:
        """The sender's tokens [length, game]."""

    @abc.abstractmethod
    def summary(self, agents: Any, symbols: Array) -> Array:
        """What the receiver has made of a one-hot message by its first EoS: [game, ...]."""

    @abc.abstractmethod
    def answer(self, agents: Any, summary: Array, items: Array, key: Array) -> dict[str, Array]:
        """The receiver's part of a game: its `success`, and what else to keep of it."""

    @abc.abstractmethod
    def chance(self) -> float: ...

    def channel(self) -> Channel:
        return Channel(
            vocabulary=self.settings.vocabulary, length=self.settings.length + 1, eos=EOS
        )

    def items(self, key: Array, *shape: int) -> Array:
        return noise.integers(key, (*shape, self.settings.attributes), self.settings.values)

    @eqx.filter_jit
    def play(self, agents: Any, key: Array, greedy: bool) -> tuple[Array, dict, dict]:
        """Fresh games: their lines, their meanings, and the answers to scrambled messages."""
        item_key, message_key, answer_key = jax.random.split(key, 3)
        items = self.items(item_key, PIECE)
        tokens = self.say(agents, items, message_key, greedy)
        summary = self.summary(agents, jax.nn.one_hot(tokens, self.settings.vocabulary))
        meanings = {f"attr_{n}": items[:, n] for n in range(items.shape[1])}
        meanings["message_length"] = channels.before_eos(tokens, EOS).sum(0)
        meanings |= self.answer(agents, summary, items, answer_key)
        scrambled = self.answer(agents, channels.scramble(summary), items, answer_key)
        return jnp.pad(tokens.T, ((0, 0), (0, 1)), constant_values=EOS), meanings, scrambled

    def evaluate(self, agents: Any, key: Array, world: Any, greedy: bool) -> dict[str, float]:
        games = [self.play(agents, k, greedy) for k, _ in pieces(key, TEST_GAMES, PIECE)]
        _, real, scrambled = jax.tree.map(lambda *parts: np.mean(parts), *jax.device_get(games))
        scores = {name: real[name] for name in ("message_length", "attribute_acc") if name in real}
        if "attribute_acc" in real:
            scores["attribute_acc_scrambled"] = scrambled["attribute_acc"]
        return scores | {
            "acc": real["success"],
            "success": real["success"],
            "success_scrambled": scrambled["success"],
            "chance": self.chance(),
        }

    def corpus(
        self, agents: Any, key: Array, world: Any, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        for piece_key, wanted in pieces(key, lines or self.settings.lines, PIECE):
            tokens, meanings, _ = jax.device_get(self.play(agents, piece_key, greedy))
            yield Lines.of_rows(tokens, meanings, wanted)
