"""Emergent-language corpora with their meanings, and analyses of them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elcc.analysis.options import Options
    from elcc.analysis.suite import analyze
    from elcc.collection.finding import load, table
    from elcc.collection.questions import compare, history, lookup
    from elcc.corpus.corpus import Corpus
    from elcc.pipeline.agents import agents
    from elcc.reading.reading import read, read_groups
    from elcc.support.errors import ElccError

__all__ = [
    "Corpus",
    "ElccError",
    "Options",
    "agents",
    "analyze",
    "compare",
    "history",
    "load",
    "lookup",
    "read",
    "read_groups",
    "table",
]

# Imported on first use, so that each command starts with only what it needs.
_HOMES = {
    "Corpus": "corpus.corpus",
    "ElccError": "support.errors",
    "Options": "analysis.options",
    "agents": "pipeline.agents",
    "analyze": "analysis.suite",
    "compare": "collection.questions",
    "history": "collection.questions",
    "load": "collection.finding",
    "lookup": "collection.questions",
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
