"""Bulk random numbers for channels and policies.

Sampling tokens takes billions of draws, and on a CPU JAX's Threefry costs more than the
networks do. Hashing a keyed counter fuses into the arithmetic that uses it.
"""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


def _mix(bits: Array) -> Array:
    """MurmurHash3's 32-bit finaliser."""
    bits = (bits ^ (bits >> 16)) * jnp.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * jnp.uint32(0xC2B2AE35)
    return bits ^ (bits >> 16)


def uniform(key: Array, shape: tuple[int, ...]) -> Array:
    """Uniform draws strictly between 0 and 1."""
    words = jax.random.key_data(key)
    counter = jax.lax.iota(jnp.uint32, math.prod(shape)).reshape(shape)
    bits = _mix(_mix(counter + words[0]) ^ words[1])
    return ((bits >> 9).astype(jnp.int32).astype(jnp.float32) + 0.5) * 2.0**-23


def gumbel(key: Array, shape: tuple[int, ...]) -> Array:
    return -jnp.log(-jnp.log(uniform(key, shape)))


def normal(key: Array, shape: tuple[int, ...]) -> Array:
    return math.sqrt(2) * jax.lax.erf_inv(2 * uniform(key, shape) - 1)


def integers(key: Array, shape: tuple[int, ...], count: int | Array) -> Array:
    """Uniform integers from 0 to count - 1, for counts up to about 2**22."""
    return jnp.minimum((uniform(key, shape) * count).astype(jnp.int32), count - 1)


def categorical(key: Array, logits: Array) -> Array:
    """One draw from the softmax over the last axis."""
    noisy = logits + gumbel(key, logits.shape)
    # Without the subtraction, XLA fuses the logarithms into a scalar loop, six times slower.
    return jnp.argmax(noisy - noisy.max(-1, keepdims=True), axis=-1)


def among(key: Array, allowed: Array) -> Array:
    """A uniform choice among the true entries of the last axis."""
    return jnp.argmax(jnp.where(allowed, uniform(key, allowed.shape), 0), axis=-1)


def permutation(key: Array, shape: tuple[int, ...]) -> Array:
    """Independent permutations along the last axis."""
    return jnp.argsort(uniform(key, shape), axis=-1)


def weighted(key: Array, probabilities: Array | np.ndarray, count: int) -> Array:
    """`count` draws [..., count] from each distribution on the last axis."""
    # Bounds are whole numbers, so rounding can never let a choice of probability 0 through.
    shares = probabilities / probabilities.sum(-1, keepdims=True)
    bounds = jnp.cumsum(jnp.ceil(shares * 2**22).astype(int), axis=-1)
    draws = integers(key, (*probabilities.shape[:-1], count), bounds[..., -1:])
    return (bounds[..., None] <= draws[..., None, :]).sum(-2)


def dropout(key: Array, values: Array, share: float | Array) -> Array:
    """A share of the values set to 0, and the rest scaled up to keep their mean."""
    return jnp.where(uniform(key, values.shape) < share, 0, values / (1 - share))
