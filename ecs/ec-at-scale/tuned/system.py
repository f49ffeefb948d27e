"""Recurrent senders that learn by REINFORCE, paired at random with linear receivers."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from elcc.engine import channels, noise, reinforce
from elcc.engine.candidates import found, target_losses
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.recurrent import Sender
from elcc.engine.system import Curves

from ..game import Populations, Search, members
from .settings import Settings


class Receiver(eqx.Module):
    hearing: Dense
    sight: Dense

    def __init__(self, settings: Settings, key: Array):
        keys = jax.random.split(key)
        self.hearing = Dense(
            settings.length * settings.vocabulary, settings.receiver_width, keys[0]
        )
        self.sight = Dense(settings.components, settings.receiver_width, keys[1])

    def __call__(self, symbols: Array, candidates: Array) -> Array:
        """Cosines [game, candidate]."""
        heard = self.hearing(symbols.swapaxes(0, 1).reshape(symbols.shape[1], -1))
        return _unit(heard) @ _unit(self.sight(candidates)).T


def _unit(vectors: Array) -> Array:
    return vectors * jax.lax.rsqrt((vectors**2).sum(-1, keepdims=True) + 1e-8)


class Game(Search):
    settings: Settings

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings = self.settings
        keys = jax.random.split(key, settings.senders + settings.receivers)
        senders = jax.vmap(
            lambda k: Learner.of(Sender(settings.components, settings, k), settings)
        )(keys[: settings.senders])
        receivers = jax.vmap(lambda k: Learner.of(Receiver(settings, k), settings))(
            keys[settings.senders :]
        )
        agents = Populations(senders.agents, receivers.agents)
        return Learner(agents, (senders.moments, receivers.moments)), None

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: Array
    ) -> tuple[Learner, None, Curves]:
        settings = self.settings
        pairs = max(settings.senders, settings.receivers)
        keys = jax.random.split(key, pairs + 2)
        candidates = self.draw_candidates(data, keys[0])
        targets = jnp.tile(candidates[: settings.batch], (settings.attempts, 1))

        def objective(pair: tuple[Sender, Receiver], key: Array) -> tuple[Array, Curves]:
            message = pair[0](targets, key, channels.discrete(greedy=False))
            scores = settings.sharpness * pair[1](message.symbols, candidates)
            scores = scores.reshape(settings.attempts, settings.batch, -1)
            losses = target_losses(scores).ravel()
            counted = jnp.ones(message.tokens.shape)
            loss = losses.mean() + reinforce.sender_loss(
                message,
                counted,
                -losses,
                settings.attempts,
                settings.entropy_weight * (1 - progress),
            )
            return loss, {"loss": losses.mean(), "success": found(scores).mean()}

        # Everyone plays in every round, with a partner drawn at random.
        speakers = jnp.arange(pairs) % settings.senders
        listeners = noise.permutation(keys[1], (pairs,)) % settings.receivers
        senders, receivers = learner.agents.senders, learner.agents.receivers
        players = members(senders, speakers), members(receivers, listeners)
        gradients, curves = jax.vmap(jax.grad(objective, has_aux=True))(players, keys[2:])
        rate = scheduled_rate(settings, progress)

        def improved(population: eqx.Module, side: int, numbers: Array, count: int) -> Learner:
            """Each agent follows the mean gradient of its own games."""
            shares = jax.nn.one_hot(numbers, count) * count / pairs
            own = jax.tree.map(lambda g: jnp.tensordot(shares, g, (0, 0)), gradients[side])
            each = Learner(population, learner.moments[side])
            return jax.vmap(lambda one, gradient: one.improved(gradient, settings, rate))(each, own)

        speaking = improved(senders, 0, speakers, settings.senders)
        listening = improved(receivers, 1, listeners, settings.receivers)
        agents = Populations(speaking.agents, listening.agents)
        curves = jax.tree.map(jnp.mean, curves)
        return Learner(agents, (speaking.moments, listening.moments)), None, curves

    def say(
        self, agents: Populations, sender: ArrayLike, images: Array, key: Array, greedy: bool
    ) -> Array:
        return members(agents.senders, sender)(images, key, channels.discrete(greedy)).tokens

    def fits(self, receiver: Receiver, symbols: Array, images: Array) -> Array:
        return receiver(symbols, images)
