import csv
import io
import json
import sys

import pandas as pd
import pytest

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
        "import sys, elcc, elcc.cli; elcc.analyze(elcc.read('mine/one.jsonl'));"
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
