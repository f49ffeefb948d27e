"""Errors that are the user's to fix. The command line prints them without a traceback."""

import difflib
import importlib.util
from collections.abc import Iterable


class ElccError(Exception):
    """Bad input, a missing file or a failed run, with a message that names the cause."""


def unknown(kind: str, name: str, known: Iterable[str]) -> ElccError:
    """The error for a misspelt name, suggesting the nearest right one."""
    spellings = {choice.lower(): choice for choice in known}
    nearest = difflib.get_close_matches(name.lower(), spellings, n=1)
    if nearest:
        return ElccError(f"Unknown {kind} {name!r}. Did you mean {spellings[nearest[0]]!r}?")
    return ElccError(f"Unknown {kind} {name!r}. Choose from: {', '.join(spellings.values())}.")


def require(module: str, extra: str) -> None:
    """Stop unless an optional dependency is installed."""
    if importlib.util.find_spec(module) is None:
        raise ElccError(
            f"This needs {module}, which comes with the {extra!r} extra: "
            f'in a clone of elcc, run pip install ".[{extra}]".'
        )
