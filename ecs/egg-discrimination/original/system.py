"""EGG's agents. The receiver rates a candidate by a dot product with its own state."""

import jax.numpy as jnp
from jax import Array

from elcc.engine import channels
from elcc.engine.attributes_original import Agents, GumbelAgents
from elcc.engine.cells import Linear

from ..game import Discrimination
from .settings import Settings


class Game(GumbelAgents, Discrimination):
    settings: Settings

    def head(self, key: Array) -> Linear:
        settings = self.settings
        return Linear(settings.attributes * settings.values, settings.receiver_width, key)

    def tasks(self, key: Array, items: Array) -> tuple[Array, Array]:
        return self.candidates(key, items, self.items)

    def rate(self, agents: Agents, summary: Array, candidates: Array) -> Array:
        return jnp.einsum("...gw,gcw->...gc", summary, jnp.tanh(agents.head(self.seen(candidates))))

    def judge(
        self, agents: Agents, states: Array, items: Array, tasks: tuple[Array, Array]
    ) -> tuple[Array, Array]:
        candidates, target = tasks
        logits = self.rate(agents, states, candidates)
        return -channels.log_probability(logits, target), logits.argmax(-1) == target
