"""What each agent sees: small integers [batch, fields], and their one-hot features."""

import jax
import jax.numpy as jnp
from jax import Array

from .. import grid
from ..grid import World
from ..levels import Level

REACH = 7  # the furthest that a thing can be from the receiver, along either axis
KINDS = 8
RECEIVER_FIELDS = [KINDS, grid.COLOURS, 3, KINDS, grid.COLOURS, KINDS, grid.COLOURS, 2, 2, 2]
THING_FIELDS = [2 * REACH + 2, 2 * REACH + 2, KINDS]


def receiver_view(level: Level, world: World) -> Array:
    """The cell ahead, the receiver's load, and the mission, with how the first and last agree."""
    ahead, load = grid.cell_ahead(level, world), grid.load(world)
    mission = world.mission_kind, world.mission_colour, world.mission_twins
    agree = ahead.kind == world.mission_kind, ahead.colour == world.mission_colour
    return jnp.stack([*ahead, load.kind, load.colour, *mission, *agree], axis=-1)


def sender_view(level: Level, world: World) -> Array:
    """The whole grid turned so that the receiver heads up, as a list of what stands in it.

    The mission is not in it, and neither are colours, which are of no use without the mission.
    The walls follow from the receiver's place in the turned grid and from the door's side.
    """
    last = grid.size(level) - 1
    # Offsets from the centre are doubled, so that they are whole numbers in an 8x8 grid too.
    right, ahead = grid.turned(world.heading, 2 * world.x - last, 2 * world.y - last)
    place = [(right + last) // 2, (ahead + last) // 2]
    # Only one wall has a door, so its place in the turned picture gives the heading away.
    side = world.heading * (level != "GoToObj")
    offsets = grid.turned(world.heading, world.thing_x - world.x, world.thing_y - world.y)
    # The receiver hides the door when it stands in it, but the gap in the wall shows.
    thing_right, thing_ahead = (jnp.where(world.thing_x >= 0, o + REACH + 1, 0) for o in offsets)
    kind = jnp.where(world.thing_x == grid.GONE, 0, world.kind)
    things = jnp.stack([thing_right, thing_ahead, kind], axis=1).reshape(-1, len(world.x))
    return jnp.stack([*place, side, world.door_state, *things], axis=-1)


def sender_fields(level: Level) -> list[int]:
    things = jax.eval_shape(lambda: grid.layouts(level, jax.random.key(0), 1)).kind.shape[0]
    return [grid.size(level), grid.size(level), 4, 3, *THING_FIELDS * things]
