"""The third step of reading: cells become tokens."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elcc.corpus import arrow, blocks, cells, token_lists
from elcc.corpus.arrow import Column
from elcc.corpus.blocks import Block, Coded
from elcc.corpus.choices import CHARACTERS, Account, NoEffect
from elcc.corpus.ragged import Ragged
from elcc.corpus.tables import PROBED, Table
from elcc.support.errors import ElccError
from elcc.support.threads import in_threads

PIECE = 2**16  # cells split at a time
_OF_LISTS = (None, ",", " ", CHARACTERS)  # the separators that printed lists can go with
AS_WORDS = "--separator ' ' takes all that stands between spaces as a word"


def of(table: Table, columns: list[str], separator: str | None, account: Account) -> Coded:
    """The messages in one column, or in a column for each position."""
    found = _coded(table, columns, separator, account)
    types = found.types
    if len(types) < 3 or _are_words(found) or len(types[0]) < 2:
        return found
    top = [found.vocabulary[types[n]].tolist() for n in range(min(len(types), PROBED))]
    counted = all(line[:1] == [top[0][0] + n] for n, line in enumerate(top))
    last = found.vocabulary[types[len(types) - 1][:1]].tolist()
    if counted and len(types) > 8 and last == [top[0][0] + len(found.order) - 1]:
        account.warnings.append(
            "The first tokens count the lines. If they are row numbers, choose the others with "
            f"--column, such as 2-{types.lengths.max()}."
        )
    if all(sorted(line) == [0] * (len(top[0]) - 1) + [1] for line in top):
        account.warnings.append(
            "Each message is one 1 among zeros. If they are one-hot symbols, save them as floats, "
            "or with three axes: line, position, token."
        )
    return found


def _coded(table: Table, columns: list[str], separator: str | None, account: Account) -> Coded:
    column = table.columns[columns[0]]
    if len(columns) > 1:
        if separator is not None:
            raise NoEffect("separator", "each position has a column")
        account.tokens = "one in each column"
        found = _spelled([_words(*_by_position(table, columns))])
        return _checked(
            found, table, "Name the columns of tokens alone with --column", spaced=False
        )
    if not arrow.is_list(column) and not arrow.is_text(column):
        column = _single_values(table, column, as_text=separator is not None)
    if arrow.is_text(column):
        return _of_text(table, column, separator, account)
    found = blocks.merged(token_lists.blocks(table, column, account))
    if separator is None:
        return found
    if separator != CHARACTERS or not _are_words(found):
        raise NoEffect("separator", "the messages are lists of tokens already")
    account.tokens = "characters"
    return blocks.merged([by_character(Block(found.types, found.order, [*found.vocabulary]))])


def absent(column: Column) -> np.ndarray:
    """Whether each cell lacks a message. A lone `nan` does, where messages have several tokens."""
    found = cells.blank(column)
    if arrow.is_text(column):
        lone = cells.blank(column, ["nan", "None", "null"]) & ~found
        if lone.any() and arrow.matches(arrow.whole(column), r"\w\W+\w")[~(found | lone)].any():
            found |= lone
    return found


def emptied(column: Column) -> Column:
    """With an empty message wherever text says that there is none."""
    if not arrow.is_text(column):
        return column
    texts = arrow.whole(column).cast(arrow.TEXT)
    return pc.if_else(arrow.of_numpy(absent(texts)), arrow.texts([""])[0], texts)


def _single_values(table: Table, column: Column, as_text: bool) -> Column:
    if arrow.is_number(column) and not as_text and not column.null_count:
        return arrow.lists(arrow.whole(column), np.ones(len(column), int))
    values, codes = arrow.distinct(column)
    if odd := [n for n, value in enumerate(values) if isinstance(value, list | dict | bool)]:
        lists = np.isin(codes, odd)
        row = int(np.argmin(lists) if isinstance(values[odd[0]], list) else np.argmax(lists))
        raise table.fault(
            row, f"it is {token_lists.kind_of(values[codes[row]])}, not a list of tokens."
        )
    spelled = [
        v if isinstance(v, str) else "" if v is None else str(cells.label(v)) for v in values
    ]
    return arrow.take(arrow.texts(spelled), codes)


def _by_position(table: Table, columns: list[str]) -> tuple[pa.Array, np.ndarray]:
    """Blank cells may only end a message."""
    if nested := [name for name in columns if arrow.is_list(table.columns[name])]:
        raise ElccError(f"The column {nested[0]!r} holds lists, and a position holds one token.")
    gaps = np.column_stack([cells.blank(table.columns[name]) for name in columns])
    if (inside := (gaps[:, :-1] > gaps[:, 1:]).any(1)).any():
        raise table.fault(np.flatnonzero(inside), "a position is blank, and a later one is not.")
    parts = [_single_values(table, table.columns[name], as_text=True) for name in columns]
    order = np.arange(gaps.size).reshape(len(columns), -1).T[~gaps]
    return arrow.take(arrow.joined(parts), order), (~gaps).sum(1)


def _of_text(table: Table, column: Column, separator: str | None, account: Account) -> Coded:
    texts = arrow.joined([arrow.whole(chunk).cast(arrow.TEXT) for chunk in arrow.chunks(column)])
    if texts.null_count:
        texts = pc.coalesce(texts, arrow.texts([""])[0])
    printed = np.zeros(len(texts), bool)
    if (arrow.matches(texts[:1], cells.LIST) | cells.blank(texts[:1])).all():
        printed = arrow.matches(texts, cells.LIST)
    if printed.any() and (printed | cells.blank(texts)).all() and separator in _OF_LISTS:
        return _of_printed(
            table,
            pc.if_else(arrow.of_numpy(printed), texts, arrow.texts(["[]"])[0]),
            separator,
            account,
        )

    mark = _separator(texts) if separator is None else separator
    if mark and mark.strip() and mark != CHARACTERS:
        if not arrow.numbers(pc.match_substring(texts, mark)).any():
            raise NoEffect("separator", f"no message holds {mark!r}")
        account.tokens = f"split at {mark!r}"
    else:
        account.tokens = "characters" if mark == CHARACTERS else "split at spaces"

    def split(first: int) -> Block:
        part = arrow.whole(texts[first : first + PIECE])
        if mark not in (None, " ", CHARACTERS):
            return _words(*arrow.items(pc.split_pattern(part, mark)))
        block = _words(*arrow.items(pc.ascii_split_whitespace(part)))
        # Looking for the other spaces of Unicode takes half as long again, and they are rare.
        if any(len(str(word).split()) > 1 for word in block.tokens or ()):
            block = _words(*arrow.items(pc.utf8_split_whitespace(part)))
        return by_character(block) if mark == CHARACTERS else block

    found = _spelled(list(in_threads(split, range(0, len(texts), PIECE))))
    return found if separator is not None else _checked(found, table, AS_WORDS, spaced=True)


def _of_printed(table: Table, texts: Column, separator: str | None, account: Account) -> Coded:
    if (cut := arrow.matches(texts, r"[\s,]\.\.\.[\s,]")).any():
        raise table.fault(cut.argmax(), "the list was shortened with ... when it was printed.")
    account.tokens = "characters" if separator == CHARACTERS else "as in the printed lists"
    parts = token_lists.blocks(table, cells.printed_lists(texts), account)
    found = _spelled(
        [*map(by_character, map(Block.listed, parts))] if separator == CHARACTERS else parts
    )
    # [tupo] may be a transcription, but [17] is a list.
    return found if separator else _checked(found, table, AS_WORDS, spaced=_are_words(found))


def _are_words(found: Coded) -> bool:
    return any(isinstance(token, str) for token in found.vocabulary[:1])


def _separator(texts: Column) -> str | None:
    """A mark that stands between tokens, if it is clear that spaces do not."""
    if arrow.matches(texts[:PIECE], r"[^\s,;|.]\s+[^\s,;|.]").any():
        return None
    if arrow.matches(texts, rf"^\s*(?:(?:{cells.NUMBER})(?:\s+|$))*$").all():
        if arrow.matches(texts, r"^\s*\d+\.0\s*$").all():
            raise ElccError(
                "Each message is like 4.0. Give --separator . if that is two tokens, or "
                "--separator ' ' if it is one."
            )
        if arrow.matches(texts, r"\S\s+\S|[eE]").any():
            return None
    for mark in ",;|.-_/:":
        escaped = re.escape(mark)
        digits = arrow.matches(texts, rf"^\s*(?:\d+(?:\s*{escaped}\s*\d+)*)?\s*$").all()
        share = arrow.matches(texts, rf"[^\s{escaped}]\s*{escaped}\s*[^\s{escaped}]").mean()
        spaced = arrow.matches(texts, rf"[^\s{escaped}]\s+[^\s{escaped}]").any()
        if share > 0 if digits else mark in ",;|." and share >= 0.5 and not spaced:
            return mark
    return None


def _words(pieces: pa.Array, lengths: np.ndarray) -> Block:
    """Trimmed and in Unicode's composed form, without empty ones."""
    found, codes = arrow.distinct(pieces)
    words, rows = [cells.composed(word) for word in found], Ragged.of(codes, lengths)
    if not all(words):
        filled = np.array([*map(bool, words)])
        rows = token_lists.only(Ragged((np.cumsum(filled) - 1)[codes], rows.offsets), filled[codes])
    return Block(rows, tokens=[*filter(None, words)])


def by_character(block: Block) -> Block:
    """Each word replaced by its characters, but for spaces."""
    spelled = [[*filter(str.strip, cells.characters(str(word)))] for word in block.tokens or ()]
    letters, lengths = arrow.items(arrow.of_values([*spelled, []]))
    tokens, codes = arrow.distinct(letters)
    parts = Ragged.of(codes, lengths).take(block.rows.values)
    return Block(Ragged(parts.values, parts.offsets[block.rows.offsets]), block.order, tokens)


def _spelled(parts: list[Block]) -> Coded:
    """If all tokens spell whole numbers, however written, that is what they are."""
    numbers: dict[Any, Any] = {}
    for word in {token for part in parts for token in part.tokens or ()}:
        numbers[word] = cells.number(str(word))
        if not isinstance(numbers[word], int):
            return blocks.merged(parts)
    return blocks.merged(
        [p._replace(tokens=p.tokens and [numbers[word] for word in p.tokens]) for p in parts]
    )


def _checked(found: Coded, table: Table, remedy: str, spaced: bool) -> Coded:
    """Stop where tokens that were guessed from text look like something else."""
    words = [*map(str, found.vocabulary.tolist())]
    integers = not _are_words(found)
    if spaced and (found.types.lengths <= 1)[found.order].mean() > 0.8:
        sizes = [len(cells.characters(word)) for word in words] or [0]
        # Small numbers of several widths are ids, as a channel of one symbol gives them.
        if max(sizes) > (3 if integers and (min(sizes) == 1 or len(sizes) == 1) else 1):
            raise ElccError(
                f"Its messages have no spaces in them (one is {max(words, key=len)[:40]!r}), so "
                f"their tokens are unclear. Give --separator {CHARACTERS} for a token per "
                "character, --separator ' ' for one-token messages, or the mark between tokens."
            )
    usual = [re.fullmatch(r"\d+|<[\w/]+>", word) for word in words]  # such as 01 and <eos>
    odd = [not (u or isinstance(cells.number(w), int)) for w, u in zip(words, usual, strict=True)]
    if integers or not any(odd):
        return found
    numeric = [bool(re.fullmatch(r"[\W\d_]*\d[\W\d_]*(e[-+]?\d+)?", word)) for word in words]
    if any(numeric):
        lines = found.lines_with(odd)
        lettered = any(c.isalpha() for w, n in zip(words, numeric, strict=True) if not n for c in w)
        # What is left of a printed list that was not recognised as one.
        scraps = [bool(re.search(r"[\[(]\d[\d.]*,?$", word)) for word in words]
        few = len(lines) <= len(found.order) / 8
        if not lettered or few or len(found.lines_with(scraps)) > len(found.order) / 2:
            first = found.types[found.order[lines[0]]]
            word = next(words[code] for code in first if odd[code])
            cause = f"{word!r} stands among numbers, and is not a whole number."
            raise table.fault(lines[0], f"{cause} {remedy}.")
    return found
