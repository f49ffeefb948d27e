"""Reading a corpus from a run's folder, or from a file in any of the known formats."""

import contextlib
import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from elcc import records
from elcc.corpus import blocks, meaning_tables
from elcc.corpus.blocks import Token
from elcc.corpus.corpus import Corpus
from elcc.reading import lines, scanning
from elcc.records import documents
from elcc.support.errors import ElccError, unknown

FORMATS = ("jsonl", "json", "pairs", "objects", "text", "csv", "npy", "torch")
_PAIR = re.compile(rb'\s*\[\s*(?:"(?:[^"\\]|\\.)*"|\[[^\[\]]*\])\s*,\s*[\[{]')
_DOTTED_PAIR = re.compile(rb'\s*\[\s*"\w+(?:[. ]\w+)+"\s*,\s*"[^"]*"\s*\]')


def read(
    path: str | Path,
    *,
    meanings: Any = None,
    eos: Token | None = None,
    start: Token | None = None,
    format: str | None = None,
    column: str | None = None,
    separator: str | None = None,
    attributes: Sequence[str] | None = None,
    attribute_sizes: Sequence[int] | None = None,
) -> Corpus:
    """Read a corpus. A run brings its meanings and its EoS; for other files, give them.

    `meanings` is a file, an array or a DataFrame. The other options settle what a file leaves
    open, as the options of `elcc analyze` do.
    """
    path = Path(path)
    if path.is_dir() or path.name in (records.RUN, records.METADATA):
        path = (path if path.is_dir() else path.parent) / records.CORPUS
    if not path.is_file():
        raise ElccError(documents.missing(path))
    if format not in (None, *FORMATS):
        raise unknown("format", str(format), FORMATS)
    with _naming(path):
        corpus, inner = _parse(path, format or _format(path), column, separator)
    if path.name == records.CORPUS:
        corpus = _with_run(corpus, path.parent)
    given = {"eos": eos, "start": start}
    corpus = corpus.replace(**{name: token for name, token in given.items() if token is not None})
    if meanings is None and inner is None and attributes:
        corpus = corpus.by_utterance() if corpus.utterance_table else corpus
        inner = corpus.meaning_table
    if meanings is None and inner is None:
        return corpus
    from elcc.reading import meaning_files

    source = Path(meanings) if isinstance(meanings, str | Path) else None
    if source and not source.is_file():
        raise ElccError(f"{source} does not exist.")
    with _naming(source or path):
        found = inner if meanings is None else meanings
        found = meaning_files.load(source, len(corpus)) if source else found
        return corpus.with_meanings(meaning_tables.of(found, attributes, attribute_sizes))


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ElccError as error:
        raise ElccError(f"{path}{',' if str(error)[:4] == 'line' else ':'} {error}") from None
    except UnicodeError:
        raise ElccError(f"{path}: It is not UTF-8 text.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ElccError(f"{path}: It is not a whole gzip file: {error}.") from None


def _head(path: Path) -> bytes:
    with scanning.open_bytes(path) as file:
        return file.read(2**20).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _is_one_array(head: bytes) -> bool:
    """Whether the records stand inside one JSON array, rather than each on its own line."""
    first, _, rest = head.strip().partition(b"\n")
    alone = not rest or not first.rstrip().endswith(b"]") or rest.lstrip().startswith((b",", b"]"))
    return alone and bool(re.match(rb"\s*\[\s*[\[{]", head))


def _format(path: Path) -> str:
    head = _head(path)
    if head.startswith(b"version https://git-lfs"):
        raise ElccError(
            "It is a Git LFS pointer, not the corpus. Run `git lfs pull` in its repository, or "
            "get the published corpora with `elcc download`."
        )
    if head.startswith(b"\x93NUMPY"):
        return "npy"
    if head.startswith((b"PK\x03\x04", b"\x80\x02")):
        return "torch"
    if b"\0" in head or head.startswith(b"PAR1"):
        raise ElccError("It is not UTF-8 text, a .npy array or a torch file.")
    suffix = scanning.ending(path)
    if suffix in (".csv", ".tsv"):
        return "csv"
    first, _, rest = head.strip().partition(b"\n")
    if first.startswith(b"{"):
        return "objects"
    if not first.startswith(b"["):
        return "jsonl" if suffix in (".jsonl", ".json") else "text"
    if _is_one_array(head):
        inside = head.lstrip()[1:]
        if inside.lstrip().startswith(b"{"):
            return "objects"
        return "pairs" if _PAIR.match(inside) or _DOTTED_PAIR.match(inside) else "json"
    if suffix == ".json" and not head.strip(b"[] \t\r\n") and head.count(b"[") == 1:
        return "json"
    named = _PAIR.match(first) and re.search(rb'["{]', first)
    if named or _DOTTED_PAIR.match(first):
        return "pairs"
    if _PAIR.match(first) and all(map(_PAIR.match, rest.strip().splitlines()[:2])):
        raise ElccError(
            "line 1: token 1 is a nested array. If each line is [form, meaning], give "
            "--format pairs."
        )
    return "jsonl"


def _parse(
    path: Path, format: str, column: str | None, separator: str | None
) -> tuple[Corpus, Any]:
    """The corpus, and any meanings that the file holds beside it."""
    if format == "jsonl":
        return lines.jsonl(path), None
    if format == "json":
        return lines.json_array(path), None
    if format == "text":
        return lines.text(path, separator), None
    from elcc.reading import arrays, delimited

    if format in ("npy", "torch"):
        messages, inputs = (arrays.npy(path), None) if format == "npy" else arrays.torch_file(path)
        return Corpus.from_blocks([blocks.block_of(messages)]), inputs
    table = delimited.columns(path) if format == "csv" else _json_columns(path, format)
    return delimited.take_messages(table, column, separator), table or None


def _json_columns(path: Path, format: str) -> dict[str, list]:
    whole = scanning.ending(path) == ".json" or _is_one_array(_head(path))
    rows = lines.json_document(path) if whole else lines.json_values(path)
    if not isinstance(rows, list):
        raise ElccError("It holds one JSON object, not a list of messages.")
    if format == "objects":
        if not all(isinstance(row, dict) for row in rows):
            raise ElccError("Some of its lines are objects, and some are not.")
        return {name: [row.get(name) for row in rows] for name in rows[0]}
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, list) or len(row) != 2:
            raise ElccError(f"line {number}: it is not a pair [form, meaning].")
    atoms = [re.split(r"[.\s]+", m.strip()) if isinstance(m, str) else m for _, m in rows]
    return {"form": [form for form, _ in rows], "meaning": atoms}


def _with_run(corpus: Corpus, folder: Path) -> Corpus:
    def table(name: str) -> Any:
        def read_table() -> Any:
            from elcc.reading import meaning_files

            return meaning_files.parquet(folder / name)

        return read_table if (folder / name).exists() else None

    run = documents.read_record(folder) or {}
    channel = run.get("channel", {})
    return corpus.replace(
        run=run,
        eos=channel.get("eos"),
        start=channel.get("start"),
        read_meanings=table(records.MEANINGS),
        read_utterances=table(records.UTTERANCES),
    )
