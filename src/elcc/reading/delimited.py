"""CSV, TSV and workbooks as a table of text, from files as people save them."""

import collections
import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, cells, names, tables
from elcc.corpus.arrow import Column
from elcc.corpus.choices import Choices, counted, listing
from elcc.corpus.tables import PROBED, Table
from elcc.reading import scanning
from elcc.support.errors import ElccError, unknown

Row = tuple[int, list[str]]  # with the number of its line
FENCE = re.compile(rb"\A\s*```\w*(?=\n)|\n```\s*\Z")


def read(path: Path, choices: Choices, rows_wanted: int | None, marks: str = ",;\t|") -> Table:
    """`rows_wanted` is the number of messages, if the file holds their meanings."""
    content = scanning.content(path).rstrip(b"\n")
    if content.endswith(b"```"):
        content = FENCE.sub(b"", content)
    csv.field_size_limit(scanning.MAX_LINE_BYTES)
    sample = content[: 2**16].decode(errors="ignore")
    mark = max(marks, key=lambda mark: _fit(sample, mark, choices))
    top = list(itertools.islice(_rows(content, mark), PROBED))
    if not top:
        return Table({})
    first = _first_row(top, choices)
    number, width = top[first][0], len(top[first][1])
    found = _by_arrow(content, mark, number, width)
    if found is None:
        found = _transposed(
            itertools.islice(_rows(content, mark), first, None), top[first:], choices
        )
    return _named(Table({}, "line"), *found, top, first, choices, rows_wanted)


def _rows(content: bytes, mark: str) -> Iterator[Row]:
    """Those that are not empty."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    reader, start = csv.reader(text, delimiter=mark, skipinitialspace=True, strict=True), 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield start, [*map(str.strip, row)]
            start = reader.line_num + 1
    except csv.Error as error:
        raise ElccError(f"line {start}: its quotation marks do not pair up ({error}).") from None


def _fit(sample: str, mark: str, choices: Choices) -> tuple[bool, int]:
    """How well a delimiter serves: if it sets a known name apart, and its even rows."""
    reader = csv.reader(io.StringIO(sample), delimiter=mark, skipinitialspace=True)
    rows = [*itertools.islice(filter(None, reader), PROBED)]
    headers = [row for row in rows if _is_header(row, choices)]
    if headers:
        even = sum(len(row) == len(headers[0]) for row in rows)
        # A lone name heads whole lines, so the delimiter is the one that splits none of them.
        return True, even * 100 + len(headers[0])
    widths = collections.Counter(len(row) for row in rows if len(row) > 1)
    even = max(widths.values(), default=0)
    # Commas also stand inside cells, which the other marks seldom do.
    return False, 2 * even + (mark not in ", ") if 2 * even > len(rows) else -(mark != ",")


def _is_header(row: list[str], choices: Choices) -> bool:
    asked = {part.strip().lower() for text in choices.column for part in text.split(",")}
    named = (cell.strip().lower() in asked and not cell.strip().isdigit() for cell in row)
    return any(named) or any(map(names.is_message, row)) or bool(names.positions(row))


def _first_row(top: list[Row], choices: Choices) -> int:
    """The place of the header, or of the first record, below any titles."""
    filled = [sum(map(bool, row)) for _, row in top]
    # A title fills one cell, and a row of the table more, unless there is only one column.
    wide = [n for n, count in enumerate(filled) if count > 1 or max(filled) == 1]
    wide = [n for n in wide if not top[n][1][0].startswith("# ")] or [0]
    named = [n for n, (_, row) in enumerate(top) if _is_header(row, choices)]
    named = [n for n in named if n in wide] or named
    if named and choices.header is not False:
        return named[0]
    numeric = all(cells.number(cell) is not None for cell in top[0][1] if cell)
    return 0 if numeric else wide[0]


def _by_arrow(content: bytes, mark: str, first: int, width: int) -> tuple[list, np.ndarray] | None:
    """The columns from the line `first` on, if each line is one row of that width."""
    import pyarrow.csv

    if mark == " " or (b'"' in content and f'{mark} "'.encode() in content):
        return None
    start, places = 0, [*map(str, range(width))]
    for _ in range(first - 1):
        start = content.index(b"\n", start) + 1
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:]),
            pyarrow.csv.ReadOptions(column_names=places, block_size=2**22),
            pyarrow.csv.ParseOptions(delimiter=mark, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(places, arrow.TEXT), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if b'"' in content and len(table) != content.count(b"\n", start) + 1:
        return None
    return table.columns, np.arange(first, first + len(table))


def _transposed(rows: Iterable[Row], top: list[Row], choices: Choices) -> tuple[list, np.ndarray]:
    """Rows may end early only where there is a column for each position."""
    found, header = list(rows), top[0][1]
    by_position = len(choices.column) > 1 or re.search(r"[*,]|\d-\d", "".join(choices.column))
    ragged = bool(by_position or names.positions(header))
    width = max(place for place, cell in enumerate(header) if cell) + 1
    if not _is_header(header, choices):
        width = max(len(row) for _, row in (found if ragged else top[:1]))
    for number, row in found:
        if (len(row) < width and not ragged) or any(row[width:]):
            quote = " A cell that holds the delimiter needs quotation marks." * (len(row) > width)
            raise ElccError(
                f"line {number}: it has {len(row)} cells, and the first {width}.{quote}"
            )
    padded = [row + [""] * (width - len(row)) for _, row in found]
    columns = [arrow.texts([row[n] for row in padded]) for n in range(width)]
    return columns, np.array([number for number, _ in found])


def _named(
    table: Table,
    columns: list[Column],
    numbers: np.ndarray,
    top: list[Row],
    first: int,
    choices: Choices,
    rows_wanted: int | None,
) -> Table:
    """Columns are named by their header, or else by their position."""
    header = (top[first][1] + [""] * len(columns))[: len(columns)]
    headed = choices.header
    if headed is None:
        headed = _has_header(top[first:], choices)
    if headed is None and rows_wanted is not None:
        headed = len(numbers) != rows_wanted
    if headed is None and header[0] == "0":
        raise ElccError(
            f"{table.unit} {numbers[0]}: it could be a record, or the numbers of the columns. "
            "Give --header or --no-header."
        )
    headed = headed is not False
    named = [
        ((name or f"unnamed: {n}") if headed else str(n + 1), column[int(headed) :])
        for n, (name, column) in enumerate(zip(header, columns, strict=True))
        if name or not cells.blank(column).all()
    ]
    found = tables.of_columns(named, table.unit).replace(numbers=numbers[int(headed) :])
    if len(found.columns) == 1:  # there, an empty line is an empty row
        found = found.take(np.flatnonzero(cells.filled(named[0][1])))
    above = table.replace(numbers=np.array([number for number, _ in top]))
    titles = [f"{above.place(np.arange(first))} (above the table)"] if first else []
    return found.replace(left_out=table.left_out + titles)


def _has_header(top: list[Row], choices: Choices) -> bool | None:
    """None where the rows do not show it."""
    (_, first), below = top[0], [row for _, row in top[1:]]
    if _is_header(first, choices):
        return True
    filled = [cell for cell in first if cell and not names.is_row_number(cell)]
    if len(filled) > 1 and filled == [*map(str, range(len(filled)))]:  # as pandas numbers them
        return True if len(filled) < len(first) and first[0] != "0" else None
    columns = [[row[n] for row in below if n < len(row) and row[n]] for n in range(len(first))]

    def worded(cell: str) -> bool:
        return bool(re.search(r"[^\W\d]", cell)) and cells.number(cell) is None

    pairs = list(zip(first, columns, strict=True))
    if any(worded(cell) and rest and not any(map(worded, rest)) for cell, rest in pairs):
        return True
    if any(cell and (cell in rest or not worded(cell)) for cell, rest in pairs):
        return False
    # Labels come back, and the name of their column does not.
    return True if all(len(rest) >= 2 * len(set(rest)) > 0 for rest in columns) else None


def workbook(path: Path, choices: Choices, rows_wanted: int | None) -> Table:
    """The sheet named, or the only one that has a table of messages."""
    import python_calamine as calamine

    try:
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        sheets = {name: _sheet(book, name) for name in book.sheet_names}
    except calamine.CalamineError as error:
        raise ElccError(f"It is not a whole workbook: {error}.") from None
    if choices.table not in (None, *sheets):
        raise unknown("sheet", str(choices.table), sheets)
    filled = [name for name, rows in sheets.items() if rows and choices.table in (None, name)]
    named = [n for n in filled if any(_is_header(row, choices) for _, row in sheets[n][:PROBED])]
    if len(named or filled) > 1:
        raise ElccError(f"Name a sheet with --table; there are: {listing(named or filled)}.")
    if not filled:
        return Table({})
    name = (named or filled)[0]
    rows, others = sheets[name], [other for other, rows in sheets.items() if rows and other != name]
    first = _first_row(rows[:PROBED], choices)
    columns = [*map(arrow.texts, zip(*(row for _, row in rows[first:]), strict=True))]
    numbers = np.array([number for number, _ in rows[first:]])
    table = Table({}, "row", left_out=[counted("sheet", others)] if others else [])
    return _named(table, columns, numbers, rows[:PROBED], first, choices, rows_wanted)


def _sheet(book: Any, name: str) -> list[Row]:
    def text(cell: Any) -> str:
        return str(cells.label(cell)) if isinstance(cell, float) else str(cell).strip()

    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = enumerate(([*map(text, row)] for row in sheet.to_python(skip_empty_area=False)), start=1)
    return [(number, row) for number, row in rows if any(row)]
