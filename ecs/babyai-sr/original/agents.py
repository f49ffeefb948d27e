"""Two unshared copies of one design: sight, an LSTM memory, a critic, and a way to act."""

import functools
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import trees
from elcc.engine.cells import LSTMCell, UnitLinear
from elcc.engine.normalisation import BatchNorm
from elcc.engine.recomputing import products_kept

from .. import grid, play, views
from ..play import Decision, Speech, Step, Table
from .settings import Settings
from .sight import ListSight, Normalise, PictureSight

State = tuple[Array, Array]


class Head(eqx.Module):
    hidden: UnitLinear
    output: UnitLinear

    def __init__(self, settings: Settings, outputs: int, key: Array):
        keys = jax.random.split(key)
        self.hidden = UnitLinear(settings.memory_width, settings.head_width, keys[0])
        self.output = UnitLinear(settings.head_width, outputs, keys[1])

    def __call__(self, thought: Array) -> Array:
        return self.output(jnp.tanh(self.hidden(thought)))


class Speaker(eqx.Module):
    """An LSTM that is given one input at every position, and never hears its own symbols."""

    cell: LSTMCell
    output: UnitLinear
    length: int = eqx.field(static=True)

    def __init__(self, settings: Settings, key: Array):
        keys, self.length = jax.random.split(key), settings.length
        self.cell = LSTMCell(settings.memory_width, settings.message_width, keys[0])
        self.output = UnitLinear(settings.message_width, settings.vocabulary, keys[1])

    def __call__(self, thought: Array, gain: float) -> Array:
        """Logits [batch, length, vocabulary]."""
        gates = self.cell.gates(thought)

        @products_kept
        def go_on(state: State, _: None) -> tuple[State, Array]:
            state = self.cell.step(state, gates)
            return state, state[0]

        outputs = jax.lax.scan(go_on, self.cell.blank(len(thought)), length=self.length)[1]
        return self.output(gain * outputs).swapaxes(0, 1)


class Agent(eqx.Module):
    listener: LSTMCell
    sight: ListSight | PictureSight
    norms: list[BatchNorm]
    memory: LSTMCell
    critic: Head
    policy: Head | Speaker

    def __init__(self, settings: Settings, is_sender: bool, key: Array):
        keys = jax.random.split(key, 5)
        self.listener = LSTMCell(settings.vocabulary, settings.message_width, keys[0])
        kind = ListSight if settings.sight == "list" else PictureSight
        self.sight = kind(settings, is_sender, keys[1])
        speaker = [settings.memory_width] * (is_sender and settings.normalised_speaker)
        self.norms = [BatchNorm.of(width) for width in self.sight.normalised_widths() + speaker]
        self.memory = LSTMCell(settings.features, settings.memory_width, keys[2])
        self.critic = Head(settings, 1, keys[3])
        self.policy = (
            Speaker(settings, keys[4]) if is_sender else Head(settings, grid.ACTIONS, keys[4])
        )

    def condition(self, mission: Array | None, tokens: Array) -> Array:
        """Of a message [batch, length], in which -1 is an all-zero symbol."""
        cell = self.listener

        @products_kept
        def read(state: State, token: Array) -> tuple[State, None]:
            return cell.step(state, cell.gates(jax.nn.one_hot(token, len(cell.gates.weight)))), None

        heard = jax.lax.scan(read, cell.blank(len(tokens)), tokens.T)[0][0]
        return self.sight.condition(mission, heard)

    def gates(self, view: Array, condition: Array, normalise: Normalise) -> Array:
        return self.memory.gates(self.sight(view, condition, normalise))

    def logits(self, settings: Settings, thought: Array, normalise: Normalise) -> Array:
        if isinstance(self.policy, Head):
            return self.policy(thought)
        if settings.normalised_speaker:
            thought = normalise(len(self.norms) - 1, thought)
        return self.policy(thought, settings.speaker_gain)

    def decide(self, settings: Settings, view: Array, condition: Array, state: State) -> Decision:
        """By stored statistics, so that no game affects another."""

        def normalise(number: int, features: Array) -> Array:
            return self.norms[number](features)

        state = self.memory.step(state, self.gates(view, condition, normalise))
        logits = self.logits(settings, state[0], normalise)
        return Decision(view, state, logits, self.critic(state[0])[..., 0])


def as_heard(settings: Settings, tokens: Array) -> Array:
    return jnp.full_like(tokens, -1) if settings.muted else tokens


class Memory(NamedTuple):
    sender: State
    said: Array  # the sender's last message plus 1, so that all of a new memory is zero
    receiver: State


class Agents(eqx.Module):
    sender: Agent
    receiver: Agent

    def new_memory(self, games: int) -> Memory:
        assert isinstance(self.sender.policy, Speaker)
        said = jnp.zeros((games, self.sender.policy.length), int)
        return Memory(self.sender.memory.blank(games), said, self.receiver.memory.blank(games))

    def speak(
        self, settings: Settings, table: Table, key: Array, greedy: bool
    ) -> tuple[Table, Speech]:
        see = views.sender_view if settings.sight == "list" else views.sender_picture
        memory, due = table.memory, play.is_due(settings.interval, table)
        condition = self.sender.condition(None, memory.said - 1)
        view = see(settings.level, table.world)
        decision = self.sender.decide(settings, view, condition, memory.sender)
        table, speech = play.speak(table, due, decision, key, greedy)
        after = memory._replace(sender=decision.memory, said=table.tokens + 1)
        return table._replace(memory=trees.pick(due[:, None], after, memory)), speech

    def hear(self, settings: Settings, table: Table) -> Array:
        return self.receiver.condition(views.mission(table.world), as_heard(settings, table.tokens))

    def decide(self, settings: Settings, table: Table, condition: Array) -> Decision:
        see = views.receiver_view if settings.sight == "list" else views.receiver_picture
        view = see(settings.level, table.world)
        decision = self.receiver.decide(settings, view, condition, table.memory.receiver)
        return decision._replace(memory=table.memory._replace(receiver=decision.memory))

    def walk(self, settings: Settings, table: Table, key: Array) -> tuple[Table, Step]:
        condition = self.hear(settings, table)
        decide = functools.partial(self.decide, settings, condition=condition)
        return play.walk(settings.level, settings.interval, decide, table, key)
