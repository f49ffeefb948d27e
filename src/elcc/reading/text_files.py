"""Plain text as a table: a message on each line, or fields as programs print them."""

import collections
import re
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from elcc.corpus import arrow, cells, names, tables
from elcc.corpus.blocks import Block
from elcc.corpus.choices import Choices
from elcc.corpus.ragged import Ragged
from elcc.corpus.tables import PROBED, Table
from elcc.reading import json_files, scanning
from elcc.reading.scanning import INTEGER, SPACE
from elcc.support.errors import ElccError

# What may stand between the fields of a line, the surest first.
_BETWEEN = (
    r"\s*(?:-+>|=>|→)\s*",
    r"\s+\|\s+",
    r"[\s,;]+(?=[^\W\d]\w*\s?[:=])",  # before a label
    r"\s+=\s+|\s*:\s+",
)
_WORDS = rf"{SPACE}{INTEGER}(?:[ \t]+{INTEGER})*{SPACE}"
_LABEL = re.compile(r"([^\W\d][\w ]*?)\s*[:=]\s*(.*)")
_SECTION = re.compile(r"^(INPUTS|LABELS|MESSAGES|OUTPUTS)\n(\[.*\])$", re.MULTILINE)
# What EGG's games print, by the number of fields.
_EGG = {3: ["input", "message", "output"], 4: ["input", "receiver_input", "message", "output"]}


def layout(head: str, choices: Choices) -> str:
    """`sections`, `fields`, `csv` or `text`."""
    if re.search(r"^INPUTS\n\[", head, re.MULTILINE):
        return "sections"
    top = [line for line in head.split("\n", 4 * PROBED)[:PROBED] if line.strip()]
    if (choices.separator is None or choices.column or "-> message:" in head) and _between(head):
        return "fields"
    rows = [re.split(r"\s*[\t,;]\s*", line.strip()) for line in top]
    named = any(names.is_message(cell.strip('"')) for row in rows[:5] for cell in row)
    words = [line.split() for line in top]
    if len(top) > 2 and len({*map(len, words)}) == 1:  # a header, with spaces as the delimiter
        named |= any(names.is_message(word) for word in set(words[0]).difference(*words[1:]))
    tabbed = 2 * sum("\t" in line.strip() for line in top) > len(top) and choices.separator is None
    worded = any(cells.number(cell) is None for line in top for cell in line.strip().split("\t"))
    return "csv" if named or choices.column or (tabbed and worded) else "text"


def _between(head: str) -> str | None:
    """The pattern that splits most lines, and them evenly."""
    if "-> message:" in head:
        return _BETWEEN[0]
    top = [line for line in head.split("\n", PROBED)[:PROBED] if line.strip()]
    for pattern in _BETWEEN if not head.lstrip().startswith(("{", '["', "[[", "[{")) else ():
        if pattern == _BETWEEN[2] and not all(re.match(r"\w+\s?[:=]", line) for line in top[1:]):
            continue
        widths = collections.Counter(len(re.split(pattern, line.strip())) for line in top)
        if any(width > 1 and count > 0.7 * len(top) for width, count in widths.items()):
            return pattern
    return None


def lines(path: Path, choices: Choices, bare: str) -> Table:
    """Comments above and below the messages are left out, unless the format was stated."""
    if choices.separator is None and choices.missing != "keep" and (table := _integers(path, bare)):
        return table
    data = np.frombuffer(scanning.content(path).rstrip(), np.uint8)
    offsets = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1, [len(data)]])
    column = Ragged(data, offsets).as_bytes().view(arrow.TEXT)
    table = Table({bare: column}, "line", messages=bare)
    filled = cells.filled(column)
    kept = filled | (choices.missing == "keep" and bool(filled.any()))
    table.left_out.extend(_blank_lines(int((~kept).sum())) if filled.any() else ())
    edge = (
        [column[n].as_py().lstrip() for n in np.flatnonzero(filled)[[0, -1]]]
        if filled.any()
        else []
    )
    for mark in () if choices.format else ("#", "//", "%", "```"):
        if any(line.startswith(mark) for line in edge):
            comment = arrow.matches(column, rf"^\s*{mark}")
            inside = np.flatnonzero(filled & ~comment)
            marked = arrow.numbers(pc.match_substring(column, mark))
            # Where the mark also occurs among the messages, it is a token.
            if len(inside) and not marked[inside[0] : inside[-1] + 1].any():
                kept &= ~comment
                place = table.place(np.flatnonzero(comment))
                table.left_out.append(f"{place} (a comment; --format text keeps it)")
    return table if kept.all() else table.take(np.flatnonzero(kept))


def _blank_lines(count: int) -> list[str]:
    note = f"{count:,} blank line{'s' * (count > 1)} (--missing keep makes empty messages of them)"
    return [note] if count else []


def _integers(path: Path, bare: str) -> Table | None:
    """Lines of several integers, which need none of the checks of other text."""
    counts = []

    def parse(piece: bytes) -> Block | None:
        counts.append(np.count_nonzero(np.frombuffer(piece.rstrip(), np.uint8) == ord("\n")) + 1)
        block = scanning.plain_integers(piece, _WORDS)
        return block if block and len(block.rows) and block.rows.lengths.mean() >= 2 else None

    if not re.match(r"\s*[0-9]+[ \t]", scanning.head(path, 2**12)):
        return None
    with scanning.open_bytes(path) as file:
        column = scanning.integer_lists(scanning.texts(file), parse)
    if column is None:
        return None
    skipped = _blank_lines(int(sum(counts)) - len(column))
    return Table({bare: column}, "line", messages=bare, left_out=skipped)


def fields(path: Path) -> Table:
    """Lines such as `0,1 -> 4,7 -> 0,1` or `input: 3 -> message: 4,7`, amid any others."""
    between = re.compile(_between(scanning.head(path)) or "\n")
    found = enumerate(scanning.content(path).decode().split("\n"), start=1)
    split = {n: between.split(line.strip("| \t")) for n, line in found if line.strip("-:| \t")}
    widths = np.array([*map(len, split.values())])
    width = int(np.bincount(widths[widths > 1]).argmax())
    everything = Table({}, "line", np.array([*split]))
    fitting = np.flatnonzero(widths == width)
    odd = np.flatnonzero((widths > 1) & (widths != width))
    if len(odd := odd[(odd > fitting[0]) & (odd < fitting[-1])]):
        raise everything.fault(odd, f"it does not have the {width} fields of the others.")
    rows, columns = [row for row in split.values() if len(row) == width], []
    headings = _EGG.get(width) if between.pattern == _BETWEEN[0] else None
    if any(map(names.is_message, rows[0])):
        headings, rows, fitting = rows[0], rows[1:], fitting[1:]
    for place, texts in enumerate(zip(*rows, strict=True)):
        name = headings[place] if headings else str(place + 1)
        labelled = [*map(_LABEL.fullmatch, texts)]
        if len({match and match[1] for match in labelled}) == 1 and labelled[0]:
            name, texts = labelled[0][1], tuple(match[2] for match in labelled if match)
        column = arrow.texts(texts)
        if not names.is_message(name):  # between arrows, a comma is never a decimal mark
            column = pc.replace_substring_regex(column, r"(\d),\s*", r"\1 ")
        columns.append((name, column))
    others = np.flatnonzero(widths != width)
    left_out = [f"{everything.place(others)} (without the fields)"] if len(others) else []
    table = tables.of_columns(columns, "line")
    return table.replace(numbers=everything.numbered(fitting), left_out=left_out)


def sections(path: Path) -> Table:
    """The lists that EGG prints under the headings INPUTS, LABELS, MESSAGES and OUTPUTS."""
    found = _SECTION.findall(scanning.content(path).decode())
    printings = sum(name == "MESSAGES" for name, _ in found)
    try:
        lists = {
            name.lower(): json_files.value(text.encode()) for name, text in dict(found).items()
        }
    except ValueError as error:
        raise ElccError(f"A list under one of EGG's headings is damaged: {error}.") from None
    table = tables.of(lists, Choices())
    table.left_out.extend([f"all but the last of {printings} printings"] * (printings > 1))
    return table
