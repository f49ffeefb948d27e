"""Bringing MLflow up to date from the files. Nothing else writes to it."""

import contextlib
import math
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock

from elcc import collection, records
from elcc.collection import Entry
from elcc.errors import ElccError, require
from elcc.project import Project, digest

EXPERIMENT = "elcc"
KEY, CONTENT = "elcc.key", "elcc.content"  # tags: which run this is, and a hash of its results
QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}
SENDING_SECONDS = 120


def local_store(project: Project) -> Path:
    return project.root / "mlruns" / "mlflow.db"


def local_uri(project: Project) -> str:
    # SQLAlchemy reads the path as part of a URL.
    return "sqlite:///" + re.sub(r"[%?#]", lambda m: f"%{ord(m[0]):02X}", str(local_store(project)))


@contextlib.contextmanager
def _client(project: Project) -> Iterator[Any]:
    require("mlflow", "track")
    os.environ.update(QUIET)
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    store, server = local_store(project), os.environ.get("MLFLOW_TRACKING_URI")
    store.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(store.with_suffix(".lock")):
        from mlflow import MlflowClient
        from mlflow.exceptions import MlflowException
        from sqlalchemy.exc import SQLAlchemyError

        try:
            if not server:
                _prepare(project)
            yield MlflowClient(server or local_uri(project))
        except (MlflowException, SQLAlchemyError, ElccError) as error:
            cause = re.sub(r"//[^/@\s]*@", "//", str(error).splitlines()[0])[:300]
            if server:
                raise ElccError(
                    f"The tracking server in MLFLOW_TRACKING_URI failed: {cause}\n"
                    "No run is lost: `elcc track` sends them all once it answers."
                ) from None
            raise ElccError(
                f"The MLflow store {store} cannot be used: {cause}\n"
                "Move it aside, and `elcc track` builds a new one from the runs' files."
            ) from None


def _prepare(project: Project) -> None:
    """Create the store whole or not at all, with the link that a bare `mlflow ui` follows."""
    import sqlite3

    from mlflow import MlflowClient

    store, link = local_store(project), project.root / "mlflow.db"
    # Beside the store while its tables are being made, since that cannot be resumed.
    mark = store.with_suffix(".creating")
    if mark.exists() or not store.exists():
        mark.touch()
        store.unlink(missing_ok=True)
        store.with_name(f"{store.name}-journal").unlink(missing_ok=True)
        MlflowClient(local_uri(project)).get_experiment_by_name(EXPERIMENT)
        mark.unlink()
    try:
        with contextlib.closing(sqlite3.connect(store)) as connection:
            connection.execute("select count(*) from sqlite_master")
    except sqlite3.DatabaseError as error:  # MLflow would retry for minutes
        raise ElccError(str(error)) from None
    if not os.path.lexists(link):
        link.symlink_to(store.relative_to(project.root))


class Tracked(NamedTuple):
    written: int
    total: int
    page: str  # the UI's table of these runs; by itself it opens on a view for language models


def track(project: Project) -> Tracked:
    """Add the runs that MLflow lacks."""
    entries = [entry for entry in collection.of_project(project) if entry.record]
    with _client(project) as client:
        experiment = _experiment(client)
        known: dict[str, list[Any]] = {}
        token = None
        while True:
            page = client.search_runs([experiment], f"tags.`{KEY}` != ''", page_token=token)
            for run in page:
                known.setdefault(run.data.tags[KEY], []).append(run)
            if not (token := page.token):
                break
        added, seen = 0, set()
        for entry in entries:
            key = f"{entry.system}/{entry.variant}@{entry.record.get('fingerprint', entry.origin)}"
            if key not in seen:
                seen.add(key)
                added += _sync(client, experiment, project, entry, key, known.get(key, []))
        for run in (run for key in known.keys() - seen for run in known[key]):
            if run.info.status == "RUNNING" and not _may_be_in_progress(run):
                _discard(client, run)
    return Tracked(
        added, len(seen), f"#/experiments/{experiment}/runs?workflowType=machine_learning"
    )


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
    return recent and bool(os.environ.get("MLFLOW_TRACKING_URI"))


def _discard(client: Any, run: Any) -> None:
    if run.info.status == "RUNNING":
        client.set_terminated(run.info.run_id, "KILLED")
    client.delete_run(run.info.run_id)


def _sync(
    client: Any, experiment: str, project: Project, entry: Entry, key: str, runs: list[Any]
) -> bool:
    """Keep one finished run with the entry's results. Returns whether it had to be written."""
    from mlflow.entities import Metric, Param

    points, tags = _points(entry), _tags(project, entry) | {KEY: key}
    content = digest([points, tags])
    finished = [run for run in runs if run.info.status == "FINISHED"]
    # Updating a run in place keeps the notes and tags that people gave it.
    same = [r for r in finished if r.data.tags.get("corpus_sha256") == tags.get("corpus_sha256")]
    kept = same[0] if same else None
    changed = kept is None or kept.data.tags.get(CONTENT) != content
    if changed:
        run = kept or client.create_run(experiment, tags=tags, run_name=entry.name)
        # Points with one timestamp are not duplicated, and the latest of a step is shown.
        now = int(time.time() * 1000)
        new = [p for p in points if kept is None or not p[0].startswith("train/")]
        metrics = [Metric(name, value, now, step) for name, value, step in new]
        params = [Param(_key(n), str(v)) for n, v in entry.record.get("params", {}).items()]
        client.log_batch(run.info.run_id, metrics, params, _run_tags(tags | {CONTENT: content}))
        client.set_terminated(run.info.run_id)
    # On a shared server, another corpus of the same settings is a colleague's, and stays.
    shared = bool(os.environ.get("MLFLOW_TRACKING_URI"))
    for run in runs:
        spare = run in same or not shared if run in finished else not _may_be_in_progress(run)
        if run is not kept and spare:
            _discard(client, run)
    return changed


def _run_tags(tags: dict[str, str]) -> list[Any]:
    from mlflow.entities import RunTag

    return [RunTag(name, value) for name, value in tags.items()]


def _key(name: str) -> str:
    return re.sub(r"[^\w\-. ]", "_", name)[:200]


def _points(entry: Entry) -> list[tuple[str, float, int]]:
    """Metrics under names that all systems share, so that they compare in one view."""
    values = {_key(name): value for name, value in entry.scores().items()}
    values |= records.statistics_in(entry.record) | {"seconds": entry.record.get("seconds")}
    for name, score in entry.record.get("metrics", {}).get("extended", {}).items():
        values |= {name: score["value"], f"{name}_baseline": score.get("baseline")}
    points = [(name, value, 0) for name, value in values.items()]
    curves = records.read_curves(entry.path)
    for name in sorted(curves.keys() - {"update"}):
        steps = zip(curves[name], curves["update"], strict=True)
        points += [(f"train/{_key(name)}", value, int(update)) for value, update in steps]
    return [
        (n, float(v), s) for n, v, s in points if isinstance(v, int | float) and math.isfinite(v)
    ]


def _tags(project: Project, entry: Entry) -> dict[str, str]:
    shown = "scale", "device", "decoding", "corresponds_to", "near_chance", "corpus_sha256", "code"
    tags = {name: entry.record.get(name) for name in shown}
    tags |= {"system": entry.system, "variant": entry.variant, "origin": entry.origin}
    tags["folder"] = entry.path.relative_to(project.root).as_posix()
    if entry.system in project.systems:
        tags |= msgspec.structs.asdict(project.systems[entry.system].system)
        if entry.origin == "published":
            del tags["seeding_available"]  # ours describes our implementation
    return {name: str(value) for name, value in tags.items() if value is not None}


def serve(project: Project, port: int) -> None:
    """Become MLflow's UI for the local store: one worker, on this machine only."""
    light = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    arguments = ["--backend-store-uri", local_uri(project), "--workers", "1"]
    arguments += ["--host", "127.0.0.1", "--port", str(port)]
    os.chdir(project.root)
    command = [sys.executable, "-m", "mlflow", "ui", *arguments]
    os.execve(sys.executable, command, os.environ | QUIET | light)
