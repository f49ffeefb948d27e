"""Which work is to be done."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from elcc import records
from elcc.collection import state
from elcc.project.jobs import Job
from elcc.project.project import Project
from elcc.records import outputs


@dataclass
class Task:
    """One process: an `elcc` command line, with a log."""

    name: str
    arguments: list[str]
    log: Path
    seconds: float  # a guess, to start the longest first
    after: str | None = None  # the name of a task that must have succeeded
    reason: str | None = None  # why a corpus that is there is replaced
    error: str | None = field(default=None, compare=False)


def runs_of(
    project: Project, name: str, overrides: dict[str, Any], seeds: int = 1, out: Path | None = None
) -> list[tuple[Job, Path]]:
    """The jobs for consecutive seeds of a variant, each with its folder.

    Only a variant as params.yaml gives it goes into the collection.
    """
    listed, first = project.job(name), project.job(name, overrides)
    runs = []
    for seed in range(first.params["seed"], first.params["seed"] + seeds):
        job = project.job(name, overrides | {"seed": seed})
        plain = project.job(name, overrides | {"seed": listed.params["seed"]})
        settings = "" if plain == listed else f".{plain.fingerprint[:8]}"
        folder = project.runs / f"{name}{settings}.seed-{seed}"
        if out is not None:
            folder = out if seeds == 1 else out / f"seed-{seed}"
        elif job == listed and seeds == 1:
            folder = project.corpora / name
        runs.append((job, folder))
    return runs


def tasks(project: Project, names: list[str], overrides: dict[str, Any], seeds: int) -> list[Task]:
    """The stale work: sources to embed first, then variants, the longest first."""
    logs, embeds, variants = project.work / "logs", dict[str, Task](), []
    options = [f"--set={key}={json.dumps(value)}" for key, value in overrides.items()]
    for name in names:
        runs, log = runs_of(project, name, overrides, seeds), logs / f"{name}.log"
        job = runs[0][0]
        if not all(state.is_trained(project, *run) for run in runs):
            source = job.images["source"] if job.images else None
            after = None
            if source and not state.current_embeddings(project, source):
                after = f"images/{source}"
                embeds[after] = Task(after, ["embed", source], logs / f"_{after}.log", math.inf)
            arguments = ["train", job.system, job.variant, f"--seeds={seeds}", *options]
            # The parent has checked the job; the worker must find the same one.
            arguments += ["--force", "--analyze", f"--expect={job.fingerprint}"]
            built = (runs[0][1] / records.CORPUS).exists()
            reason = state.why_stale(project, *runs[0]) if built else None
            variants.append(Task(name, arguments, log, _guess(project, job), after, reason))
        elif stale := [str(folder) for _, folder in runs if not state.is_analysed(project, folder)]:
            variants.append(Task(name, ["stage", "analyze", *stale], log, 0))
    return [*embeds.values(), *sorted(variants, key=lambda task: -task.seconds)]


def _guess(project: Project, job: Job) -> float:
    """The seconds of the variant's last run; failing that, a guess from its length."""
    last = outputs.recorded(project.corpora / job.name)
    return last.seconds if last else job.params.get("updates", 1000) / 100
