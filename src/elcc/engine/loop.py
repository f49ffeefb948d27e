"""The training loop: compiled blocks of updates, with reports and checkpoints between them."""

import collections
import itertools
import math
import operator
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import snapshots, storage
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
    snapshots: list[bytes]


class Facts(NamedTuple):
    """Of a stretch of updates."""

    steps: Any
    finite: Any
    finished: Any
    totals: dict[str, Any]  # of each curve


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
    size = min(max(math.ceil(updates / BLOCKS), 1), LONGEST_BLOCK)
    due = snapshots.schedule(updates, first.settings.snapshots)
    begin, advance, game = _begin, _advance, first
    if len(games) > 1:
        begin, advance = _begin_many, _advance_many
        game = jax.tree.map(lambda *values: np.stack(values), *games)
    game = jax.device_put(game)
    fresh = storage.Progress(begin(game), [], [[] for _ in games])
    state, history, taken = storage.resume(checkpoint, fresh)
    del fresh  # or the first weights would stay in memory

    def snapshot(reached: np.ndarray, wanted: np.ndarray) -> None:
        agents = _each_games_agents(state, len(games)) if wanted.any() else []
        for n in np.flatnonzero(wanted).tolist():
            # As the final corpus has them, so that its compiled programs serve.
            rules, players = jax.device_put((games[n], agents[n]))
            key = keys(games[n].settings.seed).corpus
            taken[n].append(snapshots.take(rules, players, key, world, int(reached[n]), taken[n]))

    if due and not history:
        snapshot(np.zeros(len(games)), np.ones(len(games), bool))
    saved = time.monotonic()
    for block in range(len(history), math.ceil(updates / size)):
        start, stop, data = block * size, min((block + 1) * size, updates), first.feed(world, block)
        totals = collections.defaultdict[str, np.ndarray](lambda: np.zeros(len(games)))
        for a, b in itertools.pairwise([start, *(n for n in due if start < n < stop), stop]):
            state, facts = advance(game, state, np.int32(a), np.int32(b), data)
            facts = jax.tree.map(np.atleast_1d, facts)
            if not facts.finite.all():
                checkpoint.unlink(missing_ok=True)
                raise ElccError(
                    f"Training diverged by update {b}: the weights are no longer finite. "
                    "Nothing was saved. Try a lower learning_rate."
                )
            for name, total in {"update": facts.steps, **facts.totals}.items():
                totals[name] += total
            ends = facts.finished & (len(due) > 1)  # a stop rule brings the last snapshot forward
            snapshot(a + facts.steps, (facts.steps > 0) & (ends | (b in due)))
        history.append(_point(start, totals))
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            storage.save_checkpoint(checkpoint, storage.Progress(state, history, taken))
            saved = time.monotonic()
        report(updates if facts.finished.all() else stop, updates)
        if facts.finished.all():
            break
    return [
        Trained(agents, _curves(history, n), taken[n])
        for n, agents in enumerate(_each_games_agents(state, len(games)))
    ]


def _each_games_agents(state: tuple, games: int) -> list[Any]:
    agents = jax.device_get(state[0].agents)
    if games == 1:
        return [agents]
    return [jax.tree.map(operator.itemgetter(n), agents) for n in range(games)]


def _point(start: int, totals: dict[str, np.ndarray]) -> dict[str, list[float]]:
    """Each game's last update in a block, or 0 if it sat the block out, and its mean curves."""
    steps = totals["update"].astype(int)
    means = {name: (total / np.maximum(steps, 1)).tolist() for name, total in totals.items()}
    return means | {"update": np.where(steps > 0, start + steps, 0).tolist()}


def _curves(history: storage.History, game: int) -> dict[str, np.ndarray]:
    """One game's points, without those of the blocks that it sat out."""
    names = history[0] if history else ("update", "success")
    curves = {name: np.array([point[name][game] for point in history]) for name in names}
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
    """Updates from `start` to `stop` or to the stop rule, and what came of them."""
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
    finite = jnp.isfinite(sum(weight.sum() for weight in jax.tree.leaves(state[0].agents)))
    return state, Facts(step - start, finite, jnp.asarray(game.has_finished(state[1])), totals)


_begin_many = jax.jit(jax.vmap(_begin))
_advance_many = jax.jit(jax.vmap(_advance, in_axes=(0, 0, None, None, None)))
