"""The systems that ELCC lacks compute what upstream's code does, given the same weights and noise.

The stored outputs are those of lang-emerge at 0902a8f, Neural_Iterated_Learning at f8bfaad, Lazimpa
at b0ef50c and Ease-of-teaching-and-language-structure at 27151d7, under PyTorch 2.13. Gradients
are from before any clipping. Lazimpa's impatient receiver ran without its unused samples.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import upstream_inputs as given
from conftest import ROOT, game_of
from test_parity import CLOSE, PROJECT, assert_gradients, cell_names, with_given_weights

TABLES = ("inNet.weight", "imgNet.weight", ".table")  # upstream's embeddings


def stored_for(name):
    return np.load(ROOT / f"tests/parity/{name}.npz")


def shapes_of(game):
    return jax.eval_shape(game.begin, jax.random.key(0))[0].agents


def noise_for(games, *choices):
    return [given.draws(f"noise {n}", games, count) for n, count in enumerate(choices)]


def emit(draws, logits):
    """Takes its noise where the others take a key."""
    tokens = (logits + draws).argmax(-1)
    return jax.nn.one_hot(tokens, logits.shape[-1]), tokens


def games_among(objects, games, count):
    candidates = given.draws("candidates", games, objects).argsort(1)[:, :count]
    place = given.integers("place", count, games)
    return jnp.asarray(candidates[np.arange(games), place]), candidates, place


def test_ease_of_teaching():
    game = game_of("ease-of-teaching/2-listeners_staggered", width=7)
    stored = stored_for("ease-of-teaching")
    renames = cell_names("_l0") | {"sender.sight": "sender.attr2hidden"}
    renames |= {"sender.cell": "sender.speaklstm", "sender.output": "sender.hidden2vocab"}
    renames |= {".sight": ".attr2embed", ".cell": ".listenlstm", ".output": ".hidden2embed"}
    listener = jax.eval_shape(game.new_listener, jax.random.key(0)).agents
    shapes = {"sender": shapes_of(game)["sender"], "receiver0": listener, "receiver1": listener}
    draws = noise_for(70, 8, 8, 5, 5)

    def objective(each):
        both = jax.tree.map(lambda *one: jnp.stack(one), each["receiver0"], each["receiver1"])
        agents, keys = (
            {"sender": each["sender"], "receiver": both},
            (draws[:2], np.array(draws[2:])),
        )
        return game.objective(agents, games_among(32, 70, 5), keys, emit)

    learn = jax.jit(jax.value_and_grad(objective, has_aux=True))
    (loss, curves), gradients = learn(with_given_weights(shapes, renames))
    np.testing.assert_allclose(
        [loss, curves["success"]], [stored["loss"], stored["success"]], **CLOSE
    )
    assert_gradients(gradients, renames, stored)


def test_iterated_learning():
    game = game_of("iterated-learning/reset-both", width=7, softmax_over="games")
    renames = cell_names() | {
        "sender.sight": "sender.encoder.lin.0",
        "sender.cell": "sender.msg_generator.lstm",
        "sender.output": "sender.msg_generator.out",
        "receiver.sight": "receiver.predictor.data_encoder.lin.0",
        "receiver.cell": "receiver.msg_decoder.lstm",
        "receiver.output": "receiver.predictor.lin.0",
    }
    (targets, *among), draws = games_among(64, 56, 15), noise_for(56, 8, 8)

    @jax.jit
    def learn(agents):
        taught = given.integers("taught", 8, 2, 56)
        imitating = jax.grad(game.imitation_loss)(agents["sender"], targets, taught, draws, emit)
        playing = jax.value_and_grad(game.objective, has_aux=True)
        return *playing(agents, targets, among, draws, emit), {"sender": imitating}

    (loss, reward), playing, imitating = learn(with_given_weights(shapes_of(game), renames))
    stored = stored_for("iterated-learning")
    np.testing.assert_allclose([loss, reward.mean()], [stored["loss"], stored["success"]], **CLOSE)
    assert_gradients(playing, renames, stored)
    assert_gradients(imitating, renames, stored_for("iterated-learning-imitation"))


@pytest.mark.parametrize(("name", "answers"), [("memory", 5), ("memoryless", 4)])
def test_task_and_talk(name, answers):
    game = game_of(f"task-and-talk/{name}-minimal", answers=answers, embedding=3, width=5)
    renames = cell_names() | {"embedding": "inNet.weight", "sight": "imgNet.weight"}
    renames |= {"cell": "rnn", "output": "outNet", "guesser": "predictRNN", "guess": "predictNet"}
    games = [jnp.asarray(given.integers(*what, 900)) for what in (("objects", 64), ("tasks", 6))]
    inputs = *games, noise_for(900, 3, answers, 3, answers, 12, 12), emit

    @jax.jit
    def learn(agents):
        converse = PROJECT.module("task-and-talk", "agents").converse
        talk = converse(agents, game.settings.memory, *inputs)
        return talk.choices, jax.grad(game.objective)(agents, *inputs)

    choices, gradients = learn(with_given_weights(shapes_of(game), renames, TABLES))
    stored = stored_for(f"task-and-talk-{name}")
    np.testing.assert_array_equal(choices, stored["choices"])
    assert_gradients(gradients, renames, stored, TABLES)


@pytest.mark.parametrize(
    ("name", "head"), [("standard", "agent.output"), ("impatient", "hidden_to_output")]
)
def test_anti_efficient(name, head):
    sizes = {"items": 3, "vocabulary": 4, "length": 5, "sender_width": 7, "receiver_width": 9}
    sizes |= {"sender_embedding": 3, "receiver_embedding": 6, "entropy_weight": 2}
    game = game_of(f"anti-efficient/{name}", **sizes, length_cost=0.5, opening_gain=1)
    renames = {f"sender.cell.{a}": f"sender.cells.0.{b}" for a, b in cell_names().items()}
    renames |= cell_names("_l0") | {"embedding": "table", "start": "sos_embedding"}
    renames |= {"opening": "agent.fc1", "sender.output": "sender.hidden_to_output"}
    renames |= {"receiver.output": f"receiver.{head}", "receiver.cell": "receiver.encoder.cell"}
    renames["receiver.table"] = "receiver.encoder.table"
    inputs = given.integers("items", 3, 40), 0.75, np.array(noise_for(40, *[4] * 5)), emit
    learn = jax.jit(jax.value_and_grad(lambda a: game.objective(a, *inputs), has_aux=True))
    (loss, curves), gradients = learn(with_given_weights(shapes_of(game), renames, TABLES))
    stored = stored_for(f"anti-efficient-{name}")
    np.testing.assert_allclose(
        [loss, curves["length"].mean()], [stored["loss"], stored["length"]], **CLOSE
    )
    assert_gradients(gradients, renames, stored, TABLES)
