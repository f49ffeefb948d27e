"""The agents that the `tuned` recipes of games about attribute-value items share."""

import abc

import equinox as eqx
import jax
from jax import Array

from elcc.engine import channels, messages
from elcc.engine.attributes import EOS, AttributeGame
from elcc.engine.layers import Dense, one_hot_blocks
from elcc.engine.learner import Learner
from elcc.engine.recurrent import Receiver, Sender


class Agents(eqx.Module):
    sender: Sender
    receiver: Receiver
    head: Dense  # the receiver's link between its summary of a message and items


class TunedAgents(AttributeGame):
    @abc.abstractmethod
    def head(self, key: Array) -> Dense: ...

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings, keys = self.settings, jax.random.split(key, 3)
        sender = Sender(settings.attributes * settings.values, settings, keys[0])
        agents = Agents(
            sender.with_bias(EOS, settings.eos_bias),
            Receiver(
                settings.vocabulary, settings.receiver_embedding, settings.receiver_width, keys[1]
            ),
            self.head(keys[2]),
        )
        return Learner.of(agents, settings), None

    def say(self, agents: Agents, items: Array, key: Array, greedy: bool) -> Array:
        return agents.sender(self.seen(items), key, channels.discrete(greedy)).tokens

    def seen(self, items: Array) -> Array:
        """One-hot blocks, shifted and scaled to mean 0 and variance 1."""
        values = self.settings.values
        return (one_hot_blocks(items, values) * values - 1) / (values - 1) ** 0.5

    def summary(self, agents: Agents, symbols: Array) -> Array:
        """The receiver's state after the first EoS of a one-hot message."""
        closed = messages.close(symbols, EOS)
        first_eos = channels.stopping_weights(closed[..., EOS])
        return messages.state_at(agents.receiver(closed), first_eos)
