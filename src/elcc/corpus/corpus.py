"""A corpus: lines of tokens, with what each line meant."""

import dataclasses
import functools
import itertools
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, assembly, cells, names, ragged, tables
from elcc.corpus.blocks import Token
from elcc.corpus.choices import Account, Choices, NoEffect
from elcc.corpus.ragged import Ragged
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Index or iterate over it for its lines, as lists of tokens.

    Each different line is stored once, as codes: `vocabulary[types[index[n]]]` is line n.
    """

    types: Ragged
    index: np.ndarray
    vocabulary: np.ndarray  # may hold tokens that no line uses
    eos: Token | None = None
    start: Token | None = None
    run: dict[str, Any] = dataclasses.field(default_factory=dict)  # the content of its run.json
    # The tables are read when first needed.
    read_meanings: Callable[[], pa.Table] | None = None
    read_utterances: Callable[[], pa.Table] | None = None
    account: Account = dataclasses.field(default_factory=Account)

    @staticmethod
    def from_lines(lines: Any, meanings: Any = None, **options: Any) -> "Corpus":
        """A corpus from lists, strings, an array or a DataFrame, read as a file of them would be.

        `meanings` is an array, a DataFrame, records or sets. The options are those of `elcc.read`.
        """
        choices = Choices.of(**options)
        for option in ("group_by", "header"):
            if getattr(choices, option) not in (None, ()):
                raise NoEffect(option, "it is for `elcc.read_groups` and files")
        known = None if meanings is None else tables.of(meanings, Choices(), names.MEANING)
        corpus = Corpus.of(assembly.assemble(tables.of(lines, choices), known, choices), choices)
        for warning in corpus.account.warnings:
            logging.getLogger("elcc").warning(warning)
        return corpus

    @staticmethod
    def of(parts: assembly.Parts, choices: Choices) -> "Corpus":
        corpus = Corpus(*parts.lines, account=parts.account)
        for option in ("eos", "start"):
            token = getattr(choices, option)
            if token is not None:
                spellings = token, cells.composed(str(token)), cells.number(str(token))
                code = next((c for c in map(corpus.code, spellings) if c >= 0), -1)
                places = corpus.types.first(code)
                used = places < corpus.types.lengths
                if not (used & (places == 0) if option == "start" else used).any():
                    never = "never occurs" if option == "eos" else "starts no message"
                    raise NoEffect(option, f"the token {token} {never}")
                corpus = corpus.replace(**{option: corpus.vocabulary[code : code + 1].tolist()[0]})
        return corpus if parts.meanings is None else corpus.with_meanings(parts.meanings)

    def replace(self, **changes: Any) -> "Corpus":
        return dataclasses.replace(self, **changes)

    def with_meanings(self, table: pa.Table) -> "Corpus":
        return self.replace(read_meanings=lambda: table, read_utterances=None).check_meanings()

    def check_meanings(self) -> "Corpus":
        """Read the meanings now, so that any fault in them is found now."""
        self.meaning_table  # noqa: B018
        return self

    @property
    def reading(self) -> dict[str, Any]:
        """How it was read, and what was left out."""
        return dataclasses.asdict(self.account) | {"eos": self.eos, "start": self.start}

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, line: int) -> list[Token]:
        return self.vocabulary[self.types[self.index[line]]].tolist()

    def __iter__(self) -> Iterator[list[Token]]:
        for _, lines in self.pieces(2**16):
            tokens = lines.values.tolist()
            yield from (tokens[a:b] for a, b in itertools.pairwise(lines.offsets.tolist()))

    def pieces(self, tokens: int) -> Iterator[tuple[int, Ragged]]:
        """Runs of lines with at most about so many tokens, each with its first line's number."""
        size = max(1, tokens // max(1, int(self.types.lengths.max(initial=0))))
        for first in range(0, len(self), size):
            lines = self.types.take(self.index[first : first + size])
            yield first, Ragged(self.vocabulary[lines.values], lines.offsets)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} lines, {len(self.types):,} of them different>"

    @functools.cached_property
    def counts(self) -> np.ndarray:
        """How often each of `types` occurs."""
        return np.bincount(self.index, minlength=len(self.types))

    @functools.cached_property
    def mean_length(self) -> float:
        return float(self.types.lengths @ self.counts / len(self))

    @functools.cached_property
    def meaning_table(self) -> pa.Table | None:
        table = self.read_meanings() if self.read_meanings else None
        if table is not None and len(table) != len(self):
            raise ElccError(
                f"There are {len(table):,} meanings for {len(self):,} messages; "
                "each message needs exactly one."
            )
        return table

    @functools.cached_property
    def utterance_table(self) -> pa.Table | None:
        """None where each line is one utterance."""
        table = self.read_utterances() if self.read_utterances else None
        return table if table is not None and len(table) else None

    @property
    def meanings(self) -> "pd.DataFrame | None":
        """A row for each line."""
        return None if self.meaning_table is None else self.meaning_table.to_pandas()

    @property
    def utterances(self) -> "pd.DataFrame | None":
        """A row for each utterance of a multi-step game: who spoke, when, and in which state."""
        return None if self.utterance_table is None else self.utterance_table.to_pandas()

    def by_utterance(self) -> "Corpus":
        """The corpus with a line for each utterance, whose meaning is the state it was said in."""
        table = self.utterance_table
        if table is None:
            return self
        line, offset, length = (arrow.numbers(table[name]) for name in ("line", "offset", "length"))
        if (
            line.max() >= len(self)
            or (offset + length > self.types.lengths[self.index[line]]).any()
        ):
            raise ElccError("The utterances table points outside the corpus's lines.")
        spoken = self.types.spans(self.types.offsets[self.index[line]] + offset, length)
        types, index = ragged.distinct([spoken])
        return self.replace(types=types, index=index).with_meanings(table)

    def messages(self) -> "Corpus":
        """Each line without its start token, and cut before its first EoS, where declared."""
        if self.eos is None and self.start is None:
            return self
        lengths = self.types.first(self.code(self.eos))
        skipped = (self.types.first(self.code(self.start)) == 0) & (lengths > 0)
        cut = self.types.spans(self.types.offsets[:-1] + skipped, lengths - skipped)
        types, places = ragged.distinct([cut])
        return self.replace(types=types, index=places[self.index], eos=None, start=None)

    def take(self, lines: np.ndarray) -> "Corpus":
        """The given lines alone, without meanings."""
        used, index = np.unique(self.index[lines], return_inverse=True)
        return Corpus(self.types.take(used), index, self.vocabulary, self.eos, self.start)

    def code(self, token: Token | float | None) -> int:
        """The code of a token, or -1. A token typed as text finds the integer it spells."""
        if token is None:
            return -1
        found = np.flatnonzero(self.vocabulary.astype(str) == str(token))
        return int(found[0]) if len(found) else -1

    def spell(self, codes: np.ndarray) -> str:
        return " ".join(map(str, self.vocabulary[codes]))
