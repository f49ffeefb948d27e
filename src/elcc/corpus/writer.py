"""Writing a corpus with its meanings, piece by piece."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from elcc import records

ROW_GROUP = 2**16
Columns = Mapping[str, Any]  # arrays with one entry per row; an entry may itself be an array


@dataclass(frozen=True)
class Lines:
    """Consecutive lines of a corpus."""

    tokens: list[list[int]]
    meanings: Columns  # a row per line
    # A row per utterance: `line` (counted from this piece's first), `offset`, `length`, `step`,
    # `speaker`, and the state of the game.
    utterances: Columns | None = None

    @staticmethod
    def of_rows(tokens: np.ndarray, meanings: Columns, count: int) -> "Lines":
        """The first `count` of equally long lines, each one utterance."""
        kept = {name: column[:count] for name, column in meanings.items()}
        return Lines(tokens[:count].tolist(), kept)

    @staticmethod
    def of_utterances(
        tokens: np.ndarray, spoken: np.ndarray, meanings: Columns, states: Columns, count: int
    ) -> "Lines":
        """The first `count` episodes, with the turns that `spoken` [episode, turn] marks.

        `tokens` is [episode, turn, length], and the arrays of `states` start with the same two
        axes. `states` must hold `step` and `speaker`.
        """
        spoken, length = spoken[:count], tokens.shape[-1]
        flat, ends = tokens[:count][spoken].ravel().tolist(), np.cumsum(spoken.sum(1)) * length
        utterances = {
            "line": np.nonzero(spoken)[0],
            "offset": (np.cumsum(spoken, axis=1)[spoken] - 1) * length,
            "length": np.full(spoken.sum(), length),
        }
        return Lines(
            [flat[start:end] for start, end in zip([0, *ends[:-1]], ends, strict=True)],
            {name: column[:count] for name, column in meanings.items()},
            utterances | {name: column[:count][spoken] for name, column in states.items()},
        )


class _Table:
    """A Parquet file that gathers small pieces into row groups of a sensible size."""

    def __init__(self, path: Path):
        self.path, self.rows = path, 0
        self.waiting: list[Any] = []
        self.writer: Any = None

    def add(self, columns: Columns) -> None:
        self.waiting.append(as_table(columns))
        self.rows += len(self.waiting[-1])
        if self.rows >= ROW_GROUP or len(self.waiting) >= 1000:
            self.flush()

    def flush(self) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        if self.waiting:
            table, self.waiting, self.rows = pa.concat_tables(self.waiting), [], 0
            self.writer = self.writer or pq.ParquetWriter(
                self.path, table.schema, compression="zstd"
            )
            if len(table):
                self.writer.write_table(table)

    def close(self) -> None:
        self.flush()
        if self.writer:
            self.writer.close()


def write_corpus(folder: Path, pieces: Iterable[Lines]) -> int:
    """Write the corpus, meanings and utterances files, and count the lines."""
    written = 0
    with (
        (folder / records.CORPUS).open("wb") as text,
        contextlib.closing(_Table(folder / records.MEANINGS)) as meanings,
        contextlib.closing(_Table(folder / records.UTTERANCES)) as utterances,
    ):
        for piece in pieces:
            text.write(msgspec.json.Encoder().encode_lines(piece.tokens))
            meanings.add(piece.meanings)
            spoken = dict(piece.utterances or no_utterances())
            utterances.add(spoken | {"line": spoken["line"] + written})
            written += len(piece.tokens)
    return written


def no_utterances() -> dict[str, np.ndarray]:
    """The empty table of a corpus whose lines are single utterances."""
    return {name: np.zeros(0, int) for name in ("line", "offset", "length", "step", "speaker")}


def as_table(columns: Columns) -> Any:
    import pyarrow as pa

    def nested(values: np.ndarray) -> Any:
        if values.ndim == 1:
            return pa.array(values)
        inner = nested(values.reshape(-1, *values.shape[2:]))
        return pa.FixedSizeListArray.from_arrays(inner, values.shape[1])

    return pa.table({name: nested(np.asarray(values)) for name, values in columns.items()})
