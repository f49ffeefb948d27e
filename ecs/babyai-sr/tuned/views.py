"""The views as this recipe's agents get them: one with two hints, and one without colours."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from .. import grid, views
from ..grid import World
from ..levels import Level

KINDS = views.KINDS
RECEIVER_FIELDS = [*views.RECEIVER_FIELDS, *views.MISSION_FIELDS, 2, 2]


def receiver_view(level: Level, world: World) -> Array:
    """With whether the cell ahead has the mission's kind, and its colour."""
    ahead = grid.cell_ahead(level, world)
    agree = ahead.kind == world.mission_kind, ahead.colour == world.mission_colour
    return jnp.column_stack([views.receiver_view(level, world), views.mission(world), *agree])


def sender_view(level: Level, world: World) -> Array:
    """Without colours, which are of no use to one who does not know the mission."""
    view = views.sender_view(level, world)
    return view[:, _colourless(view.shape[1])]


def sender_fields(level: Level) -> list[int]:
    fields = np.array(views.sender_fields(level))
    return fields[_colourless(len(fields))].tolist()


def _colourless(fields: int) -> np.ndarray:
    return np.delete(np.arange(fields), slice(7, None, len(views.THING_FIELDS)))
