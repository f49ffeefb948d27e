"""What every system owes, checked on a short run of one of its variants."""

import json
import shutil

import numpy as np
import pytest
from conftest import ROOT, Sandbox, game_of

import elcc
from elcc.collection import validation
from elcc.pipeline import runner
from elcc.project.project import Project
from elcc.reading import snapshots
from elcc.records import Channel, documents, verdict
from elcc.support.errors import ElccError

QUICK_EGG = {"sender_width": 64, "receiver_width": 64, "batch": 128, "learning_rate": 0.003}
# For each recipe: a variant, and settings with which it learns soon.
SHORT = {
    ("anti-efficient", "original"): ("impatient", {"updates": 800, "items": 10, "length": 4}),
    # At the usual entropy weight, some seeds' senders settle on one message in a run this short.
    ("babyai-sr", "original"): (
        "GoToObj",
        {"updates": 400, "interval": 2, "sender_entropy_weight": 0.02},
    ),
    ("babyai-sr", "tuned"): ("GoToObj", {"updates": 400}),
    ("corpus-transfer-yao-et-al", "original"): (
        "blobs",
        {"updates": 200, "vocabulary": 100, "length": 6, "batch": 64, "candidates": 64},
    ),
    ("corpus-transfer-yao-et-al", "tuned"): ("blobs", {"updates": 150, "vocabulary": 200}),
    ("ease-of-teaching", "original"): (
        "2-listeners_staggered",
        {"updates": 3, "lifetime": 400, "width": 32, "learning_rate": 0.005, "lessons": 50},
    ),
    ("ec-at-scale", "original"): (
        "blobs-1x2",
        {"updates": 5000, "senders": 1, "receivers": 2, "length": 8, "test_candidates": 500}
        | {"candidates": 64},
    ),
    ("ec-at-scale", "tuned"): (
        "blobs-2x3",
        {"updates": 400, "senders": 2, "receivers": 3, "test_candidates": 128},
    ),
    ("egg-discrimination", "original"): ("4-attr_4-val_3-dist_0-seed", QUICK_EGG),
    ("egg-discrimination", "tuned"): ("4-attr_4-val_3-dist_0-seed", {"updates": 200}),
    ("egg-reconstruction", "original"): (
        "4-attr_4-val_10-vocab_10-len",
        QUICK_EGG | {"training_games": 8192, "updates": 600},
    ),
    ("egg-reconstruction", "tuned"): ("4-attr_4-val_10-vocab_10-len", {"updates": 300}),
    ("generalizations-mu-goodman", "original"): (
        "blobs",
        {"updates": 600, "game": "concept", "sight": "embedding", "validations": 3}
        | {"pool_images": 0, "batch": 32, "examples": 5, "width": 64},
    ),
    ("generalizations-mu-goodman", "tuned"): ("shapeworld-concept", {"updates": 400}),
    ("iterated-learning", "original"): (
        "reset-listener",
        {"updates": 8, "playing": 1000, "colours": 4, "shapes": 4, "distractors": 3},
    ),
    ("nav-to-center", "original"): ("temperature_1.29", {"updates": 60, "rollback": True}),
    ("rlupus", "original"): ("9-player.run-0", {"updates": 3000, "seat_width": 8}),
    ("rlupus", "tuned"): ("9-player.run-0", {"updates": 150}),
    ("task-and-talk", "original"): ("memoryless-minimal", {"updates": 2500}),
}
CASES = [(*recipe, *short) for recipe, short in SHORT.items()]
CASES.append(
    ("generalizations-mu-goodman", "tuned", "blobs", {"updates": 150, "game": "reference"})
)


def test_every_recipe_is_covered():
    project = Project(ROOT)
    assert SHORT.keys() == {(s, recipe) for s in project.systems for recipe in project.recipes(s)}


@pytest.mark.long
@pytest.mark.parametrize(
    ("system", "recipe", "variant", "settings"), CASES, ids=["/".join(case[:3]) for case in CASES]
)
def test_a_system_learns_and_repeats_itself(
    tmp_path, monkeypatch, system, recipe, variant, settings
):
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
    lines = {"lines": 1100} if "lines" in project.job(name, {"recipe": recipe}).params else {}
    job = project.job(name, settings | lines | {"seed": 7, "recipe": recipe})
    [run] = runner.train(project, [(job, box / "first")])
    from elcc.engine import loop

    programs = loop._advance._cache_size()
    for folder, seed in (("once", 8), ("again", 8), ("other", 9)):
        brief = project.job(name, job.params | {"recipe": recipe, "seed": seed, "updates": 20})
        runner.train(project, [(brief, box / folder)])
    assert loop._advance._cache_size() == programs
    first, again, other = (
        (box / f"{n}/corpus.jsonl").read_bytes() for n in ("once", "again", "other")
    )
    assert first == again != other

    scores = run.scores
    assert (run.recipe, run.near_chance, run.dead_channel) == (recipe, False, False)
    assert scores["success"] > scores["success_scrambled"] + 0.1
    assert run.lines == (1100 if lines else 2000)
    validation.check_run(box / "first")
    corpus = elcc.read(box / "first")
    assert (corpus.utterances is not None) == project.systems[system].system.multi_step
    if corpus.utterances is not None:
        spoken = corpus.by_utterance()
        last = np.flatnonzero(corpus.utterances["line"] == len(corpus) - 1)
        assert [token for n in last for token in spoken[n]] == corpus[-1]
    taken = snapshots.read(box / "first", run.channel)
    assert taken[0].update == 0
    assert taken[0].scores["success"] < taken[-1].scores["success"]
    if lines:  # or else the corpus is in the order of its images, and a snapshot samples them
        assert list(taken[-1].corpus) == list(corpus)[: len(taken[-1].corpus)]
    # Messages say more of their own meanings than of others'.
    topsim = elcc.analyze(corpus, "topsim", max_records=1000)["metrics"]["extended"]["topsim"]
    assert topsim["value"] > topsim["baseline"]

    greedy = run.decoding == "greedy"
    drawn = runner.sample(project, box / "first", box / "drawn", lines=30, greedy=greedy)
    assert len(elcc.read(box / "drawn")) == 30
    assert drawn.scores["success"] == pytest.approx(scores["success"], abs=0.05)
    assert json.loads((box / "drawn/run.json").read_text())["sample"]["from"] == job.fingerprint
    if variant.startswith(("blobs", "shapeworld")):
        monkeypatch.chdir(tmp_path)
        check_asking(elcc.agents(box / "first"), corpus.meanings[:200], scores)
    elif system in ("anti-efficient", "iterated-learning"):
        monkeypatch.chdir(tmp_path)
        agents, meanings = elcc.agents(box / "first"), corpus.meanings
        assert agents.say(meanings) == list(corpus)
        among = [meanings["candidates"]] if "candidates" in meanings else []
        heard = agents.hear(list(corpus), *among)
        answers = (
            (heard["choice"], meanings["choice"]) if among else (heard["attr_0"], meanings["guess"])
        )
        np.testing.assert_array_equal(*answers)


def check_asking(agents, meanings, scores):
    """What the sender says of an image or a concept leads the receiver to it."""
    heard = agents.hear(said := agents.say(meanings))
    assert agents.play(agents)["success"] == pytest.approx(scores["success"], abs=0.05)
    if "row" in meanings:
        rows = meanings["row"].to_numpy()
        assert agents.say(rows) == said
        among = np.stack([np.roll(rows, 97), rows], axis=1)
        assert agents.hear(said, among)["choice"].mean() > 0.8
        assert set(heard) == {"row", "attr_0"}
    elif "kinds" in meanings:
        assert (np.stack(heard["kinds"]) == np.stack(meanings["kinds"])).mean() > 0.65
    else:
        assert (heard["attr_0"] == meanings["attr_0"]).mean() > 0.05  # of 100 classes
    with pytest.raises(ElccError, match=r"Rows are|concept"):
        agents.say([10**6])


@pytest.mark.parametrize(("system", "recipe", "variant"), [case[:3] for case in CASES[:-1]])
def test_the_papers_scale_traces(system, recipe, variant):
    import jax

    project = Project(ROOT)
    name = f"{system}/{variant}" if "blobs" not in variant else project.matching([system])[-1]
    fine_tuned = (system, recipe) == ("generalizations-mu-goodman", "original")
    encoder = {"encoder": project.params.images["photos"].encoder} if fine_tuned else {}
    game = game_of(name, project, recipe=recipe, scale="paper", **encoder)
    key, data = jax.random.key(0), None
    if game.settings.__struct_fields__.count("candidates"):
        data = np.zeros((2000, game.settings.components), np.float32)
    elif system == "generalizations-mu-goodman":
        table = project.module(system, "concepts").classes(30)
        data = np.zeros((30, 100, 770), np.uint8), table
        if fine_tuned:
            pixels = jax.ShapeDtypeStruct((30, 40, 257, 257, 3), np.uint8)
            data = project.recipe_module(system, recipe, "system").Stock(
                pixels, table, pixels, [table]
            )
    begun = jax.eval_shape(game.begin, key)
    *updated, curves = jax.eval_shape(game.update, *begun, key, 0.5, data)
    assert jax.tree.map(np.shape, tuple(updated)) == jax.tree.map(np.shape, begun)
    assert "success" in curves


def test_a_stop_rule_ends_each_seed_by_itself(lewis):
    lewis.replace("ecs/lewis/system.py", "self.settings), None", "self.settings), 0")
    lewis.replace("ecs/lewis/system.py", "rate), carry, curves", "rate), carry + 1, curves")
    rule = "\n    def has_finished(self, n):\n        return n == 20 + 100 * self.settings.seed\n"
    lewis.append("ecs/lewis/system.py", rule)
    lewis.elcc("train", "lewis", "4-states", "--seeds", "4", "--out", "runs")
    updates = [documents.read_curves(lewis / f"runs/seed-{n}")["update"] for n in range(4)]
    assert updates[0] == [6, 12, 18, 20]
    assert [points[-1] for points in updates] == [20, 120, 220, 300]
    taken = [snapshots.read(lewis / f"runs/seed-{n}", Channel()) for n in (0, 3)]
    assert [snapshot.update for snapshot in taken[0]] == [0, 1, 3, 11, 20]
    assert [snapshot.update for snapshot in taken[1]][-3:] == [141, 211, 300]
    assert taken[1][0].scores["success"] < 0.4 < 0.7 < taken[1][-1].scores["success"]


@pytest.mark.parametrize(
    ("variant", "scores", "expected"),
    [
        ("rlupus/9-player.run-0", (0.43, 0.03, 0.03), ["unsolved"]),
        ("rlupus/9-player.run-0", (0.86, 0.03, 0.03), []),
        ("babyai-sr/GoToObj", (1, 1, 0.2, {"steps": 22, "steps_scrambled": 23}), ["dead_channel"]),
        ("babyai-sr/GoToObj", (1, 1, 0.2, {"steps": 12, "steps_scrambled": 23}), []),
        (
            "egg-reconstruction/8-attr_8-val_10-vocab_10-len",
            (0, 0, 0, {"attribute_acc": 0.4, "attribute_acc_scrambled": 0.125}),
            ["unsolved"],
        ),
    ],
)
def test_each_game_is_judged_by_the_score_that_shows_its_learning(variant, scores, expected):
    game, names = game_of(variant), ("success", "success_scrambled", "chance")
    scores = dict(zip(names, scores, strict=False)) | dict(*scores[3:], steps_chance=57)
    flags = verdict.flags(scores, game.progress(scores), game.solved_at)
    assert [flag for flag in flags if flags[flag]] == expected
