"""A large-vocabulary game: the receiver guesses the features of the sender's photograph."""

from collections.abc import Iterator

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels, recurrent
from elcc.engine.candidates import CandidateGame, found, target_losses
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.recurrent import Receiver, Sender
from elcc.engine.system import Curves, pieces
from elcc.images.embeddings import Features
from elcc.records import Channel

from .settings import Settings

PADDING, EOS = 0, 3
TEST_SETS = 30


class Agents(eqx.Module):
    sender: Sender
    receiver: Receiver
    guess: Dense


class Game(CandidateGame):
    settings: Settings

    def channel(self) -> Channel:
        # A line holds padding in place of the EoS, and of everything after it.
        length = self.settings.length + 1
        return Channel(vocabulary=self.settings.vocabulary, length=length, eos=PADDING)

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings, keys = self.settings, jax.random.split(key, 3)
        agents = Agents(
            Sender(settings.components, settings, keys[0]),
            Receiver(
                settings.vocabulary, settings.receiver_embedding, settings.receiver_width, keys[1]
            ),
            Dense(settings.receiver_width, settings.components, keys[2]),
        )
        return Learner.of(agents, settings), None

    def training_rows(self, world: Features) -> np.ndarray:
        """An even share: a source's first rows may all show one kind of thing."""
        rows = super().training_rows(world)
        count = max(self.settings.candidates, int(len(rows) * self.settings.training_share))
        return rows[np.arange(count) * len(rows) // count]

    def converse(
        self, agents: Agents, targets: Array, key: Array, emit: channels.Emit
    ) -> tuple[Array, Array]:
        """The lines [length, game], and the receiver's guesses at the targets' features."""
        bans = jnp.zeros((self.settings.length, self.settings.vocabulary))
        bans = bans.at[:, PADDING].set(channels.BARRED).at[0, EOS].set(channels.BARRED)
        message = agents.sender(targets, key, emit, bans)
        content = channels.before_eos(message.tokens, EOS)
        last = jax.nn.one_hot(content.sum(0) - 1, len(content), axis=0)
        summary = recurrent.state_at(agents.receiver(message.symbols), last)
        return jnp.where(content, message.tokens, PADDING), agents.guess(summary)

    def scores(self, guesses: Array, candidates: Array) -> Array:
        """Minus half the squared gap, less a term that is the same for all candidates."""
        return self.settings.sharpness * (guesses @ candidates.T - (candidates**2).sum(-1) / 2)

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: Array
    ) -> tuple[Learner, None, Curves]:
        settings, keys = self.settings, jax.random.split(key)
        candidates = self.draw_candidates(data, keys[0])
        emit = channels.gumbel_softmax(settings.temperature, settings.hard_share)

        def objective(agents: Agents) -> tuple[Array, Curves]:
            _, guesses = self.converse(agents, candidates[: settings.batch], keys[1], emit)
            scores = self.scores(guesses, candidates)
            loss = target_losses(scores).mean()
            return loss, {"loss": loss, "success": found(scores).mean()}

        gradients, curves = jax.grad(objective, has_aux=True)(learner.agents)
        rate = scheduled_rate(settings, progress)
        return learner.improved(gradients, settings, rate), None, curves

    @eqx.filter_jit
    def play(self, agents: Agents, images: Array, key: Array, greedy: bool) -> tuple[Array, ...]:
        """With one-hot tokens: the lines, and the wins with real and with scrambled messages."""
        tokens, guesses = self.converse(agents, images, key, channels.discrete(greedy))
        wins = (found(self.scores(g, images)) for g in (guesses, channels.scramble(guesses)))
        return jnp.pad(tokens.T, ((0, 0), (0, 1)), constant_values=PADDING), *wins

    def evaluate(
        self, agents: Agents, key: Array, world: Features, greedy: bool
    ) -> dict[str, float]:
        sets = self.test_sets(world, key, TEST_SETS)
        wins = [self.play(agents, images, k, greedy)[1:] for images, k in sets]
        success, scrambled = np.mean(wins, axis=(0, 2))
        return {
            "acc": 100 * success,
            "success": success,
            "success_scrambled": scrambled,
            "chance": 1 / self.settings.test_candidates,
        }

    def corpus(
        self, agents: Agents, key: Array, world: Features, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        """A line for each image in stored order, starting over if more are asked for."""
        size, count = self.settings.test_candidates, world.images.count
        for number, (piece_key, wanted) in enumerate(pieces(key, lines or count, size)):
            rows = (number * size + np.arange(size)) % count
            features = world[rows]
            tokens = np.asarray(self.play(agents, jnp.asarray(features), piece_key, greedy)[0])
            meanings = {
                "row": rows,
                "attr_0": world.images.label_names(rows),
                "vector": features.astype(np.float16),
                "held_out": world.images.held_out[rows],
                "message_length": (tokens != PADDING).sum(1),
            }
            yield Lines.of_rows(tokens, meanings, wanted)
