"""Large and awkward corpora, and a damaged compile cache."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist
from test_analyses import score

import elcc

RNG = np.random.default_rng(0)


def peak_megabytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("lines", [47_000, 65_536, 100_000])
def test_all_different_messages_and_meanings_need_no_table_of_pairs(lines):
    corpus = elcc.Corpus.from_lines(np.arange(lines)[:, None], RNG.permutation(lines)[:, None])
    names = "mutual_information", "synonymy", "homonymy"
    found, peak = peak_megabytes(lambda: elcc.analyze(corpus, names, shuffles=1))
    values = [found["metrics"]["extended"][name]["value"] for name in names]
    assert values == pytest.approx([np.log2(lines), 0, 0], abs=1e-9)
    assert peak < 200


def test_shuffles_are_not_all_kept():
    corpus = elcc.Corpus.from_lines(RNG.integers(0, 9, (2000, 2)), RNG.integers(0, 9, (2000, 200)))
    _, peak = peak_megabytes(lambda: elcc.analyze(corpus, "synonymy", shuffles=40))
    assert peak < 60


@pytest.mark.parametrize("distance", ["cosine", "euclidean", "manhattan"])
def test_labels_are_compared_as_one_hot_vectors_that_are_never_written(distance):
    held = RNG.random((30, 5)) < 0.4
    held[:, 0] |= ~held.any(1)
    lines, sets = RNG.integers(0, 2, (30, 1)), [set(np.array([*"abcde"])[row]) for row in held]
    apart = pdist(held.astype(float), distance.replace("manhattan", "cityblock")).round(9)
    wanted = stats.spearmanr(apart, pdist(lines)).statistic
    assert score("topsim", lines, sets, meaning_distance=distance)["value"] == pytest.approx(wanted)
    labels = [[f"w{n}" for n in row] for row in RNG.integers(0, 2000, (500, 100))]
    lines, options = RNG.integers(0, 9, (500, 3)), {"meaning_distance": distance, "shuffles": 0}
    corpus = elcc.Corpus.from_lines(lines, labels, meaning_type="attributes")
    assert peak_megabytes(lambda: elcc.analyze(corpus, "topsim", **options))[1] < 60


def test_very_long_messages_get_a_reason_and_no_wait():
    lines, meanings = RNG.integers(0, 9, (20, 100_000)), RNG.integers(0, 4, (20, 2))
    found = elcc.analyze(elcc.Corpus.from_lines(lines, meanings), "topsim,csar")["metrics"]
    assert "max_records=30823 allows it" in found["extended"]["topsim"]["reason"]
    assert "longer than 20,000" in found["extended"]["csar"]["reason"]
    with pytest.raises(elcc.ElccError, match="at most 5,000"):
        elcc.Options(permutation_records=10**6)


def test_a_truncated_entry_of_the_compile_cache_is_replaced(lewis):
    lewis.env["JAX_COMPILATION_CACHE_DIR"] = str(lewis / "cache")
    lewis.elcc("train", "lewis", "4-states", "--out", "first")
    [entry] = (lewis / "cache").glob("*advance*")
    size = entry.stat().st_size
    entry.write_bytes(entry.read_bytes()[: size // 2])
    lewis.elcc("train", "lewis", "4-states", "--out", "second")
    assert "compilation cache" not in lewis.stderr
    assert entry.stat().st_size > 0.9 * size
    assert (lewis / "first/corpus.jsonl").read_text() == (lewis / "second/corpus.jsonl").read_text()
