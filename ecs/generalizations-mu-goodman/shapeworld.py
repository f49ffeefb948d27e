"""ShapeWorld's images: one coloured shape on a black ground."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import noise

COLOURS = ("red", "blue", "green", "yellow", "white", "gray")
SHAPES = ("circle", "ellipse", "square", "rectangle", "triangle")
KINDS = len(COLOURS) * len(SHAPES)  # kind = colour * 5 + shape
CIRCLE, ELLIPSE, SQUARE, RECTANGLE, TRIANGLE = range(5)
SIZE = 64
GAZE = 16  # pixels along the side of a window that holds any one figure
# Hue in turns, saturation and value.
_HSV = ((0, 0.9, 0.9), (2 / 3, 0.9, 0.9), (1 / 3, 0.9, 0.9), (1 / 6, 0.9, 0.9), (1 / 6, 0, 1))
_HSV_GRAY = (1 / 12, 0, 0.44)


class Figures(NamedTuple):
    shape: Array
    extents: Array  # [2, n]: semi-axes of round shapes, sides of the others
    centre: Array  # [2, n]
    angle: Array
    rgb: Array  # [n, 3]


def figures(key: Array, kinds: Array) -> Figures:
    keys, count = jax.random.split(key, 6), len(kinds)
    colour, shape = jnp.divmod(kinds, len(SHAPES))

    def between(key: Array, low: Array | int, high: Array | int, *rows: int) -> Array:
        return low + noise.integers(key, (*rows, count), high - low + 1)

    first = between(keys[0], 2, 7) + 2 * (shape >= SQUARE)
    low = jnp.where(first <= 5, 3 * first // 2, 2)
    second = between(keys[1], low, jnp.where(first <= 5, 7, 2 * first // 3 - 1))
    second = jnp.where((shape == ELLIPSE) | (shape == RECTANGLE), second, first)
    swap = noise.uniform(keys[2], (count,)) < 0.5
    extents = jnp.where(swap, jnp.stack([second, first]), jnp.stack([first, second]))
    by_corner = (shape == SQUARE) | (shape == RECTANGLE)
    centre = between(keys[3], 8, 47, 2) + by_corner * extents / 2
    jitter = (2 * noise.uniform(keys[4], (count, 3)) - 1) * jnp.array([0.02, 0.2, 0.2])
    hue, saturation, value = (jnp.array([*_HSV, _HSV_GRAY])[colour] + jitter).T[..., None]
    sector = (jnp.array([5, 3, 1]) + 6 * hue) % 6
    tint = jnp.clip(saturation, 0, 1) * jnp.clip(jnp.minimum(sector, 4 - sector), 0, 1)
    angle = jnp.deg2rad(between(keys[5], 0, 89))
    return Figures(shape, extents, centre, angle, jnp.clip(value, 0, 1) * (1 - tint))


def render(figure: Figures) -> Array:
    """Images [n, 64, 64, 3] from 0 to 1. A pixel is covered as far as it lies inside the edge."""
    shape, (a, b), (x, y), angle = (part[..., None, None] for part in figure[:4])
    across, down = jnp.arange(SIZE) + 0.5 - x, jnp.arange(SIZE)[:, None] + 0.5 - y
    u = across * jnp.cos(angle) + down * jnp.sin(angle)
    v = down * jnp.cos(angle) - across * jnp.sin(angle)
    # Signed distances to the edge; the ellipse's is exact to first order.
    radius = jnp.sqrt((u / a) ** 2 + (v / b) ** 2 + 1e-9)
    oval = (radius - 1) * radius / jnp.sqrt((u / a**2) ** 2 + (v / b**2) ** 2 + 1e-12)
    box = jnp.maximum(abs(u) - a / 2, abs(v) - b / 2)
    # The triangle's bounding box is centred, which puts its centroid below the centre.
    inradius = a / (2 * math.sqrt(3))
    w = v - inradius / 2
    triangle = jnp.maximum(w, abs(u) * math.sqrt(3) / 2 - w / 2) - inradius
    distance = jnp.where(shape <= ELLIPSE, oval, jnp.where(shape == TRIANGLE, triangle, box))
    return jnp.clip(0.5 - distance, 0, 1)[..., None] * figure.rgb[:, None, None]


def gaze(images: Array) -> Array:
    """The window about the centre of brightness of each image [n, size, size, 3].

    Each row of the result is bytes: the window's pixels, then where its corner lies.
    """
    light = images.sum(-1)
    places = jnp.arange(images.shape[1])

    def corner(profile: Array) -> Array:
        return jnp.round(profile @ places / profile.sum(-1) - (GAZE - 1) / 2).astype(int)

    def window(image: Array, top: Array, left: Array) -> Array:
        return jax.lax.dynamic_slice(image, (top, left, 0), (GAZE, GAZE, 3))

    tops, lefts = (jnp.maximum(corner(light.sum(axis)), 0) for axis in (2, 1))
    pixels = jnp.round(255 * jax.vmap(window)(images, tops, lefts)).reshape(len(images), -1)
    return jnp.column_stack([pixels, tops, lefts]).astype(jnp.uint8)
