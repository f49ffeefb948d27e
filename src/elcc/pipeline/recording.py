"""What DVC's stages depend on, and telling DVC of work that was done outside it."""

import dataclasses
import itertools
import json
from pathlib import Path
from typing import Any

from elcc.collection import state
from elcc.images import datasets
from elcc.pipeline import dvc
from elcc.project import studies
from elcc.project.jobs import digest
from elcc.project.project import Project
from elcc.support import files
from elcc.support.errors import ElccError

MOST_TARGETS = 6  # of one group of stages, to be named one by one


def study_stage(name: str) -> str:
    return f"study-{name}"


def current_stages(project: Project, names: list[str]) -> list[str]:
    """The stages whose outputs are what the present settings and code give.

    `dvc commit` checks nothing, so it must be given only these.
    """
    stages = [f"embed@{source}" for source in project.params.images if note_images(project, source)]
    for name in names:
        job, folder = project.job(name), project.corpora / name
        group = "_images" if job.images else ""
        if state.is_trained(project, job, folder):
            stages.append(f"train{group}@{name}")
            if state.is_analysed(project, folder):
                stages.append(f"analyze{group}@{name}")
    return stages


def note_images(project: Project, source: str) -> bool:
    """Copy the record of current embeddings beside their folder, for git and for later stages."""
    if record := state.current_embeddings(project, source):
        _update(project.embeddings / f"{source}.json", record)
    return bool(record)


def _study_runs(project: Project, name: str) -> list[studies.Planned]:
    """None if the study cannot be read: its own stage says why, and the others go on."""
    try:
        return studies.planned(project, studies.read(project, name), name)
    except ElccError:
        return []


def resolve(project: Project) -> None:
    """Write all that decides each stage's outputs, for that stage to depend on."""
    datasets.check_listed(project)
    wanted = {f"{name}.json": dataclasses.asdict(project.job(name)) for name in project.variants}
    wanted |= {f"_images/{name}.json": project.source(name) for name in project.params.images}
    wanted["_code/analysis.json"] = {"code": project.analysis_code}
    for name in studies.names(project):
        jobs = digest([run.job.fingerprint for run in _study_runs(project, name)])
        wanted[f"_studies/{name}.json"] = {"jobs": jobs, "analysis": project.analysis_code}
    for path in project.configs.glob("*/*.json"):
        if path.relative_to(project.configs).as_posix() not in wanted:
            path.unlink()
    for name, content in wanted.items():
        _update(project.configs / name, content)
    if not (mark := project.study_runs / ".gitkeep").exists():
        files.write(mark, "")  # later stages depend on that folder, in every clone


def _update(path: Path, content: Any) -> None:
    text = json.dumps(content, indent=2) + "\n"
    if not path.exists() or path.read_text() != text:
        files.write(path, text)


def add_study(project: Project, name: str, runs: list[studies.Planned]) -> None:
    """Give it a stage. Its folder persists, so that the stage trains only what is new."""
    sources = sorted({run.job.images["source"] for run in runs if run.job.images})
    deps = [f"data/configs/_studies/{name}.json", f"studies/{name}.yaml"]
    deps += [f"data/embeddings/{source}.json" for source in sources]
    known = dvc.stages(project.root / "dvc.yaml").get(study_stage(name), {})
    if not set(deps).issubset(known.get("deps", ())):
        options = [f"--name={study_stage(name)}", f"--outs-persist=data/studies/{name}"]
        options += [f"--deps={dep}" for dep in deps]
        dvc.run(project, "stage", "add", "--force", *options, f"elcc stage study {name}")


def _is_settled(project: Project, study: str) -> bool:
    runs = _study_runs(project, study)
    return bool(runs) and all(
        state.has_failed(job, folder)
        or (state.is_trained(project, job, folder) and state.is_analysed(project, folder))
        for job, folder, *_ in runs
    )


def record(project: Project) -> None:
    """Commit the stages that are current, but that DVC takes for changed."""
    try:
        _record(project)
    except ElccError as error:
        raise ElccError(
            f"The build is not recorded in DVC. {error}\nThe corpora are kept, and the next "
            "`elcc build` records them without training again."
        ) from None


def _record(project: Project) -> None:
    resolve(project)
    current = current_stages(project, list(project.variants))
    changed = set(json.loads(dvc.run(project, "status", "--json")))
    whole = sum(stage.startswith("analyze") for stage in current) == len(project.variants)
    targets = [stage for stage in ("resolve", *current) if stage in changed]
    unrecorded = (name for name in studies.names(project) if study_stage(name) in changed)
    targets += [study_stage(name) for name in unrecorded if _is_settled(project, name)]
    # DVC spends most of a second on each target, so a group that is all current is named once.
    listed = {"": [*project.params.variants], "_images": [*project.params.image_variants]}
    for step, kind in itertools.product(("train", "analyze"), listed):
        group = {f"{step}{kind}@{name}" for name in listed[kind]}
        if group.issubset(current) and len(group.intersection(targets)) > MOST_TARGETS:
            targets = [*(stage for stage in targets if stage not in group), step + kind]
    if targets:
        dvc.run(project, "commit", "--force", *targets)
    if whole and (targets or changed.intersection(("summary", "report"))):
        dvc.run(project, "repro", "--single-item", "summary", "report")
        dvc.run(project, "commit", "--force", "track")
