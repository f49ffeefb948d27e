"""The villagers' one network, which treats all seats alike."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine.layers import Dense, one_hot_blocks

from ..werewolf import LAST_DAY, Choice, View
from .settings import Settings


class Villager(eqx.Module):
    hearing: Dense  # reads what one seat said,
    seat: Dense  # and what else is known of it
    clock: Dense
    suspicion: Dense  # a seat's logit as a target, for others and for itself
    signal: Dense
    critic: Dense
    vocabulary: int = eqx.field(static=True)

    def __init__(self, settings: Settings, key: Array):
        keys, width = jax.random.split(key, 6), settings.width
        self.vocabulary = settings.vocabulary
        self.hearing = Dense(settings.length * settings.vocabulary, width, keys[0])
        self.seat = Dense(3, width, keys[5], gain=0.2)
        self.clock = Dense(LAST_DAY + 1 + 4, width, keys[1])
        self.suspicion = Dense(width, 2, keys[2], gain=0.1)
        self.signal = Dense(width, settings.length * settings.vocabulary, keys[3], gain=0.1)
        self.critic = Dense(2 * width, 1, keys[4], gain=0.1)

    def __call__(self, view: View) -> Choice:
        """All villagers see one view, so it is read once."""
        games, seats = view.alive.shape
        named = jax.nn.one_hot(view.targets, seats)
        facts = [view.alive, named.sum(1) / 2, view.targets == jnp.arange(seats)]
        time = [jax.nn.one_hot(view.day, LAST_DAY + 1), jax.nn.one_hot(view.phase, 4)]
        inputs = self.seat(jnp.stack(facts, -1)) + self.clock(jnp.concatenate(time, -1))[:, None]
        if view.signals is not None:
            inputs += self.hearing(one_hot_blocks(view.signals, self.vocabulary))
        hidden = jnp.tanh(inputs)
        living = view.alive[..., None]
        mean = (hidden * living).sum(1, keepdims=True) / living.sum(1, keepdims=True)
        suspicion = self.suspicion(hidden)
        targets = suspicion[:, None, :, 0] + jnp.eye(seats) * suspicion[:, None, :, 1]
        signals = self.signal(mean).reshape(games, 1, -1, self.vocabulary)
        value = self.critic(jnp.concatenate([hidden, jnp.broadcast_to(mean, hidden.shape)], -1))
        return Choice(targets, signals, value[..., 0])
