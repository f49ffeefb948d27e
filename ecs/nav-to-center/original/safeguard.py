"""Going back to earlier weights when training collapses.

At a low temperature PPO prunes the lexicon to about four directions. Now and then it prunes one
more that was needed, and a symbol that is never sampled cannot return.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from elcc.engine.learner import Learner
from elcc.engine.trees import pick

WINDOW = 16  # updates whose games are judged together
SOUND, COLLAPSED = 0.99, 0.9  # success in a window


class Safeguard(NamedTuple):
    opening: Learner  # as the present window began
    sound: Learner  # as the last sound window began
    has_sound: Array
    totals: Array  # of the present window: updates, games won, games ended
    rollbacks: Array

    @staticmethod
    def of(learner: Learner) -> "Safeguard":
        return Safeguard(learner, learner, jnp.array(False), jnp.zeros(3, int), jnp.array(0))

    def after(self, learner: Learner, won: Array, ended: Array) -> tuple[Learner, "Safeguard"]:
        """The learner to go on with, given the one that an update has just made."""
        totals = self.totals + jnp.array([1, won, ended])
        over, success = totals[0] == WINDOW, totals[1] / jnp.maximum(totals[2], 1)
        passed = over & (success >= SOUND)
        fell = over & self.has_sound & (success < COLLAPSED)
        learner = pick(fell, self.sound, learner)
        opening, sound = pick(over, learner, self.opening), pick(passed, self.opening, self.sound)
        has_sound, rollbacks = self.has_sound | passed, self.rollbacks + fell
        return learner, Safeguard(opening, sound, has_sound, totals * ~over, rollbacks)
