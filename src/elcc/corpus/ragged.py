"""Rows of integers of any length, stored flat."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from elcc.support.threads import in_threads

GROUP_ROWS = 2**17  # a table of about so many rows stays in the processor's cache
MOST_GROUPS = 64


@dataclass(frozen=True, eq=False)
class Ragged:
    values: np.ndarray
    offsets: np.ndarray  # row n is values[offsets[n]:offsets[n + 1]]

    @staticmethod
    def of(values: np.ndarray, lengths: np.ndarray) -> "Ragged":
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return Ragged(values, offsets)

    @staticmethod
    def of_matrix(matrix: np.ndarray) -> "Ragged":
        return Ragged.of(matrix.ravel(), np.full(len(matrix), matrix.shape[1]))

    @staticmethod
    def of_bytes(rows: pa.Array, kind: np.dtype) -> "Ragged":
        """The reverse of `as_bytes`."""
        offsets = np.frombuffer(rows.buffers()[1], np.int64, len(rows) + 1) // kind.itemsize
        return Ragged(np.frombuffer(rows.buffers()[2], kind, offsets[-1]), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @functools.cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        """Each row's entry, once for each of its values."""
        return np.repeat(per_row, self.lengths)

    def rows(self) -> np.ndarray:
        """The row of each value."""
        return self.spread(np.arange(len(self)))

    def positions(self) -> np.ndarray:
        """The place of each value in its row."""
        return np.arange(len(self.values)) - self.spread(self.offsets[:-1])

    def chunks(self, size: int = 2**20) -> Iterator[tuple[slice, "Ragged"]]:
        """Runs of whole rows with about `size` values, which bound the memory of temporaries."""
        cuts = np.searchsorted(self.offsets, np.arange(size, len(self.values), size)).tolist()
        for first, last in zip([0, *cuts], [*cuts, len(self)], strict=True):
            if last > first:
                offsets = self.offsets[first : last + 1]
                chunk = Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])
                yield slice(first, last), chunk

    def spans(self, starts: np.ndarray, lengths: np.ndarray) -> "Ragged":
        """New rows, given as places in `values`."""
        result = Ragged.of(np.empty(lengths.sum(), self.values.dtype), lengths)
        for rows, chunk in result.chunks():
            chunk.values[:] = self.values[chunk.spread(starts[rows]) + chunk.positions()]
        return result

    def take(self, rows: np.ndarray) -> "Ragged":
        return self.spans(self.offsets[rows], self.lengths[rows])

    def first(self, value: int) -> np.ndarray:
        """The place of each row's first `value`, or else the row's length."""
        places = self.lengths.copy()
        for rows, chunk in self.chunks():
            found = np.append(np.flatnonzero(chunk.values == value), len(chunk.values))
            starts = chunk.offsets[:-1]
            places[rows] = np.minimum(found[np.searchsorted(found, starts)] - starts, chunk.lengths)
        return places

    def as_bytes(self) -> pa.Array:
        """The rows as Arrow binary values, without a copy."""
        offsets = self.offsets * self.values.itemsize
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(np.ascontiguousarray(self.values))]
        return pa.Array.from_buffers(pa.large_binary(), len(self), buffers)


def distinct(parts: Sequence[Ragged]) -> tuple[Ragged, np.ndarray]:
    """The different rows of all parts, in order of first use, and each row's place among them."""
    kind, rows = parts[0].values.dtype, [part.as_bytes() for part in parts]
    groups = min(sum(map(len, parts)) // GROUP_ROWS, MOST_GROUPS)
    if len(parts) == 1 or groups < 2:
        encoded = pa.chunked_array(rows).dictionary_encode().chunks
        if not encoded:
            return parts[0], np.zeros(0, np.int32)
        return Ragged.of_bytes(encoded[-1].dictionary, kind), _codes(encoded)
    firsts = _first_uses(parts, rows, groups)
    new = firsts == np.arange(len(firsts), dtype=firsts.dtype)
    news = np.split(new, np.cumsum([*map(len, parts)])[:-1])
    lengths = (np.diff(part.offsets)[own] for part, own in zip(parts, news, strict=True))
    offsets = np.concatenate([[0], *lengths])
    np.cumsum(offsets, out=offsets)
    values, filled = np.empty(offsets[-1], kind), 0
    for part, own in zip(rows, news, strict=True):
        kept = Ragged.of_bytes(part.filter(_mask(own)), kind).values
        values[filled : filled + len(kept)] = kept
        filled += len(kept)
    return Ragged(values, offsets), (np.cumsum(new, dtype=firsts.dtype) - 1)[firsts]


def _first_uses(parts: Sequence[Ragged], rows: list[pa.Array], groups: int) -> np.ndarray:
    """The number of the first row that equals each row.

    Equal rows have equal sums, so groups by the sum are searched apart: in parallel, and each in
    little memory.
    """
    group_of = np.concatenate(list(in_threads(lambda part: _scatter(part, groups), parts)))
    firsts = np.empty(len(group_of), np.int32 if len(group_of) < 2**31 else np.int64)

    def search(group: int) -> None:
        inside = group_of == group
        if encoded := pa.chunked_array(rows).filter(_mask(inside)).dictionary_encode().chunks:
            members, codes = np.flatnonzero(inside), _codes(encoded)
            new = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
            firsts[members] = members[new][codes]

    list(in_threads(search, range(groups)))
    return firsts


def _scatter(part: Ragged, groups: int) -> np.ndarray:
    """A number below `groups` for each row, from the sum of its values."""
    sums, filled = np.zeros(len(part), np.uint32), np.diff(part.offsets) > 0
    sums[filled] = np.add.reduceat(part.values, part.offsets[:-1][filled], dtype=part.values.dtype)
    return (((sums * np.uint32(0x9E3779B1)) >> 16) * groups >> 16).astype(np.uint8)


# pa.array and Array.to_numpy would import pandas, which takes longer than a small analysis.
def _codes(encoded: list[pa.DictionaryArray]) -> np.ndarray:
    return np.concatenate([np.from_dlpack(chunk.indices) for chunk in encoded])


def _mask(chosen: np.ndarray) -> pa.Array:
    bits = pa.py_buffer(np.packbits(chosen, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(chosen), [None, bits])
