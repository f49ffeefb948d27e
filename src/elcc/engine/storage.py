"""Weights and checkpoints, as safetensors files."""

import hashlib
import logging
from pathlib import Path
from typing import Any, NamedTuple

import jax
import msgspec
import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from elcc.support import files
from elcc.support.errors import ElccError

log = logging.getLogger(__name__)

History = list[dict[str, list[float]]]


class Progress(NamedTuple):
    """All that training has made so far."""

    state: Any
    history: History  # a point for each block
    snapshots: list[list[bytes]]  # of each game


def save_agents(path: Path, agents: Any) -> None:
    path.write_bytes(safetensors.numpy.save(_named(agents)))


def load_agents(path: Path, untrained: Any) -> Any:
    try:
        return _filled(untrained, safetensors.numpy.load(path.read_bytes()))
    except (SafetensorError, ValueError) as error:
        raise ElccError(f"{path} is damaged or belongs to other agents: {error}") from None


def save_checkpoint(path: Path, progress: Progress) -> None:
    rest = np.frombuffer(msgspec.msgpack.encode((progress.history, progress.snapshots)), np.uint8)
    content = safetensors.numpy.save(_named(progress.state) | {"history": rest})
    files.write(path, hashlib.sha256(content).digest() + content)


def resume(path: Path, fresh: Progress) -> Progress:
    """What was saved, or else `fresh`."""
    if not path.exists():
        return fresh
    stored = path.read_bytes()
    digest, content = stored[:32], stored[32:]
    if hashlib.sha256(content).digest() != digest:
        log.warning("The checkpoint %s is damaged, so training starts again.", path)
        return fresh
    arrays = safetensors.numpy.load(content)
    history, snapshots = msgspec.msgpack.decode(arrays.pop("history").tobytes())
    log.warning("Resuming from the checkpoint at update %d.", max(history[-1]["update"]))
    return Progress(_filled(fresh.state, arrays), history, snapshots)


def shapes(agents: Any) -> dict[str, tuple[int, ...]]:
    return {name: weight.shape for name, weight in _named(agents).items()}


def _name(path: tuple) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=".")


def _named(tree: Any) -> dict[str, np.ndarray]:
    leaves = jax.tree.leaves_with_path(tree)
    return {_name(path): np.asarray(leaf, order="C") for path, leaf in leaves}


def _filled(tree: Any, arrays: dict[str, np.ndarray]) -> Any:
    def find(path: tuple, leaf: Any) -> np.ndarray:
        array = arrays.get(_name(path))
        if array is None or array.shape != leaf.shape:
            raise ValueError(f"it has no {_name(path)} of shape {leaf.shape}")
        return array

    return jax.device_put(jax.tree.map_with_path(find, tree))
