"""Proximal policy optimisation: advantages, the clipped loss and the passes over a rollout."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import noise
from elcc.engine.learner import Agents, Learner
from elcc.settings import PPOSettings
from elcc.support.errors import ElccError


class Experience(NamedTuple):
    """What was known of each decision when the rollout ended. All have one shape."""

    log_probability: Array
    advantage: Array
    target: Array  # for the critic
    counted: Array  # 0 for padding, where nobody decided anything


def advantages(
    rewards: Array,
    values: Array,
    last_value: Array,
    ended: Array,
    discount: float | Array,
    gae_lambda: float | Array,
) -> Array:
    """Generalised advantage estimates. Time is the first axis; `ended` marks last steps."""
    going = discount * (1.0 - ended)
    errors = rewards + going * jnp.concatenate([values[1:], last_value[None]]) - values

    def earlier(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        advantage = step[0] + gae_lambda * step[1] * later
        return advantage, advantage

    going = jnp.broadcast_to(going, errors.shape)
    return jax.lax.scan(earlier, jnp.zeros_like(last_value), (errors, going), reverse=True)[1]


def loss(
    settings: PPOSettings,
    experience: Experience,
    log_probability: Array,
    value: Array,
    bonus: Array | float,
    value_clip: float | None = None,
) -> Array:
    """The mean clipped loss, less a `bonus` per decision such as weighted entropy."""
    weights = experience.counted / jnp.maximum(experience.counted.sum(), 1)
    advantage = experience.advantage
    if settings.standardise_advantages:
        advantage -= (weights * advantage).sum()
        advantage /= jnp.sqrt((weights * advantage**2).sum()) + 1e-8
    # The cap keeps the ratio of a long message finite.
    ratio = jnp.exp(jnp.minimum(log_probability - experience.log_probability, 20))
    clipped = jnp.clip(ratio, 1 - settings.ratio_clip, 1 + settings.ratio_clip)
    gain = jnp.minimum(ratio * advantage, clipped * advantage)
    error = (value - experience.target) ** 2
    if value_clip is not None:
        before = experience.target - experience.advantage
        near = before + jnp.clip(value - before, -value_clip, value_clip)
        error = jnp.maximum(error, (near - experience.target) ** 2)
    return (weights * (settings.value_weight * error - gain - bonus)).sum()


def optimise(
    learner: Learner[Agents],
    objective: Callable[[Agents, Any, Array], Any],
    rollout: Any,
    key: Array,
    settings: PPOSettings,
    rate: Array,
    keep: Callable[[Agents, Any], Agents] | None = None,
) -> Learner[Agents]:
    """Descend `objective(agents, minibatch, key)` over shuffled rows of the rollout's arrays.

    With `keep`, the objective also gives something to be put into the agents after each step.
    """

    def step(learner: Learner[Agents], minibatch: Any, key: Array) -> Learner[Agents]:
        found = jax.grad(objective, has_aux=keep is not None)(learner.agents, minibatch, key)
        if keep is None:
            return learner.improved(found, settings, rate)
        learner = learner.improved(found[0], settings, rate)
        return Learner(keep(learner.agents, found[1]), learner.moments)

    passes = settings.epochs * settings.minibatches
    if passes == 1:
        return step(learner, rollout, key)
    rows = len(jax.tree.leaves(rollout)[0])
    size = rows // settings.minibatches
    if not size:
        raise ElccError(
            f"minibatches is {settings.minibatches:,}, and its limit is the {rows:,} rows "
            "of a rollout."
        )
    keys = jax.random.split(key, passes + 1)
    order = noise.permutation(keys[0], (settings.epochs, rows))[:, : size * settings.minibatches]

    def descend(learner: Learner[Agents], inputs: tuple[Array, Array]) -> tuple[Learner, None]:
        minibatch = jax.tree.map(lambda column: column[inputs[0]], rollout)
        return step(learner, minibatch, inputs[1]), None

    return jax.lax.scan(descend, learner, (order.reshape(passes, size), keys[1:]))[0]
