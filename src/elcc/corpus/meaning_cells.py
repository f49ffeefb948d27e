"""What the cells of one column of meanings hold: lists, numbers, labels, or nothing."""

import ast
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elcc.corpus import arrow, cells, names
from elcc.corpus.arrow import Column
from elcc.corpus.choices import Account, listing
from elcc.support.errors import ElccError

ABSENT = "(missing)"
_THOUSANDS = r"^-?[1-9]\d{0,2}(,\d{3})+$"


def parsed(name: str, column: Column, sole: bool, kind: str | None) -> Column:
    """Lists where the text spells lists, and numbers where commas are part of numbers."""
    if arrow.is_list(column) or arrow.is_number(column):
        return column
    found = arrow.encoded(column)
    if not arrow.is_text(found) or kind == "label":
        return found
    present = ~cells.blank(found.dictionary)
    texts = pc.utf8_trim_whitespace(found.dictionary.filter(arrow.of_numpy(present)))
    if not len(texts) or (values := _structured(name, texts, sole, kind)) is None:
        return found
    places = arrow.of_numpy(np.cumsum(present) - present, present)
    return arrow.whole(values).take(places).take(found.indices)


def _structured(name: str, texts: pa.Array, sole: bool, kind: str | None) -> Column | None:
    def each(pattern: str) -> bool:
        return bool(arrow.matches(texts, pattern).all())

    if each(cells.LIST):
        return _printed_objects(name, texts) if each(r"^\{.*:") else cells.printed_lists(texts)
    if (
        each(r"^(0|[1-9]\d{0,2}(\.\d{3})*)$")
        and _some(texts, r"^\d+$")
        and _some(texts, r"\.\d\d0")
    ):
        return pc.replace_substring(texts, ".", "")  # thousands, or else 2 would be 2.000 as well
    if each(r"^\d+$") and kind == "attributes" and sole:
        return arrow.of_values([[*text] for text in texts.to_pylist()])
    commas = arrow.numbers(pc.count_substring(texts, ","))
    if commas.any() and commas.min() == 0 and each(rf"{_THOUSANDS}|^-?\d{{1,3}}$"):
        return pc.replace_substring(texts, ",", "")
    if commas.any() and each(r"^-?\d+(,\d+)?$") and kind not in ("attributes", "set"):
        if kind is None and commas.all() and (sole or each(_THOUSANDS)):
            raise _unclear(name, texts)
        return pc.replace_substring(texts, ",", ".")
    # A dot may join the parts of a meaning, as in 3.1.2 or red.box, but 0.5 is a number.
    if kind is None and names.is_meaning(name) and each(r"^\d\.\d$") and _some(texts, "[1-9]$"):
        raise _unclear(name, texts)
    if each(f"^{cells.NUMBER}$") and not (kind in ("attributes", "set") and each(r"^\d+\.\d+$")):
        return None
    whole_meaning = sole and (names.is_meaning(name) or kind is not None)
    for marks in (r"\s,;|", r"\s._", r"\-/:+"):
        parts = pc.split_pattern_regex(pc.utf8_trim(texts, " .,;|"), f"[{marks}]+")
        items, lengths = arrow.items(parts)
        even = lengths.min() == lengths.max()
        numeric = arrow.matches(items, f"^{cells.NUMBER}$").all() and marks != r"\-/:+"
        if lengths.max() > 1 and (whole_meaning or (even and (sole or numeric))):
            return parts
    return None


def _some(texts: pa.Array, pattern: str) -> bool:
    return bool(arrow.matches(texts, pattern).any())


def _unclear(name: str, texts: pa.Array) -> ElccError:
    return ElccError(
        f"In the column {name!r}, {texts[-1].as_py()!r} could be two attributes or a decimal "
        "number. Give --meaning-type attributes, vector or label."
    )


def _printed_objects(name: str, texts: pa.Array) -> Column:
    """Each as `key=value` for every key that any of them has."""
    try:
        objects = [dict(ast.literal_eval(text)) for text in texts.to_pylist()]
    except (ValueError, SyntaxError, TypeError):
        raise ElccError(
            f"The column {name!r} holds printed objects. Give each key a column."
        ) from None
    keys = dict.fromkeys(key for found in objects for key in found)
    return arrow.of_values([[f"{k}={o[k]}" if k in o else None for k in keys] for o in objects])


def flat(column: Column) -> tuple[Column, np.ndarray]:
    """The single values at any depth, and how many each cell has."""
    lengths = np.ones(len(column), np.int64)
    while arrow.is_list(column):
        column, inner = arrow.items(column)
        ends = np.concatenate([[0], np.cumsum(inner)])
        lengths = np.diff(ends[np.concatenate([[0], np.cumsum(lengths)])])
    return column, lengths


def gaps(column: Column) -> np.ndarray:
    """Whether each cell lacks a value, or has a stray word where the others have numbers."""
    if arrow.is_list(column):
        items, lengths = flat(column)
        found = cells.blank(column)
        found[np.searchsorted(np.cumsum(lengths), np.flatnonzero(gaps(items)), "right")] = True
        return found
    if (numbers := _numbers(column)) is not None:
        return ~np.isfinite(numbers)
    values, codes = arrow.distinct(column)
    labels = [*map(cells.label, values)]
    absent = np.array([label in (None, "nan") for label in labels], bool)
    words = np.array([isinstance(label, str) and not label.isdecimal() for label in labels], bool)
    if not (words | absent).all():
        spelled = [label in ("inf", "-inf", "none", "null", "?", "-") for label in labels]
        stray = (
            np.bincount(codes)[words].sum() <= len(codes) / 8
            or (spelled >= (words & ~absent)).all()
        )
        absent |= words & stray
    return absent[codes]


def _numbers(column: Column) -> np.ndarray | None:
    """Where Arrow can give them at once."""
    if arrow.is_number(column):
        return arrow.numbers(column)
    if pa.types.is_boolean(arrow.kind(column)):
        return arrow.numbers(arrow.whole(column).cast(pa.uint8()))
    found = arrow.encoded(column)
    if arrow.is_text(found) and arrow.matches(found.dictionary, f"^{cells.NUMBER}$").all():
        numbers = arrow.numbers(found.dictionary.cast(pa.float64()))
        if np.abs(numbers).max(initial=0) < 2**53:
            return numbers[arrow.numbers(found.indices)]
    return None


def values_of(column: Column, kind: str | None, account: Account) -> np.ndarray | pa.Array:
    """Numbers, as integers if all are whole; or else labels, each in its first spelling."""
    column = column if arrow.is_number(column) else arrow.encoded(column)
    if kind != "vector" and cells.are_codes(column, sure=kind == "label"):
        if kind is None:
            account.warnings.append(
                "Took values such as 1.1 and 1.10 as different codes. If they are numbers, give "
                "--meaning-type vector."
            )
        values, codes = arrow.distinct(column)
        spelled = arrow.texts([cells.code(value) or ABSENT for value in values])
        return arrow.take(spelled.cast(pa.string()), codes)
    numbers = _numbers(column)
    if numbers is None or not np.isfinite(numbers).all():
        values, codes = arrow.distinct(column)
        labels = [*map(cells.label, values)]
        if not all(isinstance(label, int | float) and abs(label) < 2**53 for label in labels):
            if None in labels and any(isinstance(label, float) for label in labels):
                raise ElccError("A vector cannot have a missing value. Give --missing drop.")
            first: dict[Any, str] = {None: ABSENT}
            spellings = [cells.composed(str(value)) for value in values]
            shown = [*map(first.setdefault, labels, spellings)]
            merged = [
                f"{a} as {b}" for a, b in zip(spellings, shown, strict=True) if a != b != ABSENT
            ]
            if merged:
                account.warnings.append(f"Read {listing(merged, 4)}.")
            return arrow.take(arrow.texts(shown).cast(pa.string()), codes)
        numbers = np.array(labels)[codes]
    whole = numbers.dtype.kind == "f" and (numbers == np.round(numbers)).all()
    return numbers.astype(np.int64) if whole and np.abs(numbers).max(initial=0) < 2**63 else numbers
