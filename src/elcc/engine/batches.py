"""A game whose scores and corpus both come from playing fresh batches of it."""

import abc
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import jax
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import noise
from elcc.engine.split import STREAM
from elcc.engine.system import System, pieces

PIECE = 1000  # games played at once
TEST_GAMES = 20_000


class Played(NamedTuple):
    tokens: Any  # [game, length]
    meanings: dict[str, Any]  # with `success`, and `held_out` if training lacks some meanings
    scrambled: Any  # whether each game is won on another game's messages


class BatchGame(System):
    greedy: ClassVar[bool] = True

    @abc.abstractmethod
    def play(self, agents: Any, key: Array, greedy: bool) -> Played:
        """`PIECE` fresh games."""

    @abc.abstractmethod
    def chance(self) -> float: ...

    def lines_of(self, played: Played, count: int) -> Lines:
        return Lines.of_rows(played.tokens, played.meanings, count)

    def own_scores(self, agents: Any, played: Played, key: Array, greedy: bool) -> dict[str, Any]:
        """Further scores, given the test's games."""
        return {}

    def evaluate(self, agents: Any, key: Array, world: Any, greedy: bool) -> dict[str, float]:
        games = [self.play(agents, own, greedy) for own, _ in pieces(key, TEST_GAMES, PIECE)]
        played = jax.tree.map(lambda *parts: np.concatenate(parts), *jax.device_get(games))
        scrambled = self.scores_of(played.meanings | {"success": played.scrambled})
        return {
            **self.scores_of(played.meanings),
            "success_scrambled": scrambled["success"],
            "chance": self.chance(),
            **self.own_scores(agents, played, key, greedy),
        }

    def corpus(
        self, agents: Any, key: Array, world: Any, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        for own, wanted in pieces(key, lines or self.settings.lines, PIECE):
            yield self.lines_of(jax.device_get(self.play(agents, own, greedy)), wanted)

    def split(self, count: int) -> tuple[Array, Array]:
        """The numbers below `count` that training may show, and whether each is held out."""
        key = jax.random.fold_in(jax.random.key(self.settings.seed), STREAM)
        order, held_out = noise.permutation(key, (count,)), round(self.settings.held_out * count)
        return order[held_out:], order.argsort() < held_out
