"""EGG's LSTM agents for a discrete channel. Time is the first axis."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise
from elcc.engine.cells import Linear, LSTMCell
from elcc.engine.messages import Message

from .settings import Settings


class Sender(eqx.Module):
    opening: Linear
    start: Array
    embedding: Array
    cell: LSTMCell
    output: Linear

    def __init__(self, settings: Settings, key: Array):
        keys, width = jax.random.split(key, 5), settings.sender_width
        self.opening = Linear(settings.items, width, keys[0])
        self.start = 0.01 * noise.normal(keys[1], (settings.sender_embedding,))
        self.embedding = noise.normal(keys[2], (settings.vocabulary, settings.sender_embedding))
        self.cell = LSTMCell(settings.sender_embedding, width, keys[3])
        self.output = Linear(width, settings.vocabulary, keys[4])

    def __call__(self, items: Array, gain: float, keys: Any, emit: channels.Emit) -> Message:
        """A token for each of `keys`."""

        def speak(carry: tuple, key: Array) -> tuple[tuple, Message]:
            state = self.cell.step(carry[0], self.cell.gates(carry[1]))
            logits = self.output(state[0])
            symbols, tokens = emit(key, logits)
            return (state, symbols @ self.embedding), Message(symbols, tokens, logits)

        output = gain * self.opening.weight[items] + self.opening.bias
        first = (output, jnp.zeros_like(output)), jnp.tile(self.start, (len(items), 1))
        return jax.lax.scan(speak, first, keys)[1]


class Receiver(eqx.Module):
    embedding: Array
    cell: LSTMCell
    output: Linear

    def __init__(self, settings: Settings, key: Array):
        keys, width = jax.random.split(key, 3), settings.receiver_width
        self.embedding = noise.normal(keys[0], (settings.vocabulary, settings.receiver_embedding))
        self.cell = LSTMCell(settings.receiver_embedding, width, keys[1])
        self.output = Linear(width, settings.items, keys[2])

    def __call__(self, tokens: Array) -> Array:
        """Its state after each token."""
        gates = self.cell.gates(self.embedding)

        def read(state: tuple, token: Array) -> tuple[tuple, Array]:
            state = self.cell.step(state, gates[token])
            return state, state[0]

        return jax.lax.scan(read, self.cell.blank(tokens.shape[1]), tokens)[1]
