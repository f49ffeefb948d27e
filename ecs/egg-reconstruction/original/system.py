"""EGG's agents. One affine map of the receiver's state gives every attribute's logits."""

from jax import Array

from elcc.engine import channels
from elcc.engine.attributes_original import Agents, GumbelAgents
from elcc.engine.cells import Linear

from ..game import Reconstruction
from .settings import Settings


class Game(GumbelAgents, Reconstruction):
    settings: Settings

    def head(self, key: Array) -> Linear:
        settings = self.settings
        return Linear(settings.receiver_width, settings.attributes * settings.values, key)

    def outputs(self, agents: Agents, states: Array) -> Array:
        return agents.head(states)

    def judge(
        self, agents: Agents, states: Array, items: Array, tasks: None
    ) -> tuple[Array, Array]:
        logits = self.logits(agents, states)
        losses = -channels.log_probability(logits, items).mean(-1)
        return losses, (logits.argmax(-1) == items).all(-1)
