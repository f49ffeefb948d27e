"""What DVC's stages depend on, and telling DVC of work that was done outside it."""

import dataclasses
import itertools
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import IO

from elcc.collection import state
from elcc.images import datasets
from elcc.project.project import Project
from elcc.support import children, files
from elcc.support.errors import ElccError, require

FINAL_STAGES = ("summary", "report")
MOST_TARGETS = 6  # of one group of stages, to be named one by one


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
        if job.images and state.current_embeddings(project, job.images["source"]):
            stages[f"embed@{job.images['source']}"] = None
        if state.is_trained(project, job, folder):
            stages[f"train{group}@{name}"] = None
            if state.is_analysed(project, folder):
                stages[f"analyze{group}@{name}"] = None
    return list(stages)


def resolve(project: Project) -> None:
    """Write all that decides each stage's outputs, for that stage to depend on."""
    datasets.check_listed(project)
    wanted = {f"{name}.json": dataclasses.asdict(project.job(name)) for name in project.variants}
    wanted |= {f"_images/{name}.json": project.source(name) for name in project.params.images}
    wanted["_code/analysis.json"] = {"code": project.analysis_code}
    for path in project.configs.glob("*/*"):
        if path.relative_to(project.configs).as_posix() not in wanted:
            path.unlink()
    for name, content in wanted.items():
        path, text = project.configs / name, json.dumps(content, indent=2)
        if not path.exists() or path.read_text() != text:
            files.write(path, text)


def record(project: Project) -> None:
    """Commit the stages that are current, but that DVC takes for changed."""
    resolve(project)
    current, changed = current_stages(project, list(project.variants)), _changed_stages(project)
    whole = sum(stage.startswith("analyze") for stage in current) == len(project.variants)
    targets = [stage for stage in ("resolve", *current) if stage in changed]
    # DVC spends most of a second on each target, so a group that is all current is named once.
    listed = {"": [*project.params.variants], "_images": [*project.params.image_variants]}
    for step, kind in itertools.product(("train", "analyze"), listed):
        group = {f"{step}{kind}@{name}" for name in listed[kind]}
        if group.issubset(current) and len(group.intersection(targets)) > MOST_TARGETS:
            targets = [*(stage for stage in targets if stage not in group), step + kind]
    if targets:
        _dvc(project, "commit", "--force", "--quiet", *targets)
    if whole and (targets or changed.intersection(FINAL_STAGES)):
        _dvc(project, "repro", "--single-item", "--quiet", *FINAL_STAGES)
        _dvc(project, "commit", "--force", "--quiet", "track")
