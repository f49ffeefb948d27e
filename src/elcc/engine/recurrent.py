"""The recurrent sender and receiver of the `tuned` signalling games. Time is the first axis."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import noise
from elcc.engine.channels import Emit
from elcc.engine.layers import GRU, Dense
from elcc.engine.messages import Message
from elcc.settings import RecurrentSettings


class Sender(eqx.Module):
    """A GRU that starts from its observation and is fed its own last symbol.

    With `glance`, it also looks at the observation again before each token.
    """

    opening: Dense
    glance: Dense | None
    start: Array
    embedding: Array
    cell: GRU
    output: Dense
    length: int = eqx.field(static=True)

    def __init__(self, inputs: int, settings: RecurrentSettings, key: Array):
        keys = jax.random.split(key, 6)
        width, embedding = settings.sender_width, settings.sender_embedding
        self.length = settings.length
        self.opening = Dense(inputs, width, keys[0])
        self.glance = Dense(inputs, self.length * 3 * width, keys[1]) if settings.glance else None
        self.start = noise.normal(keys[2], (embedding,))
        self.embedding = noise.normal(keys[3], (settings.vocabulary, embedding))
        self.cell = GRU(embedding, width, keys[4])
        self.output = Dense(width, settings.vocabulary, keys[5])

    def with_bias(self, token: int, bias: float) -> "Sender":
        """A copy whose logit for one token starts at `bias`."""
        return eqx.tree_at(lambda s: s.output.bias, self, self.output.bias.at[token].set(bias))

    def __call__(
        self, observation: Array, key: Array, emit: Emit, bans: Array | None = None
    ) -> Message:
        """Speak. `bans` [length, vocabulary] is added to the logits."""
        batch = len(observation)
        glances = None
        if self.glance is not None:
            glances = self.glance(observation).reshape(batch, self.length, -1).swapaxes(0, 1)

        def speak(carry: tuple[Array, Array], inputs: tuple) -> tuple[tuple, Message]:
            (state, previous), (step_key, glance, ban) = carry, inputs
            gates = self.cell.gates(previous)
            state = self.cell.step(state, gates if glance is None else gates + glance)
            logits = self.output(state) if ban is None else self.output(state) + ban
            symbols, tokens = emit(step_key, logits)
            return (state, symbols @ self.embedding), Message(symbols, tokens, logits)

        first = self.opening(observation), jnp.broadcast_to(self.start, (batch, len(self.start)))
        return jax.lax.scan(speak, first, (jax.random.split(key, self.length), glances, bans))[1]


class Receiver(eqx.Module):
    """A GRU that reads symbols, starting from a zero state."""

    embedding: Array
    cell: GRU

    def __init__(self, vocabulary: int, embedding: int, width: int, key: Array):
        embedding_key, cell_key = jax.random.split(key)
        self.embedding = noise.normal(embedding_key, (vocabulary, embedding))
        self.cell = GRU(embedding, width, cell_key)

    def __call__(self, symbols: Array) -> Array:
        """The state after each symbol: [length, batch, width]."""

        def read(state: Array, gates: Array) -> tuple[Array, Array]:
            state = self.cell.step(state, gates)
            return state, state

        first = jnp.zeros((symbols.shape[1], self.cell.width))
        return jax.lax.scan(read, first, self.cell.gates(symbols @ self.embedding))[1]
