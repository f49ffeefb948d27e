"""Tokens from cells that are lists: of ids, of words, or of one-hot or soft symbols."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow, cells
from elcc.corpus.arrow import Column
from elcc.corpus.blocks import Block
from elcc.corpus.choices import Account
from elcc.corpus.ragged import Ragged
from elcc.corpus.tables import Table
from elcc.support.errors import ElccError

PAIRS = "If each is [form, meaning], give --format pairs."
Fault = Callable[[int, str], ElccError]  # from the place of an item, and what is wrong with it


def kind_of(value: Any) -> str:
    kinds = {float: "a float", bool: "a boolean", list: "a nested array", dict: "an object"}
    shown = json.dumps(value, default=repr, ensure_ascii=False)[:30]
    return "null" if value is None else f"{kinds.get(type(value), 'a single value')} ({shown})"


def blocks(table: Table, column: Column, account: Account) -> list[Block]:
    found, first = [], 0
    for chunk in arrow.chunks(column):
        shared = isinstance(chunk, pa.DictionaryArray)
        chunk = arrow.used(chunk) if shared else chunk  # rows may have been left out
        order = arrow.numbers(chunk.indices) if shared else None
        items, lengths = arrow.items(chunk.dictionary if shared else chunk)

        def fault(item: int, cause: str, sizes: Any = lengths, first: int = first) -> ElccError:
            row = int(np.searchsorted(np.cumsum(sizes), item, "right"))
            return table.fault(first + row, f"token {item - sizes[:row].sum() + 1} {cause}")

        found.append(_listed(items, lengths, fault, account)._replace(order=order))
        first += len(chunk)
    return found


def _listed(items: pa.Array, lengths: np.ndarray, fault: Fault, account: Account) -> Block:
    if arrow.is_list(items):
        scores, widths = arrow.items(items)
        if (widths == 1).all() and (lengths != 2).any():
            return _listed(scores, lengths, fault, account)
        if arrow.is_text(scores) and arrow.matches(scores, f"^{cells.NUMBER}$").all():
            scores = scores.cast(pa.float64())
        if not arrow.is_number(scores) and not pa.types.is_boolean(scores.type):
            raise fault(0, f"is a nested array, and not of numbers. {PAIRS}")
        if (lengths == 1).all() and _holds_ids(arrow.numbers(scores)):  # a batch of one
            return _listed(scores, widths, lambda _, cause: fault(0, cause), account)
        if (uneven := widths != widths[0]).any() or not widths[0]:
            raise fault(int(uneven.argmax()), f"is a nested array of another length. {PAIRS}")
        return _strongest(arrow.numbers(scores).reshape(len(widths), -1), lengths, fault, account)
    if arrow.is_number(items) and not items.null_count:
        values = arrow.numbers(items)
        whole = values.dtype.kind != "f"
        rows = Ragged.of(values, lengths)
        return Block(rows) if whole else _floats(rows, fault, account)
    tokens, codes = arrow.distinct(items)
    worded = np.array([isinstance(token, str) for token in tokens], bool)
    usual = str if worded.all() or worded[codes].mean() > 0.5 else int
    if odd := [n for n, token in enumerate(tokens) if type(token) is not usual]:
        first = int(np.isin(codes, odd).argmax())
        token = tokens[codes[first]]
        rule = "tokens are all integers or all strings"
        raise fault(first, f"is {kind_of(token)}; {rule}." + f" {PAIRS}" * isinstance(token, list))
    tokens = [cells.composed(token) or token for token in tokens] if usual is str else tokens
    return Block(Ragged.of(codes, lengths), tokens=tokens)


def _holds_ids(values: np.ndarray) -> bool:
    return bool(values.max(initial=0) > 1 and not (values % 1).any())


def _floats(rows: Ragged, fault: Fault, account: Account) -> Block:
    values, lengths = rows.values, rows.lengths
    if lengths.min() == lengths.max() > 2 and values.min() >= 0:
        scores = values.reshape(len(lengths), -1)
        if np.allclose(scores.sum(1), 1, atol=1e-3):  # a channel of one symbol
            return _strongest(scores, np.ones_like(lengths), fault, account)
    whole, padding = (np.abs(values) <= 2**53) & (values == np.round(values)), np.isnan(values)
    if padding.any():
        padding &= rows.positions() >= rows.spread(only(rows, ~padding).lengths)
        account.leave_out("NaN at the end of messages")
    if not (whole | padding).all():
        first = int((whole | padding).argmin())
        cause = "Soft symbols need three axes: line, position, token."
        raise fault(first, f"is a float ({values[first]}) that is not whole. {cause}")
    rows = only(rows, whole) if padding.any() else rows
    return Block(Ragged(rows.values.astype(np.int64), rows.offsets))


def _strongest(scores: np.ndarray, lengths: np.ndarray, fault: Fault, account: Account) -> Block:
    """The token of each one-hot or soft symbol."""
    if not (finite := np.isfinite(scores.max(1))).all():
        raise fault(int(finite.argmin()), "holds NaN or infinity.")
    filled = np.count_nonzero(scores, axis=1)
    hot = (filled == 0) | ((filled == 1) & (scores.max(1) == 1))
    whole = (scores == np.round(scores)).all(1) if scores.dtype.kind == "f" else np.True_
    if (odd := whole & ~hot).any() and (whole.all() or odd.mean() > 1 / 3):
        raise fault(int(odd.argmax()), f"is a nested array, neither one-hot nor soft. {PAIRS}")
    account.tokens = f"the largest of each {scores.shape[1]} scores"
    if not filled.all():
        account.leave_out("symbols that are all zeros")
    return Block(only(Ragged.of(scores.argmax(1), lengths), filled > 0))


def only(rows: Ragged, kept: np.ndarray) -> Ragged:
    places = np.flatnonzero(kept)
    return Ragged(rows.values[places], np.searchsorted(places, rows.offsets))
