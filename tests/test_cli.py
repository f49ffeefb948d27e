import csv
import io
import json
import sys
import tomllib

import pandas as pd
import pytest
from conftest import ROOT

import elcc


@pytest.fixture
def study(sandbox):
    sandbox.write("mine/one.jsonl", "[1,3,0,5]\n[1,4,0,6]\n[2,3,0,6]\n[2,4,0,5]\n")
    sandbox.write("mine/one.meanings.csv", "colour,shape\nred,box\nred,ball\nblue,box\nblue,ball\n")
    sandbox.write("mine/=two.txt", "a b\nb a a\n")
    return sandbox


def test_one_file_prints_an_object_like_metadata(study):
    arguments = "analyze", "mine/one.jsonl", "--eos", "0", "--metrics", "all"
    metrics = json.loads(study.elcc(*arguments, "--json"))["metrics"]
    assert metrics["analysis"]["Token Count"] == 16
    assert metrics["extended"]["topsim"]["value"] == pytest.approx(1)
    assert "colour=red" in study.elcc(*arguments)


def test_a_folder_gives_one_tidy_table(study):
    rows = list(csv.DictReader(io.StringIO(study.elcc("analyze", "mine", "--csv"))))
    assert [row["corpus"] for row in rows] == ["'=two.txt", "one.jsonl"]
    assert float(rows[1]["Line Count percentile"]) == 0
    study.elcc("analyze", "mine", "--metrics", "topsim", "--eos", "0", "--out", "table.parquet")
    assert pd.read_parquet(study / "table.parquet")["topsim"].isna().tolist() == [True, False]
    assert elcc.table(study / "mine")["Token Count"].tolist() == [5, 16]


def test_one_bad_file_does_not_hide_the_others(study):
    study.write("mine/bad.jsonl", "[1]\n[2.5]")
    process = study.start("elcc", "analyze", "mine")
    out, err = process.communicate()
    assert process.returncode == 1
    assert "one.jsonl" in out
    assert err.startswith("Error: mine/bad.jsonl, line 2: token 1 is a float")


def test_the_table_never_replaces_an_input(study):
    arguments = "mine/one.jsonl", "--meanings", "mine/one.meanings.csv"
    assert "overwrite" in study.elcc("analyze", *arguments, "--out", arguments[2], fails=True)
    study.write("mine/three.csv", "message\n1 2\n")
    assert "overwrite" in study.elcc("analyze", "mine", "--out", "mine/three.csv", fails=True)
    for _ in range(2):
        study.elcc("analyze", "mine", "--out", "mine/table.csv")
    assert len(pd.read_csv(study / "mine/table.csv")) == 3


def test_analysing_imports_no_heavy_library(study):
    script = (
        "import sys, elcc, elcc.cli; elcc.analyze('mine/one.jsonl', 'topsim');"
        "print({'jax', 'mlflow', 'dvc', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert study.run(sys.executable, "-c", script) == "set()\n"


def test_a_file_named_like_a_runs_is_analysed_alone(study):
    study.write("corpus.jsonl", "[1]\n[2]\n")
    study.write("metadata.json", '{"format": "mine", "channel": "radio"}')
    study.write("below/corpus.jsonl", "[3]\n")
    result = json.loads(study.elcc("analyze", "corpus.jsonl", "--json"))
    assert result["metrics"]["analysis"]["Line Count"] == 2
    assert "does not exist" in study.elcc("analyze", "nowhere/one.jsonl", fails=True)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_every_result_says_how_the_file_was_read(sandbox):
    arguments = "analyze", ROOT / "tests/inputs/d-bookkeeping.csv", "--eos", "9"
    said = "Messages: the column message. Tokens: split at spaces. EoS: 9."
    meant = "Meanings: 2 attributes named hue, shape. Left out: the columns idx, epoch, seed, "
    assert f"{said}\n{meant}" in sandbox.elcc(*arguments)
    assert "'seed' are pooled" in sandbox.stderr
    assert rows_of(sandbox.elcc(*arguments, "--csv"))[0]["reading"].startswith(f"{said} {meant}")
    assert json.loads(sandbox.elcc(*arguments, "--json"))["reading"]["eos"] == 9


def test_a_row_for_each_group(sandbox):
    arguments = "analyze", ROOT / "tests/inputs/o-epochs.csv", "--metrics", "topsim"
    rows = rows_of(sandbox.elcc(*arguments, "--group-by", "epoch", "--csv"))
    assert [float(row["topsim"]) for row in rows] == pytest.approx([0.108705, 0.668653], abs=1e-6)
    assert rows[0]["epoch"] == "1"
    assert "0.669" in sandbox.elcc(*arguments, "--group-by", "epoch")
    one = json.loads(sandbox.elcc(*arguments, "--where", "Epoch=1.0", "--json"))
    assert one["metrics"]["extended"]["topsim"]["value"] == float(rows[0]["topsim"])
    assert "Its values are: 1, " in sandbox.elcc(*arguments, "--where", "epoch=7", fails=True)


def test_an_option_must_have_an_effect_on_one_file_at_least(study):
    assert "99 never occurs" in study.elcc("analyze", "mine", "--eos", "99", fails=True)
    assert len(rows_of(study.elcc("analyze", "mine", "--eos", "0", "--csv"))) == 2
    assert "=two.txt: --eos has no effect" in study.stderr


def test_letters_that_the_terminal_lacks(sandbox):
    sandbox.write("ŋ.csv", "message,colour\nŋɔ a,red\nʃ a,blue\n")
    sandbox.env["PYTHONIOENCODING"] = "cp1252"
    assert "\\u014b\\u0254" in sandbox.elcc("analyze", "ŋ.csv", "--metrics", "cbm")
    assert "ŋ.csv" in sandbox.elcc("analyze", "ŋ.csv", "--csv", encoding="utf-8")


def test_the_version(sandbox):
    stated = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert sandbox.elcc("--version") == f"elcc {stated}\n"
