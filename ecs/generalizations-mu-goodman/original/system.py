"""Straight-through Gumbel-softmax between two GRUs, keeping the weights that validate best."""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import channels, noise, trees
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves
from elcc.images.embeddings import Embeddings
from elcc.images.pixels import Pixels

from .. import shapeworld
from ..concepts import Concepts
from ..galleries import Photographs, ShapeWorld, World
from ..game import Teaching, margins
from . import augmentation, vision
from .agents import Agents, Receiver, Sender
from .settings import Settings


class Best(NamedTuple):
    agents: Agents
    accuracy: Array  # in validation


class Stock(NamedTuple):
    images: Any  # [kind, instance, ...]
    concepts: Concepts
    validation_images: Any
    validation_concepts: list[Concepts]


class Shown(NamedTuple):
    """The images that an agent encodes in an update."""

    images: Array
    places: Array | None  # of each [game, 2, example] among them; None where they are in order


class Game(Teaching):
    settings: Settings
    shared_settings = ("sight", "features", "feature_scale", "image_size")

    def world(self, images: Embeddings | None) -> World:
        settings, whole = self.settings, self.settings.sight == "picture"
        if images is None:
            return ShapeWorld(settings.game, vision.as_bytes if whole else shapeworld.gaze)
        if whole:
            side = int(settings.image_size * augmentation.MARGIN)
            return Photographs(settings.examples, Pixels(images, side))
        features = images.features(settings.components, settings.features)
        return Photographs(settings.examples, features)

    def feed(self, world: World, block: int) -> Stock:
        gallery = world.training(block)
        return Stock(gallery.images, gallery.concepts, *world.validation)

    def begin(self, key: Array) -> tuple[Learner, Best]:
        settings, keys = self.settings, jax.random.split(key, 4)
        eyes = [vision.eye(settings, key) for key in keys[:2]]
        agents = Agents(Sender(settings, eyes[0], keys[2]), Receiver(settings, eyes[1], keys[3]))
        return Learner.of(agents, settings), Best(agents, jnp.zeros(()))

    def _seen(self, stored: Array, key: Array | None = None) -> Array:
        """Stored images as an eye takes them. A key asks for augmentation, where there is any."""
        settings = self.settings
        if settings.images is None:
            return stored
        if settings.sight == "embedding":
            return settings.feature_scale * stored
        if key is None:
            return augmentation.centred(stored, settings.image_size)
        return augmentation.augmented(stored, settings.image_size, key)

    @eqx.filter_jit
    def encode(self, agents: Agents, images: Array | np.ndarray) -> tuple[Array, Array]:
        def of_kind(stored: Array) -> tuple[Array, Array]:
            seen = self._seen(stored)
            return agents.sender.eye(seen, False)[0], agents.receiver.eye(seen, False)[0]

        return jax.lax.map(of_kind, images)

    def say(self, agents: Agents, examples: Array, key: Array, emit: channels.Emit) -> Array:
        prototypes = examples.mean(2).reshape(len(examples), -1)
        return agents.sender(prototypes, jax.random.split(key, self.settings.length), emit)

    def hear(self, agents: Agents, sampled: Array) -> tuple[Array, Array]:
        return agents.receiver(sampled)

    def objective(self, agents: Agents, shown: list[Shown], key: Array) -> tuple[Array, tuple]:
        settings, keys = self.settings, jax.random.split(key, 3)
        examples, sender_norms = self._dealt(agents.sender.eye, shown[0])
        judged, receiver_norms = self._dealt(agents.receiver.eye, shown[1])
        prototypes = noise.dropout(keys[0], examples.mean(2, keepdims=True), settings.dropout)
        _, queries = self.converse(agents, prototypes, keys[1], self.exploring)
        signed = margins(queries, noise.dropout(keys[2], judged, settings.dropout))
        loss = jax.nn.softplus(-signed).mean()
        return loss, ({"loss": loss, "success": (signed > 0).mean()}, sender_norms, receiver_norms)

    def _dealt(self, eye: vision.Eye, shown: Shown) -> tuple[Array, dict]:
        features, norms = eye(shown.images, True)
        if shown.places is not None:
            # A product, since the gradient of indexing is a slow scatter.
            features = jax.nn.one_hot(shown.places.ravel(), len(features)) @ features
        return features.reshape(-1, 2, self.settings.examples, features.shape[-1]), norms

    def _show(self, data: Stock, key: Array) -> list[Shown]:
        """What the sender and the receiver see in a batch of new games."""
        settings, keys = self.settings, jax.random.split(key, 3)
        if settings.pool_images:
            pools = self.pools(data.images, jnp.arange(len(data.images)), keys[0])
            count = pools[0].shape[1]
            deal = self.deal(data.concepts, count, settings.batch, keys[1])
            return [
                Shown(self._seen(trees.merged(pool), keys[2]), kinds * count + instances)
                for pool, (kinds, instances) in zip(pools, deal[1:], strict=True)
            ]
        deal = self.deal(data.concepts, data.images.shape[1], settings.batch, keys[1])
        # Agents that see the same images see the same crops of them.
        crops = keys[2], keys[0] if settings.game == "concept" else keys[2]
        return [
            Shown(self._seen(jax.lax.collapse(data.images[dealt], 0, 3), crop), None)
            for dealt, crop in zip(deal[1:], crops, strict=True)
        ]

    def update(
        self, learner: Learner, carry: Best, key: Array, progress: Array, data: Stock
    ) -> tuple[Learner, Best, Curves]:
        settings, keys = self.settings, jax.random.split(key, 3)
        gradients, (curves, *norms) = jax.grad(self.objective, has_aux=True)(
            learner.agents, self._show(data, keys[0]), keys[1]
        )
        learner = learner.improved(gradients, settings, scheduled_rate(settings, progress))
        eyes = map(vision.Eye.with_statistics, _eyes(learner.agents), norms)
        agents = eqx.tree_at(_eyes, learner.agents, tuple(eyes))

        done = jnp.round(progress * settings.updates + 0.5).astype(int)
        last = done == settings.updates
        due = last | (done % jnp.maximum(settings.updates // settings.validations, 1) == 0)

        def validate(_: Array, both: tuple[Agents, Best]) -> tuple[Agents, Best]:
            now = Best(both[0], self._validation_accuracy(both[0], data, keys[2]))
            best = trees.pick(now.accuracy > both[1].accuracy, now, both[1])
            return trees.pick(last, best.agents, both[0]), best

        # A loop of no turns or one: with seeds batched, `cond` would validate at every update.
        agents, carry = jax.lax.fori_loop(0, due.astype(int), validate, (agents, carry))
        return Learner(agents, learner.moments), carry, curves

    def _validation_accuracy(self, agents: Agents, data: Stock, key: Array) -> Array:
        encoded = self.encode(agents, data.validation_images)
        played = (self.play(agents, encoded, c, key, False) for c in data.validation_concepts)
        return jnp.mean(jnp.stack([games[2] for games in played]))


def _eyes(agents: Agents) -> tuple[vision.Eye, vision.Eye]:
    return agents.sender.eye, agents.receiver.eye
