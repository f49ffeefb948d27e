"""Writing one run to MLflow."""

import json
import logging
import os
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from elcc import records
from elcc.project.project import Project
from elcc.tracking import contents, tags
from elcc.tracking.contents import Wanted
from elcc.tracking.store import cause_of, team_server
from elcc.tracking.tags import KEY

CONTENT = "elcc.content"  # the tag with `Wanted.content`; it is written last
RETIRED = ("superseded", "removed")
log = logging.getLogger(__name__)


class Sender(NamedTuple):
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
            log.warning("%s is tracked without this: %s", one.entry.name, problem)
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
        whole = self._send_artifacts(one, number) and not one.page.problems
        if md5 := one.dvc_hash:
            source = json.dumps({"uri": f"{one.tags['folder']}/{records.CORPUS}"})
            corpus = Dataset(one.entry.name[:500], md5, "local", source)
            client.log_inputs(
                number, [DatasetInput(corpus, [InputTag("mlflow.data.context", "corpus")])]
            )
        link = f"#/experiments/{self.experiment}/runs/{number}/artifacts"
        self._tag(run, one.described(link), False, one.content if whole else "incomplete")
        client.set_terminated(number, "FINISHED", run.info.start_time + duration)

    def _send_artifacts(self, one: Wanted, number: str) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            one.write_artifacts(Path(folder))
            try:
                self.client.log_artifacts(number, folder)
            except Exception as error:  # of whichever library reaches the server's storage
                if not team_server():
                    raise
                log.warning(
                    "%s is tracked without its artifacts: %s", one.entry.name, cause_of(error)
                )
                return False
        return True

    def retire(self, run: Any, project: Project, taken: set[str]) -> None:
        """Say so where a run's folder now holds another run, or none."""
        present, info = run.data.tags, run.info
        folder = present.get("folder", "")
        elsewhere = folder not in taken and (project.root / folder / records.RUN).exists()
        if info.lifecycle_stage != "active" or elsewhere or "dvc_experiment" in present:
            return
        state = "superseded" if folder in taken else "removed"
        if present.get("state") != state:
            name = present.get(tags.NAME, "").split(": ", present.get("state") in RETIRED)[-1]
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
