"""Runs that earlier releases wrote, in tests/stored/, must go on opening whole."""

import json

import pytest
from conftest import ROOT

import elcc
from elcc.collection import validation
from elcc.pipeline import runner
from elcc.project.project import Project

RUNS = sorted(path.parent for path in ROOT.glob("tests/stored/format-*/*/run.json"))


@pytest.mark.parametrize("folder", RUNS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_run_opens(folder, tmp_path):
    validation.check_run(folder)
    stored, corpus = json.loads((folder / "metadata.json").read_text()), elcc.read(folder)
    assert list(corpus) == [*map(json.loads, (folder / "corpus.jsonl").read_text().splitlines())]
    assert len(corpus.meanings) == stored["lines"]
    found = elcc.analyze(corpus, "topsim")["metrics"]
    assert found["analysis"] == pytest.approx(stored["metrics"]["analysis"])
    topsim = stored["metrics"]["extended"]["topsim"]["value"]
    assert found["extended"]["topsim"]["value"] == pytest.approx(topsim)

    drawn = runner.sample(Project(ROOT), folder, tmp_path / "drawn", lines=9, greedy=True)
    assert len(elcc.read(tmp_path / "drawn")) == 9
    success = stored["metrics"]["system"]["success"]
    assert drawn["metrics"]["system"]["success"] == pytest.approx(success, abs=0.05)
