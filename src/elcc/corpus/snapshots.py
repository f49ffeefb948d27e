"""Writing snapshots: small corpora drawn during training, as one table with a row for each line."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from elcc.corpus.writer import Lines, as_table

# The columns beside those of a line's meaning.
UPDATE, SCORES, MESSAGE, UTTERANCES = "update", "scores", "message", "utterances"


def packed(update: int, scores: Mapping[str, float], pieces: Sequence[Lines], lines: int) -> bytes:
    """The first `lines` lines as Arrow's IPC bytes, which a checkpoint can hold."""
    table = pa.concat_tables(map(_rows, pieces)).slice(0, lines)
    table = table.add_column(0, UPDATE, pa.repeat(update, len(table)))
    table = table.add_column(1, SCORES, pa.repeat(dict(scores), len(table)))
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="lz4")
    with pa.ipc.new_stream(sink, table.schema, options=options) as stream:
        stream.write_table(table)
    return sink.getvalue().to_pybytes()


def unpacked(snapshot: bytes) -> pa.Table:
    return pa.ipc.open_stream(snapshot).read_all()


def _rows(piece: Lines) -> pa.Table:
    columns = {MESSAGE: pa.array(piece.tokens, pa.list_(pa.int64()))}
    meanings = as_table(piece.meanings)
    for name in meanings.column_names:
        reserved = name in (UPDATE, SCORES, MESSAGE, UTTERANCES)
        columns[f"{name}_" if reserved else name] = meanings[name]
    if piece.utterances is not None:
        line = np.asarray(piece.utterances["line"])
        order = np.argsort(line, kind="stable")
        spoken = as_table(piece.utterances).drop_columns("line").take(order).to_struct_array()
        offsets = np.searchsorted(line[order], np.arange(len(piece.tokens) + 1))
        columns[UTTERANCES] = pa.ListArray.from_arrays(offsets, spoken.combine_chunks())
    return pa.table(columns)


def write(path: Path, snapshots: Sequence[bytes] = ()) -> None:
    """With no snapshots the table has no rows: DVC expects the same files of every run."""
    import pyarrow.parquet as pq

    empty = pa.schema({UPDATE: pa.int64(), MESSAGE: pa.list_(pa.int64())}).empty_table()
    table = pa.concat_tables(map(unpacked, snapshots)) if snapshots else empty
    pq.write_table(table, path, compression="zstd")
