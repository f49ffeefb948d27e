import gzip
import importlib.util
import json
import pickle
import sys
import types
import unicodedata

import numpy as np
import pandas as pd
import pytest
import regex
from conftest import need
from hypothesis import given
from hypothesis import strategies as st

import elcc
from elcc.analysis import batch
from elcc.reading import scanning

P = [[1, 3], [1, 4], [2, 3], [2, 4]]
M = [[0, 0], [0, 1], [1, 0], [1, 1]]
ROWS = [
    ("1 3", "red", "box"),
    ("1 4", "red", "ball"),
    ("2 3", "blue", "box"),
    ("2 4", "blue", "ball"),
]


def gzipped(content):
    """With no timestamp, which would differ among the workers that collect the tests."""
    return gzip.compress(content, mtime=0)


def table(delimiter, header=("message", "colour", "shape"), ending="\n"):
    return ending.join(delimiter.join(row) for row in [header, *ROWS])


def scores(corpus):
    extended = elcc.analyze(corpus, "topsim,posdis")["metrics"]["extended"]
    return [score["value"] for score in extended.values()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "1 3\n1  4\r\n\n2\t3\n 2 4"),
        ("a.jsonl", "[1, 3]\r[1,4]\r[2,3]\r[2,4]\r"),
        ("A.TXT.GZ", gzipped(b"1 3\n1 4\n2 3\n2 4\n")),
        ("a.json.gz", gzipped(json.dumps(P).encode())),
        ("a.csv", 'message\n"1,3"\n"1,4"\n"2,3"\n"2,4"\n'),
        ("a.csv", 'id,Message\n0,"[1, 3]"\n1,"[1, 4]"\n2,[2 3]\n3,"[2,4]"\n'),
    ],
)
def test_forms_of_one_corpus(sandbox, name, content):
    assert list(elcc.read(sandbox.write(name, content))) == P


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table(",")),
        ("a.csv", "\ufeff" + table(";", ending="\r\n") + "\r\n;;\r\n"),
        ("a.csv", "My study, run 2\n\n" + table(",", ("MESSAGE", " Colour", "Shape"))),
        ("a.tsv", table("\t").replace("blue", "Blue.", 1)),
        ("a.jsonl", "\n".join(json.dumps([m.replace(" ", "."), f"{c}.{s}"]) for m, c, s in ROWS)),
        ("a.json", json.dumps([[m, [c, s]] for m, c, s in ROWS], indent=1)),
        ("a.jsonl", json.dumps([[m, [c, s]] for m, c, s in ROWS], indent=1)),
        ("a.jsonl", "\r".join(json.dumps([m, [c, s]]) for m, c, s in ROWS)),
        (
            "a.jsonl",
            "\n".join(json.dumps({"message": p, "meaning": m}) for p, m in zip(P, M, strict=True)),
        ),
    ],
)
def test_files_that_hold_their_meanings(sandbox, name, content):
    corpus = elcc.read(sandbox.write(name, content))
    assert list(corpus) == P
    assert scores(corpus) == pytest.approx([1, 1])


def test_meanings_from_every_kind_of_file(sandbox):
    corpus = sandbox.write("p.json", json.dumps(P))
    one_hot = np.eye(2)[M]
    pd.DataFrame(M, columns=["a", "b"]).to_parquet(sandbox / "m.parquet")
    pd.DataFrame(M, columns=["a", "b"]).to_csv(sandbox / "indexed.csv")
    pd.DataFrame(M).to_csv(sandbox / "numbered.csv", index=False)
    np.save(sandbox / "m.npy", M)
    np.save(sandbox / "cube.npy", one_hot)
    sandbox.write("m.csv", "Items\na;b\n0;0\n0;1\n1;0\n1;1\n")
    sandbox.write("bare.csv", "0,0\n0,1\n1,0\n1,1\n")
    sandbox.write("m.jsonl", "\n".join(map(json.dumps, M)))
    for path in set(sandbox.root.iterdir()) - {corpus}:
        assert scores(elcc.read(corpus, meanings=path)) == pytest.approx([1, 1]), path.name
    sized = elcc.read(corpus, meanings=one_hot.reshape(4, 4), attribute_sizes=[2, 2])
    assert scores(sized) == pytest.approx([1, 1])
    with pytest.raises(elcc.ElccError, match="3 meanings for 4 messages"):
        elcc.read(corpus, meanings=M[:3])


def test_arrays_of_ids_one_hot_and_soft(sandbox):
    for array in (np.array(P), np.array(P, float), np.eye(5)[P], 0.1 + 0.5 * np.eye(5)[P]):
        np.save(sandbox / "a.npy", array)
        assert list(elcc.read(sandbox / "a.npy")) == P
    np.save(sandbox / "a.npy", np.array([[1], [1, 2]], object))
    with pytest.raises(elcc.ElccError, match="never loaded"):
        elcc.read(sandbox / "a.npy")


def save_interaction(monkeypatch, path, messages):
    import torch

    egg = types.ModuleType("egg.core.interaction")
    egg.Interaction = type("Interaction", (), {"__module__": egg.__name__})
    saved = egg.Interaction()
    saved.message, saved.sender_input = (
        torch.eye(5)[torch.tensor(messages)],
        torch.eye(2)[torch.tensor(M)],
    )
    saved.labels, saved.aux_input, saved.aux = torch.arange(4), None, {"acc": torch.ones(4)}
    path.parent.mkdir(parents=True, exist_ok=True)
    with monkeypatch.context() as patch:
        for name in ("egg", "egg.core", egg.__name__):
            patch.setitem(sys.modules, name, egg)
        torch.save(saved, path)


def test_the_folder_that_egg_writes(sandbox, monkeypatch):
    need(importlib.util.find_spec("torch"), "torch")
    folder = sandbox / "interactions"
    for epoch, messages in ((2, [P[0], P[3], P[1], P[2]]), (10, P)):
        save_interaction(monkeypatch, folder / f"train/epoch_{epoch}/interaction_gpu0", messages)
    assert elcc.table(folder)["topsim"].tolist() == pytest.approx([-0.5, 1])
    groups = elcc.read_groups(folder, ["split", "epoch"])
    assert list(groups) == [("train", 2), ("train", 10)]
    assert list(groups["train", 10]) == P
    results, problems = batch.analysed(
        sorted(folder.glob("*/*/*")), {"where": {"epoch": "10"}}, "topsim", elcc.Options()
    )
    assert [r.record["metrics"]["extended"]["topsim"]["value"] for r in results] == pytest.approx(
        [1]
    )
    assert not problems


def test_torch_files_are_read_but_never_unpickled_freely(sandbox, monkeypatch):
    need(importlib.util.find_spec("torch"), "torch")
    import torch

    torch.save(torch.tensor(P), sandbox / "a.pt")
    assert list(elcc.read(sandbox / "a.pt")) == P

    save_interaction(monkeypatch, sandbox / "interaction_gpu0", P)
    assert scores(elcc.read(sandbox / "interaction_gpu0")) == pytest.approx([1, 1])

    class Trap:
        def __reduce__(self):
            return open, (str(sandbox / "ran"), "w")

    with pytest.raises(elcc.ElccError, match="never unpickled"):
        elcc.read(sandbox.write("trap.pt", pickle.dumps(Trap(), protocol=2)))
    assert not (sandbox / "ran").exists()


def test_string_tokens_keep_their_spelling(sandbox):
    assert list(elcc.read(sandbox.write("a.txt", "1 01 wa\nwa 1"))) == [
        ["1", "01", "wa"],
        ["wa", "1"],
    ]
    words = sandbox.write("b.txt", "wakito\nkito\n")
    assert elcc.read(words, separator="none")[1] == list("kito")
    assert elcc.read(words, separator=" ")[1] == ["kito"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "[1,2]\n\n[1,2", "line 3: it is cut off"),
        ("a.jsonl", "[1]\n[1,2.5]", r"line 2: token 2 is a float \(2.5\)"),
        ("a.jsonl", "[1]\n[null]", "line 2: token 1 is null"),
        ("a.jsonl", "[1]\n[1,true]", "line 2: token 2 is a boolean"),
        ("a.jsonl", "[[1],2]\n[1]", "line 1: token 1 is a nested array"),
        ("a.jsonl", "[1]\n[1 2]", "line 2: it is not JSON"),
        ("a.jsonl", "[1]\n7", "line 2: it is a single value"),
        ("a.jsonl", '[1]\n["1"]', "line 2: token 1 .* all integers or all strings"),
        ("a.jsonl", "[[1],[2]]\n[[1],[3]]", "--format pairs"),
        ("a.jsonl", "\n\n", "no lines"),
        ("a.json", "[]", "no lines"),
        ("a.json", "[[1,2],[3]", "cut off"),
        ("a.json", "[[1,2],\n[3,4.5]]", "record 2: token 2 is a float"),
        ("a.jsonl", "version https://git-lfs.github.com/spec/v1\n", "LFS pointer.*git lfs pull"),
        ("a.txt", "123\n456", "--separator"),
        ("a.txt", b"1 2\n3 \xff\n", "line 2: it is not UTF-8"),
        ("a.csv", "said,seen\n1 2,red", "--column"),
        ("a.csv", "message,colour\n1 2,red\n1 2", "line 3: it has 1 cells"),
        ("a.csv", "message,colour,score\n1 2,red,0.5", "--attributes"),
        ("a.jsonl.gz", gzipped(b"[1]\n" * 99)[:-9], "not a whole gzip"),
    ],
)
def test_bad_input_is_named(sandbox, name, content, message):
    with pytest.raises(elcc.ElccError, match=f"{name}.*{message}"):
        elcc.read(sandbox.write(name, content))


def test_line_numbers_count_through_blocks(sandbox, monkeypatch):
    monkeypatch.setattr("elcc.reading.scanning.BLOCK_BYTES", 50)
    with pytest.raises(elcc.ElccError, match="line 201:"):
        elcc.read(sandbox.write("a.jsonl", "\ufeff" + "[1,2]\n\n" * 100 + "[x]\n"))


def test_input_past_the_limits_is_refused_in_little_memory(sandbox):
    capped = "resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))"
    sandbox.write("long.jsonl.gz", gzip.compress(b"[") + gzip.compress(b"1," * 2**22) * 500)
    assert "limit of 16 MB" in sandbox.elcc("analyze", "long.jsonl.gz", fails=True, first=capped)
    sandbox.write("deep.jsonl", "[1]\n" + "[" * 10**6)
    assert "nested deeper" in sandbox.elcc("analyze", "deep.jsonl", fails=True, first=capped)


@given(
    st.lists(st.text("ae\u0301é語7|  \t\u00a0\u2003\x1c\x85", max_size=9), max_size=12),
    st.sampled_from([None, "|", " ", "none"]),
)
def test_words_agree_with_a_plain_version(tmp_path_factory, texts, separator):
    def plain(text):
        text = unicodedata.normalize("NFC", text)
        pieces = text.split("|" if separator == "|" else None)
        if separator == "none":
            pieces = [letter for word in pieces for letter in regex.findall(r"\X", word)]
        return [piece.strip() for piece in pieces if piece.strip()]

    texts = ["7 7", *["a a|a"] * 50, *texts]  # a block of integers, and then words
    path = tmp_path_factory.mktemp("words") / "a.txt"
    path.write_text("\n".join(texts), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "BLOCK_BYTES", 4)
        found = list(elcc.read(path, format="text", separator=separator))
    assert found == [plain(text) for text in texts if text.strip()]


def test_a_long_table_names_the_line_at_fault(sandbox):
    rows = ["message,colour", *(f"a {n},red" for n in range(5000))]
    assert elcc.read(sandbox.write("a.csv", "\n".join(rows)))[4999] == ["a", "4999"]
    with pytest.raises(elcc.ElccError, match="line 5003: it has 3 cells"):
        elcc.read(sandbox.write("a.csv", "\n".join([*rows, "", "a b,red,box"])))
