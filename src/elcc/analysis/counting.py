"""Counting integer keys, and the entropy of counts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from elcc.corpus.ragged import Ragged

DENSE = 2**21  # up to this many possible keys are always counted in a table, not by sorting


def _fits_table(keys: np.ndarray, size: int) -> bool:
    return size <= min(max(DENSE, 2 * len(keys)), 64 * len(keys) + 1024)


def compact(keys: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The different keys, all below `size`, in order; and each key's place among them."""
    if not _fits_table(keys, size):
        return np.unique(keys, return_inverse=True)
    used = np.zeros(size, bool)
    used[keys] = True
    return np.flatnonzero(used), (np.cumsum(used) - 1)[keys]


def tally(
    keys: np.ndarray, size: int, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The different keys, all below `size`, and the count or total weight of each."""
    if _fits_table(keys, size):
        counts = np.bincount(keys, weights)
        used = np.flatnonzero(counts)
        return used, counts[used]
    if weights is None:
        return np.unique(keys, return_counts=True)
    used, places = np.unique(keys, return_inverse=True)
    return used, np.bincount(places, weights)


def merged(tallies: list[tuple[np.ndarray, np.ndarray]], size: int) -> tuple[np.ndarray, ...]:
    keys, counts = map(np.concatenate, zip(*tallies, strict=True))
    return tally(keys, size, counts) if len(tallies) > 1 else tallies[0]


def table(rows: Ragged, width: int) -> Any:
    """A sparse array of how often each row holds each value."""
    from scipy import sparse

    kind = np.int32 if len(rows.values) < 2**31 else np.int64
    places = rows.values.astype(kind, copy=False), rows.offsets.astype(kind)
    return sparse.csr_array((np.ones(len(rows.values), kind), *places), (len(rows), width))


def entropy(counts: np.ndarray) -> float:
    """The plug-in entropy, in bits."""
    shares = counts[counts > 0] / counts.sum()
    return abs(float((shares * np.log2(shares)).sum()))


def xlogx(counts: np.ndarray | int) -> np.ndarray:
    return counts * np.log2(np.maximum(counts, 1))


class Grams(NamedTuple):
    """The occurrences of all substrings of one length."""

    starts: np.ndarray  # places in the rows' flat values
    ids: np.ndarray
    prefixes: np.ndarray  # by id: the id of the substring without its last token


def ngrams(rows: Ragged, longest: int, least: int = 1) -> Iterator[Grams]:
    """Substrings of length 1, 2, ... within rows, until there are none or `longest` is reached.

    Only those that occur at least `least` times are extended.
    """
    size = int(rows.values.max(initial=0)) + 1
    starts = np.arange(len(rows.values))
    room = rows.spread(rows.offsets[1:]) - starts
    ids, count = np.zeros(len(starts), np.int64), 1
    for length in range(1, longest + 1):
        common = np.bincount(ids)[ids] >= least if least > 1 and length > 1 else True
        fits = np.flatnonzero((room >= length) & common)
        if not len(fits):
            return
        starts, room = starts[fits], room[fits]
        keys, ids = compact(ids[fits] * size + rows.values[starts + length - 1], count * size)
        count = len(keys)
        yield Grams(starts, ids, keys // size)
