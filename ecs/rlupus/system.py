"""Villagers learn, by PPO, to talk and vote so as to find the scripted wolves."""

from collections.abc import Callable, Iterator

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels, ppo
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves, System, pieces
from elcc.records import Channel

from . import werewolf
from .settings import Settings
from .villager import Villager
from .werewolf import DAY_TALK, DAY_VOTE, NIGHT_KILL, Turn, View, Village

PIECE = 250  # games played at once
TEST_GAMES = 2000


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
        village, turns = werewolf.play(settings, learner.agents, play_key, settings.environments)
        # Only wolves hear the night, and they do not listen: the days are all there is to learn.
        days = jax.tree.map(lambda a: jax.lax.collapse(a[:, DAY_TALK:], 0, 2), turns)
        counted = days.acted & ~village.wolf
        last = counted & (jnp.cumsum(counted[::-1], axis=0)[::-1] == 1)
        killed = jnp.zeros_like(turns.reward[:, :2]).at[:, 0].set(turns.reward[:, NIGHT_KILL])
        reward = days.reward + jax.lax.collapse(killed, 0, 2)
        reward = (reward + last * werewolf.final_reward(village)[:, None]) * settings.reward_scale
        advantage = ppo.advantages(
            reward, days.value, 0 * days.value[0], last, settings.discount, settings.gae_lambda
        )
        experience = ppo.Experience(
            days.log_probability, advantage, advantage + days.value, 1.0 * counted
        )
        clock = [jnp.repeat(a[:, None], settings.environments, 1) for a in days.view[:2]]
        rollout = View(*clock, *days.view[2:]), days.signals, days.targets, experience

        def objective(villager: Villager, minibatch: tuple, key: Array) -> Array:
            view, signals, targets, experience = minibatch
            choice = villager(view)
            logits = jnp.where(view.alive[:, None], choice.target_logits, channels.BARRED)
            log_probability = channels.log_probability(logits, targets)
            log_probability += channels.log_probability(choice.signal_logits, signals).sum(-1)
            entropy = channels.entropy(logits) + channels.entropy(choice.signal_logits).sum(-1)
            bonus = settings.entropy_weight * entropy
            return ppo.loss(settings, experience, log_probability, choice.value, bonus)

        rollout = jax.tree.map(lambda a: jax.lax.collapse(a, 0, 2), rollout)
        rate = scheduled_rate(settings, progress)
        learner = ppo.optimise(learner, objective, rollout, order_key, settings, rate)
        return learner, None, {"success": werewolf.villagers_won(village).mean()}

    @eqx.filter_jit
    def play(
        self, villager: Callable, key: Array, greedy: bool, scrambled: Array
    ) -> tuple[Village, Turn]:
        village, turns = werewolf.play(self.settings, villager, key, PIECE, greedy, scrambled)
        return village, turns._replace(view=None, log_probability=None, value=None)  # type: ignore[arg-type]

    def evaluate(self, agents: Villager, key: Array, world: None) -> dict[str, float]:
        def games(villager: Villager, scrambled: bool) -> list[dict[str, float]]:
            return [
                _scores(*jax.device_get(self.play(villager, k, self.greedy, np.array(scrambled))))
                for k, _ in pieces(key, TEST_GAMES, PIECE)
            ]

        aimless = jax.tree.map(lambda weight: np.zeros(weight.shape, weight.dtype), agents)
        real, scrambled, random = (
            jax.tree.map(lambda *parts: np.mean(parts), *played)
            for played in (games(agents, False), games(agents, True), games(aimless, False))
        )
        return real | {
            "success": real["win_vil_mean"],
            "success_scrambled": scrambled["win_vil_mean"],
            "chance": random["win_vil_mean"],
        }

    def corpus(
        self, agents: Villager, key: Array, world: None, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        for piece_key, wanted in pieces(key, lines or self.settings.lines, PIECE):
            played = jax.device_get(self.play(agents, piece_key, greedy, np.array(False)))
            yield _lines(*played, wanted)


def _scores(village: Village, turns: Turn) -> dict[str, float]:
    voted, votes = turns.acted[:, DAY_VOTE], turns.targets[:, DAY_VOTE]
    executed = turns.died[:, DAY_VOTE].argmax(-1)[..., None]
    won = np.mean(werewolf.villagers_won(village))
    return {
        "win_vil_mean": won,
        "win_wolf": 1 - won,
        "tot_days": voted.any(-1).sum(0).mean(),
        "suicide": (votes == np.arange(votes.shape[-1]))[voted].mean(),
        "accord": (votes == executed)[voted].mean(),
    }


def _lines(village: Village, turns: Turn, wanted: int) -> Lines:
    """Every signal in time order, and by seat within a step."""
    day, phase, _, seat = np.indices(turns.acted.shape)
    deaths = turns.died.reshape(-1, *village.wolf.shape)
    alive = (np.cumsum(deaths, axis=0) - deaths == 0).reshape(turns.acted.shape)

    def by_game(column: Array | np.ndarray) -> np.ndarray:
        return np.moveaxis(column, 2, 0).reshape(PIECE, -1, *column.shape[4:])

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
