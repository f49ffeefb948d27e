"""Whatever the form and the spelling, a language reads back the same, under every option."""

import random

import forms
import pytest

import elcc

WORDS = ["wa", "t'a", "ki", "ŋɔ̃", "語", "na", "none", "e1", "<eos>", "A"]


def language(seed):
    rng = random.Random(seed)
    tokens = WORDS if seed % 2 else rng.sample(range(120), 9)
    hues, shapes = (["red", "blue", "grün"], range(3)) if seed % 4 < 2 else (range(4), range(3))
    lengths = [rng.randint(3, 6)] if seed % 3 == 0 else range(2, 7)
    lines = [rng.choices(tokens, k=rng.choice(lengths)) for _ in range(rng.randint(12, 25))]
    return lines, [[rng.choice(hues), rng.choice(shapes)] for _ in lines]


def written(sandbox, name, content):
    return content if name is None else sandbox.write(name, content)


@pytest.mark.parametrize("seed", range(6))
def test_a_random_language_reads_back_from_every_form(sandbox, seed):
    lines, meanings = language(seed)
    expected = [[*map(str, meaning)] for meaning in meanings]
    for spelling, name, content, options in forms.every(lines, meanings):
        corpus = elcc.read(written(sandbox, name, content), **options)
        assert list(corpus) == lines, (spelling, name)
        table = corpus.meaning_table
        columns = [table[n].to_pylist() for n in sorted(table.column_names)]
        assert [[*map(str, row)] for row in zip(*columns, strict=True)] == expected, (
            spelling,
            name,
        )


def test_every_option_works_on_every_form(sandbox):
    lines, meanings = language(1)
    for name, content, options in (
        *forms.of_text([" ".join(line) for line in lines], meanings),
        *forms.of_lists(lines, meanings),
    ):
        if name not in ("dump.txt", "headless.tsv", "lines.txt", "lines.json", "lines.jsonl"):
            chosen = options | {"where": {"shape": "0,2"}, "eos": "<eos>", "attributes": "hue"}
            groups = elcc.read_groups(written(sandbox, name, content), "hue", **chosen)
            kept = [(m[0], line) for line, m in zip(lines, meanings, strict=True) if m[1] != 1]
            found = [(hue, line) for hue, corpus in groups.items() for line in corpus]
            assert found == sorted(kept, key=lambda pair: pair[0]), name
            assert {(c.eos, c.meaning_table.num_columns) for c in groups.values()} == {("<eos>", 1)}
