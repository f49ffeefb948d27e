"""Playing a batch of episodes, a few steps at a time.

Episodes start, and the sender speaks, only at the start of a stretch of steps. That spares
most of the sender's passes and changes nothing in a game: a finished one just waits.
"""

import math
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise

from . import grid
from .agents import Receiver, Sender, receiver_input, sender_input
from .grid import World
from .settings import Settings


class Agents(eqx.Module):
    sender: Sender
    receiver: Receiver


class Table(NamedTuple):
    """Games in progress."""

    world: World
    going: Array
    won: Array
    tokens: Array  # [batch, length]: the message in force
    memory: Array
    last_action: Array


class Speech(NamedTuple):
    spoken: Array
    view: Array
    tokens: Array
    log_probability: Array
    value: Array


class Step(NamedTuple):
    going: Array
    clock: Array  # the steps taken before this one
    view: Array
    action: Array
    logits: Array
    value: Array
    reward: Array
    ended: Array
    then_ahead: Array  # the kind of cell that the receiver sees next


def stretch_length(settings: Settings) -> int:
    return math.gcd(settings.interval, 4)


def new_table(settings: Settings, world: World) -> Table:
    count = len(world.x)
    tokens = jnp.zeros((count, settings.length), int)
    memory = jnp.zeros((count, settings.receiver_width))
    no_action = jnp.full(count, grid.ACTIONS)
    return Table(world, jnp.ones(count, bool), jnp.zeros(count, bool), tokens, memory, no_action)


def speak(
    settings: Settings, sender: Sender, table: Table, key: Array, greedy: bool
) -> tuple[Table, Speech]:
    """Renew the message in the games where it is the sender's turn."""
    due = table.going & (table.world.steps % settings.interval == 0)
    view = sender_input(settings, table.world)
    logits, value = sender(view)
    _, tokens = channels.discrete(greedy)(key, logits)
    tokens = jnp.where(due[:, None], tokens, table.tokens)
    log_probability = channels.log_probability(logits, tokens).sum(-1)
    return table._replace(tokens=tokens), Speech(due, view, tokens, log_probability, value)


def walk(settings: Settings, receiver: Receiver, table: Table, key: Array) -> tuple[Table, Step]:
    """One stretch of the receiver's steps: [stretch, batch, ...]."""
    heard = receiver.hear(table.tokens)

    def step(table: Table, gumbel: Array) -> tuple[Table, Step]:
        view = receiver_input(settings, table.world, table.last_action)
        memory = receiver.cell.step(table.memory, receiver.gates(view, heard))
        logits, value = receiver.decide(memory)
        action = jnp.argmax(logits + gumbel, axis=-1)
        world, met = grid.step(settings.level, table.world, action)
        met &= table.going
        ended = met | (world.steps >= grid.TIME_LIMIT) | ~table.going
        reward = grid.reward(settings.level, world, met)
        world = jax.tree.map(lambda new, old: jnp.where(table.going, new, old), world, table.world)
        after = Table(world, ~ended, table.won | met, table.tokens, memory, action)
        ahead = grid.cell_ahead(settings.level, world).kind
        return after, Step(
            table.going, table.world.steps, view, action, logits, value, reward, ended, ahead
        )

    shape = stretch_length(settings), len(table.going), grid.ACTIONS
    return jax.lax.scan(step, table, noise.gumbel(key, shape))
