"""Any receiver of a population must find any sender's image among 1,024."""

import abc
import itertools
from collections.abc import Iterator
from typing import Any, TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike
from rapidfuzz.distance import Levenshtein

from elcc.corpus.writer import Lines
from elcc.engine.candidates import CandidateGame, found, host_generator, strangers
from elcc.engine.system import pieces
from elcc.images.embeddings import Features
from elcc.records import Channel

TEST_SETS = 4
Population = TypeVar("Population")


class Populations(eqx.Module):
    """Every array's first axis is the agent."""

    senders: Any
    receivers: Any


def members(population: Population, numbers: ArrayLike) -> Population:
    return jax.tree.map(lambda weights: weights[numbers], population)


class Search(CandidateGame):
    @abc.abstractmethod
    def say(self, agents: Any, sender: ArrayLike, images: Array, key: Array, greedy: bool) -> Array:
        """One sender's tokens [length, image]."""

    @abc.abstractmethod
    def fits(self, receiver: Any, symbols: Array, images: Array) -> Array:
        """One receiver's scores [message, image] for one-hot messages."""

    def finds(self, agents: Populations, symbols: Array, images: Array) -> Array:
        """Whether each receiver picks image n on the nth message: [receiver, image]."""
        return jax.lax.map(lambda one: found(self.fits(one, symbols, images)), agents.receivers)

    @eqx.filter_jit
    def lines(self, agents: Populations, images: Any, key: Array, greedy: bool) -> Array:
        return self.say(agents, 0, images, key, greedy).T

    def rate(self, agents: Populations, lines: Any, images: Any) -> Array:
        symbols = jax.nn.one_hot(lines.T, self.settings.vocabulary)
        return self.fits(members(agents.receivers, 0), symbols, images)

    def paired(self, sender: Populations, receiver: Populations) -> Populations:
        return Populations(sender.senders, receiver.receivers)

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.vocabulary, length=self.settings.length)

    @eqx.filter_jit
    def play(
        self, agents: Any, sender: ArrayLike, images: Array, key: Array, greedy: bool
    ) -> tuple[Array, Array, Array]:
        """One sender's tokens for a set of images, and each receiver's wins, real and scrambled."""
        tokens = self.say(agents, sender, images, key, greedy)
        symbols = jax.nn.one_hot(tokens, self.settings.vocabulary)
        scrambled = symbols[:, strangers(key, len(images))]
        return tokens.T, self.finds(agents, symbols, images), self.finds(agents, scrambled, images)

    def evaluate(self, agents: Any, key: Array, world: Features, greedy: bool) -> dict[str, float]:
        senders = [np.array(number) for number in range(self.settings.senders)]
        played = [
            [self.play(agents, n, images, jax.random.fold_in(k, n), greedy) for n in senders]
            for images, k in self.test_sets(world, key, TEST_SETS)
        ]
        # [set, sender, ...]
        tokens, wins, scrambled = (np.array([[p[n] for p in s] for s in played]) for n in range(3))
        scores = {
            "ensemble_acc": wins.mean(),
            "global_accuracy": wins[:, :, -1].mean(),
            "worst_pair_acc": wins.mean((0, 3)).min(),
            "success": wins.mean(),
            "success_scrambled": scrambled.mean(),
            "chance": 1 / self.settings.test_candidates,
        }
        return scores | (_agreement(tokens[0]) if len(senders) > 1 else {})

    def corpus(
        self, agents: Any, key: Array, world: Features, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        """The first sender on passes over the held-out images, each in a new order."""
        size, rng = self.settings.test_candidates, host_generator(key)
        held_out, waiting = world.images.rows(held_out=True, at_least=size), np.zeros(0, int)
        pair = Populations(agents.senders, members(agents.receivers, np.array([0])))
        for piece_key, wanted in pieces(key, lines or self.settings.lines, size):
            if len(waiting) < size:
                # Images still waiting from the last pass go last, so that none is in a set twice.
                order = rng.permutation(held_out)
                order = order[np.argsort(np.isin(order, waiting), kind="stable")]
                waiting = np.concatenate([waiting, order])
            rows, waiting = waiting[:size], waiting[size:]
            tokens, wins, _ = self.play(
                pair, np.array(0), jnp.asarray(world[rows]), piece_key, greedy
            )
            meanings = {
                "row": rows,
                "attr_0": world.images.label_names(rows),
                "vector": world[rows].astype(np.float16),
                "sender": np.zeros(size, int),
                "success": np.asarray(wins)[0],
            }
            yield Lines.of_rows(np.asarray(tokens), meanings, wanted)


def _agreement(tokens: np.ndarray) -> dict[str, float]:
    """How far different senders' messages [sender, image, length] for one image agree."""
    couples = list(itertools.combinations(tokens, 2))
    distances = [
        Levenshtein.normalized_distance(first, second)
        for one, other in couples
        for first, second in zip(one.tolist(), other.tolist(), strict=True)
    ]
    return {
        "edit_distance": float(np.mean(distances)),
        "token_agreement": float(np.mean([one == other for one, other in couples])),
    }
