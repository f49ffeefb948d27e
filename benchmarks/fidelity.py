"""Write the tables of results into the docs and the systems' READMEs, from the records.

    dvc repro && elcc build --set recipe=tuned
    elcc build VARIANT... --seed 1001 --seeds 3
    python benchmarks/fidelity.py

A table stands between `<!-- NAME ARGUMENT... -->` and `<!-- end -->`; NAME is a function here.
"""

import collections
import re
import shlex
import shutil
import statistics
import tempfile
from pathlib import Path

from elcc.collection import fidelity, finding, paper
from elcc.collection.comparison import Comparison
from elcc.project.project import Project
from elcc.project.sources import BUILT_IN
from elcc.records import documents
from elcc.support import tables

PROJECT = Project()
UNTUNED_SEEDS = range(1001, 1004)
# Of the systems that ELCC lacks. Their READMEs give the sources.
QUOTED = {
    "anti-efficient/standard": {"length": 29.4},
    "anti-efficient/length-cost": {"length": 7.22},
    "ease-of-teaching/no-reset": {"success": 0.97, "topsim": 0.51},
    "ease-of-teaching/reset": {"success": 0.97, "topsim": 0.59},
    "ease-of-teaching/2-listeners_no-reset": {"topsim": 0.53},
    "ease-of-teaching/2-listeners_staggered": {"topsim": 0.57},
    "ease-of-teaching/10-listeners_staggered": {"topsim": 0.56},
    "ease-of-teaching/10-listeners_simultaneous": {"topsim": 0.59},
    "task-and-talk/overcomplete": {"success_held_out": 0.256, "one_right_held_out": 0.795},
    "task-and-talk/attribute-value": {"success_held_out": 0.385, "one_right_held_out": 0.884},
    "task-and-talk/memoryless-minimal": {"success_held_out": 0.744, "one_right_held_out": 0.949},
}


def runs(recipe: str) -> list:
    """Each variant's run with this recipe and with the settings of params.yaml, if it has one."""
    jobs = {name: PROJECT.job(name, {"recipe": recipe}) for name in PROJECT.variants}
    found = {
        entry.run.name: entry
        for entry in finding.of_project(PROJECT)
        if entry.run and entry.run.name in jobs and entry.run.sample is None
        if entry.run.recipe == recipe
        if entry.run.params.items() <= jobs[entry.run.name].params.items()
    }
    return [found[name] for name in jobs if name in found]


def families() -> list[dict]:
    groups, tuned = collections.defaultdict(list), runs("tuned")
    if not tuned:
        return []
    for row in fidelity.rows([*runs("original"), *tuned]):
        groups[row["family"], row["recipe"]].append(row)
    summary = []
    for (family, recipe), rows in sorted(groups.items()):
        inside = sum(row["verdict"] == fidelity.IN_RANGE for row in rows)
        line = {"Family": family, "Recipe": recipe, "In range": f"{inside} of {len(rows)}"}
        line["EoS flags as published"] = sum(row["EoS flags as published"] for row in rows)
        for key, heading in zip(fidelity.JUDGED, ("1-gram", "Conditional"), strict=True):
            ours, theirs = [r[key] for r in rows], (rows[0][f"{key} {n}"] for n in ("from", "to"))
            line[heading] = "{:.2f} to {:.2f} ({:.2f} to {:.2f})".format(
                min(ours), max(ours), *theirs
            )
        summary.append(line | {"Median success": statistics.median(r["success"] for r in rows)})
    return summary


def exceptions() -> list[dict]:
    rows = fidelity.rows(runs("original"))
    shown = "corpus", "verdict", "warning", "success", *fidelity.JUDGED
    return [
        {key: row[key] for key in shown}
        for row in rows
        if row["verdict"] != fidelity.IN_RANGE or row["warning"]
    ]


def untuned() -> list[dict]:
    """The runs that differ from a variant of the collection in having one of these seeds."""
    groups = collections.defaultdict(list)
    for entry in finding.of_project(PROJECT):
        run = entry.run
        if run and run.name in PROJECT.variants and run.params["seed"] in UNTUNED_SEEDS:
            job = PROJECT.job(run.name, {"seed": run.params["seed"]})
            groups[run.name] += [entry] * (run.fingerprint == job.fingerprint)
    summary = []
    for name in (name for name in PROJECT.variants if groups[name]):
        rows, count = fidelity.rows(groups[name]), len(groups[name])
        counts = {
            "In range": sum(row["verdict"] == fidelity.IN_RANGE for row in rows),
            "Live channel": sum(not entry.run.dead_channel for entry in groups[name]),
            "Solved": sum(not entry.run.unsolved for entry in groups[name]),
        }
        line = {"Variant": f"`{name}`"} | {key: f"{n} of {count}" for key, n in counts.items()}
        for key, heading in zip(fidelity.JUDGED, ("1-gram", "Conditional"), strict=True):
            line[heading] = ", ".join(f"{row[key]:.2f}" for row in rows)
        summary.append(line)
    return summary


def results(system: str, *columns: str) -> list[dict]:
    """Scores, and statistics with the published ones in brackets."""
    rows = []
    for entry in (entry for entry in runs("original") if entry.system == system):
        ours, theirs = documents.statistics_in(entry.record), paper.published_statistics()
        row = {"Variant": f"`{entry.variant}`"}
        for key in columns:
            if key == "topsim":
                value = entry.record["metrics"]["extended"]["topsim"]["value"]
                row[key] = beside_quoted(tables.cell(value), entry.run.name, key)
            elif key in ours:
                pair = ours[key], theirs[entry.counterpart][key]
                row[key] = "{} ({})".format(*(f"{n:,.{2 * (type(n) is float)}f}" for n in pair))
            else:
                row[f"`{key}`"] = entry.run.scores[key]
        rows.append(row)
    return rows


def beside_quoted(cell: str, variant: str, metric: str) -> str:
    quoted = QUOTED.get(variant, {}).get(metric)
    return f"{cell} ({quoted})" if quoted else cell


def study(name: str, *metrics: str) -> list[dict]:
    """A study of variants, whose figure this also draws."""
    if not (PROJECT.study_runs / name).is_dir():
        return []
    found, rows = Comparison.of_study(PROJECT, name), {}
    with tempfile.TemporaryDirectory() as folder:
        found.plot(Path(folder, "figure.png"), metrics, "variant")
        shutil.copy(Path(folder, "figure.png"), PROJECT.home / f"docs/findings/{name}.png")
    for condition, row in zip(found.conditions, found.for_people(metrics), strict=True):
        variant = f"{condition.system}/{condition.variant}"
        cells = {f"`{key}`": beside_quoted(row[key], variant, key) for key in metrics}
        counts = {"Seeds": row["seeds"], "Unsolved": row["unsolved"]}
        rows[variant] = {"Variant": f"`{condition.variant}`", **counts, **cells}
    return [rows[variant] for variant in PROJECT.variants if variant in rows]


def sources(name: str) -> list[dict]:
    """The runs on a source of real photographs, with those on the built-in one in brackets."""
    built_in, rows = {entry.run.name: entry for entry in runs("original")}, []
    for entry in finding.of_project(PROJECT):
        if entry.run and entry.run.params.get("images") == name:
            pair = entry, built_in[entry.run.name.replace(name, BUILT_IN)]
            ours, theirs = (fidelity.row(one) for one in pair)
            keys = "success", *fidelity.JUDGED
            cells = {key: f"{ours[key]:.2f} ({theirs[key]:.2f})" for key in keys}
            rows.append({"Variant": f"`{entry.run.name}`", **cells, "Verdict": ours["verdict"]})
    return rows


def costs() -> list[dict]:
    seconds = collections.defaultdict(list)
    for entry in runs("original"):
        seconds[entry.system].append(entry.run.seconds)
    measures = {"Least": min, "Median": statistics.median, "Most": max, "All variants": sum}
    return [
        {"System": f"`{system}`"} | {name: round(of(spent)) for name, of in measures.items()}
        for system, spent in seconds.items()
    ]


def markdown(marked: re.Match) -> str:
    name, *arguments = shlex.split(marked[1])
    makers = families, exceptions, untuned, results, study, sources, costs
    rows = {maker.__name__: maker for maker in makers}[name](*arguments)
    if not rows:  # its runs are not built here
        return marked[0]
    names = tables.columns(rows)
    lines = [names, ["---"] * len(names), *([tables.cell(row[n]) for n in names] for row in rows)]
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"<!-- {marked[1]} -->\n\n{body}\n<!-- end -->"


if __name__ == "__main__":
    for page in (*PROJECT.home.glob("docs/*.md"), *PROJECT.home.glob("ecs/*/README.md")):
        page.write_text(
            re.sub(r"<!-- (.*?) -->.*?<!-- end -->", markdown, page.read_text(), flags=re.S)
        )
