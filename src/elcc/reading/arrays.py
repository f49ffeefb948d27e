"""Corpora saved as arrays: .npy, torch tensors, and EGG's Interaction."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from elcc.corpus.corpus import Block
from elcc.corpus.ragged import Ragged
from elcc.reading import lines
from elcc.support.errors import ElccError, require


def block(messages: Any) -> Block:
    """Lists of tokens; ids [line, position]; or one-hot or soft symbols [line, position, id]."""
    if not hasattr(messages, "shape") or np.asarray(messages).dtype == object:
        messages = list(messages)
        plain = lines.are_lines(messages)
        return Block.of(messages) if plain else lines.checked_block([*map(_plain, messages)])
    array = np.asarray(messages)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ElccError("The messages hold NaN or infinity.")
    if array.ndim == 3 and array.dtype.kind in "biuf" and array.shape[2]:
        array = array.argmax(-1) if array.shape[2] > 1 else array[..., 0]
    if array.ndim not in (1, 2) or array.dtype.kind not in "iufU":
        raise ElccError(
            f"An array of {array.dtype} with shape {array.shape} is not messages. They are token "
            "ids [line, position], or one-hot or soft symbols [line, position, token]."
        )
    if array.dtype.kind == "f":
        if (array != np.round(array)).any():
            raise ElccError(
                "The messages hold fractions. Soft symbols need three axes: line, position, token."
            )
        array = array.astype(np.int64)
    found = Block(Ragged.of_matrix(array if array.ndim == 2 else array[:, None]))
    return found.listed() if array.dtype.kind == "U" or array.max(initial=0) >= 2**63 else found


def _plain(message: Any) -> Any:
    if isinstance(message, str):
        return message.split()
    if not np.iterable(message):
        return message
    if hasattr(message, "tolist"):
        return message.tolist()
    return [token.item() if hasattr(token, "item") else token for token in message]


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
