"""Small GRUs on principal components, with a partly straight-through channel."""

import equinox as eqx
import jax
from jax import Array

from elcc.engine import channels
from elcc.engine.candidates import found, target_losses
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.recurrent import Receiver, Sender
from elcc.engine.system import Curves

from ..game import Description, last_state
from .settings import Settings


class Agents(eqx.Module):
    sender: Sender
    receiver: Receiver
    guess: Dense


class Game(Description):
    settings: Settings

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings, keys = self.settings, jax.random.split(key, 3)
        agents = Agents(
            Sender(settings.components, settings, keys[0]),
            Receiver(
                settings.vocabulary, settings.receiver_embedding, settings.receiver_width, keys[1]
            ),
            Dense(settings.receiver_width, settings.components, keys[2]),
        )
        return Learner.of(agents, settings), None

    def say(self, agents: Agents, images: Array, key: Array, greedy: bool) -> Array:
        return agents.sender(images, key, channels.discrete(greedy), self.bans()).tokens

    def hear(self, agents: Agents, tokens: Array) -> Array:
        return _guess(agents, jax.nn.one_hot(tokens, self.settings.vocabulary), tokens)

    def scores(self, guesses: Array, candidates: Array) -> Array:
        """Minus half the squared gap, less a term that is the same for all candidates."""
        return self.settings.sharpness * (guesses @ candidates.T - (candidates**2).sum(-1) / 2)

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: Array
    ) -> tuple[Learner, None, Curves]:
        settings, keys = self.settings, jax.random.split(key)
        candidates = self.draw_candidates(data, keys[0])
        emit = channels.gumbel_softmax(settings.temperature, settings.hard_share)

        def objective(agents: Agents) -> tuple[Array, Curves]:
            message = agents.sender(candidates[: settings.batch], keys[1], emit, self.bans())
            scores = self.scores(_guess(agents, message.symbols, message.tokens), candidates)
            loss = target_losses(scores).mean()
            return loss, {"loss": loss, "success": found(scores).mean()}

        gradients, curves = jax.grad(objective, has_aux=True)(learner.agents)
        rate = scheduled_rate(settings, progress)
        return learner.improved(gradients, settings, rate), None, curves


def _guess(agents: Agents, symbols: Array, tokens: Array) -> Array:
    return agents.guess(last_state(agents.receiver(symbols), tokens))
