"""Populations of senders and receivers, paired at random, find one image among 1,024."""

import itertools
from collections.abc import Iterator
from typing import TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike
from rapidfuzz.distance import Levenshtein

from elcc.corpus.writer import Lines
from elcc.engine import channels, noise, reinforce
from elcc.engine.candidates import CandidateGame, found, host_generator, target_losses
from elcc.engine.layers import Dense
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.recurrent import Sender
from elcc.engine.system import Curves, pieces
from elcc.images.embeddings import Features
from elcc.records import Channel

from .settings import Settings

TEST_SETS = 4
Population = TypeVar("Population")


class Receiver(eqx.Module):
    hearing: Dense
    sight: Dense

    def __init__(self, settings: Settings, key: Array):
        keys = jax.random.split(key)
        self.hearing = Dense(
            settings.length * settings.vocabulary, settings.receiver_width, keys[0]
        )
        self.sight = Dense(settings.components, settings.receiver_width, keys[1])

    def __call__(self, symbols: Array, candidates: Array) -> Array:
        """Cosines [game, candidate]."""
        heard = self.hearing(symbols.swapaxes(0, 1).reshape(symbols.shape[1], -1))
        return _unit(heard) @ _unit(self.sight(candidates)).T


class Agents(eqx.Module):
    """Every array's first axis is the agent."""

    senders: Sender
    receivers: Receiver


def _unit(vectors: Array) -> Array:
    return vectors * jax.lax.rsqrt((vectors**2).sum(-1, keepdims=True) + 1e-8)


def _members(population: Population, numbers: ArrayLike) -> Population:
    return jax.tree.map(lambda weights: weights[numbers], population)


class Game(CandidateGame):
    settings: Settings

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.vocabulary, length=self.settings.length)

    def begin(self, key: Array) -> tuple[Learner, None]:
        settings = self.settings
        keys = jax.random.split(key, settings.senders + settings.receivers)
        senders = jax.vmap(
            lambda k: Learner.of(Sender(settings.components, settings, k), settings)
        )(keys[: settings.senders])
        receivers = jax.vmap(lambda k: Learner.of(Receiver(settings, k), settings))(
            keys[settings.senders :]
        )
        agents = Agents(senders.agents, receivers.agents)
        return Learner(agents, (senders.moments, receivers.moments)), None

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: Array
    ) -> tuple[Learner, None, Curves]:
        settings = self.settings
        pairs = max(settings.senders, settings.receivers)
        keys = jax.random.split(key, pairs + 2)
        candidates = self.draw_candidates(data, keys[0])
        targets = jnp.tile(candidates[: settings.batch], (settings.attempts, 1))

        def objective(pair: tuple[Sender, Receiver], key: Array) -> tuple[Array, Curves]:
            message = pair[0](targets, key, channels.discrete(greedy=False))
            scores = settings.sharpness * pair[1](message.symbols, candidates)
            scores = scores.reshape(settings.attempts, settings.batch, -1)
            losses = target_losses(scores).ravel()
            counted = jnp.ones(message.tokens.shape)
            loss = losses.mean() + reinforce.sender_loss(
                message,
                counted,
                -losses,
                settings.attempts,
                settings.entropy_weight * (1 - progress),
            )
            return loss, {"loss": losses.mean(), "success": found(scores).mean()}

        # Everyone plays in every round, with a partner drawn at random.
        speakers = jnp.arange(pairs) % settings.senders
        listeners = noise.permutation(keys[1], (pairs,)) % settings.receivers
        senders, receivers = learner.agents.senders, learner.agents.receivers
        players = _members(senders, speakers), _members(receivers, listeners)
        gradients, curves = jax.vmap(jax.grad(objective, has_aux=True))(players, keys[2:])
        rate = scheduled_rate(settings, progress)

        def improved(population: eqx.Module, side: int, numbers: Array, count: int) -> Learner:
            """Each agent follows the mean gradient of its own games."""
            shares = jax.nn.one_hot(numbers, count) * count / pairs
            own = jax.tree.map(lambda g: jnp.tensordot(shares, g, (0, 0)), gradients[side])
            each = Learner(population, learner.moments[side])
            return jax.vmap(lambda one, gradient: one.improved(gradient, settings, rate))(each, own)

        speaking = improved(senders, 0, speakers, settings.senders)
        listening = improved(receivers, 1, listeners, settings.receivers)
        agents = Agents(speaking.agents, listening.agents)
        curves = jax.tree.map(jnp.mean, curves)
        return Learner(agents, (speaking.moments, listening.moments)), None, curves

    @eqx.filter_jit
    def play(
        self, agents: Agents, sender: ArrayLike, images: Array, key: Array, greedy: bool
    ) -> tuple[Array, Array, Array]:
        """One sender's tokens for a set of images, and each receiver's wins, real and scrambled."""
        message = _members(agents.senders, sender)(images, key, channels.discrete(greedy))
        scrambled = channels.scramble(message.symbols, axis=1)
        wins = jax.lax.map(
            lambda one: (found(one(message.symbols, images)), found(one(scrambled, images))),
            agents.receivers,
        )
        return message.tokens.T, wins[0], wins[1]

    def evaluate(
        self, agents: Agents, key: Array, world: Features, greedy: bool
    ) -> dict[str, float]:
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
        self, agents: Agents, key: Array, world: Features, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        """The first sender on passes over the held-out images, each in a new order."""
        size, rng = self.settings.test_candidates, host_generator(key)
        held_out, waiting = world.images.rows(held_out=True, at_least=size), np.zeros(0, int)
        for piece_key, wanted in pieces(key, lines or self.settings.lines, size):
            if len(waiting) < size:
                # Images still waiting from the last pass go last, so that none is in a set twice.
                order = rng.permutation(held_out)
                order = order[np.argsort(np.isin(order, waiting), kind="stable")]
                waiting = np.concatenate([waiting, order])
            rows, waiting = waiting[:size], waiting[size:]
            listener = _members(agents.receivers, np.array([0]))
            pair = Agents(agents.senders, listener)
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
