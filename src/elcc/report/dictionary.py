"""Which message goes with which meaning, throughout a corpus."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.analysis.lookup import OWN_COLUMNS, lookup
from elcc.collection import excerpts
from elcc.corpus import arrow, cells, meaning_cells, names, ragged
from elcc.corpus.corpus import Corpus
from elcc.corpus.meaning_tables import is_slot
from elcc.corpus.ragged import Ragged
from elcc.project.display import Column, Display
from elcc.report import wording
from elcc.report.packing import Packer
from elcc.support.tables import Row

# Tokens and cells of meanings in a page. Of a larger corpus it holds a sample of the lines.
MOST_VALUES = 12_000_000
MOST_UTTERANCES = 500_000
_PLACES = ("offset", "length")  # of an utterance in its line


@dataclass(frozen=True)
class Dictionary:
    corpus: Corpus
    numbers: np.ndarray | None  # of its lines, where they are only some
    total: int  # lines in the whole corpus
    display: Display
    is_excerpt: bool = False

    @staticmethod
    def of(corpus: Corpus, display: Display) -> "Dictionary":
        tables = [*map(_readable, (corpus.meaning_table, corpus.utterance_table))]
        columns = (column for table in tables for column in table.columns)
        values = corpus.mean_length * len(corpus) + sum(map(_cells, columns))
        share = min(
            MOST_VALUES / max(values, 1), MOST_UTTERANCES / max(map(len, [corpus, *tables]))
        )
        if share >= 1 or len(corpus) == 1:
            return Dictionary(corpus, None, len(corpus), display)
        part = excerpts.sample(corpus, max(1, int(share * len(corpus))))
        return Dictionary(*part, len(corpus), display)

    @property
    def has_episodes(self) -> bool:
        return self.corpus.utterance_table is not None

    @functools.cached_property
    def spoken(self) -> Corpus:
        """A line for each utterance, with its meaning."""
        return self.corpus.by_utterance()

    @functools.cached_property
    def messages(self) -> Corpus:
        return self.spoken.messages()

    @functools.cached_property
    def table(self) -> pa.Table:
        """A row for each utterance, or no columns."""
        return _readable(self.spoken.meaning_table)

    @functools.cached_property
    def parts(self) -> list[str]:
        """The columns that make up a meaning."""
        found = [*filter(names.is_declared, self.table.column_names)]
        return sorted(found, key=names.natural) if all(map(is_slot, found)) else found

    @functools.cached_property
    def meant(self) -> np.ndarray | None:
        """A number for each utterance's meaning."""
        if not self.parts:
            return None
        codes = np.column_stack([_codes(self.table[name]) for name in self.parts])
        return ragged.distinct([Ragged.of_matrix(codes)])[1]

    def pairs(self, most: int) -> tuple[list[Row], int]:
        """The commonest pairs of a message and a meaning, and the number of different pairs."""
        found = lookup(self.corpus, most=most)
        rows: list[Row] = [{name: row[name] for name in OWN_COLUMNS} for row in found.rows]
        for name in self.parts:
            key = name if name in found.rows[0] else name.removeprefix(names.ATTRIBUTE)
            heading = wording.label(name, self.display)
            heading = name if heading in rows[0] else heading
            for row, whole in zip(rows, found.rows, strict=True):
                row[heading] = wording.value_name(name, whole[key], self.display)
        return rows, found.different

    def packed(self) -> dict[str, Any]:
        """All that the page's scripts search."""
        packer, messages = Packer(), self.messages
        tokens = [*map(str, messages.vocabulary.tolist())]
        lines = self.corpus.meaning_table if self.has_episodes else None

        def columns(table: pa.Table, unused: tuple[str, ...] = ()) -> dict[str, Any]:
            return {
                name: packer.column(table[name], coded=name.startswith(names.ATTRIBUTE))
                | {"names": self.display.columns.get(name, Column()).values}
                | {"label": wording.label(name, self.display)}
                for name in table.column_names
                if name not in unused
            }

        found = {
            "tokens": tokens,
            # Single characters can be typed without spaces between them.
            "letters": all(len(cells.characters(token)) == 1 for token in tokens),
            "spellings": packer.array(messages.types.values),
            "lengths": packer.array(messages.types.lengths),
            "said": packer.array(messages.index),
            "meant": None if self.meant is None else packer.array(self.meant),
            "parts": self.parts,
            "episodes": self.has_episodes,
            "utterances": columns(self.table, _PLACES if self.has_episodes else ()),
            "lines": columns(_readable(lines)),
            "lineCount": len(self.corpus),
            "numbers": None if self.numbers is None else packer.array(self.numbers),
        }
        return found | {"block": packer.block()}


def _readable(table: pa.Table | None) -> pa.Table:
    return pa.Table.from_arrays([], []) if table is None else excerpts.for_people(table)


def _cells(column: arrow.Column) -> int:
    return len(meaning_cells.flat(column)[0])


def _codes(column: arrow.Column) -> np.ndarray:
    items, lengths = meaning_cells.flat(column)
    if pa.types.is_float16(arrow.kind(items)):
        items = arrow.whole(items).cast(pa.float32())
    codes = arrow.numbers(arrow.encoded(items).indices)
    return ragged.distinct([Ragged.of(codes, lengths)])[1] if arrow.is_list(column) else codes
