"""Refusing a game that cannot fit in memory, before any of it is built."""

import math
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from jax.extend.core import jaxprs_in_params

from elcc.engine.system import System
from elcc.support import hardware
from elcc.support.errors import ElccError


def check(game: System, world: Any, seeds: int) -> None:
    """For so many seeds trained together."""
    limit = (jax.devices()[0].memory_stats() or {}).get("bytes_limit") or hardware.memory()
    traced = _first_update.trace(game, game.feed(world, 0))
    needed = 2 * seeds * sum(map(_bytes, traced.jaxpr.out_avals))  # the state, before and after
    # Compiling tells exactly, since it does away with many arrays. It is slow, so it comes last.
    if needed <= limit < needed + 8 * seeds * (largest := max(_arrays(traced.jaxpr.jaxpr))):
        if largest > 10 * limit:
            needed += seeds * largest
        else:
            needed += seeds * traced.lower().compile().memory_analysis().temp_size_in_bytes
    if needed > limit:
        raise ElccError(
            f"Training with these settings needs about {needed / 1e9:,.1f} GB of memory, and the "
            f"limit here is {limit / 1e9:,.1f} GB. Make the networks, the channel or the batch "
            "smaller."
        )


@jax.jit
def _first_update(game: System, data: Any) -> Any:
    key = jax.random.key(0)
    return game.update(*game.begin(key), key, jax.numpy.float32(0), data)


def _bytes(array: Any) -> int:
    kind = getattr(array, "dtype", np.dtype(bool))
    return math.prod(getattr(array, "shape", ())) * kind.itemsize


def _arrays(program: Any) -> Iterator[int]:
    for step in program.eqns:
        yield from (_bytes(result.aval) for result in step.outvars)
        for inner in jaxprs_in_params(step.params):
            yield from _arrays(inner)
