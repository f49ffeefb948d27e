"""Arrow columns from and to NumPy and Python.

`pa.array`, `pa.scalar` and `to_numpy` import pandas, which takes longer than a small analysis.
"""

import contextlib
import itertools
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = pa.Array | pa.ChunkedArray
TEXT = pa.large_string()
MIXED = pa.large_binary()  # values that share no Arrow type, each as JSON
MEMBER = "member"  # the name of the field of a list that stands for a set


def chunks(column: Column) -> list[pa.Array]:
    return column.chunks if isinstance(column, pa.ChunkedArray) else [column]


def whole(column: Column) -> pa.Array:
    """In one piece, and not dictionary-encoded."""
    parts = [c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in chunks(column)]
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts or [pa.nulls(0, column.type)])


def kind(column: Column) -> pa.DataType:
    return column.type.value_type if pa.types.is_dictionary(column.type) else column.type


def is_list(column: Column) -> bool:
    return isinstance(kind(column), pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def is_text(column: Column) -> bool:
    return kind(column) in (TEXT, pa.string())


def is_number(column: Column) -> bool:
    return pa.types.is_integer(kind(column)) or pa.types.is_floating(kind(column))


def numbers(column: Column) -> np.ndarray:
    """Nulls become NaN, or false."""
    array = whole(column)
    if pa.types.is_boolean(array.type):
        return numbers(array.cast(pa.uint8())) == 1
    if not array.null_count:
        return np.from_dlpack(array)
    filled = np.full(len(array), np.nan)
    filled[numbers(array.is_valid())] = np.from_dlpack(array.drop_null())
    return filled


def of_numpy(values: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """Further axes become lists."""
    if values.ndim > 1:
        inner = values.reshape(len(values) * values.shape[1], *values.shape[2:])
        return lists(of_numpy(inner), np.full(len(values), values.shape[1]))
    if values.dtype.kind not in "biuf":
        return of_values(values.tolist())
    bits = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    native = np.float32 if values.dtype == np.float16 else values.dtype.newbyteorder("=")
    values = np.ascontiguousarray(values, native)
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    own = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(own, len(values), [bits, pa.py_buffer(data)])


def lists(items: pa.Array, lengths: np.ndarray, field: str = "item") -> pa.Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    own = pa.large_list(pa.field(field, items.type))
    return pa.Array.from_buffers(own, len(lengths), [None, pa.py_buffer(offsets)], children=[items])


def items(column: Column) -> tuple[pa.Array, np.ndarray]:
    """The reverse of `lists`. A null list has no items."""
    array = whole(column)
    lengths = numbers(pc.list_value_length(array))
    lengths = np.nan_to_num(lengths) if array.null_count else lengths
    return array.flatten(), lengths.astype(np.int64, copy=False)


def texts(values: Sequence[str]) -> pa.Array:
    content = np.frombuffer("\0".join(values).encode(errors="replace") + b"\0", np.uint8)
    ends = np.flatnonzero(content == 0)
    if len(ends) != len(values):  # the texts hold NULs of their own
        ends = np.cumsum([len(v.encode(errors="replace")) + 1 for v in values], dtype=np.int64) - 1
    offsets = np.concatenate([[0], ends - np.arange(len(ends))])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(np.delete(content, ends))]
    return pa.Array.from_buffers(TEXT, len(values), buffers)


def of_values(values: Sequence) -> pa.Array:
    """Python's values as they are: nothing is parsed, and None and NaN become null."""
    if len(values) and isinstance(values[0], str):
        with contextlib.suppress(TypeError):
            return texts(values)
    kinds = set(map(type, values))
    if len(kinds) > 1 or not kinds <= {int, float, bool, list, set}:
        values = [*map(_plain, values)]
        kinds = set(map(type, values))
    if kinds <= {type(None)}:
        return pa.nulls(len(values))
    if type(None) in kinds:
        valid = np.array([value is not None for value in values])
        present = of_values([value for value in values if value is not None])
        return present.take(of_numpy(np.cumsum(valid) - valid, valid))
    if kinds == {str}:
        return texts(values)
    if kinds <= {list, set}:
        rows = [sorted(row, key=str) for row in values] if set in kinds else values
        inner = of_values(list(itertools.chain.from_iterable(rows)))
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return lists(inner, lengths, MEMBER if set in kinds else "item")
    if kinds == {bool} or kinds <= {int, float}:
        with contextlib.suppress(OverflowError):
            own = float if float in kinds else bool if bool in kinds else np.int64
            return of_numpy(np.fromiter(values, own, len(values)))
    return texts([msgspec.json.encode(v, enc_hook=_plain).decode() for v in values]).view(MIXED)


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if type(value).__name__ in ("NAType", "NaTType", "NoneType"):
        return None
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, set | frozenset):
        return set(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, int | list | dict):
        return value
    return str(value) if isinstance(value, str) or not np.iterable(value) else list(value)


def values_of(column: Column) -> list:
    """The reverse of `of_values`."""
    array = whole(column)
    if is_list(array):
        inner, lengths = items(array)
        rest, valid = iter(values_of(inner)), numbers(array.is_valid())
        rows = zip(lengths.tolist(), valid, strict=True)
        return [list(itertools.islice(rest, length)) if ok else None for length, ok in rows]
    found = array.to_pylist()
    return [v and msgspec.json.decode(v) for v in found] if array.type == MIXED else found


def joined(parts: Sequence[Column]) -> Column:
    """One after another, in a type that holds them all."""
    kinds = {part.type for part in parts} - {pa.null()}
    if len(kinds) > 1:
        return of_values([value for part in parts for value in values_of(part)])
    own = kinds.pop() if kinds else pa.null()
    filled = [part if part.type == own else pa.nulls(len(part), own) for part in parts]
    return pa.chunked_array([chunk for part in filled for chunk in chunks(part)], own)


def take(column: Column, rows: np.ndarray) -> pa.Array:
    return (column if isinstance(column, pa.Array) else whole(column)).take(of_numpy(rows))


def encoded(column: Column) -> pa.DictionaryArray:
    """Each different single value once; null is one of them."""
    if isinstance(column, pa.DictionaryArray) and not column.null_count:
        return used(column)
    if pa.types.is_dictionary(column.type) or not len(column):
        column = whole(column)
    found = pc.dictionary_encode(
        column.cast(TEXT) if column.type == pa.null() else column, null_encoding="encode"
    )
    parts = chunks(found)  # they share the last one's dictionary
    return coded(parts[-1].dictionary, np.concatenate([numbers(part.indices) for part in parts]))


def used(column: pa.DictionaryArray) -> pa.DictionaryArray:
    """Without the values that no cell has."""
    found, codes = np.zeros(len(column.dictionary), bool), numbers(column.indices)
    found[codes] = True
    if found.all():
        return column
    return coded(column.dictionary.filter(of_numpy(found)), (np.cumsum(found) - 1)[codes])


def coded(values: pa.Array, codes: np.ndarray) -> pa.DictionaryArray:
    indices = of_numpy(codes.astype(np.int32, copy=False))
    return pa.DictionaryArray.from_arrays(indices, values, safe=False)


def distinct(column: Column) -> tuple[list, np.ndarray]:
    """The different single values, and each cell's place among them."""
    found = encoded(column)
    return values_of(found.dictionary), numbers(found.indices)


def may_start_with(column: Column, starts: bytes) -> np.ndarray:
    """The rows of texts that are empty, or whose first byte is one of these."""
    wanted, found = np.zeros(256, bool), [np.zeros(0, bool)]
    wanted[list(starts)] = True
    for chunk in filter(len, chunks(column.cast(TEXT))):
        _, places, data = chunk.buffers()
        offsets = np.frombuffer(places, np.int64, len(chunk) + 1, 8 * chunk.offset)
        content = np.frombuffer(data if offsets[-1] else b" ", np.uint8)
        first = content.take(offsets[:-1], mode="clip")
        found.append(wanted.take(first) | (offsets[:-1] == offsets[1:]))
    return np.flatnonzero(np.concatenate(found))


def matches(column: Column, pattern: str) -> np.ndarray:
    return numbers(pc.match_substring_regex(column, pattern))
