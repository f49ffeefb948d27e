"""Convolution and pooling of maps [image, x, y, channel], in forms that XLA compiles well."""

import jax.numpy as jnp
from jax import Array


def patches(maps: Array, size: int) -> Array:
    """The inputs of a convolution with a padding of 1. In a loop, XLA's own is slow on a CPU."""
    maps = jnp.pad(maps, ((0, 0), (1, 1), (1, 1), (0, 0)))
    side = maps.shape[1] - size + 1
    parts = [maps[:, x : x + side, y : y + side] for x in range(size) for y in range(size)]
    return jnp.concatenate(parts, axis=-1)


def pooled(maps: Array) -> Array:
    """2x2 max-pooling, by pairs: compiled for a CPU, `max` gave wrong gradients here."""
    for _ in range(2):
        even = maps.shape[1] // 2 * 2
        first, second = maps[:, 0:even:2], maps[:, 1:even:2]
        maps = jnp.where(first >= second, first, second).swapaxes(1, 2)
    return maps
