"""Finding and opening the JSON and CSV files of a folder, whoever wrote them."""

import csv
import json
import os
from pathlib import Path
from typing import Any, Final

from elcc.records import CORPUS, CURVES, METADATA, RUN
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
    with (folder / CURVES).open(newline="", encoding="utf-8-sig") as file:
        table = csv.DictReader(file)
        try:
            rows, names = list(table), table.fieldnames or ()
            if "update" not in names:
                raise ValueError("it has no column `update`")
            return {name: [float(row[name]) for row in rows] for name in names}
        except (ValueError, TypeError, csv.Error) as error:
            raise ElccError(f"{folder / CURVES} is not a table of numbers: {error}.") from None


def missing(path: Path) -> str:
    """What to say of a file that is not there."""
    if not (path.parent / RUN).exists():
        return f"{path} does not exist."
    name = "/".join(path.parent.resolve().parts[-2:])
    return (
        f"{path} is not on this machine. Build it with `elcc build {name}`, or fetch it from "
        "your team's remote with `dvc pull`."
    )
