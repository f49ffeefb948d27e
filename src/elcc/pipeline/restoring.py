"""Putting back the files of a run from DVC's cache and from git, where training would differ."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from elcc import records
from elcc.collection import embedded, state
from elcc.images.embeddings import RECORD
from elcc.pipeline import dvc
from elcc.project.project import Project
from elcc.project.studies import Planned
from elcc.records import documents, outputs, run
from elcc.support import files
from elcc.support.errors import ElccError


def restore(project: Project, runs: Iterable[Planned]) -> None:
    """Whatever can be had of these jobs' runs, as after a `git checkout`."""
    wanted = [r for r in runs if not r.folder.is_relative_to(project.runs)]
    wanted = [r for r in wanted if not state.is_trained(project, r.job, r.folder)]
    if not wanted or not project.uses_dvc:
        return
    cache = dvc.Cache(project)
    for job, folder, *_ in wanted:
        mend(project, cache, folder, job.fingerprint)
    for source in {job.images["source"] for job, *_ in wanted if job.images}:
        folder = project.embeddings / source
        cached = documents.json_in(cache.find(folder / RECORD))
        current = cached.get("fingerprint") == project.source_fingerprint(source)
        if current and not embedded.whole(project, source):
            dvc.ask(project, "checkout", "--force", f"embed@{source}")


def mend(project: Project, cache: dvc.Cache, folder: Path, fingerprint: str | None = None) -> None:
    """Make the folder a whole run, if every file can be found."""
    record, sources = outputs.recorded(folder), dict[str, Path | bytes]()
    if record is None or fingerprint not in (None, record.fingerprint):
        # A study's records are in DVC, and the collection's in git.
        for name in (*outputs.DERIVED, records.RUN):
            if kept := cache.find(folder / name) or _committed(project, folder / name):
                sources[name] = kept
        try:
            record = run.of(documents.json_in(sources.get(records.RUN)), folder)
        except ElccError:
            return
        if fingerprint not in (None, record.fingerprint):
            return
    for name in (name for name in run.DATA_FILES if name in record.hashes):
        path, wanted = folder / name, record.hashes[name]
        if path.is_file() and files.sha256(path) == wanted:
            continue
        if (found := cache.find(path)) and files.sha256(found) == wanted:
            sources[name] = found
        elif name == records.CURVES and (content := _committed(project, path)):
            if hashlib.sha256(content).hexdigest() != wanted:
                return
            sources[name] = content
        else:
            return
    outputs.check_replaceable(folder, None)
    replaced = [name for name in sources if (folder / name).exists()]
    for name, source in sources.items():
        with files.replacing(folder / name) as partial:
            if isinstance(source, Path):
                shutil.copyfile(source, partial)
            else:
                partial.write_bytes(source)
    if replaced:
        place = folder.relative_to(project.root).as_posix()
        print(f"Restored in {place}, as recorded: {', '.join(replaced)}.", file=sys.stderr)


def _committed(project: Project, path: Path) -> bytes:
    if not path.is_relative_to(project.corpora) or not shutil.which("git"):
        return b""
    command = ["git", "show", f"HEAD:./{path.relative_to(project.root).as_posix()}"]
    return subprocess.run(command, cwd=project.root, capture_output=True).stdout
