import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace as Fake

import pytest
from conftest import need, wait_for
from test_faults import RUN, SLOW

from elcc.pipeline import slurm
from elcc.support import children


@pytest.fixture
def inside(lewis):
    """The prefix that runs a command beside a real one-node cluster."""
    need(shutil.which("slurmctld") and os.geteuid() == 0, "Slurm, as root,")
    with tempfile.TemporaryDirectory() as folder:  # short, for the sake of socket names
        lewis.env["SLURM_CONF"] = f"{folder}/slurm.conf"
        command = ["unshare", "--net", "sh", str(Path(__file__).with_name("slurm.sh")), folder]
        with children.started(command, env=lewis.env, stderr=subprocess.DEVNULL):
            ready = Path(folder, "ready")
            pid = wait_for(lambda: ready.exists() and ready.read_text().strip(), 30)
            prefix = ["nsenter", f"--net=/proc/{pid}/ns/net"]
            wait_for(lambda: "idle" in lewis.start(*prefix, "sinfo").communicate()[0], 60)
            yield prefix


@pytest.mark.long
def test_a_requeued_job_resumes_and_a_cancelled_one_is_named(lewis, inside):
    def jobs():
        return sorted(lewis.run(*inside, "squeue", "--noheader", "--array", "--format=%i").split())

    assert "invalid partition" in lewis.run(
        *inside, "elcc", "build", "--slurm", "--partition", "none", fails=True
    )
    lewis.append("ecs/lewis/system.py", SLOW)
    lewis.env["PAUSE"] = "0.4"
    build = lewis.start(*inside, "elcc", "build", "--slurm", "--partition", "main", "--time", "10")
    first, second = wait_for(jobs)
    wait_for(lambda: (lewis / "data/work/logs/lewis/8-states.log").exists())
    lewis.run(*inside, "scancel", second)
    wait_for(lambda: list(lewis.root.glob("data/work/checkpoints/[!.]*")))
    lewis.run(*inside, "scontrol", "requeue", first)
    error = build.communicate(timeout=300)[1]

    assert re.search("lewis/8-states failed: .* was cancelled", error)
    assert "lewis/4-states: done\nWarning: Resuming" in error
    assert [run.info.run_name for run in lewis.mlflow_runs()] == ["4-states"]
    del lewis.env["PAUSE"]
    lewis.elcc("train", "lewis", "4-states", "--out", "whole")
    assert (lewis / RUN / "corpus.jsonl").read_bytes() == (
        lewis / "whole/corpus.jsonl"
    ).read_bytes()


def test_the_queue_is_asked_rarely_and_of_our_jobs_alone(sandbox, monkeypatch):
    script = '#!/bin/sh\necho "$@ $SQUEUE_PARTITION" >> "$0.calls"\necho 7_0 R\n'
    sandbox.write("squeue", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(sandbox.root))
    monkeypatch.setenv("SQUEUE_PARTITION", "other")
    clock, result = [], sandbox / "result"

    def sleep(seconds):
        clock.append(seconds)
        if sum(clock) >= 600:
            result.touch()

    monkeypatch.setattr(slurm, "time", Fake(sleep=sleep, monotonic=lambda: sum(clock)))
    job = Fake(job_id="7_0", paths=Fake(result_pickle=result), exception=str, result=int)
    task, finished = Fake(), []
    slurm._await([(task, job)], finished, lambda *_: None)
    calls = (sandbox / "squeue.calls").read_text().splitlines()
    assert (finished, task.error) == ([task], None)
    assert len(calls) < 15
    assert set(calls) == {"--noheader --all --array --format=%i %t --jobs=7 "}
