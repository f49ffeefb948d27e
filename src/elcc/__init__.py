"""Emergent-language corpora with their meanings, and analyses of them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elcc.analysis.options import Options
    from elcc.analysis.suite import analyze
    from elcc.collection.finding import load, table
    from elcc.corpus.corpus import Corpus
    from elcc.reading.reading import read, read_groups
    from elcc.support.errors import ElccError

__all__ = ["Corpus", "ElccError", "Options", "analyze", "load", "read", "read_groups", "table"]

# Imported on first use, so that each command starts with only what it needs.
_HOMES = {
    "Corpus": "corpus.corpus",
    "ElccError": "support.errors",
    "Options": "analysis.options",
    "analyze": "analysis.suite",
    "load": "collection.finding",
    "read": "reading.reading",
    "read_groups": "reading.reading",
    "table": "collection.finding",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'elcc' has no attribute {name!r}")
    return getattr(importlib.import_module(f"elcc.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
