"""What one process of a build does: it trains and analyses runs in turn, compiling once."""

import json
import logging
from pathlib import Path

from elcc.collection import state
from elcc.collection.entries import annotate
from elcc.pipeline import runner
from elcc.project.jobs import Job
from elcc.project.project import Project
from elcc.records import outputs
from elcc.support import files
from elcc.support.errors import ElccError


def work(project: Project, name: str, orders: list[str]) -> None:
    """Each order is a run's overrides, folder and fingerprint, as JSON. One may fail alone."""
    runs, errors = [], {}
    for overrides, folder, fingerprint in map(json.loads, orders):
        runs.append((project.job(name, overrides), project.root / folder))
        if runs[-1][0].fingerprint != fingerprint:
            raise ElccError("The settings or the code changed after the build began. Build again.")
    # A job that Slurm has queued again may have finished some.
    waiting = runner.batches(project, [r for r in runs if not state.is_trained(project, *r)])
    while waiting:
        batch = waiting.pop(0)
        try:
            runner.train(project, batch, force=True)
        except ElccError as error:
            if len(batch) > 1:
                waiting += [[run] for run in batch]
            else:
                errors[batch[0][1]] = _note_failure(project, *batch[0], error)
    for _, folder in runs:
        if folder not in errors and not state.is_analysed(project, folder):
            annotate(project, folder)
    if errors:
        share = f"{len(errors)} of {len(runs)} seeds: " * (len(runs) > 1)
        raise ElccError(share + " ".join(next(iter(errors.values())).split()))


def _note_failure(project: Project, job: Job, folder: Path, error: ElccError) -> str:
    """In a study a failure is a result, which its table counts."""
    logging.getLogger("elcc").warning("%s failed: %s", folder.name, error)
    if folder.is_relative_to(project.study_runs):
        failure = {"fingerprint": job.fingerprint, "error": str(error)}
        files.write_json(folder / outputs.FAILURE, failure)
    return str(error)
