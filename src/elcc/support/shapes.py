"""Checking values against msgspec types, with errors that say what may be meant."""

import re
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from elcc.support.errors import ElccError, unknown

NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}"
Name = Annotated[str, Meta(pattern=f"^{NAME}$")]
Shape = TypeVar("Shape")


def json_schema(shape: type) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(shape)}


def convert(value: Any, shape: type[Shape], where: str) -> Shape:
    """The value as that shape, or an error that says what is wrong and what may be meant."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`").replace(" - at", ", at")
        if field_name := re.search(r"unknown field `(.*?)`", cause):
            cause = str(unknown("setting", field_name[1], _words(shape, "fields")))
        elif choice := re.search(r"Invalid enum value '(.*?)'(.*)", cause):
            cause = f"{unknown('value', choice[1], _words(shape, 'values'))} ({choice[2][2:]})"
        elif limit := re.fullmatch(r"Expected `int` <= (\d+), at `(.*)`", cause):
            cause = f"{limit[2]} is above its limit of {int(limit[1]):,}."
        raise ElccError(f"{where}: {cause}") from None


def _words(shape: type, kind: str) -> list[str]:
    """All field names, or all allowed values, anywhere in a shape."""
    words: list[str] = []

    def visit(node: Any) -> None:
        if isinstance(node, dict):
            words.extend(map(str, node.get("properties" if kind == "fields" else "enum", ())))
        for child in node.values() if isinstance(node, dict) else node:
            if isinstance(child, dict | list):
                visit(child)

    visit(msgspec.json.schema(shape))
    return words


def check_name(name: str, kind: str) -> str:
    """Names become folders and stand in commands, so they are kept plain."""
    if not re.fullmatch(NAME, name):
        raise ElccError(
            f"The {kind} name {name!r} is not allowed. Use up to 100 letters, digits, '_', '.' "
            "and '-', starting with a letter or digit."
        )
    return name
