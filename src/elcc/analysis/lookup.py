"""From a message to its meanings and back, with counts."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, cells, names, ragged, rows
from elcc.corpus.choices import NoRows, listing, several
from elcc.corpus.corpus import Corpus
from elcc.corpus.ragged import Ragged
from elcc.corpus.tables import Table
from elcc.support.errors import ElccError
from elcc.support.tables import Row

OWN_COLUMNS = ("message", "count", "share")


class Found(NamedTuple):
    rows: list[Row]  # the commonest first
    different: int  # the number of rows before any were cut
    matched: int
    total: int
    unit: str  # what is counted: lines, or a multi-step game's utterances
    why_none: str = ""


def lookup(
    corpus: Corpus,
    message: str | Sequence | None = None,
    meaning: Mapping[str, Any] | None = None,
    within: bool = False,
    most: int | None = None,
) -> Found:
    """The meanings of a message, or the messages of a meaning; with both or neither, the pairs.

    `within` finds the tokens inside longer messages too. Messages are cut at a declared EoS.
    """
    if within and message is None:
        raise ElccError("--within has no effect without --message.")
    spoken = corpus.by_utterance().messages()
    table, unit = spoken.meaning_table, "lines" if corpus.utterance_table is None else "utterances"
    if table is None and meaning:
        raise ElccError("The corpus has no meanings; give them with --meanings.")
    try:
        lines = np.arange(len(spoken))
        if meaning:
            lines = _meaning(corpus, table, meaning)
        if message is not None:
            lines = lines[_saying(spoken, _codes(corpus, message), within)[spoken.index[lines]]]
        if not len(lines):
            raise NoRows("That message is never said" + " with that meaning" * bool(meaning) + ".")
    except NoRows as reason:
        return Found([], 0, 0, len(spoken), unit, str(reason))
    shown = [] if table is None or (meaning and message is None) else _meaning_columns(table)
    columns = {_title(name): arrow.take(table[name], lines) for name in shown if table}
    keys = np.column_stack([spoken.index[lines], *map(_identities, columns.values())])
    kinds = ragged.distinct([Ragged.of_matrix(keys)])[1]
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:most]
    firsts = firsts[order]
    values = {
        "message": [spoken.spell(spoken.types[n]) for n in spoken.index[lines[firsts]]],
        **{name: arrow.values_of(arrow.take(column, firsts)) for name, column in columns.items()},
        "count": counts[order].tolist(),
        "share": (counts[order] / len(lines)).tolist(),
    }
    found = [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]
    return Found(found, len(counts), len(lines), len(spoken), unit)


def _meaning_columns(table: pa.Table) -> list[str]:
    """A vector is shown only where nothing more readable is."""
    declared = [*filter(names.is_declared, table.column_names)]
    return [name for name in declared if name != names.VECTOR] or declared or table.column_names


def _title(name: str) -> str:
    """As the user's file had it."""
    own = name.removeprefix(names.ATTRIBUTE)
    return name if own.isdigit() or own in (*OWN_COLUMNS, names.VECTOR, names.CONCEPTS) else own


def _identities(column: pa.Array) -> np.ndarray:
    """A number for each different cell."""
    if not arrow.is_list(column):
        return arrow.distinct(column)[1]
    items, lengths = arrow.items(column)
    return ragged.distinct([Ragged.of(_identities(items), lengths)])[1]


def _meaning(corpus: Corpus, table: pa.Table, meaning: Mapping[str, Any]) -> np.ndarray:
    """The lines that have it. An utterance also has the columns of its line, such as `success`."""
    columns = {name: table[name] for name in table.column_names}
    if corpus.utterance_table is not None and (whole := corpus.meaning_table) is not None:
        for name in set(whole.column_names).difference(columns):
            if not names.is_declared(name):
                columns[name] = arrow.take(whole[name], arrow.numbers(table["line"]))
    columns = {_title(name): column for name, column in columns.items()} | columns
    where, kept = {}, np.ones(len(table), bool)
    for asked, value in meaning.items():
        for name in names.resolved([str(asked)], [*columns]):
            if name == names.CONCEPTS:
                kept &= _holding(columns[name], value)
            else:
                where[name] = value
    lines = rows.meeting(Table(columns), where, "--meaning")
    if not kept[lines].any():
        raise NoRows("No meaning has all of those.")
    return lines[kept[lines]]


def _holding(sets: arrow.Column, wanted: Any) -> np.ndarray:
    """Whether each set has all of the concepts."""
    members, lengths = arrow.items(sets)
    owners, held = np.repeat(np.arange(len(lengths)), lengths), np.ones(len(lengths), bool)
    table = Table({names.CONCEPTS: members})
    for concept in wanted.split(",") if isinstance(wanted, str) else several(wanted):
        places = rows.meeting(table, {names.CONCEPTS: concept}, "--meaning")
        held &= np.bincount(owners[places], minlength=len(held)) > 0
    return held


def _codes(corpus: Corpus, message: str | Sequence) -> np.ndarray:
    """Text is split in the first way that gives tokens of the corpus."""
    known = {str(token): code for code, token in enumerate(corpus.vocabulary.tolist())}
    ways = [[cells.composed(str(token)) for token in several(message)]]
    if isinstance(message, str):
        text = cells.composed(message)
        marked = [re.split(rf"\s*{re.escape(mark)}\s*", text.strip("[]()")) for mark in ",;|."]
        letters = cells.characters(text), cells.characters("".join(text.split()))
        ways = [text.split(), text.strip("[]()").split(), *marked, *letters, [text]]
    tokens = next((way for way in ways if all(token in known for token in way)), None)
    if tokens is None:
        strange = dict.fromkeys(token for token in ways[0] if token not in known)
        raise NoRows(f"The corpus has no token {listing(strange)}.")
    codes = np.array([known[token] for token in tokens], corpus.types.values.dtype)
    alone = corpus.replace(types=Ragged.of(codes, np.array([len(codes)])), index=np.zeros(1, int))
    return alone.messages().types[0]


def _saying(corpus: Corpus, codes: np.ndarray, within: bool) -> np.ndarray:
    """Whether each different message is those tokens, or holds them."""
    types = corpus.types
    fits = types.lengths >= len(codes) if within else types.lengths == len(codes)
    if not len(codes):
        return fits
    starts = np.flatnonzero(types.values == codes[0])
    owners = np.searchsorted(types.offsets, starts, "right") - 1
    kept = fits[owners] & (starts + len(codes) <= types.offsets[owners + 1])
    starts, owners = starts[kept], owners[kept]
    for step, code in enumerate(codes):
        same = types.values[starts + step] == code
        starts, owners = starts[same], owners[same]
    return np.bincount(owners, minlength=len(types)) > 0
