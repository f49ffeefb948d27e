import hashlib
import json
import shutil
import sys
from urllib.parse import unquote, urlparse

import servers
import yaml
from conftest import record_of

import elcc
from elcc.collection import paper
from elcc.project.project import Project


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
        assert not croissant.metadata.issues.warnings, croissant.metadata.issues.warnings
        assert croissant.metadata.url and croissant.metadata.creators
        assert ["MIT" in str(row) for row in croissant.records("licences")] == [True, True]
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

    urns.write("additions/draft.txt", "A folder of the user's that has a pattern's name")
    assert "Exported 2 corpora" in urns.elcc("export", "additions", "--out", "out")
    urns.elcc("export", "8-*", "--out", "out")
    assert [path.name for path in (system / "data").iterdir()] == ["8-states"]


def hub(content):
    """The parts of the Hugging Face hub's API that a snapshot needs."""
    commit = hashlib.sha1(repr(content).encode()).hexdigest()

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
    others = [n.replace("/", "/data/") for n in paper.published_statistics() if "rlupus" in n]
    rest = {f"systems/{other}/corpus.jsonl": b"[1]\n" for other in others} | content
    sandbox.env |= {"HF_HOME": str(sandbox / "hf"), "HF_HUB_ETAG_TIMEOUT": "10"}
    with hub(content) as url:
        sandbox.env["HF_ENDPOINT"] = url
        assert "6 of 7 corpora did not arrive" in sandbox.elcc("download", "rlupus", fails=True)
    with hub(rest) as url:
        sandbox.env["HF_ENDPOINT"] = url
        assert "7 published" in sandbox.elcc("download", "rlupus")
    assert "Error" in sandbox.elcc("download", "nav-to-center", fails=True)
    assert "CC-BY-4.0" in (sandbox / "data/published/NOTICE.md").read_text()
    for other in (sandbox / "data/published/systems/rlupus/data").iterdir():
        if other.name != "9-player.run-0":
            shutil.rmtree(other)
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


def test_each_corpus_keeps_its_licence_through_exports(urns):
    urns.elcc("train", "urns", "4-states", "--out", "mixed/urns/4-states")
    urns.write("mixed/systems/rlupus/data/9-player.run-0/corpus.jsonl", "[1, 2]\n[2]\n")
    urns.write("mixed/mine/talk/corpus.jsonl", "[3]\n")
    urns.elcc(
        "export", "mixed", "--out", "one", "--creator", "A. Lab", "--url", "https://a.example"
    )
    assert "1 corpora are marked as of unknown licence" in urns.stderr
    urns.elcc("export", "one", "--out", "two", "--licence", "CC0-1.0")

    def terms(export):
        found = (urns / export).glob("systems/*/data/*/licence.json")
        return {path.parts[-4]: json.loads(path.read_text()) for path in found}

    first, second = terms("one"), terms("two")
    assert {system: first[system]["licence"] for system in first} == {
        **{"urns": "MIT", "rlupus": "CC-BY-4.0", "mine": None}
    }
    assert second == first | {"mine": second["mine"]}
    assert second["mine"]["licence"] == "CC0-1.0"
    _, front, card = (urns / "two/README.md").read_text().split("---\n", 2)
    assert yaml.safe_load(front)["license"] == ["cc-by-4.0", "cc0-1.0", "mit"]
    assert "Brendon Boldt and David Mortensen" in card
    croissant = json.loads((urns / "one/croissant.json").read_text())
    assert croissant["url"] == "https://a.example"
    assert {"A. Lab", "Brendon Boldt"} < {creator["name"] for creator in croissant["creator"]}
    assert "https://spdx.org/licenses/CC-BY-4.0.html" in croissant["license"]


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
    assert "one of --json and --csv" in sandbox.elcc("fidelity", "--json", "--csv", fails=True)
    assert rows["near"]["verdict"] == "in range"
    assert rows["high"]["verdict"] == "out of range: 2-gram Conditional Entropy is high"
    assert rows["larger-game"]["verdict"] == "out of range: 1-gram Entropy is high"
    assert [row["EoS flags as published"] for row in rows.values()] == [True, False, True]
    assert "2.75 to 2.89" in sandbox.elcc("fidelity", "near")
    assert "None of these" in sandbox.elcc("fidelity", "nav-to-center", fails=True)
