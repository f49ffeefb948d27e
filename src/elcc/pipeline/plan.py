"""Which work is to be done."""

import collections
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from elcc import records
from elcc.collection import state
from elcc.project.jobs import Job
from elcc.project.project import Project
from elcc.project.studies import Planned
from elcc.records import outputs

MOST_IN_A_TASK = 100  # runs, which must fit on a command line


@dataclass
class Task:
    """One process: an `elcc` command line, with a log."""

    name: str
    arguments: list[str]
    log: Path
    seconds: float  # a guess, to start the longest first
    after: str | None = None  # the name of a task that must have succeeded
    reason: str | None = None  # why a corpus that is there is replaced
    runs: int = 1
    error: str | None = field(default=None, compare=False)


def tasks(project: Project, runs: Sequence[Planned], workers: int = 1) -> list[Task]:
    """The stale work: sources to embed first, then runs, the longest first.

    A process takes several seeds of a condition, and so compiles once for them all; but seeds
    are spread as far as it takes to keep so many workers busy.
    """
    stale, embeds, found = collections.defaultdict(list), dict[str, Task](), []
    untrained = {r.folder for r in runs if not state.is_trained(project, r.job, r.folder)}
    for run in runs:
        if run.folder in untrained or not state.is_analysed(project, run.folder):
            stale[run.condition].append(run)
    parts = 1
    while len(stale) * parts % workers and len(stale) * parts < 4 * workers:
        parts += 1
    for condition, seeds in stale.items():
        count = min(len(seeds), max(parts, math.ceil(len(seeds) / MOST_IN_A_TASK)))
        for n in range(count):
            own = seeds[len(seeds) * n // count : len(seeds) * (n + 1) // count]
            task = _task(project, condition, own, [r for r in own if r.folder in untrained])
            if task.after:
                arguments = ["embed", task.after.partition("/")[2]]
                log = project.work / "logs" / f"_{task.after}.log"
                embeds[task.after] = Task(task.after, arguments, log, math.inf)
            found.append(task)
    return [*embeds.values(), *sorted(found, key=lambda task: -task.seconds)]


def _task(project: Project, name: str, runs: list[Planned], untrained: list[Planned]) -> Task:
    job = runs[0].job
    if not runs[0].folder.is_relative_to(project.corpora):
        ends = dict.fromkeys(str(run.job.params["seed"]) for run in (runs[0], runs[-1]))
        name = f"{name}.seed-{'-to-'.join(ends)}"
    # With the fingerprint, the worker can tell that it has found the same job.
    orders = [
        json.dumps([r.overrides, str(r.folder.relative_to(project.root)), r.job.fingerprint])
        for r in runs
    ]
    log, seconds = project.work / "logs" / f"{name}.log", _guess(project, job) * len(untrained)
    task = Task(name, ["stage", "work", job.name, *orders], log, seconds, runs=len(untrained))
    if untrained and job.images and not state.current_embeddings(project, job.images["source"]):
        task.after = f"images/{job.images['source']}"
    if built := next((r for r in untrained if (r.folder / records.CORPUS).exists()), None):
        task.reason = state.why_stale(project, built.job, built.folder)
    return task


def _guess(project: Project, job: Job) -> float:
    """The seconds of the variant's last run; failing that, a guess from its length."""
    last = outputs.recorded(project.corpora / job.name)
    return last.seconds if last else job.params.get("updates", 1000) / 100


def rename_kept(project: Project, study: str, runs: Sequence[Planned]) -> int:
    """A setting new to a study lengthens its folders' names, so move the runs that still belong.

    Returns how many runs in its folder do not.
    """
    wanted = {run.folder for run in runs}
    places = {run.job.fingerprint: run.folder for run in runs if not run.folder.exists()}
    others = 0
    for path in list((project.study_runs / study).glob(f"*/*/{records.RUN}")):
        if path.parent not in wanted and (record := outputs.recorded(path.parent)):
            if place := places.pop(record.fingerprint, None):
                path.parent.rename(place)
            else:
                others += 1
    return others
