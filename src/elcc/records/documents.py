"""Finding and opening the JSON and CSV files of a folder, whoever wrote them."""

import csv
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Final

from elcc.records import CORPUS, CURVES, METADATA, RUN
from elcc.support import files
from elcc.support.errors import ElccError

FORMAT: Final = 2


def read_record(folder: Path, names: tuple[str, ...] = (RUN, METADATA)) -> dict[str, Any] | None:
    """The content of the first of these files that the folder has."""
    path = next((folder / name for name in names if (folder / name).is_file()), None)
    if path is None:
        return None
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ElccError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(record, dict):
        raise ElccError(f"{path} does not hold a JSON object.")
    if path.name in (RUN, METADATA) and not isinstance(record.get("metrics"), dict):
        if "fingerprint" in record:
            raise ElccError(f"{path} has lost its metrics.")
        return None  # a file of the user's that happens to have this name
    if record.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise ElccError(
            f"{path} is in format {record['format']}, and this elcc reads up to format {FORMAT}. "
            "Upgrade elcc."
        )
    return record


def json_in(source: Path | bytes | None) -> dict[str, Any]:
    """An object, or an empty one if there is none to be read."""
    try:
        value = json.loads(source.read_bytes() if isinstance(source, Path) else source or b"")
    except (ValueError, RecursionError, FileNotFoundError):
        return {}
    return value if isinstance(value, dict) else {}


def folders_under(base: Path) -> list[Path]:
    """Every folder at or below `base` that holds a corpus or the record of one."""
    folders = []
    for folder, children, names in os.walk(base):
        children[:] = sorted(name for name in children if not name.startswith("."))
        if {CORPUS, RUN, METADATA} & set(names):
            folders.append(Path(folder))
    return folders


def describes(metadata: dict[str, Any], run: dict[str, Any]) -> bool:
    """Whether a metadata.json is the analysis of this run."""
    same = all(metadata.get(key) == value for key, value in run.items() if key != "metrics")
    return same and metadata.get("metrics", {}).get("system") == run.get("metrics", {}).get(
        "system"
    )


def statistics_in(metadata: dict[str, Any]) -> dict[str, Any]:
    """The 13 statistics, found by their names: published files may keep them under any key."""
    metrics = metadata.get("metrics", {})
    places = [metrics, *metrics.values(), *metadata.values()] if isinstance(metrics, dict) else []
    return next((p for p in places if isinstance(p, dict) and "Token Count" in p), {})


def read_curves(folder: Path) -> dict[str, list[float]]:
    """Each column of curves.csv, of which `update` is one."""
    if not (folder / CURVES).is_file():
        return {}
    if CURVES in recorded_hashes(read_record(folder) or {}):
        check_files(folder, CURVES)
    with (folder / CURVES).open(newline="", encoding="utf-8-sig") as file:
        table = csv.DictReader(file)
        try:
            rows, names = list(table), table.fieldnames or ()
            if "update" not in names:
                raise ValueError("it has no column `update`")
            return {name: [float(row[name]) for row in rows] for name in names}
        except (ValueError, TypeError, csv.Error) as error:
            raise ElccError(f"{folder / CURVES} is not a table of numbers: {error}.") from None


def recorded_hashes(record: dict[str, Any]) -> dict[str, str]:
    """The SHA-256 of each file that a record knows. Format 1 knows the corpus alone."""
    if "fingerprint" in record and (hashes := record.get("files")) and isinstance(hashes, dict):
        return hashes
    return {CORPUS: record["corpus_sha256"]} if record.get("corpus_sha256") else {}


def mismatched(folder: Path, hashes: dict[str, str], names: Iterable[str]) -> list[str]:
    """Those of the files that are there, but are not what the record describes."""
    present = (name for name in names if name in hashes and (folder / name).is_file())
    return [name for name in present if files.sha256(folder / name) != hashes[name]]


def check_files(folder: Path, *names: str) -> None:
    """Stop unless these files of a run are the ones in its record. Call it before using them.

    A folder with no record of elcc's passes. So does an export that leaves a file out.
    """
    hashes = recorded_hashes(read_record(folder) or {})
    for name in names if (folder / RUN).exists() else ():
        if name in hashes and not (folder / name).is_file():
            raise ElccError(missing(folder / name))
    # Where a file has no hash, the corpus tells whether the folder holds another run.
    evidence = (name if name in hashes else CORPUS for name in names)
    if wrong := mismatched(folder, hashes, dict.fromkeys(evidence)):
        raise ElccError(
            f"{folder / wrong[0]} is not the file that the run's record describes: it is "
            f"damaged or edited, or belongs to another run. {_remedy(folder)}"
        )


def missing(path: Path) -> str:
    """What to say of a file that is not there."""
    if not (path.parent / RUN).exists():
        return f"{path} does not exist."
    return f"{path} is not on this machine. {_remedy(path.parent)}"


def _remedy(folder: Path) -> str:
    match folder.resolve().parts:
        case (*_, "data", "corpora", system, variant):
            name = f"{system}/{variant}"
            return f"Get it with `elcc pull {name}`, or with `elcc build {name}`."
        case (*_, "data", "studies", study, _, _):
            return f"Get it with `elcc pull {study}`, or with `elcc build --study {study}`."
    return "Copy the whole run again, or train it again."
