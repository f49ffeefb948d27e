"""Running tasks as Slurm job arrays. The nodes only write run folders and logs."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elcc.pipeline import local
from elcc.pipeline.local import Watcher
from elcc.pipeline.plan import Task
from elcc.support.errors import ElccError, require

USUAL_JOBS = 200  # over which seeds are spread; an array holds 1,001 by default
POLL_SECONDS = 2.0
QUEUE_SECONDS = 60.0  # between calls of squeue, after the first few
RESULT_SECONDS = 10.0  # that a result may take to show on a network file system


@dataclass(frozen=True)
class Cluster:
    partition: str | None
    gpus: int  # for each job
    minutes: int
    jobs: int | None  # at once


class Worker:
    """What a node runs. Pre-empted or out of time, it is queued again and training resumes."""

    def __call__(self, task: Task, root: Path) -> int:
        with local.started(task, root) as process:
            return process.wait()

    def checkpoint(self, task: Task, root: Path) -> Any:
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, task, root)


def run(tasks: list[Task], root: Path, folder: Path, cluster: Cluster, watch: Watcher) -> None:
    """An array for the sources to embed, and then one for the variants."""
    require("submitit", "slurm")
    import submitit

    try:
        executor = submitit.AutoExecutor(folder, cluster="slurm", slurm_max_num_timeout=20)
    except RuntimeError as error:
        raise ElccError(f"Slurm cannot be used here: {error}") from None
    executor.update_parameters(
        name="elcc",
        timeout_min=cluster.minutes,
        slurm_array_parallelism=cluster.jobs or len(tasks),
        slurm_signal_delay_s=min(30, cluster.minutes * 6),
        slurm_additional_parameters={"requeue": True},
        **({"slurm_partition": cluster.partition} if cluster.partition else {}),
        **({"slurm_gres": f"gpu:{cluster.gpus}"} if cluster.gpus else {}),
    )
    needed, finished = {task.after for task in tasks}, list[Task]()
    for wave in (
        [t for t in tasks if t.name in needed],
        [t for t in tasks if t.name not in needed],
    ):
        failed = {task.name for task in finished if task.error}
        for task in wave:
            if task.after in failed:
                task.error = f"it needs {task.after}, which failed"
                finished.append(task)
        if ready := [task for task in wave if not task.error]:
            try:
                jobs = executor.map_array(Worker(), ready, [root] * len(ready))
            except submitit.core.utils.FailedJobError as error:
                raise ElccError(f"Slurm refused the jobs: {str(error).strip()}") from None
            _await(list(zip(ready, jobs, strict=True)), finished, watch)


def _await(pending: list[tuple[Task, Any]], finished: list[Task], watch: Watcher) -> None:
    """Results are seen on disk. Only the queue tells of a job that ended without one, and it is
    asked ever more rarely, to spare a controller that many share."""
    gone: dict[str, float] = {}
    queue, pause, asked = dict[str, str](), POLL_SECONDS, time.monotonic()
    try:
        while pending:
            time.sleep(POLL_SECONDS)
            now, ids = time.monotonic(), [job.job_id for _, job in pending]
            if now - asked >= pause:
                asked, pause = now, min(2 * pause, QUEUE_SECONDS)
                if (answer := _queue(ids)) is not None:
                    queue, gone = answer, {i: gone.get(i, now) for i in ids if i not in answer}
            for task, job in list(pending):
                if job.paths.result_pickle.exists():
                    crash = job.exception()
                    error = (
                        str(crash).splitlines()[0] if crash else local.failure(task, job.result())
                    )
                    if error and job.job_id not in gone:
                        continue  # it may have been queued again
                elif now - gone.get(job.job_id, now) > RESULT_SECONDS:
                    error = f"Slurm job {job.job_id} was cancelled or killed"
                else:
                    continue
                task.error = error
                pending.remove((task, job))
                finished.append(task)
            watch([task for task, job in pending if queue.get(job.job_id) == "R"], finished)
    finally:
        if pending:
            subprocess.run(["scancel", *(job.job_id for _, job in pending)])


def _queue(ids: list[str]) -> dict[str, str] | None:
    """The state of these jobs, in hidden partitions too; None if the controller does not answer."""
    arrays = ",".join(dict.fromkeys(one.partition("_")[0] for one in ids))
    command = ["squeue", "--noheader", "--all", "--array", "--format=%i %t", f"--jobs={arrays}"]
    # These variables would add filters of the user's.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("SQUEUE_")}
    answer = subprocess.run(command, capture_output=True, text=True, env=environment)
    if answer.returncode:
        return {} if "Invalid job id" in answer.stderr else None  # Slurm forgets ended jobs
    return dict(map(str.split, answer.stdout.splitlines()))
