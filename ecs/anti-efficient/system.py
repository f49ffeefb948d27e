"""Naming items of very unequal frequency, in messages of free length."""

from typing import Any, ClassVar, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import asking, channels, messages, noise
from elcc.engine.asking import Columns
from elcc.engine.batches import PIECE, BatchGame, Played
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves
from elcc.records import Channel
from elcc.support.errors import ElccError

from .agents import Receiver, Sender
from .settings import Settings

EOS = 0


class Baseline(NamedTuple):
    """Of the sender's cost."""

    mean: Array  # for each item
    batches: Array


class Game(BatchGame):
    settings: Settings
    solved_at: ClassVar[float | None] = 0.9

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.vocabulary, length=self.settings.length, eos=EOS)

    def frequencies(self) -> np.ndarray:
        weights = 1 / np.arange(1, self.settings.items + 1)
        return weights / weights.sum()

    def chance(self) -> float:
        return self.frequencies()[0]

    def begin(self, key: Array) -> tuple[Learner, Baseline]:
        settings, keys = self.settings, jax.random.split(key)
        agents = {"sender": Sender(settings, keys[0]), "receiver": Receiver(settings, keys[1])}
        return Learner.of(agents, settings), Baseline(jnp.zeros(settings.items), jnp.zeros(()))

    def objective(
        self, agents: dict, items: Array, baseline: Array, keys: Any, emit: channels.Emit
    ) -> tuple[Array, Curves]:
        settings, receiver = self.settings, agents["receiver"]
        message = agents["sender"](items, settings.opening_gain, keys, emit)
        counted, states = _counted(message.tokens), receiver(message.tokens)
        length = counted.sum(0)
        logits = receiver.output(_last(states, length))
        loss, won = -channels.log_probability(logits, items), logits.argmax(-1) == items
        if settings.impatient:
            losses = -channels.log_probability(receiver.output(states), items)
            loss = (losses * counted).sum(0) / length
        cost = loss + length * settings.length_cost * won.mean() ** settings.laziness
        cost = jax.lax.stop_gradient(cost)
        said = (channels.log_probability(message.logits, message.tokens) * counted).sum(0)
        entropy = (channels.entropy(message.logits) * counted).sum(0) / length
        total = loss + (cost - baseline) * said - settings.entropy_weight * entropy
        curves = {"success": won, "cost": cost, "length": length, "sender_entropy": entropy}
        return total.mean(), curves

    def update(
        self, learner: Learner, carry: Baseline, key: Array, progress: Array, data: None
    ) -> tuple[Learner, Baseline, Curves]:
        settings, keys = self.settings, jax.random.split(key, self.settings.length + 1)
        items = noise.weighted(keys[0], self.frequencies(), settings.batch)
        gradients, curves = jax.grad(self.objective, has_aux=True)(
            learner.agents, items, carry.mean[items], keys[1:], channels.discrete(False)
        )
        learner = learner.improved(gradients, settings, scheduled_rate(settings, progress))
        gaps = curves["cost"] - carry.mean[items]
        step = gaps.mean() / (carry.batches + 1)
        if settings.baseline == "item":
            counts = jnp.bincount(items, length=settings.items)
            step = jnp.bincount(items, gaps, length=settings.items) / (counts + 1)
        carry = Baseline(carry.mean + step, carry.batches + 1)
        return learner, carry, jax.tree.map(jnp.mean, curves)

    @eqx.filter_jit
    def games(self, agents: dict, items: Any, key: Array, greedy: bool) -> Played:
        keys, emit = jax.random.split(key, self.settings.length), channels.discrete(greedy)
        tokens = agents["sender"](items, self.settings.opening_gain, keys, emit).tokens
        guess, length = _guess(agents["receiver"], tokens), _counted(tokens).sum(0)
        meanings = {"attr_0": items, "length": length, "guess": guess, "success": guess == items}
        return Played(tokens.T, meanings, channels.scramble(guess) == items)

    @eqx.filter_jit
    def play(self, agents: dict, key: Array, greedy: bool) -> Played:
        keys = jax.random.split(key)
        items = noise.weighted(keys[0], self.frequencies(), PIECE)
        return self.games(agents, items, keys[1], greedy)

    def on_items(self, agents: dict, items: np.ndarray, key: Array, greedy: bool) -> Played:
        def ask(number: int, some: np.ndarray) -> Played:
            return self.games(agents, some, jax.random.fold_in(key, number), greedy)

        return asking.in_pieces(ask, items)

    def lines_of(self, played: Played, count: int) -> Lines:
        """Cut after the first EoS."""
        whole = super().lines_of(played, count)
        lengths = whole.meanings["length"]
        return Lines([t[:n] for t, n in zip(whole.tokens, lengths, strict=True)], whole.meanings)

    def own_scores(self, agents: dict, played: Played, key: Array, greedy: bool) -> dict[str, Any]:
        each = self.on_items(agents, np.arange(self.settings.items), key, greedy).meanings
        by_item = {f"{name}_by_item": each[name].mean() for name in ("success", "length")}
        return {"length": played.meanings["length"].mean(), **by_item}

    def ask_sender(
        self, agents: dict, meanings: Columns, key: Array, world: None, greedy: bool
    ) -> list[list[int]]:
        items = asking.matrix(meanings, ["attr_0"])[:, 0]
        items = asking.whole_numbers(items, self.settings.items, "Items")
        return self.lines_of(self.on_items(agents, items, key, greedy), len(items)).tokens

    def ask_receiver(
        self, agents: dict, tokens: np.ndarray, candidates: Columns | None, world: None
    ) -> Columns:
        if candidates is not None:
            raise ElccError("This receiver names an item, and takes no candidates.")
        return {"attr_0": asking.in_pieces(lambda _, t: _guess(agents["receiver"], t.T), tokens)}


def _counted(tokens: Array) -> Array:
    """Whether each token is in its message, which ends with the first EoS."""
    return jnp.pad(channels.before_eos(tokens, EOS)[:-1], ((1, 0), (0, 0)), constant_values=True)


def _last(states: Array, length: Array) -> Array:
    return messages.state_at(states, jax.nn.one_hot(length - 1, len(states), axis=0))


@jax.jit
def _guess(receiver: Receiver, tokens: Array) -> Array:
    return receiver.output(_last(receiver(tokens), _counted(tokens).sum(0))).argmax(-1)
