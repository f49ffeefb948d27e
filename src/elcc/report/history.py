"""How a language changed during training, from the analyses of its snapshots."""

import collections
import statistics

from elcc.collection.entries import Entry
from elcc.report import definitions
from elcc.report.plots import Plot, Series, plot, series
from elcc.support import tables

PLOTTED = ("success", "1-gram Entropy", "line_entropy", "message_length", "topsim")
NOTE = "Each point is a snapshot of the language in training, a smaller sample than the corpus."


def rows(entry: Entry) -> list[tables.Row]:
    return entry.record.get("metrics", {}).get("history") or []


def of_groups(groups: dict[str, list[Entry]]) -> list[Plot]:
    """A plot for each score, with a line for each group of runs."""
    plots = []
    for metric in PLOTTED:
        drawn = [_mean(runs, metric, name) for name, runs in groups.items()]
        if metric == "success" and len(groups) == 1:
            own = next(iter(groups.values()))
            drawn.append(_mean(own, "success_scrambled", "scrambled") | {"kind": "dashed"})
        if any(value is not None for line in drawn for value in line["y"]):
            pooled = any(len(runs) > 1 for runs in groups.values())
            means = " Lines are means, at the updates that all seeds have." * pooled
            note = f"{definitions.SHARED[metric]} {NOTE}{means}"
            plots.append(plot(f"History: {metric}", "update", metric, drawn, note=note))
    return plots


def _mean(runs: list[Entry], metric: str, name: str) -> Series:
    values = collections.defaultdict(list)
    for row in (row for run in runs for row in rows(run) if metric in row):
        values[row["update"]].append(row[metric])
    updates = sorted(update for update, found in values.items() if len(found) == len(runs))
    means = [None if None in values[at] else statistics.fmean(values[at]) for at in updates]
    return series(updates, means, "marked", name)
