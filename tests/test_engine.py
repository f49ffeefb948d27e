import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from elcc.engine import channels, noise, ppo


def test_noise_is_uniform_and_independent():
    draws = np.array([noise.uniform(jax.random.key(n), (50_000,)) for n in range(4)])
    assert 0 < draws.min() < draws.max() < 1
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.01
    shifted = [*draws, *(np.roll(draws[0], lag) for lag in (1, 2, 64))]
    assert np.abs(np.corrcoef(shifted) - np.eye(len(shifted))).max() < 0.02


def test_draws_follow_their_distribution():
    odds, key = np.array([0.5, 0, 0.2, 0.3, 0]), jax.random.key(0)
    logits = jnp.broadcast_to(jnp.log(odds), (40_000, 5))
    for draws in (noise.categorical(key, logits), noise.weighted(key, odds, 40_000)):
        shares = np.bincount(draws, minlength=5) / 40_000
        assert shares == pytest.approx(odds, abs=0.01)
        assert shares[1] == shares[4] == 0


def test_a_gradient_crosses_only_the_relaxed_channel():
    def sent(logits, emit):
        return emit(jax.random.key(0), logits)[0]

    logits, hard = jnp.zeros((3, 4)), channels.gumbel_softmax(1.0, hard_share=1.0)
    assert not jax.jacobian(sent)(logits, channels.discrete(False)).any()
    assert jax.jacobian(sent)(logits, hard).any()
    assert np.sort(sent(logits, hard)) == pytest.approx(np.array([[0, 0, 0, 1]] * 3), abs=1e-6)


def test_stopping_weights():
    assert channels.stopping_weights(jnp.array([0.5, 0.5, 1.0])).tolist() == [0.5, 0.25, 0.25]


def test_advantages_stop_at_the_end_of_an_episode():
    rewards, values, ended = jnp.array([1.0, 2, 3]), jnp.array([1.0, 1, 1]), jnp.array([0, 1, 0])
    found = ppo.advantages(rewards, values, jnp.array(4.0), ended, 0.5, 0.5)
    assert found.tolist() == [0.5 + 0.25 * 1, 1, 4]
