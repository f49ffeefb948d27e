"""Corpora saved as arrays: .npy, torch tensors, and EGG's Interaction."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from elcc.support.errors import ElccError, require


def npy(path: Path) -> np.ndarray:
    try:
        return np.load(path, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise ElccError(
            f"It is not an array of plain values ({error}). Pickled objects are never loaded: "
            "pad ragged messages to one length, or save them as JSONL."
        ) from None


class Interaction:
    """Stands in for EGG's class, so that its files load with no code of theirs being run."""


def torch_file(path: Path) -> tuple[Any, np.ndarray | None]:
    """The messages, and the sender's inputs if the file has them."""
    require("torch", "torch")
    import torch

    try:
        with torch.serialization.safe_globals([(Interaction, "egg.core.interaction.Interaction")]):
            saved = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError):
        raise ElccError(
            "It is damaged, or holds objects other than tensors and EGG's Interaction, which "
            "are never unpickled. Save the tensor of messages alone."
        ) from None

    def array(value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return value
        return (value.float() if value.is_floating_point() else value).detach().numpy()

    fields = vars(saved) if isinstance(saved, Interaction) else saved
    if not isinstance(fields, dict):
        return array(saved), None
    if fields.get("message") is None:
        raise ElccError(f"It has no entry 'message', only: {', '.join(map(str, fields))}.")
    return array(fields["message"]), array(fields.get("sender_input"))
