"""An open plane with the goal at its centre. Positions are [..., 2]."""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import noise

GOAL_RADIUS = 1.0
START_RADIUS = 9.0
TIME_LIMIT = 28


def starts(key: Array, *shape: int) -> Array:
    """Points uniform by area in the ring between the two radii."""
    turn, area = noise.uniform(key, (2, *shape))
    radius = jnp.sqrt(GOAL_RADIUS**2 + area * (START_RADIUS**2 - GOAL_RADIUS**2))
    angle = 2 * math.pi * turn
    return radius[..., None] * jnp.stack([jnp.cos(angle), jnp.sin(angle)], axis=-1)


def observe(position: Array) -> Array:
    return position / START_RADIUS


def displacement(action: Array) -> Array:
    clipped = jnp.clip(action, -1, 1)
    return clipped / jnp.maximum(jnp.linalg.norm(clipped, axis=-1, keepdims=True), 1)


def move(position: Array, action: Array) -> tuple[Array, Array, Array]:
    """The new position, the reward, and whether the goal was reached."""
    moved = position + displacement(action)
    distance = jnp.linalg.norm(moved, axis=-1)
    arrived = distance <= GOAL_RADIUS
    return moved, jnp.linalg.norm(position, axis=-1) - distance + arrived, arrived


def chance() -> float:
    """The success of always taking full steps in one direction.

    A start at height y on that line of march stops in the goal with probability
    min(1, chord), over the stretch from the goal's edge to the ring's.
    """
    height = np.linspace(-GOAL_RADIUS, GOAL_RADIUS, 2001)
    half_chord = np.sqrt(GOAL_RADIUS**2 - height**2)
    stretch = np.sqrt(START_RADIUS**2 - height**2) - half_chord
    area = np.trapezoid(stretch * np.minimum(1, 2 * half_chord), height)
    return float(area / (math.pi * (START_RADIUS**2 - GOAL_RADIUS**2)))
