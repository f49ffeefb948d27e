"""Corpora with a record for each line: JSONL, an array of arrays, and separated text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from elcc.corpus.blocks import Block, Token, checked_block, checked_tokens, kind_of
from elcc.corpus.corpus import Corpus
from elcc.reading import scanning, words
from elcc.reading.scanning import INTEGER, SPACE
from elcc.support.errors import ElccError
from elcc.support.threads import in_threads

MAX_DEPTH = 32
_ARRAY = rf"{SPACE}\[{SPACE}(?:{INTEGER}{SPACE}(?:,{SPACE}{INTEGER}{SPACE})*)?\]{SPACE}"
_WORDS = rf"{SPACE}{INTEGER}(?:[ \t]+{INTEGER})*{SPACE}"
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+(e[-+]?[0-9]+)?")
_TOO_DEEP = re.compile(rb"(?:[\[{]\s*){%d}" % (MAX_DEPTH + 1))
_tokens = msgspec.json.Decoder(list[Token])


def jsonl(path: Path) -> Corpus:
    def whole(piece: bytes) -> Block:
        plain = scanning.plain_integers(piece, _ARRAY)
        return plain or Block.of([*map(_tokens.decode, _filled(piece))])

    return Corpus.from_blocks(list(_blocks(path, whole, _json_line)))


def text(path: Path, separator: str | None) -> Corpus:
    def refuse_decimals(tokens: Iterable) -> None:
        if not separator and (odd := next(filter(_DECIMAL.fullmatch, tokens), None)):
            raise ValueError(f"the token {odd} is a decimal number")

    def whole(piece: bytes) -> Block:
        plain = None if separator else scanning.plain_integers(piece, _WORDS)
        block = plain or words.split(_filled(piece), separator)
        refuse_decimals(block.tokens or ())
        return block

    blocks = _blocks(path, whole, lambda line: refuse_decimals(line.decode().split()))
    return words.spelled(list(blocks), separator)


def _filled(piece: bytes) -> Iterator[bytes]:
    return filter(bytes.strip, piece.splitlines())


def _blocks(
    path: Path, whole: Callable[[bytes], Block], line: Callable[[bytes], Any]
) -> Iterator[Block]:
    """Pieces are read `whole`. One that fails is read `line` by line, to name the line at fault."""

    def attempt(piece: bytes) -> tuple[bytes, Block | None]:
        try:
            return piece, whole(piece)
        except ValueError:
            return piece, None

    with scanning.open_bytes(path) as file:
        passed = 0  # bytes; lines are counted only when an error needs a number
        for piece, block in in_threads(attempt, scanning.texts(file)):
            yield block or Block.of(_each(piece, line, partial(_lines_before, path, passed)))
            passed += len(piece)


def _lines_before(path: Path, size: int) -> int:
    with scanning.open_bytes(path) as file:
        step = scanning.BLOCK_BYTES
        return sum(file.read(min(step, size - n)).count(b"\n") for n in range(0, size, step))


def _each(piece: bytes, parse: Callable[[bytes], Any], before: Callable[[], int]) -> list:
    parsed = []
    for number, line in enumerate(piece.splitlines(), start=1):
        if line.strip():
            try:
                parsed.append(parse(line))
            except ValueError as error:
                cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else error
                raise ElccError(f"line {before() + number}: {cause}.") from None
    return parsed


def json_values(path: Path) -> list:
    """The value on each line of a JSONL file."""
    with scanning.open_bytes(path) as file:
        return _each(b"".join(scanning.texts(file)), _json_value, lambda: 0)


def _json_line(line: bytes) -> list[Token]:
    return checked_tokens(_json_value(line))


def _json_value(content: bytes) -> Any:
    if content.count(b"[") + content.count(b"{") > MAX_DEPTH and _TOO_DEEP.search(content):
        raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
    try:
        return msgspec.json.decode(content)
    except (ValueError, RecursionError):
        pass  # the standard decoder is slower, but says where the fault is
    try:
        return json.loads(content.decode())
    except RecursionError:
        raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}") from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        if error.pos >= len(error.doc.rstrip()):
            raise ValueError(f"it is cut off, at {line}column {error.colno}") from None
        raise ValueError(f"it is not JSON: {error.msg} at {line}column {error.colno}") from None


def json_array(path: Path) -> Corpus:
    """One JSON array that holds the lines."""
    if blocks := _plain_array(path):
        return Corpus.from_blocks(blocks)
    entries = json_document(path)
    if not isinstance(entries, list):
        raise ElccError(f"It holds {kind_of(entries)}, not an array of lines.")
    return Corpus.from_blocks([checked_block(entries)])


def json_document(path: Path) -> Any:
    with scanning.open_bytes(path) as file:
        try:
            return _json_value(b"".join(scanning.texts(file, b"]")))
        except ValueError as error:
            raise ElccError(f"{str(error)[0].upper()}{str(error)[1:]}.") from None


def _plain_array(path: Path) -> list[Block] | None:
    """With a comma for its opening bracket and no closing one, the array is a run of records."""

    def records(pieces: Iterator[bytes]) -> Iterator[bytes]:
        held = b"," + next(pieces, b"").lstrip().removeprefix(b"[")
        for piece in pieces:
            if piece.strip():
                yield held
                held = piece
        yield held.rstrip()[:-1] + b" " if held.rstrip().endswith(b"]") else b"?"

    def plain(piece: bytes) -> Block | None:
        return scanning.plain_integers(piece, f"{SPACE},{_ARRAY}", b"]")

    with scanning.open_bytes(path) as file:
        blocks = list(in_threads(plain, records(scanning.texts(file, b"]"))))
    return None if any(block is None for block in blocks) else blocks  # type: ignore[return-value]
