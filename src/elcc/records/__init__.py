"""The files of a run, and its channel. The record itself is in `run`."""

from msgspec import Struct

CORPUS = "corpus.jsonl"
MEANINGS = "meanings.parquet"
UTTERANCES = "utterances.parquet"
AGENTS = "agents.safetensors"
CURVES = "curves.csv"
SNAPSHOTS = "snapshots.parquet"
RUN = "run.json"
METADATA = "metadata.json"


class Channel(Struct, frozen=True, kw_only=True, omit_defaults=True):
    vocabulary: int | None = None  # token ids run from 0 to vocabulary - 1
    length: int | None = None  # tokens in an utterance, delimiters included
    eos: int | None = None
    start: int | None = None
