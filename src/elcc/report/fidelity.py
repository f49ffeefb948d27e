"""Our statistics beside the published ones."""

import collections
import statistics
from typing import Any

from elcc.collection import fidelity, paper
from elcc.collection.entries import Entry
from elcc.records import documents
from elcc.report.plots import Plot, plot, series
from elcc.report.wording import Beside
from elcc.support.tables import Row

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
TAU = "Kendall's tau is 1 if the statistic always rises with the setting, and -1 if it falls."
Pair = tuple[Entry, dict[str, Any], dict[str, Any]]  # a run, its statistics, and the published


def by_system(entries: list[Entry]) -> dict[str, list[Pair]]:
    """The runs that stand in for a published corpus; the first of each variant, by system
    and recipe."""
    published, systems = paper.published_statistics(), collections.defaultdict(dict)  # type: ignore[var-annotated]
    for entry in entries:
        ours = documents.statistics_in(entry.record)
        if ours and entry.run and entry.counterpart and not (entry.study or entry.run.sample):
            pair = entry, ours, published[entry.counterpart]
            systems[f"{entry.system}, {entry.run.recipe} recipe"].setdefault(entry.variant, pair)
    return {system: list(pairs.values()) for system, pairs in systems.items()}


def content(entries: list[Entry]) -> list[dict[str, Any]]:
    found = []
    for system, pairs in by_system(entries).items():
        verdicts = fidelity.rows([entry for entry, _, _ in pairs])
        found.append(
            {"name": system, "verdicts": [*map(_verdict, verdicts)], "plots": _trends(pairs)}
            | {"in_range": sum(row["verdict"] == fidelity.IN_RANGE for row in verdicts)}
            | {"rows": [*map(_beside, pairs)]}
        )
    return found


def _verdict(row: Row) -> Row:
    """Without what the heading and the corpus's own page say."""
    shown = fidelity.for_reading(row)
    return {key: shown[key] for key in shown if key not in ("recipe", "EoS flags as published")}


def _beside(pair: Pair) -> Row:
    entry, ours, theirs = pair
    return {"corpus": entry.name} | {key: Beside(ours[key], theirs[key]) for key in COMPARED}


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
            plots.append(plot(f"{key} against {setting}", setting, key, traces, "x", TAU))
    return plots
