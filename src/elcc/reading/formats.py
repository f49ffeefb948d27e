"""Telling a file's format, and reading it as a table."""

import re
import zipfile
from pathlib import Path

from elcc.corpus import names, tables
from elcc.corpus.choices import Choices, NoEffect
from elcc.corpus.tables import Table
from elcc.reading import arrays, delimited, json_files, scanning, text_files
from elcc.support.errors import ElccError, unknown

JSON = ("jsonl", "json", "pairs", "objects")
FORMATS = (*JSON, "text", "csv", "xlsx", "parquet", "npy", "npz", "torch")
ENDINGS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "xlsx"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".npy", ".npz"), "npy"),
    **dict.fromkeys((".pt", ".pth"), "torch"),
    ".txt": "text",
}
_STARTS = {
    b"\x93NUMPY": "npy",
    b"PAR1": "parquet",
    b"\xd0\xcf\x11\xe0": "xlsx",
    b"\x80\x02": "torch",
}


def table(path: Path, choices: Choices, messages: int | None = None) -> Table:
    """`messages` is their number, if the file holds their meanings."""
    if choices.format not in (None, *FORMATS):
        raise unknown("format", str(choices.format), FORMATS)
    bare = names.MESSAGE if messages is None else names.MEANING
    format = choices.format or _format(path, choices, bare)
    if choices.header is not None and format not in ("csv", "xlsx"):
        raise NoEffect("header", "it is not a CSV file or a workbook")
    if format in JSON:
        return json_files.read(path, choices, bare)
    if format == "xlsx":
        return delimited.workbook(path, choices, messages)
    if format == "torch":
        return arrays.torch_file(path, choices, bare)
    if format in ("npy", "npz"):
        data = arrays.numpy_file(path)
    elif format == "parquet":
        data = arrays.parquet(path)
    elif format == "csv":
        spaced = scanning.ending(path) not in (".csv", ".tsv")
        data = delimited.read(path, choices, messages, ",;\t|" + " " * spaced)
    elif format == "text":
        data = text_files.lines(path, choices, bare)
    else:
        data = text_files.fields(path) if format == "fields" else text_files.sections(path)
    return tables.of(data, choices, bare)


def _format(path: Path, choices: Choices, bare: str) -> str:
    with scanning.open_bytes(path) as file:
        start = file.read(8)
    if found := [format for mark, format in _STARTS.items() if start.startswith(mark)]:
        return found[0]
    if start.startswith(b"PK\x03\x04"):
        return _archive(path)
    head, by_ending = scanning.head(path), ENDINGS.get(scanning.ending(path))
    if head.startswith("version https://git-lfs"):
        raise ElccError(
            "It is a Git LFS pointer, not the corpus. Run `git lfs pull` in its repository, or "
            "get the published corpora with `elcc download`."
        )
    if start.startswith(b"\x80"):
        raise ElccError("It is a pickle, which is never loaded. Save it as JSON, CSV or .npz.")
    if "\0" in head[:8]:
        raise ElccError("It is not UTF-8 text, nor in a known binary format. Save it as UTF-8.")
    if by_ending in ("csv", "json"):
        return by_ending
    layout = text_files.layout(head, choices)
    # Lists of numbers are read as printed, which covers JSON's.
    if layout not in ("fields", "sections") and re.match(r'\s*(\{\s*"|\[\s*["\[{\n])', head):
        return "json"
    if bare == names.MEANING and layout == "text" and not head.lstrip().startswith(("[", "(")):
        widths = {len(line.split()) for line in head.splitlines()[:-1] if line.strip()}
        return "csv" if len(widths) == 1 else layout
    return layout


def _archive(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    except zipfile.BadZipFile:
        raise ElccError("It is a damaged .npz, workbook or torch file.") from None
    if all(member.endswith(".npy") for member in members):
        return "npz"
    if any(member.endswith("data.pkl") for member in members):
        return "torch"
    if {"[Content_Types].xml", "content.xml"} & set(members):
        return "xlsx"
    raise ElccError("It is a zip archive. Unpack it first.")
