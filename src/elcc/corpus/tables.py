"""The first step of reading: any data as named columns, whose cells are not yet interpreted."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, names
from elcc.corpus.arrow import Column
from elcc.corpus.choices import Choices, NoEffect, counted, listing
from elcc.support.errors import ElccError, unknown

KEY, VALUE = "key", "value"  # the columns of a lexicon
PROBED = 50  # records that show the shape of all


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    unit: str = "record"  # what a row is called in messages
    numbers: np.ndarray | None = None  # of the rows, if they are not 1, 2, ...
    messages: str | None = None  # the column of messages, where the layout implies one
    layout: str = ""  # how that was found, for the account
    left_out: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def replace(self, **changes: Any) -> "Table":
        return dataclasses.replace(self, **changes)

    def numbered(self, rows: np.ndarray) -> np.ndarray:
        return rows + 1 if self.numbers is None else self.numbers[rows]

    def take(self, rows: np.ndarray) -> "Table":
        columns = {name: arrow.take(column, rows) for name, column in self.columns.items()}
        return self.replace(columns=columns, numbers=self.numbered(rows))

    def place(self, rows: Any) -> str:
        numbers = self.numbered(np.atleast_1d(rows))
        return f"{self.unit}{'s' * (len(numbers) > 1)} {listing(numbers, 8)}"

    def fault(self, rows: Any, cause: str) -> ElccError:
        return ElccError(f"{self.place(rows)}: {cause}")


def of(data: Any, choices: Choices, bare: str = names.MESSAGE) -> Table:
    """A frame, an array, records, pairs or a lexicon. A plain list is the column `bare`."""
    if isinstance(data, Mapping):
        return _of_mapping(data, choices, bare)
    if choices.table is not None:
        raise NoEffect("table", "there is only one table")
    if isinstance(data, Table):
        return data
    if hasattr(data, "iloc") and data.ndim == 2:
        # A frame that was shuffled says so in its index.
        shuffled = not data.index.is_monotonic_increasing and "index" not in data.columns
        fresh = all(name and name not in data.columns for name in data.index.names)
        data = data.reset_index() if fresh or (shuffled and not any(data.index.names)) else data
        series = [(str(name), arrow.of_numpy(cells.to_numpy())) for name, cells in data.items()]
        return of_columns(series, "row")
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        return of_arrow(data if isinstance(data, pa.Table) else pa.table(data))
    if isinstance(data, pa.Array | pa.ChunkedArray):
        data = data.to_pylist()
    if hasattr(data, "shape") and (array := as_array(data)).dtype != object and array.ndim:
        if array.dtype.names:
            return of_columns([(n, arrow.of_numpy(array[n])) for n in array.dtype.names], "row")
        return _bare(arrow.of_numpy(array), bare, "row")
    if isinstance(data, str | bytes) or not np.iterable(data):
        raise ElccError(f"It holds a single value ({str(data)[:30]}), not a list of {bare}s.")
    records = list(data)
    return of_records(records, shape_of(records, choices, bare), bare)


def as_array(data: Any) -> np.ndarray:
    if hasattr(data, "detach"):  # a torch tensor, perhaps of a type that NumPy lacks
        data = data.detach().cpu()
        data = data.float() if data.is_floating_point() and data.element_size() < 4 else data
        return data.numpy()
    return np.asarray(data)


def _bare(column: Column, name: str, unit: str = "record") -> Table:
    return Table({name: column}, unit, messages=name)


def of_columns(columns: Iterable[tuple[str, Column]], unit: str = "record") -> Table:
    named: dict[str, Column] = {}
    for name, column in columns:
        if name.strip() in named:
            raise ElccError(f"Two columns are named {name.strip()!r}.")
        named[name.strip()] = column
    return Table(named, unit)


def of_arrow(table: pa.Table) -> Table:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    textual = pa.binary(), pa.large_binary(), pa.string_view()
    cast = [c.cast(arrow.TEXT) if c.type in textual else c for c in table.columns]
    return of_columns(zip(table.column_names, cast, strict=True), "row")


def shape_of(records: Sequence, choices: Choices, bare: str) -> str:
    """`objects`, `pairs` or `values`."""
    if choices.format in ("objects", "pairs"):
        return choices.format
    top = list(records[:PROBED])
    if top and isinstance(top[0], Mapping):
        return "objects"
    couples = all(isinstance(row, list | tuple) and len(row) == 2 for row in top)
    guess = bare == names.MESSAGE and not choices.format and couples
    return "pairs" if guess and any(itertools.starmap(_is_pair, top)) else "values"


def _is_pair(form: Any, meaning: Any) -> bool:
    """Two words could be a message, and two lists of numbers a soft one."""
    if isinstance(form, str) and isinstance(meaning, str):
        return bool(re.fullmatch(r"\w+([. ]\w+)+", form))
    parts = [part if isinstance(part, list | tuple) else [part] for part in (form, meaning)]
    nested = any(isinstance(part, list | tuple | set | dict) for part in (form, meaning))
    return nested and any(isinstance(item, str | set | dict) for part in parts for item in part)


def of_records(records: list, shape: str, bare: str, numbers: np.ndarray | None = None) -> Table:
    """`numbers` are those of the records' lines."""
    table = Table({}, "record" if numbers is None else "line", numbers)
    if shape == "values":
        return table.replace(columns={bare: arrow.of_values(records)}, messages=bare)
    kinds: Any = Mapping if shape == "objects" else list | tuple
    if not all(issubclass(kind, kinds) for kind in set(map(type, records))) or (
        shape == "pairs" and set(map(len, records)) - {2}
    ):
        fits = [isinstance(r, kinds) and (shape == "objects" or len(r) == 2) for r in records]
        wanted = "an object" if shape == "objects" else "a pair [form, meaning]"
        raise table.fault(fits.index(False), f"it is not {wanted}.")
    if shape == "objects":
        return table.replace(columns=_fields("", records))
    forms, meanings = ([row[side] for row in records] for side in (0, 1))
    if all(isinstance(meaning, str) for meaning in meanings):  # here a dot always joins two parts
        meanings = [meaning.replace(".", " ") for meaning in meanings]
    columns = _fields("form", forms) | _fields(names.MEANING, meanings)
    if "form" not in columns:  # the first of each pair is an object
        return table.replace(columns=columns)
    return table.replace(columns=columns, messages="form", layout="the first of each pair")


def _fields(name: str, values: Any) -> dict[str, Column]:
    """A column; or, if the values are objects, one for each key, named by its path."""
    if not isinstance(values, list | tuple):
        return {name: arrow.of_numpy(as_array(values))}
    kinds = set(map(type, values)) - {type(None)}
    if not kinds or not all(issubclass(kind, Mapping) for kind in kinds):
        return {name: arrow.of_values(values)}
    columns: dict[str, Column] = {}
    for key in dict.fromkeys(itertools.chain.from_iterable(filter(None, values))):
        path = f"{name}.{key}" if name else str(key).strip()
        columns |= _fields(path, [row.get(key) if row else None for row in values])
    return columns


def stacked(parts: Sequence[Table]) -> Table:
    """One below another; a column that a part lacks is null there."""
    columns = {
        name: arrow.joined([part.columns.get(name, pa.nulls(len(part))) for part in parts])
        for name in dict.fromkeys(name for part in parts for name in part.columns)
    }
    numbers = np.concatenate([part.numbered(np.arange(len(part))) for part in parts])
    return parts[0].replace(columns=columns, numbers=numbers)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _leaves(data: Mapping, prefix: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in data.items():
        nested = isinstance(value, Mapping)
        found |= _leaves(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return found


def _of_mapping(data: Mapping, choices: Choices, bare: str) -> Table:
    """Columns by name, a lexicon, or either of these or a list under a key."""
    if choices.table is not None:
        key, _, rest = choices.table.partition(".")
        key, rest = (choices.table, "") if choices.table in data else (key, rest)
        if key not in data:
            raise unknown("table", key, map(str, data))
        return of(data[key], dataclasses.replace(choices, table=rest or None), bare)
    if _is_sequence(data.get("columns")) and _is_sequence(data.get("data")):
        for number, row in enumerate(data["data"], start=1):
            if not _is_sequence(row) or len(row) != len(data["columns"]):
                raise ElccError(f"record {number}: it lacks a value for each of the columns.")
        return of([dict(zip(data["columns"], r, strict=True)) for r in data["data"]], choices, bare)

    def holds_messages(key: Any) -> bool:
        return names.is_message(str(key)) or str(key) in choices.column

    values = list(data.values())
    if values and all(isinstance(value, Mapping) for value in values):
        same_keys = all(value.keys() == values[0].keys() for value in values)
        by_column = any(map(holds_messages, data)) or len(data) < len(values[0])
        if same_keys and bare == names.MEANING and not by_column:
            return of(values, choices, bare)
        if same_keys and by_column and (bare == names.MEANING or any(map(holds_messages, data))):
            by_row = [{name: data[name][row] for name in data} for row in values[0]]
            return of(by_row, choices, bare)
        if len(values) > 1 and all(any(map(holds_messages, value)) for value in values):
            return of([{"row": key, **value} for key, value in data.items()], choices, bare)

    leaves = _leaves(data)
    lists = {key: value for key, value in leaves.items() if _is_sequence(value) and len(value)}
    nested = [k for k, v in lists.items() if _is_sequence(v[0]) or isinstance(v[0], Mapping)]
    inner = [k for k in nested if shape_of(lists[k], Choices(), names.MESSAGE) != "values"]
    named = [*filter(holds_messages, lists)] or names.positions(lists)
    objects = [key for key, value in data.items() if isinstance(value, Mapping)]
    worded = leaves and all(isinstance(v, str) or _is_sequence(v) for v in leaves.values())
    # In a lexicon such as {hue: {shape: form}}, the inner keys come back.
    inner_keys = [key for name in objects for key in data[name]]
    even = not objects or (len(objects) == len(data) and len(set(inner_keys)) < len(inner_keys))
    if bare == names.MESSAGE and worded and even and not (named or nested):
        columns = {KEY: arrow.texts([*leaves]), VALUE: arrow.of_values([*leaves.values()])}
        return Table(columns, "entry", messages=VALUE, layout="the values of a lexicon")
    if len(objects) == 1 and all(key.startswith(f"{objects[0]}.") for key in lists):
        kept = [key for key in leaves if key.startswith(f"{objects[0]}.")]
        table = of(data[objects[0]], choices, bare)
    elif len(lists) == 1 and nested:
        kept, table = nested, of(lists[nested[0]], choices, bare)
    elif len(inner) == 1 and named in ([], inner):
        kept, table = inner, of(lists[inner[0]], choices, bare)
    elif named or (len({*map(len, lists.values())}) == 1 and not inner and not objects):
        size = len(lists[(named or [*lists])[0]])
        kept = [key for key, value in lists.items() if len(value) == size]
        for key in filter(names.is_meaning, lists.keys() - kept):
            raise ElccError(f"There are {len(lists[key]):,} of {key!r} for {size:,} messages.")
        table = Table({n: c for key in kept for n, c in _fields(key, lists[key]).items()})
    elif data:
        raise ElccError(f"It holds several things: {listing(data)}. Name one with --table.")
    else:
        raise ElccError("There are no lines in it.")
    others = [key for key in leaves if key not in kept]
    return table.replace(left_out=table.left_out + [counted("key", others)] * bool(others))
