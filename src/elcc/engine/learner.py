"""Agents together with their optimiser."""

from typing import Any, Generic, TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
import optax
from jax import Array

from elcc.settings import Settings

Agents = TypeVar("Agents")


class Learner(eqx.Module, Generic[Agents]):
    agents: Agents
    moments: Any

    @staticmethod
    def of(agents: Agents, settings: Settings) -> "Learner[Agents]":
        return Learner(agents, _optimiser(settings).init(agents))

    @staticmethod
    def joined(**parts: "Learner") -> "Learner":
        """Agents by name, each with an optimiser of its own. `part` gives one back."""
        agents = {name: part.agents for name, part in parts.items()}
        return Learner(agents, {name: part.moments for name, part in parts.items()})

    def part(self: "Learner[dict]", name: str) -> "Learner":
        return Learner(self.agents[name], self.moments[name])

    def improved(self, gradients: Agents, settings: Settings, rate: Array) -> "Learner[Agents]":
        """One optimiser step at the learning rate `rate`."""
        direction, moments = _optimiser(settings).update(gradients, self.moments, self.agents)
        agents = jax.tree.map(lambda weight, step: weight - rate * step, self.agents, direction)
        return Learner(agents, moments)


def scheduled_rate(settings: Settings, progress: Array) -> Array:
    """The learning rate when the share `progress` of training is done."""
    rising = progress / jnp.maximum(settings.warm_up, 1e-9)
    falling = (1 - progress) / jnp.maximum(settings.cool_down, 1e-9)
    return settings.learning_rate * jnp.minimum(1, jnp.minimum(rising, falling))


def _optimiser(settings: Settings) -> optax.GradientTransformation:
    """Gives the direction of ascent at a learning rate of 1."""
    direction = optax.scale_by_adam(b1=settings.momentum, eps=settings.epsilon)
    if settings.optimiser == "muon":
        # Orthogonalised steps, as large as Adam's, for the matrices; Adam for the rest.
        direction = optax.contrib.muon(
            learning_rate=-1.0,
            beta=settings.momentum,
            adam_b1=settings.momentum,
            eps=settings.epsilon,
            consistent_rms=0.2,
        )
    limit = settings.max_gradient_norm
    return optax.chain(
        optax.clip_by_global_norm(jnp.where(limit > 0, limit, jnp.inf)),
        direction,
        optax.add_decayed_weights(settings.weight_decay),
    )
