"""When to take snapshots of a language in training, and taking one.

A snapshot is the start of the corpus that the agents would give at that point. It comes from the
system's own `corpus`, so nothing more is compiled, and training's random keys are not touched.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jax import Array

from elcc.corpus import snapshots
from elcc.engine.system import System

LINES = 1000
UTTERANCES = 3000  # a multi-step game plays pieces until its first snapshot has so many


def schedule(updates: int, count: int) -> list[int]:
    """`count` different updates from 0 to the last, spaced as cubes, since most happens early."""
    count = min(count, updates + 1)
    return [max(n, round(updates * (n / max(count - 1, 1)) ** 3)) for n in range(count)]


def take(
    game: System, agents: Any, key: Array, world: Any, update: int, earlier: Sequence[bytes]
) -> bytes:
    """Of the same games as the `earlier` snapshots."""
    wanted = len(snapshots.unpacked(earlier[0])) if earlier else LINES
    pieces, lines, utterances = [], 0, 0
    for piece in game.corpus(agents, key, world, LINES, game.greedy):
        pieces.append(piece)
        lines += len(piece.tokens)
        utterances += len(piece.utterances["line"]) if piece.utterances else 0
        if lines >= wanted or (utterances >= UTTERANCES and not earlier):
            break
    outcomes = {
        name: np.concatenate([piece.meanings[name] for piece in pieces])[:wanted]
        for name in pieces[0].meanings
    }
    scores = game.scores_of(outcomes) or {
        "success": game.evaluate(agents, key, world, game.greedy)["success"]
    }
    rounded = {name: round(float(value), 6) for name, value in scores.items()}
    return snapshots.packed(update, rounded, pieces, wanted)
