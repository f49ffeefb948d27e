"""Binary files as a table: NumPy's, Parquet, torch's, and EGG's Interaction."""

import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, names, tables
from elcc.corpus.choices import Choices
from elcc.corpus.tables import Table
from elcc.support.errors import ElccError, require

INTERACTION = re.compile(r"interaction_gpu\d+")


def numpy_file(path: Path) -> Any:
    """An array, or the arrays of an .npz by name."""
    try:
        saved = np.load(path, mmap_mode="r")
        if isinstance(saved, np.ndarray):
            return saved
        with saved:
            return dict(saved)
    except (ValueError, EOFError, OSError, zipfile.BadZipFile) as error:
        raise ElccError(
            f"It is not an array of plain values ({error}). Pickled objects are never loaded: "
            "pad ragged messages to one length, or save them as JSONL."
        ) from None


def parquet(path: Path) -> pa.Table:
    import pyarrow.parquet as pq

    with path.open("rb") as file:
        try:
            return pq.ParquetFile(file).read()
        except (pa.ArrowException, OSError) as error:
            raise ElccError(f"{path} is not a whole Parquet file: {error}") from None


class Interaction:
    """Stands in for EGG's class, so that its files load with no code of theirs being run."""


def torch_file(path: Path, choices: Choices, bare: str) -> Table:
    """A file in EGG's `<split>/epoch_<n>/` also gets the columns `split` and `epoch`."""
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
    if not isinstance(saved, Interaction):
        return tables.of(saved, choices, bare)
    fields = {name: value for name, value in vars(saved).items() if value is not None}
    if names.MESSAGE not in fields:
        raise ElccError(f"The Interaction has no messages, only: {', '.join(fields)}.")
    table, folder = tables.of(fields, choices, bare), path.resolve().parent
    if epoch := re.fullmatch(r"epoch_(\d+)", folder.name):
        same = np.zeros(len(table), int)
        table.columns["split"] = arrow.take(arrow.texts([folder.parent.name]), same)
        table.columns["epoch"] = arrow.of_numpy(same + int(epoch[1]))
    return table


def interactions(folder: Path) -> list[Path]:
    """The files that EGG's InteractionSaver wrote at any depth, in the order of their epochs."""
    found = (path for path in folder.rglob("interaction_gpu*") if INTERACTION.fullmatch(path.name))
    return sorted(found, key=lambda path: names.natural(str(path)))
