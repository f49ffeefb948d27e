"""A lab publishes once, and a reader with a bare clone gets the same bytes."""

import shutil

import pytest
import servers

NAMES = ["urns/4-states", "urns/8-states", "pots/4-states", "pots/8-states"]


def corpora(box):
    found = box.root.glob("data/**/corpus.jsonl")
    return {"/".join(path.parts[-3:-1]): path.read_bytes() for path in found}


@pytest.mark.long
def test_publish_and_pull(urns, tmp_path_factory):
    lab, host = urns, tmp_path_factory.mktemp("host")
    lab.add_system("pots", external=True)
    lab.replace("ecs/pots/play.py", 'random.seed(settings["seed"])', "")
    lab.use_dvc()
    lab.without("mlflow")
    assert "elcc build" in lab.elcc("publish", "https://lab.example", fails=True)
    lab.elcc("build", "urns")
    with servers.static(host) as url:
        early = lab.clone(tmp_path_factory.mktemp("early"))
        [line] = early.elcc("pull", fails=True).splitlines()
        assert all(part in line for part in ("No remote", "`elcc build`", "`elcc download`"))

        assert "2 of 2" in lab.elcc("publish", url)
        shutil.copytree(lab / ".dvc-remote", host, dirs_exist_ok=True)
        lab.elcc("build")
        reader = lab.clone(tmp_path_factory.mktemp("reader"))
        reader.without("jax", "mlflow")
        assert "train@pots/4-states" in reader.run("dvc", "repro", "--dry")
        [line] = reader.elcc("pull", fails=True).splitlines()
        assert "2 of 4 are here. The remote did not supply pots/4-states, pots/8-states." in line

        lab.elcc("publish", url)
        shutil.copytree(lab / ".dvc-remote", host, dirs_exist_ok=True)
        reader.append("ecs/pots/play.py", "STALE = True\n")
        reader.elcc("pull", "pots/8-states")
        assert sorted(corpora(reader)) == sorted(set(NAMES) - {"pots/4-states"})
        assert "Token Count" in reader.elcc("analyze", "pots/8-states")
        reader.run("dvc", "pull")
        assert corpora(reader) == corpora(lab)
        assert "Valid" in reader.elcc("validate")
    early.run("git", "pull", "--quiet")
    [line] = early.elcc("pull", "urns", fails=True).splitlines()  # the host is down
    assert "0 of 2 are here" in line
