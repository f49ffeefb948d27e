"""Reading a corpus from a run's folder, or from a file in any of the known formats."""

import contextlib
import dataclasses
import gzip
import logging
import os
import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from elcc import records
from elcc.corpus import arrow, assembly, names, tables
from elcc.corpus.choices import Choices, listing
from elcc.corpus.corpus import Corpus
from elcc.corpus.tables import Table
from elcc.reading import arrays, formats
from elcc.records import documents
from elcc.support.errors import ElccError

MEANINGS_MARK = ".meanings"  # talk.jsonl has its meanings in talk.meanings.csv


class Groups(NamedTuple):
    whole: Corpus
    parts: list[tuple[dict[str, Any], Corpus]]  # each with its values of the columns grouped by


def read(path: Any, *, meanings: Any = None, **options: Any) -> Corpus:
    """Read a corpus. A run brings its meanings and its EoS; for other files, give them.

    `path` may also be a DataFrame or an array, and so may `meanings`. The options are those of
    `elcc analyze`, such as `eos=0`, `attributes=["hue", "shape"]` or `where={"epoch": 5}`.
    """
    if options.get("group_by"):
        raise ElccError("Groups are several corpora: call elcc.read_groups(path, by=...).")
    return groups(path, meanings=meanings, **options).whole


def read_groups(path: Any, by: Any, *, meanings: Any = None, **options: Any) -> dict[Any, Corpus]:
    """A corpus for each value of the column `by`, or for each tuple of values of several."""
    found = groups(path, meanings=meanings, group_by=by, **options).parts
    return {(*key.values(),) if len(key) != 1 else next(iter(key.values())): c for key, c in found}


def groups(source: Any, *, meanings: Any = None, **options: Any) -> Groups:
    """Without `group_by`, the one part is the whole."""
    choices, path, run = Choices.of(**options), None, None
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if path.name in (records.RUN, records.METADATA):
            path = path.with_name(records.CORPUS)
        if path.is_dir() and ((path / records.CORPUS).exists() or not arrays.interactions(path)):
            path = path / records.CORPUS
        if not path.exists():
            raise ElccError(documents.missing(path))
        meanings = _beside(path) if meanings is None else meanings
        run = path.parent if path.name == records.CORPUS else None
        if run:
            documents.check_files(run, records.CORPUS)
    with _naming(path):
        table = tables.of(source, choices) if path is None else _table(path, choices)
    plain = _is_plain(table)
    known = None if meanings is None else _meanings(meanings, len(table))
    record = (run and documents.read_record(run)) or {}
    # Unless an option bears on a run's tables, they are read only when needed.
    by_column = choices.attributes or choices.where or choices.group_by
    lazy = not (by_column or choices.meaning_type or choices.attribute_sizes)
    with _naming(path):
        if run and known is None and not lazy:
            table, known = _run_tables(table, run)
        parts = assembly.assemble(table, known, choices)
        corpus = Corpus.of(parts, choices)
        if run and (record or choices.format == "jsonl") and not plain:
            raise ElccError("A run's corpus must have one JSON array of integers on each line.")
    if run:
        channel = record.get("channel", {})
        declared = {n: channel.get(n) for n in ("eos", "start") if getattr(corpus, n) is None}
        if choices.where or choices.group_by:  # these speak of the whole run
            record = {k: v for k, v in record.items() if k not in ("metrics", "lines")}
        corpus = corpus.replace(run=record, **declared)
        corpus = _with_tables(corpus, run) if lazy and known is None else corpus
    for warning in corpus.account.warnings:
        logging.getLogger("elcc").warning(f"{path}: {warning}" if path else warning)
    found = [(key, _part(corpus, key, lines)) for key, lines in parts.groups]
    return Groups(corpus, found or [({}, corpus)])


def _table(path: Path, choices: Choices) -> Table:
    if path.is_dir():
        parts = [formats.table(file, choices) for file in arrays.interactions(path)]
        return tables.stacked(parts).replace(numbers=None)
    return formats.table(path, choices)


def _is_plain(table: Table) -> bool:
    """Whether other programs would find the same tokens in it, with none of our rules."""
    column = next(iter(table.columns.values()), None)
    if len(table.columns) != 1 or table.messages is None or not arrow.is_list(column):
        return False
    tokens = arrow.kind(column).value_type
    return not pa.types.is_floating(tokens) and not pa.types.is_nested(tokens)


def _beside(path: Path) -> Path | None:
    stem = path.name.removesuffix(".gz").rpartition(".")[0]
    found = sorted(p for p in path.parent.iterdir() if p.name.startswith(f"{stem}{MEANINGS_MARK}."))
    if len(found) > 1:
        shown = listing(file.name for file in found)
        raise ElccError(f"{path}: Choose among {shown} with --meanings.")
    return found[0] if found else None


def _meanings(source: Any, messages: int) -> Table:
    if not isinstance(source, str | os.PathLike):
        return tables.of(source, Choices(), names.MEANING)
    path = Path(source)
    if not path.is_file():
        raise ElccError(f"{path} does not exist.")
    with _naming(path):
        return formats.table(path, Choices(), messages)


@contextlib.contextmanager
def _naming(path: Path | None) -> Iterator[None]:
    def named(cause: Any) -> str:
        placed = re.match(r"(line|row|record|entry)s? \d", str(cause))
        return f"{path}{',' if placed else ':'} {cause}" if path else str(cause)

    try:
        yield
    except ElccError as error:
        error.args = (named(error),)
        raise
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ElccError(named(f"It is not a whole gzip file: {error}.")) from None
    except UnicodeError:
        raise ElccError(named("It holds text that is not valid Unicode.")) from None
    except RecursionError:
        raise ElccError(named("It is nested deeper than can be read.")) from None


def _part(corpus: Corpus, key: dict[str, Any], lines: Any) -> Corpus:
    said = f"those with {listing(f'{name}={value}' for name, value in key.items())}"
    rows = said if corpus.account.rows == "all" else f"{corpus.account.rows}, {said}"
    account = dataclasses.replace(corpus.account, rows=rows)
    part, table = corpus.take(lines).replace(run=corpus.run, account=account), corpus.meaning_table
    return part if table is None else part.with_meanings(table.take(arrow.of_numpy(lines)))


def _with_tables(corpus: Corpus, folder: Path) -> Corpus:
    def checked(name: str) -> pa.Table:
        documents.check_files(folder, name)
        return arrays.parquet(folder / name)

    # A table that the record lists and the folder lacks is an error, and not "no meanings".
    listed = documents.recorded_hashes(documents.read_record(folder, (records.RUN,)) or {})
    meanings, utterances = (
        partial(checked, name) if name in listed or (folder / name).exists() else None
        for name in (records.MEANINGS, records.UTTERANCES)
    )
    if meanings is None and corpus.read_meanings:
        return corpus
    corpus.account.meanings = f"those of {records.MEANINGS}" if meanings else "none"
    return corpus.replace(read_meanings=meanings, read_utterances=utterances)


def _run_tables(table: Table, folder: Path) -> tuple[Table, Table | None]:
    """A row for each utterance, with the columns of its line beside its own."""
    corpus = _with_tables(Corpus.of(assembly.assemble(table, None, Choices()), Choices()), folder)
    meanings, spoken = corpus.meaning_table, corpus.utterance_table
    if spoken is None:
        return table, None if meanings is None else tables.of_arrow(meanings)
    columns = tables.of_arrow(spoken).columns
    for name, column in tables.of_arrow(meanings).columns.items() if meanings else ():
        if name not in columns and not names.is_declared(name):
            columns[name] = arrow.take(column, arrow.numbers(spoken["line"]))
    corpus = corpus.by_utterance()
    tokens: pa.Array = arrow.of_numpy(corpus.vocabulary[corpus.types.values])
    lines = arrow.coded(arrow.lists(tokens, corpus.types.lengths), corpus.index)
    return Table({names.MESSAGE: lines}, "utterance", messages=names.MESSAGE), Table(columns)
