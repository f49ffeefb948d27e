"""Running DVC's commands, and finding in its cache the files that dvc.lock names."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from elcc.project.project import Project
from elcc.support import children
from elcc.support.errors import ElccError, require


class Answer(NamedTuple):
    status: int
    output: str
    errors: str

    @property
    def cause(self) -> str:
        """DVC's first error; it may go on to list hundreds of files."""
        lines = self.errors.strip().splitlines() or [f"it exited with status {self.status}"]
        first = next((line for line in lines if line.startswith("ERROR")), lines[-1])
        return first.removeprefix("ERROR: ")[:400]


def ask(project: Project, *arguments: str) -> Answer:
    require("dvc", "dvc")
    # Stages call `elcc`, which must be this one.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | {"PATH": path, "DVC_NO_ANALYTICS": "true"}
    command = [sys.executable, "-P", "-m", "dvc", "--wait-for-lock", *arguments]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        place = {"cwd": project.root, "env": environment, "stdin": subprocess.DEVNULL}
        status = children.run(command, stdout=output, stderr=errors, **place)
        output.seek(0)
        errors.seek(0)
        return Answer(status, *(file.read().decode(errors="replace") for file in (output, errors)))


def run(project: Project, *arguments: str) -> str:
    """The output of a command that must succeed."""
    answer = ask(project, *arguments)
    if answer.status:
        raise ElccError(f"`dvc {arguments[0]}` failed:\n{answer.errors.strip()[-2000:]}")
    return answer.output


def stages(path: Path) -> dict[str, Any]:
    """Those of dvc.yaml or of dvc.lock. Every value is text, as a hash of digits must stay."""
    try:
        content = yaml.load(path.read_bytes(), yaml.CBaseLoader) if path.is_file() else None
    except yaml.YAMLError as error:
        raise ElccError(f"{path} is not usable YAML: {' '.join(str(error).split())}") from None
    return (content.get("stages") if isinstance(content, dict) else None) or {}


class Cache:
    """By the layout in DVC's guide to its internal files. Check what you take from it."""

    def __init__(self, project: Project):
        self.project = project
        locked = stages(project.root / "dvc.lock").values()
        outs = (out for stage in locked for out in stage.get("outs", ()) if "md5" in out)
        self.hashes = {project.root / out["path"]: out["md5"] for out in outs}
        self._listings: dict[Path, dict[str, str]] = {}

    @functools.cached_property
    def folder(self) -> Path:
        configs = (self.project.root / ".dvc").glob("config*")
        usual = self.project.root / ".dvc" / "cache"
        if usual.is_dir() and not any(b"cache" in config.read_bytes() for config in configs):
            return usual
        return Path(run(self.project, "cache", "dir").strip())

    def find(self, path: Path) -> Path | None:
        """The cached copy of an output, or of a file inside one."""
        if path in self.hashes:
            return self._object(self.hashes[path])
        out = next((above for above in path.parents if above in self.hashes), None)
        return out and self._object(self.listing(out).get(path.relative_to(out).as_posix()))

    def listing(self, out: Path) -> dict[str, str]:
        if out not in self._listings:
            found = self._object(self.hashes.get(out))
            try:
                entries = json.loads(found.read_bytes()) if found else []
                self._listings[out] = {entry["relpath"]: entry["md5"] for entry in entries}
            except (ValueError, KeyError, TypeError):
                self._listings[out] = {}
        return self._listings[out]

    def _object(self, md5: str | None) -> Path | None:
        path = self.folder / "files" / "md5" / md5[:2] / md5[2:] if md5 else None
        return path if path and path.is_file() else None
