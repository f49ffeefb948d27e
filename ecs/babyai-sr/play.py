"""Playing a batch of episodes, a few steps at a time.

Episodes start, and the sender speaks, only at the start of a stretch of steps. That spares
most of the sender's passes and changes nothing in a game: a finished one just waits.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise, trees

from . import grid
from .grid import World
from .levels import Level


class Table(NamedTuple):
    """Games in progress."""

    world: World
    going: Array
    won: Array
    tokens: Array  # [batch, length]: the message in force
    memory: Any  # whatever the agents keep, with the game as each array's first axis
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


class Decision(NamedTuple):
    view: Array
    memory: Any
    logits: Array
    value: Array


def stretch_length(interval: int) -> int:
    return math.gcd(interval, 4)


def new_table(world: World, length: int, memory: Any) -> Table:
    count = len(world.x)
    tokens, no_action = jnp.zeros((count, length), int), jnp.full(count, grid.ACTIONS)
    return Table(world, jnp.ones(count, bool), jnp.zeros(count, bool), tokens, memory, no_action)


def is_due(interval: int, table: Table) -> Array:
    """In which games it is the sender's turn."""
    return table.going & (table.world.steps % interval == 0)


def speak(
    table: Table, due: Array, decision: Decision, key: Array, greedy: bool
) -> tuple[Table, Speech]:
    """Renew the message where it is due."""
    _, tokens = channels.discrete(greedy)(key, decision.logits)
    tokens = jnp.where(due[:, None], tokens, table.tokens)
    log_probability = channels.log_probability(decision.logits, tokens).sum(-1)
    speech = Speech(due, decision.view, tokens, log_probability, decision.value)
    return table._replace(tokens=tokens, memory=decision.memory), speech


def walk(
    level: Level, interval: int, decide: Callable[[Table], Decision], table: Table, key: Array
) -> tuple[Table, Step]:
    """One stretch of the receiver's steps: [stretch, batch, ...]."""

    def step(table: Table, gumbel: Array) -> tuple[Table, Step]:
        view, memory, logits, value = decide(table)
        action = jnp.argmax(logits + gumbel, axis=-1)
        world, met = grid.step(level, table.world, action)
        met &= table.going
        ended = met | (world.steps >= grid.TIME_LIMIT) | ~table.going
        reward = grid.reward(level, world, met)
        world = trees.pick(table.going, world, table.world)
        after = Table(world, ~ended, table.won | met, table.tokens, memory, action)
        ahead = grid.cell_ahead(level, world).kind
        return after, Step(
            table.going, table.world.steps, view, action, logits, value, reward, ended, ahead
        )

    shape = stretch_length(interval), len(table.going), grid.ACTIONS
    return jax.lax.scan(step, table, noise.gumbel(key, shape))


def stock(level: Level, key: Array, steps: int, interval: int, count: int) -> World:
    """Fresh layouts [stretch, ..., game] for a rollout of `steps`, a multiple of 4."""
    # A game seldom ends twice in four steps, so short stretches share theirs.
    repeats = 4 // stretch_length(interval)
    drawn = grid.layouts(level, key, steps // 4 * count)
    drawn = jax.tree.map(lambda a: jnp.moveaxis(a.reshape(*a.shape[:-1], -1, count), -2, 0), drawn)
    return jax.tree.map(lambda a: jnp.tile(a, (repeats,) + (1,) * (a.ndim - 1)), drawn)


def curves(steps: Step) -> dict[str, Array]:
    episodes = jnp.maximum((steps.ended & steps.going).sum(), 1)
    length = jnp.minimum(steps.going.sum() / episodes, grid.TIME_LIMIT)
    return {"success": (steps.reward > 0).sum() / episodes, "steps": length}
