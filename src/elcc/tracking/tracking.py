"""Bringing MLflow up to date from the files. Nothing else writes to it, and it deletes no run."""

import contextlib
import json
import logging
import os
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from elcc import records
from elcc.collection import finding
from elcc.project.jobs import digest
from elcc.project.project import Project
from elcc.support import files, progress
from elcc.support.errors import ElccError, require
from elcc.tracking import contents, tags, views
from elcc.tracking.contents import Wanted
from elcc.tracking.store import KEY, Store, connected, team_server

EXPERIMENT = "elcc"
CONTENT = "elcc.content"  # the tag with `Wanted.content`; it is written last
NAMING = ("MLFLOW_EXPERIMENT_NAME", "MLFLOW_EXPERIMENT_ID")
warn = logging.getLogger("elcc").warning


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
        entries += [type(entry)(entry.path.resolve(), entry.name) for entry in found]
    for problem in problems:
        warn("Not tracked: %s", problem)
    wanted, store = contents.wanted(project, entries), Store(project.workspace)
    receipt = store.folder / "mlflow.tracked"

    def state() -> str:
        sent = [one.content for one in wanted], problems, [*map(os.environ.get, NAMING)]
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
    sender = _Sender(client, experiment.experiment_id, project.workspace != project.root)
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
    for name, view in views.as_tags(wanted).items():
        # On a shared server a view would change with each colleague's runs.
        if name not in experiment.tags or (view != experiment.tags[name] and not team_server()):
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


class _Sender(NamedTuple):
    client: Any
    experiment: str
    is_visiting: bool  # from the passing copy of a DVC experiment, which only adds its new runs

    def known(self) -> dict[str, Any]:
        """elcc's runs by identity. Of several, one that is active and finished stands for all."""
        from mlflow.entities import ViewType

        runs, token = [], None
        while True:
            page = self.client.search_runs(
                [self.experiment], f"tags.`{KEY}` != ''", ViewType.ALL, page_token=token
            )
            runs += page
            if not (token := page.token):
                break
        # An earlier elcc deleted its unfinished runs, after marking them as killed.
        runs = [r for r in runs if (r.info.lifecycle_stage, r.info.status) != ("deleted", "KILLED")]
        runs.sort(key=lambda r: (r.info.lifecycle_stage == "active", r.info.status == "FINISHED"))
        return {contents.identity_of(run.data.tags): run for run in runs}

    def is_behind(self, run: Any, one: Wanted) -> bool:
        if run.info.status != "FINISHED" or CONTENT not in run.data.tags:
            return True
        # A colleague who has the whole corpus has sent more than its record could.
        fuller = (run.data.tags.get("state"), one.tags["state"]) == ("built", "recorded")
        if self.is_visiting or (fuller and team_server()):
            return False
        return run.data.tags[CONTENT] != one.content

    def send(self, one: Wanted, run: Any) -> None:
        """Each step can be repeated, so a run that was cut off is finished the next time."""
        from mlflow.entities import Dataset, DatasetInput, InputTag, Param

        client, (start, duration) = self.client, one.times
        for problem in one.page.problems:
            warn("%s is tracked without this: %s", one.entry.name, problem)
        if run is None:
            first = dict(one.tags)
            if self.is_visiting and (name := os.environ.get("DVC_EXP_NAME")):
                first |= {tags.NAME: f"{name} {one.name}", "dvc_experiment": name}
            written = tags.changes({}, one.tags, False).set
            run = client.create_run(self.experiment, start, written | first)
        elif run.info.lifecycle_stage == "deleted":
            client.restore_run(run.info.run_id)
        number = run.info.run_id
        params = [Param(n, value) for n, value in one.params.items() if n not in run.data.params]
        client.log_batch(number, _new_points(one, run), params)
        with tempfile.TemporaryDirectory() as folder:
            one.write_artifacts(Path(folder))
            client.log_artifacts(number, folder)
        if md5 := one.dvc_hash:
            source = json.dumps({"uri": f"{one.tags['folder']}/{records.CORPUS}"})
            corpus = Dataset(one.entry.name[:500], md5, "local", source)
            client.log_inputs(
                number, [DatasetInput(corpus, [InputTag("mlflow.data.context", "corpus")])]
            )
        link = f"#/experiments/{self.experiment}/runs/{number}/artifacts"
        self._tag(run, one.described(link), False, one.content)
        client.set_terminated(number, "FINISHED", run.info.start_time + duration)

    def retire(self, run: Any, project: Project, taken: set[str]) -> None:
        """Say so where a run's folder now holds another run, or none."""
        present, info = run.data.tags, run.info
        folder = present.get("folder", "")
        elsewhere = folder not in taken and (project.root / folder / records.RUN).exists()
        if info.lifecycle_stage != "active" or elsewhere or "dvc_experiment" in present:
            return
        state = "superseded" if folder in taken else "removed"
        if present.get("state") != state:
            name = present.get(tags.NAME, "").split(": ", present.get("state") in _RETIRED)[-1]
            name = f"{state} {info.run_id[:4]}: {name}"
            self._tag(run, {"state": state, tags.NAME: name}, True, state)
        if info.status == "RUNNING":
            self.client.set_terminated(info.run_id, "KILLED")

    def _tag(self, run: Any, wanted: Mapping[str, str], others_stay: bool, content: str) -> None:
        from mlflow.entities import RunTag

        # Read again, since someone may have edited it while the artifacts were sent.
        present = self.client.get_run(run.info.run_id).data.tags
        changes = tags.changes(present, wanted, others_stay)
        for name in changes.deleted:
            self.client.delete_tag(run.info.run_id, name)
        changed = [RunTag(*tag) for tag in (changes.set | {CONTENT: content}).items()]
        self.client.log_batch(run.info.run_id, tags=changed)


_RETIRED = ("superseded", "removed")


def _new_points(one: Wanted, run: Any) -> list[Any]:
    """MLflow takes a point twice only with another timestamp, and shows the latest of a step."""
    from mlflow.entities import Metric

    found, finished = [], run.info.status == "FINISHED"
    for name, points in one.metrics.items():
        last = run.data.metrics.get(name)
        if not (finished and last == points[-1][1]):
            moment = (
                int(1000 * time.time()) if finished and last is not None else run.info.start_time
            )
            found += [Metric(name, value, moment, step) for step, value in points]
    return found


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
