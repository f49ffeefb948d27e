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
from elcc.engine import channels, noise, recurrent
from elcc.engine.layers import Dense, one_hot_blocks
from elcc.engine.learner import Learner
from elcc.engine.recurrent import Message, Receiver, Sender
from elcc.engine.system import System, pieces
from elcc.records import Channel

EOS = 0
PIECE = 1000  # games played at once
TEST_GAMES = 10_000


class Agents(eqx.Module):
    sender: Sender
    receiver: Receiver
    head: Dense  # the receiver's link between its summary of a message and items


class AttributeGame(System):
    """The sender describes one item, in `length` tokens and a closing EoS."""

    greedy: ClassVar[bool] = True

    @abc.abstractmethod
    def head(self, key: Array) -> Dense: ...

    @abc.abstractmethod
    def answer(self, agents: Agents, summary: Array, items: Array, key: Array) -> dict[str, Array]:
        """The receiver's part of a game: its `success`, and what else to keep of it."""

    @abc.abstractmethod
    def chance(self) -> float: ...

    def channel(self) -> Channel:
        return Channel(
            vocabulary=self.settings.vocabulary, length=self.settings.length + 1, eos=EOS
        )

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings, keys = self.settings, jax.random.split(key, 3)
        sender = Sender(settings.attributes * settings.values, settings, keys[0])
        agents = Agents(
            sender.with_bias(EOS, settings.eos_bias),
            Receiver(
                settings.vocabulary, settings.receiver_embedding, settings.receiver_width, keys[1]
            ),
            self.head(keys[2]),
        )
        return Learner.of(agents, settings), None

    def items(self, key: Array, *shape: int) -> Array:
        return noise.integers(key, (*shape, self.settings.attributes), self.settings.values)

    def seen(self, items: Array) -> Array:
        """One-hot blocks, shifted and scaled to mean 0 and variance 1."""
        values = self.settings.values
        return (one_hot_blocks(items, values) * values - 1) / (values - 1) ** 0.5

    def summary(self, agents: Agents, symbols: Array) -> Array:
        """The receiver's state after the first EoS of a one-hot message."""
        closed = recurrent.close(symbols, EOS)
        first_eos = channels.stopping_weights(closed[..., EOS])
        return recurrent.state_at(agents.receiver(closed), first_eos)

    @eqx.filter_jit
    def play(self, agents: Agents, key: Array, greedy: bool) -> tuple[Array, dict, dict]:
        """Fresh games: their lines, their meanings, and the answers to scrambled messages."""
        item_key, message_key, answer_key = jax.random.split(key, 3)
        items = self.items(item_key, PIECE)
        message: Message = agents.sender(self.seen(items), message_key, channels.discrete(greedy))
        summary = self.summary(agents, message.symbols)
        meanings = {f"attr_{n}": items[:, n] for n in range(items.shape[1])}
        meanings["message_length"] = channels.before_eos(message.tokens, EOS).sum(0)
        meanings |= self.answer(agents, summary, items, answer_key)
        scrambled = self.answer(agents, channels.scramble(summary), items, answer_key)
        return jnp.pad(message.tokens.T, ((0, 0), (0, 1)), constant_values=EOS), meanings, scrambled

    def evaluate(self, agents: Agents, key: Array, world: Any, greedy: bool) -> dict[str, float]:
        games = [self.play(agents, k, greedy) for k, _ in pieces(key, TEST_GAMES, PIECE)]
        _, real, scrambled = jax.tree.map(lambda *parts: np.mean(parts), *jax.device_get(games))
        scores = {name: real[name] for name in ("message_length", "attribute_acc") if name in real}
        return scores | {
            "acc": real["success"],
            "success": real["success"],
            "success_scrambled": scrambled["success"],
            "chance": self.chance(),
        }

    def corpus(
        self, agents: Agents, key: Array, world: Any, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        for piece_key, wanted in pieces(key, lines or self.settings.lines, PIECE):
            tokens, meanings, _ = jax.device_get(self.play(agents, piece_key, greedy))
            yield Lines.of_rows(tokens, meanings, wanted)
