"""Rows of values, written for a terminal, a spreadsheet or a program."""

import csv
import io
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from elcc.support import files
from elcc.support.errors import ElccError

Row = dict[str, Any]
SUFFIXES = (".csv", ".json", ".parquet")


def columns(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 3) + 0:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    # Control characters in a name or a token would be obeyed by the terminal.
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def show(rows: list[Row], title: str | None = None) -> None:
    """Print the rows whole, however wide they are."""
    names = columns(rows)
    numeric = [any(isinstance(row.get(n), int | float) for row in rows) for n in names]
    text = [[*map(cell, names)], *([cell(row.get(name)) for name in names] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*text, strict=True)]
    text.insert(1, ["-" * width for width in widths])
    lines = [
        "  ".join(
            (value.rjust if right else value.ljust)(width + len(value) - _width(value))
            for value, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in text
    ]
    say("\n".join([*([cell(title)] if title else []), *lines, ""]))


def _width(text: str) -> int:
    """In a terminal, where an accent takes no room and a Chinese character two columns."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def say(text: str) -> None:
    """Print a line, with escapes for what the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def show_csv(rows: list[Row]) -> None:
    """In UTF-8 whatever the terminal's encoding, since a program will read it."""
    sys.stdout.flush()
    sys.stdout.buffer.write(as_csv(rows).encode(errors="backslashreplace"))


def _as_text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def as_csv(rows: list[Row]) -> str:
    names, text = columns(rows), io.StringIO()
    body: Iterable[list] = ([row.get(name) for name in names] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, r) for r in [names, *body])
    return text.getvalue()


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ElccError(f"{path} must end in one of {', '.join(SUFFIXES)}.")


def write(path: Path, rows: list[Row]) -> None:
    check_ending(path)
    if path.suffix.lower() == ".csv":
        files.write(path, as_csv(rows))
    elif path.suffix.lower() == ".json":
        files.write(path, json.dumps(rows, indent=2) + "\n")
    else:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with files.replacing(path) as partial:
            pq.write_table(
                pa.table({n: [row.get(n) for row in rows] for n in columns(rows)}), partial
            )
