"""The built-in source: seeded crops of the photographs that ship inside scikit-image.

Each photograph is cut into square regions that do not overlap. A region is a class, and its
images are crops of it. A whole region is either trained on or held out.
"""

import functools
import importlib.resources
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageEnhance

from elcc.images.picture import Picture

# Each photograph's file, and the side of its regions in pixels.
PHOTOGRAPHS = {
    "astronaut.png": 56,
    "brick.png": 128,
    "camera.png": 72,
    "cell.png": 130,
    "chelsea.png": 50,
    "coffee.png": 54,
    "coins.png": 60,
    "grass.png": 128,
    "gravel.png": 100,
    "hubble_deep_field.jpg": 124,
    "ihc.png": 72,
    "moon.png": 128,
    "motorcycle_left.png": 55,
    "retina.jpg": 175,
    "rocket.jpg": 60,
}
CROPS = 14  # of each region
LEAST_CONTRAST = 8.0  # the standard deviation of grey levels below which a region is blank
HELD_OUT = 4  # one region in so many


def pictures() -> Iterator[Picture]:
    rng = np.random.default_rng(0)
    for number, (label, region) in enumerate(_regions()):
        for crop in range(CROPS):
            load = functools.partial(_crop, region, rng.random(8))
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
    """The augmentation of Mu and Goodman's bird photographs: crop, flip and colour jitter."""
    area, aspect, across, down, flip, *colours = draws
    side, stretch = region.width * (0.08 + 0.92 * area) ** 0.5, (4 / 3) ** (aspect - 0.5)
    width, height = min(side * stretch, region.width), min(side / stretch, region.height)
    left, top = across * (region.width - width), down * (region.height - height)
    image = region.resize(region.size, box=(left, top, left + width, top + height))
    if flip < 0.5:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    enhancers = ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color
    for enhancer, draw in zip(enhancers, colours, strict=True):
        image = enhancer(image).enhance(0.6 + 0.8 * draw)
    return image
