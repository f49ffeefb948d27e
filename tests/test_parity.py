"""The `original` recipes compute what upstream's code does, given the same weights and noise.

The stored outputs are those of EGG at 54eb11c and of babyai_sr at 27fba5f, under PyTorch 2.13.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import upstream_inputs as given
from conftest import ROOT, game_of

from elcc.engine import channels, noise, ppo
from elcc.project.project import Project

PROJECT = Project(ROOT)
CLOSE = {"rtol": 1e-4, "atol": 1e-4}


def upstream_name(path, renames):
    name = jax.tree_util.keystr(path, simple=True, separator=".")
    for ours, theirs in renames.items():
        name = name.replace(ours, theirs)
    return name


def as_upstream(name, array, tables=()):
    """PyTorch's matrices are [outputs, inputs], and its kernels [outputs, inputs, x, y]."""
    if array.ndim == 2 and "conv" in name:
        size = 2 if name.startswith("image_conv.0") else 3
        return array.reshape(size, size, -1, array.shape[1]).transpose(3, 2, 0, 1)
    is_table = name.startswith("word") or name.endswith(tables)  # with a row for each token
    return array if is_table else array.T


def with_given_weights(shapes, renames, tables=()):
    def fill(path, leaf):
        name = upstream_name(path, renames)
        if name.endswith(("mean", "variance")):
            return np.full(leaf.shape, name.endswith("variance"), "f4")
        places = as_upstream(name, np.arange(leaf.size).reshape(leaf.shape), tables)
        flat = np.empty(leaf.size, "f4")
        flat[places] = given.weight(name, *places.shape)
        return flat.reshape(leaf.shape)

    return jax.tree.map_with_path(fill, shapes)


def assert_gradients(gradients, renames, stored, tables=()):
    compared = set()
    for path, gradient in jax.tree.leaves_with_path(jax.device_get(gradients)):
        name = upstream_name(path, renames)
        if name.endswith(("mean", "variance")):
            assert not gradient.any()
            continue
        found = given.sketch(name, as_upstream(name, gradient, tables))
        scale = abs(stored[name]).max()
        np.testing.assert_allclose(found, stored[name], atol=1e-4 * max(scale, 1), err_msg=name)
        compared.add(name)
    assert compared == {name for name in stored if "." in name}


def cell_names(suffix=""):
    return {
        f"{ours}.{part}": f"{part}_{theirs}{suffix}"
        for ours, theirs in (("gates", "ih"), ("recurrence", "hh"))
        for part in ("weight", "bias")
    }


@pytest.mark.parametrize(
    ("variant", "head"),
    [
        ("egg-discrimination/4-attr_4-val_3-dist_0-seed", "fc1"),
        ("egg-reconstruction/4-attr_4-val_10-vocab_10-len", "output"),
    ],
)
def test_egg(variant, head):
    stored = np.load(ROOT / f"tests/parity/{variant.split('/')[0]}.npz")
    sizes = {"attributes": 3, "vocabulary": 5, "length": 4, "sender_width": 7, "receiver_width": 9}
    game = game_of(variant, **sizes, sender_embedding=3, receiver_embedding=6)
    renames = cell_names() | {"start": "sos_embedding", "opening": "agent.fc1"}
    renames |= {"sender.output": "sender.hidden_to_output", "head": f"receiver.agent.{head}"}
    agents = with_given_weights(jax.eval_shape(game.begin, jax.random.key(0))[0].agents, renames)
    items, target = given.integers("items", 4, 6, 3), given.integers("target", 3, 6)
    candidates = given.integers("candidates", 4, 6, 3, 3)
    candidates[np.arange(6), target] = items
    tasks = (candidates, target) if head == "fc1" else None
    uniform = jax.nn.sigmoid(given.draws("noise", 4, 6, 5))

    def emit(draws, logits):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(noise, "uniform", lambda *_: draws)
            return channels.gumbel_softmax(0.8)(None, logits)

    @jax.jit
    def outputs(agents):
        message = agents.sender(game.seen(items), uniform, emit)
        states, _ = agents.receiver(message.symbols)
        answers = game.rate(agents, states, candidates) if tasks else game.outputs(agents, states)
        learned = jax.grad(game.objective, has_aux=True)(agents, items, tasks, uniform, emit)
        return message.logits, answers, game.say(agents, items, jax.random.key(0), True), *learned

    logits, answers, greedy, gradients, curves = outputs(agents)
    np.testing.assert_allclose(logits, stored["logits"], **CLOSE)
    np.testing.assert_allclose(answers.swapaxes(0, 1), stored["answers"], **CLOSE)
    np.testing.assert_allclose([*curves.values()], [stored["loss"], stored["acc"]], **CLOSE)
    assert greedy.T.tolist() == stored["greedy"][:, :-1].tolist()
    assert_gradients(gradients, renames, stored)


def babyai_names():
    blocks = [f"FiLM_Controler_{n}" for n in (0, 0, 1, 1)]
    convolutions = ["image_conv.0", "image_conv.4"]
    convolutions += [f"{block}.conv{n % 2 + 1}" for n, block in enumerate(blocks)]
    norms = ["image_conv.1", "image_conv.5", *(c.replace(".conv", ".bn") for c in convolutions[2:])]
    names = {f"sight.convolutions.{n}": name for n, name in enumerate(convolutions)}
    names |= {f"norms.{n}": name for n, name in enumerate(norms)}
    names |= {"sight.films.": "FiLM_Controler_", "scale": "weight", "shift": "bias"}
    names |= {f"memory.{ours}": f"memory_rnn.{theirs}" for ours, theirs in cell_names().items()}
    names |= cell_names("_l0") | {"sight.words": "word_embedding.weight"}
    names |= {"sight.reader": "instr_rnn", "listener": "encoder.lstm"}
    return names | {"policy.cell": "decoder.lstm", "critic.hidden": "critic.0"}


@pytest.mark.parametrize("who", ["sender", "receiver"])
def test_babyai(who):
    stored = np.load(ROOT / f"tests/parity/babyai-sr-{who}.npz")
    sizes = {"features": 10, "memory_width": 12, "message_width": 5, "length": 3, "vocabulary": 4}
    game = game_of("babyai-sr/GoToObjLocked", scale="paper", **sizes)
    training = PROJECT.module("babyai-sr", "original.training")
    renames = babyai_names() | {"critic.output": "critic.2", "policy.hidden": "actor.0"}
    renames["policy.output"] = "decoder.linear" if who == "sender" else "actor.2"
    shapes = getattr(jax.eval_shape(game.begin, jax.random.key(0))[0].agents, who)
    agent, message = with_given_weights(shapes, renames), given.integers("message", 4, 6, 3)
    view, mission, choice = given.integers(who, 8, 6, 9, 9, 3), None, message
    if who == "receiver":
        view = np.pad(given.integers(who, 8, 6, 1, 2, 3), ((0, 0), (3, 3), (5, 0), (0, 0)))
        parts = 5 + given.integers("kind", 3, 6), given.integers("colour", 6, 6)
        mission = np.stack([*parts, given.integers("twins", 2, 6)], axis=1)
        choice = given.integers("action", 7, 6)
    state, advantage = (
        tuple(np.split(given.draws("memory", 6, 24), 2, 1)),
        given.draws("advantage", 6),
    )
    target = stored["old_value"] + advantage
    experience = ppo.Experience(stored["old_log_probability"], advantage, target, np.ones(6, "f4"))
    turns = training.Turns(np.zeros(6, bool), mission, message, view, choice, experience)
    turns = jax.tree.map(lambda column: jnp.asarray(column)[:, None], turns)

    @jax.jit
    def outputs(agent):
        (loss, norms), gradients = jax.value_and_grad(training.objective, 1, has_aux=True)(
            game.settings, agent, state, turns, 0.01
        )
        agent = training.with_statistics(agent, norms)
        return (
            loss,
            gradients,
            agent.decide(game.settings, view, agent.condition(mission, message), state),
        )

    loss, gradients, decision = outputs(agent)
    np.testing.assert_allclose(loss, stored["loss"], **CLOSE)
    assert_gradients(gradients, renames, stored)
    np.testing.assert_allclose(jax.nn.log_softmax(decision.logits), stored["logits"], **CLOSE)
    np.testing.assert_allclose(decision.value, stored["value"], **CLOSE)
    np.testing.assert_allclose(np.hstack(decision.memory), stored["memory"], **CLOSE)


def test_werewolfs_loss_against_one_worked_out_villager_by_villager():
    """Upstream needs TensorFlow 1, so this follows its description in plain loops."""
    game = game_of("rlupus/9-player.run-0", scale="paper", width=8)
    werewolf, key = PROJECT.module("rlupus", "werewolf"), jax.random.key(0)
    villager = with_given_weights(jax.eval_shape(game.begin, key)[0].agents, {})
    assert villager.first.weight.shape == (122, 8)
    village, rounds = jax.device_get(
        jax.jit(lambda: werewolf.play(game.settings, villager, key, 40))()
    )

    def decide(turn, day, n, seat, allowed):
        view = jax.tree.map(lambda a: a[day, n], turn.view)
        signals = -np.ones(81) if view.signals is None else view.signals.ravel()
        hot = np.eye(9)[seat], np.eye(10)[view.day], np.eye(4)[view.phase]
        hidden = np.concatenate([*hot, signals, view.alive, view.targets])
        for layer in (villager.first, villager.second):
            hidden = np.tanh(hidden @ layer.weight + layer.bias)
        odds = np.exp(hidden @ villager.policy.weight + villager.policy.bias).reshape(10, 9)
        odds[0] *= allowed
        odds /= odds.sum(1, keepdims=True)
        chosen = odds[np.arange(10), [turn.targets[day, n, seat], *turn.signals[day, n, seat]]]
        value = (hidden @ villager.critic.weight + villager.critic.bias)[0]
        return np.log(chosen).sum(), -(odds * np.log(odds + 1e-30)).sum(), value

    losses, won = [], werewolf.villagers_won(village)
    for n, seat in zip(*np.nonzero(~village.wolf), strict=True):
        steps = []
        for day in range(4):
            for name in ("night_talk", "day_talk", "day_vote"):
                if (turn := getattr(rounds, name)).acted[day, n, seat]:
                    allowed = turn.view.alive[day, n] & ~(village.wolf[n] & (name == "night_talk"))
                    fate = rounds.night_kill if name == "night_talk" else turn
                    reward = -5.0 * fate.died[day, n, seat]
                    reward -= (
                        name == "day_vote" and not turn.died[day, n, turn.targets[day, n, seat]]
                    )
                    steps.append([*decide(turn, day, n, seat, allowed), reward])
        steps[-1][-1] += 25 if won[n] else -25
        advantage = later = 0
        for chosen, entropy, value, reward in reversed(steps):
            advantage, later = reward + 0.998 * (later + 0.95 * advantage) - value, value
            losses.append(0.25 * advantage**2 - advantage * chosen - 0.01 * entropy)
    found = jax.jit(type(game).objective)(game, villager, village, rounds)
    assert found == pytest.approx(np.mean(losses), rel=1e-4)
