"""What the text of a cell stands for: a number, a label, a missing value or a printed list."""

import ast
import decimal
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elcc.corpus import arrow
from elcc.corpus.arrow import Column

# Words such as `na` and `none` are left alone: they may be a form or a value.
MISSING = ("", "NA", "N/A", "n/a", "NaN", "<NA>", "NULL", "#N/A", "#DIV/0!", "#VALUE!", "#REF!")
NUMBER = r"[-+]?(?:(?:0|[1-9][0-9]{0,99})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: ord("-")}
_SPACE_STARTS = bytes([*range(33), 0xC2, 0xE1, 0xE2, 0xE3])  # the first bytes of spaces in UTF-8

_CALL = r"\b(?:(?:np|numpy|torch|jnp|tf)\.\w+|[tT]ensor|[aA]rray|list|c)\("
_KEYWORD = r",\s*(?:dtype|device|grad_fn|requires_grad|shape)=(?:\([^()]*\)|[^,()]*)"
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_OPEN, _CLOSE = r"[\[({]", r"[\])}]"
_FLAT = rf"{_OPEN}(?:{_QUOTED}|{_CALL}[^()]*\)|[^\[\](){{}}])*{_CLOSE}"
_NESTED = rf"{_OPEN}\s*(?:{_CALL})?{_OPEN}.*{_CLOSE}\s*{_CLOSE}"
LIST = rf"(?s)^\s*(?:{_FLAT}|{_NESTED}|{_CALL}.*\))\s*$"
_WORD = r"""[^\s,\[\](){}'"\\]+"""
_SIMPLE = rf"""^\s*[\[(]+[\s,]*(?:(?:{_WORD}|'{_WORD}'|"{_WORD}")[\s,]*)*[\])]+\s*$"""
_PIECE = re.compile(rf"{_QUOTED}|{_OPEN}|{_CLOSE}|[^\s,\[\](){{}}]+")


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def characters(text: str) -> list[str]:
    """Grapheme clusters: a letter with its accents is one, and so is a composed emoji."""
    if text.isascii():
        return list(text)
    import regex

    return regex.findall(r"\X", text)


def number(text: str) -> int | float | None:
    """An int where it is whole. Digits with a leading zero are a code, and no number."""
    text = text.translate(_NARROW)
    if not re.fullmatch(NUMBER, text):
        return None
    exact = decimal.Decimal(text)
    return int(exact) if exact == exact.to_integral_value() else float(exact)


def label(value: Any) -> Any:
    """What a value is compared by: `Red`, `red` and `red.` are one, but `Aa` and `aa` are two."""
    if isinstance(value, float):
        return None if value != value else int(value) if value.is_integer() else value
    if value is None or type(value) is int:
        return value
    text = composed(str(value)).translate(_NARROW)
    if (found := number(text)) is not None:
        return found
    if text in MISSING:
        return None
    return text.casefold().rstrip(".") if len(text) > 2 and text.strip(".") else text


def are_codes(texts: Column, sure: bool = False) -> bool:
    """Whether they are numbered like sections, with 1.10 beside 1.1; if `sure`, even without."""
    if not arrow.is_text(texts) or not _numbered(texts[:100]).all():
        return False
    different = pc.unique(pc.utf8_trim_whitespace(arrow.encoded(texts).dictionary)).drop_null()
    dotted = different.filter(arrow.of_numpy(arrow.matches(different, r"\.[1-9]")))
    if not len(dotted) or not _numbered(different).all():
        return False
    return sure or len(pc.unique(pc.utf8_rtrim(dotted, "0"))) < len(dotted)


def _numbered(texts: Column) -> np.ndarray:
    texts = arrow.whole(texts)
    return arrow.matches(texts, r"^\s*[1-9]\d*(\.\d+)?\s*$") | blank(texts)


def code(value: Any) -> str | None:
    """As `label`, for a cell of a column that `are_codes`."""
    return None if label(value) is None else composed(str(value))


def filled(texts: Column) -> np.ndarray:
    """Whether each text holds more than spaces."""
    return ~blank(texts, [""])


def blank(column: Column, words: Sequence[str] = MISSING) -> np.ndarray:
    """Whether each cell is null, NaN, or one of the words, with any spaces around it."""
    if arrow.is_list(column) and not column.null_count and not pa.types.is_dictionary(column.type):
        return np.zeros(len(column), bool)
    if pa.types.is_dictionary(column.type) and not column.null_count:
        parts = [(blank(c.dictionary, words), c.indices) for c in arrow.chunks(column)]
        return np.concatenate([own.take(arrow.numbers(codes)) for own, codes in parts])
    found = arrow.numbers(pc.is_null(column, nan_is_null=True))
    if arrow.is_text(column):
        starts = _SPACE_STARTS + b"".join(word.encode()[:1] for word in words)
        if len(rows := arrow.may_start_with(column, starts)):
            trimmed = pc.utf8_trim_whitespace(arrow.take(column, rows))
            found[rows] |= arrow.numbers(pc.is_in(trimmed, arrow.texts(words)))
    return found


def printed_lists(texts: Column) -> Column:
    """Lists of text, from cells that match LIST: as Python, NumPy, torch or R print them."""
    if arrow.matches(texts, r"\w\(").any():
        texts = pc.replace_substring_regex(texts, _KEYWORD, "")
        texts = pc.replace_substring_regex(texts, rf"{_CALL}([^()\[\],]*)\)(\s*[,\])])", r"\1\2")
        texts = pc.replace_substring_regex(texts, _CALL, "(")
    if (arrow.matches(texts, _SIMPLE) & ~arrow.matches(texts, r"^\s*\(?\[\s*\[")).all():
        for mark in "'\",":
            texts = pc.replace_substring(texts, mark, " ")
        words, lengths = arrow.items(pc.utf8_split_whitespace(pc.utf8_trim(texts, "[]() \t\r\n")))
        filled = arrow.numbers(pc.binary_length(words)) > 0
        owners = np.repeat(np.arange(len(lengths)), lengths)[filled]
        kept = words.filter(arrow.of_numpy(filled))
        return arrow.lists(kept, np.bincount(owners, minlength=len(lengths)))
    different, codes = arrow.distinct(texts)
    return arrow.take(arrow.of_values([*map(_parsed, different)]), codes)


def _parsed(text: str) -> list | set:
    stack: list[list] = [[]]
    for piece in _PIECE.findall(text):
        if piece in "[({":
            stack.append([])
        elif piece in "])}" and len(stack) > 1:
            done = stack.pop()
            wrapper = piece == ")" and len(done) == 1 and isinstance(done[0], list)
            stack[-1].append(done[0] if wrapper else done)
        elif re.fullmatch(_QUOTED, piece):
            stack[-1].append(_unescaped(piece) if "\\" in piece else piece[1:-1])
        else:
            stack[-1].append(piece)
    found = stack[0][0] if len(stack[0]) == 1 else stack[-1]
    is_set = text.lstrip().startswith("{") and all(isinstance(item, str) for item in found)
    return set(found) if is_set else found


def _unescaped(quoted: str) -> str:
    try:
        # JSON spells a character beyond U+FFFF as two surrogates.
        return ast.literal_eval(quoted).encode("utf-16", "surrogatepass").decode("utf-16")
    except (ValueError, SyntaxError):
        return quoted[1:-1]
