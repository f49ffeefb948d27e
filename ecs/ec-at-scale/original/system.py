"""LSTM senders that learn by REINFORCE from wins alone, one random pair at a time."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from elcc.engine import channels, noise
from elcc.engine.candidates import found, target_losses
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves

from ..game import Population, Populations, Search, members
from .agents import Receiver, Sender
from .settings import Settings


class Game(Search):
    settings: Settings
    shared_settings = ("features", "components", "feature_scale")

    def view(self) -> str:
        return self.settings.features

    def begin(self, key: Array) -> tuple[Learner, Sender]:
        """The carry is the senders' slow copies, which start from weights of their own."""
        settings, keys = self.settings, jax.random.split(key, 3)

        def population(kind: Any, count: int, key: Array) -> Learner:
            one = jax.vmap(lambda key: Learner.of(kind(settings, key), settings))
            return one(jax.random.split(key, count))

        senders = population(Sender, settings.senders, keys[0])
        receivers = population(Receiver, settings.receivers, keys[1])
        return _joined(senders, receivers), population(Sender, settings.senders, keys[2]).agents

    def objective(
        self, pair: tuple[Sender, Receiver], slow: Sender, images: Array, offsets: Array
    ) -> tuple[Array, Curves]:
        settings, images = self.settings, self.settings.feature_scale * images
        tokens, logits, expected = pair[0](images, offsets)
        scores = pair[1](jax.nn.one_hot(tokens, settings.vocabulary), images)
        receiver_loss, reward = target_losses(scores).mean(), found(scores).astype(float)
        advantage = jax.lax.stop_gradient(reward - expected)
        speaks = settings.slow_copy == "speaks"
        slow_logits = slow(images, offsets)[1] if speaks else slow.following(images, tokens)
        own, others = jax.nn.log_softmax(logits), jax.nn.log_softmax(slow_logits)
        entropy = channels.entropy(logits)
        sender_loss = (
            -advantage * channels.log_probability(logits, tokens)
            + (reward - expected) ** 2
            - settings.entropy_weight * entropy
            + settings.stability_weight * (jnp.exp(own) * (own - others)).sum(-1)
        )
        curves = {"loss": receiver_loss, "success": reward.mean(), "token_entropy": entropy.mean()}
        return receiver_loss + sender_loss.mean(), curves

    def update(
        self, learner: Learner, carry: Sender, key: Array, progress: Array, data: Array
    ) -> tuple[Learner, Sender, Curves]:
        settings = self.settings
        keys = jax.random.split(key, (settings.pairs or settings.senders) + 1)
        images, rate = self.draw_candidates(data, keys[0]), scheduled_rate(settings, progress)
        sender_rate = rate * settings.sender_learning_rate / settings.learning_rate

        def train_pair(everyone: tuple, key: Array) -> tuple[tuple, Curves]:
            keys = jax.random.split(key, 3)
            speaker = noise.integers(keys[0], (), settings.senders)
            listener = noise.integers(keys[1], (), settings.receivers)
            numbers = speaker, listener, speaker
            sender, receiver, slow = map(members, everyone, numbers)
            gradients, curves = jax.grad(self.objective, has_aux=True)(
                (sender.agents, receiver.agents), slow, images, self._noise(keys[2], len(images))
            )
            sender = sender.improved(gradients[0], settings, sender_rate)
            receiver = receiver.improved(gradients[1], settings, rate)
            slow = jax.tree.map(
                lambda old, new: new + settings.slow_decay * (old - new), slow, sender.agents
            )
            return tuple(map(_replaced, everyone, numbers, (sender, receiver, slow))), curves

        sides = map(Learner, (learner.agents.senders, learner.agents.receivers), learner.moments)
        (senders, receivers, carry), curves = jax.lax.scan(train_pair, (*sides, carry), keys[1:])
        return _joined(senders, receivers), carry, jax.tree.map(jnp.mean, curves)

    def _noise(self, key: Array, games: int) -> Array:
        return noise.gumbel(key, (self.settings.length, games, self.settings.vocabulary))

    def say(
        self, agents: Populations, sender: ArrayLike, images: Array, key: Array, greedy: bool
    ) -> Array:
        offsets = (not greedy) * self._noise(key, len(images))
        return members(agents.senders, sender)(self.settings.feature_scale * images, offsets)[0]

    def fits(self, receiver: Receiver, symbols: Array, images: Array) -> Array:
        return receiver(symbols, self.settings.feature_scale * images)


def _joined(senders: Learner, receivers: Learner) -> Learner:
    agents = Populations(senders.agents, receivers.agents)
    return Learner(agents, (senders.moments, receivers.moments))


def _replaced(population: Population, number: Array, member: Population) -> Population:
    put = functools.partial(jax.lax.dynamic_update_index_in_dim, index=number, axis=0)
    return jax.tree.map(put, population, member)
