"""Small GRUs, with a sender that learns by REINFORCE."""

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, reinforce
from elcc.engine.attributes import EOS
from elcc.engine.attributes_tuned import Agents, TunedAgents
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves

from ..game import Discrimination
from .settings import Settings


class Game(TunedAgents, Discrimination):
    settings: Settings

    def head(self, key: Array) -> Dense:
        settings = self.settings
        return Dense(settings.attributes * settings.values, settings.receiver_width, key, gain=0.5)

    def rate(self, agents: Agents, summary: Array, candidates: Array) -> Array:
        return (jnp.tanh(agents.head(self.seen(candidates))) * summary[:, None]).sum(-1)

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: None
    ) -> tuple[Learner, None, Curves]:
        settings = self.settings
        item_key, rival_key, message_key = jax.random.split(key, 3)
        items = self.items(item_key, settings.batch)
        targets = jnp.tile(items, (settings.attempts, 1))
        # Each message is tried in several games, which steadies its reward at little cost.
        rivals = self.items(rival_key, settings.batch // settings.distractors, settings.distractors)
        distinct = (targets[:, None, None] != rivals).any(-1)

        def objective(agents: Agents) -> tuple[Array, Curves]:
            message = agents.sender(self.seen(targets), message_key, channels.discrete(False))
            summary = self.summary(agents, message.symbols)
            right = (summary * jnp.tanh(agents.head(self.seen(targets)))).sum(-1)
            wrong = jnp.einsum("bw,gdw->bgd", summary, jnp.tanh(agents.head(self.seen(rivals))))
            margins = jnp.where(distinct, wrong - right[:, None, None], channels.BARRED)
            losses = jax.nn.softplus(jax.nn.logsumexp(margins, axis=-1)).mean(-1)
            content = channels.before_eos(message.tokens, EOS)
            counted = jnp.concatenate([jnp.ones_like(content[:1]), content[:-1]])
            sender_loss = reinforce.sender_loss(
                message, counted, -losses, settings.attempts, settings.entropy_weight
            )
            curves = {"loss": losses.mean(), "success": (margins < 0).all(-1).mean()}
            return losses.mean() + sender_loss, curves

        gradients, curves = jax.grad(objective, has_aux=True)(learner.agents)
        rate = scheduled_rate(settings, progress)
        return learner.improved(gradients, settings, rate), None, curves
