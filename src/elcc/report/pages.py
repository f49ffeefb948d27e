"""Filling the site's templates, and the style and scripts that all pages share."""

import functools
from pathlib import Path
from typing import Any

import msgspec
from markupsafe import Markup

from elcc.report import definitions, wording
from elcc.support import tables, templating

_STATIC = Path(__file__).parent / "static"
_SCRIPTS = ("base", "plots", "overview", "language", "dictionary", "episodes")  # in this order


@functools.cache
def shared_files() -> dict[str, str]:
    scripts = ((_STATIC / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return {"site.js": "\n".join(scripts), "site.css": (_STATIC / "site.css").read_text("utf-8")}


def render(template: str, root: str | None, **values: Any) -> str:
    """`root` leads from the page to the site's folder. Without one, the page stands alone."""
    helpers = {"shown": wording.shown, "filled": _filled, "data": _data, "code": _code}
    values |= {"root": root, "shared": shared_files(), "defined": definitions.SHARED}
    return templating.render(__package__, template, **helpers, **values)


def _filled(rows: list[tables.Row]) -> list[str]:
    return [n for n in tables.columns(rows) if any(row.get(n) not in (None, "") for row in rows)]


def _data(value: Any) -> Markup:
    """JSON that cannot end the script element that holds it."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


def _code(script: str) -> Markup:
    return Markup(script.replace("</script", "<\\/script"))
