"""Runs that differ in the seed alone, what tells such groups apart, and their statistics."""

import collections
import json
import os
import statistics
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from elcc.collection.entries import Entry
from elcc.project.jobs import Job, digest
from elcc.records.run import FLAGS, Run
from elcc.support import tables
from elcc.support.tables import Row

CONFIDENCE = 0.95
Source = Run | Job


def _facts(run: Source) -> Row:
    """All that decides a run, but for its variant's name."""
    images = run.images or {}
    if isinstance(run, Job):
        code = digest([digest(run.sources), images and digest(images)])
    else:
        code = digest([run.code, images.get("fingerprint", {})])
    own = {"system": run.system, "recipe": run.recipe, "scale": run.scale, "code": code[:8]}
    return run.params | own


def _varying(facts: Sequence[Row], groups: Sequence[Hashable]) -> set[str]:
    """The keys that have several values within a group."""
    values = collections.defaultdict(set)
    for row, group in zip(facts, groups, strict=True):
        for key, value in row.items():
            values[group, key].add(json.dumps(value, sort_keys=True))
    return {key for (_, key), seen in values.items() if len(seen) > 1}


def settings_apart(runs: Sequence[Source], by_name: bool, also: Collection[str] = ()) -> list[Row]:
    """For each run, the settings that differ among these, the seed included.

    What follows from the system, the recipe or the scale is left out, unless it is in `also`;
    so is what follows from the variant, if runs are shown `by_name`.
    """
    facts = [_facts(run) for run in runs]
    named = [run.name if by_name else run.system for run in runs]
    keys = _varying(facts, named) & {"recipe", "scale", *also}
    keys |= _varying(facts, [(n, r.recipe, r.scale) for n, r in zip(named, runs, strict=True)])
    order = ["recipe", "scale", *also, *tables.columns(facts)]
    chosen = sorted(keys, key=lambda key: (key == "seed", order.index(key)))
    return [{key: row[key] for key in chosen if key in row} for row in facts]


def differing(entries: Sequence[Entry]) -> list[Row]:
    """For each entry, the settings that tell it from the other runs of its variant."""
    places = collections.defaultdict(list)
    for place, entry in enumerate(entries):
        if entry.run:
            places[entry.run.name].append((place, entry.run))
    found: list[Row] = [{} for _ in entries]
    for group in places.values():
        apart = settings_apart([run for _, run in group], by_name=True)
        for (place, _), settings in zip(group, apart, strict=True):
            found[place] = settings
    return found


def shown(value: Any) -> str:
    """A setting as `--set` takes it, with every digit."""
    return value if isinstance(value, str) else json.dumps(value)


def label(settings: Row) -> str:
    return " ".join(f"{key}={shown(value)}" for key, value in settings.items())


class Estimate(NamedTuple):
    values: list[float]
    mean: float | None = None
    sd: float | None = None
    low: float | None = None
    high: float | None = None

    @staticmethod
    def of(values: list[float]) -> "Estimate":
        """With Student's interval for the mean, where there are two values or more."""
        if len(values) < 2:
            return Estimate(values, *map(float, values))
        from scipy.special import stdtrit

        mean, sd = statistics.fmean(values), float(statistics.stdev(values))
        half = float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2)) * sd / len(values) ** 0.5
        return Estimate(values, mean, sd, mean - half, mean + half)


@dataclass
class Condition:
    system: str
    variants: list[str]
    settings: Row
    entries: dict[Any, Entry] = field(default_factory=dict)  # by seed
    failed: int = 0  # runs that ended in an error, and so have no corpus

    @property
    def variant(self) -> str:
        """Variants that differ in the seed alone are pooled, with * where their names differ."""
        if len(self.variants) == 1:
            return self.variants[0]
        start = os.path.commonprefix(self.variants)  # noqa: RUF071
        end = os.path.commonprefix([name[len(start) :][::-1] for name in self.variants])  # noqa: RUF071
        return f"{start}*{end[::-1]}"

    def counts(self) -> Row:
        flags = [flag for e in self.entries.values() if e.run for flag in e.run.flags]
        return {"failed": self.failed} | {flag: flags.count(flag) for flag in reversed(FLAGS)}

    def rows(self, working_only: bool = False) -> list[Row]:
        rows = [_results(entry) | {"seed": seed} for seed, entry in self.entries.items()]
        return [row for row in rows if not (working_only and row["warning"])]


def _results(entry: Entry) -> Row:
    row = entry.row()
    return row | {name: score for name, score in entry.scores().items() if name not in row}


def grouped(
    entries: Sequence[Entry], failed: Sequence[Job] = (), also: Collection[str] = ()
) -> list[Condition]:
    """A seed counts once in its condition. Samples and other people's corpora are in none."""
    trained = [(entry.run, entry) for entry in entries if entry.run and not entry.run.sample]
    pairs: list[tuple[Source, Entry | None]] = [*trained, *((job, None) for job in failed)]
    runs = [run for run, _ in pairs]
    apart = settings_apart(runs, len({run.system for run in runs}) > 1, also)
    found: dict[str, Condition] = {}
    for (run, entry), settings in zip(pairs, apart, strict=True):
        settings.pop("seed", None)
        key = digest(_facts(run) | {"seed": None})
        condition = found.setdefault(key, Condition(run.system, [], settings))
        if run.variant not in condition.variants:
            condition.variants.append(run.variant)
        if entry is None:
            condition.failed += 1
        else:
            condition.entries.setdefault(run.params.get("seed"), entry)
    return sorted(found.values(), key=_in_order)


def _in_order(condition: Condition) -> list:
    values = condition.settings.values()
    numbered = [(0, v, "") if isinstance(v, int | float) else (1, 0, shown(v)) for v in values]
    return [condition.system, numbered, condition.variant]


def metrics_in(rows: Sequence[Row]) -> list[str]:
    """The columns of runs' rows that hold numbers, or would where they were defined."""
    names = (name for name in tables.columns(rows) if name != "seed")
    return [n for n in names if not any(type(row.get(n)) in (str, bool) for row in rows)]


def estimate(rows: Sequence[Row], metric: str) -> Estimate:
    return Estimate.of([row[metric] for row in rows if row.get(metric) is not None])
