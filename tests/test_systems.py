"""What every system owes, checked on a short run of one of its variants."""

import json
import shutil

import numpy as np
import pytest
from conftest import ROOT, Sandbox

import elcc
from elcc.collection import validation
from elcc.pipeline import runner
from elcc.project.project import Project

SHORT = {
    "babyai-sr": ("GoToObj", {"updates": 400}),
    "corpus-transfer-yao-et-al": ("blobs", {"updates": 150, "vocabulary": 200}),
    "ec-at-scale": (
        "blobs-2x3",
        {"updates": 400, "senders": 2, "receivers": 3, "test_candidates": 128},
    ),
    "egg-discrimination": ("4-attr_4-val_3-dist_0-seed", {"updates": 200}),
    "egg-reconstruction": ("4-attr_4-val_10-vocab_10-len", {"updates": 300}),
    "generalizations-mu-goodman": ("shapeworld-concept", {"updates": 400}),
    "nav-to-center": ("temperature_1.29", {"updates": 60}),
    "rlupus": ("9-player.run-0", {"updates": 150}),
}
CASES = [(system, *short) for system, short in SHORT.items()]
CASES.append(("generalizations-mu-goodman", "blobs", {"updates": 150, "game": "reference"}))


def test_every_system_is_covered():
    assert SHORT.keys() == Project(ROOT).systems.keys()


@pytest.mark.parametrize(
    ("system", "variant", "settings"), CASES, ids=[f"{s}/{v}" for s, v, _ in CASES]
)
def test_a_system_learns_and_repeats_itself(tmp_path, system, variant, settings):
    box = Sandbox(tmp_path)
    shutil.copytree(ROOT / "ecs", box / "ecs")
    shutil.copy(ROOT / "params.yaml", tmp_path)
    if variant.startswith("blobs"):
        rng, labels = np.random.default_rng(0), np.arange(2000) // 20
        np.save(
            box / "blobs.npy",
            rng.normal(size=(100, 12))[labels] + 0.5 * rng.normal(size=(2000, 12)),
        )
        np.save(box / "labels.npy", labels)
        source = {"blobs": {"path": "blobs.npy", "labels": "labels.npy"}}
        own = {"images": "blobs", "components": 12, **settings}
        box.add_params({"images": source, "image_variants": {f"{system}/{variant}": own}})
    project, name = Project(tmp_path), f"{system}/{variant}"
    lines = {"lines": 1100} if "lines" in project.job(name).params else {}
    job = project.job(name, settings | lines | {"seed": 7})
    [run] = runner.train(project, [(job, box / "first")])
    from elcc.engine import loop

    programs = loop._advance._cache_size()
    runner.train(project, [(job, box / "again")])
    runner.train(
        project, [(project.job(name, job.params | {"seed": 8, "updates": 3}), box / "other")]
    )
    assert loop._advance._cache_size() == programs
    first, again, other = (
        (box / f"{n}/corpus.jsonl").read_bytes() for n in ("first", "again", "other")
    )
    assert first == again != other

    scores = run["metrics"]["system"]
    assert not run["near_chance"]
    assert scores["success"] > scores["success_scrambled"] + 0.1
    assert run["lines"] == (1100 if lines else 2000)
    validation.check_run(box / "first")
    corpus = elcc.read(box / "first")
    assert (corpus.utterances is not None) == project.systems[system].system.multi_step
    if corpus.utterances is not None:
        spoken = corpus.by_utterance()
        last = np.flatnonzero(corpus.utterances["line"] == len(corpus) - 1)
        assert [token for n in last for token in spoken[n]] == corpus[-1]
    # Messages say more of their own meanings than of others'.
    topsim = elcc.analyze(corpus, "topsim", max_records=1000)["metrics"]["extended"]["topsim"]
    assert topsim["value"] > topsim["baseline"]

    greedy = run["decoding"] == "greedy"
    drawn = runner.sample(project, box / "first", box / "drawn", lines=30, greedy=greedy)
    assert len(elcc.read(box / "drawn")) == 30
    assert drawn["metrics"]["system"]["success"] == pytest.approx(scores["success"], abs=0.05)
    assert json.loads((box / "drawn/run.json").read_text())["sample"]["from"] == job.fingerprint


@pytest.mark.parametrize(("system", "variant"), [(s, v) for s, (v, _) in SHORT.items()])
def test_the_papers_scale_traces(system, variant):
    import jax

    project = Project(ROOT)
    name = f"{system}/{variant}" if "blobs" not in variant else project.matching([system])[-1]
    game = runner.game_of(project, system, project.job(name, {"scale": "paper"}).params)
    key, data = jax.random.key(0), None
    if game.settings.__struct_fields__.count("candidates"):
        data = np.zeros((2000, game.settings.components), np.float32)
    elif system == "generalizations-mu-goodman":
        table = project.module(system, "concepts").classes(30)
        data = np.zeros((30, 100, 770), np.uint8), table
    begun = jax.eval_shape(game.begin, key)
    *updated, curves = jax.eval_shape(game.update, *begun, key, 0.5, data)
    assert jax.tree.map(np.shape, tuple(updated)) == jax.tree.map(np.shape, begun)
    assert "success" in curves
