"""`elcc build`: plan, restore, run, record."""

import contextlib
import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from elcc.collection import finding, summary
from elcc.pipeline import local, plan, recording, restoring, slurm
from elcc.pipeline.local import Watcher
from elcc.pipeline.plan import Task
from elcc.project import studies
from elcc.project.project import Project
from elcc.project.studies import Grid, Planned
from elcc.support import files, hardware
from elcc.support.errors import ElccError

log = logging.getLogger(__name__)


def build(
    project: Project,
    runs: list[Planned],
    study: tuple[str, Grid] | None = None,
    jobs: int | None = None,
    cluster: slurm.Cluster | None = None,
    afterwards: Sequence[Callable[[Project], object]] = (),
) -> list[str]:
    """Goes on past whatever fails, and returns the problems."""
    busy = f"Another `elcc build` is running in {project.root}. Wait for it to end."
    with files.exclusive(project.work / "build.lock", busy):
        if study:
            studies.write(project, *study)
            if project.uses_dvc:
                recording.add_study(project, study[0], runs)
        problems = _run(project, runs, study[0] if study else None, jobs, cluster)
        # Read afresh: the settings or the code may have been edited during the build.
        project = Project(project.root)
        steps = [_summarise] * project.has_pipeline + [recording.record] * project.uses_dvc
        for step in (*steps, *afterwards):
            try:
                step(project)
            except ElccError as error:
                problems.append(str(error))
    if project.has_pipeline and not project.uses_dvc:
        log.warning(
            "DVC needs git, so this build is not recorded there. `git init` would mend that."
        )
    return problems


def run_study(project: Project, study: str) -> list[str]:
    """As DVC's stage, which DVC itself records."""
    runs = studies.planned(project, studies.read(project, study), study)
    return _run(project, runs, study, None, None)


def _run(
    project: Project,
    runs: list[Planned],
    study: str | None,
    jobs: int | None,
    cluster: slurm.Cluster | None,
) -> list[str]:
    if study and (others := plan.rename_kept(project, study, runs)):
        log.warning("%d runs in data/studies/%s are no longer in the study.", others, study)
    restoring.restore(project, runs)
    gpus = [] if cluster or project.params.device == "cpu" else local.visible_gpus()
    workers = jobs or min(hardware.cores(), local.JOBS_PER_GPU * len(gpus) or hardware.cores())
    # A GPU trains a condition's seeds together, so they are spread over the cards at most.
    spread = len(gpus) or workers
    if cluster:
        spread = 1 if cluster.gpus else jobs or slurm.USUAL_JOBS
    tasks = plan.tasks(project, runs, spread)
    for task in tasks:
        if task.reason:
            print(f"{task.name} is stale: {task.reason}.", file=sys.stderr)
    if tasks:
        with _display(tasks) as watch:
            if cluster:
                slurm.run(tasks, project.root, project.work / "slurm", cluster, watch)
            else:
                local.run(tasks, project.root, workers, gpus, watch)
    return [f"{t.name} failed: {t.error}\n  Log: {t.log}" for t in tasks if t.error]


def _summarise(project: Project) -> None:
    summary.write(project, project.root / "data" / "summary")
    if left := [entry.name for entry in finding.unlisted(project)]:
        log.warning(
            "params.yaml no longer lists %s. Tables and exports leave out these folders of "
            "data/corpora, which you may delete.",
            ", ".join(left),
        )


def _share_done(task: Task) -> float:
    """From the progress lines of the task's log."""
    shares = re.findall(r": (\d+)%$", task.log.read_text(errors="replace"), re.MULTILINE)
    unfinished = int(shares[-1]) % 100 / 100 if shares else 0.0
    return (shares.count("100") + unfinished) / max(task.runs, 1)


@contextlib.contextmanager
def _display(tasks: list[Task]) -> Iterator[Watcher]:
    from rich.console import Console
    from rich.progress import Progress

    console, told = Console(stderr=True), set[str]()
    with Progress(console=console, disable=not sys.stderr.isatty(), transient=True) as display:
        whole = display.add_task("all", total=len(tasks))
        bars: dict[str, Any] = {}

        def watch(running: list[Task], finished: list[Task]) -> None:
            for task in running if sys.stderr.isatty() else ():
                if task.name not in bars:
                    bars[task.name] = display.add_task(task.name, total=1)
                display.update(bars[task.name], completed=task.log.exists() and _share_done(task))
            for task in finished[len(told) :]:
                told.add(task.name)
                if task.name in bars:
                    display.remove_task(bars.pop(task.name))
                notes = [] if task.error else _warnings(task)
                line = (
                    f"[{len(told)}/{len(tasks)}] {task.name}: {'FAILED' if task.error else 'done'}"
                )
                console.print(
                    "\n".join([line, *notes]), markup=False, highlight=False, soft_wrap=True
                )
            display.update(whole, completed=len(finished))

        yield watch


def _warnings(task: Task) -> list[str]:
    return re.findall(r"^Warning: .*", task.log.read_text(errors="replace"), re.MULTILINE)
