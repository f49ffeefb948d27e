"""Bringing MLflow up to date from the files. Nothing else writes to it."""

import math
import re
import time
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock

from elcc.collection import finding
from elcc.collection.entries import Entry
from elcc.project.jobs import digest
from elcc.project.project import Project
from elcc.records import documents
from elcc.records.run import FLAGS, file_digest
from elcc.support import files
from elcc.support.errors import require
from elcc.tracking.store import EXPERIMENT, connected, local_store, team_server

KEY, CONTENT = "elcc.key", "elcc.content"  # tags: which run this is, and a hash of its results
SENDING_SECONDS = 120


class Tracked(NamedTuple):
    written: int
    total: int
    page: str  # the UI's table of these runs; by itself it opens on a view for language models


class Run(NamedTuple):
    """What MLflow should hold of a corpus."""

    name: str
    params: dict[str, Any]
    points: list[tuple[str, float, int]]
    tags: dict[str, str]


def track(project: Project) -> Tracked:
    """Add the runs that MLflow lacks."""
    require("mlflow", "track")
    wanted: dict[str, Run] = {}
    for entry in (entry for entry in finding.of_project(project) if entry.record):
        key = f"{entry.system}/{entry.variant}@{entry.record.get('fingerprint', entry.origin)}"
        params = {"recipe": entry.run.recipe, **entry.run.params} if entry.run else {}
        tags = _tags(project, entry) | {KEY: key}
        wanted.setdefault(key, Run(_name(entry), params, _points(entry), tags))
    store = local_store(project)
    receipt = store.with_suffix(".tracked")

    def state() -> str:
        whole = store.is_file() and (project.root / store.name).exists()
        return digest([wanted, whole and file_digest(store)])

    store.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(store.with_suffix(".lock")):
        if team_server():
            return _send(project, wanted)
        # Importing MLflow takes seconds, which are spared if neither side has changed.
        last, _, page = receipt.read_text().partition(" ") if receipt.exists() else ("", "", "")
        if last == state():
            return Tracked(0, len(wanted), page)
        tracked = _send(project, wanted)
        files.write(receipt, f"{state()} {tracked.page}")
    return tracked


def _send(project: Project, wanted: dict[str, Run]) -> Tracked:
    with connected(project) as client:
        experiment = _experiment(client)
        known: dict[str, list[Any]] = {}
        token = None
        while True:
            page = client.search_runs([experiment], f"tags.`{KEY}` != ''", page_token=token)
            for run in page:
                known.setdefault(run.data.tags[KEY], []).append(run)
            if not (token := page.token):
                break
        added = sum(_sync(client, experiment, wanted[key], known.get(key, [])) for key in wanted)
        for run in (run for key in known.keys() - wanted.keys() for run in known[key]):
            if run.info.status == "RUNNING" and not _may_be_in_progress(run):
                _discard(client, run)
    link = f"#/experiments/{experiment}/runs?workflowType=machine_learning"
    return Tracked(added, len(wanted), link)


def _experiment(client: Any) -> str:
    found = client.get_experiment_by_name(EXPERIMENT)
    if found is None:
        kind = {"mlflow.experimentKind": "custom_model_development"}
        return client.create_experiment(EXPERIMENT, tags=kind)
    if found.lifecycle_stage == "deleted":
        client.restore_experiment(found.experiment_id)
    return found.experiment_id


def _may_be_in_progress(run: Any) -> bool:
    """The local store is locked, but a colleague may be sending a run to a server right now."""
    recent = time.time() < run.info.start_time / 1000 + SENDING_SECONDS
    return recent and bool(team_server())


def _discard(client: Any, run: Any) -> None:
    if run.info.status == "RUNNING":
        client.set_terminated(run.info.run_id, "KILLED")
    client.delete_run(run.info.run_id)


def _sync(client: Any, experiment: str, wanted: Run, runs: list[Any]) -> bool:
    """Keep one finished run with these results. Returns whether it had to be written."""
    from mlflow.entities import Metric, Param

    points, tags = wanted.points, wanted.tags
    content = digest([points, tags])
    finished = [run for run in runs if run.info.status == "FINISHED"]
    # Updating a run in place keeps the notes and tags that people gave it.
    same = [r for r in finished if r.data.tags.get("corpus_sha256") == tags.get("corpus_sha256")]
    kept = same[0] if same else None
    changed = kept is None or kept.data.tags.get(CONTENT) != content
    if changed:
        run = kept or client.create_run(experiment, tags=tags, run_name=wanted.name)
        # Points with one timestamp are not duplicated, and the latest of a step is shown.
        now = int(time.time() * 1000)
        new = [p for p in points if kept is None or not p[0].startswith("train/")]
        metrics = [Metric(name, value, now, step) for name, value, step in new]
        params = [Param(_key(n), str(v)) for n, v in wanted.params.items()]
        client.log_batch(run.info.run_id, metrics, params, _run_tags(tags | {CONTENT: content}))
        client.set_terminated(run.info.run_id)
    # On a shared server, another corpus of the same settings is a colleague's, and stays.
    shared = bool(team_server())
    for run in runs:
        spare = run in same or not shared if run in finished else not _may_be_in_progress(run)
        if run is not kept and spare:
            _discard(client, run)
    return changed


def _name(entry: Entry) -> str:
    """Tags are hidden in MLflow's table, so a warning stands in the name too."""
    return f"{entry.name} ({entry.run.warning})" if entry.run and entry.run.flags else entry.name


def _run_tags(tags: dict[str, str]) -> list[Any]:
    from mlflow.entities import RunTag

    return [RunTag(name, value) for name, value in tags.items()]


def _key(name: str) -> str:
    return re.sub(r"[^\w\-. ]", "_", name)[:200]


def _points(entry: Entry) -> list[tuple[str, float, int]]:
    """Metrics under names that all systems share, so that they compare in one view."""
    values = {_key(name): value for name, value in entry.scores().items()}
    values |= documents.statistics_in(entry.record) | {"seconds": entry.record.get("seconds")}
    for name, score in entry.record.get("metrics", {}).get("extended", {}).items():
        values |= {name: score["value"], f"{name}_baseline": score.get("baseline")}
    points = [(name, value, 0) for name, value in values.items()]
    curves = documents.read_curves(entry.path)
    for name in sorted(curves.keys() - {"update"}):
        steps = zip(curves[name], curves["update"], strict=True)
        points += [(f"train/{_key(name)}", value, int(update)) for value, update in steps]
    return [
        (n, float(v), s) for n, v, s in points if isinstance(v, int | float) and math.isfinite(v)
    ]


def _tags(project: Project, entry: Entry) -> dict[str, str]:
    shown = "recipe", "scale", "device", "processor", "decoding", "corresponds_to", "code"
    tags = {name: getattr(entry.run, name, None) for name in (*shown, "corpus_sha256", *FLAGS)}
    tags["warning"] = (entry.run and entry.run.warning) or None
    tags |= {"system": entry.system, "variant": entry.variant, "origin": entry.origin}
    tags["folder"] = entry.path.relative_to(project.root).as_posix()
    if entry.system in project.systems:
        tags |= msgspec.structs.asdict(project.systems[entry.system].system)
        if entry.origin == "published":
            del tags["seeding_available"]  # ours describes our implementation
    return {name: str(value) for name, value in tags.items() if value is not None}
