"""The systems that ELCC lacks: their rules, and how they are kept apart from the paper's."""

import csv

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from conftest import ROOT, game_of
from hypothesis import given
from hypothesis import strategies as st

import elcc
from elcc.collection import paper, summary
from elcc.engine.cells import LSTMCell
from elcc.engine.histories import Histories
from elcc.engine.system import aimless
from elcc.project.project import Project

PROJECT, KEY = Project(ROOT), jax.random.key(3)


def blank(game):
    """A learner of zeros, which needs no compiling, and the game's split."""
    return aimless(jax.eval_shape(game.begin, KEY)[0]), game.split(game.settings.objects)


def test_the_papers_corpora_and_tables_come_out_alone(tmp_path):
    papers, additions = PROJECT.matching(["paper"]), PROJECT.matching(["additions"])
    assert (len(papers), len(additions)) == (73, 19)
    assert sorted(papers + additions) == sorted(PROJECT.variants)
    summary.write(PROJECT, tmp_path)

    def systems(name):
        with (tmp_path / name).open() as file:
            return [row["system"] for row in csv.DictReader(file)]

    published = [name.split("/")[0] for name in paper.published_statistics()]
    assert sorted(systems("paper/corpora.csv")) == sorted(published)
    assert set(systems("paper/taxonomy.csv")) == set(published)
    assert (len(systems("corpora.csv")), len(systems("taxonomy.csv"))) == (92, 12)


def test_a_new_system_is_an_addition(lewis):
    assert Project(lewis.root).matching(["additions"]) == ["lewis/4-states", "lewis/8-states"]


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=12, max_size=12))
def test_shared_histories_give_the_states_of_each_game_alone(tokens):
    cell = LSTMCell(3, 4, KEY)
    gates, shared, alone = cell.gates(jnp.eye(3)), Histories.blank(cell, 12), cell.blank(12)
    for token in jnp.array(tokens).T:
        shared, alone = shared.read(cell, gates, token), cell.step(alone, gates[token])
        np.testing.assert_allclose(shared.each(shared.output), alone[0], atol=1e-6)


def test_candidates_differ_and_hold_the_target_but_no_held_out_object():
    game = game_of("iterated-learning/no-reset")
    seen, held_out = map(np.asarray, game.split(64))
    targets = np.tile(seen, 50)
    candidates, place = map(np.asarray, game.candidates(KEY, targets, held_out))
    assert (len(seen), held_out.sum(), candidates.shape) == (56, 8, (2800, 15))
    assert (candidates[np.arange(2800), place] == targets).all()
    assert all(len(set(row)) == 15 for row in candidates)
    assert set(candidates.flat) == set(seen)
    assert np.bincount(place).min() > 0.7 * 2800 / 15


def test_no_held_out_object_is_taught_to_the_next_generation():
    game = game_of("iterated-learning/reset-both", taught_pairs=2000, width=4)
    learner, split = blank(game)
    objects, _ = jax.jit(game.transmit)(learner.agents, split, KEY)
    assert set(objects.tolist()) == set(split[0].tolist())


@pytest.mark.parametrize(
    ("variant", "kept"),
    [("reset-speaker", "receiver"), ("reset-listener", "sender")],
)
def test_a_generation_replaces_only_whom_its_variant_names(variant, kept):
    brief = {"width": 4, "imitation": 1, "listening": 1, "playing": 1, "learning_rate": 1e-30}
    game = game_of(f"iterated-learning/{variant}", length=1, **brief)
    old, split = blank(game)
    new = jax.jit(game.update)(old, split, jax.random.key(4), 0.5, None)[0]
    sizes = {name: np.abs(agent.sight.weight).max() for name, agent in new.agents.items()}
    assert [name for name in sizes if sizes[name] < 1e-9] == [kept]


@pytest.mark.parametrize(
    ("reset", "ages", "speakers"),
    [("staggered", [3, 2, 1], 1), ("simultaneous", [3, 3, 3], 3)],
)
def test_listeners_leave_on_schedule_and_clear_the_speakers_optimiser(reset, ages, speakers):
    brief = {"listeners": 3, "lifetime": 3, "width": 4, "length": 1}
    game = game_of("ease-of-teaching/reset", reset=reset, **brief)
    (learner, split), update = blank(game), jax.jit(game.update)
    for key in jax.random.split(KEY):
        learner = update(learner, split, key, 0.5, None)[0]
    steps = {name: moments[1].count.tolist() for name, moments in learner.moments.items()}
    assert steps == {"receiver": ages, "sender": speakers}


def test_grounding_needs_each_question_to_name_one_attribute():
    grounding = PROJECT.module("task-and-talk", "system").grounding
    values = np.indices((4, 4, 4)).reshape(3, -1)
    questions = np.tile([2, 0], (64, 1))
    assert grounding(questions, values[[1, 2]].T, values) == 1
    assert grounding(questions, np.stack([values[1], values.sum(0) % 4], 1), values) == 0.5
    assert grounding(questions, questions, values) == 0


def test_a_message_ends_at_its_first_eos_and_items_follow_the_power_law():
    game = game_of("anti-efficient/standard", vocabulary=4, length=6, sender_width=4)
    agents = jax.jit(game.begin)(KEY)[0].agents
    pieces = [*game.corpus(agents, KEY, None, 5000, greedy=False)]
    lines = [list(line) for piece in pieces for line in piece.tokens]
    assert {len(line) for line in lines} == {1, 2, 3, 4, 5, 6}
    assert all(0 not in line[:-1] and (line[-1] == 0 or len(line) == 6) for line in lines)
    shares = np.bincount(np.concatenate([piece.meanings["attr_0"] for piece in pieces])) / 5000
    np.testing.assert_allclose(shares[[0, 1, 9]], 0.193 / np.array([1, 2, 10]), rtol=0.2)


def test_a_dialogue_is_analysed_by_utterance_or_whole(sandbox):
    brief = "--set", "updates=0", "--set", "lines=300", "--set", "snapshots=0"
    sandbox.elcc("train", "task-and-talk", "memoryless-minimal", *brief, "--out", "run")
    corpus = elcc.read(sandbox / "run")
    tokens = np.array(list(corpus))
    assert tokens[:, ::2].max() < 3 <= tokens[:, 1::2].min()
    assert corpus.utterances["speaker"].tolist() == [0, 1] * 600
    for unit, length in (("utterance", 1), ("line", 4)):
        found = elcc.analyze(corpus, "message_length", unit=unit)["metrics"]["extended"]
        assert found["message_length"]["value"] == length
