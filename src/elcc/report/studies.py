"""Runs that were made to be compared: studies, and a variant's runs with other settings."""

import collections
import statistics
from typing import Any

from elcc.collection import conditions
from elcc.collection.conditions import Condition
from elcc.collection.entries import Entry
from elcc.report import definitions, history
from elcc.report.plots import Plot, plot, series
from elcc.report.wording import Beside, shown
from elcc.support import tables
from elcc.support.tables import Row

HEADLINES = ("success", "success_held_out", "1-gram Entropy", "Unique Lines", "topsim")
BASELINES = {"success": "success_scrambled"}


def sets_of(entries: list[Entry]) -> dict[str, list[Entry]]:
    """By title. A sample is no run of its own, and a variant's only run has nothing beside it."""
    found = collections.defaultdict(list)
    for entry in entries:
        if entry.run and not entry.run.sample:
            found[f"Study {entry.study}" if entry.study else f"Runs of {entry.run.name}"].append(
                entry
            )
    return {title: runs for title, runs in found.items() if len(runs) > 1 or runs[0].study}


def labels(entries: list[Entry]) -> dict[str, str]:
    """By name, the settings that tell each run from the others of its set."""
    return {
        entry.name: conditions.label(settings)
        for runs in sets_of(entries).values()
        for entry, settings in zip(runs, conditions.differing(runs), strict=True)
    }


def content(entries: list[Entry]) -> list[dict[str, Any]]:
    found, labelled = [], labels(entries)
    for title, runs in sorted(sets_of(entries).items(), key=lambda item: not item[1][0].study):
        groups, rows = conditions.grouped(runs), [run.row() for run in runs]
        metrics = [m for m in HEADLINES if any(row.get(m) is not None for row in rows)]
        found.append(
            {
                "title": title,
                "conditions": [_summary(group, groups, metrics) for group in groups],
                "plots": [_against_setting(groups, metric) for metric in metrics]
                + history.of_groups({_name(g, groups): [*g.entries.values()] for g in groups}),
                "runs": [
                    {"corpus": run.name, "settings": labelled[run.name]}
                    | {key: row.get(key) for key in (*metrics, "warning")}
                    for run, row in zip(runs, rows, strict=True)
                ],
                "everything": [row for group in groups for row in _estimates(group, groups)],
            }
        )
    return found


def _name(group: Condition, groups: list[Condition], without: str | None = None) -> str:
    """What tells a condition from the others."""
    settings = {key: value for key, value in group.settings.items() if key != without}
    several = len({other.system for other in groups}) > 1
    named = f"{group.system}/{group.variant}" if several or len(groups) == 1 else ""
    return f"{named} {conditions.label(settings)}".strip()


def _baseline(group: Condition, metric: str) -> float | None:
    values = [
        entry.scores().get(BASELINES[metric])
        if metric in BASELINES
        else entry.record["metrics"].get("extended", {}).get(metric, {}).get("baseline")
        for entry in group.entries.values()
    ]
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None


def _summary(group: Condition, groups: list[Condition], metrics: list[str]) -> Row:
    row: Row = {"condition": _name(group, groups), "seeds": len(group.entries)}
    for metric in metrics:
        found = conditions.estimate(group.rows(), metric)
        mean, low, high = (_as(metric, value) for value in (found.mean, found.low, found.high))
        row[metric] = mean if low is None else Beside(mean, f"{shown(low)} to {shown(high)}")
        row[BASELINES.get(metric, f"{metric} baseline")] = _baseline(group, metric)
    counts = {name.replace("_", " "): count for name, count in group.counts().items() if count}
    return row | {"warnings": ", ".join(f"{count} {name}" for name, count in counts.items())}


def _as(metric: str, value: float | None) -> float | None:
    return round(value) if value is not None and definitions.is_count(metric) else value


def _estimates(group: Condition, groups: list[Condition]) -> list[Row]:
    rows = group.rows()
    found = {metric: conditions.estimate(rows, metric) for metric in conditions.metrics_in(rows)}
    return [
        {"condition": _name(group, groups), "score": metric, "seeds": len(estimate.values)}
        | {"mean": _as(metric, estimate.mean), "sd": _as(metric, estimate.sd)}
        | {"baseline": _baseline(group, metric), "what it is": definitions.SHARED.get(metric)}
        for metric, estimate in found.items()
        if estimate.values
    ]


def _against_setting(groups: list[Condition], metric: str) -> Plot:
    """Along the setting with the most values, with a line for each choice of the others."""
    keys = [
        k
        for k in tables.columns(g.settings for g in groups)
        if all(k in g.settings for g in groups)
    ]
    along = max(keys, key=lambda k: len({repr(g.settings[k]) for g in groups}), default=None)
    numeric = along is not None and all(type(g.settings[along]) in (int, float) for g in groups)

    def place(group: Condition) -> Any:
        if along is None:
            return _name(group, groups)
        return group.settings[along] if numeric else conditions.shown(group.settings[along])

    lines = collections.defaultdict(list)
    for group in groups:
        estimate = conditions.estimate(group.rows(), metric)
        lines[_name(group, groups, along) if along else ""].append((place(group), estimate))
    drawn = []
    for colour, (name, points) in enumerate(lines.items()):
        points = sorted(points, key=lambda point: point[0]) if numeric else points
        seeds = [(x, value) for x, estimate in points for value in estimate.values]
        xs, means = [x for x, _ in points], [estimate.mean for _, estimate in points]
        spread = [
            None if e.high is None or e.low is None else (e.high - e.low) / 2 for _, e in points
        ]
        drawn += [
            series([x for x, _ in seeds], [y for _, y in seeds], colour=colour, hollow=True),
            series(
                xs, means, "marked" if numeric else "points", name, colour=colour, spread=spread
            ),
        ]
    places = [place(group) for group in groups]
    wide = numeric and min(places) > 0 and max(places) / min(places) >= 30
    note = f"{definitions.SHARED[metric]} Rings are seeds; bars are 95% intervals of the mean."
    return plot(metric, along or "condition", metric, drawn, "x" * wide, note)
