"""Villagers learn, by PPO, to talk and vote so as to find the scripted wolves."""

from collections.abc import Iterator
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels, ppo
from elcc.engine.layers import one_hot_blocks
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves, System, aimless, pieces
from elcc.records import Channel

from . import werewolf
from .settings import Settings
from .villager import Villager
from .werewolf import DAY_VOTE, NIGHT_KILL, Turn, View, Village

PIECE = 250  # games played at once
TEST_GAMES = 2000


class Day(NamedTuple):
    talk_view: View
    signals: Array
    talk_targets: Array
    vote_view: View
    votes: Array


class Game(System):
    settings: Settings

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.vocabulary, length=self.settings.length)

    def begin(self, key: Array) -> tuple[Learner, None]:
        return Learner.of(Villager(self.settings, key), self.settings), None

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: None
    ) -> tuple[Learner, None, Curves]:
        settings, (play_key, order_key) = self.settings, jax.random.split(key)
        village, rounds = werewolf.play(settings, learner.agents, play_key, settings.environments)
        # Only wolves hear the night, and they do not listen: the days are all there is to learn.
        talk, vote = rounds.day_talk, rounds.day_vote
        days = jax.tree.map(
            lambda a: jax.lax.collapse(a, 0, 2),
            Day(talk.view, talk.signals, talk.targets, vote.view, vote.targets),
        )

        def in_time(by_day: Array) -> Array:
            """[day and game, step, seat] as [day and step, game, seat]."""
            by_day = by_day.reshape(-1, settings.environments, *by_day.shape[1:])
            return jax.lax.collapse(by_day.swapaxes(1, 2), 0, 2)

        def steps(first: Array, second: Array) -> Array:
            return jax.lax.collapse(jnp.stack([first, second], axis=1), 0, 2)

        def by_day(timed: Array) -> Array:
            return jax.lax.collapse(timed.reshape(-1, 2, *timed.shape[1:]).swapaxes(1, 2), 0, 2)

        log_probability, value, _ = _judge(learner.agents, days)
        counted, value = steps(talk.acted, vote.acted) & ~village.wolf, in_time(value)
        last = counted & (jnp.cumsum(counted[::-1], axis=0)[::-1] == 1)
        # The night's victim speaks once more, and is charged for dying then.
        reward = steps(rounds.night_kill.reward, vote.reward)
        reward = (reward + last * werewolf.final_reward(village)[:, None]) * settings.reward_scale
        advantage = ppo.advantages(
            reward, value, 0 * value[0], last, settings.discount, settings.gae_lambda
        )
        experience = ppo.Experience(
            log_probability, *map(by_day, (advantage, advantage + value, 1.0 * counted))
        )

        def objective(villager: Villager, minibatch: tuple, key: Array) -> Array:
            log_probability, value, entropy = _judge(villager, minibatch[0])
            bonus = settings.entropy_weight * entropy
            return ppo.loss(settings, minibatch[1], log_probability, value, bonus)

        rate = scheduled_rate(settings, progress)
        learner = ppo.optimise(learner, objective, (days, experience), order_key, settings, rate)
        return learner, None, {"success": werewolf.villagers_won(village).mean()}

    @eqx.filter_jit
    def scores(
        self, villager: Villager, key: Array, greedy: bool, scrambled: bool
    ) -> dict[str, Array]:
        village, rounds = werewolf.play(self.settings, villager, key, PIECE, greedy, scrambled)
        vote, won = rounds.day_vote, werewolf.villagers_won(village).mean()
        executed = vote.died.argmax(-1, keepdims=True)
        return {
            "win_vil_mean": won,
            "win_wolf": 1 - won,
            "tot_days": vote.acted.any(-1).sum(0).mean(),
            "suicide": (vote.targets == jnp.arange(self.settings.players)).mean(where=vote.acted),
            "accord": (vote.targets == executed).mean(where=vote.acted),
        }

    def evaluate(self, agents: Villager, key: Array, world: None, greedy: bool) -> dict[str, float]:
        def mean(villager: Villager, scrambled: bool) -> dict[str, float]:
            played = [
                self.scores(villager, k, greedy, scrambled)
                for k, _ in pieces(key, TEST_GAMES, PIECE)
            ]
            return jax.tree.map(lambda *parts: np.mean(parts), *jax.device_get(played))

        real = mean(agents, scrambled=False)
        return real | {
            "success": real["win_vil_mean"],
            "success_scrambled": mean(agents, scrambled=True)["win_vil_mean"],
            "chance": mean(aimless(agents), scrambled=False)["win_vil_mean"],
        }

    @eqx.filter_jit
    def play(self, villager: Villager, key: Array, greedy: bool) -> tuple[Village, Turn]:
        """Whole games, with their turns [round, step, game, seat, ...]."""
        village, rounds = werewolf.play(self.settings, villager, key, PIECE, greedy)
        turns = jax.tree.map(lambda *steps: jnp.stack(steps, 1), *(turn[1:] for turn in rounds))
        return village, Turn(village.view, *turns)

    def corpus(
        self, agents: Villager, key: Array, world: None, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        for piece_key, wanted in pieces(key, lines or self.settings.lines, PIECE):
            village, turns = jax.device_get(self.play(agents, piece_key, greedy))
            yield _lines(village, turns, wanted)


def _judge(villager: Villager, day: Day) -> tuple[Array, Array, Array]:
    """Log-probabilities, values and entropies [game, talk or vote, seat] of a day's choices.

    Signals sent with a vote are left out: no villager can act on them by day.
    """
    talk, vote = villager(day.talk_view), villager(day.vote_view)
    logits = jnp.stack([talk.target_logits, vote.target_logits], axis=1)
    logits = jnp.where(day.vote_view.alive[:, None, None], logits, channels.BARRED)
    named = channels.log_probability(logits, jnp.stack([day.talk_targets, day.votes], axis=1))
    odds = jax.nn.log_softmax(talk.signal_logits).reshape(len(logits), -1)
    said = jnp.einsum("gsn,gn->gs", one_hot_blocks(day.signals, villager.vocabulary), odds)
    variety = channels.entropy(talk.signal_logits).sum(-1, keepdims=True)
    value = jnp.stack([talk.value, vote.value], axis=1)
    return named.at[:, 0].add(said), value, channels.entropy(logits).at[:, 0].add(variety)


def _lines(village: Village, turns: Turn, wanted: int) -> Lines:
    """Every signal in time order, and by seat within a step."""
    day, phase, _, seat = np.indices(turns.acted.shape)
    deaths = turns.died.reshape(-1, *village.wolf.shape)
    alive = (np.cumsum(deaths, axis=0) - deaths == 0).reshape(turns.acted.shape)

    def by_game(column: Array | np.ndarray) -> np.ndarray:
        return np.moveaxis(np.asarray(column), 2, 0).reshape(PIECE, -1, *column.shape[4:])

    states = {
        "step": 4 * day + phase,
        "speaker": seat,
        "attr_0": np.broadcast_to(village.wolf, seat.shape).astype(int),
        "attr_1": phase,
        "attr_2": day,
        "alive": alive,
        "target": turns.targets,
    }
    order = np.where(deaths.any(-1), deaths.argmax(-1), -1)[NIGHT_KILL::2].T
    meanings = {
        "wolves": village.wolf,
        "deaths": order,
        "days": turns.acted[:, DAY_VOTE].any(-1).sum(0),
        "success": werewolf.villagers_won(village),
    }
    states = {name: by_game(column) for name, column in states.items()}
    return Lines.of_utterances(
        by_game(turns.signals), by_game(turns.acted), meanings, states, wanted
    )
