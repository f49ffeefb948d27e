"""Whether a source's embeddings are whole, and of the images that are there now.

Reading them all would take minutes, so a stamp keeps the sizes and times that they last had.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from elcc.images.embeddings import MATRIX, RECORD, ROWS
from elcc.project.jobs import digest
from elcc.project.project import Project
from elcc.records import documents
from elcc.support import files

MOST_FILES = 50_000  # watched one by one; of any more, only the names count


def whole(project: Project, name: str) -> dict[str, Any] | None:
    """Their record, unless they are missing, damaged or of other settings."""
    folder = project.embeddings / name
    record = documents.json_in(folder / RECORD)
    if record.get("fingerprint") != project.source_fingerprint(name):
        return None
    if not all((folder / file).is_file() for file in (MATRIX, ROWS)):
        return None
    stamp, seen = _stamp(project, name, "matrix"), [record["sha256"], *_version(folder / MATRIX)]
    if documents.json_in(stamp).get("seen") != seen:
        with (folder / MATRIX).open("rb") as file:
            file.readline()  # the header, which the hash leaves out
            content = hashlib.sha256()
            while block := file.read(2**22):
                content.update(block)
        if content.hexdigest() != record["sha256"]:
            return None
        _keep(stamp, {"seen": seen})
    return record


def images_changed(project: Project, name: str) -> bool:
    """Since the embeddings were first seen here. Images that are not at hand have not."""
    source, stamp = project.params.images[name], _stamp(project, name, "images")
    paths = [
        project.root / Path(path).expanduser() for path in (source.path, source.labels) if path
    ]
    if not paths or not all(path.exists() for path in paths):
        return False
    if name not in project.image_versions:
        project.image_versions[name] = digest([[*_versions(path)] for path in paths])
    now = {"of": _version(project.embeddings / name / RECORD), "seen": project.image_versions[name]}
    then = documents.json_in(stamp)
    if then.get("of") != now["of"]:
        _keep(stamp, now)
        return False
    return then != now


def _stamp(project: Project, name: str, kind: str) -> Path:
    return project.embeddings / f".{name}.{kind}"


def _keep(stamp: Path, content: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):  # a project may be read-only
        files.write_json(stamp, content)


def _version(path: Path) -> list[int]:
    facts = path.stat()
    return [facts.st_size, facts.st_mtime_ns]


def _versions(path: Path) -> Iterator[Any]:
    """Hidden files, which file managers leave behind, do not count."""
    if path.is_file():
        yield _version(path)
    count = 0
    for folder, children, names in os.walk(path):
        children[:] = sorted(child for child in children if not child.startswith("."))
        shown = sorted(name for name in names if not name.startswith("."))
        count += len(shown)
        watched = [Path(folder, name) for name in shown] if count <= MOST_FILES else []
        yield (
            os.path.relpath(folder, path),
            digest(shown),
            [_version(p) for p in watched if p.exists()],
        )
