"""Meanings in the forms that analyses work on."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow
from elcc.corpus.meaning_tables import ONE_HOT
from elcc.corpus.names import ATTRIBUTE, CONCEPTS, VECTOR
from elcc.corpus.ragged import Ragged


@dataclass(frozen=True)
class Meanings:
    names: list[str]  # of the attributes
    attributes: np.ndarray  # [record, attribute] codes from 0
    values: list[list]  # by attribute and code
    atoms: Ragged  # each record's concepts: its set, or else its attributes' values
    atom_names: list[str]
    vectors: np.ndarray | None
    are_sets: bool
    are_numbers: bool  # whether the attributes' values are quantities

    @staticmethod
    def of(table: pa.Table) -> "Meanings":
        columns = [name for name in table.column_names if name.startswith(ATTRIBUTE)]
        names = [n if n[len(ATTRIBUTE) :].isdigit() else n[len(ATTRIBUTE) :] for n in columns]
        values, attributes = [], np.empty((len(table), len(names)), np.int32, order="F")
        for place, name in enumerate(columns):
            own, attributes[:, place] = _in_order(table[name])
            values.append(own)
        firsts = np.cumsum([0, *map(len, values)], dtype=np.int32)[:-1]
        atoms = Ragged.of_matrix(np.add(attributes, firsts, order="C"))
        atom_names = [f"{n}={value}" for n, own in zip(names, values, strict=True) for value in own]
        if are_sets := CONCEPTS in table.column_names:
            members, lengths = arrow.items(table[CONCEPTS])
            known, codes = _in_order(members)
            atoms, atom_names = Ragged.of(codes, lengths), [*map(str, known)]
        vectors = None
        if VECTOR in table.column_names:
            vectors = arrow.numbers(arrow.items(table[VECTOR])[0]).reshape(len(table), -1)
        numeric = bool(columns) and all(arrow.is_number(table[name]) for name in columns)
        numeric = numeric and ONE_HOT not in (table.schema.metadata or {})
        return Meanings(names, attributes, values, atoms, atom_names, vectors, are_sets, numeric)

    def take(self, rows: np.ndarray) -> "Meanings":
        vectors = None if self.vectors is None else self.vectors[rows]
        return dataclasses.replace(
            self, attributes=self.attributes[rows], atoms=self.atoms.take(rows), vectors=vectors
        )

    def points(self) -> np.ndarray | None:
        """The meanings as rows of numbers, if they are numbers."""
        if self.vectors is not None or self.are_sets or not self.are_numbers:
            return self.vectors
        pairs = zip(self.values, self.attributes.T, strict=True)
        return np.column_stack([np.array(own)[codes] for own, codes in pairs])

    def listed(self) -> list[Any]:
        """Each meaning as a user's function gets it: an array, a set, or a tuple of labels."""
        if (points := self.points()) is not None:
            return list(points)
        if self.are_sets:
            rows = (self.atoms[n] for n in range(len(self.atoms)))
            return [frozenset(self.atom_names[atom] for atom in row) for row in rows]
        return [tuple(map(list.__getitem__, self.values, row)) for row in self.attributes.tolist()]


def _in_order(column: arrow.Column) -> tuple[list, np.ndarray]:
    """The values sorted, and codes for them, so that no tie is settled by the order of rows."""
    values, codes = arrow.distinct(column)
    order = sorted(range(len(values)), key=lambda n: (values[n] is None, values[n]))
    return [values[n] for n in order], np.argsort(order)[codes].astype(np.int64)
