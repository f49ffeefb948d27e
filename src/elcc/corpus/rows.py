"""Which rows count: matching them with their meanings, filtering them and grouping them."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from elcc.corpus import arrow, cells, names
from elcc.corpus.choices import Account, NoRows, listing, several
from elcc.corpus.tables import Table
from elcc.support.errors import ElccError

_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


def labels(table: Table, name: str) -> tuple[list, np.ndarray]:
    """The values of a column as they are compared, and each row's place among them."""
    if arrow.is_list(table.columns[name]):
        raise ElccError(f"The column {name!r} holds lists, which cannot tell rows apart.")
    values, codes = arrow.distinct(table.columns[name])
    return [*map(_labeller(table, name), values)], codes


def _labeller(table: Table, name: str) -> Callable[[Any], Any]:
    return cells.code if cells.are_codes(table.columns[name]) else cells.label


def records_only(table: Table, account: Account) -> Table:
    """Without the empty rows, repeated headers and last row of totals that spreadsheets have."""
    if len(table.columns) < 2 or not all(map(arrow.is_text, table.columns.values())):
        return table
    empty = header = np.ones(len(table), bool)
    for name, column in table.columns.items():
        spellings = [name, name.lower(), name.title(), name.upper()]
        spellings += [""] * names.is_row_number(name)
        empty = empty & cells.blank(column, [""]) if empty.any() else empty
        header = header & cells.blank(column, spellings) if header.any() else header
    header = header & ~empty & (not all(map(str.isdigit, table.columns)))
    kept = ~(empty | header)
    if header.any():
        account.drop_rows(f"{table.place(np.flatnonzero(header))} (the header again)")
    for last in np.flatnonzero(kept)[-1:]:
        row = [(column[last].as_py() or "").strip() for column in table.columns.values()]
        first, *rest = [*filter(None, row), ""]
        numeric = all(cells.number(cell) is not None for cell in filter(None, rest))
        if _SUMMARY.fullmatch(first) and numeric and (not all(row) or "total" in first.lower()):
            kept[last] = False
            account.drop_rows(f"{table.place(last)} ({first})")
    return table if kept.all() else table.take(np.flatnonzero(kept))


def matched(table: Table, meanings: Table, account: Account) -> tuple[Table, list[str]]:
    """The meanings in the order of the messages, and any column that only served to match them."""
    own = {name.lower(): name for name in table.columns}
    shared = {
        name: own[name.lower()]
        for name, column in meanings.columns.items()
        if name.lower() in own and not (name.isdigit() or names.is_message(name))
        if not arrow.is_list(column) and not arrow.is_list(table.columns[own[name.lower()]])
    }
    shared = {name: shared[name] for name in shared if not name.startswith("unnamed")} or shared
    ids = [[*filter(names.is_row_number, side.columns)][-1:] for side in (meanings, table)]
    if not shared and all(ids) and {*_keys(meanings, ids[0])} == {*_keys(table, ids[1])}:
        shared = {ids[0][0]: ids[1][0]}
    if shared:
        wanted, held = _keys(table, [*shared.values()]), _keys(meanings, [*shared])
        places, key = {value: row for row, value in enumerate(held)}, listing(shared)
        serves = [*shared] if len(shared) == 1 < len(meanings.columns) else []
        if wanted == held:
            return meanings, serves if len(places) == len(held) else []
        lacking = [row for row, value in enumerate(wanted) if value not in places]
        if lacking or len(places) < len(held):
            cause = "no meaning has its" if lacking else "the meanings repeat and reorder"
            remedy = "Both files have that, so it must match each message with one meaning."
            raise table.fault(lacking or 0, f"{cause} {key}. {remedy}")
        account.rows = f"matched with their meanings by {key}"
        return meanings.take(np.array([places[value] for value in wanted])), serves
    if len(meanings) != len(table):
        skipped = f" Left out: {'; '.join(account.left_out)}." if account.left_out else ""
        raise ElccError(
            f"There are {len(meanings):,} meanings for {len(table):,} messages; "
            f"each message needs exactly one.{skipped}"
        )
    for side in (table, meanings):
        for name in filter(names.is_row_number, side.columns):
            keys = [key for (key,) in _keys(side, [name])]
            if all(type(key) is int for key in keys) and keys != sorted(keys):
                account.warnings.append(
                    f"Messages and meanings are matched by their order, but {name!r} is not in "
                    "order. To match them by it, give both files that column."
                )
    return meanings, []


def _keys(table: Table, columns: list[str]) -> list[tuple]:
    parts = [labels(table, name) for name in columns]
    return list(zip(*(np.array(own, object)[codes] for own, codes in parts), strict=True))


def meeting(table: Table, where: Mapping[str, Any], option: str = "--where") -> np.ndarray:
    """The rows that have one of the given values in each of the given columns."""
    kept = np.ones(len(table), bool)
    for name, wanted in where.items():
        (values, codes), label = labels(table, name), _labeller(table, name)
        asked = [*map(label, several(wanted))]
        if isinstance(wanted, str) and asked[0] not in values:
            asked = [*map(label, wanted.split(","))]
        kept &= np.array([value in asked for value in values])[codes]
        if not kept.any():
            shown = listing(sorted(map(str, set(values)), key=names.natural))
            raise NoRows(f"No row is left by {option} {name}={wanted}. Its values are: {shown}.")
    return np.flatnonzero(kept)


def groups(table: Table, columns: list[str]) -> dict[tuple, np.ndarray]:
    """The rows of each combination of values, in the order of the values."""
    found: dict[tuple, np.ndarray] = {(): np.arange(len(table))}
    for name in columns:
        (keys, codes), first = labels(table, name), dict[Any, Any]()
        for key, value in zip(keys, arrow.distinct(table.columns[name])[0], strict=True):
            first.setdefault(key, cells.composed(str(value)) if isinstance(key, str) else key)
        order = sorted(first, key=_rank)
        places = {key: place for place, key in enumerate(order)}
        ranks, finer = np.array([places[key] for key in keys])[codes], {}
        for group, rows in found.items():
            rows = rows[np.argsort(ranks[rows], kind="stable")]
            for part in np.split(rows, np.flatnonzero(np.diff(ranks[rows])) + 1):
                finer[*group, first[order[ranks[part[0]]]]] = part
        found = finer
    return found


def _rank(key: Any) -> tuple:
    return (0, key) if isinstance(key, int | float) else (1, names.natural(str(key)))
