"""PPO on the talk and the votes of each day."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, ppo, trees
from elcc.engine.layers import one_hot_blocks
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves

from .. import werewolf
from ..game import Werewolf
from ..werewolf import View
from .settings import Settings
from .villager import Villager


class Day(NamedTuple):
    talk_view: View
    signals: Array
    talk_targets: Array
    vote_view: View
    votes: Array


class Game(Werewolf):
    settings: Settings

    def begin(self, key: Array) -> tuple[Learner, None]:
        return Learner.of(Villager(self.settings, key), self.settings), None

    def update(
        self, learner: Learner, carry: None, key: Array, progress: Array, data: None
    ) -> tuple[Learner, None, Curves]:
        settings, (play_key, order_key) = self.settings, jax.random.split(key)
        village, rounds = werewolf.play(settings, learner.agents, play_key, settings.environments)
        # Only wolves hear the night, and they do not listen: the days are all there is to learn.
        talk, vote = rounds.day_talk, rounds.day_vote
        days = trees.merged(Day(talk.view, talk.signals, talk.targets, vote.view, vote.targets))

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


def _judge(villager: Villager, day: Day) -> tuple[Array, Array, Array]:
    """Log-probabilities, values and entropies [game, talk or vote, seat] of a day's choices.

    Signals sent with a vote are left out: no villager can act on them by day.
    """
    talk, vote = villager(day.talk_view), villager(day.vote_view)
    logits = jnp.stack([talk.target_logits, vote.target_logits], axis=1)
    logits = jnp.where(day.vote_view.alive[:, None, None], logits, channels.BARRED)
    named = channels.log_probability(logits, jnp.stack([day.talk_targets, day.votes], axis=1))
    odds = jax.nn.log_softmax(talk.signal_logits[:, 0]).reshape(len(logits), -1)
    said = jnp.einsum("gsn,gn->gs", one_hot_blocks(day.signals, villager.vocabulary), odds)
    variety = channels.entropy(talk.signal_logits[:, 0]).sum(-1, keepdims=True)
    value = jnp.stack([talk.value, vote.value], axis=1)
    return named.at[:, 0].add(said), value, channels.entropy(logits).at[:, 0].add(variety)
