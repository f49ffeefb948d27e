"""A sender steers a blind receiver to the centre of a plane, one symbol a step."""

import abc
import math
from collections.abc import Iterator
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import asking, channels
from elcc.engine.asking import Columns
from elcc.engine.system import System, pieces
from elcc.records import Channel
from elcc.support.errors import ElccError

from . import plane

PIECE = 250  # episodes played at once, and so the fewest that a snapshot costs
TEST_EPISODES = 3000


class Navigation(System):
    solved_at = 0.9

    @abc.abstractmethod
    def logits(self, agents: Any, position: Array) -> Array:
        """The sender's, over the symbols."""

    @abc.abstractmethod
    def lexicon(self, agents: Any) -> Array:
        """The receiver's action [symbol, 2] on each symbol, which is all that it sees."""

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.lexicon_size, length=1)

    @eqx.filter_jit
    def play(self, agents: Any, key: Array, greedy: bool, scrambled: Array) -> dict[str, Array]:
        """Whole episodes with one-hot symbols and no action noise: [episode, step, ...]."""
        keys = jax.random.split(key, plane.TIME_LIMIT + 1)
        lexicon = self.lexicon(agents)

        def walk(carry: tuple[Array, Array], symbol_key: Array) -> tuple[tuple, dict[str, Array]]:
            position, going = carry
            _, token = channels.discrete(greedy)(symbol_key, self.logits(agents, position))
            action = lexicon[jnp.where(scrambled, channels.scramble(token), token)]
            moved, _, arrived = plane.move(position, action)
            step = {
                "token": token,
                "spoken": going,
                "arrived": going & arrived,
                "position": position,
                "displacement": plane.displacement(action),
            }
            return (moved, going & ~arrived), step

        first = plane.starts(keys[0], PIECE), jnp.ones(PIECE, bool)
        return jax.tree.map(lambda a: a.swapaxes(0, 1), jax.lax.scan(walk, first, keys[1:])[1])

    def evaluate(self, agents: Any, key: Array, world: None, greedy: bool) -> dict[str, float]:
        def episodes(scrambled: bool) -> dict[str, np.ndarray]:
            played = [
                self.play(agents, piece_key, greedy, jnp.array(scrambled))
                for piece_key, _ in pieces(key, TEST_EPISODES, PIECE)
            ]
            return jax.tree.map(lambda *parts: np.concatenate(parts), *played)

        real, scrambled = episodes(False), episodes(True)
        _, counts = np.unique(real["token"][real["spoken"]], return_counts=True)
        usage = counts / counts.sum()
        return {
            "success_rate": real["arrived"].any(1).mean(),
            "steps": real["spoken"].sum(1).mean(),
            "entropy": -(usage * np.log2(usage)).sum(),
            "success": real["arrived"].any(1).mean(),
            "success_scrambled": scrambled["arrived"].any(1).mean(),
            "chance": plane.chance(),
        }

    def corpus(
        self, agents: Any, key: Array, world: None, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        for piece_key, wanted in pieces(key, lines or self.settings.lines, PIECE):
            steps = jax.device_get(self.play(agents, piece_key, greedy, jnp.array(False)))
            spoken, (x, y) = steps["spoken"], np.moveaxis(steps["position"], -1, 0)
            meanings = {
                "start_x": x[:, 0],
                "start_y": y[:, 0],
                "steps": spoken.sum(1),
                "success": steps["arrived"].any(1),
            }
            states = {
                "step": np.indices(spoken.shape)[1],
                "speaker": np.zeros(spoken.shape, int),
                # The position in categories: one of 16 sectors, and the whole steps to go.
                "attr_0": (np.arctan2(y, x) // (math.pi / 8) % 16).astype(int),
                "attr_1": np.hypot(x, y).astype(int),
                "position": steps["position"],
                "displacement": steps["displacement"],
            }
            yield Lines.of_utterances(steps["token"][..., None], spoken, meanings, states, wanted)

    def ask_sender(
        self, agents: Any, meanings: Columns, key: Array, world: None, greedy: bool
    ) -> np.ndarray:
        """The symbol for each `position`, which is a pair of x and y."""
        pairs = {asking.BARE: meanings["position"]} if "position" in meanings else meanings
        logits = self.logits(agents, jnp.asarray(asking.matrix(pairs, ("x", "y")), float))
        return np.asarray(channels.discrete(greedy)(key, logits)[1])[:, None]

    def ask_receiver(
        self, agents: Any, tokens: np.ndarray, candidates: Columns | None, world: None
    ) -> Columns:
        """The step that it takes."""
        if candidates is not None:
            raise ElccError("This receiver takes a step, and no candidates.")
        dx, dy = np.asarray(plane.displacement(self.lexicon(agents)))[tokens[:, 0]].T
        return {"dx": dx, "dy": dy}
