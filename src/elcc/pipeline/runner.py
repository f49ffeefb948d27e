"""Running jobs: training agents, and sampling corpora from them."""

import contextlib
import functools
import importlib.metadata
import logging
import platform
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from elcc import records
from elcc.pipeline import embedding
from elcc.project.jobs import Job, digest
from elcc.project.project import Project
from elcc.records import documents, outputs, run, verdict
from elcc.records.run import Drawn, Metrics, Recipe, Run
from elcc.support import device, hardware, progress, shapes
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.engine.running import Spoken
    from elcc.engine.system import System

log = logging.getLogger(__name__)
MOST_TOGETHER = 32  # seeds
_NOT_SIZES = ("seed", "updates", "snapshots")
Runs = Sequence[tuple[Job, Path]]


def game_of(project: Project, system: str, recipe: Recipe, params: dict[str, Any]) -> "System":
    from elcc.engine import running

    settings = shapes.convert(params, project.settings_type(system, recipe), system)
    return running.game_of(project.recipe_module(system, recipe, "system").Game, settings)


def batches(project: Project, runs: Runs, device_name: str | None = None) -> list[Runs]:
    """Seeds train as one program on a GPU. On a CPU that gains less than its compiling costs."""
    size = 1
    if (
        runs
        and not runs[0][0].command
        and device.start(device_name or project.params.device) != "cpu"
    ):
        size = MOST_TOGETHER
    return [runs[first : first + size] for first in range(0, len(runs), size)]


def train(
    project: Project,
    runs: Runs,
    device_name: str | None = None,
    force: bool = False,
) -> list[Run]:
    """Train seeds of one variant as one program, each into its folder, and return their records."""
    for job, folder in runs:
        if not force:
            outputs.check_replaceable(folder, job.fingerprint)
    earlier = [outputs.recorded(folder) for _, folder in runs]
    if runs[0][0].command:
        from elcc.pipeline import external

        finished = [external.run_command(project, job, folder) for job, folder in runs]
    else:
        with _within_memory():
            finished = _train(project, runs, device_name or project.params.device)
    for record, before in zip(finished, earlier, strict=True):
        _warn(record, before)
    return finished


def _train(project: Project, runs: Runs, device_name: str) -> list[Run]:
    started, jobs = time.monotonic(), [job for job, _ in runs]
    began, machine = run.now(), _machine(device.start(device_name))
    from elcc.engine import footprint, loop, running

    with contextlib.ExitStack() as stack:
        # Taken first, so that a folder that cannot be written costs no training.
        stagings = [stack.enter_context(outputs.staged(folder)) for _, folder in runs]
        games = [game_of(project, job.system, job.recipe, job.params) for job in jobs]
        images = embedding.embeddings(project, jobs[0].params)
        world, source = games[0].world(images), images.record if images else None
        if not _has_been_trained(project, jobs[0]) or len(jobs) > 1:
            footprint.check(games[0], world, len(jobs))
        identity = digest([[job.fingerprint for job in jobs], source, machine])
        place = digest(str(runs[0][1].resolve()))
        checkpoint = project.work / "checkpoints" / f"{identity}-{place}"
        with progress.bar(jobs[0].name) as report:
            results = loop.train(games, world, checkpoint, report)
        outcomes = [
            _outcome(game, running.finish(game, result, world, staging))
            for game, result, staging in zip(games, results, stagings, strict=True)
        ]
        seconds = round((time.monotonic() - started) / len(runs), 1)
        facts = {"images": source, "started": began, "seconds": seconds, **machine}
        finished = [
            run.write(staging, job.record(**outcome, **facts))
            for job, outcome, staging in zip(jobs, outcomes, stagings, strict=True)
        ]
    checkpoint.unlink(missing_ok=True)
    return finished


def _has_been_trained(project: Project, job: Job) -> bool:
    """At these sizes: the collection has a record of the variant, with no smaller count."""
    last = outputs.recorded(project.corpora / job.name)
    sizes = {key: value for key, value in job.params.items() if type(value) is int}
    sizes = {key: value for key, value in sizes.items() if key not in _NOT_SIZES}
    return bool(last and all(value <= (last.params.get(key) or 0) for key, value in sizes.items()))


@contextlib.contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, OverflowError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not re.search(
            "RESOURCE_EX|Out of memory", str(error)
        ):
            raise
        raise ElccError(
            f"These settings need more memory than there is: {hardware.memory() / 1e9:,.1f} GB, or "
            "that of the GPU. Make the networks, the channel or the batch smaller."
        ) from None


def stored(project: Project, source: Path) -> tuple[Run, "System", Any]:
    """A run's record, game and world. Its agents are there, and are the recorded ones."""
    record = run.read(source)
    if record is None:
        raise ElccError(f"{source} is not a run: it has no {records.RUN}.")
    if project.system(record.system).command:
        raise ElccError(f"{record.system} is an external system, whose agents elcc cannot run.")
    if not (source / records.AGENTS).exists():
        raise ElccError(documents.missing(source / records.AGENTS))
    documents.check_files(source, records.AGENTS)
    device.start(project.params.device)
    recipe = project.recipe(record.system, record.recipe)
    game = game_of(project, record.system, recipe, record.params)
    return record, game, game.world(embedding.as_trained_on(project, record))


def sample(
    project: Project,
    source: Path,
    out: Path,
    lines: int | None = None,
    greedy: bool = False,
    seed: int = 0,
    force: bool = False,
) -> Run:
    """Draw a new corpus from the agents saved in `source`."""
    if out.resolve() == source.resolve():
        raise ElccError("Choose an --out other than the run itself, whose corpus would be lost.")
    started, began = time.monotonic(), run.now()
    parent, game, world = stored(project, source)
    documents.check_files(source, records.CURVES, records.SNAPSHOTS)
    drawn = Drawn(parent.fingerprint, seed)
    fingerprint = digest([msgspec.to_builtins(drawn), lines, greedy])
    if not force:
        outputs.check_replaceable(out, fingerprint)
    machine = _machine(device.start(project.params.device))
    from elcc.corpus import snapshots
    from elcc.engine import running

    recipe = project.recipe(parent.system, parent.recipe)
    with _within_memory(), outputs.staged(out) as staging:
        spoken = running.sample(game, source / records.AGENTS, world, staging, seed, lines, greedy)
        for name in (records.AGENTS, records.CURVES):
            shutil.copyfile(source / name, staging / name)
        if (source / records.SNAPSHOTS).exists():
            shutil.copyfile(source / records.SNAPSHOTS, staging / records.SNAPSHOTS)
        else:
            snapshots.write(staging / records.SNAPSHOTS)
        changes = {"recipe": recipe, "fingerprint": fingerprint, "sample": drawn}
        changes |= {"started": began, "seconds": round(time.monotonic() - started, 1)}
        changes |= _outcome(game, spoken) | machine
        record = run.write(staging, msgspec.structs.replace(parent, **changes))
    _warn(record, None)
    return record


def _outcome(game: "System", spoken: "Spoken") -> dict[str, Any]:
    return {
        "channel": game.channel(),
        "decoding": "greedy" if spoken.greedy else "sampled",
        "lines": spoken.lines,
        "metrics": Metrics(spoken.scores),
        **verdict.flags(spoken.scores, game.progress(spoken.scores), game.solved_at),
    }


def _machine(used: str) -> dict[str, Any]:
    processor = hardware.processor() if used == "cpu" else used
    return {"device": used, "processor": processor, "versions": _versions()}


@functools.cache
def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in ("elcc", "jax", "equinox", "optax", "numpy"):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            found[package] = importlib.metadata.version(package)
    return found


def _warn(record: Run, before: Run | None) -> None:
    if record.flags:
        shown = [key for key in run.Success.__struct_fields__ if key in record.scores]
        log.warning(
            "%s, seed %s, %s (%s).",
            *(record.name, record.params.get("seed")),
            "; it ".join(run.FLAGS[flag] for flag in record.flags),
            ", ".join(f"{key} {record.scores[key]:.3f}" for key in shown),
        )
    same_job = before and before.fingerprint == record.fingerprint
    if before and same_job and before.corpus_sha256 != record.corpus_sha256:
        log.warning(
            "%s is another language than the one that was recorded here, which was trained on "
            "%s. A seed gives the same bytes only on one kind of processor, with the same "
            "versions; this is %s. Its statistics will differ too.",
            *(record.name, before.processor, record.processor),
        )
