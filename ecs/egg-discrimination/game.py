"""The receiver picks the sender's item from among distractors."""

import abc
from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import asking, noise
from elcc.engine.asking import Columns
from elcc.engine.attributes import AttributeGame
from elcc.support.errors import ElccError

MOST_ITEMS = 2**16  # that a receiver is asked to choose among, when given no candidates


class Discrimination(AttributeGame):
    @abc.abstractmethod
    def rate(self, agents: Any, summary: Array, candidates: Array) -> Array:
        """The receiver's logits [game, candidate]."""

    def chance(self) -> float:
        return 1 / (self.settings.distractors + 1)

    def candidates(
        self, key: Array, items: Array, draw: Callable[..., Array]
    ) -> tuple[Array, Array]:
        """Different items [games, distractors + 1, attributes], and the target's place."""
        count = self.settings.distractors + 1
        place_key, key = jax.random.split(key)

        def repeated(rows: Array) -> Array:
            same = (rows[:, :, None] == rows[:, None]).all(-1)
            return jnp.tril(same, -1).any(-1)

        def redraw(carry: tuple[Array, Array]) -> tuple[Array, Array]:
            rows, (key, draw_key) = carry[0], jax.random.split(carry[1])
            fresh = draw(draw_key, len(items), count)
            return jnp.where(repeated(rows)[..., None], fresh, rows), key

        copies = jnp.repeat(items[:, None], count, axis=1)
        rows, _ = jax.lax.while_loop(lambda c: repeated(c[0]).any(), redraw, (copies, key))
        place = noise.integers(place_key, (len(items),), count)
        return jax.vmap(lambda row, shift: jnp.roll(row, shift, axis=0))(rows, place), place

    def answer(self, agents: Any, summary: Array, items: Array, key: Array) -> dict[str, Array]:
        # Were all distractors seen items, a held-out target would stand out by being new.
        candidates, target = self.candidates(key, items, self.any_items)
        choice = jnp.argmax(self.rate(agents, summary, candidates), axis=-1)
        return {
            "candidates": candidates,
            "target": target,
            "choice": choice,
            "success": choice == target,
        }

    def ask_receiver(
        self, agents: Any, tokens: np.ndarray, candidates: Columns | None, world: None
    ) -> Columns:
        """The item that it picks: among its candidates, or else among all that there are."""
        summaries = self.summaries(agents, tokens)
        if candidates is not None:
            items = self.given_items(candidates, axes=2)
            choice = asking.in_pieces(lambda _, *p: self.pick(agents, *p), summaries, items)
            return self.named(items[np.arange(len(items)), choice]) | {"choice": choice}
        values, attributes = self.settings.values, self.settings.attributes
        if values**attributes > MOST_ITEMS:
            raise ElccError(
                f"There are over {MOST_ITEMS:,} items to choose among. Give candidates."
            )
        items = np.indices((values,) * attributes).reshape(attributes, -1).T
        choice = asking.in_pieces(lambda _, piece: self.pick_any(agents, piece, items), summaries)
        return self.named(items[choice])

    @eqx.filter_jit
    def pick(self, agents: Any, summary: Array, candidates: Array) -> Array:
        return self.rate(agents, summary, candidates).argmax(-1)

    @eqx.filter_jit
    def pick_any(self, agents: Any, summary: Array, items: Any) -> Array:
        """As `pick`, with the same candidates in every game."""
        return jax.lax.map(
            lambda own: self.pick(agents, own[None], items[None])[0], summary, batch_size=16
        )
