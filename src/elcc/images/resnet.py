"""timm's plain ResNets, run in JAX from their safetensors weights."""

import json
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import safetensors.numpy
from jax import Array
from PIL import Image, ImageOps

from elcc.support.errors import ElccError

ARCHITECTURES = {"resnet18", "resnet34", "resnet50", "resnet101", "resnet152"}
Weights = dict[str, tuple[Array, Array]]  # each convolution's kernel (HWIO) and bias


class ResNet:
    def __init__(self, name: str, size: int):
        """`name` is a model on the Hugging Face hub, or a folder with its two files."""
        config = json.loads(_fetch(name, "config.json").read_text())
        if config.get("architecture") not in ARCHITECTURES:
            raise ElccError(f"The encoder {name} is not one of timm's {sorted(ARCHITECTURES)}.")
        self.size, self.preparation = size, config["pretrained_cfg"]
        stored = safetensors.numpy.load_file(_fetch(name, "model.safetensors"))
        self.weights = jax.device_put(_folded(stored))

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


def _folded(stored: dict[str, np.ndarray]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each convolution with its batch norm folded in."""
    weights = {}
    for name, kernel in stored.items():
        if kernel.ndim == 4:
            name = name.removesuffix(".weight")
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            scale = stored[f"{norm}.weight"] / np.sqrt(stored[f"{norm}.running_var"] + 1e-5)
            bias = stored[f"{norm}.bias"] - stored[f"{norm}.running_mean"] * scale
            weights[name] = kernel.transpose(2, 3, 1, 0) * scale, bias
    return weights


@jax.jit
def _forward(weights: Weights, pixels: Array, mean: Array, deviation: Array) -> Array:
    def convolve(name: str, maps: Array, stride: int = 1) -> Array:
        kernel, bias = weights[name]
        padding = [(len(kernel) // 2,) * 2] * 2
        layout = "NHWC", "HWIO", "NHWC"
        return bias + jax.lax.conv_general_dilated(
            maps, kernel, (stride, stride), padding, dimension_numbers=layout, precision="highest"
        )

    maps = jax.nn.relu(convolve("conv1", (pixels / 255 - mean) / deviation, 2))
    edges = (0, 0), (1, 1), (1, 1), (0, 0)
    maps = jax.lax.reduce_window(maps, -jnp.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), edges)
    blocks = {tuple(map(int, name[5:].split(".")[:2])) for name in weights if name[:5] == "layer"}
    for stage, number in sorted(blocks):
        block, stride = f"layer{stage}.{number}", 2 if stage > 1 and number == 0 else 1
        strides = [1, stride, 1] if f"{block}.conv3" in weights else [stride, 1]
        residual = convolve(f"{block}.conv1", maps, strides[0])
        for depth, step in enumerate(strides[1:], start=2):
            residual = convolve(f"{block}.conv{depth}", jax.nn.relu(residual), step)
        if f"{block}.downsample.0" in weights:
            maps = convolve(f"{block}.downsample.0", maps, stride)
        maps = jax.nn.relu(maps + residual)
    return maps.mean((1, 2))
