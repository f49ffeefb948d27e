"""The paper's tables for a set of corpora."""

import collections
import logging
from pathlib import Path

import msgspec
import numpy as np

from elcc.collection import conditions, finding, state
from elcc.collection.entries import Entry
from elcc.project.project import Project
from elcc.support import files, tables, threads
from elcc.support.tables import Row

HEADLINES = ("success", "success_scrambled", "Unique Lines", "2-gram Entropy", "topsim")


def taxonomy(project: Project) -> list[Row]:
    """Table 1."""
    counts = collections.Counter(name.partition("/")[0] for name in project.variants)
    return [
        {"system": name, **msgspec.structs.asdict(metadata.system), "corpora": counts[name]}
        | {"addition": metadata.addition}
        for name, metadata in project.systems.items()
    ]


def five_numbers(rows: list[Row]) -> list[Row]:
    """Table 2: the quartiles of each metric over the corpora that have it."""
    summary = []
    for name in tables.columns(rows):
        values = [row[name] for row in rows if type(row.get(name)) in (int, float)]
        if values:
            quartiles = np.percentile(values, [0, 25, 50, 75, 100]).tolist()
            named = zip(("min", "25%", "50%", "75%", "max"), quartiles, strict=True)
            summary.append({"metric": name, **dict(named), "corpora": len(values)})
    return summary


def listed(project: Project, problems: list[str] | None = None) -> list[Entry]:
    """The built corpora of the variants in params.yaml."""
    entries = (Entry(project.corpora / name, name) for name in project.variants)
    return [entry for entry in finding.readable(entries, problems) if entry.record]


def write(project: Project, out: Path) -> None:
    """The tables of all systems, and under paper/ those of the ELCC paper's alone."""
    every = [entry.row() for entry in listed(project)]
    for folder, systems in ((out, project.systems), (out / "paper", project.group("paper"))):
        rows = [row for row in every if row["system"] in systems]
        kinds = [row for row in taxonomy(project) if row["system"] in systems]
        content = {"taxonomy": kinds, "five-numbers": five_numbers(rows), "corpora": rows}
        for name, table in content.items():
            files.write(folder / f"{name}.csv", tables.as_csv(table))


def overview(project: Project, names: list[str]) -> list[Row]:
    """What `elcc list` shows: the state of each variant, and then every other corpus at hand."""
    unreadable, rows = list[str](), []
    entries = {entry.name: entry for entry in finding.of_project(project, unreadable)}
    for problem in unreadable:
        logging.getLogger("elcc").warning(problem)
    settings = dict(zip(entries, conditions.differing([*entries.values()]), strict=True))
    chosen = project.matching(names, dict.fromkeys([*project.variants, *entries]))
    damages = threads.in_threads(_damage, map(entries.get, chosen))
    for name, damage in zip(chosen, damages, strict=True):
        entry, status, reason = entries.get(name), "not built", None
        if entry is not None:
            status = entry.origin if entry.is_present else "recorded"
        if entry is not None and entry.is_present and name in project.variants:
            reason = state.why_stale(project, project.job(name), entry.path)
            status = "stale" if reason else "built"
        if damage:
            status, reason = "damaged", damage
        row = (entry.row() if entry else {}) | {"why": reason}
        row["settings"] = conditions.label(settings.get(name, {})) or None
        shown = ("recipe", "settings", *HEADLINES, "warning", "why")
        rows.append({"corpus": name, "state": status, **{key: row.get(key) for key in shown}})
    return rows


def _damage(entry: Entry | None) -> str | None:
    if entry and entry.is_present and entry.run:
        return state.why_damaged(entry.path, entry.run)
    return None
