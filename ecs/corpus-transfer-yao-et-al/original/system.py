"""Two GRUs joined by soft Gumbel samples, with no vision layers of their own."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import channels, noise
from elcc.engine.candidates import found, target_losses
from elcc.engine.cells import GRUCell, Linear
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.recomputing import recomputed
from elcc.engine.system import Curves
from elcc.images.embeddings import Features

from ..game import PADDING, TEST_SETS, Description, last_state
from .settings import Settings

START = 2


class Agent(eqx.Module):
    table: Array  # each token's embedding
    cell: GRUCell
    output: Linear

    def __init__(self, settings: Settings, width: int, outputs: int, key: Array):
        keys = jax.random.split(key, 3)
        table = noise.normal(keys[0], (settings.vocabulary, settings.embedding))
        self.table = table.at[PADDING].set(0)
        self.cell = GRUCell(settings.embedding, width, keys[1])
        self.output = Linear(width, outputs, keys[2])


class Agents(eqx.Module):
    sender: Agent
    receiver: Agent


class Game(Description):
    settings: Settings
    shared_settings = ("features", "components", "feature_scale")

    def view(self) -> str:
        return self.settings.features

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings, keys = self.settings, jax.random.split(key)
        agents = Agents(
            Agent(settings, settings.components, settings.vocabulary, keys[0]),
            Agent(settings, settings.receiver_width, settings.components, keys[1]),
        )
        return Learner.of(agents, settings), None

    def speak(
        self, agents: Agents, images: Array, key: Array, greedy: bool = False
    ) -> tuple[Array, Array]:
        """Tokens [length, game], and the soft samples as the receiver embeds them."""
        sender, width = agents.sender, self.settings.embedding
        relaxed = channels.gumbel_softmax(self.settings.temperature)
        emit = channels.discrete(greedy) if greedy else relaxed
        # Products with the vocabulary are the cost, and one serves both agents.
        tables = jnp.concatenate([sender.table, agents.receiver.table], axis=1)

        @recomputed
        def step(carry: tuple[Array, Array], place: tuple[Array, Array]) -> tuple:
            state = sender.cell.step(carry[0], sender.cell.gates(carry[1]))
            symbols, tokens = emit(place[0], sender.output(state) + place[1])
            embedded = symbols @ tables
            return (state, embedded[:, :width]), (tokens, embedded[:, width:])

        start = jnp.broadcast_to(sender.table[START], (len(images), width))
        places = jax.random.split(key, self.settings.length), self.bans()
        return jax.lax.scan(step, (self.settings.feature_scale * images, start), places)[1]

    def guess(self, receiver: Agent, tokens: Array, embedded: Array) -> Array:
        """The features that the receiver expects, from the positions before the first EoS."""
        states = receiver.cell.states(receiver.cell.gates(embedded))
        return receiver.output(last_state(states, tokens))

    def say(self, agents: Agents, images: Array, key: Array, greedy: bool) -> Array:
        return self.speak(agents, images, key, greedy)[0]

    def hear(self, agents: Agents, tokens: Array) -> Array:
        return self.guess(agents.receiver, tokens, agents.receiver.table[tokens])

    def scores(self, guesses: Array, candidates: Array) -> Array:
        """The reciprocal of the mean squared gap. Each game may have candidates of its own."""
        gaps = guesses[:, None] - self.settings.feature_scale * candidates
        return 1 / ((gaps**2).mean(-1) + 1e-10)

    def objective(self, agents: Agents, candidates: Array, key: Array) -> tuple[Array, Curves]:
        """A game's target is the first of its candidates [game, candidate, feature]."""
        keys = jax.random.split(key)
        tokens, embedded = self.speak(agents, candidates[:, 0], keys[0])
        embedded = noise.dropout(keys[1], embedded, self.settings.dropout)
        scores = self.scores(self.guess(agents.receiver, tokens, embedded), candidates)[:, None]
        loss = target_losses(scores).mean()
        return loss, {"loss": loss, "success": found(scores).mean()}

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: Array
    ) -> tuple[Learner, None, Curves]:
        settings, keys = self.settings, jax.random.split(key, self.settings.batch + 1)
        candidates = jax.vmap(self.draw_candidates, (None, 0))(data, keys[1:])
        gradients, curves = jax.grad(self.objective, has_aux=True)(
            learner.agents, candidates, keys[0]
        )
        rate = scheduled_rate(settings, progress)
        return learner.improved(gradients, settings, rate), None, curves

    @eqx.filter_jit
    def _soft_wins(self, agents: Agents, images: Array, key: Array) -> Array:
        guesses = self.guess(agents.receiver, *self.speak(agents, images, key))
        return found(self.scores(guesses, images))

    def evaluate(
        self, agents: Agents, key: Array, world: Features, greedy: bool
    ) -> dict[str, float]:
        """Upstream tests on the soft samples, which carry more than the written ids."""
        wins = [self._soft_wins(agents, *test) for test in self.test_sets(world, key, TEST_SETS)]
        soft = {"success_soft": float(np.mean(wins))}
        return super().evaluate(agents, key, world, greedy) | soft
