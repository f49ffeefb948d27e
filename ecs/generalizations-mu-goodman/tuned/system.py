"""Small GRUs on small image encoders, with a straight-through channel."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import channels, messages, noise
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.recurrent import Receiver, Sender
from elcc.engine.system import Curves
from elcc.images.embeddings import Embeddings

from .. import concepts
from ..concepts import Concepts
from ..galleries import Photographs, ShapeWorld, World
from ..game import EOS, Teaching, framed, margins
from ..shapeworld import gaze
from .settings import Settings
from .vision import FeatureEncoder, PixelEncoder


class Agents(eqx.Module):
    sender_eye: PixelEncoder | FeatureEncoder
    sender: Sender
    receiver_eye: PixelEncoder | FeatureEncoder
    receiver: Receiver
    query: Dense


class Game(Teaching):
    settings: Settings

    def world(self, images: Embeddings | None) -> World:
        if images is None:
            return ShapeWorld(self.settings.game, gaze)
        return Photographs(self.settings.examples, images.features(self.settings.components))

    def feed(self, world: World, block: int) -> tuple[Array | np.ndarray, Concepts]:
        gallery = world.training(block)
        return gallery.images, gallery.concepts

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings, keys = self.settings, jax.random.split(key, 5)
        eye = PixelEncoder if settings.images is None else FeatureEncoder
        sender = Sender(2 * settings.encoding, settings, keys[1])
        agents = Agents(
            eye(settings, keys[0]),
            sender.with_bias(EOS, -2.0),
            eye(settings, keys[2]),
            Receiver(
                settings.vocabulary, settings.receiver_embedding, settings.receiver_width, keys[3]
            ),
            Dense(settings.receiver_width, settings.encoding, keys[4], gain=0.3),
        )
        return Learner.of(agents, settings), None

    def say(self, agents: Agents, examples: Array, key: Array, emit: channels.Emit) -> Array:
        return agents.sender(examples.mean(2).reshape(len(examples), -1), key, emit).symbols

    def paired(self, sender: Agents, receiver: Agents) -> Agents:
        return eqx.tree_at(
            lambda a: a.sender_eye, super().paired(sender, receiver), sender.sender_eye
        )

    def hear(self, agents: Agents, sampled: Array) -> tuple[Array, Array]:
        symbols, tokens, first_eos = framed(sampled)
        return tokens, agents.query(messages.state_at(agents.receiver(symbols), first_eos))

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: tuple
    ) -> tuple[Learner, None, Curves]:
        settings, keys, (stock, table) = self.settings, jax.random.split(key, 4), data
        # Encoding is the cost, so an update's games share one small pool of images.
        kinds = jnp.arange(len(stock))
        if settings.images is not None:
            kinds = noise.permutation(keys[0], (len(stock),))[: settings.pool_kinds]
            table = concepts.classes(len(kinds))
        pools = self.pools(stock, kinds, keys[1])
        deal = self.deal(table, pools[0].shape[1], settings.batch, keys[2])

        def objective(agents: Agents) -> tuple[Array, Curves]:
            examples = _encode(agents.sender_eye, pools[0])[deal.sender]
            _, queries = self.converse(agents, examples, keys[3], self.exploring)
            signed = margins(queries, _encode(agents.receiver_eye, pools[1])[deal.receiver])
            loss = jax.nn.softplus(-signed).mean()
            return loss, {"loss": loss, "success": (signed > 0).mean()}

        gradients, curves = jax.grad(objective, has_aux=True)(learner.agents)
        rate = scheduled_rate(settings, progress)
        return learner.improved(gradients, settings, rate), None, curves

    def encode(self, agents: Agents, images: Array | np.ndarray) -> tuple[Array, Array]:
        return _encode_by_kind(agents.sender_eye, images), _encode_by_kind(
            agents.receiver_eye, images
        )


def _encode(eye: PixelEncoder | FeatureEncoder, images: Array) -> Array:
    return eye(jax.lax.collapse(images, 0, 2)).reshape(*images.shape[:2], -1)


@jax.jit
def _encode_by_kind(eye: PixelEncoder | FeatureEncoder, images: Array) -> Array:
    return jax.lax.map(eye, images)
