"""How a sender's logits become the symbol that the receiver gets."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import noise

# (key, logits [..., vocabulary]) -> (symbols [..., vocabulary], tokens [...])
Emit = Callable[[Array, Array], tuple[Array, Array]]

BARRED = -1e9  # the logit of a choice that may not be made; finite, so that 0 * log 0 is 0


def discrete(greedy: bool) -> Emit:
    """One-hot symbols, through which no gradient passes."""

    def emit(key: Array, logits: Array) -> tuple[Array, Array]:
        tokens = jnp.argmax(logits, axis=-1) if greedy else noise.categorical(key, logits)
        return jax.nn.one_hot(tokens, logits.shape[-1]), tokens

    return emit


def gumbel_softmax(temperature: float | Array, hard_share: float | Array | None = None) -> Emit:
    """Relaxed samples, a share of which are sent one-hot with the relaxed one's gradient.

    A share of 1 is the straight-through estimator.
    """

    def emit(key: Array, logits: Array) -> tuple[Array, Array]:
        noisy = logits + noise.gumbel(key, logits.shape)
        symbols, tokens = jax.nn.softmax(noisy / temperature), jnp.argmax(noisy, axis=-1)
        if hard_share is not None:
            hard = noise.uniform(jax.random.fold_in(key, 1), tokens.shape) < hard_share
            gap = jax.nn.one_hot(tokens, logits.shape[-1]) - jax.lax.stop_gradient(symbols)
            symbols += hard[..., None] * gap
        return symbols, tokens

    return emit


def stopping_weights(eos_mass: Array) -> Array:
    """The chance that each position holds the first EoS; both are [positions, batch]."""
    going = jnp.cumprod(1 - eos_mass, axis=0)
    return eos_mass * jnp.concatenate([jnp.ones_like(going[:1]), going[:-1]])


def before_eos(tokens: Array, eos: int) -> Array:
    """Whether each position comes before the first EoS; both are [positions, batch]."""
    return jnp.cumsum(tokens == eos, axis=0) == 0


def log_probability(logits: Array, choices: Array) -> Array:
    chosen = jax.nn.one_hot(choices, logits.shape[-1])
    return (jax.nn.log_softmax(logits) * chosen).sum(-1)


def entropy(logits: Array) -> Array:
    """In nats, over the last axis."""
    log_probabilities = jax.nn.log_softmax(logits)
    return -(jnp.exp(log_probabilities) * log_probabilities).sum(-1)


def usage_entropy(usage: Array) -> Array:
    """In nats, of the shares [..., vocabulary] in which tokens are used."""
    return entropy(jnp.log(usage + 1e-9))


def scramble(messages: Array, axis: int = 0) -> Array:
    """Hand each game its neighbour's message, in a batch of independent games."""
    return jnp.roll(messages, 1, axis=axis)
