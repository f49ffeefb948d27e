"""Reading a run's snapshots, each as a corpus."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from elcc import records
from elcc.corpus import arrow, ragged
from elcc.corpus.corpus import Corpus
from elcc.corpus.ragged import Ragged
from elcc.corpus.snapshots import MESSAGE, SCORES, UPDATE, UTTERANCES
from elcc.reading import arrays
from elcc.records import Channel, documents, run
from elcc.support.errors import ElccError


class Snapshot(NamedTuple):
    update: int
    scores: dict[str, float]
    corpus: Corpus


def of_run(folder: Path) -> list[Snapshot]:
    """Checked against its record. The list is empty if the run was trained without them."""
    record = run.read(folder)
    if record is None or records.SNAPSHOTS not in record.files:
        return []
    documents.check_files(folder, records.SNAPSHOTS)
    return read(folder, record.channel)


def read(folder: Path, channel: Channel) -> list[Snapshot]:
    """In the order of training."""
    path = folder / records.SNAPSHOTS
    table = arrays.parquet(path)
    if not _is_well_formed(table):
        raise ElccError(
            f"{path} must have whole numbers in `{UPDATE}` and lists of them in `{MESSAGE}`; any "
            f"`{SCORES}` must be a struct of numbers, and any `{UTTERANCES}` lists of structs."
        )
    updates = arrow.numbers(table[UPDATE])
    return [
        _snapshot(
            int(update), table.take(arrow.of_numpy(np.flatnonzero(updates == update))), channel
        )
        for update in np.unique(updates)
    ]


def _is_well_formed(table: pa.Table) -> bool:
    names = table.column_names
    if len(set(names)) < len(names) or not {UPDATE, MESSAGE} <= set(names):
        return False
    if any(table[name].null_count for name in {UPDATE, MESSAGE, SCORES, UTTERANCES} & set(names)):
        return False
    if not (pa.types.is_integer(table[UPDATE].type) and arrow.is_list(table[MESSAGE])):
        return False
    tokens = arrow.whole(table[MESSAGE]).flatten()
    if not pa.types.is_integer(tokens.type) or tokens.null_count:
        return False
    if SCORES in names:
        scores = arrow.whole(table[SCORES])
        if not (pa.types.is_struct(scores.type) and all(map(arrow.is_number, scores.flatten()))):
            return False
    if UTTERANCES not in names:
        return True
    kind = table[UTTERANCES].type.value_type if arrow.is_list(table[UTTERANCES]) else pa.null()
    return pa.types.is_struct(kind) and {"offset", "length"} <= {field.name for field in kind}


def _snapshot(update: int, rows: pa.Table, channel: Channel) -> Snapshot:
    tokens, lengths = arrow.items(rows[MESSAGE])
    vocabulary, codes = np.unique(arrow.numbers(tokens), return_inverse=True)
    types, index = ragged.distinct([Ragged.of(codes.astype(np.int32), lengths)])
    corpus = Corpus(types, index, vocabulary, channel.eos, channel.start)
    own = [name for name in rows.column_names if name not in (UPDATE, SCORES, MESSAGE, UTTERANCES)]
    if own:
        corpus = corpus.with_meanings(rows.select(own))
    if UTTERANCES in rows.column_names:
        spoken, counts = arrow.items(rows[UTTERANCES])
        line = arrow.of_numpy(np.repeat(np.arange(len(rows)), counts))
        utterances = pa.Table.from_struct_array(spoken).add_column(0, "line", line)
        corpus = corpus.replace(read_utterances=lambda: utterances)
    return Snapshot(update, rows[SCORES][0].as_py() if SCORES in rows.column_names else {}, corpus)
