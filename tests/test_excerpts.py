import shutil

import msgspec
import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import elcc
from elcc.collection import excerpts, finding
from elcc.project.project import Project
from elcc.records import run

STORED = ROOT / "tests/stored/format-1"


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.iterdir()))
def test_an_excerpt_holds_whole_lines_with_their_meanings(tmp_path, monkeypatch, name):
    folder, whole = shutil.copytree(STORED / name, tmp_path / name), elcc.read(STORED / name)
    record = run.read(folder)
    excerpts.write(folder, record, whole)
    monkeypatch.setattr(excerpts, "BYTES", (folder / excerpts.FILE).stat().st_size - 1)
    excerpts.write(folder, record, whole)
    part, numbers = excerpts.read(folder, record)
    assert 0 < len(part) < len(whole)
    assert list(part) == [whole[number] for number in numbers]
    spoken = whole.by_utterance()
    lines = np.arange(len(whole)) if whole.utterances is None else whole.utterances.line
    kept = np.flatnonzero(np.isin(lines, numbers))
    assert list(part.by_utterance().messages()) == [spoken.messages()[row] for row in kept]
    attributes = spoken.meanings.filter(like="attr_").iloc[kept]
    assert (
        part.by_utterance().meanings[attributes.columns].values.tolist()
        == attributes.values.tolist()
    )

    assert excerpts.read(folder, msgspec.structs.replace(record, corpus_sha256="other")) is None
    (folder / excerpts.FILE).write_bytes((folder / excerpts.FILE).read_bytes()[:-30])
    with pytest.raises(elcc.ElccError, match="is damaged"):
        excerpts.read(folder, record)


@given(st.lists(st.lists(st.integers(0, 5), max_size=4), min_size=1, max_size=30))
def test_any_small_corpus_is_its_own_excerpt(tmp_path, lines):
    record = run.read(STORED / "rlupus")
    excerpts.write(tmp_path, record, elcc.Corpus.from_lines([*lines, [0]]))
    assert list(excerpts.read(tmp_path, record).corpus) == [*lines, [0]]


def test_the_committed_excerpts_are_small_and_of_their_records():
    found = [e for e in finding.of_project(Project(ROOT)) if (e.path / excerpts.FILE).exists()]
    assert found
    for entry in found:
        assert (entry.path / excerpts.FILE).stat().st_size <= excerpts.BYTES
        assert excerpts.read(entry.path, entry.run) is not None, entry.name
