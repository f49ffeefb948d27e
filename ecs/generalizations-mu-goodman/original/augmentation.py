"""What a fine-tuned ResNet is shown of stored photographs [image, side, side, 3], from 0 to 1."""

import jax.numpy as jnp
from jax import Array

from elcc.engine import noise

MARGIN = 1.15  # a stored image's side, over that of the crop
LUMA = 0.299, 0.587, 0.114


def centred(stored: Array, size: int) -> Array:
    first = round((stored.shape[1] - size) / 2)
    return stored[:, first : first + size, first : first + size] / 255


def augmented(stored: Array, size: int, key: Array) -> Array:
    """A random crop, flip, brightness, contrast and saturation for each."""
    side = stored.shape[1]
    area, aspect, down, across, flip, *factors = noise.uniform(key, (8, len(stored)))
    edge, stretch = side * jnp.sqrt(0.08 + 0.92 * area), (4 / 3) ** (aspect - 0.5)

    def resampling(extent: Array, offset: Array, flipped: Array) -> Array:
        """Bilinear weights [image, new pixel, stored pixel] along one axis."""
        extent, steps = jnp.minimum(extent, side)[:, None], (jnp.arange(size) + 0.5) / size
        steps = jnp.where(flipped[:, None], 1 - steps, steps)
        places = jnp.clip(offset[:, None] * (side - extent) + steps * extent - 0.5, 0, side - 1)
        return jnp.maximum(1 - abs(places[..., None] - jnp.arange(side)), 0)

    rows = resampling(edge / stretch, down, flip < 0)
    columns = resampling(edge * stretch, across, flip < 0.5)
    images = jnp.einsum("nia,nabc,njb->nijc", rows, stored / 255, columns)
    brightness, contrast, saturation = (0.6 + 0.8 * f[:, None, None, None] for f in factors)
    images = jnp.clip(brightness * images, 0, 1)
    images = _blended(_grey(images).mean((1, 2), keepdims=True), images, contrast)
    return _blended(_grey(images), images, saturation)


def _grey(images: Array) -> Array:
    return (images * jnp.array(LUMA)).sum(-1, keepdims=True)


def _blended(base: Array, images: Array, factor: Array) -> Array:
    return jnp.clip(base + factor * (images - base), 0, 1)
