"""Each agent's own image encoder."""

import abc
import math
from collections.abc import Callable

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import convolution, noise
from elcc.engine.cells import Linear
from elcc.engine.normalisation import BatchNorm
from elcc.images import resnet

from .. import shapeworld
from ..shapeworld import GAZE
from .settings import Settings

BLOCKS = 4
CELLS = shapeworld.SIZE >> BLOCKS  # along the side of the last map
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's
Normalise = Callable[[str, Array], Array]  # applies the batch norm of that name


class Eye(eqx.Module):
    norms: dict[str, BatchNorm]
    width: int = eqx.field(static=True)  # of its features

    def __call__(self, images: Array, training: bool) -> tuple[Array, dict[str, BatchNorm]]:
        """Features, and the norms with their running statistics moved on if `training`."""
        moved = dict(self.norms)

        def normalise(name: str, maps: Array) -> Array:
            if not training:
                return self.norms[name](maps)
            maps, moved[name] = self.norms[name].in_training(maps)
            return maps

        return self.features(images, normalise), moved

    @abc.abstractmethod
    def features(self, images: Array, normalise: Normalise) -> Array: ...

    def with_statistics(self, moved: dict[str, BatchNorm]) -> "Eye":
        if not moved:
            return self
        norms = {name: norm.with_statistics(moved[name]) for name, norm in self.norms.items()}
        return eqx.tree_at(lambda eye: eye.norms, self, norms)


class ShapeEye(Eye):
    """Four blocks of convolution, batch norm, ReLU and pooling.

    Upstream's convolutions have biases, which the norm takes away again.
    """

    kernels: list[Array]

    def __init__(self, settings: Settings, key: Array):
        keys, width = jax.random.split(key, BLOCKS), settings.channels
        inputs = [3, *[width] * (BLOCKS - 1)]
        self.kernels = [
            noise.normal(keys[n], (3, 3, inputs[n], width)) * math.sqrt(2 / (9 * width))
            for n in range(BLOCKS)
        ]
        self.norms = {str(n): BatchNorm.of(width) for n in range(BLOCKS)}
        self.width = width + CELLS**2 if settings.sight == "window" else width * CELLS**2

    def features(self, images: Array, normalise: Normalise) -> Array:
        if images.ndim == 4:
            return self._convolved(images / 255, normalise)
        window, corner = images[:, :-2].reshape(-1, GAZE, GAZE, 3), images[:, -2:]
        return jnp.concatenate([self._convolved(window / 255, normalise), _place(corner)], axis=-1)

    def _convolved(self, maps: Array, normalise: Normalise) -> Array:
        for number, kernel in enumerate(self.kernels):
            maps = jax.lax.platform_dependent(
                maps, kernel, cpu=_by_patches, default=lambda m, k: resnet.convolve(m, k, 1)
            )
            maps = jax.nn.relu(convolution.pooled(normalise(str(number), maps)))
        return maps.reshape(len(maps), -1)


def _by_patches(maps: Array, kernel: Array) -> Array:
    rows = convolution.patches(maps, 3).reshape(-1, kernel[..., 0].size)
    return (rows @ kernel.reshape(rows.shape[1], -1)).reshape(*maps.shape[:3], -1)


def _place(corner: Array) -> Array:
    """Where a window lies, as its share of each cell of the whole picture's last map.

    The shares are scaled to weigh about as much as the window's features.
    """
    down, across = jnp.maximum(1 - abs(corner.T[..., None] / GAZE - jnp.arange(CELLS)), 0)
    return CELLS * (down[:, :, None] * across[:, None]).reshape(len(corner), -1)


def as_bytes(pictures: Array) -> Array:
    return jnp.round(255 * pictures).astype(jnp.uint8)


class EmbeddingEye(Eye):
    """In place of fine-tuning: an affine map of frozen features."""

    affine: Linear

    def __init__(self, settings: Settings, key: Array):
        self.width, self.norms = settings.components, {}
        self.affine = Linear(self.width, self.width, key)

    def features(self, images: Array, normalise: Normalise) -> Array:
        return self.affine(images)


class ResNetEye(Eye):
    kernels: dict[str, Array]

    def __init__(self, settings: Settings):
        stored = resnet.pretrained(settings.encoder)
        self.kernels = jax.tree.map(jnp.asarray, stored.kernels)
        self.norms = {name: BatchNorm(*map(jnp.asarray, n)) for name, n in stored.norms.items()}
        self.width = max(kernel.shape[-1] for kernel in stored.kernels.values())

    def features(self, images: Array, normalise: Normalise) -> Array:
        def layer(name: str, maps: Array, stride: int) -> Array:
            return normalise(name, resnet.convolve(maps, self.kernels[name], stride))

        pixels = (images - jnp.array(MEAN)) / jnp.array(DEVIATION)
        return resnet.pooled_features(pixels, self.kernels, layer)


def eye(settings: Settings, key: Array) -> Eye:
    if settings.images is None:
        return ShapeEye(settings, key)
    return ResNetEye(settings) if settings.sight == "picture" else EmbeddingEye(settings, key)
