"""Villagers talk and vote so as to find the scripted wolves. A line is a whole game."""

from collections.abc import Iterator

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine.system import System, aimless, pieces
from elcc.records import Channel

from . import werewolf
from .werewolf import DAY_VOTE, NIGHT_KILL, Policy, Turn, Village

PIECE = 50  # games of a corpus played at once, and so the fewest that a snapshot costs
TEST_PIECE = 250
TEST_GAMES = 2000


class Werewolf(System):
    """A recipe's agents are one `Policy`, which all villagers follow."""

    solved_at = 0.85

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.vocabulary, length=self.settings.length)

    @eqx.filter_jit
    def scores(
        self, villager: Policy, key: Array, greedy: bool, scrambled: bool
    ) -> dict[str, Array]:
        village, rounds = werewolf.play(self.settings, villager, key, TEST_PIECE, greedy, scrambled)
        vote, won = rounds.day_vote, werewolf.villagers_won(village).mean()
        executed = vote.died.argmax(-1, keepdims=True)
        return {
            "win_vil_mean": won,
            "win_wolf": 1 - won,
            "tot_days": vote.acted.any(-1).sum(0).mean(),
            "suicide": (vote.targets == jnp.arange(self.settings.players)).mean(where=vote.acted),
            "accord": (vote.targets == executed).mean(where=vote.acted),
        }

    def evaluate(self, agents: Policy, key: Array, world: None, greedy: bool) -> dict[str, float]:
        def mean(villager: Policy, scrambled: bool) -> dict[str, float]:
            played = [
                self.scores(villager, k, greedy, scrambled)
                for k, _ in pieces(key, TEST_GAMES, TEST_PIECE)
            ]
            return jax.tree.map(lambda *parts: np.mean(parts), *jax.device_get(played))

        real = mean(agents, scrambled=False)
        return real | {
            "success": real["win_vil_mean"],
            "success_scrambled": mean(agents, scrambled=True)["win_vil_mean"],
            "chance": mean(aimless(agents), scrambled=False)["win_vil_mean"],
        }

    @eqx.filter_jit
    def play(self, villager: Policy, key: Array, greedy: bool) -> tuple[Village, Turn]:
        """Whole games, with their turns [round, step, game, seat, ...]."""
        village, rounds = werewolf.play(self.settings, villager, key, PIECE, greedy)
        turns = jax.tree.map(lambda *steps: jnp.stack(steps, 1), *(turn[1:] for turn in rounds))
        return village, Turn(village.view, *turns)

    def corpus(
        self, agents: Policy, key: Array, world: None, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        for piece_key, wanted in pieces(key, lines or self.settings.lines, PIECE):
            village, turns = jax.device_get(self.play(agents, piece_key, greedy))
            yield _lines(village, turns, wanted)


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
