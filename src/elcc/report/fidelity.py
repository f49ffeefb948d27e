"""Our statistics beside the published ones."""

import collections
import statistics
from typing import Any

from elcc.collection import fidelity, paper
from elcc.collection.entries import Entry
from elcc.records import documents
from elcc.report.plots import Plot, plot, series

COMPARED = (
    "Line Count",
    "Tokens per Line",
    "Unique Tokens",
    "Unique Lines",
    "1-gram Entropy",
    "2-gram Entropy",
)
TRENDS = ("1-gram Entropy", "Tokens per Line")
LEAST_POINTS = 4
Pair = tuple[Entry, dict[str, Any], dict[str, Any]]  # a run, its statistics, and the published


def by_system(entries: list[Entry]) -> dict[str, list[Pair]]:
    """The runs that stand in for a published corpus; the first of each variant, by system
    and recipe."""
    published, systems = paper.published_statistics(), collections.defaultdict(dict)  # type: ignore[var-annotated]
    for entry in entries:
        ours = documents.statistics_in(entry.record)
        if ours and entry.run and entry.counterpart:
            pair = entry, ours, published[entry.counterpart]
            systems[f"{entry.system}, {entry.run.recipe} recipe"].setdefault(entry.variant, pair)
    return {system: list(pairs.values()) for system, pairs in systems.items()}


def content(entries: list[Entry]) -> list[dict[str, Any]]:
    return [
        {"name": system, "rows": _rows(pairs), "plots": _trends(pairs)}
        | {"verdicts": [*map(fidelity.for_reading, fidelity.rows([pair[0] for pair in pairs]))]}
        for system, pairs in by_system(entries).items()
    ]


def _rows(pairs: list[Pair]) -> list[dict[str, Any]]:
    return [
        {"variant": entry.variant, "published as": entry.record["corresponds_to"]}
        | {
            heading: value
            for key in COMPARED
            for heading, value in ((key, ours[key]), (f"{key} (published)", theirs[key]))
        }
        for entry, ours, theirs in pairs
    ]


def sweeps(pairs: list[Pair]) -> dict[str, list[Pair]]:
    """Sets of variants that differ in one numeric setting, other than the seed."""
    found = {}
    for setting in pairs[0][0].record["params"]:
        values = [pair[0].record["params"].get(setting) for pair in pairs]
        if setting != "seed" and all(type(value) in (int, float) for value in values):
            # A swept setting is named in the variants that sweep it; the rest keep its default.
            usual = statistics.mode(values)
            swept = [pair for pair, value in zip(pairs, values, strict=True) if value != usual]
            named = [p for p in swept if f"_{p[0].record['params'][setting]:g}" in p[0].variant]
            if len({pair[0].record["params"][setting] for pair in named}) >= LEAST_POINTS:
                found[setting] = sorted(named, key=lambda p: p[0].record["params"][setting])
    return found


def _trends(pairs: list[Pair]) -> list[Plot]:
    from scipy.stats import kendalltau

    plots = []
    for setting, swept in sweeps(pairs).items():
        entries, ours, theirs = zip(*swept, strict=True)
        x = [entry.record["params"][setting] for entry in entries]
        for key in TRENDS:
            traces = []
            for name, side in (("ours", ours), ("published", theirs)):
                y = [values[key] for values in side]
                traces.append(series(x, y, name=f"{name} (tau {kendalltau(x, y)[0]:.2f})"))
            plots.append(plot(f"{key} against {setting}", setting, key, traces, logarithmic="x"))
    return plots
