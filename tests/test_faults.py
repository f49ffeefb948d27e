"""Interruptions and failures lose nothing, and leave nothing that looks finished."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import need, wait_for

from elcc.pipeline import local, plan, recording, runner
from elcc.project import studies
from elcc.project.project import Project
from elcc.support.errors import ElccError

RUN = "data/corpora/lewis/4-states"
# Long enough to be caught between its first checkpoint and its end, on any machine.
SLOW = """
    def feed(self, world, block):
        import os, time

        time.sleep(float(os.environ.get("PAUSE", 0)))
"""


def tasks_of(box, pattern, **more):
    project = Project(box.root)
    return plan.tasks(project, studies.planned(project, studies.Grid(variants=[pattern], **more)))


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process.name] * ((process / "cwd").readlink() == folder)
        except OSError:
            continue
    return found


def interrupt(box, number, *command):
    box.env["PAUSE"] = "1"
    # Tests that were started in the background would pass on an ignored SIGINT.
    process = box.start("elcc", *command, first="signal.signal(signal.SIGINT, signal.SIG_DFL)")
    checkpoint = wait_for(lambda: list(box.root.glob("data/work/checkpoints/[!.]*")))[0]
    process.send_signal(number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    wait_for(lambda: not processes_in(box.root), 10)
    assert not [path for path in (box / RUN).iterdir() if not path.name.startswith(".")]
    del box.env["PAUSE"]
    return checkpoint


@pytest.mark.parametrize(
    ("number", "command"),
    [
        (signal.SIGKILL, ["build", "4-states"]),
        (signal.SIGINT, ["build", "4-states"]),
        (signal.SIGTERM, ["train", "lewis", "4-states"]),
    ],
)
def test_an_interrupted_run_resumes_to_the_same_bytes(lewis, number, command):
    lewis.append("ecs/lewis/system.py", SLOW)
    interrupt(lewis, number, *command)
    lewis.elcc("train", "lewis", "4-states")
    assert "Resuming" in lewis.stderr
    lewis.elcc("train", "lewis", "4-states", "--out", "whole")
    for name in ("corpus.jsonl", "agents.safetensors", "curves.csv"):
        assert (lewis / RUN / name).read_bytes() == (lewis / "whole" / name).read_bytes()


def test_a_checkpoint_that_is_damaged_or_of_other_code_is_not_used(lewis):
    lewis.append("ecs/lewis/system.py", SLOW)
    checkpoint = interrupt(lewis, signal.SIGKILL, "train", "lewis", "4-states")
    lewis.append("ecs/lewis/system.py", "EDITED = True\n")
    lewis.elcc("train", "lewis", "4-states")
    assert "Warning" not in lewis.stderr
    lewis.replace("ecs/lewis/system.py", "EDITED = True\n", "")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-1] + b"?")
    lewis.elcc("train", "lewis", "4-states", "--force")
    assert "is damaged, so training starts again" in lewis.stderr


def test_failed_runs_leave_the_earlier_one_whole(lewis):
    train = "train", "lewis", "4-states", "--out", "run"
    lewis.elcc(*train)
    before = {path: path.read_bytes() for path in (lewis / "run").iterdir()}
    assert "--force" in lewis.elcc(*train, "--seed", "1", fails=True)
    assert "diverged" in lewis.elcc(*train, "--force", "--set", "learning_rate=1e38", fails=True)
    assert "no GPU" in lewis.elcc(*train, "--device", "gpu", fails=True)
    small_files = "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    assert "too large" in lewis.elcc(*train, fails=True, first=small_files)
    assert {path: path.read_bytes() for path in (lewis / "run").iterdir()} == before


@pytest.mark.parametrize(("options", "cause"), [("size=16k", "No space left"), ("ro", "Read-only")])
def test_a_full_or_read_only_disk(lewis, options, cause):
    private = ["unshare", "--mount", "--map-root-user"]
    need(shutil.which("unshare") and not subprocess.run([*private, "true"]).returncode, "unshare")
    (lewis / "disk").mkdir()
    script = f"""mount -t tmpfs -o {options} none disk
        elcc train lewis 4-states --set lines=50000 --out disk/run; find disk -type f >&2; false"""
    error = lewis.run(*private, "sh", "-c", script, fails=True)
    assert cause in error.splitlines()[-1]


def test_a_run_near_chance_says_so_everywhere(lewis):
    lewis.elcc("build", "4-states", "--set", "updates=1")
    assert "ended near chance" in lewis.stderr
    [metadata] = lewis.root.glob("data/runs/*/*/metadata.json")
    assert json.loads(metadata.read_text())["near_chance"]
    warning = "near chance, dead channel, unsolved"
    [run] = lewis.mlflow_runs()
    assert (run.data.tags["near_chance"], run.data.tags["dead_channel"]) == ("True", "True")
    assert run.info.run_name.endswith(f"({warning})")
    assert warning in lewis.elcc("list")
    lewis.elcc("report")
    assert warning in (lewis / "report/index.html").read_text()
    assert "has a dead channel" in next(lewis.root.glob("report/corpora/*")).read_text()


def test_seeds_stay_apart(lewis):
    assert "Over seeds" in lewis.elcc("build", "8-states", "--seeds", "3")
    corpora = {path.read_bytes() for path in lewis.root.glob("data/runs/lewis/*/corpus.jsonl")}
    assert len(corpora) == 3
    runs = lewis.mlflow_runs()
    assert sorted(run.data.params["seed"] for run in runs) == ["0", "1", "2"]
    assert min(run.data.metrics["success"] for run in runs) > 0.6
    assert tasks_of(lewis, "8-states", seeds=3) == []


def test_a_build_goes_on_past_a_failure_and_records_only_what_ran(lewis):
    lewis.add_system("urns", external=True)
    lewis.append("ecs/urns/play.py", "sys.exit(len(states) == 8)\n")
    lewis.use_dvc()
    error = lewis.elcc("build", "urns", "lewis/4-states", fails=True)
    assert "urns/8-states failed" in error
    assert "data/work/logs/urns/8-states.log" in error
    stale = json.loads(lewis.run("dvc", "status", "--json"))
    assert not [stage for stage in stale if "4-states" in stage]
    assert "train@urns/8-states" in stale

    built = (lewis / RUN / "corpus.jsonl").read_bytes()
    lewis.run("dvc", "repro", "--force", "--single-item", "train@lewis/4-states")
    assert (lewis / RUN / "corpus.jsonl").read_bytes() == built
    lewis.append("ecs/lewis/system.py", "EDITED = True\n")
    lewis.append("data/corpora/urns/4-states/corpus.jsonl", "[1]\n")
    project = Project(lewis.root)
    assert recording.current_stages(project, list(project.variants)) == []


def test_two_builds_at_once(urns):
    urns.append("ecs/urns/play.py", "import time; time.sleep(600)\n")
    first = urns.start("elcc", "build")
    wait_for(lambda: processes_in(urns / "ecs/urns"))
    assert "Another `elcc build`" in urns.elcc("build", fails=True)
    assert "Another process" in urns.elcc("train", "urns", "4-states", fails=True)
    first.kill()
    first.communicate()
    wait_for(lambda: not processes_in(urns / "ecs/urns"), 10)


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        ("sys.exit(3)", "status 3"),
        ("(out / 'result.json').unlink()", "must write"),
        ("(out / 'result.json').write_text('{\"metrics\": {\"success\": 91}}')", "success"),
        ("(out / 'corpus.jsonl').write_text('[1]\\n[1.5]\\n' * 250)", "line 2: token 1 is a float"),
        ("(out / 'corpus.jsonl').write_text('[1]')", "500 meanings for 1 messages"),
        ("(out / 'corpus.jsonl').write_text('[99]\\n' * 500)", "outside the vocabulary"),
    ],
)
def test_bad_output_of_an_external_system(urns, sabotage, cause):
    urns.append("ecs/urns/play.py", sabotage)
    project = Project(urns.root)
    with pytest.raises(ElccError, match=f"urns/4-states failed.*{cause}"):
        runner.train(project, [(project.job("urns/4-states"), urns / "run")])
    assert not list(urns.root.glob("run/*"))


def test_jobs_spread_over_the_visible_gpus(urns, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    urns.append("ecs/urns/play.py", "import os; print('card', os.environ['CUDA_VISIBLE_DEVICES'])")
    tasks = tasks_of(urns, "urns")
    local.run(tasks, urns.root, 2, local.visible_gpus(), lambda *_: None)
    assert [task.log.read_text().splitlines()[0] for task in tasks] == ["card 2", "card 5"]
