"""REINFORCE for a sender that learns from its reward alone."""

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels
from elcc.engine.messages import Message


def sender_loss(
    message: Message, counted: Array, reward: Array, attempts: int, entropy_weight: float | Array
) -> Array:
    """The surrogate loss, over the tokens that `counted` [length, batch] marks.

    The batch holds `attempts` copies of the same observations, one after another. Several
    attempts are each other's baseline; a lone one is compared with the batch's mean.
    """
    reward = jax.lax.stop_gradient(reward).reshape(attempts, -1)
    advantage = (reward - (reward.mean(0) if attempts > 1 else reward.mean())).ravel()
    advantage /= advantage.std() + 1e-6
    log_probability = (channels.log_probability(message.logits, message.tokens) * counted).sum(0)
    entropy = (channels.entropy(message.logits) * counted).sum(0) / counted.sum(0)
    return -jnp.mean(advantage * log_probability + entropy_weight * entropy)
