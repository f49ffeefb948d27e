"""JSON as a table: a value on each line, or one document."""

import contextlib
import gc
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from elcc.corpus import names, tables
from elcc.corpus.arrow import Column
from elcc.corpus.choices import Choices
from elcc.corpus.tables import Table
from elcc.reading import scanning
from elcc.reading.scanning import INTEGER, SPACE
from elcc.support.errors import ElccError

MAX_DEPTH = 32
PIECE_BYTES = 2**19  # decoded at a time, so that few Python objects live at once
_ARRAY = rf"{SPACE}\[{SPACE}(?:{INTEGER}{SPACE}(?:,{SPACE}{INTEGER}{SPACE})*)?\]{SPACE}"
_TOO_DEEP = re.compile(rb"(?:[\[{]\s*){%d}" % (MAX_DEPTH + 1))


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """Decoded JSON has no cycles, and looking for them would take a sixth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_uncollected()
def read(path: Path, choices: Choices, bare: str) -> Table:
    whole = choices.format == "json" or (choices.format != "jsonl" and _is_document(path))
    if choices.format not in ("pairs", "objects") and (column := _integers(path, whole)):
        return tables.of(Table({bare: column}, "line", messages=bare), choices)
    if not whole:
        return tables.of(_lines(path, choices, bare), choices)
    try:
        return tables.of(value(scanning.content(path, b"]")), choices, bare)
    except _NotJson as error:
        raise ElccError(f"{str(error)[0].upper()}{str(error)[1:]}.") from None


def _is_document(path: Path) -> bool:
    """Whether the records stand inside one value, rather than each on its own line."""
    first, _, rest = scanning.head(path).strip().partition("\n")
    try:
        found = value(first.encode())
    except _NotJson:  # unless the first line is damaged, it goes on below
        unclosed = first.count("[") + first.count("{") > first.count("]") + first.count("}")
        wraps = re.match(r"\[\s*([\[{]|$)|\{", first) or scanning.ending(path) == ".json"
        return bool(unclosed and wraps)
    if rest:
        return False
    if isinstance(found, dict):  # one record, unless it holds many
        own = [cell for key, cell in found.items() if names.is_message(key)]
        return not own or scanning.ending(path) == ".json" or _is_nested(own[0])
    return _is_nested(found) or scanning.ending(path) == ".json"


def _is_nested(found: Any) -> bool:
    return isinstance(found, list) and bool(found) and isinstance(found[0], list | dict)


def _integers(path: Path, whole: bool) -> Column | None:
    """With a comma for its opening bracket and no closing one, an array is a run of records."""

    def records(pieces: Iterator[bytes]) -> Iterator[bytes]:
        held = b"," + next(pieces, b"").lstrip().removeprefix(b"[")
        for piece in pieces:
            if piece.strip():
                yield held
                held = piece
        yield held.rstrip()[:-1] + b" " if held.rstrip().endswith(b"]") else b"?"

    if not re.match(r"[\[\s]*[0-9\]]", scanning.head(path, 2**12)):
        return None
    pattern, end = (f"{SPACE},{_ARRAY}", b"]") if whole else (_ARRAY, b"\n")
    with scanning.open_bytes(path) as file:
        pieces = records(scanning.texts(file, end)) if whole else scanning.texts(file)
        parse = partial(scanning.plain_integers, pattern=pattern, end=end)
        return scanning.integer_lists(pieces, parse)


def _lines(path: Path, choices: Choices, bare: str) -> Table:
    parts, shape, first = [], None, 1
    with scanning.open_bytes(path) as file:
        for piece in scanning.texts(file, size=PIECE_BYTES):
            lines = piece.splitlines()
            numbers = np.arange(first, first + len(lines))
            first += len(lines)
            try:
                records = [*map(msgspec.json.decode, lines)]
            except (ValueError, RecursionError):
                numbers = numbers[[bool(line.strip()) for line in lines]]
                records = [*map(_line, filter(bytes.strip, lines), numbers.tolist())]
            if records:
                shape = shape or tables.shape_of(records, choices, bare)
                parts.append(tables.of_records(records, shape, bare, numbers))
    return tables.stacked(parts) if parts else Table({})


def _line(line: bytes, number: int) -> Any:
    try:
        return value(line)
    except _NotJson as error:
        raise ElccError(f"line {number}: {error}.") from None


class _NotJson(ValueError):
    pass


def value(content: bytes) -> Any:
    if content.count(b"[") + content.count(b"{") > MAX_DEPTH and _TOO_DEEP.search(content):
        raise _NotJson(f"it is nested deeper than the limit of {MAX_DEPTH}")
    try:
        return msgspec.json.decode(content)
    except (ValueError, RecursionError):
        pass  # the standard decoder is slower, but takes NaN and says where a fault is
    try:
        return json.loads(content.decode())
    except UnicodeError:
        raise _NotJson("it is not UTF-8 text") from None
    except RecursionError:
        raise _NotJson(f"it is nested deeper than the limit of {MAX_DEPTH}") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * (error.lineno > 1) + f"column {error.colno}"
        if error.pos >= len(error.doc.rstrip()):
            raise _NotJson(f"it is cut off, at {place}") from None
        near = error.doc[error.pos :].partition("\n")[0][:20]
        raise _NotJson(f"it is not JSON: {error.msg} at {place}, where {near!r} stands") from None
    except ValueError:
        raise _NotJson("it holds a number of too many digits") from None
