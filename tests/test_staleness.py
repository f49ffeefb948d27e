"""A job changes with the code that it runs, and with nothing else."""

import ast
import json
import shutil
import sys

import numpy as np
import pytest
from conftest import ROOT, Sandbox

from elcc.collection import state
from elcc.project import code, project
from elcc.project.project import Project
from elcc.support.errors import ElccError

EDIT = "\nEDITED = True\n"


@pytest.fixture
def checkout(sandbox, monkeypatch):
    """A copy of the code, to be fingerprinted."""
    for name in ("src", "ecs"):
        shutil.copytree(ROOT / name, sandbox / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "params.yaml", sandbox.root)
    for module in (code, project):
        monkeypatch.setattr(module, "PACKAGE", sandbox / "src/elcc")
    return sandbox


def fingerprints(box):
    found = Project(box.root)
    firsts = {name.partition("/")[0]: name for name in found.variants}
    jobs = [found.job(n, {"recipe": r}) for s, n in firsts.items() for r in found.recipes(s)]
    return {f"{job.system} {job.recipe}": job.fingerprint for job in jobs}


def retrained(box, edit):
    before = fingerprints(box)
    edit()
    return {name for name, after in fingerprints(box).items() if after != before[name]}


def test_comments_layout_line_endings_and_stray_files_retrain_nothing(checkout):
    def edit():
        for path in checkout.root.rglob("*.py"):
            text = ast.unparse(ast.parse(path.read_text())).replace('"""A', '"""One')
            path.write_bytes(f"# A comment.\n{text}\n".replace("\n", "\r\n").encode())
        for stray in ("system.py~", "notes.txt", "scratch.py", "tuned/results.csv", "Thumbs.db"):
            checkout.write(f"ecs/rlupus/{stray}", "1")
        checkout.write("src/elcc/engine/ppo.py.orig", "1")

    analysis = Project(checkout.root).analysis_code
    assert retrained(checkout, edit) == set()
    assert Project(checkout.root).analysis_code == analysis


IMAGE_SYSTEMS = "ec-at-scale", "corpus-transfer-yao-et-al", "generalizations-mu-goodman"
BOTH = "{0} original", "{0} tuned"


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (
            "src/elcc/engine/ppo.py",
            {
                "nav-to-center original",
                *(r.format(s) for s in ("babyai-sr", "rlupus") for r in BOTH),
            },
        ),
        ("ecs/babyai-sr/grid.py", {r.format("babyai-sr") for r in BOTH}),
        ("ecs/babyai-sr/tuned/views.py", {"babyai-sr tuned"}),
        ("ecs/rlupus/original/settings.py", {"rlupus original"}),
        (
            "src/elcc/engine/attributes_original.py",
            {"egg-discrimination original", "egg-reconstruction original"},
        ),
        ("src/elcc/images/resnet.py", {r.format(s) for s in IMAGE_SYSTEMS for r in BOTH}),
        (
            "src/elcc/engine/recurrent.py",
            {f"{s} tuned" for s in ("egg-discrimination", "egg-reconstruction", *IMAGE_SYSTEMS)},
        ),
        ("src/elcc/analysis/laws.py", set()),
        ("src/elcc/pipeline/slurm.py", set()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_edit_retrains_just_what_imports_it(checkout, file, expected):
    assert retrained(checkout, lambda: checkout.append(file, EDIT)) == expected


def test_a_job_covers_every_module_that_its_recipe_loads():
    """Python's own imports are the judge."""
    script = """if True:
        import json, sys
        from pathlib import Path
        import elcc.ecs
        elcc.ecs.__path__[:] = ["ecs"]
        found = {}
        for path in Path("ecs").glob("*/*/system.py"):
            for name in [n for n in sys.modules if n.startswith("elcc.") and n != "elcc.ecs"]:
                del sys.modules[name]
            __import__(".".join(["elcc", *path.with_suffix("").parts]))
            __import__("elcc.engine.running")
            files = [getattr(m, "__file__", 0) for n, m in sys.modules.items() if "elcc." in n]
            found[" ".join(path.parts[1:3])] = [str(Path(f).resolve()) for f in files if f]
        print(json.dumps(found))
    """
    found = Project(ROOT)
    for name, loaded in json.loads(Sandbox(ROOT).run(sys.executable, "-c", script)).items():
        system, recipe = name.split()
        sources = found.job(found.matching([system])[0], {"recipe": recipe}).sources
        covered = {str(ROOT.resolve() / path) for path in [*sources, "src/elcc/ecs/__init__.py"]}
        assert len(loaded) > 10
        assert set(loaded) <= covered, name


@pytest.mark.parametrize(
    ("use", "file"),
    [
        ("def f():\n    from .deep.er import x", "deep/er.py"),
        ("from .deep.er import x", "deep/__init__.py"),
        ("import elcc.ecs.lewis.more", "more.py"),
        ("import more", "more.py"),
        ("importlib.import_module(NAME)", "more.py"),
        ("open(HERE / 'words.txt')", "words.txt"),
        ("open(f'{HERE}/words_{n}.txt')", "words_1.txt"),
        ("open('%s.csv' % name)", "words.csv"),
        ("(HERE / 'tables').glob(PATTERN)", "tables/a"),
        ("HERE.iterdir()", "notes.txt"),
    ],
)
def test_a_file_counts_once_the_code_uses_it(lewis, use, file):
    lewis.write(f"ecs/lewis/{file}", "x = 1\n")
    assert retrained(lewis, lambda: lewis.append(f"ecs/lewis/{file}", EDIT)) == set()
    lewis.append("ecs/lewis/system.py", f"{use}\n")
    assert retrained(lewis, lambda: lewis.append(f"ecs/lewis/{file}", EDIT)) == {"lewis original"}


@pytest.mark.parametrize(
    "use",
    [
        "from elcc import read",
        "import elcc.records\nelcc.analyze",
        "importlib.import_module('elcc.analysis.laws')",
    ],
)
def test_the_package_counts_however_it_is_reached(checkout, use):
    checkout.append("ecs/rlupus/tuned/system.py", f"{use}\n")
    edited = retrained(checkout, lambda: checkout.append("src/elcc/analysis/laws.py", EDIT))
    assert edited == {"rlupus tuned"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = 1", "x = 1.0"),
        ("x = 1", "x = True"),
        ("x = 'a'", "x = a"),
        ("x = '# a'", "x = '# b'"),
        ("x = {**a, b: c}", "x = {b: a, **c}"),
        ("x = a[1:]", "x = a[:1]"),
        ("x = f'{a}'", "x = f'{a!r}'"),
        ("if a:\n    b\n    c", "if a:\n    b\nc"),
        ("def f(*, a=1, b): ...", "def f(*, a, b=1): ..."),
        ("'-n 1'\nparse(__doc__)", "'-n 2'\nparse(__doc__)"),
        ("print 1", "print 2"),
    ],
)
def test_small_real_changes_count(urns, before, after):
    urns.write("ecs/urns/more.py", before)
    assert retrained(urns, lambda: urns.write("ecs/urns/more.py", after)) == {"urns original"}


def test_a_command_depends_on_all_but_documents_that_nothing_names(urns):
    for file, counts in (("notes.txt", 0), ("play.py~", 0), ("lib/model.R", 1), ("Makefile", 1)):
        assert len(retrained(urns, lambda f=file: urns.write(f"ecs/urns/{f}", "1\n"))) == counts
    urns.write("ecs/urns/lib/model.R", 'readLines("notes.txt")\n')
    assert not retrained(urns, lambda: urns.write("ecs/urns/notes.txt", "1\r\n"))
    assert retrained(urns, lambda: urns.write("ecs/urns/notes.txt", "2\n"))


def test_stale_says_what_changed(urns):
    urns.elcc("train", "urns", "4-states")
    urns.replace("params.yaml", "lines: 500", "lines: 400")
    urns.append("ecs/urns/play.py", EDIT)
    [row] = json.loads(urns.elcc("list", "4-states", "--json"))
    assert (row["state"], row["why"]) == ("stale", "lines: 500 -> 400, ecs/urns/play.py changed")


def test_a_system_uses_the_recipe_that_it_has():
    found = Project(ROOT)
    for wanted in ("original", "tuned"):
        assert found.job("rlupus/9-player.run-0", {"recipe": wanted}).recipe == wanted
        assert found.job("nav-to-center/temperature_10", {"recipe": wanted}).recipe == "original"
    assert found.job("rlupus/9-player.run-0").recipe == "original"
    with pytest.raises(ElccError, match="Did you mean 'tuned'"):
        found.job("rlupus/9-player.run-0", {"recipe": "tunde"})


def test_settings_from_before_recipes_are_never_read_as_original(checkout):
    old = {"defaults": {"lines": 1000, "width": 32, "updates": 400, "learning_rate": 0.01}}
    checkout.add_params({"systems": {"rlupus": old}})
    checkout.replace("params.yaml", "recipe: original\n", "")
    with pytest.raises(ElccError, match="put your changes under `tuned:`"):
        Project(checkout.root).job("rlupus/9-player.run-0")


def test_changed_images_and_damaged_embeddings_are_noticed(urns):
    def embed(value):
        np.save(urns / "features.npy", np.full((9, 3), value, np.float32))
        assert current() is None
        urns.elcc("embed", "mine")
        return current()["sha256"]

    def current():
        return state.current_embeddings(Project(urns.root), "mine")

    urns.add_params({"images": {"mine": {"path": "features.npy"}}})
    assert embed(1) != embed(2)
    (urns / "features.npy").unlink()
    assert current()
    matrix = urns / "data/embeddings/mine/embeddings.npy"
    matrix.write_bytes(matrix.read_bytes()[:-1] + b"?")
    assert current() is None
