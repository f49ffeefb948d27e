"""A sender without memory and a small recurrent receiver, each with an optimiser of its own."""

import jax
from jax import Array

from elcc.engine.learner import Learner
from elcc.engine.system import Curves

from .. import grid
from ..game import Guidance
from . import training
from .agents import Agents, Receiver, Sender
from .settings import Settings


class Game(Guidance):
    settings: Settings

    def begin(self, key: Array) -> tuple[Learner, training.Carry]:
        settings, keys = self.settings, jax.random.split(key, 3)
        agents = Agents(Sender(settings, keys[0]), Receiver(settings, keys[1]))
        moments = tuple(Learner.of(a, settings).moments for a in (agents.sender, agents.receiver))
        return Learner(agents, moments), training.begin(settings, agents, keys[2])

    def update(
        self, learner: Learner, carry: training.Carry, key: Array, progress: Array, data: None
    ) -> tuple[Learner, training.Carry, Curves]:
        return training.update(self.settings, learner, carry, key, progress)

    def situation(self, world: grid.World) -> dict[str, Array]:
        """What the receiver needs to know, since this sender is shown only a part of the view."""
        needed = *grid.target_offset(world), world.heading, world.door_state, grid.load(world).kind
        return {f"attr_{n}": column for n, column in enumerate(needed)}
