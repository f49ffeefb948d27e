"""The receiver picks the sender's item from among distractors. The sender learns by REINFORCE."""

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise, reinforce
from elcc.engine.attributes import EOS, Agents, AttributeGame
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves

from .settings import Settings


class Game(AttributeGame):
    settings: Settings

    def chance(self) -> float:
        return 1 / (self.settings.distractors + 1)

    def head(self, key: Array) -> Dense:
        settings = self.settings
        return Dense(settings.attributes * settings.values, settings.receiver_width, key, gain=0.5)

    def candidates(self, key: Array, items: Array) -> tuple[Array, Array]:
        """Different items [games, distractors + 1, attributes], and the target's place."""
        count = self.settings.distractors + 1
        place_key, key = jax.random.split(key)

        def repeated(rows: Array) -> Array:
            same = (rows[:, :, None] == rows[:, None]).all(-1)
            return jnp.tril(same, -1).any(-1)

        def redraw(carry: tuple[Array, Array]) -> tuple[Array, Array]:
            rows, (key, draw_key) = carry[0], jax.random.split(carry[1])
            fresh = self.items(draw_key, len(items), count)
            return jnp.where(repeated(rows)[..., None], fresh, rows), key

        copies = jnp.repeat(items[:, None], count, axis=1)
        rows, _ = jax.lax.while_loop(lambda c: repeated(c[0]).any(), redraw, (copies, key))
        place = noise.integers(place_key, (len(items),), count)
        return jax.vmap(lambda row, shift: jnp.roll(row, shift, axis=0))(rows, place), place

    def answer(self, agents: Agents, summary: Array, items: Array, key: Array) -> dict[str, Array]:
        candidates, target = self.candidates(key, items)
        logits = (jnp.tanh(agents.head(self.seen(candidates))) * summary[:, None]).sum(-1)
        choice = jnp.argmax(logits, axis=-1)
        return {
            "candidates": candidates,
            "target": target,
            "choice": choice,
            "success": choice == target,
        }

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
