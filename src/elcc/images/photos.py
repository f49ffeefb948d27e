"""The built-in source: seeded crops of the photographs that ship inside scikit-image.

Each photograph is cut into square regions that do not overlap. A region is a class, and its
images are crops of it. A whole region is either trained on or held out.
"""

import functools
import importlib.resources
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageEnhance

from elcc.images.source import Picture

# Each photograph's file, and the side of its regions in pixels.
PHOTOGRAPHS = {
    "astronaut.png": 72,
    "brick.png": 168,
    "camera.png": 84,
    "cell.png": 180,
    "chelsea.png": 64,
    "coffee.png": 66,
    "coins.png": 75,
    "grass.png": 168,
    "gravel.png": 168,
    "hubble_deep_field.jpg": 160,
    "ihc.png": 100,
    "moon.png": 128,
    "motorcycle_left.png": 70,
    "retina.jpg": 200,
    "rocket.jpg": 70,
}
CROPS = 24  # of each region
LEAST_CONTRAST = 8.0  # the standard deviation of grey levels below which a region is blank
HELD_OUT = 5  # one region in so many


def pictures() -> Iterator[Picture]:
    rng = np.random.default_rng(0)
    for number, (label, region) in enumerate(_regions()):
        for crop in range(CROPS):
            load = functools.partial(_crop, region, rng.random(7))
            yield Picture(f"{label}/{crop}", label, number % HELD_OUT == HELD_OUT - 1, load)


def _regions() -> Iterator[tuple[str, Image.Image]]:
    for name, side in PHOTOGRAPHS.items():
        with (importlib.resources.files("skimage") / "data" / name).open("rb") as file:
            photograph = Image.open(file).convert("RGB")
        for row, column in np.ndindex(photograph.height // side, photograph.width // side):
            left, top = column * side, row * side
            region = photograph.crop((left, top, left + side, top + side))
            if np.asarray(region.convert("L")).std() >= LEAST_CONTRAST:
                yield f"{name.split('.')[0]}-{row}-{column}", region


def _crop(region: Image.Image, draws: np.ndarray) -> Image.Image:
    scale, across, down, flip, *colours = draws
    side = region.width * (0.5 + 0.4 * scale)
    left, top = across * (region.width - side), down * (region.width - side)
    image = region.crop((round(left), round(top), round(left + side), round(top + side)))
    if flip < 0.5:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    enhancers = ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color
    for enhancer, draw in zip(enhancers, colours, strict=True):
        image = enhancer(image).enhance(0.6 + 0.8 * draw)
    return image
