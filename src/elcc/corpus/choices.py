"""What a user can say about their data, and the account of how it was read."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from elcc.corpus.blocks import Token
from elcc.support.errors import ElccError, unknown

CHARACTERS = "none"  # the separator that makes each character a token
ALLOWED = {
    "missing": ("drop", "keep"),
    "meaning_type": ("attributes", "set", "vector", "label"),
}


class NoEffect(ElccError):
    """An option changes nothing in this corpus, though it may in another of the same command."""

    def __init__(self, option: str, reason: str):
        super().__init__(f"--{option.replace('_', '-')} has no effect: {reason}.")
        self.option = option


class NoRows(ElccError):
    """No row of this corpus meets the conditions."""


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The options of `elcc analyze` that bear on reading. None leaves a matter to the data."""

    format: str | None = None
    table: str | None = None  # a sheet, or a key of a JSON object
    header: bool | None = None
    column: Sequence[str] = ()
    separator: str | None = None
    eos: Token | None = None
    start: Token | None = None
    attributes: Sequence[str] = ()
    attribute_sizes: Sequence[int] = ()
    meaning_type: str | None = None
    missing: str | None = None
    where: Mapping[str, Any] = field(default_factory=dict)
    group_by: Sequence[str] = ()

    @staticmethod
    def of(**given: Any) -> "Choices":
        known = [option.name for option in dataclasses.fields(Choices)]
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in given.items():
            if name not in known:
                raise unknown("option", name, known)
            if name in ALLOWED and value not in ALLOWED[name]:
                raise unknown(f"choice of {name}", str(value), ALLOWED[name])
            if name in ("column", "attributes", "group_by"):
                given[name] = [*map(str, several(value))]
        given["attribute_sizes"] = [*map(int, several(given.get("attribute_sizes", ())))]
        if "separator" in given:
            given["separator"] = given["separator"].replace("\\t", "\t") or CHARACTERS
        return Choices(**given)


def several(value: Any) -> list:
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


@dataclass
class Account:
    messages: str = "each line"
    tokens: str = "as listed"
    meanings: str = "none"
    rows: str = "all"
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def leave_out(self, what: str) -> None:
        if what not in self.left_out:
            self.left_out.append(what)

    def drop_rows(self, what: str) -> None:
        self.left_out.append(what)
        self.warnings.append(f"Left out {what}.")


def described(account: Mapping[str, Any]) -> list[str]:
    """An account, with `eos` and `start` added, in a line or two."""
    eos = "No EoS is declared" if account["eos"] is None else f"EoS: {account['eos']}"
    first = [
        f"Messages: {account['messages']}",
        f"Tokens: {account['tokens']}",
        eos,
        *([] if account["start"] is None else [f"Start token: {account['start']}"]),
    ]
    second = [
        f"Meanings: {account['meanings']}",
        *([] if account["rows"] == "all" else [f"Rows: {account['rows']}"]),
        f"Left out: {'; '.join(account['left_out']) or 'nothing'}",
    ]
    return [". ".join(parts) + "." for parts in (first, second)]


def counted(noun: str, names: Sequence) -> str:
    return f"the {noun}{'s' * (len(names) > 1)} {listing(names)}"


def listing(names: Iterable, most: int = 12) -> str:
    names = [*map(str, names)]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
