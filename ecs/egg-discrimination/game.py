"""The receiver picks the sender's item from among distractors."""

import abc
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import noise
from elcc.engine.attributes import AttributeGame


class Discrimination(AttributeGame):
    @abc.abstractmethod
    def rate(self, agents: Any, summary: Array, candidates: Array) -> Array:
        """The receiver's logits [game, candidate]."""

    def chance(self) -> float:
        return 1 / (self.settings.distractors + 1)

    def candidates(self, key: Array, items: Array) -> tuple[Array, Array]:
        """Different items [games, distractors + 1, attributes], and the target's place."""
        count = self.settings.distractors + 1
        place_key, key = jax.random.split(key)

        def repeated(rows: Array) -> Array:
            same = (rows[:, :, None] == rows[:, None]).all(-1)
            return jnp.tril(same, -1).any(-1)

        def redraw(carry: tuple[Array, Array]) -> tuple[Array, Array]:
            rows, (key, draw_key) = carry[0], jax.random.split(carry[1])
            fresh = self.items(draw_key, len(items), count)
            return jnp.where(repeated(rows)[..., None], fresh, rows), key

        copies = jnp.repeat(items[:, None], count, axis=1)
        rows, _ = jax.lax.while_loop(lambda c: repeated(c[0]).any(), redraw, (copies, key))
        place = noise.integers(place_key, (len(items),), count)
        return jax.vmap(lambda row, shift: jnp.roll(row, shift, axis=0))(rows, place), place

    def answer(self, agents: Any, summary: Array, items: Array, key: Array) -> dict[str, Array]:
        candidates, target = self.candidates(key, items)
        choice = jnp.argmax(self.rate(agents, summary, candidates), axis=-1)
        return {
            "candidates": candidates,
            "target": target,
            "choice": choice,
            "success": choice == target,
        }
