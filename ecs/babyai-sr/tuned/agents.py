"""The sighted sender and the near-blind receiver."""

import functools

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine.layers import GRU, MLP, Dense, one_hot_blocks, one_hot_fields

from .. import grid, play
from ..play import Decision, Speech, Step, Table
from . import views
from .settings import Settings

TURNS = 4  # that the sender counts
PHASES = 8  # steps since the last message that the receiver counts


class Sender(eqx.Module):
    trunk: MLP
    symbols: Dense
    critic: Dense
    length: int = eqx.field(static=True)
    fields: tuple[int, ...] = eqx.field(static=True)

    def __init__(self, settings: Settings, key: Array):
        keys, width = jax.random.split(key, 3), settings.sender_width
        self.length = settings.length
        self.fields = (*views.sender_fields(settings.level), TURNS)
        self.trunk = MLP([sum(self.fields), width, width], keys[0])
        self.symbols = Dense(width, settings.length * settings.vocabulary, keys[1], gain=2.0)
        self.critic = Dense(width, 1, keys[2], gain=0.1)

    def __call__(self, view: Array) -> tuple[Array, Array]:
        """Logits [..., length, vocabulary] and the value of the state."""
        hidden = self.trunk(2 * one_hot_fields(view, list(self.fields)))
        logits = self.symbols(hidden).reshape(*view.shape[:-1], self.length, -1)
        return logits, self.critic(hidden)[..., 0]


class Receiver(eqx.Module):
    sight: Dense
    hearing: Dense
    cell: GRU
    head: Dense  # the action logits, then the value
    foresight: Dense  # for each action, logits of the kind of cell that will then be ahead

    FIELDS = (*views.RECEIVER_FIELDS, grid.ACTIONS + 1, PHASES)

    def __init__(self, settings: Settings, key: Array):
        keys, width = jax.random.split(key, 5), settings.receiver_width
        self.sight = Dense(sum(self.FIELDS), width, keys[0], gain=2.0)
        self.hearing = Dense(settings.length * settings.vocabulary, width, keys[1])
        self.cell = GRU(width, width, keys[2])
        self.head = Dense(width, grid.ACTIONS + 1, keys[3], gain=0.1)
        self.foresight = Dense(width, grid.ACTIONS * views.KINDS, keys[4], gain=0.1)

    def hear(self, tokens: Array) -> Array:
        """Tokens [..., length] as a vector, which holds until the next message."""
        length = tokens.shape[-1]
        # Scaled, so that a long message does not drown what the receiver sees.
        return self.hearing(one_hot_blocks(tokens, len(self.hearing.weight) // length)) * 8 / length

    def gates(self, view: Array, heard: Array) -> Array:
        seen = self.sight(one_hot_fields(view, list(self.FIELDS)))
        return self.cell.gates(jax.nn.relu(seen + heard))

    def expect(self, memory: Array, action: Array) -> Array:
        logits = self.foresight(memory).reshape(*action.shape, grid.ACTIONS, -1)
        return (logits * jax.nn.one_hot(action, grid.ACTIONS)[..., None]).sum(-2)

    def decide(self, memory: Array) -> tuple[Array, Array]:
        outputs = self.head(memory)
        return outputs[..., :-1], outputs[..., -1]


def sender_input(settings: Settings, world: grid.World) -> Array:
    turn = jnp.minimum(world.steps // settings.interval, TURNS - 1)
    return jnp.column_stack([views.sender_view(settings.level, world), turn])


def receiver_input(settings: Settings, world: grid.World, last_action: Array) -> Array:
    phase = jnp.minimum(world.steps % settings.interval, PHASES - 1)
    return jnp.column_stack([views.receiver_view(settings.level, world), last_action, phase])


class Agents(eqx.Module):
    sender: Sender
    receiver: Receiver

    def speak(
        self, settings: Settings, table: Table, key: Array, greedy: bool
    ) -> tuple[Table, Speech]:
        view = sender_input(settings, table.world)
        decision = Decision(view, table.memory, *self.sender(view))
        return play.speak(table, play.is_due(settings.interval, table), decision, key, greedy)

    def decide(self, settings: Settings, table: Table, heard: Array) -> Decision:
        view = receiver_input(settings, table.world, table.last_action)
        memory = self.receiver.cell.step(table.memory, self.receiver.gates(view, heard))
        return Decision(view, memory, *self.receiver.decide(memory))

    def walk(self, settings: Settings, table: Table, key: Array) -> tuple[Table, Step]:
        decide = functools.partial(self.decide, settings, heard=self.receiver.hear(table.tokens))
        return play.walk(settings.level, settings.interval, decide, table, key)

    def new_memory(self, games: int) -> Array:
        return jnp.zeros((games, self.receiver.cell.width))
