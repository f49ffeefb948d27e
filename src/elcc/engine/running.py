"""From a system's settings to a run's files.

All that decides those files' bytes is here or imported from here, since a job's fingerprint
covers this module and not its callers.
"""

import csv
import functools
from pathlib import Path
from typing import Any, NamedTuple

import jax

from elcc import records
from elcc.corpus import snapshots
from elcc.corpus.writer import write_corpus
from elcc.engine import loop, storage
from elcc.engine.system import System, trace_floats
from elcc.settings import Settings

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
    return _speak(game, trained.agents, world, folder, game.settings.seed, None, game.greedy)


def sample(
    game: System,
    weights: Path,
    world: Any,
    folder: Path,
    seed: int,
    lines: int | None,
    greedy: bool,
) -> Spoken:
    agents = storage.load_agents(weights, loop.untrained(game))
    # No training run has a negative seed, so the games are new.
    return _speak(game, agents, world, folder, -1 - seed, lines, greedy)


def _speak(
    game: System, agents: Any, world: Any, folder: Path, seed: int, lines: int | None, greedy: bool
) -> Spoken:
    keys = loop.keys(seed)
    # As arrays, the traced settings compile nothing anew.
    game, agents = jax.device_put((game, agents))
    scores = game.evaluate(agents, keys.evaluation, world, greedy)
    written = write_corpus(folder, game.corpus(agents, keys.corpus, world, lines, greedy))
    return Spoken(greedy, written, {name: round(float(v), 6) + 0.0 for name, v in scores.items()})
