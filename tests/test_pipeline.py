"""Real DVC and MLflow, in temporary repositories."""

import json
import re
import shutil

import pytest
import servers
from conftest import ROOT, need


def reproduce(box):
    """The train and analyze stages that `dvc repro` ran."""
    return set(re.findall(r"Running stage '((?:train|analyze)\S+)'", box.run("dvc", "repro")))


@pytest.mark.long
def test_repro_push_clone_pull_track(lewis, tmp_path_factory):
    box = lewis
    box.add_system("urns", external=True)
    box.replace("params.yaml", "urns/8-states", "urns/8.5-states")
    box.replace("params.yaml", "  lewis/8-states:\n    states: 8\n", "")
    box.use_dvc()
    names = ["lewis/4-states", "urns/4-states", "urns/8.5-states"]
    assert reproduce(box) == {f"{stage}@{name}" for stage in ("train", "analyze") for name in names}
    assert (box / "report/index.html").exists()
    assert "urns/8.5-states" in (box / "data/summary/corpora.csv").read_text()
    assert "Token Count" in box.run("dvc", "metrics", "show", "--json")
    assert "urns/8.5-states" in box.run("dvc", "plots", "show", "--json")
    runs = {"{system}/{variant}".format(**run.data.tags): run for run in box.mlflow_runs()}
    assert sorted(runs) == names
    run = runs["lewis/4-states"]
    assert (run.data.params["states"], run.data.tags["game_type"]) == ("4", "signalling")
    assert run.data.metrics["success"] > 0.7
    assert run.data.metrics["Line Count"] == 500
    assert run.data.metrics["mutual_information"] > 1
    assert len(box.mlflow.get_metric_history(run.info.run_id, "train/success")) == 50

    box.replace("params.yaml", "states: 8", "states: 6")
    box.write("ecs/urns/README.md", "Words.")
    assert reproduce(box) == {"train@urns/8.5-states", "analyze@urns/8.5-states"}
    assert len(box.mlflow_runs()) == 4  # the earlier setting stays
    box.append("ecs/urns/play.py", "EDITED = True\n")
    box.append("src/elcc/analysis/laws.py", "EDITED = True\n")
    box.append("src/elcc/engine/loop.py", "# A comment.\n")
    box.write("ecs/lewis/notes.txt", "Words.")
    assert reproduce(box) == {*(f"analyze@{n}" for n in names), *(f"train@{n}" for n in names[1:])}

    box.run("dvc", "push")
    copy = box.clone(tmp_path_factory.mktemp("clone"))
    assert "elcc build urns/4-states" in copy.elcc("analyze", "urns/4-states", fails=True)
    copy.run("dvc", "remote", "modify", "--local", "local", "url", box / ".dvc-remote")
    copy.run("dvc", "pull")
    assert "3 were added" in copy.elcc("track")
    assert reproduce(copy) == set()
    assert len(copy.mlflow_runs()) == 3
    corpus = "data/corpora/lewis/4-states/corpus.jsonl"
    assert (copy / corpus).read_bytes() == (box / corpus).read_bytes()


@pytest.mark.long
def test_an_s3_round_trip(urns, tmp_path_factory):
    import s3fs

    weed = need(shutil.which("weed"), "SeaweedFS")
    urns.use_dvc()
    urns.elcc("build")
    (urns / "dvc.lock").unlink()  # as if the build had been killed before it recorded anything
    urns.elcc("build")
    written = (urns / "dvc.lock").stat().st_mtime_ns
    urns.elcc("build")
    assert (urns / "dvc.lock").stat().st_mtime_ns == written
    assert json.loads(urns.run("dvc", "status", "--json")) == {"track": ["always changed"]}
    store = tmp_path_factory.mktemp("s3")
    ports = {name: servers.free_port() for name in ("master", "volume", "filer", "s3")}
    command = [weed, "server", "-s3", f"-dir={store}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16"]
    for name, port in ports.items():
        command += [f"-{name}.port={port}", f"-{name}.port.grpc={servers.free_port()}"]
    keys = {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    urns.env |= keys
    with servers.program(command, ports["s3"], cwd=store, env=urns.env) as url:
        s3fs.S3FileSystem(key="test", secret="test", endpoint_url=url).mkdir("corpora")
        urns.run("dvc", "remote", "add", "--default", "team", "s3://corpora/elcc")
        urns.run("dvc", "remote", "modify", "team", "endpointurl", url)
        urns.run("dvc", "push")
        copy = urns.clone(tmp_path_factory.mktemp("clone"))
        copy.env |= keys
        copy.run("dvc", "pull", "train@urns/4-states")
        assert [p.parent.name for p in copy.root.glob("data/corpora/*/*/corpus.jsonl")] == [
            "4-states"
        ]
        copy.run("dvc", "pull")
    assert "2 were added" in copy.elcc("track")
    assert reproduce(copy) == set()
    assert "Valid" in copy.elcc("validate")


@pytest.mark.long
def test_many_stages_are_recorded_as_a_group(urns):
    urns.add_params({"variants": {f"urns/{n}-more": {"states": n} for n in range(2, 8)}})
    urns.use_dvc()
    urns.elcc("build")
    assert json.loads(urns.run("dvc", "status", "--json")) == {"track": ["always changed"]}


@pytest.mark.long
def test_a_temporary_experiment_runs_its_own_code_and_is_tracked(urns):
    urns.replace("params.yaml", "  urns/8-states:\n    states: 8\n", "")
    urns.use_dvc()
    # Like the installed elcc, the code that `elcc` starts with is not the experiment's.
    urns.env["PYTHONPATH"] = str(ROOT / "src")
    urns.replace("src/elcc/pipeline/external.py", '"device": "external"', '"device": "edited"')
    urns.run("dvc", "exp", "run", "--temp", "-S", "systems.urns.defaults.lines=40")
    [run] = urns.mlflow_runs()
    assert (run.data.params["lines"], run.data.tags["device"]) == ("40", "edited")
    assert not (urns / "data/corpora").exists()


@pytest.mark.long
def test_two_stages_side_by_side_as_the_manual_says(urns):
    urns.append("ecs/urns/play.py", "import time; time.sleep(3)\n")
    urns.use_dvc()
    urns.run("dvc", "repro", "resolve")
    stages = [f"train@urns/{states}-states" for states in (4, 8)]
    both = [urns.start("dvc", "--wait-for-lock", "repro", "--single-item", one) for one in stages]
    assert [process.wait(120) for process in both] == [0, 0]
    assert json.loads(urns.run("dvc", "status", "--json", *stages)) == {}
