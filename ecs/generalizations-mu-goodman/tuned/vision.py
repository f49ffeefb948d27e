"""Each agent's own image encoder."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine.layers import MLP, Dense

from ..shapeworld import GAZE
from .settings import Settings


def _patches(maps: Array, size: int, stride: int) -> Array:
    """The inputs of a convolution, side by side: inside loops, XLA's own is slow on a CPU."""
    last = maps.shape[1] - size + 1
    rows = jnp.concatenate([maps[:, :, n : n + last : stride] for n in range(size)], axis=-1)
    return jnp.concatenate([rows[:, n : n + last : stride] for n in range(size)], axis=-1)


def _normalised(features: Array) -> Array:
    """Layer normalisation: unlike batch norm, it ties no image to its batch mates."""
    return jax.nn.standardize(features, epsilon=1e-4)


class PixelEncoder(eqx.Module):
    """Two convolutions on the outline, and beside them the brightest colour and the place."""

    edges: Dense
    parts: Dense
    colour: Dense
    whole: MLP
    output: Dense

    def __init__(self, settings: Settings, key: Array):
        keys, channels, width = jax.random.split(key, 5), settings.channels, settings.encoding
        self.edges = Dense(16, channels, keys[0], gain=2.0)
        self.parts = Dense(9 * channels, 2 * channels, keys[1], gain=1.4)
        self.colour = Dense(5, channels, keys[2], gain=2.0)
        self.whole = MLP([3 * channels, width], keys[3])
        self.output = Dense(width, width, keys[4])

    def __call__(self, windows: Array) -> Array:
        pixels, place = windows[:, :-2].reshape(-1, GAZE, GAZE, 3) / 255, windows[:, -2:] / 20 - 1
        light = pixels.max(-1, keepdims=True)
        outline = light / light.max((1, 2), keepdims=True)
        maps = jax.nn.relu(self.edges(_patches(outline, 4, 2)))
        form = jax.nn.relu(self.parts(_patches(maps, 3, 2))).mean((1, 2))
        colour = jax.nn.relu(self.colour(jnp.column_stack([pixels.max((1, 2)) - 0.5, place])))
        features = jnp.concatenate([_normalised(form), colour], axis=-1)
        return _normalised(self.output(self.whole(features)))


class FeatureEncoder(eqx.Module):
    """A trainable map on top of frozen embeddings."""

    output: Dense

    def __init__(self, settings: Settings, key: Array):
        self.output = Dense(settings.components, settings.encoding, key)

    def __call__(self, features: Array) -> Array:
        return _normalised(self.output(features))
