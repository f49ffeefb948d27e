"""Real MLflow, in temporary projects."""

import json
import shutil

import pytest
import servers
from conftest import Sandbox


@pytest.mark.long
def test_an_experiment_and_the_ui(urns):
    urns.replace("params.yaml", "  urns/8-states:\n    states: 8\n", "")
    urns.use_dvc()
    urns.run("dvc", "exp", "run", "-S", "systems.urns.defaults.lines=40")
    assert json.loads((urns / "data/corpora/urns/4-states/run.json").read_text())["lines"] == 40
    port, env = servers.free_port(), urns.env | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    bare = ["mlflow", "ui", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    with servers.program(bare, port, cwd=urns.root, env=env) as url:
        [run] = urns.mlflow_runs(url)
        with servers.browser_page() as page:
            page.goto(
                f"{url}/#/experiments/{run.info.experiment_id}/runs?workflowType=machine_learning"
            )
            page.get_by_text("urns/4-states").first.wait_for(timeout=60_000)

        # The same server stands in for a team's.
        urns.elcc("train", "urns", "4-states", "--seed", "5")
        team = Sandbox(urns / "elsewhere")
        shutil.copytree(urns / "data", team / "data")
        team.write("params.yaml", (urns / "params.yaml").read_text())
        shutil.copytree(urns / "ecs", team / "ecs")
        team.env["MLFLOW_TRACKING_URI"] = url
        assert "all 2 runs; 1 were added" in team.elcc("track")
        assert not (team / "mlruns/mlflow.db").exists()
    assert "No run is lost" in team.elcc("track", fails=True)


def test_the_store_heals(urns):
    urns.elcc("build", "4-states")
    (urns / "mlflow.db").unlink()
    assert "all 1 runs; 0 were added" in urns.elcc("track")
    assert (urns / "mlflow.db").exists()
    assert "all 1 runs; 0 were added" in urns.elcc("track")
    [run] = urns.mlflow_runs()
    urns.mlflow.update_run(run.info.run_id, status="RUNNING")  # as a killed process leaves it
    urns.elcc("track")
    assert [run.info.status for run in urns.mlflow_runs()] == ["FINISHED"]
    assert urns.mlflow.get_run(run.info.run_id).info.status == "KILLED"
    urns.write("mlruns/mlflow.db", "damaged" * 999)
    assert "Move it aside" in urns.elcc("track", fails=True)
