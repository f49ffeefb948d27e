"""timm's plain ResNets, run in JAX from their safetensors weights."""

import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import safetensors.numpy
from jax import Array
from PIL import Image, ImageOps

from elcc.support.errors import ElccError

ARCHITECTURES = {"resnet18", "resnet34", "resnet50", "resnet101", "resnet152"}
Weights = dict[str, tuple[Array, Array]]  # each convolution's kernel (HWIO) and bias
Layer = Callable[[str, Array, int], Array]  # a convolution by name, on maps, at a stride


class Pretrained(NamedTuple):
    kernels: dict[str, np.ndarray]  # HWIO
    norms: dict[str, list[np.ndarray]]  # after each: the scale, shift, mean and variance
    preparation: dict[str, Any]


def pretrained(name: str) -> Pretrained:
    """`name` is a model on the Hugging Face hub, or a folder with its two files."""
    config = json.loads(_fetch(name, "config.json").read_text())
    if config.get("architecture") not in ARCHITECTURES:
        raise ElccError(f"The encoder {name} is not one of timm's {sorted(ARCHITECTURES)}.")
    stored = safetensors.numpy.load_file(_fetch(name, "model.safetensors"))
    kernels, norms = {}, {}
    for key, kernel in stored.items():
        if kernel.ndim == 4:
            layer = key.removesuffix(".weight")
            norm = layer.replace("conv", "bn").replace("downsample.0", "downsample.1")
            kernels[layer] = kernel.transpose(2, 3, 1, 0)
            parts = "weight", "bias", "running_mean", "running_var"
            norms[layer] = [stored[f"{norm}.{part}"] for part in parts]
    return Pretrained(kernels, norms, config["pretrained_cfg"])


class ResNet:
    """A frozen one, with each batch norm folded into its convolution."""

    def __init__(self, name: str, size: int):
        kernels, norms, self.preparation = pretrained(name)
        self.size, self.weights = size, {}
        for layer, (scale, shift, mean, variance) in norms.items():
            factor = scale / np.sqrt(variance + 1e-5)
            self.weights[layer] = jax.device_put((kernels[layer] * factor, shift - mean * factor))

    def pixels(self, image: Image.Image) -> np.ndarray:
        """The centre of the image, as the model's configuration asks."""
        bleed = (1 - self.preparation["crop_pct"]) / 2
        return np.asarray(ImageOps.fit(image, (self.size, self.size), bleed=bleed))

    def __call__(self, pixels: np.ndarray) -> Array:
        """Pooled features of uint8 images [batch, size, size, 3]."""
        mean, deviation = (np.array(self.preparation[key], np.float32) for key in ("mean", "std"))
        return _forward(self.weights, pixels, mean, deviation)


def _fetch(name: str, file: str) -> Path:
    if Path(name).is_dir():
        return Path(name, file)
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        return Path(hf_hub_download(name, file))
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise ElccError(f"The encoder {name} could not be downloaded: {error}") from None


@jax.jit
def _forward(weights: Weights, pixels: Array, mean: Array, deviation: Array) -> Array:
    def layer(name: str, maps: Array, stride: int) -> Array:
        return weights[name][1] + convolve(maps, weights[name][0], stride, "highest")

    return pooled_features((pixels / 255 - mean) / deviation, weights.keys(), layer)


def convolve(maps: Array, kernel: Array, stride: int, precision: str | None = None) -> Array:
    padding, layout = [(len(kernel) // 2,) * 2] * 2, ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(
        maps, kernel, (stride, stride), padding, dimension_numbers=layout, precision=precision
    )


def pooled_features(images: Array, names: Collection[str], layer: Layer) -> Array:
    """The network whose convolutions have these names."""
    maps = _max_pooled(jax.nn.relu(layer("conv1", images, 2)))
    blocks = {tuple(map(int, name[5:].split(".")[:2])) for name in names if name[:5] == "layer"}
    for stage, number in sorted(blocks):
        block, stride = f"layer{stage}.{number}", 2 if stage > 1 and number == 0 else 1
        strides = [1, stride, 1] if f"{block}.conv3" in names else [stride, 1]
        residual = layer(f"{block}.conv1", maps, strides[0])
        for depth, step in enumerate(strides[1:], start=2):
            residual = layer(f"{block}.conv{depth}", jax.nn.relu(residual), step)
        if f"{block}.downsample.0" in names:
            maps = layer(f"{block}.downsample.0", maps, stride)
        maps = jax.nn.relu(maps + residual)
    return maps.mean((1, 2))


def _max_pooled(maps: Array) -> Array:
    """Over 3x3 windows at a stride of 2, for maps with no negative value.

    It compares pairs, since XLA's gradients of `max` have been wrong on a CPU.
    """
    for _ in range(2):
        side, padded = maps.shape[1], jnp.pad(maps, ((0, 0), (1, 1), (0, 0), (0, 0)))
        maps = padded[:, :side:2]
        for other in (padded[:, 1 : side + 1 : 2], padded[:, 2 : side + 2 : 2]):
            maps = jnp.where(maps >= other, maps, other)
        maps = maps.swapaxes(1, 2)
    return maps
