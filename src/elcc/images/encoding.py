"""Encoding pictures in parts that are kept, so that an interrupted run goes on where it stopped."""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from elcc.images.picture import Picture, UnreadableError
from elcc.images.resnet import ResNet
from elcc.support import files

BATCH = 32  # images encoded at once
PART = 512


def encoded(
    pictures: Iterator[Picture], encoder: ResNet, kept: Path, skip: Callable[[str], None]
) -> Iterator[tuple[np.ndarray, list[Picture]]]:
    """Features, with the pictures that they are of. `skip` is told why any is left out."""
    while part := list(itertools.islice(pictures, PART)):
        # Named after its files, so that a part is reused only if they are unchanged.
        identity = json.dumps([(picture.id, picture.stamp) for picture in part])
        path = kept / hashlib.sha256(identity.encode()).hexdigest()
        if not path.exists():
            _encode(part, encoder, path)
        with safetensors.safe_open(path, "numpy") as stored:
            features, faults = (
                stored.get_tensor("features"),
                json.loads(stored.metadata()["faults"]),
            )
        for fault in filter(None, faults):
            skip(fault)
        readable = [not fault for fault in faults]
        if any(readable):
            yield features[: len(part)][readable], list(itertools.compress(part, readable))


def _encode(part: list[Picture], encoder: ResNet, path: Path) -> None:
    faults, features = [""] * len(part), []
    for first in range(0, len(part), BATCH):
        pixels = np.zeros((BATCH, encoder.size, encoder.size, 3), np.uint8)
        for number, picture in enumerate(part[first : first + BATCH]):
            try:
                pixels[number] = encoder.pixels(picture.load())
            except UnreadableError as error:
                faults[first + number] = str(error)
        features.append(encoder(pixels))
    tensors = {"features": np.concatenate(features)}
    files.write(path, safetensors.numpy.save(tensors, {"faults": json.dumps(faults)}))
