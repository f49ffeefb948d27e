"""EGG's recurrent agents with their soft Gumbel-softmax channel, and how they learn."""

import abc
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, messages, noise
from elcc.engine.attributes import EOS, AttributeGame
from elcc.engine.attributes_original_settings import GumbelSettings
from elcc.engine.cells import GRUCell, Linear, composed
from elcc.engine.layers import one_hot_blocks
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.messages import Message
from elcc.engine.system import Curves

UNROLLED = 12  # steps compiled in a row, which spares copying their arrays in and out of a loop


class Sender(eqx.Module):
    opening: Linear
    start: Array
    embedding: Linear
    cell: GRUCell
    output: Linear

    def __init__(self, settings: GumbelSettings, key: Array):
        keys, width = jax.random.split(key, 5), settings.sender_width
        self.opening = Linear(settings.attributes * settings.values, width, keys[0])
        self.start = 0.01 * noise.normal(keys[1], (settings.sender_embedding,))
        self.embedding = Linear(settings.vocabulary, settings.sender_embedding, keys[2])
        self.cell = GRUCell(settings.sender_embedding, width, keys[3])
        self.output = Linear(width, settings.vocabulary, keys[4])

    def __call__(self, seen: Array, keys: Array, emit: channels.Emit) -> Message:
        """A symbol for each of `keys`."""
        feedback = composed(self.embedding, self.cell.gates)

        def speak(carry: tuple[Array, Array], key: Array) -> tuple[tuple, Message]:
            state = self.cell.step(*carry)
            logits = self.output(state)
            symbols, tokens = emit(key, logits)
            return (state, feedback(symbols)), Message(symbols, tokens, logits)

        gates = jnp.tile(self.cell.gates(self.start), (len(seen), 1))
        return jax.lax.scan(speak, (self.opening(seen), gates), keys, unroll=UNROLLED)[1]


class Receiver(eqx.Module):
    embedding: Linear
    cell: GRUCell

    def __init__(self, settings: GumbelSettings, key: Array):
        keys = jax.random.split(key)
        self.embedding = Linear(settings.vocabulary, settings.receiver_embedding, keys[0])
        self.cell = GRUCell(settings.receiver_embedding, settings.receiver_width, keys[1])

    def __call__(self, symbols: Array) -> tuple[Array, Array]:
        """Its state after each symbol and the closing EoS, and the chance that each is the last."""
        closed = messages.close(symbols, EOS)
        gates = composed(self.embedding, self.cell.gates)

        # Projected a step at a time, since the whole message's gates overflow the cache.
        def read(state: Array, symbols: Array) -> tuple[Array, Array]:
            state = self.cell.step(state, gates(symbols))
            return state, state

        blank = jnp.zeros((closed.shape[1], self.cell.width))
        states = jax.lax.scan(read, blank, closed, unroll=UNROLLED)[1]
        return states, channels.stopping_weights(closed[..., EOS])


class Agents(eqx.Module):
    sender: Sender
    receiver: Receiver
    head: Linear


class TrainingSet(NamedTuple):
    items: Array
    tasks: Any  # what else each game holds
    order: Array  # of the present epoch
    batches: Array  # taken so far


class GumbelAgents(AttributeGame):
    @abc.abstractmethod
    def head(self, key: Array) -> Linear: ...

    @abc.abstractmethod
    def judge(self, agents: Agents, states: Array, items: Array, tasks: Any) -> tuple[Array, Array]:
        """The loss and the success [position, game] of an answer after each position."""

    def tasks(self, key: Array, items: Array) -> Any:
        return None

    def seen(self, items: Array) -> Array:
        return one_hot_blocks(items, self.settings.values)

    def say(self, agents: Agents, items: Array, key: Array, greedy: bool) -> Array:
        keys = jax.random.split(key, self.settings.length)
        return agents.sender(self.seen(items), keys, channels.discrete(greedy)).tokens

    def summary(self, agents: Agents, symbols: Array) -> Array:
        return messages.state_at(*agents.receiver(symbols))

    def begin(self, key: Array) -> tuple[Learner, TrainingSet]:
        settings, keys = self.settings, jax.random.split(key, 5)
        agents = Agents(Sender(settings, keys[0]), Receiver(settings, keys[1]), self.head(keys[2]))
        items = self.items(keys[3], settings.training_games)
        games = TrainingSet(items, self.tasks(keys[4], items), jnp.arange(len(items)), jnp.array(0))
        return Learner.of(agents, settings), games

    def objective(
        self, agents: Agents, items: Array, tasks: Any, keys: Array, emit: channels.Emit
    ) -> tuple[Array, Curves]:
        """The loss, expected over the position at which the message ends."""
        states, stopping = agents.receiver(agents.sender(self.seen(items), keys, emit).symbols)
        losses, won = self.judge(agents, states, items, tasks)
        loss = (stopping * losses).sum(0).mean()
        return loss, {"loss": loss, "success": (stopping * won).sum(0).mean()}

    def update(
        self, learner: Learner, carry: TrainingSet, key: Array, progress: Array, data: None
    ) -> tuple[Learner, TrainingSet, Curves]:
        settings, keys = self.settings, jax.random.split(key, self.settings.length + 1)
        epoch, batch = jnp.divmod(carry.batches, settings.training_games // settings.batch)
        order = jax.lax.cond(
            batch == 0, lambda: noise.permutation(keys[0], carry.order.shape), lambda: carry.order
        )
        rows = jax.lax.dynamic_slice_in_dim(order, batch * settings.batch, settings.batch)
        items, tasks = jax.tree.map(lambda column: column[rows], carry[:2])
        cooled = settings.temperature * settings.temperature_decay**epoch
        emit = channels.gumbel_softmax(jnp.maximum(cooled, settings.least_temperature))
        gradients, curves = jax.grad(self.objective, has_aux=True)(
            learner.agents, items, tasks, keys[1:], emit
        )
        learner = learner.improved(gradients, settings, scheduled_rate(settings, progress))
        return learner, carry._replace(order=order, batches=carry.batches + 1), curves
