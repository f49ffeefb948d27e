"""Bringing MLflow up to date from the files. Nothing else writes to it, and it deletes no run."""

import contextlib
import json
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from elcc.collection import finding
from elcc.collection.entries import Entry
from elcc.project.jobs import digest
from elcc.project.project import Project
from elcc.support import files, progress
from elcc.support.errors import ElccError, require
from elcc.tracking import contents, views
from elcc.tracking.contents import Wanted
from elcc.tracking.sending import Sender
from elcc.tracking.store import Store, connected, team_server

EXPERIMENT = "elcc"
NAMING = ("MLFLOW_EXPERIMENT_NAME", "MLFLOW_EXPERIMENT_ID")


class Tracked(NamedTuple):
    written: int
    total: int
    deleted: int  # of the total, by users
    experiment: str | None  # its id; None if it has been deleted


def track(project: Project, paths: Sequence[Path] = (), restore: bool = False) -> Tracked:
    """Send the project's runs, and any at `paths`. `restore` brings back what users deleted."""
    require("mlflow", "track")
    problems: list[str] = []
    entries = finding.of_project(project, problems)
    for path in paths:
        if not (found := [entry for entry in finding.find(path) if entry.run]):
            raise ElccError(f"{path} holds no run of elcc's.")
        entries += [Entry(entry.path.resolve(), entry.name) for entry in found]
    for problem in problems:
        logging.getLogger(__name__).warning("Not tracked: %s", problem)
    wanted, store = contents.wanted(project, entries), Store(project.workspace)
    if project.workspace != project.root:
        at_home = contents.wanted(project, finding.of_project(Project(project.workspace), []))
        usual = {one.identity for one in at_home}
        wanted = [one for one in wanted if one.identity not in usual]
    receipt = store.folder / "mlflow.tracked"

    def state() -> str:
        touched = [path.stat().st_mtime_ns for one in wanted for path in one.entry.path.glob("*.*")]
        sent = [one.content for one in wanted], touched, problems, [*map(os.environ.get, NAMING)]
        return digest([sent, str(store.file), store.file.is_file() and files.sha256(store.file)])

    store.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(store.folder / "mlflow.lock"):
        # Importing MLflow takes seconds, which are spared if neither side has changed.
        if not (team_server() or restore) and (last := _read(receipt)).get("state") == state():
            return Tracked(0, *last["counts"])
        with connected(store) as client:
            tracked = _track(client, project, store, wanted, restore)
        if not team_server():
            files.write_json(receipt, {"state": state(), "counts": tracked[1:]})
    return tracked


def _track(
    client: Any, project: Project, store: Store, wanted: list[Wanted], restore: bool
) -> Tracked:
    experiment = _experiment(client)
    if experiment.lifecycle_stage == "deleted":
        if not restore:
            return Tracked(0, len(wanted), len(wanted), None)
        client.restore_experiment(experiment.experiment_id)
    sender = Sender(client, experiment.experiment_id, project.workspace != project.root)
    known, written, deleted = sender.known(), 0, 0
    with _sent_before(store, experiment) as ours:
        due = []
        for one in wanted:
            run = known.get(one.identity)
            # `mlflow gc` leaves no trace of a deleted run, but for our list.
            gone = run.info.lifecycle_stage == "deleted" if run else one.identity in ours
            if gone and not restore:
                deleted += 1
            elif gone or not run or sender.is_behind(run, one):
                due.append((one, run))
        with progress.bar("Sending to MLflow") if len(due) > 3 else _silent() as report:
            for written, (one, run) in enumerate(due, start=1):
                sender.send(one, run)
                ours.update([] if run else [one.identity])
                report(written, len(due))
        if not team_server():
            ours.update(known)
        if not sender.is_visiting:
            absent = ours.intersection(known).difference(one.identity for one in wanted)
            for run in (known[identity] for identity in absent):
                sender.retire(run, project, {one.tags["folder"] for one in wanted})
    # On a shared server a view would change with each colleague's runs.
    is_ours = not (team_server() or sender.is_visiting)
    for name, view in views.as_tags(wanted).items():
        present = experiment.tags.get(name)
        if present is None or (present != view and is_ours and not views.is_edited(present)):
            client.set_experiment_tag(experiment.experiment_id, name, view)
    return Tracked(written, len(wanted), deleted, experiment.experiment_id)


def _experiment(client: Any) -> Any:
    """The one that MLflow's own variables name, or else ours."""
    name, number = (os.environ.get(variable) for variable in NAMING)
    if number and not name:
        return client.get_experiment(number)
    if not name and (team_server() or "").startswith("databricks"):
        raise ElccError(
            "Databricks names experiments by a path in its workspace. Set MLFLOW_EXPERIMENT_NAME "
            "to one, such as /Shared/elcc."
        )
    kind = {"mlflow.experimentKind": "custom_model_development"}
    name = name or EXPERIMENT
    found = client.get_experiment_by_name(name)
    return found or client.get_experiment(client.create_experiment(name, tags=kind))


@contextlib.contextmanager
def _sent_before(store: Store, experiment: Any) -> Iterator[set[str]]:
    """The identities of the runs that this project has put in the experiment."""
    path = store.folder / "mlflow.sent"
    ledger, key = _read(path), f"{experiment.experiment_id} {experiment.creation_time}"
    sent = set(ledger.get(key, ()))
    try:
        yield sent
    finally:
        files.write_json(path, ledger | {key: sorted(sent)})


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _silent() -> contextlib.nullcontext[progress.Report]:
    return contextlib.nullcontext(lambda done, total: None)
