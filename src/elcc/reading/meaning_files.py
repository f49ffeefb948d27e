"""Meanings kept in a file of their own."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from elcc.reading import arrays, delimited, lines, scanning
from elcc.support.errors import ElccError


def parquet(path: Path) -> pa.Table:
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            return pq.ParquetFile(file).read()
    except pa.ArrowException as error:
        raise ElccError(f"{path} is not a whole Parquet file: {error}") from None


def load(path: Path, messages: int) -> Any:
    """A file's meanings, in a form that `meaning_tables.of` takes."""
    suffix = scanning.ending(path)
    if suffix in (".parquet", ".pq"):
        return parquet(path)
    if suffix == ".npy":
        return arrays.npy(path)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return lines.json_document(path) if suffix == ".json" else lines.json_values(path)
    if suffix in (".csv", ".tsv", ".txt"):
        return delimited.columns(path, meanings_for=messages)
    raise ElccError("Meanings come from a .parquet, .csv, .tsv, .jsonl, .json or .npy file.")
