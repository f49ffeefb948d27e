"""Layers with PyTorch's equations and initial weights, for recipes that follow upstream code.

As in `layers`, a matrix is [inputs, outputs], and a cell's inputs are projected apart from its
recurrence: `gates`, then `step`.
"""

import math

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import noise
from elcc.engine.layers import Dense, sigmoid


class Linear(Dense):
    """Weights and biases start uniform, within 1 / sqrt(fan), which is `inputs` by default."""

    def __init__(self, inputs: int, outputs: int, key: Array, fan: int | None = None):
        draws = (2 * noise.uniform(key, (inputs + 1, outputs)) - 1) / math.sqrt(fan or inputs)
        self.weight, self.bias = draws[:-1], draws[-1]


class UnitLinear(Dense):
    """Each unit's weights start as a Gaussian vector of a given length."""

    def __init__(self, inputs: int, outputs: int, key: Array, length: float = 1.0):
        draws = noise.normal(key, (inputs, outputs))
        self.weight, self.bias = length * draws / jnp.linalg.norm(draws, axis=0), jnp.zeros(outputs)


class _Cell(eqx.Module):
    gates: Linear
    recurrence: Linear

    @property
    def width(self) -> int:
        return len(self.recurrence.weight)


def _maps(inputs: int, width: int, gates: int, key: Array) -> tuple[Linear, Linear]:
    keys = jax.random.split(key)
    return Linear(inputs, gates * width, keys[0], width), Linear(width, gates * width, keys[1])


class GRUCell(_Cell):
    def __init__(self, inputs: int, width: int, key: Array):
        self.gates, self.recurrence = _maps(inputs, width, 3, key)

    def step(self, state: Array, gates: Array) -> Array:
        reset_in, keep_in, new_in = jnp.split(gates, 3, axis=-1)
        reset_state, keep_state, new_state = jnp.split(self.recurrence(state), 3, axis=-1)
        new = jnp.tanh(new_in + sigmoid(reset_in + reset_state) * new_state)
        return new + sigmoid(keep_in + keep_state) * (state - new)

    def states(self, gates: Array) -> Array:
        """The state after each of the projected inputs [time, batch, 3 * width], from zero."""

        def read(state: Array, gates: Array) -> tuple[Array, Array]:
            state = self.step(state, gates)
            return state, state

        return jax.lax.scan(read, jnp.zeros((gates.shape[1], self.width)), gates)[1]


class LSTMCell(_Cell):
    """A state is the output and the cell's content."""

    def __init__(self, inputs: int, width: int, key: Array):
        self.gates, self.recurrence = _maps(inputs, width, 4, key)

    def blank(self, batch: int) -> tuple[Array, Array]:
        return jnp.zeros((batch, self.width)), jnp.zeros((batch, self.width))

    def step(self, state: tuple[Array, Array], gates: Array) -> tuple[Array, Array]:
        return self.fire(state[1], gates + self.recurrence(state[0]))

    def fire(self, content: Array, gates: Array) -> tuple[Array, Array]:
        """The next state, given gates to which the recurrence has been added."""
        admit, keep, new, show = jnp.split(gates, 4, axis=-1)
        content = sigmoid(keep) * content + sigmoid(admit) * jnp.tanh(new)
        return sigmoid(show) * jnp.tanh(content), content


def composed(first: Dense, second: Dense) -> Dense:
    """Two affine maps as one, which saves a product at every step of a sequence."""
    both = first.weight @ second.weight, second(first.bias)
    return eqx.tree_at(lambda layer: (layer.weight, layer.bias), second, both)
