"""The files of a variant, and the shape of its run.json and metadata.json."""

import json
from pathlib import Path
from typing import Any

from msgspec import Struct

from elcc.errors import ElccError

FORMAT = 1

CORPUS = "corpus.jsonl"
MEANINGS = "meanings.parquet"
UTTERANCES = "utterances.parquet"
AGENTS = "agents.safetensors"
CURVES = "curves.csv"
RUN = "run.json"
METADATA = "metadata.json"


class Channel(Struct, frozen=True, kw_only=True, omit_defaults=True):
    vocabulary: int | None = None  # token ids run from 0 to vocabulary - 1
    length: int | None = None  # tokens in an utterance, delimiters included
    eos: int | None = None
    start: int | None = None


def read_record(folder: Path, names: tuple[str, ...] = (RUN, METADATA)) -> dict[str, Any] | None:
    """The content of the first of these files that the folder has."""
    path = next((folder / name for name in names if (folder / name).is_file()), None)
    if path is None:
        return None
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ElccError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(record, dict):
        raise ElccError(f"{path} does not hold a JSON object.")
    if record.get("format", FORMAT) != FORMAT:
        raise ElccError(
            f"{path} is in format {record['format']}, and this elcc reads format {FORMAT}. "
            "Upgrade elcc."
        )
    return record
