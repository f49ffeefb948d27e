"""Corpora with a record for each line: JSONL, an array of arrays, and separated text."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from elcc.corpus import scanning
from elcc.corpus.corpus import Block, Corpus, Token
from elcc.corpus.scanning import INTEGER, SPACE
from elcc.corpus.threads import in_threads
from elcc.errors import ElccError

MAX_DEPTH = 32
CHARACTERS = "none"  # the separator that makes each character a token
_ARRAY = rf"{SPACE}\[{SPACE}(?:{INTEGER}{SPACE}(?:,{SPACE}{INTEGER}{SPACE})*)?\]{SPACE}"
_WORDS = rf"{SPACE}{INTEGER}(?:[ \t]+{INTEGER})*{SPACE}"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+(e[-+]?[0-9]+)?")
_tokens = msgspec.json.Decoder(list[Token])


def jsonl(path: Path) -> Corpus:
    return Corpus.from_blocks(list(_blocks(path, _ARRAY, _json_line)))


def text(path: Path, separator: str | None) -> Corpus:
    def words(line: bytes) -> list[str]:
        tokens = split(line.decode(), separator)
        if separator is None and (odd := next(filter(_DECIMAL.fullmatch, tokens), None)):
            raise ValueError(f"the token {odd} is a decimal number")
        return tokens

    blocks = list(_blocks(path, None if separator else _WORDS, words))
    return spelled(blocks, separator)


def split(message: str, separator: str | None) -> list[str]:
    message = unicodedata.normalize("NFC", message)
    if separator == CHARACTERS:
        return list("".join(message.split()))
    return [token.strip() for token in message.split(separator) if token.strip()]


def spelled(blocks: list[Block], separator: str | None) -> Corpus:
    """A corpus from tokens found in text. If all spell integers, that is what they are."""
    if any(block.rows.values.dtype == object for block in blocks):
        blocks = [_as_words(block) for block in blocks]
    corpus = Corpus.from_blocks(blocks)
    words = corpus.vocabulary.astype(str).tolist()
    numeric = all(map(_WHOLE_NUMBER.fullmatch, words))
    if separator is None and corpus.types.lengths.max() == 1 and max(map(len, words)) > 3:
        raise ElccError(
            f"No message has a space in it (one is {max(words, key=len)[:40]!r}), so its tokens "
            f"are unclear. Give --separator, such as --separator , or --separator {CHARACTERS} "
            "for a token per character, or --separator ' ' for one-token messages."
        )
    if numeric and corpus.vocabulary.dtype == object:
        corpus.vocabulary[:] = [int(word) for word in words]
    return corpus


def _as_words(block: Block) -> Block:
    rows = block.rows
    return block._replace(rows=type(rows)(rows.values.astype(str).astype(object), rows.offsets))


def _blocks(path: Path, pattern: str | None, parse: Callable[[bytes], list]) -> Iterator[Block]:
    def plain(piece: bytes) -> tuple[bytes, Block | None]:
        return piece, scanning.plain_integers(piece, pattern) if pattern else None

    with scanning.open_bytes(path) as file:
        passed = 0  # bytes; lines are counted only when an error needs a number
        for piece, block in in_threads(plain, scanning.texts(file)):
            yield block or Block.of(_each(piece, parse, lambda n=passed: _lines_before(path, n)))  # type: ignore[misc]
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
    try:
        return _tokens.decode(line)
    except msgspec.DecodeError:
        return checked_tokens(_json_value(line))


def _json_value(content: bytes) -> Any:
    if re.search(rb"(?:[\[{]\s*){%d}" % (MAX_DEPTH + 1), content):
        raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
    try:
        return json.loads(content.decode())
    except RecursionError:
        raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}") from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        if error.pos >= len(error.doc.rstrip()):
            raise ValueError(f"it is cut off, at {line}column {error.colno}") from None
        raise ValueError(f"it is not JSON: {error.msg} at {line}column {error.colno}") from None


def checked_tokens(value: Any) -> list[Token]:
    if not isinstance(value, list):
        raise ValueError(f"it is {_kind(value)}, not an array of tokens")
    for place, token in enumerate(value, start=1):
        if type(token) not in (int, str):
            raise ValueError(f"token {place} is {_kind(token)}; tokens are integers or strings")
    return value


def _kind(value: Any) -> str:
    kinds = {float: "a float", bool: "a boolean", list: "a nested array", dict: "an object"}
    shown = json.dumps(value, default=repr)[:30]
    return "null" if value is None else f"{kinds.get(type(value), 'a single value')} ({shown})"


def json_array(path: Path) -> Corpus:
    """One JSON array that holds the lines."""
    if blocks := _plain_array(path):
        return Corpus.from_blocks(blocks)
    entries = json_document(path)
    if not isinstance(entries, list):
        raise ElccError(f"It holds {_kind(entries)}, not an array of lines.")
    return Corpus.from_blocks([checked_block(entries)])


def checked_block(entries: list) -> Block:
    for number, entry in enumerate(entries, start=1):
        try:
            checked_tokens(entry)
        except ValueError as error:
            raise ElccError(f"line {number} of the corpus: {error}.") from None
    return Block.of(entries)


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
