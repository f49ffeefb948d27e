import collections
import shutil
import sys

import pytest
from conftest import ROOT, Sandbox

from elcc.collection import paper, validation
from elcc.images import datasets
from elcc.project.project import Project
from elcc.support import yaml_files
from elcc.support.errors import ElccError


def test_every_published_corpus_has_one_variant():
    project = Project(ROOT)
    jobs = [project.job(name) for name in project.matching(["paper"])]
    counterparts = collections.Counter(f"{job.system}/{job.corresponds_to}" for job in jobs)
    assert counterparts.keys() == paper.published_statistics().keys()
    assert counterparts.total() == 73
    assert validation.validate_project(project, with_runs=False).problems == []


def test_the_package_names_no_system():
    for path in (ROOT / "src/elcc").rglob("*.py"):
        assert not [name for name in Project(ROOT).systems if name in path.read_text()], path


def test_no_system_imports_another():
    project = Project(ROOT)
    for name, recipe in ((n, r) for n in project.variants for r in ("original", "tuned")):
        job = project.job(name, {"recipe": recipe})
        assert {path.split("/")[1] for path in job.sources if path.startswith("ecs/")} == {
            job.system
        }


@pytest.mark.parametrize(
    ("name", "overrides", "suggestion"),
    [
        ("nav-to-centre/temperature_0.1", {}, "'nav-to-center'"),
        ("nav-to-center/temperature_0.17", {}, "'temperature_0.1"),
        ("nav-to-center/temperature_0.1", {"learnig_rate": 1}, "'learning_rate'"),
        ("babyai-sr/GoToObj", {"level": "GoToObjLockd"}, "'GoToObjLocked'"),
        ("nav-to-center/temperature_0.1", {"temperature": -1}, "temperature"),
    ],
)
def test_mistakes_are_met_with_the_right_name(name, overrides, suggestion):
    with pytest.raises(ElccError, match=suggestion):
        Project(ROOT).job(name, overrides)


def test_yaml_is_read_as_dvc_reads_it():
    parsed = yaml_files.parse("{a: 1e-05, b: no, c: 010, d: true, e: , f: 1.5}", "it")
    assert parsed == {"a": 1e-5, "b": "no", "c": 10, "d": True, "e": None, "f": 1.5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases",
        ),
        ("- " * 100_000, "nested deeper"),
        ("a: &a [*a]", "its own anchor"),
        ("a: 1\na: 2", "a is repeated"),
    ],
    ids=["aliases", "nesting", "cycle", "repeat"],
)
def test_yaml_past_the_limits_is_refused(text, cause):
    with pytest.raises(ElccError, match=cause):
        yaml_files.parse(text, "it")


@pytest.mark.parametrize("name", ["../../out", "a';touch x;'", "$(id)", "-rf", ".", "a b", "a\n"])
def test_names_cannot_escape_or_be_run(urns, name):
    urns.add_params({"variants": {f"urns/{name}": {"states": 2}}})
    with pytest.raises(ElccError, match="is not allowed"):
        Project(urns.root).job("urns/4-states")


def test_real_data_brings_the_published_variants_under_their_names(sandbox):
    shutil.copytree(ROOT / "ecs", sandbox / "ecs")
    shutil.copy(ROOT / "params.yaml", sandbox.root)
    with pytest.raises(ElccError, match="named after its data"):
        datasets.register(Project(sandbox.root), "cub", "my birds: all")
        Project(sandbox.root).job("ec-at-scale/photos-1x1", {"images": "cub"})
    sandbox.replace("params.yaml", "\nimages:\n", "\nimages:\n  cc: {path: shards}\n")
    assert "elcc add-images cc" in sandbox.elcc("validate", fails=True)
    sandbox.elcc("add-images", "cc")
    for name in ("coco_2014", "imagenet"):
        datasets.register(Project(sandbox.root), name, name)
    project = Project(sandbox.root)
    assert set(paper.published_statistics()) <= set(project.variants)
    assert project.job("generalizations-mu-goodman/cub-concept").images["path"] == "my birds: all"
    assert validation.validate_project(project).problems == []


def test_validation_compares_the_files_of_a_run(urns):
    urns.elcc("train", "urns", "4-states", "--analyze")
    run = "data/corpora/urns/4-states"
    assert "Valid" in urns.elcc("validate")
    for file, old, new, problem in (
        ("metadata.json", '"Line Count": 500', '"Line Count": 501', "gives Line Count as 501"),
        ("curves.csv", "success", "loss", "curves.csv is not the file"),
        ("corpus.jsonl", "]\n[", ",", "corpus.jsonl is not the file"),
        ("run.json", '"lines": 500,\n  "corpus', '"lines": "many",\n  "corpus', "Expected `int`"),
        ("run.json", '"format": 2', '"format": 3', "Upgrade elcc"),
    ):
        urns.replace(f"{run}/{file}", old, new)
        assert problem in validation.validate(urns / run).problems[0]
    urns.replace("ecs/urns/metadata.yml", "multi_step", "multistep")
    assert "'multi_step'" in urns.elcc("validate", fails=True)


def test_a_wheel_carries_the_systems_and_their_settings(sandbox):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", sandbox.root]
    Sandbox(ROOT).run(*build)
    shutil.unpack_archive(next(sandbox.root.glob("*.whl")), sandbox / "site", "zip")
    sandbox.env["PYTHONPATH"] = str(sandbox / "site")
    script = (
        "from elcc.project.project import Project; project = Project();"
        "print(project.home, len([project.job(name) for name in project.variants]))"
    )
    assert sandbox.run(sys.executable, "-c", script).split() == [str(sandbox / "site/elcc"), "92"]
