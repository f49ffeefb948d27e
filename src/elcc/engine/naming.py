"""Naming an object of some colour and shape in a few tokens, to listeners who must pick it out.

Objects go by their numbers. The agents are LSTMs that take one-hot tokens.
"""

import abc
from typing import Any, ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import asking, channels, noise
from elcc.engine.asking import Columns
from elcc.engine.batches import PIECE, BatchGame, Played
from elcc.engine.cells import Linear, LSTMCell
from elcc.engine.histories import Histories
from elcc.engine.learner import Learner
from elcc.engine.messages import Message
from elcc.engine.naming_settings import NamingSettings
from elcc.records import Channel


class Agent(eqx.Module):
    sight: Linear
    cell: LSTMCell
    output: Linear

    def __init__(self, settings: NamingSettings, outputs: int, key: Array):
        keys = jax.random.split(key, 3)
        self.sight = Linear(settings.colours + settings.shapes, settings.width, keys[0])
        self.cell = LSTMCell(settings.vocabulary, settings.width, keys[1])
        self.output = Linear(settings.width, outputs, keys[2])


class Naming(BatchGame):
    """The agents are named `sender` and `receiver`."""

    solved_at: ClassVar[float | None] = 0.8
    shared_settings: ClassVar[tuple[str, ...]] = ("colours", "shapes")

    @abc.abstractmethod
    def features(self, sight: Array) -> Array:
        """What either agent makes of its affine map of an object."""

    @abc.abstractmethod
    def first_content(self, features: Array) -> Array:
        """Of the speaker's cell, whose first output is the object's features."""

    def tested(self, receiver: Any, tokens: Array) -> Array:
        """The logits [game, object] that count outside training."""
        return self.rate(receiver, tokens)

    def new_speaker(self, key: Array) -> Learner:
        return Learner.of(Agent(self.settings, self.settings.vocabulary, key), self.settings)

    def new_listener(self, key: Array) -> Learner:
        return Learner.of(Agent(self.settings, self.settings.width, key), self.settings)

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.vocabulary, length=self.settings.length)

    def chance(self) -> float:
        return 1 / (self.settings.distractors + 1)

    def named(self, objects: Any) -> dict[str, Any]:
        return {"attr_0": objects // self.settings.shapes, "attr_1": objects % self.settings.shapes}

    def seen(self, agent: Agent, objects: Any) -> Array:
        colour, shape = self.named(objects).values()
        blocks = map(jax.nn.one_hot, (colour, shape), (self.settings.colours, self.settings.shapes))
        return self.features(agent.sight(jnp.concatenate([*blocks], axis=-1)))

    def speak(self, speaker: Agent, targets: Array, keys: Any, emit: channels.Emit) -> Message:
        """A token for each of `keys`."""
        recur = len(targets) > self.settings.objects
        features = self.seen(speaker, np.arange(self.settings.objects) if recur else targets)
        state = Histories(features, self.first_content(features), targets if recur else None)
        cell, steps = speaker.cell, []
        gates, tokens = cell.gates.bias[None], jnp.zeros_like(targets)  # the first input is zeros
        for key in keys:
            state = state.read(cell, gates, tokens)
            logits = state.each(speaker.output(state.output))
            symbols, tokens = emit(key, logits)
            steps.append(Message(symbols, tokens, logits))
            gates = cell.gates.weight + cell.gates.bias
        return jax.tree.map(lambda *parts: jnp.stack(parts), *steps)

    def rate(self, listener: Agent, tokens: Array) -> Array:
        """The logits [game, object] for messages [length, game]."""
        cell, state = listener.cell, Histories.blank(listener.cell, tokens.shape[1])
        for token in tokens:
            state = state.read(cell, cell.gates.weight + cell.gates.bias, token)
        objects, output = self.seen(listener, np.arange(self.settings.objects)).T, listener.output
        return state.each(state.output @ (output.weight @ objects) + output.bias @ objects)

    def candidates(self, key: Array, targets: Array, barred: Array) -> tuple[Array, Array]:
        """Different objects [game, distractors + 1] that are not barred, and the target's place."""
        count, keys = self.settings.distractors + 1, jax.random.split(key)
        luck = jnp.where(barred, -1, noise.uniform(keys[0], (len(targets), len(barred))))
        drawn = jax.lax.top_k(luck + 3 * jax.nn.one_hot(targets, len(barred)), count)[1]
        place = noise.integers(keys[1], targets.shape, count)
        return jnp.take_along_axis(drawn, (np.arange(count) - place[:, None]) % count, 1), place

    @eqx.filter_jit
    def play(self, agents: dict, key: Array, greedy: bool) -> Played:
        keys, count = jax.random.split(key, 3), self.settings.objects
        targets = noise.integers(keys[0], (PIECE,), count)
        # Were all distractors seen objects, a held-out target would stand out by being new.
        candidates, place = self.candidates(keys[1], targets, jnp.zeros(count, bool))
        tokens = self.say(agents, targets, keys[2], greedy)
        choice, scrambled = (
            jnp.take_along_axis(self.tested(agents["receiver"], heard.T), candidates, 1).argmax(1)
            for heard in (tokens, channels.scramble(tokens))
        )
        meanings = self.named(targets)
        if self.holds_out:
            meanings["held_out"] = self.split(count)[1][targets]
        meanings["candidates"] = jnp.stack([*self.named(candidates).values()], axis=-1)
        meanings |= {"target": place, "choice": choice, "success": choice == place}
        return Played(tokens, meanings, scrambled == place)

    @eqx.filter_jit
    def say(self, agents: dict, targets: Any, key: Array, greedy: bool) -> Array:
        keys = jax.random.split(key, self.settings.length)
        return self.speak(agents["sender"], targets, keys, channels.discrete(greedy)).tokens.T

    def given(self, meanings: Columns, axes: int = 1) -> np.ndarray:
        values, settings = asking.matrix(meanings, ["attr_0", "attr_1"], axes), self.settings
        colours = asking.whole_numbers(values[..., 0], settings.colours, "Colours")
        return colours * settings.shapes + asking.whole_numbers(
            values[..., 1], settings.shapes, "Shapes"
        )

    def ask_sender(
        self, agents: dict, meanings: Columns, key: Array, world: None, greedy: bool
    ) -> np.ndarray:
        def ask(number: int, targets: np.ndarray) -> Array:
            return self.say(agents, targets, jax.random.fold_in(key, number), greedy)

        return asking.in_pieces(ask, self.given(meanings))

    def ask_receiver(
        self, agents: dict, tokens: np.ndarray, candidates: Columns | None, world: None
    ) -> Columns:
        """The object that it picks: among its candidates, or else among all that there are."""
        logits = asking.in_pieces(lambda _, some: self.tested(agents["receiver"], some.T), tokens)
        if candidates is None:
            return self.named(logits.argmax(1))
        among = self.given(candidates, axes=2)
        choice = np.take_along_axis(logits, among, 1).argmax(1)
        return self.named(among[np.arange(len(among)), choice]) | {"choice": choice}
