"""Running jobs: embedding images, training agents, and sampling corpora from them."""

import contextlib
import csv
import dataclasses
import functools
import importlib.metadata
import json
import logging
import platform
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from elcc import records
from elcc.images import datasets
from elcc.project import schemas
from elcc.project.project import Job, Project, digest
from elcc.records import outputs
from elcc.support import device, files, progress
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.engine.loop import Keys
    from elcc.engine.system import System
    from elcc.images.embeddings import Embeddings

log = logging.getLogger(__name__)

NEAR_CHANCE = 0.1  # of the way from chance to perfect play


def embedding_is_current(project: Project, name: str) -> bool:
    record = records.read_record(project.embeddings / name, ("source.json",))
    return record is not None and record.get("fingerprint") == source_fingerprint(project, name)


def source_fingerprint(project: Project, name: str) -> str:
    return digest(project.source(name))


def embed(project: Project, name: str, device_name: str | None = None) -> None:
    fingerprint = source_fingerprint(project, name)
    device.start(device_name or project.params.device)
    from elcc.images.embed import embed

    busy = f"Another process is embedding {name}."
    with outputs.exclusive(project.work / f"embed-{name}.lock", busy), progress.bar(name) as report:
        source = project.params.images[name]
        embed(name, source, project.root, project.embeddings / name, report, fingerprint)


def _images(project: Project, params: dict[str, Any]) -> "Embeddings | None":
    from elcc.images.embeddings import Embeddings

    if not (name := params.get("images")):
        return None
    if not embedding_is_current(project, name):
        embed(project, name, "auto")
    return Embeddings(project.embeddings / name)


@functools.cache
def _traced(kind: type) -> type:
    from elcc.engine.system import trace_floats

    trace_floats(kind)
    return kind


def game_of(project: Project, system: str, params: dict[str, Any]) -> "System":
    kind = _traced(project.module(system, "settings").Settings)
    return project.module(system, "system").Game(schemas.convert(params, kind, system))


def train(
    project: Project,
    runs: Sequence[tuple[Job, Path]],
    device_name: str | None = None,
    force: bool = False,
) -> list[dict[str, Any]]:
    """Train seeds of one variant, each into its folder, and return their records."""
    for job, folder in runs:
        if not force:
            outputs.refuse_overwrite(folder, job.fingerprint)
    if runs[0][0].command:
        from elcc.pipeline import external

        return [_finished(external.run(project, job, folder)) for job, folder in runs]

    started, jobs = time.monotonic(), [job for job, _ in runs]
    used = device.start(device_name or project.params.device)
    from elcc.engine import loop, storage

    with contextlib.ExitStack() as stack:
        # Taken first, so that a folder that cannot be written costs no training.
        stagings = [stack.enter_context(outputs.staged(folder)) for _, folder in runs]
        games = [game_of(project, job.system, job.params) for job in jobs]
        images = _images(project, jobs[0].params)
        world, source = games[0].world(images), images.record if images else None
        identity = digest([[job.fingerprint for job in jobs], source, used, versions()])
        checkpoint = (
            project.work / "checkpoints" / f"{identity}-{digest(str(runs[0][1].resolve()))}"
        )
        with progress.bar(jobs[0].name) as report:
            results = loop.train(games, world, checkpoint, report)
        finished = []
        for job, game, result, staging in zip(jobs, games, results, stagings, strict=True):
            storage.save_agents(staging / records.AGENTS, result.agents)
            with (staging / records.CURVES).open("w", newline="") as file:
                rows = zip(
                    *(curve.round(6).tolist() for curve in result.curves.values()), strict=True
                )
                csv.writer(file, lineterminator="\n").writerows([result.curves, *rows])
            keys = loop.keys(game.settings.seed)
            spoken = _speak(game, result.agents, world, staging, keys, None, game.greedy)
            record = new_record(job) | {"images": source} | spoken | {"device": used}
            finished.append(record | {"versions": versions()})
        for record, staging in zip(finished, stagings, strict=True):
            record["seconds"] = round((time.monotonic() - started) / len(runs), 1)
            files.write_json(staging / records.RUN, _finished(record))
    checkpoint.unlink(missing_ok=True)
    return finished


def new_record(job: Job) -> dict[str, Any]:
    fields = {k: v for k, v in dataclasses.asdict(job).items() if k not in ("images", "command")}
    return {"format": records.FORMAT, **fields, "fingerprint": job.fingerprint}


def _speak(
    game: "System",
    agents: Any,
    world: Any,
    staging: Path,
    keys: "Keys",
    lines: int | None,
    greedy: bool,
) -> dict[str, Any]:
    """Write the corpus, and give what its record says of it."""
    import jax

    from elcc.corpus.writer import write_corpus

    # As arrays, the traced settings compile nothing anew.
    game, agents = jax.device_put((game, agents))
    scores = game.evaluate(agents, keys.evaluation, world, greedy)
    written = write_corpus(staging, game.corpus(agents, keys.corpus, world, lines, greedy))
    return {
        "channel": msgspec.to_builtins(game.channel()),
        "decoding": "greedy" if greedy else "sampled",
        "lines": written,
        "corpus_sha256": outputs.file_digest(staging / records.CORPUS),
        "metrics": {"system": {name: round(float(v), 6) + 0.0 for name, v in scores.items()}},
    }


def with_verdict(record: dict[str, Any]) -> dict[str, Any]:
    """Mark the record if its agents hardly do better than chance."""
    scores = record["metrics"]["system"]
    if (chance := scores.get("chance")) is not None:
        record["near_chance"] = scores["success"] < chance + NEAR_CHANCE * (1 - chance)
    return record


def _finished(record: dict[str, Any]) -> dict[str, Any]:
    if with_verdict(record).get("near_chance"):
        scores = record["metrics"]["system"]
        log.warning(
            "%s/%s ended near chance (success %.3f, chance %.3f): its corpus is hardly a language.",
            *(record["system"], record["variant"], scores["success"], scores["chance"]),
        )
    return record


@functools.cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in ("elcc", "jax", "equinox", "optax", "numpy"):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            found[package] = importlib.metadata.version(package)
    return found


def sample(
    project: Project,
    source: Path,
    out: Path,
    lines: int | None = None,
    greedy: bool = False,
    seed: int = 0,
    force: bool = False,
) -> dict[str, Any]:
    """Draw a new corpus from the agents saved in `source`."""
    run = records.read_record(source, (records.RUN,))
    if run is None:
        raise ElccError(f"{source} is not a run: it has no {records.RUN}.")
    schemas.convert(run, schemas.Run, str(source / records.RUN))
    if project.system(run["system"]).command:
        raise ElccError(f"{run['system']} is an external system, whose agents elcc cannot run.")
    if not (source / records.AGENTS).exists():
        raise ElccError(records.missing(source / records.AGENTS))
    if out.resolve() == source.resolve():
        raise ElccError("Choose an --out other than the run itself, whose corpus would be lost.")
    drawn = {"from": run["fingerprint"], "seed": seed}
    fingerprint = digest([drawn, lines, greedy])
    if not force:
        outputs.refuse_overwrite(out, fingerprint)
    started, used = time.monotonic(), device.start(project.params.device)
    from elcc.engine import loop, storage

    game, images = game_of(project, run["system"], run["params"]), _images(project, run["params"])
    if images and images.record["fingerprint"] != run["images"]["fingerprint"]:
        raise ElccError(f"The source {images.name} has changed since these agents were trained.")
    agents = storage.load_agents(source / records.AGENTS, loop.untrained(game))
    keys = loop.keys(-1 - seed)  # no training run has these, so the games are new
    with outputs.staged(out) as staging:
        record = run | _speak(game, agents, game.world(images), staging, keys, lines, greedy)
        for name in (records.AGENTS, records.CURVES):
            shutil.copyfile(source / name, staging / name)
        record |= {"fingerprint": fingerprint, "sample": drawn, "device": used}
        record |= {"versions": versions(), "seconds": round(time.monotonic() - started, 1)}
        files.write_json(staging / records.RUN, _finished(record))
    return record


def resolve(project: Project) -> None:
    """Write each variant's job and each source's settings, for DVC's stages to depend on."""
    datasets.check_listed(project)
    wanted = {f"{name}.json": dataclasses.asdict(project.job(name)) for name in project.variants}
    wanted |= {f"_images/{name}.json": project.source(name) for name in project.params.images}
    for path in project.configs.glob("*/*"):
        if path.relative_to(project.configs).as_posix() not in wanted:
            path.unlink()
    for name, content in wanted.items():
        path, text = project.configs / name, json.dumps(content, indent=2)
        if not path.exists() or path.read_text() != text:
            files.write(path, text)
