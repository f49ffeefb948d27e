"""Sender and receiver, trained as one PPO policy through a soft Gumbel-softmax channel."""

import math
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise, ppo, trees
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves

from .. import plane
from ..game import Navigation
from .safeguard import Safeguard
from .settings import Settings


class Agents(eqx.Module):
    sender: tuple[Dense, Dense]
    receiver: tuple[Dense, Dense]
    log_deviation: Array
    critic: tuple[Dense, Dense, Dense]

    def __init__(self, settings: Settings, key: Array):
        keys = iter(jax.random.split(key, 7))

        def layer(inputs: int, outputs: int, gain: float = math.sqrt(2)) -> Dense:
            return Dense(inputs, outputs, next(keys), gain, orthogonal=True)

        width, symbols = settings.width, settings.lexicon_size
        self.sender = layer(2, width), layer(width, symbols)
        self.receiver = layer(symbols, width), layer(width, 2, gain=0.01)
        self.log_deviation = jnp.zeros(2)
        self.critic = layer(2, width), layer(width, symbols), layer(symbols, 1, gain=1.0)

    def logits(self, position: Array) -> Array:
        return self.sender[1](jnp.tanh(self.sender[0](plane.observe(position))))

    def mean_action(self, symbols: Array) -> Array:
        return self.receiver[1](jnp.tanh(self.receiver[0](symbols)))

    def value(self, position: Array) -> Array:
        first, wide, last = self.critic
        # No activation lies between the last two maps, so they are multiplied first.
        hidden = jnp.tanh(first(plane.observe(position)))
        return (hidden @ (wide.weight @ last.weight) + last(wide.bias))[..., 0]

    def log_probability(self, mean: Array, action: Array) -> Array:
        """Of a diagonal Gaussian, up to a constant."""
        deviations = (action - mean) * jnp.exp(-self.log_deviation)
        return (-0.5 * deviations**2 - self.log_deviation).sum(-1)


class Walkers(NamedTuple):
    position: Array
    steps: Array


Carry = tuple[Walkers, Safeguard | None]


class Game(Navigation):
    settings: Settings

    def begin(self, key: Array) -> tuple[Learner, Carry]:
        agent_key, start_key = jax.random.split(key)
        count = self.settings.environments
        walkers = Walkers(plane.starts(start_key, count), jnp.zeros(count, int))
        learner = Learner.of(Agents(self.settings, agent_key), self.settings)
        return learner, (walkers, Safeguard.of(learner) if self.settings.rollback else None)

    def soft_action(self, agents: Agents, position: Array, key: Array) -> Array:
        symbols, _ = channels.gumbel_softmax(self.settings.temperature)(
            key, agents.logits(position)
        )
        return agents.mean_action(symbols)

    def update(
        self, learner: Learner, carry: Carry, key: Array, progress: Array, data: None
    ) -> tuple[Learner, Carry, Curves]:
        settings, agents = self.settings, learner.agents
        shape = settings.rollout_steps, settings.environments
        keys = jax.random.split(key, settings.rollout_steps + 3)

        def walk(walkers: Walkers, inputs: tuple[Array, Array, Array]) -> tuple[Walkers, tuple]:
            symbol_key, jitter, restart = inputs
            mean = self.soft_action(agents, walkers.position, symbol_key)
            action = mean + jitter * jnp.exp(agents.log_deviation)
            moved, reward, arrived = plane.move(walkers.position, action)
            ended = arrived | (walkers.steps + 1 == plane.TIME_LIMIT)
            after = Walkers(
                jnp.where(ended[:, None], restart, moved), jnp.where(ended, 0, walkers.steps + 1)
            )
            return after, (walkers.position, mean, action, reward, arrived, ended)

        draws = keys[3:], noise.normal(keys[0], (*shape, 2)), plane.starts(keys[1], *shape)
        walkers, steps = jax.lax.scan(walk, carry[0], draws)
        position, mean, action, reward, arrived, ended = steps
        value, last_value = agents.value(position), agents.value(walkers.position)
        advantage = ppo.advantages(
            reward, value, last_value, ended, settings.discount, settings.gae_lambda
        )
        experience = ppo.Experience(
            agents.log_probability(mean, action), advantage, advantage + value, jnp.ones(shape)
        )
        rollout = trees.merged((position, action, experience))

        def objective(agents: Agents, minibatch: tuple, symbol_key: Array) -> Array:
            position, action, experience = minibatch
            # The channel's noise is drawn afresh, as upstream does, not replayed.
            mean = self.soft_action(agents, position, symbol_key)
            bonus = settings.entropy_weight * agents.log_deviation.sum()
            log_probability = agents.log_probability(mean, action)
            return ppo.loss(settings, experience, log_probability, agents.value(position), bonus)

        rate = scheduled_rate(settings, progress)
        learner = ppo.optimise(learner, objective, rollout, keys[2], settings, rate)
        success = arrived.sum() / jnp.maximum(ended.sum(), 1)
        curves, safeguard = {"success": success, "reward": reward.mean()}, carry[1]
        if safeguard is not None:
            learner, safeguard = safeguard.after(learner, arrived.sum(), ended.sum())
            curves["rollbacks"] = safeguard.rollbacks
        return learner, (walkers, safeguard), curves

    def logits(self, agents: Agents, position: Array) -> Array:
        return agents.logits(position)

    def lexicon(self, agents: Agents) -> Array:
        return agents.mean_action(jnp.eye(self.settings.lexicon_size))
