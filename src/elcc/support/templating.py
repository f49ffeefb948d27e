"""Filling templates. Pages escape every value, so that names and tokens stay text."""

import functools
from typing import Any

import jinja2

from elcc.support import tables


@functools.cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"cell": tables.cell, "columns": tables.columns}
    environment.policies["json.dumps_kwargs"] = {"sort_keys": False}
    return environment


def render(package: str, template: str, /, **values: Any) -> str:
    """Fill a template from the package's folder `templates`."""
    return _environment(package).get_template(template).render(**values)
