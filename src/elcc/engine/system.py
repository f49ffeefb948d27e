"""What the runner asks of a system."""

import abc
from collections.abc import Iterator
from typing import Any, ClassVar

import equinox as eqx
import jax
import msgspec.inspect
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine.asking import Columns
from elcc.engine.learner import Learner
from elcc.records import Channel
from elcc.settings import Settings
from elcc.support.errors import ElccError

Curves = dict[str, Array]


class System(eqx.Module):
    """A game and a recipe for learning it. A recipe's system.py defines one, named `Game`.

    The game's part is `channel`, `evaluate` and `corpus`; the recipe's, `begin` and `update`.
    `begin` and `update` are pure functions: they are compiled, and may be batched over seeds.
    """

    settings: Any
    # Whether upstream's corpus holds the likeliest tokens rather than sampled ones.
    greedy: ClassVar[bool] = False
    # The success below which a run is marked as unsolved. None is halfway from chance to 1.
    solved_at: ClassVar[float | None] = None
    # The settings that two runs must share for the sender of one to play with the other's receiver.
    shared_settings: ClassVar[tuple[str, ...]] = ()

    @abc.abstractmethod
    def channel(self) -> Channel: ...

    @abc.abstractmethod
    def begin(self, key: Array) -> tuple[Learner, Any]:
        """Untrained agents, and whatever else is carried from one update to the next."""

    @abc.abstractmethod
    def update(
        self, learner: Learner, carry: Any, key: Array, progress: Array, data: Any
    ) -> tuple[Learner, Any, Curves]:
        """One training update, with the values to plot. `data` comes from `feed`."""

    @abc.abstractmethod
    def evaluate(self, agents: Any, key: Array, world: Any, greedy: bool) -> dict[str, float]:
        """`success`, `success_scrambled`, `chance` and upstream's metrics, on fresh games."""

    @abc.abstractmethod
    def corpus(
        self, agents: Any, key: Array, world: Any, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        """A corpus in pieces: of `lines` lines, or else of the system's usual size."""

    def progress(self, scores: dict[str, float]) -> dict[str, float]:
        """`success`, `success_scrambled` and `chance` by the measure that best shows learning."""
        return scores

    def scores_of(self, meanings: dict[str, np.ndarray]) -> dict[str, float]:
        """A snapshot's `success`, from its lines. Without it each snapshot costs an `evaluate`."""
        if "success" not in meanings:
            return {}
        won = meanings["success"]
        unseen = meanings["held_out"] if self.holds_out else np.zeros(len(won), bool)
        parts = {"success": won[~unseen], "success_held_out": won[unseen]}
        return {name: part.mean() for name, part in parts.items() if len(part)}

    @property
    def holds_out(self) -> bool:
        """Whether a setting keeps some meanings from training. Lines then have `held_out`."""
        return bool(getattr(self.settings, "held_out", 0))

    def has_finished(self, carry: Any) -> Array | bool:
        """The stop rule, if training may end before `updates`."""
        return False

    def world(self, images: Any) -> Any:
        """What is prepared once per process, given the variant's `Embeddings` or None."""
        return images

    def feed(self, world: Any, block: int) -> Any:
        """Arrays for one block of updates. Seeds that train together share them."""
        return None

    def ask_sender(
        self, agents: Any, meanings: Columns, key: Array, world: Any, greedy: bool
    ) -> np.ndarray | list[list[int]]:
        """The tokens [line, length] for a user's meanings, as a corpus would hold them."""
        raise ElccError("This system's senders cannot be asked about a meaning outside a game.")

    def ask_receiver(
        self, agents: Any, tokens: np.ndarray, candidates: Columns | None, world: Any
    ) -> Columns:
        """The answers to messages [line, length]. Candidates have the axes [line, candidate]."""
        raise ElccError("This system's receivers cannot be asked about a message outside a game.")

    def paired(self, sender: Any, receiver: Any) -> Any:
        """One run's sender with another's receiver: by default, `sender` and all the rest."""
        if isinstance(sender, dict) and "sender" in sender:
            return receiver | {"sender": sender["sender"]}
        if not hasattr(sender, "sender"):
            raise ElccError("This system's agents are not a sender and a receiver.")
        return eqx.tree_at(lambda agents: agents.sender, receiver, sender.sender)


def trace_floats(kind: type[Settings]) -> None:
    """Make settings a pytree whose leaves are the values that need no recompiling."""
    fields = msgspec.inspect.type_info(kind).fields  # type: ignore[attr-defined]
    floats = [field.name for field in fields if isinstance(field.type, msgspec.inspect.FloatType)]
    # Training is another program with meanings held out.
    traced = [*(name for name in floats if name != "held_out"), "seed", "updates", "snapshots"]
    static = [field.name for field in fields if field.name not in traced]

    def flatten(settings: Settings) -> tuple[list, tuple]:
        return [getattr(settings, n) for n in traced], tuple(getattr(settings, n) for n in static)

    def unflatten(constants: tuple, leaves: Any) -> Settings:
        return kind(**dict(zip(static + traced, (*constants, *leaves), strict=True)))

    jax.tree_util.register_pytree_node(kind, flatten, unflatten)


def pieces(key: Array, total: int, size: int) -> Iterator[tuple[Array, int]]:
    """A key for each batch of `size` games, and how many of them are still wanted."""
    for number, first in enumerate(range(0, total, size)):
        yield jax.random.fold_in(key, number), min(size, total - first)


def aimless(agents: Any) -> Any:
    """Agents whose weights are all 0, so that every choice is uniform."""
    return jax.tree.map(lambda weight: np.zeros(weight.shape, weight.dtype), agents)
