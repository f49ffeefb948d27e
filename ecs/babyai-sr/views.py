"""What each agent may see, as small integers [batch, fields] or as a picture of cells.

The sender sees the whole grid, turned so that the receiver heads up, but not the mission. The
receiver sees the cell ahead, its load and the mission.
"""

import jax
import jax.numpy as jnp
from jax import Array

from . import grid
from .grid import World
from .levels import Level

REACH = 7  # the furthest that a thing can be from the receiver, along either axis
KINDS = 8
RECEIVER_FIELDS = [KINDS, grid.COLOURS, 3, KINDS, grid.COLOURS]
MISSION_FIELDS = [KINDS, grid.COLOURS, 2]
THING_FIELDS = [2 * REACH + 2, 2 * REACH + 2, KINDS, grid.COLOURS]
MARK = 10  # added to the kind of the receiver's cell in the sender's picture


def receiver_view(level: Level, world: World) -> Array:
    return jnp.stack([*grid.cell_ahead(level, world), *grid.load(world)[:2]], axis=-1)


def mission(world: World) -> Array:
    return jnp.stack([world.mission_kind, world.mission_colour, world.mission_twins], axis=-1)


def sender_view(level: Level, world: World) -> Array:
    """The receiver's place, the door's side and state, and each thing's offset, kind and colour.

    The walls follow from the receiver's place in the turned grid and from the door's side.
    """
    # Only one wall has a door, so its place in the turned picture gives the heading away.
    side = world.heading * (level != "GoToObj")
    offsets = grid.turned(world.heading, world.thing_x - world.x, world.thing_y - world.y)
    # The receiver hides the door when it stands in it, but the gap in the wall shows.
    right, ahead = (jnp.where(world.thing_x >= 0, offset + REACH + 1, 0) for offset in offsets)
    there = world.thing_x != grid.GONE
    things = jnp.stack([right, ahead, world.kind * there, world.colour * there], axis=1)
    place = _in_turned_grid(level, world.heading, world.x, world.y)
    return jnp.stack([*place, side, world.door_state, *things.reshape(-1, len(world.x))], axis=-1)


def sender_fields(level: Level) -> list[int]:
    things = jax.eval_shape(lambda: grid.layouts(level, jax.random.key(0), 1)).kind.shape[0]
    return [grid.size(level), grid.size(level), 4, 3, *THING_FIELDS * things]


def _in_turned_grid(level: Level, heading: Array, x: Array, y: Array) -> tuple[Array, Array]:
    """A place as counted from the left, and from the bottom."""
    last = grid.size(level) - 1
    # Offsets from the centre are doubled, so that they are whole numbers in an 8x8 grid too.
    right, ahead = grid.turned(heading, 2 * x - last, 2 * y - last)
    return (right + last) // 2, (ahead + last) // 2


def sender_picture(level: Level, world: World) -> Array:
    """Cells [batch, from the left, from the top, 3]. The receiver's shows its load."""
    size = grid.size(level)
    left, top = jnp.indices((size, size))[..., None]
    # `turned` is a reflection, since y runs down and "ahead" up, so it is its own inverse.
    x, y = _in_turned_grid(level, world.heading, left, size - 1 - top)
    here = (world.thing_x[:, None, None] == x) & (world.thing_y[:, None, None] == y)
    spread = world._replace(kind=world.kind[:, None, None], colour=world.colour[:, None, None])
    cells = jnp.stack(grid.cell_of(spread, here, grid.is_wall(level, x, y)), axis=-1)
    own = jnp.stack(grid.load(world), axis=-1).at[:, 0].add(MARK)
    return jnp.moveaxis(jnp.where(((x == world.x) & (y == world.y))[..., None], own, cells), 2, 0)


def receiver_picture(level: Level, world: World) -> Array:
    """Its two cells at the bottom of the middle column of an empty 7x7 picture."""
    cells = jnp.array([grid.cell_ahead(level, world), grid.load(world)]).transpose(2, 0, 1)
    return jnp.pad(cells[:, None], ((0, 0), (3, 3), (5, 0), (0, 0)))
