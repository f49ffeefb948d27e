"""Runs that were made to be compared: studies, and a variant's runs with other settings."""

import collections
import contextlib
from typing import Any

from elcc.collection import conditions
from elcc.collection.comparison import Comparison
from elcc.collection.conditions import Condition
from elcc.collection.entries import Entry
from elcc.project.project import Project
from elcc.report import definitions, history
from elcc.report.plots import Plot, plot, series
from elcc.report.wording import Beside
from elcc.support.errors import ElccError
from elcc.support.plots import Point
from elcc.support.tables import Row

WIDE = 30  # a setting whose values span this factor gets a logarithmic axis


def sets_of(entries: list[Entry]) -> dict[str, list[Entry]]:
    """By title. A sample is no run of its own, and a variant's only run has nothing beside it."""
    found = collections.defaultdict(list)
    for entry in sorted(entries, key=lambda entry: not entry.study):
        if entry.run and not entry.run.sample:
            title = f"Study {entry.study}" if entry.study else f"Runs of {entry.run.name}"
            found[title].append(entry)
    return {title: runs for title, runs in found.items() if len(runs) > 1 or runs[0].study}


def labels(entries: list[Entry]) -> dict[str, str]:
    """By name, the settings that tell each run from the others of its set."""
    return {
        entry.name: conditions.label(settings)
        for runs in sets_of(entries).values()
        for entry, settings in zip(runs, conditions.differing(runs), strict=True)
    }


def content(project: Project, entries: list[Entry]) -> list[dict[str, Any]]:
    found, labelled = [], labels(entries)
    for title, runs in sets_of(entries).items():
        compared = _compared(project, runs)
        metrics, names = compared.chosen([]), [*map(_name, compared.labels())]
        groups = dict(zip(names, compared.conditions, strict=True))
        panels, along = compared.panels(metrics)
        found.append(
            {
                "title": title,
                "variants": [*dict.fromkeys(f"{run.system}/{run.variant}" for run in runs)],
                "conditions": _summary(compared, metrics),
                "plots": [_panel(metric, along, lines) for metric, lines in panels.items()]
                + history.of_groups({name: [*g.entries.values()] for name, g in groups.items()}),
                "runs": [
                    {"corpus": run.name, "settings": labelled[run.name]}
                    | {key: run.row().get(key) for key in (*metrics, "warning")}
                    for run in runs
                ],
                "everything": _summary(compared, compared.metrics),
                "metrics": compared.metrics,
            }
        )
    return found


def _compared(project: Project, runs: list[Entry]) -> Comparison:
    """As `elcc table` has it. A whole study also counts the runs that failed."""
    if study := runs[0].study:
        with contextlib.suppress(ElccError):
            whole = Comparison.of_study(project, study)
            theirs = [entry for group in whole.conditions for entry in group.entries.values()]
            if {e.path: e.record for e in theirs} == {e.path.resolve(): e.record for e in runs}:
                return whole
    return Comparison.of_runs(project, runs)


def _name(label: Row) -> str:
    words = [value for key, value in label.items() if key in ("system", "variant")]
    settings = {k: v for k, v in label.items() if k not in ("system", "variant") and v is not None}
    return " ".join([*words, conditions.label(settings)]).strip()


def _summary(compared: Comparison, metrics: list[str]) -> list[Row]:
    rows = compared.for_people(metrics)
    for row, group in zip(rows, compared.conditions, strict=True):
        for metric in metrics:
            if row[metric] and (baseline := _baseline(group, metric)) is not None:
                row[metric] = Beside(row[metric], baseline)
    return [{key: row[key] for key in row if any(other[key] for other in rows)} for row in rows]


def _baseline(group: Condition, metric: str) -> float | None:
    def of(entry: Entry) -> Row:
        own = entry.record["metrics"].get("extended", {}).get(metric, {}).get("baseline")
        return {metric: entry.scores().get("success_scrambled") if metric == "success" else own}

    return conditions.estimate([*map(of, group.entries.values())], metric).mean


def _panel(metric: str, along: str, lines: dict[str, list[Point]]) -> Plot:
    places = [point.x for points in lines.values() for point in points]
    numeric, drawn = not any(isinstance(x, str) for x in places), []
    for colour, (name, points) in enumerate(lines.items()):
        points = sorted(points, key=lambda point: point.x) if numeric else points
        seeds = [(point.x, value) for point in points for value in point.singles]
        xs, means = [point.x for point in points], [point.y for point in points]
        spread = [None if p.high is None or p.low is None else (p.high - p.low) / 2 for p in points]
        drawn += [
            series([x for x, _ in seeds], [y for _, y in seeds], colour=colour, hollow=True),
            series(
                xs, means, "marked" if numeric else "points", name, colour=colour, spread=spread
            ),
        ]
    wide = numeric and min(places) > 0 and max(places) / min(places) >= WIDE
    note = f"{definitions.SHARED[metric]} Rings are seeds, and bars are the means' intervals."
    return plot(metric, along, metric, drawn, "x" * wide, note)
