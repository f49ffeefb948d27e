"""Upstream's two LSTMs, with Haiku's equations and initial weights."""

import math
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels
from elcc.engine.layers import Dense, sigmoid
from elcc.engine.recomputing import products_kept

from .settings import Settings

State = tuple[Array, Array]  # an LSTM's output and its cell's content


def _truncated(key: Array, *shape: int) -> Array:
    return jax.random.truncated_normal(key, -2, 2, shape)


class Affine(Dense):
    def __init__(self, inputs: int, outputs: int, key: Array):
        self.weight = _truncated(key, inputs, outputs) / math.sqrt(inputs)
        self.bias = jnp.zeros(outputs)


class TokenLSTM(eqx.Module):
    table: Array  # each token's embedding
    gates: Affine  # of the embedding and the last output, joined

    def __init__(self, tokens: int, embedding: int, width: int, key: Array):
        keys = jax.random.split(key)
        self.table = _truncated(keys[0], tokens, embedding)
        self.gates = Affine(embedding + width, 4 * width, keys[1])

    def step(self, state: State, symbols: Array) -> State:
        gates = self.gates(jnp.concatenate([symbols @ self.table, state[0]], axis=-1))
        admit, new, keep, show = jnp.split(gates, 4, axis=-1)
        content = sigmoid(keep + 1) * state[1] + sigmoid(admit) * jnp.tanh(new)
        return sigmoid(show) * jnp.tanh(content), content


class Sender(eqx.Module):
    sight: Affine
    core: TokenLSTM  # its last token is the start symbol
    policy: Affine
    value: Affine

    def __init__(self, settings: Settings, key: Array):
        keys, width = jax.random.split(key, 4), settings.sender_width
        self.sight = Affine(settings.components, 2 * width, keys[0])
        self.core = TokenLSTM(settings.vocabulary + 1, settings.embedding, width, keys[1])
        self.policy = Affine(width, settings.vocabulary, keys[2])
        self.value = Affine(width, 1, keys[3])

    def __call__(self, images: Array, offsets: Array) -> tuple[Array, Array, Array]:
        """Tokens, logits and expected rewards, all [length, game, ...].

        Each token has the highest sum of its logit and its offset: Gumbel noise, to sample.
        """
        start = len(self.policy.bias)

        @products_kept
        def speak(carry: tuple[State, Array], offset: Array) -> tuple[Any, tuple[Array, ...]]:
            state = self.core.step(carry[0], jax.nn.one_hot(carry[1], start + 1))
            logits = self.policy(state[0])
            tokens = jnp.argmax(logits + offset, axis=-1)
            return (state, tokens), (tokens, logits, state[0])

        output, content = jnp.split(self.sight(images), 2, axis=-1)
        first = (output, content), jnp.full(len(images), start)
        tokens, logits, outputs = jax.lax.scan(speak, first, offsets)[1]
        return tokens, logits, self.value(outputs)[..., 0]

    def following(self, images: Array, tokens: Array) -> Array:
        """The logits at each place of given messages."""
        others = 1 - jax.nn.one_hot(tokens, len(self.policy.bias))
        return self(images, channels.BARRED * others)[1]


class Receiver(eqx.Module):
    core: TokenLSTM
    hearing: Affine
    sight: Affine

    def __init__(self, settings: Settings, key: Array):
        keys, width = jax.random.split(key, 3), settings.receiver_width
        self.core = TokenLSTM(settings.vocabulary, settings.embedding, width, keys[0])
        self.hearing = Affine(width, settings.projection, keys[1])
        self.sight = Affine(settings.components, settings.projection, keys[2])

    def __call__(self, symbols: Array, candidates: Array) -> Array:
        """Twice the cosines [game, candidate]: minus the squared gaps, but for a constant."""
        blank = jnp.zeros((symbols.shape[1], len(self.hearing.weight)))
        read = products_kept(lambda state, symbol: (self.core.step(state, symbol), None))
        state, _ = jax.lax.scan(read, (blank, blank), symbols)
        return 2 * unit(self.hearing(state[0])) @ unit(self.sight(candidates)).T


def unit(vectors: Array) -> Array:
    return vectors * jax.lax.rsqrt(jnp.maximum((vectors**2).sum(-1, keepdims=True), 1e-12))
