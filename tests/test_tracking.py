"""Real MLflow, in temporary projects."""

import csv
import datetime
import hashlib
import json
import re
import shutil
import socket
import sqlite3
from pathlib import Path

import pytest
import servers
from conftest import ROOT, Sandbox, wait_for

from elcc.collection import finding
from elcc.project.project import Project
from elcc.support import children
from elcc.tracking import contents, tags, tracking

NOTE = "mlflow.note.content"
FOUR = "data/corpora/urns/4-states"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("trained"))
    box.add_system("urns", external=True)
    for variant in ("4-states", "8-states"):
        box.elcc("train", "urns", variant, "--analyze")
    return box.root


@pytest.fixture
def box(trained, tmp_path):
    """Two runs that MLflow has not seen yet."""
    return Sandbox(shutil.copytree(trained, tmp_path / "project"))


def track(box, **options):
    return tracking.track(Project(box.root), **options)


def by_name(box, uri=None):
    return {run.info.run_name: run for run in box.mlflow_runs(uri)}


def artifact(box, run, name):
    return Path(box.mlflow.download_artifacts(run.info.run_id, name)).read_text()


def speak_otherwise(box, folder):
    """As the same settings do on another processor."""
    lines = (box / folder / "corpus.jsonl").read_text().splitlines(keepends=True)
    corpus = box.write(f"{folder}/corpus.jsonl", "".join(reversed(lines))).read_bytes()
    record = json.loads((box / folder / "run.json").read_text())
    record["corpus_sha256"] = record["files"]["corpus.jsonl"] = hashlib.sha256(corpus).hexdigest()
    box.write(f"{folder}/run.json", json.dumps(record))


def test_a_run_leads_to_its_messages(box):
    box.elcc("train", "urns", "4-states", "--seed", "5")  # and not analysed
    assert track(box)[:3] == (3, 3, 0)
    runs = by_name(box)
    assert sorted(runs) == ["4-states", "8-states", "seed=5 4-states"]
    assert runs["seed=5 4-states"].data.metrics.keys() == runs["4-states"].data.metrics.keys()
    run, record = runs["4-states"], json.loads((box / FOUR / "run.json").read_text())
    assert run.data.metrics["topsim"] > 0
    assert [run.data.tags[tag] for tag in ("recipe", "state")] == ["original", "built"]
    started = datetime.datetime.fromisoformat(record["started"]).timestamp()
    assert run.info.start_time == 1000 * started
    assert run.info.end_time - run.info.start_time == round(1000 * record["seconds"])
    [corpus] = run.inputs.dataset_inputs
    assert (
        corpus.dataset.digest == hashlib.md5((box / FOUR / "corpus.jsonl").read_bytes()).hexdigest()
    )

    assert f"runs/{run.info.run_id}/artifacts/dictionary.html" in run.data.tags[NOTE]
    assert "covers the whole corpus" in artifact(box, run, "dictionary.html")
    assert json.loads(artifact(box, run, "record.json"))["fingerprint"] == record["fingerprint"]
    table = list(csv.DictReader(artifact(box, run, "messages.csv").splitlines()))
    corpus = finding.under(box / FOUR)[0].read()
    pairs = [
        (str(line[0]), str(state))
        for line, [state] in zip(corpus, corpus.meanings.values, strict=True)
    ]
    assert {(row["message"], row["state"]): int(row["count"]) for row in table} == {
        pair: pairs.count(pair) for pair in pairs
    }


def test_a_bare_clone_has_messages_hashes_and_one_name_for_one_thing(tmp_path):
    in_dvc = shutil.ignore_patterns("*.jsonl", "*.parquet", "*.safetensors")
    shutil.copytree(ROOT / "data/corpora", tmp_path / "data/corpora", ignore=in_dvc)
    shutil.copy(ROOT / "dvc.lock", tmp_path)
    project = Project(tmp_path)
    runs = {one.entry.name: one for one in contents.wanted(project, finding.of_project(project))}
    assert len({one.name for one in runs.values()}) == len(runs) == 92
    assert max(len(one.name.partition(" (")[0]) for one in runs.values()) <= 32
    werewolf, percent = runs["rlupus/9-player.run-0"], runs["corpus-transfer-yao-et-al/photos"]
    assert werewolf.tags["state"] == "recorded"
    assert f"md5: {werewolf.dvc_hash}" in (ROOT / "dvc.lock").read_text()
    werewolf.write_artifacts(tmp_path / "sent")
    assert "message,count,share,role,phase,day\n" in (tmp_path / "sent/messages.csv").read_text()
    assert " of its 1,000 lines" in werewolf.described("")[NOTE]
    assert {"success", "train/success", "rlupus/accord"} <= werewolf.metrics.keys()
    assert "acc" not in percent.metrics
    assert "corpus-transfer-yao-et-al/acc" in percent.metrics


def test_what_users_did_survives_every_rebuild(box):
    track(box)
    four, eight = (by_name(box)[name].info.run_id for name in ("4-states", "8-states"))
    mine = {NOTE: "My notes.", "verdict": "keep", "scale": "mine"}
    for tag in mine.items():
        box.mlflow.set_tag(four, *tag)
    box.mlflow.delete_tag(four, "device")
    box.mlflow.delete_run(eight)

    def kept():
        found = box.mlflow.get_run(four).data.tags
        assert mine.items() <= found.items()
        assert "device" not in found
        return found["state"], found["mlflow.runName"]

    corpus = (box / FOUR / "corpus.jsonl").rename(box / "aside")
    assert (track(box)[:3], kept()) == ((1, 2, 1), ("recorded", "4-states"))
    corpus.rename(box / FOUR / "corpus.jsonl")
    speak_otherwise(box, FOUR)
    assert (track(box)[:3], kept()) == (
        (1, 2, 1),
        ("superseded", f"superseded {four[:4]}: 4-states"),
    )
    assert by_name(box)["4-states"].info.run_id != four
    speak_otherwise(box, FOUR)  # as it was at first
    assert (track(box)[:3], kept()) == ((1, 2, 1), ("built", "4-states"))
    box.mlflow.update_run(four, name="my best")
    shutil.rmtree(box / FOUR)
    assert (track(box)[:3], kept()) == ((0, 1, 1), ("removed", "my best"))

    box.run(
        "mlflow",
        "gc",
        "--backend-store-uri",
        "sqlite:///mlruns/mlflow.db",
        "--tracking-uri",
        "sqlite:///mlruns/mlflow.db",
    )
    assert "1 more were deleted there" in box.elcc("track")
    assert track(box, restore=True)[:3] == (1, 1, 0)
    box.mlflow.delete_experiment(by_name(box)["8-states"].info.experiment_id)
    assert track(box).experiment is None
    assert box.mlflow.get_experiment_by_name("elcc").lifecycle_stage == "deleted"
    track(box, restore=True)
    assert kept() == ("removed", "my best")


def test_a_tag_is_ours_only_while_nobody_has_touched_it():
    first = tags.changes({}, {"a": "1", "b": "1", "c": "1", "d": "1"}, False).set
    present = {name: value for name, value in first.items() if name != "b"} | {"a": "x", "e": "x"}
    for value in "23":
        found = tags.changes(present, dict.fromkeys("abce", value), False)
        assert found.set.keys() == {"c", tags.WRITTEN}
        assert found.deleted == ["d"] * (value == "2")
        present = {n: v for n, v in (present | found.set).items() if n not in found.deleted}


def test_artifacts_stay_in_the_project_wherever_it_is(box, tmp_path):
    (box / "notes").mkdir()
    inside = Sandbox(box / "notes")
    inside.elcc("track")
    assert list(inside.root.iterdir()) == []
    run = by_name(box)["4-states"]
    box.mlflow.log_text(run.info.run_id, "Mine.", "mine.txt")
    moved = Sandbox(box.root.rename(tmp_path / "moved é"))
    moved.elcc("train", "urns", "4-states", "--seed", "5")
    moved.elcc("track")
    script = """if True:
        import mlflow
        client = mlflow.MlflowClient("sqlite:///mlflow.db")
        for run in client.search_runs(["1"]):
            print(len(client.list_artifacts(run.info.run_id)))
    """
    assert sorted(moved.run("python", "-c", script).split()) == ["3", "3", "4"]
    assert not box.root.exists()


def test_a_bare_mlflow_finds_the_store_with_or_without_links(box, monkeypatch):
    box.write("mlflow.db", "mlruns/mlflow.db")  # as git writes a link where it can make none
    track(box)
    assert len(box.mlflow_runs(f"sqlite:///{box / 'mlflow.db'}")) == 2
    (box / "mlflow.db").unlink()
    box.run(
        "python",
        "-c",
        "import mlflow; mlflow.MlflowClient('sqlite:///mlflow.db').search_runs(['0'])",
    )
    assert track(box).written == 0
    assert (box / "mlflow.db").is_symlink()

    def refuse(*_):
        raise PermissionError

    other = Sandbox(box / "other")
    shutil.copytree(box.root, other.root, ignore=shutil.ignore_patterns("ml*", "other"))
    monkeypatch.setattr(Path, "symlink_to", refuse)
    track(other)
    assert len(other.mlflow_runs(f"sqlite:///{other / 'mlflow.db'}")) == 2


def test_the_store_of_an_earlier_elcc_and_mlflow_keeps_its_notes(box):
    from mlflow import MlflowClient

    old = MlflowClient(f"sqlite:///{box / 'old.db'}")
    experiment = old.create_experiment("elcc", str(box / "notes/mlruns/1"))
    record = json.loads((box / FOUR / "run.json").read_text())
    earlier = {"system": "urns", "variant": "4-states", "folder": FOUR, NOTE: "My notes."}
    earlier |= {"elcc.key": f"urns/4-states@{record['fingerprint']}", "elcc.content": "0"}
    earlier["corpus_sha256"] = record["corpus_sha256"]
    number = old.create_run(experiment, tags=earlier, run_name="urns/4-states").info.run_id
    old.log_text(number, "Mine.", "mine.txt")
    old.set_terminated(number)
    script = """if True:
        from alembic import command
        from mlflow.store.db.utils import _get_alembic_config
        command.downgrade(_get_alembic_config("sqlite:///old.db"), "-1")
    """
    box.run("python", "-c", script)
    (box / "mlruns").mkdir(exist_ok=True)
    shutil.copy(box / "old.db", box / "mlruns/mlflow.db")
    assert "all 2 runs; 2 were added or updated" in box.elcc("track")
    assert "Upgraded the store" in box.stderr
    run = by_name(box)["4-states"]
    assert (run.info.run_id, run.data.tags[NOTE]) == (number, "My notes.")
    assert len(list(box.root.glob(f"mlruns/1/{number}/artifacts/*"))) == 4
    assert len(list(box.root.glob("mlruns/mlflow.*.db"))) == 1

    with sqlite3.connect(box / "mlruns/mlflow.db") as connection:
        connection.execute("update alembic_version set version_num = 'later'")
    before = (box / "mlruns/mlflow.db").read_bytes()
    assert "--upgrade mlflow" in box.elcc("track", fails=True)
    assert (box / "mlruns/mlflow.db").read_bytes() == before


def test_faults_stop_no_other_run(box, trained, caplog):
    box.write(f"{FOUR}/curves.csv", "update,success\n1,much\n")
    box.write("data/runs/urns/lost/run.json", "{")
    assert track(box)[:3] == (2, 2, 0)
    assert "curves.csv is not the file" in caplog.text
    assert "lost/run.json is not valid JSON" in caplog.text
    run = by_name(box)["8-states"]
    box.mlflow.update_run(run.info.run_id, status="RUNNING")  # as a killed process leaves it
    shutil.copy(trained / FOUR / "curves.csv", box / FOUR)
    assert (track(box).written, track(box).written) == (2, 0)
    again = by_name(box)["8-states"]
    assert (again.info.run_id, again.info.status) == (run.info.run_id, "FINISHED")
    assert len(box.mlflow.get_metric_history(run.info.run_id, "success")) == 1
    box.write("mlruns/mlflow.db", "damaged" * 999)
    assert "Restore it from a backup" in box.elcc("track", fails=True)


def test_a_server_whose_storage_is_out_of_reach_still_gets_the_runs(box, monkeypatch, caplog):
    from mlflow import MlflowClient

    uri = f"sqlite:///{box / 'team.db'}"
    MlflowClient(uri).create_experiment("elcc", str(box.write("a-file", "") / "artifacts"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    assert track(box).written == 2
    assert "tracked without its artifacts" in caplog.text
    assert by_name(box, uri)["4-states"].data.metrics["success"] > 0
    (box / "a-file").unlink()
    assert (track(box).written, track(box).written) == (2, 0)


def test_mlflows_own_variables_name_the_experiment(box):
    box.env["MLFLOW_EXPERIMENT_NAME"] = "/Users/me/talk"
    box.elcc("track")
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{box / 'mlruns/mlflow.db'}")
    assert client.get_experiment_by_name("elcc") is None
    assert (
        len(client.search_runs([client.get_experiment_by_name("/Users/me/talk").experiment_id]))
        == 2
    )


def test_a_bad_port_or_a_silent_server_is_named(box):
    assert "65535" in box.elcc("ui", "--port", "70000", fails=True)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        error = box.elcc("ui", "--port", port, fails=True)
        assert f"Port {port} cannot be used" in error
        assert "http" not in error
        box.env |= {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}"}
        box.env |= {"MLFLOW_HTTP_REQUEST_TIMEOUT": "1"}
        assert "No run is lost" in box.elcc("track", fails=True)


def test_a_sample_and_a_history(lewis):
    lewis.elcc("train", "lewis", "4-states", "--set", "snapshots=4")
    [parent] = lewis.root.glob("data/runs/lewis/*")
    lewis.elcc("sample", parent, "--lines", "50", "--seed", "3", "--out", "more")
    lewis.elcc("track", "more")
    sample, parent = sorted(lewis.mlflow_runs(), key=lambda run: run.data.tags["kind"])
    assert parent.info.run_name == "snapshots=4 4-states"
    assert sample.info.run_name.startswith("sample 3 of ")
    assert sample.data.tags["sample_of"] == parent.data.tags["elcc.key"]
    assert sample.data.params["sample_lines"] == "50"
    for name in ("history/topsim", "history/1-gram Entropy"):
        points = lewis.mlflow.get_metric_history(parent.info.run_id, name)
        assert 300 in [point.step for point in points]
        assert len(points) >= 3


@pytest.mark.long
def test_the_ui_and_a_teams_server(box):
    box.elcc("build", "4-states", "--set", "states=3,5", "--seeds", "2", "--study", "size")
    port, log = servers.free_port(), box / "ui.txt"
    with (
        log.open("w") as output,
        children.started(
            ["elcc", "ui", "--port", str(port)], cwd=box.root, env=box.env, stderr=output
        ),
        servers.browser_page() as page,
    ):
        link = wait_for(lambda: re.search(r"Open (http://127\.0\.0\.1\S+)", log.read_text()))[1]
        url, run = f"http://127.0.0.1:{port}", by_name(box)["8-states"]
        page.set_default_timeout(90_000)
        page.set_viewport_size({"width": 1900, "height": 900})
        page.goto(link)
        page.get_by_role("link", name="states=5 seed=1 4-states (size)").wait_for()
        for column in ("success", "topsim", "1-gram Entropy"):
            page.locator(".ag-header").get_by_text(column, exact=True).wait_for()
        page.get_by_role("link", name="8-states", exact=True).click()
        page.goto(f"{url}/{page.get_by_text('Its dictionary').get_attribute('href')}")
        dictionary = page.frame_locator("iframe")
        dictionary.locator("#messages .entry").first.click()
        assert " 1 different message," in dictionary.locator("#summary").inner_text()
        page.goto(f"{url}/{tracking.views.link(run.info.experiment_id, 'size')}")
        page.get_by_text("states=3 4-states").first.wait_for()

        # The same server stands in for a team's.
        team = Sandbox(box / "colleague")
        shutil.copytree(
            box.root, team.root, ignore=shutil.ignore_patterns("ml*", "*.jsonl", "colleague")
        )
        team.env["MLFLOW_TRACKING_URI"] = url
        team.elcc("train", "urns", "4-states", "--seed", "5")
        assert "all 7 runs; 1 were added" in team.elcc("track")
        assert not (team / "mlruns/mlflow.db").exists()
        runs = by_name(team, url)
        assert {run.data.tags["state"] for run in runs.values()} == {"built"}
        assert "message,count" in artifact(team, runs["seed=5 4-states"], "messages.csv")
    assert "No run is lost" in team.elcc("track", fails=True)


@pytest.mark.long
def test_an_experiment_in_a_bare_mlflow_ui(urns):
    urns.replace("params.yaml", "  urns/8-states:\n    states: 8\n", "")
    urns.use_dvc()
    urns.run("dvc", "exp", "run", "-S", "systems.urns.defaults.lines=40")
    port, env = servers.free_port(), urns.env | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    bare = ["mlflow", "ui", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    with servers.program(bare, port, cwd=urns.root, env=env) as url:
        [run] = urns.mlflow_runs(url)
    assert run.data.metrics["Line Count"] == 40
