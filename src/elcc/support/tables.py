"""Rows of values, written for a terminal, a spreadsheet or a program."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from elcc.support import written
from elcc.support.errors import ElccError

Row = dict[str, Any]
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
)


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
    numeric = _numeric(rows)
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


def _numeric(rows: list[Row]) -> list[bool]:
    return [any(isinstance(row.get(n), int | float) for row in rows) for n in columns(rows)]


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


def as_markdown(rows: list[Row]) -> str:
    def text(value: Any) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", cell(value))

    names = columns(rows)
    rule = ["--:" if numeric else "---" for numeric in _numeric(rows)]
    lines = [[*map(text, names)], rule, *([text(row.get(n)) for n in names] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def as_latex(rows: list[Row]) -> str:
    """A `tabular` with the rules of the package booktabs."""

    def line(values: Iterable[Any]) -> str:
        texts = (cell(value).translate(_LATEX) for value in values)
        cells = (re.sub(r"(?<![^ \[])-(?=\d)", "$-$", text) for text in texts)
        # After a line's end, a bracket or a star would be read as an option of that.
        return re.sub(r"^(?=[\[*])", "{}", " & ".join(cells)) + r" \\"

    names = columns(rows)
    kinds = "".join("r" if numeric else "l" for numeric in _numeric(rows))
    head = rf"\begin{{tabular}}{{{kinds}}}", r"\toprule", line(names), r"\midrule"
    body = (line(map(row.get, names)) for row in rows)
    return "\n".join([*head, *body, r"\bottomrule", r"\end{tabular}", ""])


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Stop if `write` would refuse the path, or if it is one of the inputs."""
    if path.suffix.lower() not in SUFFIXES:
        raise ElccError(f"{path} must end in one of {', '.join(SUFFIXES)}.")
    written.check_file(path, inputs)


def write(path: Path, rows: list[Row]) -> None:
    """In the format that the path's ending names. It replaces only an earlier table of elcc's."""
    check_output(path)
    with written.file(path) as partial:
        if (suffix := path.suffix.lower()) in _TEXTS:
            partial.write_bytes(_TEXTS[suffix](rows).encode(errors="backslashreplace"))
        else:
            import pyarrow as pa
            import pyarrow.parquet as pq

            values = {name: [row.get(name) for row in rows] for name in columns(rows)}
            try:
                pq.write_table(pa.table(values), partial)
            except (pa.ArrowInvalid, pa.ArrowTypeError):
                raise ElccError("Parquet cannot hold a column of mixed types. Use .csv.") from None


_TEXTS: dict[str, Callable[[list[Row]], str]] = {
    ".csv": as_csv,
    ".json": lambda rows: json.dumps(rows, indent=2) + "\n",
    ".md": as_markdown,
    ".tex": as_latex,
}
SUFFIXES = (*_TEXTS, ".parquet")
