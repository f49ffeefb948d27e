"""Distances between records, as small integer codes wherever they take few values."""

import abc
import itertools

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from elcc.analysis.meanings import Meanings
from elcc.analysis.sampling import Inapplicable
from elcc.corpus.ragged import Ragged


class Distance(abc.ABC):
    name: str
    size: int | None  # the number of codes; None where `between` gives the distances themselves

    @abc.abstractmethod
    def between(self, rows: slice, columns: slice) -> np.ndarray: ...

    def decode(self, codes: np.ndarray) -> np.ndarray:
        return codes


class Edit(Distance):
    """Levenshtein's, over tokens. A code holds the distance and what it is divided by."""

    def __init__(self, lines: Ragged, name: str):
        self.name, self.lengths = name, lines.lengths.astype(np.int32)
        # RapidFuzz is fastest on strings of low code points.
        codes = np.unique(lines.values, return_inverse=True)[1]
        text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        bounds = lines.offsets.tolist()
        self.strings = [text[a:b] for a, b in itertools.pairwise(bounds)]
        self.longest, self.shortest = int(self.lengths.max()), int(self.lengths.min())
        spread = 0 if name == "raw" else self.longest - self.shortest
        self.size = (2 * spread + 1) * (self.longest + 1)
        self.lengths = self.lengths.astype(np.int32 if self.size < 2**31 else np.int64)

    def between(self, rows: slice, columns: slice) -> np.ndarray:
        kind = np.uint8 if self.longest < 256 else np.int32
        edits = cdist(
            self.strings[rows], self.strings[columns], scorer=Levenshtein.distance, dtype=kind
        )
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


class Hamming(Distance):
    name = "hamming"

    def __init__(self, attributes: np.ndarray):
        self.columns = np.ascontiguousarray(attributes.T, np.min_scalar_type(attributes.max()))
        self.size = len(self.columns) + 1

    def between(self, rows: slice, columns: slice) -> np.ndarray:
        shape = len(self.columns[0, rows]), len(self.columns[0, columns])
        differing = np.zeros(shape, np.min_scalar_type(len(self.columns)))
        for values in self.columns:
            differing += (values[rows, None] != values[columns]).view(np.uint8)
        return differing


class Jaccard(Distance):
    """A code holds the sizes of the union and of the intersection."""

    name = "jaccard"

    def __init__(self, atoms: Ragged):
        from scipy import sparse

        self.sets = sparse.csr_array((np.ones(len(atoms.values), int), atoms.values, atoms.offsets))
        self.sizes, self.base = atoms.lengths, int(atoms.lengths.max()) + 1
        self.size = 2 * self.base**2

    def between(self, rows: slice, columns: slice) -> np.ndarray:
        shared = (self.sets[rows] @ self.sets[columns].T).toarray()
        return (self.sizes[rows, None] + self.sizes[columns] - shared) * self.base + shared

    def decode(self, codes: np.ndarray) -> np.ndarray:
        union, shared = np.divmod(codes, self.base)
        return (union - shared) / np.maximum(union, 1)


class Cosine(Distance):
    name, size = "cosine", None

    def __init__(self, vectors: np.ndarray):
        vectors = vectors.astype(float)
        self.units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)

    def between(self, rows: slice, columns: slice) -> np.ndarray:
        # Rounded, so that equal distances tie whatever the order of their sums.
        return np.round(1 - self.units[rows] @ self.units[columns].T, 12)


def meaning_kind(meanings: Meanings, asked: str) -> str:
    if asked != "auto":
        return asked
    return (
        "cosine" if meanings.vectors is not None else "jaccard" if meanings.are_sets else "hamming"
    )


def between_meanings(meanings: Meanings, asked: str) -> Distance:
    kind = meaning_kind(meanings, asked)
    if kind == "cosine" and meanings.vectors is not None:
        return Cosine(meanings.vectors)
    if kind == "hamming" and meanings.names:
        return Hamming(meanings.attributes)
    if kind == "jaccard" and meanings.atom_names:
        return Jaccard(meanings.atoms)
    if kind == "cosine" and meanings.atom_names:
        present = np.zeros((len(meanings.atoms), len(meanings.atom_names)), np.float32)
        present[meanings.atoms.rows(), meanings.atoms.values] = 1
        return Cosine(present)
    raise Inapplicable(f"the meanings have no columns that {kind} distance applies to")
