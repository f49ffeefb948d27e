"""Whether a corpus is the kind of language that the ELCC paper published for its system."""

from typing import Any

from elcc.analysis import published
from elcc.collection import paper
from elcc.collection.entries import Entry
from elcc.records import documents
from elcc.support.tables import Row

JUDGED = ("1-gram Entropy", "2-gram Conditional Entropy")
EOS_FLAGS = ("EoS Token Present", "EoS Padding")
MARGIN = 0.15  # bits beyond the span of a family
IN_RANGE = "in range"
RULE = (
    f"A corpus is in range if both entropies lie within {MARGIN} bit of the span of its family in "
    "the ELCC paper. That alone proves little: agents that have learned nothing can be in range."
)


def row(entry: Entry) -> Row | None:
    """None unless it is a run that stands in for a published corpus."""
    if not (entry.run and entry.counterpart):
        return None
    if not (ours := documents.statistics_in(entry.record)):
        if not entry.is_present:
            return None
        ours = published.statistics(entry.read())
    family = paper.family_of(entry.counterpart)
    members = paper.members(family)
    found: Row = {"corpus": entry.name, "recipe": entry.run.recipe, "family": family}
    faults = []
    for key in JUDGED:
        low, high = min(member[key] for member in members), max(member[key] for member in members)
        found |= {key: ours[key], f"{key} from": low, f"{key} to": high}
        if ours[key] is None or not low - MARGIN <= ours[key] <= high + MARGIN:
            side = "undefined" if ours[key] is None else "low" if ours[key] < low else "high"
            faults.append(f"{key} is {side}")
    return found | {
        "EoS flags as published": _eos(ours) in map(_eos, members),
        "success": entry.run.scores["success"],
        "verdict": f"out of range: {', '.join(faults)}" if faults else IN_RANGE,
        "warning": entry.run.warning,
    }


def rows(entries: list[Entry]) -> list[Row]:
    return [found for found in map(row, entries) if found]


def for_reading(found: Row) -> Row:
    """The row with each span in one cell, and the verdict first."""
    shown = {key: found[key] for key in ("corpus", "recipe", "verdict", "warning", "success")}
    for key, short in zip(JUDGED, ("1-gram", "conditional"), strict=True):
        span = f"{found[f'{key} from']:.2f} to {found[f'{key} to']:.2f}"
        shown |= {f"{short} bits": found[key], f"published {short}": span}
    return shown | {"EoS flags as published": found["EoS flags as published"]}


def _eos(statistics: dict[str, Any]) -> list[bool]:
    return [statistics[key] for key in EOS_FLAGS]
