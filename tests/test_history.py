"""Snapshots of a language in training, and `elcc history`."""

import csv
import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import elcc
from elcc import records
from elcc.analysis import published, suite
from elcc.corpus import snapshots as stored
from elcc.engine import loop
from elcc.engine.snapshots import UTTERANCES, schedule
from elcc.pipeline import runner
from elcc.project.project import Project
from elcc.reading import snapshots
from elcc.records import run

NAVIGATION = "nav-to-center/lexicon_size_7"
SHORT = {"updates": 130, "lines": 1000, "epochs": 1}


def trained(folder, **settings):
    project = Project(ROOT)
    runner.train(project, [(project.job(NAVIGATION, SHORT | settings), folder)])
    return folder


def snapshots_of(folder):
    return snapshots.read(folder, run.read(folder).channel)


@pytest.fixture(scope="module")
def navigated(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("run"))


@given(st.integers(0, 10**6) | st.integers(0, 30), st.integers(0, 200))
def test_snapshots_are_as_many_as_asked_from_the_start_to_the_end(updates, count):
    due = schedule(updates, count)
    assert due == sorted(set(due))
    assert len(due) == min(count, updates + 1)
    assert due[:1] == [0][:count]
    assert count < 2 or due[-1] == updates


def test_snapshots_change_nothing_else_and_compile_nothing(navigated, tmp_path):
    import jax

    plain = trained(tmp_path / "none", snapshots=0)
    assert snapshots_of(plain) == []
    for name in (records.CORPUS, records.MEANINGS, records.UTTERANCES, records.AGENTS):
        assert (plain / name).read_bytes() == (navigated / name).read_bytes()
    assert run.read(plain).scores == run.read(navigated).scores
    curves = [np.loadtxt(f / records.CURVES, delimiter=",", skiprows=1) for f in (plain, navigated)]
    assert curves[0] == pytest.approx(curves[1], abs=2e-6)

    events = []

    def note(event, *_, **__):
        events.append(event)

    jax.clear_caches()
    jax.monitoring.register_event_duration_secs_listener(note)
    try:
        trained(tmp_path / "first", snapshots=0, updates=3)
        assert any("backend_compile" in event for event in events)
        events.clear()
        trained(tmp_path / "second", snapshots=3, updates=3)
    finally:
        jax.monitoring.unregister_event_duration_listener(note)
    assert not any("backend_compile" in event for event in events)


def test_snapshots_go_from_the_untrained_corpus_to_the_final_one(navigated, tmp_path):
    taken = snapshots_of(navigated)
    assert [snapshot.update for snapshot in taken] == [0, 1, 2, 5, 11, 22, 39, 61, 91, 130]
    assert records.SNAPSHOTS in run.read(navigated).files
    untrained = trained(tmp_path, updates=0)
    assert [snapshot.update for snapshot in snapshots_of(untrained)] == [0]
    assert run.read(untrained).near_chance
    for snapshot, folder in ((taken[0], untrained), (taken[-1], navigated)):
        part, whole = snapshot.corpus, elcc.read(folder)
        assert list(part) == list(whole)[: len(part)]
        assert part.meaning_table == whole.meaning_table.slice(0, len(part))
        assert part.utterance_table == whole.utterance_table.slice(0, len(part.utterance_table))
        assert snapshot.scores == {"success": pytest.approx(part.meanings["success"].mean())}
    assert len(taken[0].corpus.utterances) >= UTTERANCES
    assert len(taken[0].corpus) < 1000
    starts = {tuple(snapshot.corpus.meanings["start_x"]) for snapshot in taken}
    assert len(starts) == 1


def test_an_interrupted_run_keeps_its_snapshots(navigated, tmp_path, monkeypatch):
    def interrupt(path, progress):
        save(path, progress)
        if len(progress.history) == 9:
            raise KeyboardInterrupt

    save = loop.storage.save_checkpoint
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(loop.storage, "save_checkpoint", interrupt)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path)
    assert run.read(trained(tmp_path)).files == run.read(navigated).files


def test_history_gives_any_metric_for_each_snapshot(navigated, sandbox):
    table = elcc.history(navigated, "unique tokens,homonymy")
    assert list(table) == ["update", "success", "Unique Tokens", "homonymy"]
    last = elcc.analyze(snapshots_of(navigated)[-1].corpus, "homonymy")["metrics"]
    assert table["homonymy"].iloc[-1] == last["extended"]["homonymy"]["value"]
    assert table["homonymy"].iloc[-1] < table["homonymy"].iloc[0] - 0.5
    assert tuple(last["analysis"]) == published.KEYS

    printed = sandbox.elcc("history", navigated, "--csv", "--plot", "a.svg")
    assert "topsim: a sample of 2,500 records" in sandbox.stderr
    rows = [
        {name: float(row[name]) for name in row} for row in csv.DictReader(printed.splitlines())
    ]
    assert rows == suite.of_run(navigated)["metrics"]["history"]
    assert "topsim" in (sandbox / "a.svg").read_text()
    sandbox.write("mine.svg", "mine")
    assert "overwrite" in sandbox.elcc("history", navigated, "--plot", "mine.svg", fails=True)


def test_history_names_what_it_lacks(navigated, tmp_path):
    with pytest.raises(elcc.ElccError, match="trained without snapshots"):
        elcc.history(ROOT / "tests/stored/format-1/nav-to-center")
    with pytest.raises(elcc.ElccError, match="Did you mean 'topsim'"):
        elcc.history(navigated, "topsin")
    copy = shutil.copytree(navigated, tmp_path / "run")
    record = suite.of_run(copy)
    (copy / records.METADATA).write_text(json.dumps(record))
    stored.write(copy / records.SNAPSHOTS)
    with pytest.raises(elcc.ElccError, match="not the file that the run's record describes"):
        elcc.history(copy)
    (copy / records.SNAPSHOTS).unlink()
    assert elcc.history(copy).to_dict("records") == record["metrics"]["history"]
    with pytest.raises(elcc.ElccError, match="not on this machine"):
        elcc.history(copy, "zipf")


@pytest.mark.parametrize(
    "columns",
    [
        {"update": [0]},
        {"update": [0.5], "message": [[1]]},
        {"update": [0], "message": ["1 2"]},
        {"update": [0, 1], "message": [[1], None]},
        {"update": [0], "message": [[1]], "scores": [{"success": "high"}]},
        {"update": [0], "message": [[1]], "utterances": [[{"step": 0}]]},
    ],
)
def test_another_programs_snapshots_are_checked(columns, tmp_path):
    pq.write_table(pa.table(columns), tmp_path / records.SNAPSHOTS)
    with pytest.raises(elcc.ElccError, match="must have whole numbers"):
        snapshots.read(tmp_path, records.Channel())
