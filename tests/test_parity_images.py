"""The image systems' `original` recipes compute what upstream's code does.

The stored outputs are those of emergent_communication_at_scale at 1d17ca7, emergent-generalization
at 35b1d97 and ec-nl at e4cf105, without dropout. Weights and gradients go by our names.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import upstream_inputs as given
from conftest import ROOT, game_of
from test_parity import CLOSE, PROJECT, assert_gradients, with_given_weights

from elcc.engine import noise

KEY = jax.random.key(0)


def stored_for(system):
    return np.load(ROOT / f"tests/parity/{system}.npz")


def untrained(game):
    return jax.eval_shape(game.begin, KEY)[0].agents


def give_noise(patch, *shape):
    """The nth place of a message draws the nth row, and dropout draws nothing."""
    draws = jax.nn.sigmoid(given.draws("noise", *shape))
    numbered = jax.random.wrap_key_data(np.arange(shape[0], dtype="u4").repeat(2).reshape(-1, 2))

    def uniform(key, wanted):
        if wanted != shape[1:]:
            return jnp.full(wanted, 0.5)
        return draws[jax.random.key_data(key)[0]]

    patch.setattr(jax.random, "split", lambda _, count=2: numbered[:count])
    patch.setattr(noise, "uniform", uniform)


def at_scale(**settings):
    sizes = {"components": 3, "sender_width": 7, "receiver_width": 9, "projection": 8}
    sizes |= {"vocabulary": 5, "length": 4, "entropy_weight": 0.1, "feature_scale": 1}
    game = game_of("ec-at-scale/photos-1x1", **sizes, **settings)
    agents = untrained(game)
    one = jax.tree.map(
        lambda leaf: jax.ShapeDtypeStruct(leaf.shape[1:], leaf.dtype),
        (agents.senders, agents.receivers, agents.senders),
    )
    weights = jax.device_put(with_given_weights(one, {}))
    return game, weights, given.draws("images", 6, 3), given.draws("noise", 4, 6, 5)


def test_ec_at_scale():
    stored = stored_for("ec-at-scale")
    game, (sender, receiver, slow), images, offsets = at_scale()
    tokens, logits, _ = sender(images, offsets)
    assert tokens.tolist() == stored["tokens"].tolist()
    assert slow(images, offsets)[0].tolist() == stored["slow_tokens"].tolist() != tokens.tolist()
    np.testing.assert_allclose(logits, stored["logits"], **CLOSE)
    scores = receiver(jax.nn.one_hot(tokens, 5), images)
    np.testing.assert_allclose(jax.nn.softmax(scores), stored["probabilities"], **CLOSE)
    learn = jax.jit(jax.value_and_grad(game.objective, has_aux=True))
    (loss, curves), gradients = learn((sender, receiver), slow, images, offsets)
    np.testing.assert_allclose(
        [loss, curves["success"]], [stored["loss"], stored["success"]], **CLOSE
    )
    assert_gradients(gradients, {}, stored)


def test_a_slow_copy_that_follows_hears_the_senders_tokens():
    _, (sender, _, slow), images, offsets = at_scale(slow_copy="follows")
    tokens, logits, _ = sender(images, offsets)
    np.testing.assert_allclose(sender.following(images, tokens), logits, **CLOSE)
    followed, spoken = slow.following(images, tokens), slow(images, offsets)[1]
    np.testing.assert_allclose(followed[0], spoken[0], **CLOSE)
    assert abs(followed[1:] - spoken[1:]).max() > 0.01


def test_yao(monkeypatch):
    stored = stored_for("corpus-transfer-yao-et-al")
    sizes = {"vocabulary": 8, "length": 4, "components": 7, "receiver_width": 7, "embedding": 3}
    game = game_of(
        "corpus-transfer-yao-et-al/photos", **sizes, temperature=0.8, dropout=0, feature_scale=1
    )
    agents = jax.device_put(with_given_weights(untrained(game), {}))
    candidates = given.draws("candidates", 6, 4, 7)
    give_noise(monkeypatch, 4, 6, 8)
    assert game.lines(agents, candidates[:, 0], KEY, False).tolist() == stored["lines"].tolist()
    guesses = game.guess(agents.receiver, *game.speak(agents, candidates[:, 0], KEY))
    np.testing.assert_allclose(game.scores(guesses, candidates), stored["scores"], **CLOSE)
    gradients, curves = jax.jit(jax.grad(game.objective, has_aux=True))(agents, candidates, KEY)
    assert curves["loss"] == pytest.approx(stored["loss"], abs=1e-4)
    assert_gradients(gradients, {}, stored)


@pytest.fixture
def double_precision():
    with jax.enable_x64():
        yield


def test_mu_and_goodman(monkeypatch, double_precision):
    """In single precision, near ties in pooling fall either way, in upstream's code too."""
    system = "generalizations-mu-goodman"
    stored = stored_for(system)
    sizes = {"vocabulary": 6, "length": 4, "examples": 2, "embedding": 3, "width": 7}
    game = game_of(
        f"{system}/shapeworld-concept", **sizes, scale="paper", temperature=0.8, dropout=0
    )
    weights = with_given_weights(untrained(game), {})
    agents = jax.tree.map(lambda weight: jnp.asarray(weight, float), weights)
    kind = PROJECT.recipe_module(system, "original", "system").Shown
    pictures = given.integers("pictures", 256, 2, 20, 64, 64, 3).astype(float)
    give_noise(monkeypatch, 4, 5, 6)
    learn = jax.jit(jax.grad(game.objective, has_aux=True))
    gradients, (curves, norms, _) = learn(agents, [kind(some, None) for some in pictures], KEY)
    np.testing.assert_allclose([*curves.values()], [stored["loss"], stored["success"]], **CLOSE)
    np.testing.assert_allclose(norms["3"].variance, stored["variance"], **CLOSE)
    assert_gradients(gradients, {}, stored)
