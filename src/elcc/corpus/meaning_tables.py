"""Meanings in any shape, as one kind of table.

Columns named `attr_...` are categorical attributes, `vector` is a list of floats, and
`concepts` is a set of names. Other columns are kept for people to read.
"""

import contextlib
import itertools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.corpus.writer import as_table
from elcc.support.errors import ElccError, unknown

ATTRIBUTE, VECTOR, CONCEPTS = "attr_", "vector", "concepts"
_ROW_NUMBERS = re.compile(r"id|index|row|line|unnamed: 0|__index_level_0__", re.IGNORECASE)


def of(meanings: Any, attributes: Sequence[str] | None, sizes: Sequence[int] | None) -> pa.Table:
    """`attributes` names the columns to analyse; `sizes` are the widths of one-hot blocks."""
    if hasattr(meanings, "to_dict"):  # a DataFrame
        meanings = {str(name): column.to_numpy() for name, column in meanings.items()}
    if isinstance(meanings, list | tuple) and meanings and isinstance(meanings[0], Mapping):
        if not all(isinstance(row, Mapping) for row in meanings):
            raise ElccError("Some meanings are objects, and some are not.")
        names = dict.fromkeys(itertools.chain.from_iterable(meanings))
        meanings = {name: [row.get(name) for row in meanings] for name in names}
    try:
        if isinstance(meanings, Mapping):
            meanings = pa.table({name: _column(values) for name, values in meanings.items()})
        if isinstance(meanings, pa.Table):
            return _from_columns(meanings, attributes, sizes)
        if not hasattr(meanings, "shape") and _are_sets(meanings):
            return pa.table({CONCEPTS: [sorted(set(map(str, row))) for row in meanings]})
        return _from_array(np.asarray(meanings), sizes)
    except (pa.ArrowException, ValueError, TypeError) as error:
        raise ElccError(f"The meanings do not form a table: {error}") from None


def _column(values: Any) -> pa.Array:
    """Text that spells numbers throughout becomes numbers, with either decimal mark."""
    column = values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    encoded = column.dictionary_encode()
    labels = encoded.dictionary.to_pylist()
    for kind in () if column.null_count else (int, float):
        with contextlib.suppress(ValueError, OverflowError):
            return pa.array([kind(text.replace(",", ".")) for text in labels]).take(encoded.indices)
    spellings: dict[str, str] = {}
    labels = [spellings.setdefault(_label_key(label), label) for label in labels]
    return pa.array(labels, pa.string()).take(encoded.indices)


def _label_key(label: str) -> str:
    """`Red`, `red` and `red.` are one label. Codes such as `Aa` and `aa` stay apart."""
    plain = unicodedata.normalize("NFKC", label).strip()
    return plain.casefold().rstrip(".") if len(plain) > 2 and plain.strip(".") else plain


def _are_sets(rows: Sequence) -> bool:
    """Sets, lists of names and lists of unequal length are; lists of numbers are attributes."""
    kinds = set(map(type, rows))
    if not all(issubclass(kind, set | frozenset | list | tuple) for kind in kinds):
        return False
    unordered = any(issubclass(kind, set | frozenset) for kind in kinds)
    return unordered or len(set(map(len, rows))) > 1 or _share_places(rows)


def _share_places(rows: Sequence) -> bool:
    """Whether one name turns up in different places, so that places cannot be attributes."""
    if not rows or not any(isinstance(atom, str) and not atom.isdigit() for atom in rows[0]):
        return False
    places = [{str(row[place]) for row in rows} for place in range(len(rows[0]))]
    return sum(map(len, places)) > len(set().union(*places))


def _from_columns(
    table: pa.Table, attributes: Sequence[str] | None, sizes: Sequence[int] | None
) -> pa.Table:
    known = {name.lower(): name for name in table.column_names}
    if attributes:
        if missing := [name for name in attributes if name.lower() not in known]:
            raise unknown("column of meanings", missing[0], table.column_names)
        chosen = [known[name.lower()] for name in attributes]
    elif any(name.startswith(ATTRIBUTE) or name in (VECTOR, CONCEPTS) for name in known):
        return table.rename_columns([name.lower() for name in table.column_names])
    else:
        chosen = [name for name in table.column_names if not _ROW_NUMBERS.fullmatch(name)]
    table = table.select(chosen)
    if len(chosen) == 1 and pa.types.is_nested(table[0].type):
        return of(table[0].to_pylist(), None, sizes)
    numeric = [pa.types.is_floating(c.type) or pa.types.is_integer(c.type) for c in table.columns]
    fractional = [
        name
        for name, column in zip(chosen, table.columns, strict=True)
        if pa.types.is_floating(column.type) and (column.drop_null().to_numpy() % 1).any()
    ]
    if chosen and all(numeric):
        matrix = np.column_stack([column.to_numpy() for column in table.columns])
        if fractional or sizes or _one_hot_sizes(matrix):
            return _from_array(matrix, sizes)
    if fractional and not attributes:
        raise ElccError(
            f"The column {fractional[0]!r} holds fractions, beside columns of categories. "
            "Name the columns that make up a meaning with --attributes."
        )
    return table.rename_columns([ATTRIBUTE + name.removeprefix(ATTRIBUTE) for name in chosen])


def _from_array(array: np.ndarray, sizes: Sequence[int] | None) -> pa.Table:
    array = array.reshape(len(array), -1)
    if array.dtype.kind == "f":
        if not np.isfinite(array).all():
            raise ElccError("The meanings hold NaN, infinity or an empty cell.")
        if (array % 1).any():
            return as_table({VECTOR: array})
        array = array.astype(np.int64)
    if sizes := sizes or _one_hot_sizes(array):
        blocks = np.split(array, np.cumsum(sizes)[:-1], axis=1)
        if sum(sizes) != array.shape[1] or any(((b != 0).sum(1) != 1).any() for b in blocks):
            raise ElccError(f"The meanings are not one-hot blocks of the sizes {list(sizes)}.")
        array = np.column_stack([block.argmax(1) for block in blocks])
    return as_table({f"{ATTRIBUTE}{n}": column for n, column in enumerate(array.T)})


def _one_hot_sizes(array: np.ndarray) -> list[int] | None:
    """The widths of the blocks, if every row is one-hot blocks side by side."""
    if array.dtype.kind not in "biuf" or array.shape[1] < 2 or not np.isin(array, (0, 1)).all():
        return None
    totals = np.cumsum(array, axis=1, dtype=np.int32)
    even = (totals == totals[0]).all(0)
    counts, ends = np.unique(totals[0][even], return_index=True)
    ends = np.flatnonzero(even)[ends[counts > 0]] + 1
    if not even[-1] or len(ends) != totals[0, -1] or not len(ends):
        return None
    ends[-1] = array.shape[1]
    return np.diff(ends, prepend=0).tolist()
