"""From a system's settings to a run's files.

All that decides those files' bytes is here or imported from here, since a job's fingerprint
covers this module and not its callers.
"""

import csv
import functools
import numbers
from pathlib import Path
from typing import Any, NamedTuple

import jax

from elcc import records
from elcc.corpus import snapshots
from elcc.corpus.writer import write_corpus
from elcc.engine import loop, storage
from elcc.engine.system import System, trace_floats
from elcc.settings import Settings
from elcc.support.errors import ElccError

_trace_once = functools.cache(trace_floats)


class Spoken(NamedTuple):
    """What a record says of a corpus."""

    greedy: bool
    lines: int
    scores: dict[str, float]


def game_of(kind: type[System], settings: Settings) -> System:
    _trace_once(type(settings))
    return kind(settings)


def finish(game: System, trained: loop.Trained, world: Any, folder: Path) -> Spoken:
    storage.save_agents(folder / records.AGENTS, trained.agents)
    snapshots.write(folder / records.SNAPSHOTS, trained.snapshots)
    with (folder / records.CURVES).open("w", newline="") as file:
        rows = zip(*(curve.round(6).tolist() for curve in trained.curves.values()), strict=True)
        csv.writer(file, lineterminator="\n").writerows([trained.curves, *rows])
    keys = loop.keys(game.settings.seed)
    return _speak(game, trained.agents, world, folder, keys, None, game.greedy)


def sample(
    game: System,
    weights: Path,
    world: Any,
    folder: Path,
    seed: int,
    lines: int | None,
    greedy: bool,
) -> Spoken:
    return _speak(game, agents_of(game, weights), world, folder, fresh_keys(seed), lines, greedy)


def agents_of(game: System, weights: Path) -> Any:
    return storage.load_agents(weights, loop.untrained(game))


def fresh_keys(seed: int) -> loop.Keys:
    """No training run has a negative seed, so these give new games."""
    if not isinstance(seed, numbers.Integral) or not 0 <= seed < 2**31:
        raise ElccError(f"A seed is a whole number from 0 to {2**31 - 1}.")
    return loop.keys(-1 - int(seed))


def scores(game: System, agents: Any, key: Any, world: Any, greedy: bool) -> dict[str, float]:
    # As arrays, the traced settings compile nothing anew.
    game, agents = jax.device_put((game, agents))
    found = game.evaluate(agents, key, world, greedy)
    return {name: round(float(value), 6) + 0.0 for name, value in found.items()}


def _speak(
    game: System,
    agents: Any,
    world: Any,
    folder: Path,
    keys: loop.Keys,
    lines: int | None,
    greedy: bool,
) -> Spoken:
    game, agents = jax.device_put((game, agents))
    found = scores(game, agents, keys.evaluation, world, greedy)
    written = write_corpus(folder, game.corpus(agents, keys.corpus, world, lines, greedy))
    return Spoken(greedy, written, found)
