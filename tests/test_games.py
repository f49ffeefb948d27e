"""The rules of each game, and what its agents may see."""

import collections

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from conftest import ROOT, game_of

from elcc.project.project import Project

PROJECT, KEY = Project(ROOT), jax.random.key(0)
LEVELS = ["GoToObj", "GoToObjUnlocked", "GoToObjLocked", "GoToObjLocked_ambiguous"]
grid, views = (PROJECT.module("babyai-sr", name) for name in ("grid", "views"))
werewolf = PROJECT.module("rlupus", "werewolf")
layouts = jax.jit(grid.layouts, static_argnums=(0, 2))


def minigrid_twin(level, world):
    from minigrid.core.constants import IDX_TO_COLOR
    from minigrid.core.world_object import Ball, Box, Door, Key
    from minigrid.envs import EmptyEnv

    twin = EmptyEnv(size=grid.size(level), max_steps=10**6)
    twin.reset(seed=0)
    twin.grid.set(twin.width - 2, twin.height - 2, None)
    if level != "GoToObj":
        twin.grid.vert_wall(4, 0)
        twin.grid.horz_wall(0, 4)
    for kind, colour, x, y in zip(*world[:4], strict=True):
        thing = {4: Door, 5: Key, 6: Ball, 7: Box}[kind](IDX_TO_COLOR[colour])
        thing.is_locked = world.door_state == grid.LOCKED
        twin.grid.set(x, y, thing)
    twin.agent_pos, twin.agent_dir = (int(world.x), int(world.y)), int(world.heading)
    twin.gen_obs = lambda: None
    return twin


@pytest.mark.parametrize("level", LEVELS)
def test_the_grid_world_moves_as_minigrid_does(level):
    def step(world, action):
        world, _ = grid.step(level, world, action)
        return world, (
            world.x,
            world.y,
            world.heading,
            *grid.load(world),
            *grid.cell_ahead(level, world),
        )

    odds = [0.14, 0.14, 0.3, 0.15, 0.05, 0.2, 0.02]
    actions, first = np.random.default_rng(0).choice(7, (600, 30), p=odds), layouts(level, KEY, 30)
    ours = np.array(jax.lax.scan(step, first, actions)[1])
    for n in range(30):
        twin = minigrid_twin(level, jax.tree.map(lambda a, n=n: np.array(a)[..., n][()], first))
        for time, action in enumerate(actions[:, n]):
            twin.step(action)
            cells = twin.carrying, twin.grid.get(*twin.front_pos)
            seen = [part for cell in cells for part in (cell.encode() if cell else (1, 0, 0))]
            assert ours[:, time, n].tolist() == [*twin.agent_pos, twin.agent_dir, *seen]
    assert level == "GoToObj" or (ours[0] > grid.DOOR_X).any()  # some got through the door


@pytest.mark.parametrize("level", ["GoToObj", "GoToObjLocked_ambiguous"])
def test_the_senders_picture_is_minigrids_turned(level):
    worlds = layouts(level, KEY, 20)
    pictures = np.array(jax.jit(views.sender_picture, static_argnums=0)(level, worlds))
    for n, picture in enumerate(pictures):
        twin = minigrid_twin(level, jax.tree.map(lambda a, n=n: np.array(a)[..., n][()], worlds))
        cells = twin.grid.encode()
        cells[(*twin.agent_pos, 0)] += 10
        assert (picture == np.rot90(cells, -twin.agent_dir - 1)).all()


def test_layouts_keep_the_rules():
    world = layouts("GoToObj", KEY, 2000)
    assert (abs(world.thing_x - world.x) + abs(world.thing_y - world.y)).min() == 2
    level = "GoToObjLocked_ambiguous"
    world = layouts(level, KEY, 5000)
    assert set(np.unique(grid.cell_ahead(level, world).kind)) == {grid.EMPTY, grid.WALL}
    places = np.array([*(world.thing_x * 9 + world.thing_y), world.x * 9 + world.y])
    assert (np.diff(np.sort(places, axis=0), axis=0) > 0).all()
    assert world.mission_twins.mean() == pytest.approx(1 / 12, abs=0.015)
    assert grid.wanted(world)[2:].mean(1) == pytest.approx(13 / 24, abs=0.025)


def test_the_sender_cannot_see_the_mission_nor_the_receiver_far_cells():
    level = "GoToObjLocked_ambiguous"
    world, other = layouts(level, KEY, 300), layouts(level, jax.random.key(1), 300)
    mission = {name: value for name, value in other._asdict().items() if "mission" in name}
    retasked = world._replace(**mission)
    assert (views.sender_view(level, retasked) == views.sender_view(level, world)).all()
    assert (views.sender_picture(level, retasked) == views.sender_picture(level, world)).all()
    assert (views.mission(retasked) != views.mission(world)).any()
    # The receiver starts facing neither the door nor anything beyond it.
    beyond = {n: getattr(world, n).at[2:].set(getattr(other, n)[2:]) for n in world._fields[:4]}
    moved = world._replace(**beyond, door_state=0 * world.door_state)
    assert (views.receiver_view(level, moved) == views.receiver_view(level, world)).all()
    assert (views.sender_view(level, moved) != views.sender_view(level, world)).any()


def random_werewolf(players, games):
    settings = game_of(f"rlupus/{players}-player.run-0").settings

    def aimless(view):
        logits = jnp.zeros((games, players, players))
        return werewolf.Choice(logits, logits[:, None], logits[..., 0])

    def summary(key):
        village, rounds = werewolf.play(settings, aimless, key, games)
        lengths = sum(turn.acted.sum((0, 2)) for turn in rounds) * settings.length
        return werewolf.villagers_won(village), lengths

    return jax.jit(summary)(KEY)


def test_random_werewolf_has_the_known_odds_and_lengths():
    won, lengths = random_werewolf(9, 40_000)
    assert won.mean() == pytest.approx(0.031, abs=0.003)
    assert set(lengths.tolist()) == {306, 486, 558, 603}
    assert (won == (lengths == 558)).all()
    won, lengths = random_werewolf(21, 10_000)
    assert won.mean() == pytest.approx(0.116, abs=0.01)
    assert lengths.mean() == pytest.approx(7160, rel=0.01)


def test_no_villagers_view_reveals_a_role():
    """If villagers act as wolves do, nothing in their view tells living wolves from villagers."""
    settings, games = game_of("rlupus/9-player.run-0").settings, 8000
    choice = werewolf.Choice(*map(jnp.zeros, [(games, 9, 9), (games, 9, 9, 9), (games, 9)]))
    village, rounds = jax.device_get(werewolf.play(settings, lambda view: choice, KEY, games))
    assert set(werewolf.View._fields) == {"day", "phase", "alive", "signals", "targets"}
    assert rounds.day_talk.view.signals is None
    assert (rounds.day_talk.view.targets == -1).all()
    for turn, day in ((rounds.day_vote, 0), (rounds.night_talk, 1)):
        view = jax.tree.map(lambda a, day=day: a[day], turn.view)
        named = (view.targets[..., None] == np.arange(9)).sum(1)
        for fact in (view.signals.mean(-1), view.signals[..., 0] < 0, view.targets, named):
            wolves, others = (
                fact[view.alive & side].mean() for side in (village.wolf, ~village.wolf)
            )
            assert wolves == pytest.approx(others, abs=0.07)


def test_the_plane():
    plane = PROJECT.module("nav-to-center", "plane")
    starts = plane.starts(KEY, 100_000)
    assert np.ceil(np.linalg.norm(starts, axis=1) - 1).mean() == pytest.approx(5.55, abs=0.02)
    moved, reward, arrived = plane.move(jnp.array([[1.5, 0], [3, 4]]), jnp.array([[-9, 0], [9, 9]]))
    assert np.array(moved) == pytest.approx(np.array([[0.5, 0], [3 + 0.5**0.5, 4 + 0.5**0.5]]))
    assert (arrived.tolist(), reward[0]) == ([True, False], 2)
    march = np.array(starts)[:, None] + np.arange(1, 29)[:, None] * [1, 0]
    one_way = (np.linalg.norm(march, axis=-1) <= 1).any(1).mean()
    assert plane.chance() == pytest.approx(one_way, abs=0.003)


def test_candidates_differ_and_hide_the_targets_place():
    discrimination = game_of("egg-discrimination/4-attr_4-val_3-dist_0-seed")
    items = discrimination.items(jax.random.key(1), 4000)
    candidates, place = map(np.array, discrimination.candidates(KEY, items, discrimination.items))
    assert (candidates[np.arange(4000), place] == items).all()
    assert all(len(np.unique(rows, axis=0)) == 4 for rows in candidates)
    assert np.bincount(place) / 4000 == pytest.approx(0.25, abs=0.03)


def test_shapeworlds_concepts_and_games():
    concepts = PROJECT.module("generalizations-mu-goodman", "concepts")
    families = collections.Counter(formula.family for formula in concepts.formulas())
    assert sorted(families.values()) == [10, 10, 10, 12, 15, 15, 120, 120]
    seen, held_out = concepts.split(reference=False)
    assert (len(seen), len(held_out)) == (249, 63)
    assert {f.family for f in seen} == {f.family for f in held_out} == families.keys()
    assert [len(side) for side in concepts.split(reference=True)] == [24, 6]

    deal = game_of("generalizations-mu-goodman/shapeworld-concept").deal(
        concepts.table(seen), 200, 500, KEY
    )
    covers = np.array([formula.covers for formula in seen])[deal.concept]
    kinds, instances = (
        np.concatenate(pair, -1) for pair in zip(deal.sender, deal.receiver, strict=True)
    )
    assert np.take_along_axis(covers, kinds[:, 0], 1).all()
    assert not np.take_along_axis(covers, kinds[:, 1], 1).any()
    assert all(len(np.unique(images)) == 40 for images in kinds * 200 + instances)


def test_shapeworlds_figures_have_their_area_and_colour():
    shapeworld = PROJECT.module("generalizations-mu-goodman", "shapeworld")
    figures = shapeworld.figures(KEY, jnp.arange(300) % 30)
    images, (a, b) = np.array(shapeworld.render(figures)), np.array(figures.extents)
    assert images.shape == (300, 64, 64, 3)
    areas = np.array([np.pi, np.pi, 1, 1, 3**0.5 / 4])[figures.shape] * a * b
    assert images.max(-1).sum((1, 2)) / figures.rgb.max(-1) == pytest.approx(areas, rel=0.12)
    brightest = images.sum((1, 2)).argmax(-1).reshape(10, 6, 5)
    assert (brightest[:, :3] == np.array([0, 2, 1])[:, None]).all()  # red, blue and green


def test_navigation_goes_back_to_sound_weights_after_a_collapse():
    safeguard = PROJECT.module("nav-to-center", "original.safeguard")
    guard, learner, ends = safeguard.Safeguard.of(np.array(0)), np.array(0), []
    for won in (10, 100, 100, 95, 50, 100):  # of 100 games; the "weights" count updates
        for _ in range(safeguard.WINDOW):
            learner, guard = guard.after(learner + 1, won, 100)
        ends.append(int(learner) // safeguard.WINDOW)
    assert ends == [1, 2, 3, 4, 2, 3]
    assert guard.rollbacks == 1
