"""Operations on whole trees of arrays."""

from typing import TypeVar

import jax
import jax.numpy as jnp
from jax import Array

Tree = TypeVar("Tree")


def pick(where: Array, yes: Tree, no: Tree) -> Tree:
    return jax.tree.map(lambda a, b: jnp.where(where, a, b), yes, no)


def merged(tree: Tree) -> Tree:
    """With the first two axes of each array as one."""
    return jax.tree.map(lambda a: jax.lax.collapse(a, 0, 2), tree)


def swapped(tree: Tree) -> Tree:
    """Between [time, game, ...] and [game, time, ...]."""
    return jax.tree.map(lambda a: a.swapaxes(0, 1), tree)
