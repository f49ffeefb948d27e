"""Values and columns as a person reads them."""

import re
from typing import Any, NamedTuple

from elcc.corpus.names import ATTRIBUTE
from elcc.project.display import Column, Display
from elcc.support import tables

# A page cannot hold these. Joiners, no-break spaces and the like stay as they were typed.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Beside(NamedTuple):
    """A cell with a value, and in brackets what it is to be compared with."""

    value: Any
    other: Any


def shown(value: Any) -> str:
    if isinstance(value, str):
        return _UNWRITABLE.sub(lambda found: repr(found[0])[1:-1], value)
    return tables.cell(value)


def label(column: str, display: Display) -> str:
    if declared := display.columns.get(column, Column()).name:
        return declared
    bare = column.removeprefix(ATTRIBUTE)
    return f"attribute {bare}" if bare != column and re.fullmatch(r"\d{1,3}", bare) else bare


def value_name(column: str, value: Any, display: Display) -> str:
    known = display.columns.get(column, Column()).values
    is_code = re.fullmatch(r"[0-9]{1,9}", str(value)) and int(value) < len(known)
    return known[int(value)] if is_code else str(value)


def concept(text: str, display: Display) -> str:
    """An analysis's `attr_0=1 & attr_2=3`, with the names that the system gives them."""

    def atom(found: re.Match) -> str:
        column = ATTRIBUTE + found[1].removeprefix(ATTRIBUTE)
        if not (found[1].startswith(ATTRIBUTE) or column in display.columns):
            return found[0]
        return f"{label(column, display)}: {value_name(column, found[2], display) or '(none)'}"

    return re.sub(r"(?:^|(?<= & ))(\w+)=(.*?)(?= & |$)", atom, text)
