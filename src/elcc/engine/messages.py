"""Messages of several symbols. Time is the first axis."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array


class Message(NamedTuple):
    symbols: Array  # [length, batch, vocabulary], one-hot or relaxed
    tokens: Array  # [length, batch]
    logits: Array  # [length, batch, vocabulary]


def close(symbols: Array, eos: int) -> Array:
    """The message with one more symbol, a certain EoS."""
    closing = jnp.zeros_like(symbols[:1]).at[..., eos].set(1)
    return jnp.concatenate([symbols, closing])


def state_at(states: Array, weights: Array) -> Array:
    """The state [batch, width] that one-hot `weights` [length, batch] pick."""
    return (states * weights[..., None]).sum(0)
