"""Putting users' meanings and messages to stored agents."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import jax
import numpy as np

from elcc.support.errors import ElccError

PIECE = 1024  # rows asked at once
BARE = "meaning"  # the one column of meanings that were given as rows, with no names
Columns = Mapping[str, np.ndarray]


def matrix(meanings: Columns, names: Sequence[str], axes: int = 1) -> np.ndarray:
    """The named columns side by side on a last axis, or else the bare rows that were given."""
    if BARE in meanings:
        found = meanings[BARE]
    elif absent := [name for name in names if name not in meanings]:
        raise ElccError(f"The meanings lack {_listed(absent)}. They have {_listed(meanings)}.")
    else:
        found = np.stack([meanings[name] for name in names], axis=-1)
    if found.shape[axes:] != (len(names),):
        lists = "a list of meanings" if axes == 1 else "a list of candidates for each message"
        raise ElccError(f"Give {lists}, each with {len(names)} values: {_listed(names)}.")
    if found.dtype.kind not in "iuf" or not np.isfinite(found).all():
        raise ElccError(f"The values of {_listed(names)} must be numbers.")
    return found


def whole_numbers(values: np.ndarray, count: int, what: str) -> np.ndarray:
    """Checked here, since JAX would take any other for the nearest index or for none."""
    if len(wrong := values[(values < 0) | (values >= count) | (values != np.round(values))]):
        raise ElccError(f"{what} are whole numbers from 0 to {count - 1}, and not {wrong[0]:g}.")
    return values.astype(np.int32)


def in_pieces(ask: Callable[..., Any], *arrays: np.ndarray) -> Any:
    """`ask(number, *pieces)` over all rows. Pieces are padded to few sizes, to compile few."""
    answers, total = [], len(arrays[0])
    for number, first in enumerate(range(0, total, PIECE)):
        rows = np.arange(first, min(first + PIECE, total))
        padded = np.resize(rows, 16 if total <= 16 else PIECE)
        answer = jax.device_get(ask(number, *(array[padded] for array in arrays)))
        answers.append(jax.tree.map(operator.itemgetter(slice(len(rows))), answer))
    return jax.tree.map(lambda *parts: np.concatenate(parts), *answers)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)
