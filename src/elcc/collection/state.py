"""Whether what is on disk is what the present settings and code would give, and if not, why."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from elcc import records
from elcc.collection import embedded, excerpts
from elcc.project.jobs import Job
from elcc.project.project import Project
from elcc.records import documents, outputs, run
from elcc.support.errors import ElccError

MOST_NAMED = 3  # changes, in a reason


def current_embeddings(project: Project, name: str) -> dict[str, Any] | None:
    """The record of a source's embeddings, unless they are missing or stale."""
    record = embedded.whole(project, name)
    return None if record is None or embedded.images_changed(project, name) else record


def is_analysed(project: Project, folder: Path) -> bool:
    try:
        record, metadata = (
            documents.read_record(folder, (n,)) for n in (records.RUN, records.METADATA)
        )
        if record is None or metadata is None:
            return False
        current = metadata.get("analysis_code") == project.analysis_code
        if not (current and documents.describes(metadata, record)):
            return False
        return excerpts.read(folder, run.of(record, folder)) is not None
    except ElccError:
        return False


def is_trained(project: Project, job: Job, folder: Path) -> bool:
    """With the present settings, code and images, and not edited since."""
    return why_stale(project, job, folder) is None


def has_failed(job: Job, folder: Path) -> bool:
    """Whether the last try at this very job, in a study, ended in an error."""
    return documents.json_in(folder / outputs.FAILURE).get("fingerprint") == job.fingerprint


def why_stale(project: Project, job: Job, folder: Path) -> str | None:
    record = outputs.recorded(folder)
    if record is None:
        return f"it has no usable {records.RUN}"
    if problem := why_outdated(job, record) or why_damaged(folder, record):
        return problem
    if job.images and not job.command:
        source = job.images["source"]
        if record.images != current_embeddings(project, source):
            return f"the embeddings of {source} are missing or have changed"
    return None


def why_damaged(folder: Path, record: run.Run) -> str | None:
    if absent := [name for name in record.hashes if not (folder / name).is_file()]:
        return f"{absent[0]} is missing"
    if wrong := documents.mismatched(folder, record.hashes, run.DATA_FILES):
        return f"{', '.join(wrong)} {'does' if len(wrong) == 1 else 'do'} not match {records.RUN}"
    return None


def why_outdated(job: Job, record: run.Run) -> str | None:
    """How the job differs from the one that the record is of."""
    if record.fingerprint == job.fingerprint:
        return None
    if not record.sources:
        return "it was trained by an earlier elcc"
    if record.recipe != job.recipe:
        return f"recipe: {record.recipe} -> {job.recipe}"
    then, now = (
        {"scale": side.scale, "corresponds_to": side.corresponds_to, **side.params}
        for side in (record, job)
    )
    changes = [f"{key}: {then.get(key)} -> {now.get(key)}" for key in _differing(then, now)]
    changes += [f"{path} changed" for path in _differing(record.sources, job.sources)]
    if len(changes) > MOST_NAMED:
        changes[MOST_NAMED:] = [f"and {len(changes) - MOST_NAMED} more"]
    return ", ".join(changes) or ("its images changed" if job.images else "its command changed")


def _differing(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return [key for key in {**now, **then} if then.get(key, ...) != now.get(key, ...)]
