"""Reading text files, with a fast path for records of plain integers."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, ragged
from elcc.corpus.arrow import Column
from elcc.corpus.blocks import Block
from elcc.corpus.ragged import Ragged
from elcc.support.errors import ElccError
from elcc.support.threads import in_threads

BLOCK_BYTES = 2**23
MAX_LINE_BYTES = 2**24
PROBED = 4096  # records; if none of so many repeats, looking for repeats is not worth it
BOM = b"\xef\xbb\xbf"
# Longer or signed ids take the general path.
INTEGER, SPACE = r"(?:0|[1-9][0-9]{0,15})", r"[ \t\r\n]*"


def ending(path: Path) -> str:
    """Such as `.csv`, in lower case and before any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_bytes(path: Path) -> BinaryIO:
    """The file's content from after any byte-order mark; unzipped, if its name ends in .gz."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    file = cast(BinaryIO, opener(path, "rb"))
    file.seek(len(BOM) if file.read(len(BOM)) == BOM else 0)
    return file


def texts(file: BinaryIO, end: bytes = b"\n", size: int = MAX_LINE_BYTES) -> Iterator[bytes]:
    """Pieces of the file that end in `end`, and then whatever is left."""
    rest = b""
    while piece := file.read(min(size, BLOCK_BYTES)):
        cut = piece.rfind(end) + 1
        if len(rest) + (piece.find(end) if cut else len(piece)) > MAX_LINE_BYTES:
            raise ElccError(f"A line is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")
        if cut:
            yield b"".join([rest, memoryview(piece)[:cut]])
        rest = piece[cut:] if cut else rest + piece
    if rest:
        yield rest


def head(path: Path, size: int = 2**20) -> str:
    """The start of a text file, for telling its layout."""
    with open_bytes(path) as file:
        return unix_lines(file.read(size)).decode(errors="replace")


def unix_lines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def content(path: Path, end: bytes = b"\n") -> bytes:
    """All of a text file, which must be UTF-8."""
    with open_bytes(path) as file:
        text = unix_lines(b"".join(texts(file, end)))
    try:
        text.isascii() or text.decode()
    except UnicodeDecodeError as error:
        line = text.count(b"\n", 0, error.start) + 1
        raise ElccError(f"line {line}: it is not UTF-8 text. Save the file as UTF-8.") from None
    return text


def integer_lists(pieces: Iterable[bytes], parse: Callable[[bytes], Block | None]) -> Column | None:
    """A column of the pieces' records, if `parse` takes them all."""
    blocks = []
    for block in in_threads(parse, pieces):
        if block is None:
            return None
        blocks.append(block)
    kind = np.result_type(np.uint8, *(block.rows.values.dtype for block in blocks))
    chunks = []
    while blocks:
        rows, order, _ = blocks.pop(0)
        assert order is not None
        values = arrow.of_numpy(rows.values.astype(kind, copy=False))
        chunks.append(arrow.coded(arrow.lists(values, rows.lengths), order))
    return arrow.joined(chunks)


def plain_integers(text: bytes, pattern: str, end: bytes = b"\n") -> Block | None:
    """The integers of each record, if all records but blank ones match `pattern`.

    Most corpora repeat their lines, so each different record is checked and parsed once.
    """
    data = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(data[:-1] == ord(end)) + 1
    records = Ragged(data, np.concatenate([[0], ends, [len(text)]]))
    index, first = (
        np.arange(len(records), dtype=np.int32),
        Ragged(data, records.offsets[:PROBED]),
    )
    if len(ragged.distinct([first])[0]) < len(first):
        records, index = ragged.distinct([records])
    strings = records.as_bytes()
    fits = _matches(strings, pattern)
    if not fits.all():
        if not (fits | _matches(strings, SPACE)).all():
            return None
        records, index = records.take(np.flatnonzero(fits)), (fits.cumsum() - 1)[index[fits[index]]]
    parsed = [_integers(chunk) for _, chunk in records.chunks(2**18)]
    values, lengths = zip(*parsed, strict=True) if parsed else ([data[:0]], [ends[:0]])
    return Block(Ragged.of(np.concatenate(values), np.concatenate(lengths)), index)


def _matches(strings: pa.Array, pattern: str) -> np.ndarray:
    return arrow.matches(strings, f"^{pattern}$")


def _integers(records: Ragged) -> tuple[np.ndarray, np.ndarray]:
    """The runs of digits as numbers, and how many each record has.

    Each byte holds the value of the `width` digits up to it, and the width doubles in turn.
    """
    values = records.values - np.uint8(ord("0"))
    digit = values < 10
    values *= digit
    ends = np.flatnonzero(digit > np.append(digit[1:], False))
    whole = digit  # whether all of the last `width` bytes are digits
    for width, kind in ((1, np.uint8), (2, np.uint16), (4, np.uint32), (8, np.uint64)):
        if not (whole[width:] & digit[:-width]).any():
            break
        earlier = (values[:-width] * whole[width:]).astype(kind, copy=False)
        values = values.astype(kind, copy=False)
        values[width:] += earlier * kind(10**width)
        whole = np.concatenate([np.zeros(width, bool), whole[width:] & whole[:-width]])
    return values.take(ends), np.diff(np.searchsorted(ends, records.offsets))
