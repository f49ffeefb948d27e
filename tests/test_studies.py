"""From a question to a table and a figure."""

import csv
import io
import json
import re
import shlex
import shutil
import sys

import numpy as np
import pytest
import scipy.stats
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import elcc
from elcc.cli.options import grid_of
from elcc.collection.conditions import Estimate
from elcc.pipeline import plan, runner
from elcc.project import studies
from elcc.project.project import Project
from elcc.support import plots, tables
from elcc.support.errors import ElccError


def table(box, *arguments):
    return list(csv.DictReader(io.StringIO(box.elcc("table", *arguments, "--csv"))))


def written(box):
    """When each run's corpus was written, by its content: renaming a folder changes neither."""
    return {(p.read_bytes(), p.stat().st_mtime_ns) for p in box.root.glob("data/**/corpus.jsonl")}


def test_a_study_grows_and_trains_only_what_is_new(urns, monkeypatch):
    urns.without("mlflow")
    urns.elcc("build", "4-states", "--set", "states=2,3", "--seeds", "2", "--study", "size")
    first = written(urns)
    urns.replace("studies/size.yaml", "seeds: 2", "seeds: 2  # my reason")
    urns.elcc(
        "build", "--study", "size", "--set", "states=10", "--set", "lines=500", "--seeds", "3"
    )
    assert (len(first), len(written(urns)), first < written(urns)) == (4, 9, True)
    assert "# my reason" in (urns / "studies/size.yaml").read_text()

    rows = table(urns, "--study", "size")
    assert [(row["states"], row["seeds"]) for row in rows] == [("2", "3"), ("3", "3"), ("10", "3")]
    assert "lines" not in rows[0]
    records = urns.root.glob("data/studies/size/urns/*states-10*/run.json")
    values = [json.loads(path.read_text())["metrics"]["system"]["success"] for path in records]
    interval = scipy.stats.ttest_1samp(values, 0).confidence_interval()
    found = [float(rows[2][f"success{end}"]) for end in ("", "_low", "_high")]
    assert found == pytest.approx([np.mean(values), *interval])

    monkeypatch.chdir(urns.root)
    assert elcc.table(study="size")["success"].tolist() == [float(row["success"]) for row in rows]
    each = elcc.table(study="size", by_condition=False)
    assert sorted(each[each["states"] == 10]["success"]) == sorted(values)
    assert len(elcc.load(each["corpus"][0])) == 500
    for name in ("t.md", "t.tex", "t.pdf", "t.svg", "t.png"):
        urns.elcc(
            "table", "--study", "size", "--out" if name[2:] in ("md", "tex") else "--plot", name
        )
    assert f"| 10 | 3 | {np.mean(values):.3f} ± " in (urns / "t.md").read_text()
    assert f"10 & 3 & {np.mean(values):.3f} $\\pm$ " in (urns / "t.tex").read_text()
    assert "<!-- states -->" in (urns / "t.svg").read_text()
    assert [(urns / name).read_bytes()[1:4] for name in ("t.pdf", "t.png")] == [b"PDF", b"PNG"]
    assert "Did you mean 'size'" in urns.elcc("table", "--study", "sise", fails=True)


def test_a_new_setting_keeps_the_value_that_the_runs_had(urns):
    project = Project(urns.root)
    studies.write(project, "s", studies.Grid(variants=["urns"], seeds=2))
    grid = studies.extended(project, "s", [], {"lines": [60], "seed": [9], "states": [3]}, 1)
    assert (grid.set, grid.seeds) == ({"lines": [500, 60], "seed": [0, 9], "states": [3]}, 2)


def test_a_failed_run_is_counted_and_spares_the_others(urns):
    urns.without("mlflow")
    sabotage = """
if settings["seed"] == 1:
    sys.exit(3)
metrics["success_scrambled"] = metrics["success"] if settings["seed"] == 2 else 0
(out / "result.json").write_text(json.dumps(result))
"""
    urns.append("ecs/urns/play.py", sabotage)
    error = urns.elcc(
        "build", "4-states", "--seeds", "4", "--study", "s", "--jobs", "1", fails=True
    )
    assert "1 of 4 seeds: The command of urns/4-states failed" in error
    [row] = table(urns, "--study", "s")
    assert (row["seeds"], row["failed"], row["dead_channel"]) == ("3", "1", "1")
    [row] = table(urns, "--study", "s", "--working-only")
    assert (row["seeds"], row["dead_channel"]) == ("2", "1")
    shutil.rmtree(urns / "data/studies/s/urns/4-states.seed-0")
    assert table(urns, "--study", "s")[0]["failed"] == "1"
    assert "1 of the study's runs are not here" in urns.stderr


def test_loose_runs_show_what_differs_and_a_seed_counts_once(urns, monkeypatch):
    urns.add_params({"variants": {"urns/4-again": {"states": 4, "seed": 1}}})
    project = Project(urns.root)
    grids = [{"variants": ["4-*"]}, {"variants": ["4-*"], "set": {"lines": [500, 60]}, "seeds": 2}]
    for job, folder, *_ in (r for g in grids for r in studies.planned(project, studies.Grid(**g))):
        runner.train(project, [(job, folder)])
    rows = [(row["variant"], row["lines"], row["seeds"]) for row in table(urns, "urns")]
    assert rows == [("4-*", "60", "3"), ("4-*", "500", "3")]
    assert "lines=60 seed=2" in urns.elcc("list")
    monkeypatch.chdir(urns.root)
    assert set(elcc.table()["lines"]) == {60, 500}
    assert len(studies.planned(project, studies.Grid(**grids[1]), "study")) == 6

    urns.append("ecs/urns/play.py", "EDITED = True\n")
    urns.elcc("train", "urns", "4-states", "--seed", "7")
    assert sorted(row["seeds"] for row in table(urns, "urns") if row["code"]) == ["1", "3", "3"]


@pytest.mark.parametrize(
    ("conditions", "seeds", "workers", "sizes"),
    [(3, 10, 2, [5] * 6), (4, 10, 2, [10] * 4), (1, 3, 8, [1] * 3), (1, 250, 1, [83, 83, 84])],
)
def test_seeds_share_a_process_while_every_worker_is_busy(urns, conditions, seeds, workers, sizes):
    project, values = Project(urns.root), {"states": [*range(2, 2 + conditions)]}
    runs = studies.planned(project, studies.Grid(variants=["4-states"], set=values, seeds=seeds))
    assert sorted(task.runs for task in plan.tasks(project, runs, workers)) == sizes


def test_the_values_of_set():
    given = ["a=1, 2.5,1e-3", "b=[1,2]", 'c="x,y"', "d=no,true", "e=x"]
    expected = {"a": [1, 2.5, 0.001], "b": [[1, 2]], "c": ["x,y"], "d": ["no", True], "e": ["x"]}
    assert grid_of(given, None) == expected


VALUES = st.text(max_size=200) | st.sampled_from(["1e-5", "no", "010", "../..", "#"])
VALUES |= st.integers(-9, 9) | st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(VALUES, min_size=1, max_size=4))
def test_any_value_survives_the_file_and_names_a_plain_folder(urns, values):
    project, grid = Project(urns.root), studies.Grid(variants=["4-states"], set={"lines": values})
    (urns / "studies/s.yaml").unlink(missing_ok=True)
    studies.write(project, "s", grid)
    assert repr(studies.read(project, "s")) == repr(grid)
    runs = studies.planned(project, grid, "s")
    assert len({str(run.folder).lower() for run in runs}) == len({json.dumps(v) for v in values})
    assert all(re.fullmatch(r"[\w.-]{1,100}", run.folder.name) for run in runs)


def test_no_interval_without_two_values():
    assert Estimate.of([]).mean is None
    assert Estimate.of([2]) == Estimate([2], 2.0)
    assert Estimate.of([1, 2, 3]).high == pytest.approx(2 + 4.302653 / 3**0.5)


def test_text_stays_text_in_markdown_and_latex(tmp_path):
    rows = [{"a_b": "[x] 5% & $y$|<i>\\", "n": -0.5}]
    assert tables.as_markdown(rows).splitlines()[::2] == [
        *("| a_b | n |", r"| \[x\] 5% \& \$y\$\|\<i\>\\ | -0.500 |")
    ]
    escaped = r"{}[x] 5\% \& \$y\$\textbar{}\textless{}i\textgreater{}\textbackslash{}"
    assert rf"{escaped} & $-$0.500 \\" in tables.as_latex(rows)
    panels = {"$\\nonsense$": {"_a": [plots.Point("x", 1)], "b": [plots.Point("y", None)]}}
    plots.write(tmp_path / "f.svg", panels, "")
    assert "<!-- _a -->" in (tmp_path / "f.svg").read_text()
    with pytest.raises(ElccError, match="up to 24 series"):
        plots.write(tmp_path / "g.svg", {"y": {str(n): [] for n in range(25)}}, "")


@pytest.mark.long
def test_a_colleague_pulls_a_study_and_extends_it(urns, tmp_path_factory):
    urns.use_dvc()
    stages = (urns / "dvc.yaml").read_text()
    urns.without("mlflow")
    urns.elcc("build", "4-states", "--set", "states=2,3")
    assert "neither git nor DVC" in urns.stderr
    urns.elcc("build", "4-states", "--set", "states=2,3", "--seeds", "2", "--study", "size")
    assert (urns / "dvc.yaml").read_text().startswith(stages)
    assert json.loads(urns.run("dvc", "status", "--json", "study-size")) == {}
    urns.run("dvc", "push")

    copy = urns.clone(tmp_path_factory.mktemp("clone"))
    assert "`elcc pull size`" in copy.elcc("table", "--study", "size", fails=True)
    copy.run("dvc", "remote", "modify", "--local", "local", "url", urns / ".dvc-remote")
    copy.elcc("pull", "size")
    assert table(copy, "--study", "size") == table(urns, "--study", "size")
    pulled = written(copy)
    copy.replace("studies/size.yaml", "[2, 3]", "[2, 3, 5]")
    copy.run("dvc", "repro", "study-size")
    assert (len(written(copy)), pulled < written(copy)) == (6, True)

    before = table(urns, "--study", "size")
    urns.append("ecs/urns/play.py", "(out / 'corpus.jsonl').write_text('[0]\\n' * 500)\n")
    urns.run("dvc", "repro", "study-size")
    assert table(urns, "--study", "size") != before
    urns.run("git", "checkout", ".")
    urns.elcc("build", "--study", "size")
    assert "done" not in urns.stderr
    assert table(urns, "--study", "size") == before


@pytest.mark.long
def test_the_manuals_study(sandbox):
    page = (ROOT / "docs/studies.md").read_text().split("\n## ")[1]
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL):
        lines = block.replace("\\\n", "").splitlines()
        for command in (
            map(shlex.split, lines) if language == "sh" else [[sys.executable, "-c", block]]
        ):
            sandbox.run(*command)
    short, _, long = table(sandbox, "--study", "length")
    assert float(short["topsim_high"]) < float(long["topsim"])
    assert (short["unsolved"], long["unsolved"]) == ("5", "0")
    assert (sandbox / "length.pdf").exists()
    assert (sandbox / "length.tex").exists()
    assert len(sandbox.mlflow_runs()) == 15
