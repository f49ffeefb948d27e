"""Writing runs in the layout of the published ELCC."""

import collections
import logging
import shutil
from pathlib import Path
from typing import Any

import msgspec
import yaml

from elcc import records
from elcc.collection.entries import Entry
from elcc.project.project import Project
from elcc.records import documents
from elcc.sharing import credit, croissant
from elcc.sharing.croissant import TABLE
from elcc.support import files, shapes, written
from elcc.support.errors import ElccError
from elcc.support.templating import render

MARK = ".elcc-export"
ARRAY_COPY = "corpus.json"
DESCRIPTION = (
    "Emergent-language corpora, with the meaning of each message. Unless marked as published, "
    "they come from independent re-implementations of systems, such as those in the Emergent "
    "Language Corpus Collection (Boldt and Mortensen 2024), and are not that paper's corpora."
)

log = logging.getLogger(__name__)


def export(
    project: Project, entries: list[Entry], out: Path, sharer: credit.Sharer = credit.ANYONE
) -> int:
    runs = [entry for entry in entries if entry.path.is_dir()]
    if not runs:
        raise ElccError("There is no run to export. Build one with `elcc build`.")
    by_system: dict[str, dict[str, Entry]] = collections.defaultdict(dict)
    for entry in runs:
        if not entry.is_present:
            raise ElccError(documents.missing(entry.path / records.CORPUS))
        if entry.path.resolve().is_relative_to(out.resolve()):
            raise ElccError(f"{entry.path} lies inside --out. Export to another folder.")
        system = shapes.check_name(entry.system or entry.path.resolve().parent.name, "system")
        # Runs with other seeds or settings are told apart by their folders' names.
        own = entry.path.resolve().name
        variant = own if own.startswith(entry.variant) or not entry.system else entry.variant
        if entry.origin == "published" and variant in by_system[system]:
            own = "published"
        variant = f"{variant}.{own}" if variant in by_system[system] else variant
        if by_system[system].setdefault(shapes.check_name(variant, "variant"), entry) is not entry:
            raise ElccError(f"Two runs would both be exported as {system}/{variant}.")
    with written.folder(out, MARK) as root:
        rows: list[dict[str, Any]] = []
        for system, variants in by_system.items():
            folder = root / "systems" / system
            _write_system(project, system, variants, folder)
            for variant, entry in variants.items():
                analysed = entry.analysed()
                terms = credit.terms_of(project, entry, sharer)
                _write_run(analysed, folder / "data" / variant, system, variant, terms)
                rows.append(analysed.row() | {"system": system, "variant": variant, "terms": terms})
        files.write(root / "README.md", _card(rows))
        files.write_json(root / "croissant.json", croissant.describe(rows, DESCRIPTION, sharer))
    if unknown := sum(row["terms"].licence is None for row in rows):
        log.warning("%d corpora are marked as of unknown licence. --licence gives one.", unknown)
    return len(rows)


def _write_system(project: Project, name: str, variants: dict[str, Entry], folder: Path) -> None:
    known = project.systems.get(name)
    metadata = msgspec.to_builtins(known) if known else {"origin": {}, "system": {}}
    metadata = {key: metadata[key] for key in ("origin", "system")}
    metadata["system"]["variants"] = {v: e.record.get("params", {}) for v, e in variants.items()}
    files.write(folder / "metadata.yml", yaml.safe_dump(metadata, sort_keys=False))
    files.write_json(folder / "system.json", metadata)


def _write_run(entry: Entry, folder: Path, system: str, variant: str, terms: credit.Terms) -> None:
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    corpus = entry.read()
    documents.check_files(entry.path, records.MEANINGS, records.UTTERANCES)
    files.write_json(folder / records.METADATA, entry.record)
    files.write_json(folder / credit.FILE, terms._asdict())
    shutil.copyfile(entry.path / records.CORPUS, folder / records.CORPUS)
    for name, table in (
        (records.MEANINGS, corpus.read_meanings),
        (records.UTTERANCES, corpus.utterance_table),
    ):
        if table is not None:
            shutil.copyfile(entry.path / name, folder / name)
    kinds = {"system": pa.string(), "variant": pa.string(), "line": pa.int64()}
    schema = pa.schema(kinds | {"tokens": pa.list_(pa.int64())})
    if not all(
        isinstance(token, int) and abs(token) < 2**63 for token in corpus.vocabulary.tolist()
    ):
        raise ElccError(f"{entry.path}: the published layout holds 64-bit integer tokens only.")
    with (
        (folder / ARRAY_COPY).open("wb") as array,
        pq.ParquetWriter(folder / f"{TABLE}.parquet", schema, compression="zstd") as writer,
    ):
        for first, lines in corpus.pieces(2**20):
            values = lines.values.astype(np.int64)
            tokens = pa.ListArray.from_arrays(lines.offsets.astype(np.int32), values)
            array.write((b"," if first else b"[") + msgspec.json.encode(tokens.to_pylist())[1:-1])
            names = [[system] * len(lines), [variant] * len(lines)]
            writer.write_table(
                pa.table([*names, first + np.arange(len(lines)), tokens], schema=schema)
            )
        array.write(b"]\n")


def _card(rows: list[dict[str, Any]]) -> str:
    def config(name: str, system: str, variant: str) -> dict[str, Any]:
        return {
            "config_name": name,
            "data_files": f"systems/{system}/data/{variant}/{TABLE}.parquet",
        }

    configs = [config("all", "*", "*") | {"default": True}]
    configs += [config(f"{r['system']}.{r['variant']}", r["system"], r["variant"]) for r in rows]
    terms = list(dict.fromkeys(row["terms"] for row in rows))
    licences = sorted({(one.licence or "unknown").lower() for one in terms})
    header = {"license": licences[0] if len(licences) == 1 else licences, "pretty_name": "elcc"}
    header["tags"] = ["emergent-communication"]
    front = yaml.safe_dump(header | {"configs": configs}, sort_keys=False)
    return render(
        __package__,
        "card.md",
        front=front,
        description=DESCRIPTION,
        paper=credit.PAPER,
        rows=rows,
        terms=terms,
    )
