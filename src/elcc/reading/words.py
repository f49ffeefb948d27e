"""Messages written as text, with spaces or another mark between their tokens."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elcc.corpus.blocks import Block
from elcc.corpus.corpus import Corpus
from elcc.corpus.ragged import Ragged
from elcc.support.errors import ElccError

CHARACTERS = "none"  # the separator that makes each character a token
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,99}")


def split(messages: Iterable[bytes], separator: str | None) -> Block:
    """The tokens of UTF-8 messages, trimmed and in Unicode's composed form."""
    if separator == CHARACTERS:
        letters = ("".join(_composed(message.decode()).split()) for message in messages)
        return split((" ".join(message).encode() for message in letters), None)
    messages = list(messages)
    lengths = np.fromiter(map(len, messages), np.int64, len(messages))
    texts = Ragged.of(np.frombuffer(b"".join(messages), np.uint8), lengths).as_bytes()
    texts = texts.cast(pa.large_string())
    pieces = pc.split_pattern(texts, separator) if separator else pc.utf8_split_whitespace(texts)
    encoded = pieces.flatten().dictionary_encode()
    found = [_composed(piece).strip() for piece in encoded.dictionary.to_pylist()]
    rows = Ragged(np.from_dlpack(encoded.indices), np.from_dlpack(pieces.offsets).astype(np.int64))
    if not all(found):
        filled = np.array([*map(bool, found)])
        kept = np.flatnonzero(filled[rows.values])
        codes = (np.cumsum(filled) - 1)[rows.values[kept]]
        rows = Ragged(codes, np.searchsorted(kept, rows.offsets))
    return Block(rows, tokens=[*filter(None, found)])


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def spelled(blocks: list[Block], separator: str | None) -> Corpus:
    """A corpus from tokens found in text. If all spell integers, that is what they are."""
    if any(block.tokens is not None for block in blocks):
        blocks = [block.listed() for block in blocks]
        blocks = [block._replace(tokens=[*map(str, block.tokens or ())]) for block in blocks]
    corpus = Corpus.from_blocks(blocks)
    words = [*map(str, corpus.vocabulary.tolist())]
    if separator is None and corpus.types.lengths.max() == 1 and max(map(len, words)) > 3:
        raise ElccError(
            f"No message has a space in it (one is {max(words, key=len)[:40]!r}), so its tokens "
            f"are unclear. Give --separator, such as --separator , or --separator {CHARACTERS} "
            "for a token per character, or --separator ' ' for one-token messages."
        )
    if corpus.vocabulary.dtype == object and all(map(_WHOLE_NUMBER.fullmatch, words)):
        corpus.vocabulary[:] = [int(word) for word in words]
    return corpus
