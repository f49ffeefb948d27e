"""The training loop: compiled blocks of updates, with reports and checkpoints between them."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import storage
from elcc.engine.system import Curves, System
from elcc.support.errors import ElccError

BLOCKS = 50  # points on a training curve, at the least
LONGEST_BLOCK = 500  # updates
CHECKPOINT_SECONDS = 5.0


class Keys(NamedTuple):
    weights: Array
    training: Array
    evaluation: Array
    corpus: Array


class Trained(NamedTuple):
    agents: Any
    curves: dict[str, np.ndarray]


@jax.jit
def keys(seed: int | Array) -> Keys:
    return Keys(*jax.random.split(jax.random.key(seed), 4))


def train(
    games: Sequence[System], world: Any, checkpoint: Path, report: Callable[[int, int], None]
) -> list[Trained]:
    """Train games that differ in traced settings alone, such as the seed, as one program.

    Resumes from `checkpoint`, whose name must identify the settings and the code.
    """
    first = games[0]
    updates = first.settings.updates
    size = min(math.ceil(updates / BLOCKS), LONGEST_BLOCK)
    begin, advance, game = _begin, _advance, first
    if len(games) > 1:
        begin, advance = _begin_many, _advance_many
        game = jax.tree.map(lambda *values: np.stack(values), *games)
    game = jax.device_put(game)
    state, history = storage.resume(checkpoint, begin(game))
    saved = time.monotonic()
    for block in range(len(history), math.ceil(updates / size)):
        stop = min((block + 1) * size, updates)
        start = np.int32(block * size)
        state, curves = advance(game, state, start, np.int32(stop), first.feed(world, block))
        point = {name: np.atleast_1d(value).tolist() for name, value in curves.items()}
        if not all(point.pop("finite")):
            checkpoint.unlink(missing_ok=True)
            raise ElccError(
                f"Training diverged by update {stop}: the weights are no longer finite. "
                "Nothing was saved. Try a lower learning_rate."
            )
        finished = all(point.pop("finished"))
        history.append({"update": point.pop("update"), **point})
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            storage.save_checkpoint(checkpoint, state, history)
            saved = time.monotonic()
        report(updates if finished else stop, updates)
        if finished:
            break
    agents = jax.device_get(state[0].agents)
    return [
        Trained(
            jax.tree.map(lambda w, n=n: w[n], agents) if len(games) > 1 else agents,
            _curves(history, n),
        )
        for n in range(len(games))
    ]


def _curves(history: storage.History, game: int) -> dict[str, np.ndarray]:
    """One game's points, without those of the blocks that it sat out."""
    curves = {name: np.array([point[name][game] for point in history]) for name in history[0]}
    played = curves["update"] > 0
    return {name: curve[played] for name, curve in curves.items()}


def untrained(game: System) -> Any:
    """The shapes of a game's agents, to load saved weights into."""
    return jax.eval_shape(_begin, game)[0].agents


@jax.jit
def _begin(game: System) -> tuple:
    state = game.begin(keys(game.settings.seed).weights)
    # Weak types would turn strong in the first block and cost a second compilation.
    return jax.tree.map(lambda leaf: jnp.asarray(leaf, jnp.asarray(leaf).dtype), state)


@jax.jit
def _advance(game: System, state: tuple, start: Array, stop: Array, data: Any) -> tuple:
    """Updates from `start` to `stop` or to the stop rule, and the mean of their curves."""
    key = keys(game.settings.seed).training

    @jax.jit  # so that finding the curves' names and the loop share one trace
    def update(step: Array, state: tuple) -> tuple[tuple, Curves]:
        progress = (step + 0.5) / game.settings.updates
        learner, carry, curves = game.update(
            state[0], state[1], jax.random.fold_in(key, step), progress, data
        )
        return (learner, carry), curves

    def goes_on(carry: tuple[Array, tuple, Curves]) -> Array:
        return (carry[0] < stop) & ~jnp.asarray(game.has_finished(carry[1][1]))

    def add(carry: tuple[Array, tuple, Curves]) -> tuple[Array, tuple, Curves]:
        state, curves = update(carry[0], carry[1])
        return carry[0] + 1, state, {name: carry[2][name] + curves[name] for name in curves}

    zeros = {name: jnp.zeros((), float) for name in update.eval_shape(start, state)[1]}
    step, state, totals = jax.lax.while_loop(goes_on, add, (start, state, zeros))
    facts = {
        "update": jnp.where(step > start, step, 0),
        "finite": jnp.isfinite(sum(weight.sum() for weight in jax.tree.leaves(state[0].agents))),
        "finished": jnp.asarray(game.has_finished(state[1])),
    }
    return state, facts | {name: totals[name] / jnp.maximum(step - start, 1) for name in totals}


_begin_many = jax.jit(jax.vmap(_begin))
_advance_many = jax.jit(jax.vmap(_advance, in_axes=(0, 0, None, None, None)))
