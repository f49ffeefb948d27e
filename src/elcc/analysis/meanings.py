"""Meanings in the forms that analyses work on."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elcc.corpus.meaning_tables import ATTRIBUTE, CONCEPTS, VECTOR
from elcc.corpus.ragged import Ragged


@dataclass(frozen=True)
class Meanings:
    names: list[str]  # of the attributes
    attributes: np.ndarray  # [record, attribute] codes from 0
    atoms: Ragged  # each record's concepts: its set, or else its attributes' values
    atom_names: list[str]
    vectors: np.ndarray | None
    are_sets: bool

    @staticmethod
    def of(table: pa.Table) -> "Meanings":
        names, codes, values = [], [], []
        for name in table.column_names:
            if name.startswith(ATTRIBUTE):
                column = pc.dictionary_encode(table[name].combine_chunks(), "encode")
                names.append(name if name[len(ATTRIBUTE) :].isdigit() else name[len(ATTRIBUTE) :])
                codes.append(column.indices.to_numpy())
                values.append([f"{names[-1]}={v}" for v in column.dictionary.to_pylist()])
        attributes = np.array(codes, np.int64).reshape(len(names), len(table)).T
        firsts = np.cumsum([0, *map(len, values)])[:-1]
        atoms, atom_names = Ragged.of_matrix(attributes + firsts), [v for vs in values for v in vs]
        if CONCEPTS in table.column_names:
            sets = table[CONCEPTS].combine_chunks()
            flat = sets.flatten().dictionary_encode()
            lengths = pc.list_value_length(sets).fill_null(0).to_numpy()
            atoms = Ragged.of(flat.indices.to_numpy().astype(np.int64), lengths)
            atom_names = list(map(str, flat.dictionary.to_pylist()))
        vectors = None
        if VECTOR in table.column_names:
            vectors = table[VECTOR].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
        are_sets = CONCEPTS in table.column_names
        return Meanings(names, attributes, atoms, atom_names, vectors, are_sets)

    def take(self, rows: np.ndarray) -> "Meanings":
        vectors = None if self.vectors is None else self.vectors[rows]
        parts = self.attributes[rows], self.atoms.take(rows), self.atom_names, vectors
        return Meanings(self.names, *parts, self.are_sets)
