"""`elcc build`: plan, run, record."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from elcc.pipeline import local, plan, recording, slurm
from elcc.pipeline.local import Watcher
from elcc.pipeline.plan import Task
from elcc.project.project import Project
from elcc.support import files, hardware
from elcc.support.errors import ElccError


def build(
    project: Project,
    names: list[str],
    overrides: dict[str, Any],
    seeds: int,
    jobs: int | None,
    cluster: slurm.Cluster | None,
    afterwards: Sequence[Callable[[Project], object]] = (),
) -> None:
    busy = f"Another `elcc build` is running in {project.root}. Wait for it to end."
    with files.exclusive(project.work / "build.lock", busy):
        tasks = plan.tasks(project, names, overrides, seeds)
        for task in tasks:
            if task.reason:
                print(f"{task.name} is stale: {task.reason}.", file=sys.stderr)
        if tasks:
            with _display(tasks) as watch:
                if cluster:
                    slurm.run(tasks, project.root, project.work / "slurm", cluster, watch)
                else:
                    gpus = [] if project.params.device == "cpu" else local.visible_gpus()
                    most = min(hardware.cores(), local.JOBS_PER_GPU * len(gpus) or hardware.cores())
                    local.run(tasks, project.root, jobs or most, gpus, watch)
        problems = [f"{t.name} failed: {t.error}\n  Log: {t.log}" for t in tasks if t.error]
        # Read afresh: the settings or the code may have been edited during the build.
        project = Project(project.root)
        for step in [recording.record, *afterwards] if project.uses_dvc else afterwards:
            try:
                step(project)
            except ElccError as error:
                problems.append(str(error))
    if problems:
        raise ElccError("\n".join(problems))


def _share_done(task: Task) -> float:
    """From the last progress line of the task's log."""
    shares = re.findall(r": (\d+)%$", task.log.read_text(errors="replace"), re.MULTILINE)
    return int(shares[-1]) / 100 if shares else 0.0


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
