import itertools
import json
import math
import statistics
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elcc
from elcc.corpus import ragged
from elcc.corpus.ragged import Ragged
from elcc.reading import scanning


def entropy(items):
    counts = Counter(items).values()
    return -sum(n / sum(counts) * math.log2(n / sum(counts)) for n in counts) if counts else None


def plain(lines):
    tokens = [token for line in lines for token in line]
    h1, h2 = entropy(tokens), entropy(p for line in lines for p in itertools.pairwise(line))
    end = lines[0][-1:]
    eos = all(line and set(line[line.index(line[-1]) :]) == set(end) for line in lines)
    even = len(set(map(len, lines))) == 1
    return {
        "Token Count": len(tokens),
        "Line Count": len(lines),
        "Tokens per Line": len(tokens) / len(lines),
        "Tokens per Line SD": statistics.pstdev(map(len, lines)),
        "Unique Tokens": len(set(tokens)),
        "Unique Lines": len(set(map(tuple, lines))),
        "1-gram Entropy": h1,
        "1-gram Normalized Entropy": h1 / math.log2(len(set(tokens))) if h1 else None,
        "2-gram Entropy": h2,
        "2-gram Conditional Entropy": None if h2 is None else h2 - h1,
        "Entropy per Line": None if h1 is None else h1 * len(tokens) / len(lines),
        "EoS Token Present": eos,
        "EoS Padding": eos and even and any(line.count(line[-1]) > 1 for line in lines),
    }


def rows_of(lines):
    return Ragged.of(np.array([*itertools.chain(*lines)], int), np.array([*map(len, lines)]))


def computed(corpus):
    return elcc.analyze(corpus)["metrics"]["analysis"]


def corpora(tokens):
    return st.lists(st.lists(tokens, max_size=6), min_size=1, max_size=30)


padded = st.lists(st.lists(st.integers(1, 3), max_size=3), min_size=1, max_size=9).map(
    lambda lines: [(line + [0] * 4)[:4] for line in lines]
)
any_corpus = st.one_of(
    padded,
    corpora(st.integers(0, 3)),
    corpora(st.integers(0, 10**16 - 1)),
    corpora(st.integers(0, 17).map(lambda digits: 10**digits)),
    corpora(st.integers(-(2**70), 2**70)),
    corpora(st.sampled_from(["a", "é", "x y"])),
)


@given(
    any_corpus, st.sampled_from(["\n", "\r\n", "\n\n", " \n"]), st.booleans(), st.integers(8, 99)
)
def test_jsonl_agrees_with_a_plain_version(tmp_path, monkeypatch, lines, ending, bom, block):
    # Tiny blocks and chunks put their seams everywhere.
    monkeypatch.setattr(scanning, "BLOCK_BYTES", block)
    monkeypatch.setattr(Ragged.chunks, "__defaults__", (block // 8,))
    path = tmp_path / "a b*[1]?'é.jsonl"
    path.write_bytes(("\ufeff" * bom + ending.join(map(json.dumps, lines))).encode())
    corpus = elcc.read(path)
    assert list(corpus) == lines
    assert computed(corpus) == pytest.approx(plain(lines))


@given(any_corpus, st.sampled_from([None, 2]), st.integers(8, 99))
def test_an_array_of_arrays_reads_the_same(tmp_path, monkeypatch, lines, indent, block):
    monkeypatch.setattr(scanning, "BLOCK_BYTES", block)
    (tmp_path / "all.json").write_text(json.dumps(lines, indent=indent) + "\n" * block)
    assert list(elcc.read(tmp_path / "all.json")) == lines


def test_the_worked_example_in_the_published_order():
    values = computed(elcc.Corpus.from_lines([[1, 2, 3, 0], [2, 0], [1, 2, 0], [2, 0]]))
    expected = [11, 4, 2.75, 0.829156, 4, 3, 1.823068, 0.911534, 1.842371, 0.019303, 5.013437]
    assert list(values.values()) == pytest.approx([*expected, True, False], abs=1e-6)
    assert list(values) == list(plain([[1]]))


@pytest.mark.parametrize(
    ("second", "flags"),
    [([1, 0, 0], [True, True]), ([2, 1, 0], [True, False]), ([0, 1, 0], [False] * 2)],
)
def test_eos_flags(second, flags):
    assert list(computed(elcc.Corpus.from_lines([[1, 2, 0], second])).values())[-2:] == flags


def test_an_undefined_statistic_has_a_reason():
    metrics = elcc.analyze([[7], [7]])["metrics"]
    assert metrics["analysis"]["1-gram Entropy"] == 0
    assert metrics["undefined"]["1-gram Normalized Entropy"] == "only one token is used"
    assert metrics["undefined"]["2-gram Entropy"] == "no line has two tokens"


@given(st.lists(corpora(st.integers(0, 2)), min_size=2, max_size=4), st.integers(1, 9))
def test_rows_searched_in_groups_keep_their_order_of_first_use(parts, group_rows):
    rows = [tuple(row) for part in parts for row in part]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ragged, "GROUP_ROWS", group_rows)
        types, places = ragged.distinct([rows_of(part) for part in parts])
    found = [tuple(types[n].tolist()) for n in range(len(types))]
    assert found == list(dict.fromkeys(rows))
    assert [found[place] for place in places] == rows
