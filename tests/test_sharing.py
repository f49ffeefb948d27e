import hashlib
import json
import sys
from urllib.parse import unquote, urlparse

import msgspec
import pytest
import servers
import yaml
from conftest import ROOT

import elcc
from elcc.collection import paper
from elcc.collection.entries import Entry
from elcc.project.project import Project
from elcc.report import fidelity

HOSTILE = "<img src=x onerror=alert(1)>"


def test_an_export_loads_with_other_tools(urns):
    for variant in ("4-states", "8-states"):
        urns.elcc("train", "urns", variant)  # and not analysed
    urns.elcc("export", "--out", "out")
    system = urns / "out/systems/urns"
    metadata = yaml.safe_load((system / "metadata.yml").read_text())
    assert metadata == json.loads((system / "system.json").read_text())
    assert list(metadata["system"]["variants"]) == ["4-states", "8-states"]
    lines = list(elcc.read(urns / "data/corpora/urns/8-states"))
    assert json.loads((system / "data/8-states/corpus.json").read_text()) == lines
    assert len(elcc.read(system / "data/8-states").meanings) == 500
    assert elcc.table(urns / "out")["Line Count"].tolist() == [500, 500]
    assert "Valid" in urns.elcc("validate", "out")

    urns.env |= {
        "HF_HOME": str(urns / "hf"),
        "HF_HUB_OFFLINE": "1",
        "CROISSANT_CACHE": str(urns / "mlc"),
    }
    script = """if True:
        import datasets, json, mlcroissant
        croissant = mlcroissant.Dataset("out/croissant.json")
        assert not croissant.metadata.issues.errors
        records = [r["lines/tokens"] for r in croissant.records("lines")]
        one = datasets.load_dataset("out", "urns.8-states")["train"]["tokens"][:]
        count = len(datasets.load_dataset("out")["train"])
        print(json.dumps([sorted(records), one, count], default=list))
    """
    records, one, count = json.loads(urns.run(sys.executable, "-c", script))
    assert records == sorted([*lines, *elcc.read(system / "data/4-states")])
    assert (one, count) == (lines, 1000)

    urns.write("out/notes.txt", "mine")
    urns.elcc("export", "data/corpora/urns/4-states", "--out", "out")
    assert [path.name for path in (system / "data").iterdir()] == ["4-states"]
    assert (urns / "out/notes.txt").exists()
    assert "holds other files" in urns.elcc("export", "--out", "ecs", fails=True)


def hub(content):
    """The parts of the Hugging Face hub's API that a snapshot needs."""
    commit = "a" * 40

    def respond(url):
        path = unquote(urlparse(url).path)
        if "/tree/" in path:
            listing = [
                {"type": "file", "path": p, "size": len(c), "oid": "0"} for p, c in content.items()
            ]
            return json.dumps(listing).encode(), {}
        if path.startswith("/api/datasets/bboldt/elcc"):
            siblings = [{"rfilename": name} for name in content]
            return json.dumps(
                {"id": "bboldt/elcc", "sha": commit, "siblings": siblings}
            ).encode(), {}
        if (body := content.get(path.partition(f"/resolve/{commit}/")[2])) is not None:
            return body, {"X-Repo-Commit": commit, "ETag": hashlib.sha256(body).hexdigest()}
        return None

    return servers.files(respond)


def test_the_published_corpora_work_everywhere(sandbox, monkeypatch):
    folder, name = "systems/rlupus/data/9-player.run-0", "published/rlupus/9-player.run-0"
    statistics = elcc.analyze(elcc.Corpus.from_lines([[1, 2], [2]]))["metrics"]["analysis"]
    metadata = {"metrics": {"system": {"win_vil_mean": 0.88}, "any key": statistics}}
    content = {
        f"{folder}/corpus.jsonl": b"[1, 2]\n[2]\n",
        f"{folder}/metadata.json": json.dumps(metadata).encode(),
        "systems/rlupus/system.json": b'{"system": {"game_type": "conversation"}}',
        "systems/rlupus/code/train.py": b"",
        "systems/nav-to-center/data/temperature_0.1/corpus.jsonl": b"[1]\n",
    }
    sandbox.env |= {"HF_HOME": str(sandbox / "hf"), "HF_HUB_ETAG_TIMEOUT": "10"}
    with hub(content) as url:
        sandbox.env["HF_ENDPOINT"] = url
        assert "1 published" in sandbox.elcc("download", "rlupus")
    assert "Error" in sandbox.elcc("download", "nav-to-center", fails=True)
    assert not list(sandbox.root.glob("data/published/**/train.py"))

    monkeypatch.chdir(sandbox.root)
    assert list(elcc.load(name)) == [[1, 2], [2]]
    [row] = elcc.table().to_dict("records")
    assert (row["corpus"], row["origin"], row["success"], row["Token Count"]) == (
        name,
        "published",
        0.88,
        3,
    )
    assert "Token Count" in sandbox.elcc("analyze", name)
    assert "published" in sandbox.elcc("list", name)
    assert "Valid" in sandbox.elcc("validate")
    sandbox.elcc("report")
    sandbox.elcc("export", "data/published", "--out", "out")
    assert elcc.table(sandbox / "out")["success"].tolist() == [0.88]
    sandbox.elcc("track")
    [run] = sandbox.mlflow_runs()
    assert (run.data.tags["origin"], run.data.metrics["success"]) == ("published", 0.88)


def test_the_report_in_a_browser(urns):
    urns.elcc("train", "urns", "4-states", "--out", "mine/run")
    urns.write("mine/long.txt", "1 2 3 4\n1 2 4 3\n" * 600)
    rows = "".join(f"wa </script>{n} {HOSTILE.replace(' ', '/')},={n}\n" for n in "aab")
    urns.write(f"mine/{HOSTILE}'.csv", f"message,{HOSTILE}\n{rows}")
    urns.elcc("report", "mine", "--out", "mine/site")
    urns.elcc("report", "mine", "--out", "mine/site")
    with servers.browser_page() as page:
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "request", lambda request: request.url.startswith("file:") or trouble.append(request)
        )
        page.goto((urns / "mine/site/index.html").as_uri())
        names = page.locator("#corpora tbody tr:visible a")
        page.locator("#scatter .point").first.wait_for()
        page.locator("#corpora").get_by_role("button", name="Line Count").click()
        assert names.all_inner_texts() == [f"{HOSTILE}'.csv", "run", "long.txt"]
        page.select_option("#up", label="Line Count")
        assert page.locator("#scatter .point").count() == 3
        page.fill("#filter", "IMG")
        assert (names.count(), page.locator("#scatter .point").count()) == (1, 1)
        names.click()
        assert page.inner_text("h1") == f"{HOSTILE}'.csv"
        assert page.locator("#examples td").all_inner_texts()[1] == "=a"
        assert "</script>a" in page.inner_text("#examples")
        page.locator("figure .bars").wait_for()
        assert page.locator("img").count() == 0
        assert trouble == []


def record_of(job, statistics):
    outcome = {"channel": {}, "lines": 1, "device": "cpu", "versions": {}, "seconds": 1}
    metrics = {"system": {"success": 1}, "analysis": statistics}
    return msgspec.to_builtins(job.record(**outcome, metrics=metrics))


def test_fidelity_judges_a_corpus_by_its_family(sandbox):
    name, project = "rlupus/9-player.run-0", Project(sandbox.root)
    theirs = paper.published_statistics()
    changes = {
        "near": {"1-gram Entropy": 2.93, "2-gram Conditional Entropy": 3.03},
        "high": {"2-gram Conditional Entropy": 3.04},
        "larger-game": theirs["rlupus/21-player.run-0"] | {"EoS Padding": True},
    }
    for folder, change in changes.items():
        record = record_of(project.job(name), theirs[name] | change)
        sandbox.write(f"data/runs/rlupus/{folder}/metadata.json", json.dumps(record))
    rows = {
        row["corpus"][7:]: row for row in json.loads(sandbox.elcc("fidelity", "rlupus", "--json"))
    }
    assert "1 of 3 are in range" in sandbox.stderr
    assert rows["near"]["verdict"] == "in range"
    assert rows["high"]["verdict"] == "out of range: 2-gram Conditional Entropy is high"
    assert rows["larger-game"]["verdict"] == "out of range: 1-gram Entropy is high"
    assert [row["EoS flags as published"] for row in rows.values()] == [True, False, True]
    assert "2.75 to 2.89" in sandbox.elcc("fidelity", "near")
    assert "None of these" in sandbox.elcc("fidelity", "nav-to-center", fails=True)


def test_the_fidelity_page_finds_the_papers_trends(tmp_path):
    project, published = Project(ROOT), paper.published_statistics()
    entries = [
        Entry(tmp_path, name).with_record(record_of(project.job(name), published[name]))
        for name in project.matching(["nav-to-center"])
    ]
    plots = {plot["title"]: plot for plot in fidelity.content(entries)[0]["plots"]}
    for setting, tau in (("temperature", 0.64), ("lexicon_size", 0.60)):
        ours, theirs = plots[f"1-gram Entropy against {setting}"]["data"]
        assert theirs["name"] == f"published (tau {tau:.2f})"
        assert ours["y"] == pytest.approx(theirs["y"])
