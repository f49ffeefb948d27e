"""Kinds of file that are easy to misread: each gives the right corpus, a warning or an error."""

import json
import re

import forms
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from test_inputs import LANGUAGE, TOPSIM, score

import elcc

MEANINGS = [[hue, shape] for hue in range(4) for shape in range(3)]
HUES, SHAPES = ["red", "blue", "green", "pink"], ["box", "ball", "star"]


def text(template, header=None):
    """A line for each record of the language."""
    lines = [
        template.format(
            n=n,
            h=h,
            s=s,
            hue=HUES[h],
            shape=SHAPES[s],
            thousands=["1", "1.000", "2", "2.000"][h],
            hot=np.r_[np.eye(4)[h], np.eye(3)[s]].tolist(),
            ids=line,
            spaced=" ".join(map(str, line)),
            commas=",".join(map(str, line)),
        )
        for n, ((h, s), line) in enumerate(zip(MEANINGS, LANGUAGE, strict=True))
    ]
    return "\n".join([header, *lines] if header else lines) + "\n"


CSV = text("{hue},{s},{spaced}", "hue,shape,message")
LEXICON = {hue: dict(zip(SHAPES, LANGUAGE[3 * h :], strict=False)) for h, hue in enumerate(HUES)}
PRINTED = f"INPUTS\n{MEANINGS}\nLABELS\n{[0] * 12}\nMESSAGES\n{LANGUAGE}\nOUTPUTS\n{MEANINGS}\n"


def is_the_language(corpus):
    return list(corpus) == LANGUAGE and score(corpus)["value"] == pytest.approx(TOPSIM, abs=1e-6)


RIGHT = [
    ("csv", text("{h},{n},0.{n},{s},{h},{s},{spaced}", "n_epoch,k,valAcc,agent_id,a,b,msg"), {}),
    ("csv", text("{hue}_{shape},{spaced}", "object,signal"), {}),
    ("csv", text('"({h}, {s})",{spaced},0', "input,message,output"), {}),
    ("csv", text('"tensor({hot})",{spaced}', "sender_input,message"), {}),
    ("csv", text("\"{{'a': {h}, 'b': {s}}}\",{spaced}", "meaning,message"), {}),
    ("csv", text("{h}{s},{spaced}", "meaning,message"), {"meaning_type": "attributes"}),
    ("csv", text('{h},{s},"tensor([{ids}])"', "a,b,message"), {}),
    ("csv", text('{h},{s},"tf.Tensor([{spaced}], shape=(3,), dtype=int32)"', "a,b,message"), {}),
    ("csv", text('{h}, {s}, "{commas}",', "a, b, message,"), {}),
    ("csv", text("{thousands};{s};;{spaced}", "count;shape;unused;message"), {}),
    ("csv", text("{h},{s},{commas}", "a,b,m1,m2,m3"), {"column": "m*"}),
    ("csv", text("{hue},{shape},{spaced}"), {"column": 3}),
    ("csv", f"```csv\nsep=,\n{CSV}\n,,\nHue,Shape,Message\nMean,1.0,\n```\n", {}),
    ("txt", text("{h} {s} {commas}", "hue shape message"), {}),
    ("txt", text("{h} {s} {spaced}"), {"column": "3-5"}),
    ("txt", text("{hue} {shape}: {spaced}"), {"column": 2}),
    ("txt", text("hue={h} shape={s} message={commas}"), {}),
    ("txt", text("| {h} | {s} | {spaced} |", "| a | b | message |\n|---|---|---|"), {}),
    ("txt", text("{h}.0,{s}.0 -> 1,2; 0,1 -> {commas} -> 0 (label=1)", "Namespace(a=1)"), {}),
    ("log", '{"loss": 0.5}\n' + PRINTED, {}),
    ("jsonl", text("[{ids}, [{h}, {s}]]"), {"format": "pairs"}),
    ("jsonl", text('["{spaced}", "{h}.{s}"]'), {}),
    ("jsonl", text('[{h}, {s}, "{spaced}"]'), {"column": 3}),
    ("json", json.dumps({"seed": 1, "lexicon": LEXICON}), {}),
    ("json", json.dumps({"vocabulary": [1, 2], "messages": LANGUAGE, "inputs": MEANINGS}), {}),
    ("json", json.dumps({"a": LEXICON, "b": {"c": 1}}), {"table": "a"}),
]


@pytest.mark.parametrize(("ending", "content", "options"), RIGHT, ids=range(len(RIGHT)))
def test_the_language_is_found(sandbox, ending, content, options):
    assert is_the_language(elcc.read(sandbox.write(f"a.{ending}", content), **options))


UNCLEAR = [
    ("csv", text("{h}.{s},{spaced}", "meaning,message"), {}, "--meaning-type"),
    ("csv", CSV.replace("2 5 8", "nan"), {}, "line 5: there is no message"),
    ("csv", CSV.replace("blue,0", "blue,about 0"), {}, "line 5: 'shape' is 'about 0'"),
    ("csv", CSV.replace("blue,0", "nan,0"), {}, "line 5: 'hue' is 'nan'"),
    ("csv", CSV.replace("2 5 8", "[2 5 8]"), {}, r"line 5: '\[2' stands among numbers"),
    ("csv", CSV.replace("2 5 8", '"2 5 8'), {}, "line 5: its quotation marks"),
    ("csv", text("[{spaced} ... 4]", "message"), {}, "shortened"),
    ("csv", "0,1,2\n" + text("{commas}"), {"column": "*"}, "--header or --no-header"),
    ("csv", "tok1,tok2,tok3\n1,,2\n", {}, "line 2: a position is blank"),
    ("csv", "message\n[tupo]\n[wika]", {}, "--separator none"),
    ("csv", "message,x\n1 2,0.5\n1 3,", {"missing": "keep"}, "--missing drop"),
    ("csv", CSV, {"separator": ";"}, "--separator has no effect"),
    ("csv", CSV, {"start": 8}, "--start has no effect"),
    ("csv", CSV, {"table": "a"}, "--table has no effect"),
    ("csv", CSV, {"attributes": "colour"}, "Unknown column 'colour'"),
    ("csv", CSV, {"attribute_sizes": [1, 1]}, "not one-hot"),
    ("txt", text("{spaced}", "Messages of run 3"), {}, "line 1: 'Messages' stands among"),
    ("txt", text("{h} {s};{spaced}"), {}, "line 1: '0;1' stands among"),
    ("txt", text("{spaced}"), {"meaning_type": "set"}, "--meaning-type has no effect"),
    ("jsonl", text("{ids}"), {"separator": ","}, "--separator has no effect"),
    ("jsonl", text("{ids}"), {"header": True}, "--header has no effect"),
    ("jsonl", text("{ids}"), {"column": "said"}, "Unknown column 'said'"),
    ("jsonl", text("[[{h}, 7], [0.5, 0.{s}]]"), {}, "--format pairs"),
    ("jsonl", text('{{"message": {ids}, "a": {h}, "seen": {ids}}}'), {}, "'seen'.*--attributes"),
    ("json", json.dumps(dict.fromkeys("ab", [{"message": [1]}] * 2)), {}, "a, b.*--table"),
    ("xlsx", forms.workbook(a=[["message"], ["1 2"]], b=[["msg"], ["3 4"]]), {}, "--table"),
]


@pytest.mark.parametrize(
    ("ending", "content", "options", "message"), UNCLEAR, ids=range(len(UNCLEAR))
)
def test_the_cause_is_named(sandbox, ending, content, options, message):
    with pytest.raises(elcc.ElccError, match=message):
        elcc.read(sandbox.write(f"a.{ending}", content), **options)


DOUBTFUL = [
    ("csv", text("{h},{s},{s},{spaced}", "a,b,score,message"), "Took score.*--attributes"),
    ("csv", CSV.replace("blue,0", "Blue.,0"), r"Read blue as Blue\."),
    ("txt", text("{n} {spaced}"), "count the lines"),
    ("jsonl", text('[["{hue}", "{shape}"], {ids}]'), "--column meaning"),
    ("jsonl", '["1 2", ["a", "b"]]\n["2 1", ["b", "a"]]', "--meaning-type attributes"),
    ("jsonl", "[1,0,0]\n[0,1,0]\n[0,0,1]", "one-hot"),
]


@pytest.mark.parametrize(("ending", "content", "warning"), DOUBTFUL, ids=range(len(DOUBTFUL)))
def test_a_doubtful_reading_is_a_warning(sandbox, caplog, ending, content, warning):
    (said,) = elcc.read(sandbox.write(f"a.{ending}", content)).reading["warnings"]
    assert re.search(warning, said)
    assert said in caplog.text


def test_meanings_are_matched_by_what_both_files_have(sandbox):
    def reordered(template, header):
        return "\n".join([header, *sorted(text(template).splitlines())])

    messages = sandbox.write("a.csv", text("{n},i{n},{spaced}", "id,item,message"))
    for header, template in (("Item,a,b", "i{n},{h},{s}"), ("idx,a,b", "{n},{h},{s}")):
        corpus = elcc.read(messages, meanings=sandbox.write("m.csv", reordered(template, header)))
        assert is_the_language(corpus)
        assert score(corpus)["attributes"] == ["a", "b"]
    with pytest.raises(elcc.ElccError, match=r"lines 2, 3.*no meaning has its id"):
        elcc.read(messages, meanings=sandbox.write("m.csv", text("1{n},{h}", "id,a")))


def test_a_missing_message_is_kept_as_an_empty_one(sandbox):
    path = sandbox.write("a.csv", "message,a\n1 2,x\nNaN,y\n,z")
    assert list(elcc.read(path, missing="keep")) == [[1, 2], [], []]
    path = sandbox.write("a.txt", "1 2\n\n3 4\n")
    assert list(elcc.read(path, missing="keep")) == [[1, 2], [], [3, 4]]
    assert elcc.read(path).reading["left_out"][0].startswith("1 blank line")


def test_a_header_is_not_taken_for_a_missing_meaning(sandbox):
    messages, words = sandbox.write("a.txt", text("{spaced}")), text("{hue} {shape}")
    for content in (words, "hue shape\n" + words):
        assert is_the_language(elcc.read(messages, meanings=sandbox.write("m.txt", content)))
    short = sandbox.write("m.txt", "hue shape\n" + words.removesuffix("pink star\n"))
    with pytest.raises(elcc.ElccError, match="11 meanings for 12 messages"):
        elcc.read(messages, meanings=short)


def test_python_data_is_read_as_files_are():
    with pytest.raises(elcc.ElccError, match="--separator none"):
        elcc.Corpus.from_lines(["tupo", "wika"])
    assert elcc.Corpus.from_lines(["tupo", "wika"], separator="none")[1] == list("wika")
    assert elcc.Corpus.from_lines([["tu", "po"]], separator="none")[0] == list("tupo")
    frame = pd.DataFrame(MEANINGS, columns=["a", "b"]).astype({"a": "category", "b": "Int64"})
    assert is_the_language(elcc.Corpus.from_lines(frame.assign(message=LANGUAGE, epoch=1)))
    padded = np.c_[LANGUAGE, [np.nan] * 12]
    wider = np.c_[MEANINGS, range(12)]
    assert is_the_language(elcc.Corpus.from_lines(padded, wider, attributes="attr_0,attr_1"))
    assert list(elcc.Corpus.from_lines(np.eye(3)[[2, 0]])) == [[2], [0]]


@pytest.mark.parametrize(
    "suffixes", [("\u00e1", "\u025b\u0301", "\u0254\u0303\u0300"), ("👩\u200d🔧", "👍🏽", "🇫🇮")]
)
def test_a_character_is_a_grapheme_cluster(suffixes):
    words = [stem + suffix for stem in "bks" for suffix in suffixes]
    corpus = elcc.Corpus.from_lines(words, MEANINGS[:9], separator="none")
    assert (sum(map(len, corpus)), score(corpus)["value"]) == pytest.approx((18, 1))


def test_a_run_is_grouped_by_its_own_columns():
    folder = ROOT / "tests/stored/format-1/babyai-sr"
    run = elcc.read(folder)
    groups = elcc.read_groups(folder, "step")
    assert {step: len(c) for step, c in groups.items()} == dict(
        run.utterances["step"].value_counts()
    )
    assert "system" not in elcc.analyze(groups[0])["metrics"]
    (speaker,) = elcc.read_groups(folder, "speaker").values()
    assert score(speaker)["value"] == pytest.approx(score(run)["value"])


def test_the_command_takes_parts_of_a_run(sandbox):
    folder = ROOT / "tests/stored/format-1/rlupus"
    rows = json.loads(sandbox.elcc("analyze", folder, "--group-by", "attr_0", "--json"))
    assert [(row["origin"], row["attr_0"]) for row in rows] == [("rebuilt", 0), ("rebuilt", 1)]
    assert sum(row["Line Count"] for row in rows) == len(elcc.read(folder).utterances)


def test_a_runs_corpus_must_be_plain(sandbox):
    path = sandbox.write("corpus.jsonl", "[1.0, 2.0]\n[3.0]\n")
    assert list(elcc.read(path)) == [[1, 2], [3]]
    with pytest.raises(elcc.ElccError, match="array of integers"):
        elcc.read(path, format="jsonl")


@pytest.mark.parametrize("kind", [None, "label"])
def test_codes_that_are_equal_as_numbers_stay_apart(sandbox, kind):
    codes = ["1.1", "1.10", "1.2", "2", "1.10"]
    rows = "".join(f"{n % 4},{code}\n" for n, code in enumerate(codes))
    path = sandbox.write("codes.csv", f"message,section\n{rows}")
    corpus = elcc.read(path, meaning_type=kind)
    assert list(corpus.meanings["attr_section"]) == codes
    assert len(corpus.reading["warnings"]) == (kind is None)
    assert list(elcc.read(path, where={"section": "1.10"})) == [[1], [0]]
    assert [*elcc.read_groups(path, "section")] == ["1.1", "1.2", "1.10", "2"]
    assert elcc.read(path, meaning_type="vector").meanings["vector"][1] == [1.1]


def test_a_column_named_line_is_a_meaning_unless_it_numbers_the_rows(sandbox):
    def read(*lines):
        rows = "".join(f"{n} 1,{line},{n % 3}\n" for n, line in enumerate(lines))
        return list(elcc.read(sandbox.write("a.csv", f"message,line,hue\n{rows}")).meanings)

    assert read(*["north", "south"] * 3) == read(1, 2, 1, 2, 1, 2) == ["attr_line", "attr_hue"]
    assert read(3, 4, 7, 8, 9, 12) == ["attr_hue"]
    alone = sandbox.write("b.csv", "message,line\n" + "1 2,north\n3 4,south\n" * 2)
    assert list(elcc.read(alone).meanings) == ["attr_line"]


@pytest.mark.parametrize(
    ("system", "column"), [("rlupus", "attr_0"), ("egg-reconstruction", "attr_1")]
)
def test_rows_that_are_left_out_leave_no_trace_in_the_statistics(system, column):
    part = elcc.read(ROOT / "tests/stored/format-1" / system, where={column: 1})
    alone = elcc.Corpus.from_lines(list(part))
    assert part.counts.min() > 0
    assert elcc.analyze(part)["metrics"]["analysis"] == elcc.analyze(alone)["metrics"]["analysis"]
