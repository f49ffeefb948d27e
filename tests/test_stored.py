"""Runs that earlier releases wrote, in tests/stored/, must go on opening whole."""

import json
import shutil

import pytest
from conftest import ROOT

import elcc
from elcc.collection import finding, validation
from elcc.pipeline import runner
from elcc.project.project import Project
from elcc.records import run
from elcc.sharing import exporting

RUNS = sorted(path.parent for path in ROOT.glob("tests/stored/format-*/*/run.json"))
each_run = pytest.mark.parametrize("folder", RUNS, ids=lambda p: f"{p.parent.name}/{p.name}")


def test_every_system_of_the_first_release_that_needs_no_images_is_stored():
    stored = {run.read(folder).system for folder in RUNS if folder.parent.name == "format-1"}
    assert len(stored) == 6


@each_run
def test_a_stored_run_opens_and_exports_unchanged(folder, tmp_path):
    validation.check_run(folder)
    stored, corpus = json.loads((folder / "metadata.json").read_text()), elcc.read(folder)
    assert run.read(folder).recipe == stored.get("recipe", "tuned")
    assert list(corpus) == [*map(json.loads, (folder / "corpus.jsonl").read_text().splitlines())]
    assert len(corpus.meanings) == stored["lines"]
    found = elcc.analyze(corpus, "topsim")["metrics"]
    assert found["analysis"] == pytest.approx(stored["metrics"]["analysis"])
    topsim = stored["metrics"]["extended"]["topsim"]["value"]
    assert found["extended"]["topsim"]["value"] == pytest.approx(topsim)

    exporting.export(Project(ROOT), finding.under(folder), tmp_path / "out")
    [exported] = tmp_path.glob("out/systems/*/data/*")
    for name in ("corpus.jsonl", "meanings.parquet", "metadata.json"):
        assert (exported / name).read_bytes() == (folder / name).read_bytes()


@each_run
def test_stored_agents_speak_and_play_as_they_did(folder, tmp_path):
    stored = run.read(folder)
    greedy = stored.decoding == "greedy"
    drawn = runner.sample(Project(ROOT), folder, tmp_path, lines=9, greedy=greedy)
    validation.check_run(tmp_path)
    before, after = elcc.read(folder), elcc.read(tmp_path)
    assert len(after) == 9
    assert list(after.meanings) == list(before.meanings)
    assert drawn.scores["success"] == pytest.approx(stored.scores["success"], abs=0.05)


def test_a_run_is_sampled_by_its_name(sandbox):
    [folder] = [folder for folder in RUNS if run.read(folder).system == "egg-reconstruction"]
    shutil.copytree(folder, sandbox / "data/runs/egg-reconstruction/kept")
    sandbox.elcc("sample", "egg-reconstruction/kept", "--lines", "9", "--out", "drawn")
    assert run.read(sandbox / "drawn").sample.source == run.read(folder).fingerprint
