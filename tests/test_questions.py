"""`elcc lookup` and `elcc compare`."""

import collections
import itertools
import json

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from scipy import stats

import elcc

STORED = ROOT / "tests/stored/format-1"
TALK = (
    "message,hue,shape\nwa ki,red,box\nwa ki,red,box\nwa ki,red,ball\nto ki,blue,box\nwa,red,ball\n"
)
MEANINGS = [*itertools.product(range(4), repeat=3)]
SLOTS = [[a, 4 + b, 8 + c] for a, b, c in MEANINGS]
corpus_of = elcc.Corpus.from_lines


def test_lookup_goes_both_ways(sandbox):
    sandbox.write("talk.csv", TALK)
    assert sandbox.elcc("lookup", "talk.csv", "--message", "wa ki", "--csv").splitlines() == [
        "message,hue,shape,count,share",
        f"wa ki,red,box,2,{2 / 3}",
        f"wa ki,red,ball,1,{1 / 3}",
    ]
    assert "3 of 5 lines match" in sandbox.stderr
    found = json.loads(sandbox.elcc("lookup", "talk.csv", "--meaning", "hue=Red", "--json"))
    assert found == [
        {"message": "wa ki", "count": 3, "share": 0.75},
        {"message": "wa", "count": 1, "share": 0.25},
    ]
    assert not sandbox.elcc("lookup", "talk.csv", "--meaning", "hue=green")
    assert "Its values are: blue, red" in sandbox.stderr
    assert "'hue'" in sandbox.elcc("lookup", "talk.csv", "--meaning", "heu=red", fails=True)
    assert "the input" in sandbox.elcc("lookup", "talk.csv", "--out", "talk.csv", fails=True)


def test_lookup_says_what_it_cuts_and_takes_the_reading_options(sandbox):
    sandbox.write("a.txt", "".join(f"{n}x#y\n" for n in range(10, 50)))
    options = "--separator", "none", "--eos", "#"
    assert len(sandbox.elcc("lookup", "a.txt", *options).splitlines()) == 33
    assert "30 commonest of 40" in sandbox.stderr
    assert "12x#" not in sandbox.elcc("lookup", "a.txt", "--message", "12x#", *options)
    assert "1 of 40 lines" in sandbox.stderr


tokens = st.lists(st.integers(0, 2), max_size=4)


@given(st.lists(st.tuples(tokens, st.integers(0, 2)), max_size=30), tokens, st.booleans())
def test_lookup_counts_as_a_loop_would(records, message, within):
    records = [*records, ([0, 1, 2], 0)]
    corpus = corpus_of([r[0] for r in records], {"attr_0": [r[1] for r in records]})
    spelled = [(" ".join(map(str, line)), meaning) for line, meaning in records]
    text = " ".join(map(str, message))
    wanted = collections.Counter(r for r in spelled if (text in r[0] if within else text == r[0]))
    for asked in (message, text, str(message)):
        rows = elcc.lookup(corpus, asked, within=within).to_dict("records")
        assert {(r["message"], r["attr_0"]): r["count"] for r in rows} == wanted
        assert [r["count"] for r in rows] == sorted(wanted.values(), reverse=True)


def test_lookup_takes_sets_vectors_and_utterances():
    sets = corpus_of([[1], [2], [1]], [{"red", "box"}, {"red"}, {"box"}])
    assert list(elcc.lookup(sets, meaning={"concepts": "red"})["message"]) == ["1", "2"]
    assert list(elcc.lookup(sets, meaning={"concepts": "red,box"})["message"]) == ["1"]
    vectors = corpus_of([[1], [1], [1]], [[0.5, 1], [0.25, 1], [0.25, 1]])
    assert list(elcc.lookup(vectors, "1")["vector"]) == [[0.25, 1], [0.5, 1]]
    run = elcc.read(STORED / "babyai-sr")
    won = run.meanings["success"][run.utterances["line"]]
    for outcome in set(won):
        found = elcc.lookup(STORED / "babyai-sr", meaning={"success": outcome})
        assert found["count"].sum() == (won == outcome).sum()


def pair(*corpora, **conventions):
    return elcc.compare(*corpora, **conventions)["pairs"][0]


def test_a_language_is_like_itself_under_other_names_and_in_another_order():
    rng = np.random.default_rng(0)
    lines, order = rng.integers(0, 12, (64, 3)), rng.permutation(64)
    table = pd.DataFrame(MEANINGS, columns=["hue", "shape", "size"])
    renamed = [[f"w{11 - token}" for token in line] for line in lines[order]]
    found = pair(corpus_of(lines, table), corpus_of(renamed, table.iloc[order, ::-1]))
    assert (found["shared_meanings"], found["p"], found["token_match"]) == (64, 0.001, 1)
    assert (found["similarity"], found["baseline"]) == pytest.approx((1, 0), abs=0.01)
    assert found["token_match_baseline"] < 0.3


def test_unrelated_languages_are_at_their_baselines():
    rng = np.random.default_rng(0)
    lines = [rng.integers(0, 5, rng.integers(1, 6)).tolist() for _ in MEANINGS]
    found = pair(corpus_of(SLOTS, MEANINGS), corpus_of(lines, MEANINGS))
    apart = [
        [2 * Levenshtein.distance(a, b) / len(a + b) for a, b in itertools.combinations(side, 2)]
        for side in (SLOTS, lines)
    ]
    assert found["similarity"] == pytest.approx(stats.spearmanr(*apart).statistic)
    assert found["p"] > 0.05
    assert found["token_match"] == pytest.approx(found["token_match_baseline"], abs=0.05)


def test_another_word_order_keeps_the_structure_and_not_the_tokens():
    found = pair(corpus_of(SLOTS, MEANINGS), corpus_of([s[::-1] for s in SLOTS], MEANINGS))
    assert (found["similarity"], found["token_match"]) == pytest.approx((1, 0.5))


def test_each_shared_meaning_counts_once_with_its_commonest_message():
    noisy = corpus_of([[0, 0, 0]] * 40 + SLOTS[:40] * 2, MEANINGS[:40] * 3)
    found = pair(corpus_of(SLOTS[10:], MEANINGS[10:]), noisy, max_records=20)
    assert (found["shared_meanings"], found["records"], found["token_match"]) == (30, 20, 1)
    assert "warning" not in found
    assert pair(corpus_of(SLOTS[35:], MEANINGS[35:]), noisy)["warning"] == "5 meanings say little"


@pytest.mark.parametrize(
    "meanings",
    [
        [[a / 2, b, c] for a, b, c in MEANINGS],
        [{f"a{a}", f"b{b}", f"c{c}"} for a, b, c in MEANINGS],
    ],
)
def test_vectors_and_sets_are_shared_too(meanings):
    found = pair(corpus_of(SLOTS, meanings), corpus_of(SLOTS[:5:-1], meanings[:5:-1]))
    assert (found["shared_meanings"], found["similarity"]) == pytest.approx((58, 1))


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (corpus_of(SLOTS), "no meanings"),
        (corpus_of(SLOTS, [m[:2] for m in MEANINGS]), "different parts"),
        (corpus_of(SLOTS, np.array(MEANINGS) + 3), "fewer than 3"),
        (corpus_of([[1]] * 64, MEANINGS), "equally far apart"),
    ],
)
def test_an_undefined_similarity_has_a_reason(other, reason):
    found = pair(corpus_of(SLOTS, MEANINGS), other)
    assert found["similarity"] is None
    assert reason in found["reason"]


def test_compare_puts_a_users_file_beside_runs(sandbox):
    run = elcc.read(STORED / "egg-reconstruction")
    table = run.meanings.filter(like="attr_")
    table["message"] = [
        " ".join("abcdefghijkl"[token] for token in line) for line in run.messages()
    ]
    table.to_csv(sandbox / "mine.csv", index=False)
    paths = STORED / "egg-reconstruction", "mine.csv", STORED / "nav-to-center"
    found = json.loads(sandbox.elcc("compare", *paths, "--metrics", "topsim", "--json"))
    assert found["corpora"][0]["topsim"] == pytest.approx(found["corpora"][1]["topsim"])
    assert [p["similarity"] for p in found["pairs"]] == [pytest.approx(1), None, None]
    assert found["pairs"][1]["reason"] == "they are about different games"
    assert "#2 mine.csv  Messages: the column message" in sandbox.elcc("compare", *paths)
    assert "two corpora" in sandbox.elcc("compare", "mine.csv", fails=True)
