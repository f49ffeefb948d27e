"""The second step of reading: which columns hold the messages, and which the meanings."""

import re

import numpy as np

from elcc.corpus import arrow, cells, names
from elcc.corpus.arrow import Column
from elcc.corpus.choices import Account, Choices, counted, listing
from elcc.corpus.tables import PROBED, Table
from elcc.support.errors import ElccError


def spread(table: Table, choices: Choices) -> Table:
    """A lone matrix gets a column for each place, if columns are asked for by position."""
    only = next(iter(table.columns.values()))
    by_position = choices.column and choices.column[0][:1].isdigit()
    if len(table.columns) > 1 or not by_position or not arrow.is_list(only):
        return table
    items, lengths = arrow.items(only)
    if lengths.min() < lengths.max():
        raise ElccError("--column counts columns, and its lines differ in length.")
    places = np.arange(len(items)).reshape(len(table), -1).T
    columns = {str(n): arrow.take(items, own) for n, own in enumerate(places, start=1)}
    return table.replace(columns=columns, messages=None)


def messages(table: Table, choices: Choices, account: Account) -> list[str]:
    """One column, or one for each position."""
    known = [*table.columns]
    filled = [name for name in known if not names.is_row_number(name)]
    if choices.column:
        found = names.resolved(choices.column, filled if choices.column == ["*"] else known)
    elif table.messages:
        found = [table.messages]
    elif len(found := [*filter(names.is_message, known)]) != 1:
        numbered = filled == [*map(str, range(len(filled)))]  # as pandas names an array's
        series = [] if found else filled if numbered else names.positions(known)
        found = series or (filled if len(filled) == 1 else [])
    if not found:
        shown = [f"{name} ({_example(table.columns[name])})" for name in known]
        raise ElccError(
            f"Name the column of messages with --column; there are: {listing(shown)}. For a "
            "column per position, give a pattern or a range, such as --column '*' or 3-5."
            + " If each line is one message, give --format text."
            * (known[0] == "1")
        )
    if found == [table.messages] and (table.layout or len(known) == 1):
        account.messages = table.layout or f"each {table.unit}"
        if len(known) == 2 and _seem_swapped(table, found[0]):
            other = next(name for name in known if name not in found)
            account.warnings.append(
                f"Took {table.layout} as messages. If those are meanings, give --column {other}."
            )
    else:
        account.messages = counted("column", found)
    return found


def _seem_swapped(table: Table, said: str) -> bool:
    """Whether the forms are equally many names, and the meanings are written like messages."""
    tops = {name: arrow.values_of(column[:PROBED]) for name, column in table.columns.items()}
    forms, (others,) = tops.pop(said), tops.values()
    named = all(isinstance(form, list) and form and isinstance(form[0], str) for form in forms)
    numbered = all(re.fullmatch(r"\[?\d+,? [\d, ]+\]?", str(other)) for other in others)
    return named and len({*map(len, forms)}) == 1 and numbered


def _example(column: Column) -> str:
    text = str(arrow.values_of(column[:1])[0])
    return text if len(text) <= 20 else f"{text[:17]}..."


def meanings(table: Table, candidates: list[str], account: Account) -> list[str]:
    """The columns of a meaning, where the user has not named them."""
    if declared := [*filter(names.is_declared, candidates)]:
        return declared
    found = [name for name in candidates if not is_bookkeeping(table, name)]
    lists = [name for name in found if arrow.is_list(table.columns[name])]
    nested = [name for name in found if "." in name and names.is_meaning(name.split(".")[-2])]
    whole = [name for name in lists if names.is_meaning(name)]
    if len(whole) == 1 or (nested and len({name.rpartition(".")[0] for name in nested}) == 1):
        return whole or nested
    found = [name for name in found if not cells.blank(table.columns[name]).all()]
    if len(found) > 1 and len(table) > 4:
        found = [name for name in found if not _says_nothing(table.columns[name])] or found
    if lists and len(found) > 1:
        raise ElccError(
            f"The column {lists[0]!r} holds lists, and there are others. Name the columns that "
            f"make up a meaning with --attributes; there are: {listing(candidates)}."
        )
    unsure = [n for n in found if names.may_be_bookkeeping(n) or _only_rises(table.columns[n])]
    unsure += [name for name in found if names.is_row_number(name) and name not in unsure]
    if len(found) > 1 and unsure:
        account.warnings.append(
            f"Took {listing(unsure)} as part of the meaning. If not, choose with --attributes."
        )
    return found


def is_bookkeeping(table: Table, name: str) -> bool:
    """By its name; but a `line` or `row` whose values recur is that of a map or a grid."""
    column = table.columns[name]
    if name.lower() not in ("line", "row") or arrow.is_list(column):
        return names.is_bookkeeping(name)
    return not 1 < len(arrow.encoded(column).dictionary) <= len(column) / 2


def _says_nothing(column: Column) -> bool:
    """Whether it is one word throughout, or counts the rows."""
    if arrow.is_list(column):
        return False
    found = arrow.encoded(column)
    if 1 < len(found.dictionary) < len(found):
        return False
    values = [str(value).strip() for value in arrow.values_of(found.dictionary)]
    if len(values) == 1:
        return any(map(str.isalpha, values[0]))
    return any(values == [*map(str, range(n, n + len(values)))] for n in (0, 1))


def _only_rises(column: Column) -> bool:
    if arrow.is_list(column) or len(column) <= 8:
        return False
    top = [*map(cells.label, arrow.values_of(column[:PROBED]))]
    return all(isinstance(value, int | float) for value in top) and bool((np.diff(top) > 0).all())


def note_unused(table: Table, unused: list[str], account: Account) -> None:
    if unused:
        account.left_out.append(counted("column", unused))
    for name in filter(names.is_condition, unused):
        column = table.columns[name]
        if not arrow.is_list(column) and 1 < (n := len(arrow.encoded(column).dictionary)) < len(
            table
        ):
            account.warnings.append(
                f"The {n:,} values of {name!r} are pooled. --group-by or --where sets them apart."
            )
