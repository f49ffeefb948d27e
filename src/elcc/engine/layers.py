"""Layers that take whole batches, so that each is one matrix product."""

import itertools
import math

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import noise


class Dense(eqx.Module):
    weight: Array  # [inputs, outputs]
    bias: Array

    def __init__(
        self, inputs: int, outputs: int, key: Array, gain: float = 1.0, orthogonal: bool = False
    ):
        if orthogonal:
            self.weight = jax.nn.initializers.orthogonal(gain)(key, (inputs, outputs))
        else:
            self.weight = noise.normal(key, (inputs, outputs)) * gain / math.sqrt(inputs)
        self.bias = jnp.zeros(outputs)

    def __call__(self, inputs: Array) -> Array:
        rows = inputs.reshape(-1, inputs.shape[-1])
        return (rows @ self.weight + self.bias).reshape(*inputs.shape[:-1], -1)


class MLP(eqx.Module):
    """Dense layers, each followed by a ReLU."""

    layers: list[Dense]

    def __init__(self, widths: list[int], key: Array):
        keys = jax.random.split(key, len(widths) - 1)
        self.layers = [
            Dense(inputs, outputs, layer_key, gain=math.sqrt(2))
            for (inputs, outputs), layer_key in zip(itertools.pairwise(widths), keys, strict=True)
        ]

    def __call__(self, features: Array) -> Array:
        for layer in self.layers:
            features = jax.nn.relu(layer(features))
        return features


class GRU(eqx.Module):
    """A GRU whose inputs are projected apart from the recurrence: `gates`, then `step`."""

    gates: Dense
    recurrence: Array  # [width, 3 * width]

    def __init__(self, inputs: int, width: int, key: Array):
        input_key, state_key = jax.random.split(key)
        self.gates = Dense(inputs, 3 * width, input_key)
        self.recurrence = noise.normal(state_key, (width, 3 * width)) / math.sqrt(width)

    @property
    def width(self) -> int:
        return self.recurrence.shape[0]

    def step(self, state: Array, gates: Array) -> Array:
        """The next state [batch, width], given projected inputs [batch, 3 * width]."""
        reset_in, keep_in, new_in = jnp.split(gates, 3, axis=-1)
        reset_state, keep_state, new_state = jnp.split(state @ self.recurrence, 3, axis=-1)
        # The offset makes an untrained cell remember more than it forgets.
        keep = sigmoid(keep_in + keep_state + 1.0)
        new = jnp.tanh(new_in + sigmoid(reset_in + reset_state) * new_state)
        return new + keep * (state - new)


def sigmoid(inputs: Array) -> Array:
    # XLA's tanh is a short polynomial, and faster than its exp and division.
    return 0.5 * jnp.tanh(0.5 * inputs) + 0.5


def one_hot_blocks(values: Array, size: int) -> Array:
    """Integers [..., n] as n one-hot blocks side by side: [..., n * size]."""
    return jax.nn.one_hot(values, size).reshape(*values.shape[:-1], -1)


def one_hot_fields(view: Array, fields: list[int]) -> Array:
    """One-hot blocks, of `fields[n]` places for the nth integer."""
    owner = np.repeat(np.eye(len(fields), dtype=np.float32), fields, axis=1)
    value = np.concatenate([np.arange(size) for size in fields])
    return (view.astype(float) @ owner == value).astype(float)
