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
from elcc.engine import asking, channels, noise, trees
from elcc.engine.asking import Columns
from elcc.engine.split import Split
from elcc.engine.system import System, pieces
from elcc.records import Channel
from elcc.support.errors import ElccError

EOS = 0
PIECE = 1000  # games played at once
TEST_GAMES = 10_000
ALL, SEEN, HELD_OUT = (np.array(n) for n in range(3))  # as arrays, they share one compiled program


class AttributeGame(System):
    """The sender describes one item, in `length` tokens and a closing EoS."""

    greedy: ClassVar[bool] = True
    solved_at: ClassVar[float | None] = 0.9
    shared_settings: ClassVar[tuple[str, ...]] = ("attributes", "values")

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

    def any_items(self, key: Array, *shape: int) -> Array:
        """For tests of the agents, and never for training."""
        return noise.integers(key, (*shape, self.settings.attributes), self.settings.values)

    def items(self, key: Array, *shape: int) -> Array:
        """Items that training may show."""
        items = self.any_items(key, *shape)
        if not self.holds_out:
            return items
        return Split(self.settings).moved(items, jax.random.fold_in(key, 1), held_out=False)

    @eqx.filter_jit
    def play(
        self, agents: Any, key: Array, greedy: bool, part: np.ndarray = ALL
    ) -> tuple[Array, dict, dict]:
        """Fresh games: their lines, their meanings, and the answers to scrambled messages."""
        item_key, message_key, answer_key = jax.random.split(key, 3)
        items, marks = self.any_items(item_key, PIECE), {}
        if self.holds_out:
            split = Split(self.settings)
            moved = split.moved(items, jax.random.fold_in(item_key, 1), part == HELD_OUT)
            items = jnp.where(part == ALL, items, moved)
            marks["held_out"] = split.is_held_out(items)
        lines = self.lines(agents, items, message_key, greedy)
        # A few games at a time, the receiver's states stay in the processor's cache.
        summary = trees.merged(
            jax.lax.map(lambda some: self.heard(agents, some), lines.reshape(8, PIECE // 8, -1))
        )
        meanings = self.named(items) | marks
        meanings["message_length"] = channels.before_eos(lines.T, EOS).sum(0)
        meanings |= self.answer(agents, summary, items, answer_key)
        scrambled = self.answer(agents, channels.scramble(summary), items, answer_key)
        return lines, meanings, scrambled

    def evaluate(self, agents: Any, key: Array, world: Any, greedy: bool) -> dict[str, float]:
        def means(part: np.ndarray) -> tuple[dict, dict]:
            games = [self.play(agents, k, greedy, part) for k, _ in pieces(key, TEST_GAMES, PIECE)]
            return jax.tree.map(lambda *parts: np.mean(parts), *jax.device_get(games))[1:]

        real, scrambled = means(SEEN)
        scores = {name: real[name] for name in ("message_length", "attribute_acc") if name in real}
        if "attribute_acc" in real:
            scores["attribute_acc_scrambled"] = scrambled["attribute_acc"]
        unseen = means(HELD_OUT)[0] if self.holds_out else {}
        return scores | {
            "acc": real["success"],
            "success": real["success"],
            "success_scrambled": scrambled["success"],
            "chance": self.chance(),
            **{f"{n}_held_out": unseen[n] for n in ("success", "attribute_acc") if n in unseen},
        }

    def corpus(
        self, agents: Any, key: Array, world: Any, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        for piece_key, wanted in pieces(key, lines or self.settings.lines, PIECE):
            tokens, meanings, _ = jax.device_get(self.play(agents, piece_key, greedy, ALL))
            yield Lines.of_rows(tokens, meanings, wanted)

    def named(self, items: Any) -> dict[str, Any]:
        return {f"attr_{n}": items[:, n] for n in range(items.shape[1])}

    def given_items(self, meanings: Columns, axes: int = 1) -> np.ndarray:
        names = [f"attr_{n}" for n in range(self.settings.attributes)]
        items = asking.matrix(meanings, names, axes)
        return asking.whole_numbers(items, self.settings.values, "An attribute's values")

    def ask_sender(
        self, agents: Any, meanings: Columns, key: Array, world: Any, greedy: bool
    ) -> np.ndarray:
        def ask(number: int, items: np.ndarray) -> Array:
            return self.lines(agents, items, jax.random.fold_in(key, number), greedy)

        return asking.in_pieces(ask, self.given_items(meanings))

    @eqx.filter_jit
    def lines(self, agents: Any, items: Any, key: Array, greedy: bool) -> Array:
        tokens = self.say(agents, items, key, greedy)
        return jnp.pad(tokens.T, ((0, 0), (0, 1)), constant_values=EOS)

    def summaries(self, agents: Any, tokens: np.ndarray) -> np.ndarray:
        """Of a user's messages [line, length + 1]."""
        if not (tokens == EOS).any(1).all():
            raise ElccError(f"A message has at most {self.settings.length} tokens before its EoS.")
        return asking.in_pieces(lambda _, piece: self.heard(agents, piece), tokens)

    @eqx.filter_jit
    def heard(self, agents: Any, lines: Array) -> Array:
        return self.summary(agents, jax.nn.one_hot(lines.T[:-1], self.settings.vocabulary))
