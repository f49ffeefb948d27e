"""Upstream's two recurrent agents, each with an Adam of its own."""

import jax
from jax import Array

from elcc.engine.learner import Learner
from elcc.engine.system import Curves

from ..game import Guidance
from ..play import Table
from . import training
from .agents import Agent, Agents
from .settings import Settings


class Game(Guidance):
    settings: Settings

    def begin(self, key: Array) -> tuple[Learner, Table]:
        settings, keys = self.settings, jax.random.split(key, 3)
        agents = Agents(Agent(settings, True, keys[0]), Agent(settings, False, keys[1]))
        moments = tuple(Learner.of(a, settings).moments for a in (agents.sender, agents.receiver))
        return Learner(agents, moments), training.begin(settings, agents, keys[2])

    def update(
        self, learner: Learner, carry: Table, key: Array, progress: Array, data: None
    ) -> tuple[Learner, Table, Curves]:
        return training.update(self.settings, learner, carry, key, progress)
