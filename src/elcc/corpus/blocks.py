"""Lines of tokens in blocks, and merging the blocks under one vocabulary."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from elcc.corpus import ragged
from elcc.corpus.ragged import Ragged

Token = int | str
SMALL_IDS = 2**16  # ids below this serve as their own codes


class Block(NamedTuple):
    """Consecutive lines."""

    rows: Ragged  # of token ids, or of places in `tokens`
    order: np.ndarray | None = None  # the row of each line, if lines share rows
    tokens: Sequence[Token] | None = None

    def listed(self) -> "Block":
        """The same lines, as places in a list of tokens."""
        if self.tokens is not None:
            return self
        tokens, places = np.unique(self.rows.values, return_inverse=True)
        return Block(Ragged(places, self.rows.offsets), self.order, tokens.tolist())


class Coded(NamedTuple):
    """Each different line once: `vocabulary[types[index[n]]]` is line n."""

    types: Ragged
    order: np.ndarray
    vocabulary: np.ndarray

    def lines_with(self, chosen: Sequence[bool]) -> np.ndarray:
        """The lines that hold any of the chosen tokens of the vocabulary."""
        holds = np.zeros(len(self.types), bool)
        holds[self.types.rows()[np.array(chosen, bool)[self.types.values]]] = True
        return np.flatnonzero(holds[self.order])


def merged(blocks: list[Block]) -> Coded:
    vocabulary, parts = _coded(blocks)
    types, places = ragged.distinct(parts)
    firsts = np.cumsum([0, *map(len, parts)])
    index = [
        places[first:last] if block.order is None else places[first:last][block.order]
        for block, first, last in zip(blocks, firsts[:-1], firsts[1:], strict=True)
    ]
    return Coded(types, np.concatenate(index), vocabulary)


def _coded(blocks: list[Block]) -> tuple[np.ndarray, list[Ragged]]:
    """One vocabulary for all blocks, and their rows as codes into it."""
    tokens = [block.rows.values for block in blocks]
    largest = max(int(values.max(initial=0)) for values in tokens)
    if largest >= 2**63 or any(block.tokens is not None for block in blocks):
        listed = [(b.tokens or (), b.rows.values) for b in map(Block.listed, blocks)]
        known = set(itertools.chain.from_iterable(own for own, _ in listed))
        vocabulary = np.array(sorted(known), object)
        codes = {token: code for code, token in enumerate(vocabulary)}
        kind = np.min_scalar_type(len(vocabulary))
        tokens = [np.array([*map(codes.get, own)], kind).take(places) for own, places in listed]
    elif largest < SMALL_IDS and all(values.min(initial=0) >= 0 for values in tokens):
        vocabulary = np.arange(largest + 1)
    else:
        vocabulary = np.unique(np.concatenate([np.unique(v).astype(np.int64) for v in tokens]))
        tokens = [np.searchsorted(vocabulary, v.astype(np.int64)).astype(np.uint32) for v in tokens]
    kind = np.min_scalar_type(max(len(vocabulary) - 1, 0))
    return vocabulary, [
        Ragged(values.astype(kind, copy=False), block.rows.offsets)
        for values, block in zip(tokens, blocks, strict=True)
    ]
