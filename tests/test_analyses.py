import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from scipy import stats
from scipy.spatial.distance import pdist
from test_statistics import entropy

import elcc
from elcc.analysis import entropies, laws, topography

M = [[0, 0], [0, 1], [1, 0], [1, 1]]
P = [[1, 3], [1, 4], [2, 3], [2, 4]]
Q = [[1, 3], [1, 4], [2, 3], [2, 3]]
DEBRIS = [[1, 3, 0, 5, 5], [1, 4, 0, 6, 6], [2, 3, 0, 6, 6], [2, 4, 0, 5, 5]]
RAGGED = [[1], [1, 2], [3, 1], [3, 3, 2]]


def score(name, lines, meanings=None, eos=None, **options):
    corpus = elcc.Corpus.from_lines(lines, meanings, eos=eos)
    return elcc.analyze(corpus, name, **options)["metrics"]["extended"][name]


def near(value):
    return pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "lines", "options", "value"),
    [
        ("topsim", P, {}, 1),
        ("topsim", DEBRIS, {"eos": 0}, 1),
        ("topsim", DEBRIS, {}, -1),
        ("topsim", RAGGED, {}, 0.852803),
        ("topsim", RAGGED, {"message_distance": "raw"}, 0.670820),
        ("topsim", RAGGED, {"message_distance": "longer-length"}, 0.866025),
        ("topsim", RAGGED, {"message_distance": "raw", "correlation": "pearson"}, 0.685994),
        ("topsim", P, {"meaning_distance": "cosine"}, 0.5),
        ("topsim", P, {"meaning_distance": "euclidean"}, 1),
        ("topsim", P, {"meaning_distance": "jaccard"}, 1),
        ("posdis", P, {}, 1),
        ("posdis", Q, {}, 0.5),
        ("posdis", DEBRIS, {"eos": 0}, 1),
        ("posdis", DEBRIS, {}, 0.5),
        ("bosdis", P, {}, 1),
        ("bosdis", Q, {}, 0.5),
        ("bosdis", [[1, 1], [1, 2], [2, 1], [2, 2]], {}, 0),
        ("mutual_information", Q, {}, 1.5),
        ("synonymy", Q, {}, 0),
        ("homonymy", Q, {}, 0.5),
        ("cbm", Q, {}, 0.875),
        ("conditional_entropy", [[1, 2, 3, 0], [2, 0], [1, 2, 0], [2, 0]], {}, 0.463587),
        ("line_entropy", [[1, 2, 3, 0], [2, 0], [1, 2, 0], [2, 0]], {}, 1.5),
        ("line_entropy", [[1, 0, 2], [1, 0, 3]] * 2, {"eos": 0}, 0),
        ("line_entropy", [[5] * 600 + [n] + [5] * 599 for n in (1, 2, 1, 2)], {}, 1),
        ("message_length", [[1, 2, 3], [1, 2, 0], [0, 1, 2], []], {"eos": 0}, 1.25),
    ],
)
def test_worked_values(name, lines, options, value):
    assert score(name, lines, M, **options)["value"] == near(value)


@pytest.mark.parametrize(
    ("name", "lines", "meanings", "reason"),
    [
        ("topsim", [[1, 2]] * 4, M, "messages are equally far apart"),
        ("topsim", P, None, "no meanings"),
        ("posdis", P, [0, 0, 1, 1], "one attribute"),
        ("mutual_information", P, np.array(M) + 0.5, "labels"),
        ("abbreviation", P, None, "equally long"),
    ],
)
def test_an_undefined_score_is_null_with_a_reason(name, lines, meanings, reason):
    result = score(name, lines, meanings)
    assert result["value"] is None
    assert reason in result["reason"]


records = st.lists(
    st.tuples(
        st.lists(st.integers(0, 3), max_size=5), st.tuples(*[st.integers(0, 2)] * 3).map(list)
    ),
    min_size=1,
    max_size=25,
).map(lambda rows: ([line for line, _ in rows], np.array([m for _, m in rows]) + 2))


@given(records, st.booleans())
@pytest.mark.filterwarnings("ignore::scipy.stats.ConstantInputWarning")
def test_topsim_agrees_with_scipy(monkeypatch, records, continuous):
    monkeypatch.setattr(topography, "BAND", 4)
    lines, meanings = records
    meanings = meanings + 0.5 if continuous else meanings
    edits = [
        Levenshtein.distance(a, b) / max((len(a) + len(b)) / 2, 0.5)
        for a, b in itertools.combinations(lines, 2)
    ]
    apart = pdist(meanings, "cosine" if continuous else "hamming").round(12)
    expected = stats.spearmanr(apart, edits)[0] if len(lines) > 2 else math.nan
    value = score("topsim", lines, meanings, shuffles=0)["value"]
    assert value == (None if math.isnan(expected) else near(expected))


@given(records)
def test_disentanglement_agrees_with_a_plain_version(records):
    lines, meanings = records

    def gap(feature):
        shared = [
            entropy(feature) + entropy(column) - entropy(zip(feature, column, strict=True))
            for column in meanings.T
        ]
        return (sorted(shared)[-1] - sorted(shared)[-2]) / entropy(feature)

    positions = list(itertools.zip_longest(*lines))
    bags = [[line.count(token) for line in lines] for token in range(4)]
    for name, features in (("posdis", positions), ("bosdis", bags)):
        gaps = [gap(feature) for feature in features if len(set(feature)) > 1]
        assert score(name, lines, meanings)["value"] == (near(np.mean(gaps)) if gaps else None)


@given(records)
def test_every_analysis_gives_a_number_or_a_reason(records):
    corpus = elcc.Corpus.from_lines(*records).replace(eos=0)
    result = elcc.analyze(corpus, "all", shuffles=1, permutations=9, max_records=9)
    json.dumps(result, allow_nan=False)
    for name, found in result["metrics"]["extended"].items():
        assert (found["value"] is None) == ("reason" in found), name


@given(st.lists(st.lists(st.integers(0, 2), max_size=8), min_size=1, max_size=12))
def test_harris_agrees_with_a_plain_version(lines):
    def branching(context):
        size = len(context)
        following = [
            line[n + size]
            for line in lines
            for n in range(len(line) - size)
            if line[n : n + size] == context
        ]
        return entropy(following)

    cuts = sum(
        any(branching(line[a:b]) - branching(line[a : b - 1]) > 1e-9 for a in range(b - 1))
        for line in lines
        for b in range(2, len(line))
    )
    result = score("harris", lines)
    assert (result["value"] or 0) == near(cuts / len(lines))
    if result["value"] is not None:
        contexts = [
            [line[n : n + size] for line in lines for n in range(len(line) - size)]
            for size in range(1, max(map(len, lines)))
        ]
        means = [sum(map(branching, some)) / len(some) for some in contexts]
        assert result["entropy_by_length"] == near(means)


def test_harris_finds_the_words():
    sentences = [list(itertools.chain(*w)) for w in itertools.product([[1, 2], [3, 4]], repeat=3)]
    result = score("harris", sentences)
    assert (result["value"], result["segments"]) == (2, 2)
    assert result["lexicon"] == [{"segment": "1 2", "uses": 12}, {"segment": "3 4", "uses": 12}]
    assert result["baseline_segments"] > 2
    assert score("harris", sentences, harris_mode="reference")["value"] == 3
    assert (
        score("segment_topsim", sentences, list(itertools.product([2, 3], repeat=3)))["value"] > 0.7
    )


def test_csar_finds_the_morphemes():
    meanings = [{"red", "box"}, {"red", "ball"}, {"blue", "box"}, {"blue", "ball"}]
    result = score("csar", [[1, 2, 5], [1, 2, 6], [3, 5], [3, 6]], meanings)
    assert {tuple(entry.values()) for entry in result["lexicon"]} == {
        (form, meaning, 1, 0.5)
        for form, meaning in (("1 2", "red"), ("3", "blue"), ("5", "box"), ("6", "ball"))
    }
    assert (result["value"], result["synonymy"], result["bijectivity"]) == near((2, 0, 1))


def test_cbm_counts_repeats_and_gives_its_map():
    result = score("cbm", [[1, 1, 1], [2, 2, 2]], [{"red"}, {"blue"}])
    assert result["value"] == 1
    assert {e["token"]: e["concept"] for e in result["lexicon"]} == {"1": "red", "2": "blue"}
    assert [score("cbm", Q, M)[part] for part in ("ambiguous", "paraphrase")] == [0.125, 0]


def test_estimators_and_laws():
    counts = np.array([4, 2, 1, 1])
    assert list(entropies.estimates(counts).values()) == near([1.75, 2.020505, 2.277111, 0.75])
    for fitted, expected in (([12, 6, 4, 3], [1, 1]), ([8, 4, 2, 1, 1], [1.314605, 1.398782])):
        result = laws.rank_frequency(np.array(fitted))
        assert [result["value"], result["least_squares"]] == near(expected)
    assert laws.expected_vocabulary(counts, [1, 2, 4, 8]) == near([1, 1.75, 2.771429, 4])
    result = score("abbreviation", [[1]] * 4 + [[1, 2, 3]] * 2 + [[2, 2], [3, 3, 3]])
    assert list(result.values())[:6] == near([-0.4, 1.875, 2.25, 1.75, 0.75, 0.25])


@given(records)
def test_ngram_entropy_agrees_with_a_plain_version(records):
    lines = records[0]
    for order in score("ngram_entropy", lines).get("orders", ()):
        n = order["n"]
        grams = [tuple(line[a : a + n]) for line in lines for a in range(len(line) - n + 1)]
        assert order["plug_in"] == near(entropy(grams))
        assert order["conditional"] == near(entropy(grams) - entropy(g[:-1] for g in grams))
    counts = Counter(map(tuple, lines))
    if (tau := score("abbreviation", lines)["value"]) is not None:
        assert tau == near(stats.kendalltau(list(counts.values()), list(map(len, counts)))[0])


def test_chance_shows_in_the_baseline():
    first, second = np.random.default_rng(0).integers(256, size=(2, 1000))
    result = score("mutual_information", first[:, None], second)
    assert result["value"] > 5
    assert result["baseline"] == pytest.approx(result["value"], abs=0.1)


def test_a_sampled_score_is_seeded_and_its_interval_holds_the_exact_one():
    rng = np.random.default_rng(0)
    meanings = rng.integers(5, size=(2000, 4))
    lines = np.where(rng.random(meanings.shape) < 0.3, 9, meanings)
    exact, sampled = (score("topsim", lines, meanings, max_records=n) for n in (2000, 400))
    assert "interval" not in exact
    assert exact["p"] == 0.001
    assert (sampled["records"], sampled["sampled_from"], sampled["seed"]) == (400, 2000, 0)
    options = {"max_records": 400, "shuffles": 0}
    intervals = [score("topsim", lines, meanings, seed=n, **options)["interval"] for n in range(60)]
    assert np.mean([low < exact["value"] < high for low, high in intervals]) >= 0.9
    assert sampled == score("topsim", lines, meanings, max_records=400)


def test_significance_does_not_depend_on_the_order_of_rows():
    meanings = np.array(list(itertools.product(range(15), range(10), range(2))))
    lines = np.column_stack([meanings[:, 2], 2 + meanings[:, :2].sum(1) % 3])
    for order in (np.arange(300), np.random.default_rng(0).permutation(300)):
        result = score("topsim", lines[order], meanings[order])
        assert (result["value"], result["p"], result["permutations"]) == near(
            (0.604781, 0.001, 999)
        )
        assert result["z"] == pytest.approx(127, rel=0.15)
        few = score("topsim", lines[order], meanings[order], permutation_records=150)
        assert (few["p"], few["p_records"]) == (0.001, 150)


@pytest.mark.parametrize("option", ["shuffles", "permutations"])
def test_the_number_of_permutations_is_set_and_reported(option):
    meanings = np.array(list(itertools.product(range(3), repeat=3)))
    result = score("topsim", meanings + np.array([0, 3, 6]), meanings, **{option: 9999})
    assert (result["p"], result["permutations"]) == (0.0001, 9999)
    assert result["z"] == pytest.approx(18, rel=0.1)


def test_p_values_are_even_where_there_is_no_structure():
    rng = np.random.default_rng(0)
    drawn = [rng.integers(4, size=(2, 20, 3)) for _ in range(100)]
    values = [score("topsim", *pair, permutations=49)["p"] for pair in drawn]
    assert np.mean(values) == pytest.approx(0.5, abs=0.1)


@given(records, st.sampled_from(["cosine", "euclidean", "manhattan"]), st.sampled_from([1, 0.1]))
@pytest.mark.filterwarnings("ignore::scipy.stats.ConstantInputWarning")
def test_distances_between_numbers_agree_with_scipy(records, name, scale):
    lines, meanings = records
    edits = [Levenshtein.distance(a, b) for a, b in itertools.combinations(lines, 2)]
    apart = pdist(meanings, name.replace("manhattan", "cityblock")).round(12)
    expected = stats.spearmanr(apart, edits)[0] if len(lines) > 2 else math.nan
    options = {"meaning_distance": name, "message_distance": "raw", "shuffles": 0}
    value = score("topsim", lines, meanings * scale, **options)["value"]
    assert value == (None if math.isnan(expected) else near(expected))


def test_any_function_serves_as_a_distance():
    def unshared(one, other):
        return len(set(one) ^ set(other))

    words = [("red", "box"), ("red", "ball"), ("blue", "box"), ("blue", "ball")]
    for meanings in (words, [*map(set, words)], np.array(P)):
        result = score("topsim", P, meanings, meaning_distance=unshared, message_distance=unshared)
        assert (result["value"], result["meaning_distance"]) == (near(1), "unshared")
    assert "NaN" in score("topsim", P, M, meaning_distance=lambda *_: math.nan)["reason"]


def test_labels_and_one_hot_blocks_are_not_taken_for_quantities():
    for meanings in (np.eye(2)[M], np.array([["a", "b"], ["c", "d"]])[[0, 1], M]):
        result = score("topsim", P, meanings, meaning_distance="cosine")
        assert result["value"] == near(1)
        assert "one-hot" in result["warning"]


def test_zero_vectors_are_alike():
    result = score("topsim", [[1], [2], [3]] * 2, [[0, 0], [0.5, 0], [0, 0.5]] * 2)
    assert result["value"] == near(1)
    assert "2 meanings are zero vectors" in result["warning"]


def test_words_can_be_compared_by_character():
    words = [["tu\u0303\u0300", "po"], ["tu\u0303\u0300", "pak"], ["wi", "po"], ["wi", "kale"]]
    plain = [" ".join(line).replace("u\u0303\u0300", "U") for line in words]
    edits = [Levenshtein.distance(a, b) for a, b in itertools.combinations(plain, 2)]
    result = score("topsim", words, M, message_unit="character", message_distance="raw")
    assert result["value"] == near(stats.spearmanr(pdist(M, "hamming"), edits)[0])
    assert "numbers" in score("topsim", P, M, message_unit="character")["reason"]


def morphemes(lines, meanings):
    found = score("csar", lines, [*map(set, meanings)])
    return {(entry["form"], entry["meaning"]) for entry in found.get("lexicon", ())}


def test_csar_stops_when_no_pair_tells_anything():
    assert morphemes([[1, 9], [2, 9]], ["ax", "bx"]) == {("1 9", "a"), ("2 9", "b")}
    assert morphemes([[9], [9]], ["x", "x"]) == set()


def test_csar_erases_the_occurrence_that_no_other_pair_needs():
    lines = [*[[1]] * 10, [1, 2], [2], *[[3]] * 12, [1, 2, 1]]
    found = morphemes(lines, [*"a" * 10, "b", "c", *"d" * 12, "ab"])
    assert found == {("3", "d"), ("1", "a"), ("1 2", "b"), ("2", "c")}


@given(records, st.randoms(use_true_random=False))
def test_no_score_depends_on_the_order_of_rows(records, rng):
    lines, meanings = records
    order = rng.sample(range(len(lines)), len(lines))
    corpora = [records, ([lines[n] for n in order], meanings[order])]
    found = [elcc.analyze(elcc.Corpus.from_lines(*c), "all", shuffles=0) for c in corpora]
    first, second = ({n: s["value"] for n, s in f["metrics"]["extended"].items()} for f in found)
    assert first == near(second)


def test_a_convention_that_no_metric_uses_is_an_error():
    with pytest.raises(elcc.ElccError, match="csar_form has no effect without --metrics csar"):
        score("topsim", P, M, csar_form=2)


def test_a_misspelt_name_is_met_with_the_right_one():
    with pytest.raises(elcc.ElccError, match="'topsim'"):
        score("topsym", P, M)
    with pytest.raises(elcc.ElccError, match="'spearman'"):
        score("topsim", P, M, correlation="sperman")
