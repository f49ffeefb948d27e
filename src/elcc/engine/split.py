"""A random split of attribute-value items into held-out and seen, that lists none of them.

A keyed permutation (a Feistel network) ranks the combinations of the first attributes, anew for
each combination of the others. The lowest ranks are held out, so their share is exact, and an
item of either part is drawn by choosing a rank.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import noise, split_sizes

ROUNDS = 3  # of two steps each
STREAM = 2**31  # sets the split's key apart from the seed's other keys


class Split:
    def __init__(self, settings: Any):
        self.values = values = settings.values
        self.leading, self.ranks, self.held_out = split_sizes.sizes(settings)
        self.powers = values ** np.arange(self.leading)
        self.low = values ** (self.leading // 2)
        self.high = self.ranks // self.low
        keys = jax.random.split(jax.random.fold_in(jax.random.key(settings.seed), STREAM), 3)
        self.high_steps = noise.integers(keys[0], (ROUNDS, self.low), self.high)
        self.low_steps = noise.integers(keys[1], (ROUNDS, self.high), self.low)
        others = settings.attributes - self.leading
        self.shifts = noise.integers(keys[2], (others, values), self.ranks)

    def is_held_out(self, items: Array) -> Array:
        return self._rank(items) < self.held_out

    def moved(self, items: Array, key: Array, held_out: bool | Array) -> Array:
        """Uniform items, with the first attributes drawn again so that all are in one part."""
        count = jnp.where(held_out, self.held_out, self.ranks - self.held_out)
        rank = noise.integers(key, items.shape[:-1], count) + jnp.where(held_out, 0, self.held_out)
        high, low = jnp.divmod(rank, self.low)
        for n in reversed(range(ROUNDS)):
            low = (low - self.low_steps[n, high]) % self.low
            high = (high - self.high_steps[n, low]) % self.high
        number = (high * self.low + low - self._shift(items)) % self.ranks
        return items.at[..., : self.leading].set(number[..., None] // self.powers % self.values)

    def _rank(self, items: Array) -> Array:
        number = (items[..., : self.leading] * self.powers).sum(-1) + self._shift(items)
        high, low = jnp.divmod(number % self.ranks, self.low)
        for n in range(ROUNDS):
            high = (high + self.high_steps[n, low]) % self.high
            low = (low + self.low_steps[n, high]) % self.low
        return high * self.low + low

    def _shift(self, items: Array) -> Array:
        shifts = self.shifts[np.arange(len(self.shifts)), items[..., self.leading :]]
        return shifts.sum(-1) % self.ranks
