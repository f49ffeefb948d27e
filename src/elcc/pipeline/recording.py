"""Telling DVC of work that was done outside it."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import IO

from elcc.pipeline import plan, runner
from elcc.project.project import Project
from elcc.support import children
from elcc.support.errors import ElccError, require

FINAL_STAGES = ("summary", "report")


def _dvc(project: Project, *arguments: str, output: IO | int = 2) -> None:
    require("dvc", "dvc")
    # Stages call `elcc`, which must be this one.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | {"PATH": path, "DVC_NO_ANALYTICS": "true"}
    command = [sys.executable, "-P", "-m", "dvc", "--wait-for-lock", *arguments]
    if children.run(command, cwd=project.root, env=environment, stdout=output):
        raise ElccError(
            "DVC could not record the build; its message is above. The corpora are kept, and "
            "the next `elcc build` records them without training again."
        )


def _changed_stages(project: Project) -> set[str]:
    with tempfile.TemporaryFile() as output:
        _dvc(project, "status", "--json", output=output)
        output.seek(0)
        return set(json.load(output))


def current_stages(project: Project, names: list[str]) -> list[str]:
    """The stages whose outputs are what the present settings and code give.

    `dvc commit` checks nothing, so it must be given only these.
    """
    stages: dict[str, None] = {}
    for name in names:
        job, folder = project.job(name), project.corpora / name
        group = "_images" if job.images else ""
        if job.images and runner.embedding_is_current(project, job.images["source"]):
            stages[f"embed@{job.images['source']}"] = None
        if plan.is_trained(project, job, folder):
            stages[f"train{group}@{name}"] = None
            if plan.is_analysed(folder):
                stages[f"analyze{group}@{name}"] = None
    return list(stages)


def record(project: Project, names: list[str], idle: bool) -> None:
    """`idle` says that the build ran nothing, so that DVC may know everything already."""
    runner.resolve(project)
    current = current_stages(project, list(project.variants))
    whole = sum(stage.startswith("analyze") for stage in current) == len(project.variants)
    wanted = {"resolve", *current, *(FINAL_STAGES if whole else ())}
    if idle and wanted.isdisjoint(_changed_stages(project)):
        return
    if not whole:
        asked = [s for s in current if s.startswith("embed") or s.partition("@")[2] in names]
        _dvc(project, "commit", "--force", "--quiet", "resolve", *asked)
        return
    # DVC spends most of a second on each target, so whole groups are named where possible.
    groups = dict.fromkeys(s if s.startswith("embed") else s.partition("@")[0] for s in current)
    _dvc(project, "commit", "--force", "--quiet", "resolve", *groups)
    _dvc(project, "repro", "--single-item", "--quiet", *FINAL_STAGES)
    _dvc(project, "commit", "--force", "--quiet", "track")
