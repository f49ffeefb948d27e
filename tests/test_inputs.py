"""Made-up files in the shapes that researchers save. Most hold the same language."""

import pytest
from conftest import ROOT
from scipy.spatial.distance import euclidean

import elcc

INPUTS = ROOT / "tests/inputs"
TOPSIM = 0.668653
LANGUAGE = [
    *([1, 5, 8], [1, 6, 8], [1, 7, 8], [2, 5, 8], [2, 6, 8], [2, 7, 9]),
    *([3, 5, 8], [3, 6, 8], [3, 7, 8], [4, 5, 8], [3, 6, 9], [4, 7, 8]),
]


def score(corpus, name="topsim", **conventions):
    return elcc.analyze(corpus, name, shuffles=0, **conventions)["metrics"]["extended"][name]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a-column.txt", {"column": "said"}),
        ("c-numpy.csv", {}),
        ("c-spaces.csv", {}),
        ("c-quoted.csv", {"meaning_type": "attributes"}),
        ("d-bookkeeping.csv", {}),
        ("e-arrows.txt", {}),
        ("e-arrows.txt", {"column": 2}),
        ("e-tab.txt", {"column": 2}),
        ("e-headless.tsv", {"column": 3}),
        ("l-thousands.csv", {}),
        ("m-list-field.jsonl", {}),
        ("n-arrays.npz", {}),
        ("n-sheet.xlsx", {}),
        ("n-under-key.json", {}),
        ("n-nested.jsonl", {}),
        ("n-nested.jsonl", {"column": "sender.message", "attributes": "hue,target.shape"}),
        ("s-split.json", {}),
        ("s-lexicon.json", {}),
        ("s-table.parquet", {}),
        ("u-messages.txt", {"meanings": INPUTS / "u-meanings.txt"}),
        ("v-reordered.csv", {}),
        ("x-repeated-header.csv", {}),
        ("y-total.csv", {}),
    ],
)
def test_the_language_with_its_meanings(name, options):
    corpus = elcc.read(INPUTS / name, **options)
    assert list(corpus) == LANGUAGE
    assert score(corpus)["value"] == pytest.approx(TOPSIM, abs=1e-6)


@pytest.mark.parametrize(
    "name", ["e-labelled.txt", "j-wide.csv", "q-savetxt.txt", "r-comment.txt", "t-soft.jsonl"]
)
def test_the_language_alone(name):
    assert list(elcc.read(INPUTS / name)) == LANGUAGE


@pytest.mark.parametrize(
    ("name", "options", "tokens", "topsim"),
    [
        ("c-commas.tsv", {}, 36, 0.513463),
        *((f"f-{n}.csv", {"eos": 0}, 48, 0.678061) for n in ("tensor", "tuple", "int64", "floats")),
        ("g-blank.csv", {"missing": "drop"}, 27, 0.653928),
        ("g-blank.csv", {"missing": "keep"}, 27, -0.005042),
        ("h-short.csv", {"separator": "none"}, 36, 0.957427),
        ("h-one-space.csv", {"separator": "none"}, 48, 1),
        ("i-bracket.csv", {}, 24, 0.940325),
        ("k-slots.jsonl", {}, 32, 1),
        ("n-prose.txt", {}, 48, None),
        ("o-epochs.csv", {"where": {"epoch": 1}}, 36, 0.108705),
        ("w-late-key.jsonl", {"missing": "keep"}, 36, 0.556248),
    ],
)
def test_other_languages(name, options, tokens, topsim):
    corpus = elcc.read(INPUTS / name, **options)
    assert sum(map(len, corpus)) == tokens
    assert score(corpus)["value"] == pytest.approx(topsim, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("b-numbers.csv", {"eos": 99}, "99 never occurs"),
        ("c-quoted.csv", {}, "two attributes or a decimal number.*--meaning-type"),
        ("e-tab.txt", {}, r"--column; there are: 1 \(0 0\), 2 \(1 5 8\)"),
        ("g-blank.csv", {}, "lines 4, 6, 11: there is no message.*--missing"),
        ("h-short.csv", {}, "--separator none"),
        ("h-one-space.csv", {}, "--separator none"),
        ("w-late-key.jsonl", {}, "line 1: 'shape' is missing"),
        ("y-nan.csv", {}, "line 6: 'shape' is 'NaN'"),
        ("y-missing-value.jsonl", {}, "line 5: 'shape' is 'n/a'"),
    ],
)
def test_what_is_unclear_is_named(name, options, message):
    with pytest.raises(elcc.ElccError, match=f"{name}.*{message}"):
        elcc.read(INPUTS / name, **options)


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("d-bookkeeping.csv", "the columns idx, epoch, seed, accuracy"),
        ("r-comment.txt", "line 1 (a comment; --format text keeps it)"),
        ("x-repeated-header.csv", "line 8 (the header again)"),
        ("y-total.csv", "line 14 (Total)"),
    ],
)
def test_what_is_left_out_is_said(name, left_out):
    assert elcc.analyze(INPUTS / name)["reading"]["left_out"] == [left_out]


def test_epochs_are_grouped_or_said_to_be_pooled(caplog):
    groups = elcc.read_groups(INPUTS / "o-epochs.csv", "epoch")
    values = [score(corpus)["value"] for corpus in groups.values()]
    assert values == pytest.approx([0.108705, TOPSIM], abs=1e-6)
    assert not caplog.text
    elcc.read(INPUTS / "o-epochs.csv")
    assert "'epoch' are pooled" in caplog.text


@pytest.mark.parametrize(
    ("distance", "value"),
    [("cosine", 0.055809), ("euclidean", 0.364241), ("manhattan", 0.474102), (euclidean, 0.364241)],
)
def test_distances_between_whole_numbers(distance, value):
    found = score(elcc.read(INPUTS / "b-numbers.csv"), meaning_distance=distance)
    assert found["value"] == pytest.approx(value, abs=1e-6)


def test_csar_erases_and_breaks_ties_as_its_authors_do():
    erased, tied = (score(INPUTS / f"p-{name}.jsonl", "csar") for name in ("erase", "tie"))
    assert (erased["morphemes"], erased["value"]) == pytest.approx((3, 1.370951), abs=1e-6)
    assert {e["form"]: e["meaning"] for e in tied["lexicon"]} == {
        "1": "big",
        "2": "dog",
        "3": "cat",
    }
