"""The sender describes a concept from examples; the receiver says which images belong to it."""

import abc
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import asking, channels, messages, noise
from elcc.engine.asking import Columns
from elcc.engine.system import System, pieces
from elcc.records import Channel
from elcc.support.errors import ElccError, unknown

from .concepts import Concepts
from .galleries import Gallery, World

START, EOS = 1, 2
PIECE = 1000  # games played at once
TEST_GAMES = 4000
PART = 40  # images of each kind that a piece is dealt from


class Deal(NamedTuple):
    """Games: each agent's images are [game, positive or negative, example] indices."""

    concept: Array
    sender: tuple[Array, Array]  # kinds and instances
    receiver: tuple[Array, Array]


class Teaching(System):
    solved_at = 0.7

    @abc.abstractmethod
    def encode(self, agents: Any, images: Array | np.ndarray) -> tuple[Array, Array]:
        """Images [kind, instance, ...] as the sender sees them, and as the receiver does."""

    @abc.abstractmethod
    def say(self, agents: Any, examples: Array, key: Array, emit: channels.Emit) -> Array:
        """The sampled symbols [length, game, vocabulary] for encoded examples."""

    @abc.abstractmethod
    def hear(self, agents: Any, sampled: Array) -> tuple[Array, Array]:
        """The whole lines [length, game], and the receiver's queries."""

    def converse(
        self, agents: Any, examples: Array, key: Array, emit: channels.Emit
    ) -> tuple[Array, Array]:
        return self.hear(agents, self.say(agents, examples, key, emit))

    def channel(self) -> Channel:
        length = self.settings.length + 2
        return Channel(vocabulary=self.settings.vocabulary, length=length, eos=EOS, start=START)

    def deal(self, table: Concepts, instances: int, games: int, key: Array) -> Deal:
        concept = noise.weighted(jax.random.split(key, 5)[0], table.prior, games)
        return self.deal_for(concept, table, instances, key)

    def deal_for(self, concept: Array, table: Concepts, instances: int, key: Array) -> Deal:
        """No image is dealt twice in a game, if there are 2 * examples of each kind."""
        keys, examples, games = jax.random.split(key, 5), self.settings.examples, len(concept)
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

    def pools(self, stock: Array, kinds: Array, key: Array) -> tuple[Array, Array]:
        """A few images of each kind for the sender, and for the receiver, for games to share."""
        count = min(self.settings.pool_images, stock.shape[1] // 2)
        firsts = noise.integers(key, (len(kinds), 1), stock.shape[1])
        pool = stock[kinds[:, None], (firsts + jnp.arange(2 * count)) % stock.shape[1]]
        own = pool[:, :count]
        return own, pool[:, count:] if self.settings.game == "concept" else own

    def exploring(self, key: Array, logits: Array) -> tuple[Array, Array]:
        """The channel in training: straight-through, with some uniform choice mixed in."""
        settings, share = self.settings, self.settings.uniform_share
        mixed = (1 - share) * jax.nn.softmax(logits) + share / settings.vocabulary
        relaxed = channels.gumbel_softmax(settings.temperature, hard_share=1.0)
        return relaxed(key, jnp.log(mixed + 1e-20))

    @eqx.filter_jit
    def play(
        self, agents: Any, encoded: tuple, table: Concepts, key: Array, greedy: bool
    ) -> tuple[Deal, Array, Array, Array]:
        """The games, their lines, and each one's accuracy with its own and another's message."""
        keys = jax.random.split(key)
        deal = self.deal(table, encoded[0].shape[1], PIECE, keys[0])
        emit = channels.discrete(greedy)
        tokens, queries = self.converse(agents, encoded[0][deal.sender], keys[1], emit)
        real, scrambled = (
            (margins(asked, encoded[1][deal.receiver]) > 0).mean((1, 2))
            for asked in (queries, channels.scramble(queries))
        )
        return deal, tokens.T, real, scrambled

    def games(
        self, agents: Any, gallery: Gallery, key: Array, count: int, greedy: bool
    ) -> Iterator[tuple[int, np.ndarray, tuple]]:
        """For each piece: how many of its games are wanted, its images' ids, and the games.

        Pieces go round parts of the gallery, so that a few games need not have it all encoded.
        """
        instances = gallery.ids.shape[1]
        size = max(PART, 2 * self.settings.examples)
        size = size if instances % size == 0 else instances

        @functools.cache
        def part(first: int) -> tuple[np.ndarray, tuple]:
            span = np.s_[:, first : first + size]
            return gallery.ids[span], self.encode(agents, gallery.images[span])

        for number, (piece_key, wanted) in enumerate(pieces(key, count, PIECE)):
            ids, encoded = part(number * size % instances)
            played = self.play(agents, encoded, gallery.concepts, piece_key, greedy)
            yield wanted, ids, jax.device_get(played)

    def evaluate(self, agents: Any, key: Array, world: World, greedy: bool) -> dict[str, float]:
        def accuracies(held_out: bool) -> np.ndarray:
            games = self.games(agents, world.test(held_out), key, TEST_GAMES, greedy)
            return np.mean([played[2:] for *_, played in games], axis=(0, 2))

        success, scrambled = accuracies(held_out=True)
        return {
            "train_acc": accuracies(held_out=False)[0],
            "test_acc": success,
            "success": success,
            "success_scrambled": scrambled,
            "chance": 0.5,
        }

    def corpus(
        self, agents: Any, key: Array, world: World, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        gallery = world.training(0)
        for wanted, ids, played in self.games(
            agents, gallery, key, lines or self.settings.lines, greedy
        ):
            deal, tokens, accuracy, _ = played
            meanings = {name: column[deal.concept] for name, column in gallery.meanings.items()}
            if self.settings.game == "reference":
                meanings["image"] = ids[deal.sender][:, 0, 0]
            meanings["message_length"] = (tokens == EOS).argmax(1) - 1
            yield Lines.of_rows(tokens, meanings | {"accuracy": accuracy}, wanted)

    def scores_of(self, meanings: dict[str, np.ndarray]) -> dict[str, float]:
        return {"success": meanings["accuracy"].mean()}

    def ask_sender(
        self, agents: Any, meanings: Columns, key: Array, world: World, greedy: bool
    ) -> np.ndarray:
        """It sees new examples of each named concept, which may be a held-out one."""
        gallery = world.whole()
        column = "concept" if "concept" in gallery.meanings else "attr_0"
        numbers = {name: n for n, name in enumerate(gallery.meanings[column].tolist())}
        given = meanings.get(column, meanings.get(asking.BARE))
        if given is None or given.ndim != 1:
            raise ElccError(f"Give a list of concepts, named as in the column `{column}`.")
        names = given.astype(str).tolist()
        if absent := [name for name in names if name not in numbers]:
            raise unknown("concept", absent[0], numbers)
        encoded = self.encode(agents, gallery.images)[0]

        def ask(number: int, concept: Array) -> Array:
            keys = jax.random.split(jax.random.fold_in(key, number))
            deal = self.deal_for(concept, gallery.concepts, encoded.shape[1], keys[0])
            emit = channels.discrete(greedy)
            return self.converse(agents, encoded[deal.sender], keys[1], emit)[0].T

        return asking.in_pieces(ask, np.array([numbers[name] for name in names]))

    def ask_receiver(
        self, agents: Any, tokens: np.ndarray, candidates: Columns | None, world: World
    ) -> Columns:
        """ShapeWorld's `kinds` of which it accepts most images, or the class that it rates best."""
        if candidates is not None:
            raise ElccError("This receiver judges every kind of image, so it takes no candidates.")
        if not (tokens == EOS).any(1).all():
            raise ElccError(f"A message has at most {self.settings.length} tokens before its EoS.")
        gallery = world.whole()
        encoded = self.encode(agents, gallery.images)[1]

        def ask(_: int, lines: np.ndarray) -> tuple[Array, Array]:
            sampled = jax.nn.one_hot(lines.T[1:-1], self.settings.vocabulary)
            logits = jnp.einsum("gf,kif->gki", self.hear(agents, sampled)[1], encoded)
            return (logits > 0).mean(-1) > 0.5, logits.mean(-1).argmax(-1)

        accepted, best = asking.in_pieces(ask, tokens)
        if "kinds" in gallery.meanings:
            return {"kinds": accepted}
        return {"attr_0": gallery.meanings["attr_0"][best]}


def framed(sampled: Array) -> tuple[Array, Array, Array]:
    """Symbols between the start and a closing EoS, their tokens, and the first EoS as one-hots."""
    start = jnp.zeros_like(sampled[:1]).at[..., START].set(1)
    symbols = messages.close(jnp.concatenate([start, sampled]), EOS)
    tokens = jnp.argmax(symbols, axis=-1)
    return symbols, tokens, channels.stopping_weights(1.0 * (tokens == EOS))


def margins(queries: Array, encoded: Array) -> Array:
    """The receiver's logits [game, 2, example], signed so that right answers are positive."""
    return (queries[:, None, None] * encoded).sum(-1) * jnp.array([[1], [-1]])
