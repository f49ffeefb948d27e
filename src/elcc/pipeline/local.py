"""Running tasks side by side on this machine."""

import collections
import contextlib
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from elcc.pipeline.plan import Task
from elcc.support import children

JOBS_PER_GPU = 4
Watcher = Callable[[list[Task], list[Task]], None]  # told the running and the finished tasks


def visible_gpus() -> list[str]:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu.strip() for gpu in chosen.split(",") if gpu.strip() not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    return re.findall(r"^GPU \d+:.*\(UUID: (\S+)\)", listing, re.MULTILINE)


def failure(task: Task, status: int) -> str | None:
    """The cause of a task's failure: the last line of its log."""
    if status == 0:
        return None
    lines = task.log.read_text(errors="replace").strip().splitlines() if task.log.exists() else []
    if status > 128 or status < 0 or not lines:
        return f"it was cancelled or killed, or it crashed (status {status})"
    return lines[-1].removeprefix("Error: ")


def run(tasks: list[Task], root: Path, jobs: int, gpus: list[str], watch: Watcher) -> None:
    """Run every task whose prerequisite succeeds, and set `error` on those that fail."""
    waiting, finished = list(tasks), list[Task]()
    running: list[tuple[Task, subprocess.Popen, str | None, contextlib.ExitStack]] = []
    with contextlib.ExitStack() as everything:
        while waiting or running:
            outcomes = {task.name: task.error for task in finished}
            for task in [task for task in waiting if task.after is None or task.after in outcomes]:
                if task.after and outcomes[task.after]:
                    task.error = f"it needs {task.after}, which failed"
                    finished.append(task)
                elif len(running) < jobs:
                    load = collections.Counter(gpu for _, _, gpu, _ in running)
                    gpu = min(gpus, key=load.__getitem__, default=None)
                    own = everything.enter_context(contextlib.ExitStack())
                    running.append((task, own.enter_context(started(task, root, gpu)), gpu, own))
                else:
                    continue
                waiting.remove(task)
            watch([task for task, *_ in running], finished)
            time.sleep(0.1)
            for entry in [entry for entry in running if entry[1].poll() is not None]:
                task, process, _, own = entry
                own.close()
                task.error = failure(task, process.returncode)
                running.remove(entry)
                finished.append(task)
    watch([], finished)


@contextlib.contextmanager
def started(task: Task, root: Path, gpu: str | None = None) -> Iterator[subprocess.Popen]:
    task.log.parent.mkdir(parents=True, exist_ok=True)
    environment = os.environ | ({} if gpu is None else {"CUDA_VISIBLE_DEVICES": gpu})
    # -P keeps a user's files in the current folder from being imported in place of libraries.
    command = [sys.executable, "-P", "-m", "elcc", *task.arguments]
    with task.log.open("wb") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        with children.started(command, cwd=root, env=environment, **streams) as child:
            yield child
