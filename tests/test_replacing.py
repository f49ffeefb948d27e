"""elcc replaces only what it wrote, and takes no mixed or damaged folder for a run."""

import json
import shutil
import subprocess

import pytest
from conftest import ROOT, need
from hypothesis import given
from hypothesis import strategies as st

import elcc
from elcc.collection.entries import annotate
from elcc.pipeline import runner
from elcc.project.project import Project
from elcc.records import documents, outputs
from elcc.support import tables, written
from elcc.support.errors import ElccError

RUN = "data/corpora/urns/4-states"


def train(box, folder, force=False, **settings):
    project = Project(box.root)
    runner.train(project, [(project.job("urns/4-states", settings), box / folder)], force=force)
    return box / folder


def content(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.mark.parametrize("name", outputs.RUN_FILES)
@pytest.mark.parametrize("force", [False, True])
def test_a_run_never_replaces_a_users_file(urns, name, force):
    urns.write(f"mine/{name}", '{"metrics": {"mine": 1}}')
    with pytest.raises(ElccError, match=f"will not overwrite .*{name}"):
        train(urns, "mine", force)
    assert [*content(urns / "mine")] == [name]


def test_a_run_replaces_itself_unless_it_was_edited(urns):
    urns.write("run/notes.txt", "mine")
    train(urns, "run")
    train(urns, "run")
    urns.append("run/curves.csv", "1,1\n")
    with pytest.raises(ElccError, match=r"curves\.csv has been changed"):
        train(urns, "run")
    urns.write("run/run.json", (urns / "run/run.json").read_text()[:60])
    train(urns, "run", force=True)
    urns.write("run/metadata.json", '{"speaker": "me"}')
    for replace in (
        lambda: train(urns, "run", True),
        lambda: annotate(Project(urns.root), urns / "run"),
    ):
        with pytest.raises(ElccError, match="will not overwrite"):
            replace()
    assert (urns / "run/notes.txt").exists()


def test_a_sample_never_replaces_a_users_file(sandbox):
    sandbox.write("mine/curves.csv", "x\n")
    stored = ROOT / "tests/stored/format-1/nav-to-center"
    assert "will not overwrite" in sandbox.elcc("sample", stored, "--out", "mine", fails=True)


def test_a_table_replaces_only_an_unchanged_table(urns):
    run, path = train(urns, "run"), urns / "table.csv"
    before = content(run)
    assert "overwrite" in urns.elcc("analyze", run, "--out", run / "meanings.parquet", fails=True)
    assert content(run) == before
    for value in (1, 2):
        tables.write(path, [{"a": value}])
    urns.append("table.csv", "my note\n")
    with pytest.raises(ElccError, match="will not overwrite"):
        tables.write(path, [{"a": 3}])
    assert path.read_text() == "a\n2\nmy note\n"


NAMES = st.sampled_from(["a", "b", "deep/c", "é x"])


@given(st.lists(NAMES | st.sets(NAMES), max_size=8))
def test_no_order_of_outputs_and_edits_loses_an_edit(tmp_path_factory, steps):
    out, users, last = tmp_path_factory.mktemp("out"), {}, {}
    for number, step in enumerate(steps):
        if isinstance(step, str):
            (out / step).parent.mkdir(exist_ok=True)
            (out / step).write_bytes(users.setdefault(step, b"user %d" % number))
            continue
        made = dict.fromkeys(step, b"elcc %d" % number)
        try:
            with written.folder(out, ".mark", beside_others=True) as new:
                for name, text in made.items():
                    (new / name).parent.mkdir(exist_ok=True)
                    (new / name).write_bytes(text)
            last = made
        except ElccError:
            assert step & users.keys()
    assert {n: text for n, text in content(out).items() if n != ".mark"} == last | users


def test_an_earlier_releases_export_is_replaced(urns):
    train(urns, RUN)
    for name, text in {".elcc-export": "README.md\nold/x", "README.md": "a", "old/x": "b"}.items():
        urns.write(f"out/{name}", text)
    urns.elcc("export", "--out", "out")
    assert not (urns / "out/old").exists()


def test_an_export_onto_a_mount_point(urns):
    private = ["unshare", "--mount", "--map-root-user"]
    need(shutil.which("unshare") and not subprocess.run([*private, "true"]).returncode, "unshare")
    train(urns, RUN)
    (urns / "disk").mkdir()
    script = (
        "mount -t tmpfs none disk; mkdir disk/lost+found; elcc export --out disk >&2; ls -A disk"
    )
    assert sorted(urns.run(*private, "sh", "-ec", script).split()) == [
        *(".elcc-export", "README.md", "croissant.json", "lost+found", "systems")
    ]


def test_every_reader_refuses_another_runs_files(urns, monkeypatch):
    monkeypatch.chdir(urns.root)
    run, other = train(urns, RUN), train(urns, "other", seed=1)
    shutil.copy(other / "meanings.parquet", run)
    assert len(elcc.load("urns/4-states")) == 500  # the messages alone are sound
    with pytest.raises(ElccError, match=r"meanings\.parquet is not the file"):
        elcc.load("urns/4-states").meanings  # noqa: B018
    for command in (["validate"], ["export", "--out=out"], ["analyze", RUN, "--metrics=topsim"]):
        assert "meanings.parquet is not the file" in urns.elcc(*command, fails=True)
    [row] = json.loads(urns.elcc("list", "4-states", "--json"))
    assert (row["state"], row["why"]) == ("damaged", "meanings.parquet does not match run.json")
    (run / "meanings.parquet").unlink()
    with pytest.raises(ElccError, match="not on this machine"):
        elcc.load("urns/4-states").meanings  # noqa: B018
    shutil.copy(other / "corpus.jsonl", run)
    with pytest.raises(ElccError, match="`elcc build urns/4-states`"):
        elcc.read(run / "corpus.jsonl")
    urns.append("other/curves.csv", "1,1\n")
    with pytest.raises(ElccError, match="is not the file"):
        documents.read_curves(other)


def test_an_earlier_releases_agents_are_judged_by_their_corpus(sandbox):
    shutil.copytree(ROOT / "tests/stored/format-1/nav-to-center", sandbox / "run")
    sandbox.append("run/corpus.jsonl", "[1]\n")
    assert "is not the file" in sandbox.elcc("sample", "run", "--out", "new", fails=True)


@pytest.mark.long
def test_a_build_restores_what_a_checkout_or_damage_took(urns):
    urns.replace("params.yaml", "  urns/8-states:\n    states: 8\n", "")
    urns.replace("ecs/urns/play.py", 'random.seed(settings["seed"])', "")  # no training repeats
    urns.use_dvc()
    urns.without("mlflow")
    mine = [urns.write(f"{folder}/mine.txt", "mine") for folder in ("report", "data/summary")]
    urns.elcc("build")
    urns.commit()
    first = content(urns / RUN)
    urns.replace("params.yaml", "states: 4", "states: 5")
    urns.elcc("build")
    urns.commit()
    assert all(path.exists() for path in [*mine, urns / "report/index.html"])

    urns.run("git", "checkout", "--quiet", "HEAD~")
    assert "is not the file" in urns.elcc("analyze", "urns/4-states", fails=True)
    urns.elcc("build")
    assert content(urns / RUN) == first
    for name in ("agents.safetensors", "curves.csv", "run.json"):
        urns.write(f"{RUN}/{name}", first[name][:-9])
    urns.elcc("build")
    assert "agents.safetensors" in urns.stderr
    assert content(urns / RUN) == first
    assert not urns.run("git", "status", "--porcelain", "data")

    shutil.rmtree(urns / ".dvc/cache")
    urns.write(f"{RUN}/agents.safetensors", "damaged")
    urns.replace("params.yaml", "variants:\n", "variants:\n  urns/unbuilt: {states: 3}\n")
    urns.elcc("build", "4-states")
    assert "agents.safetensors does not match" in urns.stderr
    assert "Valid" in urns.elcc("validate")


def test_a_zip_download_builds_and_keeps_its_tables_current(urns):
    urns.use_dvc()
    urns.without("mlflow")
    shutil.rmtree(urns / ".git")
    urns.elcc("build", "4-states")
    assert "urns/4-states" in (urns / "data/summary/corpora.csv").read_text()
    urns.replace("params.yaml", "urns/4-states", "urns/four")
    urns.elcc("build", "four")
    assert "no longer lists urns/4-states" in urns.stderr
    assert "Exported 1 corpora" in urns.elcc("export", "--out", "out")
    for text in (urns.elcc("list"), (urns / "data/summary/corpora.csv").read_text()):
        assert ("urns/four" in text, "4-states" in text) == (True, False)
    assert "git clone" in urns.elcc("pull", fails=True)
