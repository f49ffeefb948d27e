"""The sender describes a concept from examples; the receiver says which images belong to it."""

from collections.abc import Iterator
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels, noise, recurrent
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.recurrent import Receiver, Sender
from elcc.engine.system import Curves, System, pieces
from elcc.images.embeddings import Embeddings, Features
from elcc.records import Channel

from . import concepts
from .concepts import Concepts
from .galleries import Gallery, Photographs, ShapeWorld, World
from .settings import Settings
from .vision import FeatureEncoder, PixelEncoder

START, EOS = 1, 2
PIECE = 1000  # games played at once
TEST_GAMES = 4000


class Agents(eqx.Module):
    sender_eye: PixelEncoder | FeatureEncoder
    sender: Sender
    receiver_eye: PixelEncoder | FeatureEncoder
    receiver: Receiver
    query: Dense


class Deal(NamedTuple):
    """Games: each agent's images are [game, positive or negative, example] indices."""

    concept: Array
    sender: tuple[Array, Array]  # kinds and instances
    receiver: tuple[Array, Array]


class Game(System):
    settings: Settings

    def channel(self) -> Channel:
        length = self.settings.length + 2
        return Channel(vocabulary=self.settings.vocabulary, length=length, eos=EOS, start=START)

    def world(self, images: Embeddings | None) -> World:
        if self.settings.images is None:
            return ShapeWorld(self.settings)
        return Photographs(self.settings, Features(images, self.settings.components))

    def feed(self, world: World, block: int) -> tuple[Array | np.ndarray, Concepts]:
        gallery = world.training(block)
        return gallery.images, gallery.concepts

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings, keys = self.settings, jax.random.split(key, 5)
        eye = PixelEncoder if settings.images is None else FeatureEncoder
        sender = Sender(2 * settings.encoding, settings, keys[1])
        agents = Agents(
            eye(settings, keys[0]),
            sender.with_bias(EOS, -2.0),
            eye(settings, keys[2]),
            Receiver(
                settings.vocabulary, settings.receiver_embedding, settings.receiver_width, keys[3]
            ),
            Dense(settings.receiver_width, settings.encoding, keys[4], gain=0.3),
        )
        return Learner.of(agents, settings), None

    def deal(self, table: Concepts, instances: int, games: int, key: Array) -> Deal:
        """No image is dealt twice in a game, if there are 2 * examples of each kind."""
        keys, examples = jax.random.split(key, 5), self.settings.examples
        concept = noise.weighted(keys[0], table.prior, games)
        odds = jnp.stack([table.positives, table.negatives], axis=1)[concept]
        kinds = noise.weighted(keys[1], odds, 2 * examples)
        laps = noise.integers(keys[2], kinds.shape, max(instances // (2 * examples), 1))
        first = noise.integers(keys[3], (games, 2, 1), instances)
        instance = (first + jnp.arange(2 * examples) + 2 * examples * laps) % instances
        if self.settings.game == "reference":
            instance = instance.at[:, 0].set(instance[:, 0, :1])
        sender = kinds[..., :examples], instance[..., :examples]
        others = kinds[..., examples:], instance[..., examples:]
        return Deal(concept, sender, others if self.settings.game == "concept" else sender)

    def converse(
        self, agents: Agents, examples: Array, key: Array, emit: channels.Emit
    ) -> tuple[Array, Array]:
        """The lines [length, game] for encoded examples, and the receiver's queries."""
        message = agents.sender(examples.mean(2).reshape(len(examples), -1), key, emit)
        start = jnp.zeros_like(message.symbols[:1]).at[..., START].set(1)
        symbols = recurrent.close(jnp.concatenate([start, message.symbols]), EOS)
        tokens = jnp.argmax(symbols, axis=-1)
        first_eos = channels.stopping_weights(1.0 * (tokens == EOS))
        return tokens, agents.query(recurrent.state_at(agents.receiver(symbols), first_eos))

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: tuple
    ) -> tuple[Learner, None, Curves]:
        settings, keys, (stock, table) = self.settings, jax.random.split(key, 4), data
        # Encoding is the cost, so an update's games share one small pool of images.
        kinds = jnp.arange(len(stock))
        if settings.images is not None:
            kinds = noise.permutation(keys[0], (len(stock),))[: settings.pool_kinds]
            table = concepts.classes(len(kinds))
        count = min(settings.pool_images, stock.shape[1] // 2)
        firsts = noise.integers(keys[1], (len(kinds), 1), stock.shape[1])
        pool = stock[kinds[:, None], (firsts + jnp.arange(2 * count)) % stock.shape[1]]
        pools = pool[:, :count], pool[:, count:] if settings.game == "concept" else pool[:, :count]
        deal = self.deal(table, count, settings.batch, keys[2])
        relaxed = channels.gumbel_softmax(settings.temperature, hard_share=1.0)

        def emit(key: Array, logits: Array) -> tuple[Array, Array]:
            share = settings.uniform_share
            mixed = (1 - share) * jax.nn.softmax(logits) + share / settings.vocabulary
            return relaxed(key, jnp.log(mixed + 1e-20))

        def objective(agents: Agents) -> tuple[Array, Curves]:
            examples = _encode(agents.sender_eye, pools[0])[deal.sender]
            _, queries = self.converse(agents, examples, keys[3], emit)
            margins = _margins(queries, _encode(agents.receiver_eye, pools[1])[deal.receiver])
            loss = jax.nn.softplus(-margins).mean()
            return loss, {"loss": loss, "success": (margins > 0).mean()}

        gradients, curves = jax.grad(objective, has_aux=True)(learner.agents)
        rate = scheduled_rate(settings, progress)
        return learner.improved(gradients, settings, rate), None, curves

    @eqx.filter_jit
    def play(
        self, agents: Agents, encoded: tuple, table: Concepts, key: Array, greedy: bool
    ) -> tuple[Deal, Array, Array, Array]:
        """The games, their lines, and each one's accuracy with its own and another's message."""
        keys = jax.random.split(key)
        deal = self.deal(table, encoded[0].shape[1], PIECE, keys[0])
        emit = channels.discrete(greedy)
        tokens, queries = self.converse(agents, encoded[0][deal.sender], keys[1], emit)
        real, scrambled = (
            (_margins(asked, encoded[1][deal.receiver]) > 0).mean((1, 2))
            for asked in (queries, channels.scramble(queries))
        )
        return deal, tokens.T, real, scrambled

    def games(
        self, agents: Agents, gallery: Gallery, key: Array, count: int, greedy: bool
    ) -> Iterator[tuple[int, tuple]]:
        eyes = agents.sender_eye, agents.receiver_eye
        encoded = tuple(_encode_by_kind(eye, gallery.images) for eye in eyes)
        for piece_key, wanted in pieces(key, count, PIECE):
            played = self.play(agents, encoded, gallery.concepts, piece_key, greedy)
            yield wanted, jax.device_get(played)

    def evaluate(self, agents: Agents, key: Array, world: World, greedy: bool) -> dict[str, float]:
        def accuracies(held_out: bool) -> np.ndarray:
            games = self.games(agents, world.test(held_out), key, TEST_GAMES, greedy)
            return np.mean([played[2:] for _, played in games], axis=(0, 2))

        success, scrambled = accuracies(held_out=True)
        return {
            "train_acc": accuracies(held_out=False)[0],
            "test_acc": success,
            "success": success,
            "success_scrambled": scrambled,
            "chance": 0.5,
        }

    def corpus(
        self, agents: Agents, key: Array, world: World, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        gallery = world.training(0)
        for wanted, played in self.games(
            agents, gallery, key, lines or self.settings.lines, greedy
        ):
            deal, tokens, accuracy, _ = played
            meanings = {name: column[deal.concept] for name, column in gallery.meanings.items()}
            if self.settings.game == "reference":
                meanings["image"] = gallery.ids[deal.sender][:, 0, 0]
            meanings["message_length"] = (tokens == EOS).argmax(1) - 1
            yield Lines.of_rows(tokens, meanings | {"accuracy": accuracy}, wanted)


def _encode(eye: PixelEncoder | FeatureEncoder, images: Array) -> Array:
    return eye(jax.lax.collapse(images, 0, 2)).reshape(*images.shape[:2], -1)


@jax.jit
def _encode_by_kind(eye: PixelEncoder | FeatureEncoder, images: Array) -> Array:
    return jax.lax.map(eye, images)


def _margins(queries: Array, encoded: Array) -> Array:
    """The receiver's logits [game, 2, example], signed so that right answers are positive."""
    return (queries[:, None, None] * encoded).sum(-1) * jnp.array([[1], [-1]])
