"""Batch normalisation, as PyTorch defines it, over the rows of a batch that count."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

MOMENTUM, EPSILON = 0.1, 1e-5


class BatchNorm(NamedTuple):
    scale: Array
    shift: Array
    # Running statistics. Training gives them no gradient, so an optimiser leaves them alone.
    mean: Array
    variance: Array

    @staticmethod
    def of(width: int) -> "BatchNorm":
        return BatchNorm(jnp.ones(width), jnp.zeros(width), jnp.zeros(width), jnp.ones(width))

    def __call__(self, features: Array) -> Array:
        factor = self.scale * jax.lax.rsqrt(self.variance + EPSILON)
        return (features - self.mean) * factor + self.shift

    def in_training(
        self, features: Array, counted: Array | None = None
    ) -> tuple[Array, "BatchNorm"]:
        """Features [row, ..., width] by their own statistics, and the running ones moved on."""
        rows = features.reshape(-1, features.shape[-1])
        if counted is None:
            total, mean, variance = jnp.asarray(max(len(rows), 2)), rows.mean(0), rows.var(0)
        else:
            weights = jnp.repeat(counted, len(rows) // len(counted))
            total = jnp.maximum(weights.sum(), 2)
            mean = weights @ rows / total
            variance = weights @ (rows - mean) ** 2 / total
        moved = self._replace(
            mean=self.mean + MOMENTUM * (mean - self.mean),
            variance=self.variance + MOMENTUM * (variance * total / (total - 1) - self.variance),
        )
        return self._replace(mean=mean, variance=variance)(features), moved

    def with_statistics(self, other: "BatchNorm") -> "BatchNorm":
        return self._replace(mean=other.mean, variance=other.variance)
