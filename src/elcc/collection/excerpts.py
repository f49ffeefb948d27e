"""A small random sample of a run's whole lines, kept in git so that a clone can show it."""

import bisect
import gzip
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from elcc import records
from elcc.corpus import arrow, names, ragged
from elcc.corpus.corpus import Corpus
from elcc.corpus.ragged import Ragged
from elcc.records.run import Run
from elcc.support import files
from elcc.support.errors import ElccError

FILE = "excerpt.json.gz"
BYTES = 20_000
SIZES = np.unique(np.geomspace(1, 2_000, 80).round().astype(int)).tolist()  # in lines
DECIMALS = 3
MOST_UNPACKED = 2**26


class Excerpt(NamedTuple):
    corpus: Corpus
    numbers: np.ndarray  # of its lines in the whole corpus, from 0


class _Stored(msgspec.Struct):
    of: dict[str, str | None]  # the hashes of the files that it was taken from
    numbers: list[int]
    lines: list[list[int]]
    meanings: dict[str, list] | None
    utterances: dict[str, list] | None


def sample(corpus: Corpus, count: int) -> Excerpt:
    """So many whole lines, drawn at random and left in order, with their rows of both tables."""
    numbers = np.sort(np.random.default_rng(0).permutation(len(corpus))[:count])
    meanings, spoken = corpus.meaning_table, corpus.utterance_table
    if meanings is not None:
        meanings = meanings.take(arrow.of_numpy(numbers))
    if spoken is not None:
        lines = arrow.numbers(spoken["line"])
        kept = np.flatnonzero(np.isin(lines, numbers))
        renumbered = arrow.of_numpy(np.searchsorted(numbers, lines[kept]))
        spoken = spoken.take(arrow.of_numpy(kept))
        spoken = spoken.set_column(spoken.column_names.index("line"), "line", renumbered)
    return Excerpt(_with_tables(corpus.take(numbers), meanings, spoken), numbers)


def write(folder: Path, run: Run, corpus: Corpus) -> None:
    """As many lines as fit in BYTES, and one at least."""

    def packed(count: int) -> bytes:
        part, numbers = sample(corpus, count)
        tables = map(_plain, (part.meaning_table, part.utterance_table))
        stored = _Stored(_hashes(run), numbers.tolist(), [*part], *tables)
        return gzip.compress(msgspec.json.encode(stored), mtime=0)

    # Lines that are far too many to fit are never packed.
    sizes = SIZES[: max(1, bisect.bisect(SIZES, 10 * BYTES / max(corpus.mean_length, 1)))]
    fitting = bisect.bisect(sizes, BYTES, key=lambda count: len(packed(count)))
    files.write(folder / FILE, packed(sizes[max(fitting - 1, 0)]))


def read(folder: Path, run: Run) -> Excerpt | None:
    """None if the folder has no excerpt of this very run."""
    if not (folder / FILE).is_file():
        return None
    try:
        with gzip.open(folder / FILE) as file:
            stored = msgspec.json.decode(file.read(MOST_UNPACKED), type=_Stored)
        if stored.of != _hashes(run):
            return None
        tokens, lengths = arrow.items(arrow.of_values(stored.lines))
        vocabulary, codes = np.unique(np.array(tokens.to_pylist(), int), return_inverse=True)
        types, index = ragged.distinct([Ragged.of(codes, lengths)])
        corpus = Corpus(types, index, vocabulary, run.channel.eos, run.channel.start)
        corpus = _with_tables(corpus, _table(stored.meanings), _table(stored.utterances))
        return Excerpt(corpus.check_meanings(), np.array(stored.numbers))
    except (OSError, EOFError, zlib.error, ValueError, msgspec.DecodeError, ElccError) as error:
        raise ElccError(f"{folder / FILE} is damaged ({error}). Git can restore it.") from None


def _hashes(run: Run) -> dict[str, str | None]:
    tables = {name: run.files.get(name) for name in (records.MEANINGS, records.UTTERANCES)}
    return {records.CORPUS: run.corpus_sha256, **tables}


def _with_tables(corpus: Corpus, meanings: pa.Table | None, spoken: pa.Table | None) -> Corpus:
    return corpus.replace(
        read_meanings=None if meanings is None else lambda: meanings,
        read_utterances=None if spoken is None else lambda: spoken,
    )


def for_people(table: pa.Table) -> pa.Table:
    """Without a long vector of features, where the meaning also has parts with names."""
    named = any(names.is_declared(name) for name in table.column_names if name != names.VECTOR)
    return (
        table.drop_columns(names.VECTOR) if named and names.VECTOR in table.schema.names else table
    )


def _plain(table: pa.Table | None) -> dict[str, list] | None:
    def rounded(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(rounded, value)]
        return round(value, DECIMALS) if isinstance(value, float) else value

    if table is None:
        return None
    table = for_people(table)
    return {name: rounded(arrow.values_of(table[name])) for name in table.column_names}


def _table(columns: dict[str, list] | None) -> pa.Table | None:
    if not columns:
        return None
    return pa.Table.from_arrays([*map(arrow.of_values, columns.values())], [*columns])
