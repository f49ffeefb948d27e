"""Putting a run into its folder, whole or not at all."""

import contextlib
import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from elcc import records
from elcc.errors import ElccError

# In the order they are put in place: a run is finished once its run.json is there.
RUN_FILES = (
    records.CORPUS,
    records.MEANINGS,
    records.UTTERANCES,
    records.AGENTS,
    records.CURVES,
    records.RUN,
)


@contextlib.contextmanager
def exclusive(lock: Path, busy: str) -> Iterator[None]:
    """Hold a lock, which the system releases however the process ends."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock, timeout=0).acquire()
    except Timeout:
        raise ElccError(busy) from None
    with held:
        yield


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_finished(folder: Path, fingerprint: str) -> bool:
    try:
        run = records.read_record(folder, (records.RUN,))
    except ElccError:
        return False
    whole = all((folder / name).is_file() for name in RUN_FILES)
    return whole and run is not None and run.get("fingerprint") == fingerprint


def refuse_overwrite(folder: Path, fingerprint: str) -> None:
    """Stop if the folder holds another run, or files of the user's that a run would replace."""
    if not any((folder / name).exists() for name in RUN_FILES[:4]):
        return
    run = records.read_record(folder, (records.RUN,))
    unfinished = run is None and (folder / _STAGING).is_dir()
    if not unfinished and (run or {}).get("fingerprint") != fingerprint:
        raise ElccError(
            f"{folder} already holds a different corpus. Choose another --out, or give --force "
            "to replace it."
        )


_STAGING = ".partial"


@contextlib.contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A hidden folder to write a run's files in, which then replace those of `folder`."""
    staging = folder / _STAGING
    with exclusive(folder / ".lock", f"Another process is writing {folder}."):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
        except BaseException:
            shutil.rmtree(staging, ignore_errors=True)
            raise
        for name in (records.METADATA, *reversed(RUN_FILES)):
            (folder / name).unlink(missing_ok=True)
        for name in RUN_FILES:
            (staging / name).replace(folder / name)
        shutil.rmtree(staging)
        (folder / ".lock").unlink(missing_ok=True)
