"""Items that training never shows."""

import itertools
from types import SimpleNamespace

import jax
import numpy as np
import pytest
from conftest import game_of
from scipy import stats

import elcc
from elcc.engine import loop
from elcc.engine.split import Split
from elcc.engine.system import aimless

GAMES = {
    "discrimination": "egg-discrimination/4-attr_4-val_3-dist_0-seed",
    "reconstruction": "egg-reconstruction/4-attr_4-val_10-vocab_10-len",
}
SMALL = {"attributes": 3, "values": 3, "length": 2, "sender_width": 8, "receiver_width": 8}
KEY = jax.random.key(0)


def split_of(attributes, values, held_out, seed=0):
    return Split(
        SimpleNamespace(attributes=attributes, values=values, held_out=held_out, seed=seed)
    )


def as_set(items):
    return set(map(tuple, np.reshape(items, (-1, np.shape(items)[-1])).tolist()))


@pytest.mark.parametrize(
    ("attributes", "values", "share", "count"),
    [(1, 5, 0.4, 2), (2, 4, 0.2, 3), (2, 100, 0.1, 1000), (3, 7, 0.9, 309), (3, 50, 0.3, 37500)],
)
def test_the_share_is_exact_and_each_part_is_drawn_evenly(attributes, values, share, count):
    split = split_of(attributes, values, share)
    items = jax.numpy.array([*itertools.product(range(values), repeat=attributes)])
    marks = np.array(split.is_held_out(items))
    assert marks.sum() == count
    assert (marks != split_of(attributes, values, share, seed=1).is_held_out(items)).any()
    uniform = jax.random.randint(KEY, (400_000, attributes), 0, values)
    for part in (False, True):
        drawn = np.array(split.moved(uniform, jax.random.key(1), part))
        counts = np.bincount(np.ravel_multi_index(drawn.T, [values] * attributes), None, len(items))
        assert not counts[marks != part].any()
        assert stats.chisquare(counts[marks == part]).pvalue > 0.001


@pytest.mark.parametrize(("attributes", "values"), [(2, 100), (8, 8), (40, 10)])
def test_no_value_is_held_out_more_than_chance_allows(attributes, values):
    split = split_of(attributes, values, 0.2)
    items = jax.random.randint(KEY, (10_000, attributes), 0, values)
    marks = np.array(split.is_held_out(items))
    assert marks.mean() == pytest.approx(0.2, abs=0.015)
    for column in np.array(items).T:
        assert (np.bincount(column, marks) / np.bincount(column)).max() < 0.45
    assert not split.is_held_out(split.moved(items, KEY, False)).any()


@pytest.mark.parametrize("recipe", ["original", "tuned"])
@pytest.mark.parametrize("name", GAMES)
def test_training_shows_neither_agent_a_held_out_item(name, recipe, tmp_path):
    """Whatever either agent is shown, as a target or a distractor, passes through `seen`."""
    sizes = {"batch": 32, "updates": 12, "snapshots": 0, "lines": 1000, "optimiser": "adam"}
    sizes |= {"training_games": 384} if recipe == "original" else {}
    plain, shown = game_of(GAMES[name], recipe=recipe, held_out=0.3, **SMALL, **sizes), set()

    class Watched(type(plain)):
        def seen(self, items):
            jax.debug.callback(lambda some: shown.update(as_set(some)), items)
            return super().seen(items)

    [trained] = loop.train([Watched(plain.settings)], None, tmp_path / "c", lambda *_: None)
    jax.effects_barrier()
    [lines] = plain.corpus(trained.agents, KEY, None, None, True)
    items = np.column_stack([lines.meanings[f"attr_{n}"] for n in range(3)])
    held_out, seen = (as_set(items[lines.meanings["held_out"] == mark]) for mark in (True, False))
    assert (len(held_out), len(seen)) == (8, 19)
    assert shown == seen

    scores = plain.evaluate(trained.agents, KEY, None, True)
    own = plain.scores_of(lines.meanings)
    assert own.keys() == {"success", "success_held_out"}
    assert own == pytest.approx({key: scores[key] for key in own}, abs=0.08)


def test_a_receiver_that_knows_only_the_seen_items_fails_the_others():
    plain = game_of(GAMES["reconstruction"], recipe="tuned", held_out=0.3, **SMALL)

    class Rote(type(plain)):
        def answer(self, agents, summary, items, key):
            return {"success": ~Split(self.settings).is_held_out(items)}

    scores = Rote(plain.settings).evaluate(aimless(loop.untrained(plain)), KEY, None, True)
    assert (scores["success"], scores["success_held_out"]) == (1, 0)


@pytest.mark.parametrize(
    ("name", "share", "message"),
    [
        ("reconstruction", 0.01, "at least 1/27"),
        ("reconstruction", 0.99, "at least 2 items"),
        ("discrimination", 0.9, "at least 4 items"),
        ("discrimination", 1, "held_out"),
    ],
)
@pytest.mark.parametrize("recipe", ["original", "tuned"])
def test_a_share_that_leaves_a_part_too_small_is_refused(name, share, message, recipe):
    with pytest.raises(elcc.ElccError, match=message):
        game_of(GAMES[name], recipe=recipe, held_out=share, **SMALL)
