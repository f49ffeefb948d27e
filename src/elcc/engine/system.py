"""What the runner asks of a system."""

import abc
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import equinox as eqx
import jax
import msgspec.inspect
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine.learner import Learner
from elcc.records import Channel
from elcc.settings import Settings

if TYPE_CHECKING:
    from elcc.images.embeddings import Embeddings

Curves = dict[str, Array]


class System(eqx.Module):
    """A game, its agents and their training. A system's system.py defines one, named `Game`.

    `begin` and `update` are pure functions: they are compiled, and may be batched over seeds.
    """

    settings: Any
    # Whether upstream's corpus holds the likeliest tokens rather than sampled ones.
    greedy: ClassVar[bool] = False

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

    def world(self, images: "Embeddings | None") -> Any:
        """What is prepared once per process, such as rendered images."""
        return images

    def feed(self, world: Any, block: int) -> Any:
        """Arrays for one block of updates. Seeds that train together share them."""
        return None


def trace_floats(kind: type[Settings]) -> None:
    """Make settings a pytree whose leaves are the values that need no recompiling."""
    fields = msgspec.inspect.type_info(kind).fields  # type: ignore[attr-defined]
    floats = [field.name for field in fields if isinstance(field.type, msgspec.inspect.FloatType)]
    traced = [*floats, "seed", "updates"]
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
