"""From a table to the parts of a corpus: the road that all data takes."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, meaning_cells, meaning_tables, names, roles, rows, tokens
from elcc.corpus.blocks import Coded
from elcc.corpus.choices import Account, Choices, NoEffect, listing
from elcc.corpus.tables import Table
from elcc.support.errors import ElccError

MISSING = "Give --missing drop to leave such rows out, or --missing keep to count them as they are."


class Parts(NamedTuple):
    lines: Coded
    meanings: pa.Table | None
    account: Account
    groups: list[tuple[dict[str, Any], np.ndarray]]  # the values of each, and its lines


def assemble(table: Table, meanings: Table | None, choices: Choices) -> Parts:
    """`meanings` is a second table, with a row for each message."""
    account = Account()
    for part in (table, *([] if meanings is None else [meanings])):
        for what in part.left_out:
            account.left_out.append(what + " of the meanings" * (part is meanings))
    table = rows.records_only(table, account)
    if not len(table):
        raise ElccError("There are no lines in it.")
    table = roles.spread(table, choices)
    said = roles.messages(table, choices, account)
    candidates = [name for name in table.columns if name not in said]
    if meanings is not None:
        meanings, keys = rows.matched(table, rows.records_only(meanings, account), account)
        table, candidates = _beside(table, meanings, said)
        candidates = [name for name in candidates if name not in keys]

    where = {one: v for n, v in choices.where.items() for one in _named([n], table)}
    by = _named(choices.group_by, table)
    if where:
        table = table.take(rows.meeting(table, where))
        conditions = [f"{name}={value}" for name, value in where.items()]
        account.rows = _with(account.rows, f"those with {listing(conditions)}")
    declared = [*filter(names.is_declared, candidates)]
    free = [name for name in declared or candidates if name not in (*where, *by)]
    table, meant, slots = _meaning_columns(table, free, choices, account, meanings is not None)
    if both := [name for name in meant if name in said]:
        raise ElccError(
            f"--attributes names {both[0]!r}, which holds the messages. The places within a list "
            "of attributes are attr_0, attr_1 and so on."
        )
    table = _complete(table, said, meant, choices, account)

    lines = tokens.of(table, said, choices.separator, account)
    found = meaning_tables.of(table, meant, choices, account) if meant else None
    unused = [name for name in table.columns if name not in (*said, *meant, *where, *by)]
    roles.note_unused(table, unused, account)
    if found is not None and slots:
        found = found.select(names.resolved(slots, found.column_names))
        account.meanings = f"{listing(found.column_names)} of {account.meanings}"
    elif found is not None and declared and not choices.attributes:
        for name in (name for name in unused if name in candidates):
            found = found.append_column(name, table.columns[name])
    groups = rows.groups(table, by).items() if by else ()
    return Parts(lines, found, account, [(dict(zip(by, k, strict=True)), r) for k, r in groups])


def _with(said: str, more: str) -> str:
    return more if said == "all" else f"{said}, {more}"


def _named(asked: Any, table: Table) -> list[str]:
    return names.resolved(asked, [*table.columns])


def _beside(table: Table, meanings: Table, said: list[str]) -> tuple[Table, list[str]]:
    """Both tables as one, and the columns that came from the meanings."""
    added = {n: c for n, c in meanings.columns.items() if not (n in said and names.is_message(n))}
    added = {f"meanings.{n}" if n in said else n: column for n, column in added.items()}
    own = {n: c for n, c in table.columns.items() if n.lower() not in map(str.lower, added)}
    return table.replace(columns=added | own), [*added]


def _meaning_columns(
    table: Table, free: list[str], choices: Choices, account: Account, apart: bool
) -> tuple[Table, list[str], list[str]]:
    """The table with its meanings parsed, their columns, and any places chosen within a list."""
    asked = [part.strip() for text in choices.attributes for part in text.split(",")]
    if asked == ["none"] and "none" not in table.columns:
        return table, [], []
    by_slot = all(meaning_tables.is_slot(name) and name not in table.columns for name in asked)
    named = [] if by_slot else _named(choices.attributes, table)
    looked_at = named or [
        n for n in free if names.is_declared(n) or not roles.is_bookkeeping(table, n)
    ]
    if apart and not looked_at:  # a table of meanings must hold them, whatever they are called
        looked_at = named = [name for name in free if not names.is_row_number(name)]
    sole, kind = len(looked_at) == 1, choices.meaning_type
    parsed = {n: meaning_cells.parsed(n, table.columns[n], sole, kind) for n in looked_at}
    table = table.replace(columns=table.columns | parsed)
    meant = named or roles.meanings(table, free, account)
    if len(meant) == 1 and not sole and not arrow.is_list(table.columns[meant[0]]):
        table.columns[meant[0]] = meaning_cells.parsed(meant[0], parsed[meant[0]], True, kind)
    for option in () if meant else ("attributes", "attribute_sizes", "meaning_type"):
        if getattr(choices, option):
            raise NoEffect(option, "there are no meanings; give them with --meanings")
    return table, meant, asked if by_slot else []


def _complete(
    table: Table, said: list[str], meant: list[str], choices: Choices, account: Account
) -> Table:
    """The rows that have a message and all of a meaning."""
    missing = choices.missing
    if missing == "keep":
        # With a separator stated, NA may well be a message.
        kept = {} if choices.separator else {n: tokens.emptied(table.columns[n]) for n in said}
        return table.replace(columns=table.columns | kept)
    lacking = np.logical_and.reduce([tokens.absent(table.columns[name]) for name in said])
    if missing is None and lacking.any():
        raise table.fault(np.flatnonzero(lacking), f"there is no message. {MISSING}")
    for name in meant:
        gaps = np.flatnonzero(meaning_cells.gaps(table.columns[name]))
        if missing is None and len(gaps):
            value = arrow.values_of(table.columns[name][gaps[0] : gaps[0] + 1])[0]
            state = "is missing" if value in (None, "") else f"is {str(value)[:40]!r}, not a value"
            others = " --attributes chooses other columns." * (len(meant) > 1)
            raise table.fault(gaps, f"{name!r} {state}. {MISSING}{others}")
        lacking[gaps] = True
    if lacking.all():
        raise ElccError("Every row lacks its message or a part of its meaning.")
    if lacking.any():
        account.drop_rows(f"{table.place(np.flatnonzero(lacking))} (incomplete)")
    return table.take(np.flatnonzero(~lacking)) if lacking.any() else table
