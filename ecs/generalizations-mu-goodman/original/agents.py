"""Upstream's two GRUs, each with an image encoder of its own."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, messages, noise
from elcc.engine.cells import GRUCell, Linear

from ..game import START, framed
from .settings import Settings
from .vision import Eye


class Sender(eqx.Module):
    eye: Eye
    first_state: Linear
    table: Array  # each token's embedding
    cell: GRUCell
    output: Linear

    def __init__(self, settings: Settings, eye: Eye, key: Array):
        keys, self.eye = jax.random.split(key, 4), eye
        self.first_state = Linear(2 * eye.width, settings.width, keys[0])
        self.table = noise.normal(keys[1], (settings.vocabulary, settings.embedding))
        self.cell = GRUCell(settings.embedding, settings.width, keys[2])
        self.output = Linear(settings.width, settings.vocabulary, keys[3])

    def __call__(self, prototypes: Array, keys: Array, emit: channels.Emit) -> Array:
        """A symbol for each key, given the mean positive and the mean negative, joined."""
        gates = self.table @ self.cell.gates.weight

        def speak(carry: tuple[Array, Array], key: Array) -> tuple:
            state = self.cell.step(carry[0], carry[1] @ gates + self.cell.gates.bias)
            symbols, _ = emit(key, self.output(state))
            return (state, symbols), symbols

        start = jax.nn.one_hot(jnp.full(len(prototypes), START), len(self.table))
        return jax.lax.scan(speak, (self.first_state(prototypes), start), keys)[1]


class Receiver(eqx.Module):
    eye: Eye
    table: Array
    cell: GRUCell
    query: Array

    def __init__(self, settings: Settings, eye: Eye, key: Array):
        keys, self.eye = jax.random.split(key, 3), eye
        self.table = noise.normal(keys[0], (settings.vocabulary, settings.embedding))
        self.cell = GRUCell(settings.embedding, settings.width, keys[1])
        self.query = Linear(settings.width, eye.width, keys[2]).weight

    def __call__(self, sampled: Array) -> tuple[Array, Array]:
        """The whole lines, and the vectors whose product with an image's features is its logit."""
        symbols, tokens, first_eos = framed(sampled)
        gates = symbols @ (self.table @ self.cell.gates.weight) + self.cell.gates.bias
        return tokens, messages.state_at(self.cell.states(gates), first_eos) @ self.query


class Agents(eqx.Module):
    sender: Sender
    receiver: Receiver
