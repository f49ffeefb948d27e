"""CSV and TSV files, as spreadsheets save them."""

import collections
import csv
import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from elcc.corpus.blocks import checked_block
from elcc.corpus.corpus import Corpus
from elcc.reading import scanning, words
from elcc.support.errors import ElccError, unknown

MESSAGE_COLUMNS = ("message", "messages", "msg", "utterance", "form", "tokens", "signal")
TEXT = pa.large_string()
Row = tuple[int, list[str]]  # with the number of its line


def columns(path: Path, meanings_for: int | None = None) -> dict[str, pa.Array]:
    """The columns by name. Empty rows and columns, and titles above the header, are left out.

    A file of numbers that holds the meanings for so many messages needs no header.
    """
    headed = meanings_for is None
    with scanning.open_bytes(path) as file:
        try:
            content = b"".join(scanning.texts(file)).decode()
        except UnicodeError:
            raise ElccError("It is not UTF-8 text. Save it as CSV UTF-8.") from None
    csv.field_size_limit(scanning.MAX_LINE_BYTES)
    delimiter = max("\t;,", key=lambda mark: _fit(content[:65536], mark))
    rows = _filled_rows(content, delimiter)
    top = [(number, [*map(str.strip, row)]) for number, row in itertools.islice(rows, 50)]
    if not top:
        raise ElccError("There are no lines in it.")
    filled = [sum(map(bool, row)) for _, row in top]
    named = (n for n, (_, row) in enumerate(top) if _message_columns(row))
    # A title fills one cell, and a header more, unless there is only one column.
    wide = (n for n, count in enumerate(filled) if count > min(1, max(filled) - 1))
    first = next(named, None) if headed else None
    first = next(wide) if first is None else first
    number, header = top[first]
    needed = max(place for place, name in enumerate(header) if name) + 1
    cells = _transposed(itertools.chain(top[first:], rows), needed)
    numeric = all(cell.lstrip("-").replace(".", "", 1).isdigit() for cell in header)
    # As pandas names the columns of an array.
    numbered = header == [*map(str, range(len(header)))] and len(cells[0]) - 1 == meanings_for
    if not headed and numeric and not numbered:
        return {f"attr_{n}": column for n, column in enumerate(cells)}
    names = [name for name in header if name]
    if len({name.lower() for name in names}) < len(names):
        raise ElccError(f"line {number}: the header names a column twice.")
    return {name: column[1:] for name, column in zip(header, cells, strict=False) if name}


def _filled_rows(content: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, strict=True)
    try:
        yield from ((reader.line_num, row) for row in reader if "".join(row).strip())
    except csv.Error as error:
        raise ElccError(f"line {reader.line_num}: {error}.") from None


def _transposed(rows: Iterator[Row], width: int) -> list[pa.Array]:
    """The columns, with their cells trimmed."""
    pieces = []
    while batch := list(itertools.islice(rows, 4096)):
        for number, row in batch:
            if len(row) != width and (len(row) < width or "".join(row[width:]).strip()):
                raise ElccError(f"line {number}: it has {len(row)} cells, and the header {width}.")
        pieces.append([pa.array([row[n] for _, row in batch], TEXT) for n in range(width)])
    return [pc.utf8_trim_whitespace(pa.concat_arrays(c)) for c in zip(*pieces, strict=True)]


def _fit(sample: str, delimiter: str) -> tuple[bool, int]:
    """How well a delimiter serves: if it sets a message column apart, and its even rows."""
    rows = list(csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter))[:50]
    widths = collections.Counter(len(row) for row in rows if len(row) > 1)
    headers = [row for row in rows if _message_columns(row)]
    if headers:
        return True, sum(len(row) == len(headers[0]) for row in rows) * 100 + len(headers[0])
    return False, max(widths.values(), default=0)


def _message_columns(names: list[str]) -> list[str]:
    return [name for name in names if name.strip().lower() in MESSAGE_COLUMNS]


def take_messages(table: dict[str, Any], column: str | None, separator: str | None) -> Corpus:
    """Remove the column of messages from the table, and read it."""
    found = (
        [n for n in table if n.lower() == column.lower()] if column else _message_columns([*table])
    )
    if column and not found:
        raise unknown("column", column, table)
    if len(found) != 1:
        raise ElccError(
            f"Name the column of messages with --column; the columns are: {', '.join(table)}. "
            "If each row is one message and there is no header, give --format text --separator ,"
        )
    cells = table.pop(found[0])
    return messages(cells.to_pylist() if isinstance(cells, pa.Array) else cells, separator)


def messages(cells: list, separator: str | None) -> Corpus:
    """Messages given as arrays, as JSON text, or as separated text."""
    if not all(isinstance(cell, str) for cell in cells):
        return Corpus.from_blocks([checked_block(cells)])
    if separator is None and any(cell.startswith("[") for cell in cells):
        # Python and NumPy print lists with other quotes and separators than JSON's.
        marks = str.maketrans(dict.fromkeys("[],'\"", " "))
        cells, separator = [cell.translate(marks) for cell in cells], " "
    if separator is None:
        separator = _separator(cells)
    return words.spelled([words.split(map(str.encode, cells), separator)], separator)


def _separator(cells: list[str]) -> str | None:
    """A mark that stands between tokens, if it is clear that spaces do not."""
    content = "\n".join(cells)
    for mark in ",;|.":
        if mark in content and " " not in content.replace(f"{mark} ", mark):
            return mark
    return None
