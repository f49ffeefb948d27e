"""Small GRUs and a straight-through channel, with a sender that keeps looking at its item."""

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, messages
from elcc.engine.attributes import EOS
from elcc.engine.attributes_tuned import Agents, TunedAgents
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves

from ..game import Reconstruction
from .settings import Settings


class Game(TunedAgents, Reconstruction):
    settings: Settings

    def head(self, key: Array) -> Dense:
        settings = self.settings
        return Dense(settings.receiver_width, settings.attributes * settings.values, key)

    def outputs(self, agents: Agents, states: Array) -> Array:
        return agents.head(states)

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: None
    ) -> tuple[Learner, None, Curves]:
        settings = self.settings
        item_key, message_key = jax.random.split(key)
        items = self.items(item_key, settings.batch)
        emit = channels.gumbel_softmax(settings.temperature, settings.hard_share)

        def objective(agents: Agents) -> tuple[Array, Curves]:
            message = agents.sender(self.seen(items), message_key, emit)
            symbols = messages.close(message.symbols, EOS)
            # The receiver answers at every position; each answer counts as far as it is the last.
            stopping = channels.stopping_weights(symbols[..., EOS])
            logits = self.logits(agents, agents.receiver(symbols))
            losses = -channels.log_probability(logits, items).mean(-1)
            loss = (stopping * losses).sum(0).mean()
            won = (jnp.argmax(logits, axis=-1) == items).all(-1)
            curves = {"loss": loss, "success": (stopping * won).sum(0).mean()}
            # A position that drops a token never gets it back, and two values then share one.
            usage = jax.nn.softmax(message.logits[..., EOS + 1 :]).mean(1)
            variety = channels.usage_entropy(usage).mean()
            loss += settings.impatience_weight * losses.mean() - settings.variety_weight * variety
            return loss, curves

        gradients, curves = jax.grad(objective, has_aux=True)(learner.agents)
        rate = scheduled_rate(settings, progress)
        return learner.improved(gradients, settings, rate), None, curves
