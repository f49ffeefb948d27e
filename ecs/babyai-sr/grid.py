"""The grid world, batched over the last axis of every array.

Walls never move, so a world is a short list of things rather than a grid of cells. Places are
(x, y) from the top left, and the codes for kinds, colours and door states are MiniGrid's.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import noise

from .levels import Level

EMPTY, WALL, DOOR, KEY, BALL, BOX = 1, 2, 4, 5, 6, 7
OPEN, SHUT, LOCKED = 0, 1, 2
LEFT, RIGHT, ADVANCE, PICK_UP, DROP, TOGGLE, IDLE = range(7)
ACTIONS, COLOURS, GREY = 7, 6, 5
TIME_LIMIT = 64
CARRIED, GONE = -1, -2  # the x of a thing that is not on the grid
DOOR_X = 4


class World(NamedTuple):
    # [things, batch]: the door and the key where the level has them, then the objects
    kind: Array
    colour: Array
    thing_x: Array
    thing_y: Array
    # [batch]
    door_state: Array
    x: Array
    y: Array
    heading: Array  # 0 east, 1 south, 2 west, 3 north
    mission_kind: Array
    mission_colour: Array
    mission_twins: Array  # whether two objects match: "a" rather than "the"
    steps: Array


class Cell(NamedTuple):
    kind: Array
    colour: Array
    state: Array


def size(level: Level) -> int:
    return 8 if level == "GoToObj" else 9


def layouts(level: Level, key: Array, count: int) -> World:
    keys = iter(jax.random.split(key, 12))

    def draw(choices: int, rows: tuple[int, ...] = ()) -> Array:
        return noise.integers(next(keys), (*rows, count), choices)

    objects = 2 if level == "GoToObjLocked_ambiguous" else 1
    colour, heading, zeros = draw(COLOURS, (objects,)), draw(4), jnp.zeros(count, int)
    if level == "GoToObj":
        kind, (x, y) = KEY + draw(3, (1,)), 1 + draw(6, (2,))
        cell_y, cell_x = 1 + jnp.array(jnp.divmod(jnp.arange(36), 6))
        cell = noise.among(next(keys), abs(cell_x - x[:, None]) + abs(cell_y - y[:, None]) >= 2)
        things = kind, colour, 1 + cell[None] % 6, 1 + cell[None] // 6
        return World(*things, zeros, x, y, heading, kind[0], colour[0], zeros > 0, zeros)

    kind, first = BALL + draw(2, (objects,)), draw(9)
    cell = jnp.stack([first, (first + 1 + draw(8)) % 9])[:objects]
    chosen = draw(objects) == 0
    mission = jnp.where(chosen, kind[0], kind[-1]), jnp.where(chosen, colour[0], colour[-1])
    twins = ((kind == mission[0]) & (colour == mission[1])).sum(0) > 1
    door_colour, (door_y, key_x, key_y) = draw(COLOURS), 1 + draw(3, (3,))
    fixtures = [(zeros + DOOR, door_colour, zeros + DOOR_X, door_y)]
    if level != "GoToObjUnlocked":
        fixtures.append((zeros + KEY, door_colour, key_x, key_y))
    fixed = [jnp.stack(rows) for rows in zip(*fixtures, strict=True)]

    # The receiver's 36 poses in its room, less those on a thing or facing one.
    pose = jnp.arange(36)[:, None, None]
    pose_x, pose_y = 1 + pose % 3, 1 + pose // 3 % 3
    front_x, front_y = _ahead(pose_x, pose_y, pose // 9)
    on = (pose_x == fixed[2]) & (pose_y == fixed[3])
    facing = (front_x == fixed[2]) & (front_y == fixed[3])
    pose = noise.among(next(keys), ~(on | facing).any(1).T)
    loose = kind, colour, 5 + cell % 3, 1 + cell // 3
    kind, colour, thing_x, thing_y = map(jnp.concatenate, zip(fixed, loose, strict=True))
    state = zeros + (SHUT if level == "GoToObjUnlocked" else LOCKED)
    receiver = 1 + pose % 3, 1 + pose // 3 % 3, pose // 9
    return World(kind, colour, thing_x, thing_y, state, *receiver, *mission, twins, zeros)


def _ahead(x: Array, y: Array, heading: Array) -> tuple[Array, Array]:
    return x + (heading == 0) - (heading == 2), y + (heading == 1) - (heading == 3)


def _in_front(world: World) -> Array:
    x, y = _ahead(world.x, world.y, world.heading)
    return (world.thing_x == x) & (world.thing_y == y)


def cell_of(world: World, here: Array, wall: Array | bool) -> Cell:
    """The cell that holds the thing `here` marks, if it marks one."""
    found = here.any(0)
    kind = jnp.where(found, (world.kind * here).sum(0), jnp.where(wall, WALL, EMPTY))
    colour = jnp.where(found, (world.colour * here).sum(0), jnp.where(wall, GREY, 0))
    return Cell(kind, colour, jnp.where(kind == DOOR, world.door_state, 0))


def is_wall(level: Level, x: Array, y: Array) -> Array:
    spacing = 7 if level == "GoToObj" else 4
    return (x % spacing == 0) | (y % spacing == 0)


def cell_ahead(level: Level, world: World) -> Cell:
    x, y = _ahead(world.x, world.y, world.heading)
    return cell_of(world, _in_front(world), is_wall(level, x, y))


def load(world: World) -> Cell:
    return cell_of(world, world.thing_x == CARRIED, False)


def step(level: Level, world: World, action: Array) -> tuple[World, Array]:
    """The world after an action, and whether the mission is now met."""
    ahead, held, faced = cell_ahead(level, world), load(world), _in_front(world)
    front_x, front_y = _ahead(world.x, world.y, world.heading)
    at_door = ahead.kind == DOOR
    moves = (action == ADVANCE) & ((ahead.kind == EMPTY) | (at_door & (ahead.state == OPEN)))
    taken = faced & (action == PICK_UP) & (held.kind == EMPTY) & (ahead.kind >= KEY)
    dropped = (world.thing_x == CARRIED) & (action == DROP) & (ahead.kind == EMPTY)
    opened = faced & (action == TOGGLE) & (ahead.kind == BOX)
    has_key = (held.kind == KEY) & (held.colour == ahead.colour)
    toggles = (action == TOGGLE) & at_door & ((ahead.state != LOCKED) | has_key)
    world = world._replace(
        thing_x=jnp.where(
            taken, CARRIED, jnp.where(opened, GONE, jnp.where(dropped, front_x, world.thing_x))
        ),
        thing_y=jnp.where(dropped, front_y, world.thing_y),
        door_state=jnp.where(toggles, jnp.where(ahead.state == OPEN, SHUT, OPEN), world.door_state),
        x=jnp.where(moves, front_x, world.x),
        y=jnp.where(moves, front_y, world.y),
        heading=(world.heading + (action == RIGHT) - (action == LEFT)) % 4,
        steps=world.steps + 1,
    )
    return world, (_in_front(world) & wanted(world)).any(0)


def wanted(world: World) -> Array:
    """Which things match the mission."""
    return (world.kind == world.mission_kind) & (world.colour == world.mission_colour)


def target_offset(world: World) -> tuple[Array, Array]:
    """How far the first thing that matches the mission is to the receiver's right, and ahead."""
    right, ahead = turned(world.heading, world.thing_x - world.x, world.thing_y - world.y)
    target = jax.nn.one_hot(jnp.argmax(wanted(world), 0), len(right), dtype=int, axis=0)
    return (right * target).sum(0), (ahead * target).sum(0)


def reward(level: Level, world: World, met: Array) -> Array:
    return met * (1 - 0.9 * world.steps / (64 if level == "GoToObj" else 100))


def turned(heading: Array, east: Array, south: Array) -> tuple[Array, Array]:
    """An offset as seen along a heading: how far to the right, and how far ahead."""
    along_x, along_y = _ahead(jnp.array(0), jnp.array(0), heading)
    return south * along_x - east * along_y, east * along_x + south * along_y
