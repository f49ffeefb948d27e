"""The third step of reading, for meanings: cells become attributes, a vector or a set.

Columns named `attr_...` are categorical attributes, `vector` is a list of floats, and
`concepts` is a set of names. Other columns are kept for people to read.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, meaning_cells, names, ragged
from elcc.corpus.arrow import Column
from elcc.corpus.choices import Account, Choices, listing
from elcc.corpus.names import ATTRIBUTE, CONCEPTS, VECTOR
from elcc.corpus.ragged import Ragged
from elcc.corpus.tables import Table
from elcc.support.errors import ElccError

ONE_HOT = b"one-hot"  # in a table's metadata: its numbers are places in blocks, not quantities


def of(table: Table, chosen: list[str], choices: Choices, account: Account) -> pa.Table:
    """From the chosen columns, which have been `parsed`."""
    kind, parts, special = choices.meaning_type, dict[str, Any](), dict[str, pa.Array]()
    for name in chosen:
        column = table.columns[name]
        items, lengths = meaning_cells.flat(column)
        own = {VECTOR: "vector", CONCEPTS: "set"}.get(name.lower()) if kind is None else None
        values = meaning_cells.values_of(items, kind or own, account)
        if not arrow.is_list(column) and (kind or own) != "set":
            parts[re.sub(f"(?i)^{ATTRIBUTE}", "", name)] = values
        elif _is_set(column, values, lengths, kind or own, account):
            if len(chosen) > 1 and not own:
                cause = "holds sets, or lists of unequal length, which must be the whole meaning"
                raise ElccError(f"The column {name!r} {cause}. Choose with --attributes.")
            special[CONCEPTS] = _sets(values, lengths)
        elif (uneven := lengths != lengths[0]).any():
            cause = f"{name!r} has {lengths[uneven][0]} values here, and {lengths[0]} at first."
            raise table.fault(
                uneven.argmax(), f"{cause} If they are sets, give --meaning-type set."
            )
        elif isinstance(values, np.ndarray) and (own or (len(chosen) == 1 and _real(values))):
            special[VECTOR] = _vectors(values.reshape(len(table), -1))
        else:
            width, prefix = int(lengths[0]), f"{name}_" if len(chosen) > 1 else ""
            parts |= {f"{prefix}{n}": _slot(values, n, width) for n in range(width)}
    if all(map(names.is_declared, chosen)) and len(parts) + len(special) == len(chosen):
        kind = kind or "attributes"
    numeric = bool(parts) and all(isinstance(values, np.ndarray) for values in parts.values())
    real = [name for name, values in parts.items() if _real(values)]
    if kind == "vector" and not numeric and not special:
        raise ElccError("--meaning-type vector needs numbers. Choose them with --attributes.")
    if real and len(real) < len(parts) and not (choices.attributes or kind):
        raise ElccError(
            f"The column {real[0]!r} holds fractions, beside columns of categories. Name the "
            f"columns that make up a meaning with --attributes; there are: {listing(chosen)}."
        )
    metadata, said = None, []
    if numeric and (kind == "vector" or (real and kind is None)):
        parts, special[VECTOR] = {}, _vectors(np.column_stack([*parts.values()]))
    elif sizes := _blocks(parts if numeric else {}, choices.attribute_sizes, kind is None):
        blocks = np.split(np.column_stack([*parts.values()]), np.cumsum(sizes)[:-1], axis=1)
        parts, metadata = {str(n): b.argmax(1) for n, b in enumerate(blocks)}, {ONE_HOT: b""}
        said.append(f"one-hot blocks of {listing(sizes)} in {listing(chosen)}")
    elif parts:
        count = f"{len(parts)} attribute{'s' * (len(parts) > 1)}"
        how = "from" if len(parts) + len(special) > len(chosen) else "named"
        said.append(f"{count} {how} {listing(chosen)}")
    if len(parts) == 1 and not kind and _are_digits(*parts.values()):
        account.warnings.append(
            f"Took each {chosen[0]!r} as one label. If each digit is an attribute, give "
            "--meaning-type attributes."
        )
    if VECTOR in special:
        said.append(f"a vector of {special[VECTOR].type.list_size} from {listing(chosen)}")
    if CONCEPTS in special:
        said.append(f"sets from {listing(chosen)}")
    account.meanings = " and ".join(said)
    columns = {ATTRIBUTE + name: _arrow(values) for name, values in parts.items()} | special
    return pa.Table.from_arrays([*columns.values()], [*columns], metadata=metadata)


def _slot(values: np.ndarray | pa.Array, place: int, width: int) -> np.ndarray | pa.Array:
    if isinstance(values, np.ndarray):
        return values[place::width]
    return arrow.take(values, np.arange(place, len(values), width))


def _are_digits(values: np.ndarray | pa.Array) -> bool:
    """Whether they are labels such as 01 and 10."""
    return isinstance(values, pa.Array) and bool(arrow.matches(values, r"^\d\d+$").all())


def _real(values: np.ndarray | pa.Array) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind == "f"


def _arrow(values: np.ndarray | pa.Array) -> pa.Array:
    return arrow.of_numpy(values) if isinstance(values, np.ndarray) else values


def _vectors(matrix: np.ndarray) -> pa.Array:
    flat = matrix.ravel() if matrix.dtype.kind == "f" else matrix.ravel().astype(float)
    return pa.FixedSizeListArray.from_arrays(arrow.of_numpy(flat), matrix.shape[1])


def _sets(values: np.ndarray | pa.Array, lengths: np.ndarray) -> pa.Array:
    atoms, codes = arrow.distinct(_arrow(values))
    spelled, ranks = np.unique([*map(str, atoms), ""], return_inverse=True)
    keys = np.sort(np.repeat(np.arange(len(lengths)), lengths) * len(spelled) + ranks[codes])
    rows, kept = np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(spelled))
    members = arrow.take(arrow.texts(spelled.tolist()), kept)
    return arrow.lists(members, np.bincount(rows, minlength=len(lengths)))


def _is_set(
    column: Column, values: Any, lengths: np.ndarray, kind: str | None, account: Account
) -> bool:
    """Lists are slots, unless they vary in length or their names move about and never repeat."""
    if kind is not None or arrow.kind(column).value_field.name == arrow.MEMBER:
        return kind in (None, "set")
    if _real(values) or lengths.min() < lengths.max() or not lengths.any():
        return not _real(values)
    if isinstance(values, np.ndarray):
        return False
    atoms, codes = arrow.distinct(values)
    rows = codes.reshape(len(lengths), -1)
    if sum(np.count_nonzero(np.bincount(slot)) for slot in rows.T) == len(atoms):
        return False
    ordered = np.sort(rows, axis=1)
    if (ordered[:, 1:] == ordered[:, :-1]).any():
        return False
    sets, orders = (len(ragged.distinct([Ragged.of_matrix(m)])[0]) for m in (ordered, rows))
    if sets < orders:
        account.warnings.append(
            "The same names occur in different orders, and are read as one set. If the order "
            "is part of the meaning, give --meaning-type attributes."
        )
    return True


def _blocks(parts: dict[str, np.ndarray], sizes: Sequence[int], guess: bool) -> Sequence[int]:
    """The widths of the blocks, if every row is one-hot blocks side by side."""
    found: list[int] = []
    binary = len(parts) > 1 and all(((v == 0) | (v == 1)).all() for v in parts.values())
    if binary and (sizes or guess):
        totals = np.cumsum(np.column_stack([*parts.values()]), axis=1, dtype=np.int32)
        even = (totals == totals[0]).all(0)
        if sizes and sum(sizes) == len(parts) and min(sizes) > 0:
            ends = np.cumsum(sizes) - 1
            if even[ends].all() and (totals[0, ends] == np.arange(len(sizes)) + 1).all():
                return sizes
        counts, ends = np.unique(totals[0][even], return_index=True)
        ends = np.flatnonzero(even)[ends[counts > 0]] + 1
        if even[-1] and len(ends) == totals[0, -1] > 0:
            found = np.diff([0, *ends[:-1], len(parts)]).tolist()
    if sizes:
        raise ElccError(f"The meanings are not one-hot blocks of the sizes {listing(sizes)}.")
    return found


def is_slot(name: str) -> bool:
    """Whether it is the name that a place in a list of attributes gets."""
    return bool(re.fullmatch(rf"{ATTRIBUTE}\d+", name))
