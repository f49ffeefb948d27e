"""Distances between records, as small integer codes wherever they take few values."""

import abc
import itertools
import math
import sys

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from elcc.analysis import counting
from elcc.analysis.meanings import Meanings
from elcc.analysis.options import Function, Options
from elcc.analysis.sampling import Inapplicable, Undefined
from elcc.corpus import arrow, cells
from elcc.corpus.ragged import Ragged

Rows = slice | np.ndarray
GEOMETRIC = ("cosine", "euclidean", "manhattan")
FEW = 500  # records
LONG = 1000  # tokens
MOST_CELLS = 2e11  # in the edit tables of all pairs of long messages, at max_records of 10,000


class Distance(abc.ABC):
    name: str
    size: int | None  # the number of codes; None where `between` gives the distances themselves
    warning: str | None = None

    @abc.abstractmethod
    def between(self, rows: Rows, columns: Rows) -> np.ndarray: ...

    def decode(self, codes: np.ndarray) -> np.ndarray:
        return codes


class Edit(Distance):
    """Levenshtein's, over tokens. A code holds the distance and what it is divided by."""

    def __init__(self, lines: Ragged, name: str, most_records: int):
        self.name, self.lengths = name, lines.lengths.astype(np.int32)
        _check_cost(lines.lengths, most_records)
        # RapidFuzz is fastest on strings of low code points.
        codes = np.unique(lines.values, return_inverse=True)[1]
        if codes.max(initial=0) > sys.maxunicode:
            raise Undefined(f"edit distance takes at most {sys.maxunicode + 1:,} different tokens")
        text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        bounds = lines.offsets.tolist()
        self.strings = np.array([text[a:b] for a, b in itertools.pairwise(bounds)], object)
        self.longest, self.shortest = int(self.lengths.max()), int(self.lengths.min())
        spread = 0 if name == "raw" else self.longest - self.shortest
        self.size = (2 * spread + 1) * (self.longest + 1)
        self.lengths = self.lengths.astype(np.int32 if self.size < 2**31 else np.int64)
        # Few records may be long ones. Given one list twice, cdist computes each pair once.
        few = self.strings.tolist() if len(lines) <= FEW else None
        self.table = None if few is None else self._edits(few, few)

    def _edits(self, first: list[str], second: list[str]) -> np.ndarray:
        kind = np.uint8 if self.longest < 256 else np.int32
        return cdist(first, second, scorer=Levenshtein.distance, dtype=kind)

    def between(self, rows: Rows, columns: Rows) -> np.ndarray:
        if self.table is None:
            edits = self._edits(self.strings[rows].tolist(), self.strings[columns].tolist())
        else:
            edits = self.table[rows][:, columns]
        if self.size == self.longest + 1:
            return edits
        extra = (self.lengths - self.shortest) * (self.longest + 1)
        join = np.add if self.name == "mean-length" else np.maximum
        return join(extra[rows, None], extra[columns]) + edits

    def decode(self, codes: np.ndarray) -> np.ndarray:
        extra, edits = np.divmod(codes, self.longest + 1)
        if self.name == "raw":
            return edits
        length = self.shortest + (extra / 2 if self.name == "mean-length" else extra)
        return edits / np.maximum(length, 0.5)


def _check_cost(lengths: np.ndarray, most_records: int) -> None:
    """An edit distance costs the product of two lengths, which no sample of records bounds."""
    long = lengths[lengths > LONG].astype(float)
    needed = math.ceil(10_000 * math.sqrt((long.sum() ** 2 - long @ long) / 2 / MOST_CELLS))
    if needed > max(most_records, 10_000):
        raise Undefined(
            f"messages of up to {long.max():,.0f} tokens take too long to compare by edit "
            f"distance; max_records={needed} allows it"
        )


class Hamming(Distance):
    name = "hamming"

    def __init__(self, attributes: np.ndarray):
        self.columns = np.ascontiguousarray(attributes.T, np.min_scalar_type(attributes.max()))
        self.size = len(self.columns) + 1

    def between(self, rows: Rows, columns: Rows) -> np.ndarray:
        shape = len(self.columns[0, rows]), len(self.columns[0, columns])
        differing = np.zeros(shape, np.min_scalar_type(len(self.columns)))
        for values in self.columns:
            differing += (values[rows, None] != values[columns]).view(np.uint8)
        return differing


class Jaccard(Distance):
    """A code holds the sizes of the union and of the intersection."""

    name = "jaccard"

    def __init__(self, atoms: Ragged):
        self.sets = counting.table(atoms, int(atoms.values.max(initial=0)) + 1)
        self.sizes, self.base = atoms.lengths, int(atoms.lengths.max()) + 1
        self.size = 2 * self.base**2

    def between(self, rows: Rows, columns: Rows) -> np.ndarray:
        shared = (self.sets[rows] @ self.sets[columns].T).toarray()
        return (self.sizes[rows, None] + self.sizes[columns] - shared) * self.base + shared

    def decode(self, codes: np.ndarray) -> np.ndarray:
        union, shared = np.divmod(codes, self.base)
        return (union - shared) / np.maximum(union, 1)


class OneHot(Distance):
    """A geometric distance between labels as one-hot vectors, which are never written out."""

    size = None
    warning = "the meanings are not quantities, so their one-hot vectors are compared"

    def __init__(self, atoms: Ragged, name: str):
        self.name, self.sets = name, Jaccard(atoms)

    def between(self, rows: Rows, columns: Rows) -> np.ndarray:
        union, shared = np.divmod(self.sets.between(rows, columns), self.sets.base)
        if self.name != "cosine":
            return (union - shared) ** (0.5 if self.name == "euclidean" else 1.0)
        norms = np.sqrt(np.maximum(self.sets.sizes[rows, None] * self.sets.sizes[columns], 1))
        return np.round((union > 0) - shared / norms, 12)


class Cosine(Distance):
    """Zero vectors have no direction: they are alike, and at 1 from all others."""

    name, size = "cosine", None

    def __init__(self, vectors: np.ndarray):
        vectors = vectors.astype(float)
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        self.units = np.hstack([vectors / np.where(norms, norms, 1), norms == 0])
        if zeros := int((norms == 0).sum()):
            self.warning = f"{zeros:,} meanings are zero vectors, put at 1 from all others"

    def between(self, rows: Rows, columns: Rows) -> np.ndarray:
        # Rounded, so that equal distances tie whatever the order of their sums.
        return np.round(1 - self.units[rows] @ self.units[columns].T, 12)


class Minkowski(Distance):
    """Euclidean or Manhattan, in units of the largest coordinate, which no correlation sees."""

    size = None

    def __init__(self, points: np.ndarray, name: str):
        points = points.astype(float) - points.min(0)
        self.name, self.points = name, points / (points.max() or 1)

    def between(self, rows: Rows, columns: Rows) -> np.ndarray:
        from scipy.spatial import distance

        metric = "cityblock" if self.name == "manhattan" else self.name
        apart = distance.cdist(self.points[rows], self.points[columns], metric)
        # Equal distances must tie; a power of two, as decimal data would lie on a decimal grid.
        return np.round(apart * 2**36) / 2**36


class Given(Distance):
    """A user's function, called once for each pair of different things."""

    size = None

    def __init__(self, things: list, function: Function):
        self.name = getattr(function, "__name__", type(function).__name__)
        keys = [t if isinstance(t, str | frozenset) else tuple(t) for t in things]
        different = dict(zip(keys, things, strict=True))
        places = {key: place for place, key in enumerate(different)}
        self.places = np.array([places[key] for key in keys])
        self.table = np.zeros((len(places), len(places)))
        for (a, one), (b, other) in itertools.combinations_with_replacement(
            enumerate(different.values()), 2
        ):
            self.table[a, b] = self.table[b, a] = function(one, other)
        if not np.isfinite(self.table).all():
            raise Undefined(f"{self.name} gave NaN or infinity as a distance")

    def between(self, rows: Rows, columns: Rows) -> np.ndarray:
        return self.table[np.ix_(self.places[rows], self.places[columns])]


def between_messages(lines: Ragged, vocabulary: np.ndarray | None, options: Options) -> Distance:
    """`vocabulary` spells the values of the lines, unless they are only numbers of units."""
    asked, by_character = options.message_distance, options.message_unit == "character"
    if not by_character and not callable(asked):
        return Edit(lines, asked, options.max_records)
    tokens = lines.values if vocabulary is None else vocabulary[lines.values]
    messages: list = [tokens[a:b].tolist() for a, b in itertools.pairwise(lines.offsets)]
    if by_character:
        if not all(isinstance(token, str) for token in tokens[:1]):
            raise Inapplicable("message_unit=character compares words, and these are numbers")
        messages = [" ".join(message) for message in messages]
    if callable(asked):
        return Given(messages, asked)
    letters, lengths = arrow.items(arrow.of_values([*map(cells.characters, messages)]))
    return Edit(Ragged.of(arrow.distinct(letters)[1], lengths), asked, options.max_records)


def meaning_kind(meanings: Meanings, asked: str | Function) -> str | Function:
    if asked != "auto":
        return asked
    if meanings.vectors is not None:  # a single number has no direction
        return "cosine" if meanings.vectors.shape[1] > 1 else "euclidean"
    return "jaccard" if meanings.are_sets else "hamming"


def between_meanings(meanings: Meanings, asked: str | Function) -> Distance:
    kind = meaning_kind(meanings, asked)
    if callable(kind):
        return Given(meanings.listed(), kind)
    if kind == "hamming" and meanings.names:
        return Hamming(meanings.attributes)
    if kind == "jaccard" and meanings.atom_names:
        return Jaccard(meanings.atoms)
    points = meanings.points()
    if kind not in GEOMETRIC or (points is None and not meanings.atom_names):
        raise Inapplicable(f"the meanings have no columns that {kind} distance applies to")
    if points is None:
        return OneHot(meanings.atoms, kind)
    return Cosine(points) if kind == "cosine" else Minkowski(points, kind)
