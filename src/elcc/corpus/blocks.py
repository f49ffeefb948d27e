"""Lines of tokens from lists and arrays."""

import collections
import itertools
import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from elcc.corpus.ragged import Ragged
from elcc.support.errors import ElccError

Token = int | str


class Block(NamedTuple):
    """Consecutive lines as a reader found them."""

    rows: Ragged  # of token ids, or of places in `tokens`
    order: np.ndarray | None = None  # the row of each line, if lines share rows
    tokens: Sequence[Token] | None = None

    @staticmethod
    def of(lines: Sequence[Sequence[Token]]) -> "Block":
        places = collections.defaultdict[Token, int](itertools.count().__next__)
        codes = np.fromiter(map(places.__getitem__, itertools.chain.from_iterable(lines)), np.int32)
        lengths = np.fromiter(map(len, lines), np.int64, len(lines))
        if all(isinstance(token, int) and abs(token) < 2**63 for token in places):
            return Block(Ragged.of(np.array([*places], np.int64)[codes], lengths))
        return Block(Ragged.of(codes, lengths), tokens=[*places])

    def listed(self) -> "Block":
        """The same lines, as places in a list of tokens."""
        if self.tokens is not None:
            return self
        tokens, places = np.unique(self.rows.values, return_inverse=True)
        return Block(Ragged(places, self.rows.offsets), self.order, tokens.tolist())


def block_of(messages: Any) -> Block:
    """Lists of tokens; ids [line, position]; or one-hot or soft symbols [line, position, id]."""
    if not hasattr(messages, "shape") or np.asarray(messages).dtype == object:
        return checked_block(list(messages), _plain)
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


def checked_block(entries: list, convert: Callable[[Any], Any] = lambda entry: entry) -> Block:
    """Entries that are not yet lists of tokens get one chance to become them, by `convert`."""
    tokens = itertools.chain.from_iterable(entries)
    if not (set(map(type, entries)) <= {list} and set(map(type, tokens)) <= {int, str}):
        entries = [*map(convert, entries)]
        for number, entry in enumerate(entries, start=1):
            try:
                checked_tokens(entry)
            except ValueError as error:
                raise ElccError(f"line {number} of the corpus: {error}.") from None
    return Block.of(entries)


def checked_tokens(value: Any) -> list[Token]:
    if not isinstance(value, list):
        raise ValueError(f"it is {kind_of(value)}, not an array of tokens")
    for place, token in enumerate(value, start=1):
        if type(token) not in (int, str):
            raise ValueError(f"token {place} is {kind_of(token)}; tokens are integers or strings")
    return value


def kind_of(value: Any) -> str:
    kinds = {float: "a float", bool: "a boolean", list: "a nested array", dict: "an object"}
    shown = json.dumps(value, default=repr)[:30]
    return "null" if value is None else f"{kinds.get(type(value), 'a single value')} ({shown})"
