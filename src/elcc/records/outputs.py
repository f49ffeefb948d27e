"""Putting a run into its folder, whole or not at all."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from elcc import records
from elcc.records import run
from elcc.support import files, written
from elcc.support.errors import ElccError

RUN_FILES = (*run.DATA_FILES, records.RUN)  # a run is finished once its run.json is there


exclusive = files.exclusive


def recorded(folder: Path) -> run.Run | None:
    """The folder's record, unless it has none that can be read."""
    try:
        return run.read(folder)
    except ElccError:
        return None


def refuse_overwrite(folder: Path, fingerprint: str) -> None:
    """Stop if the folder holds another run, or files of the user's that a run would replace."""
    if not any((folder / name).exists() for name in RUN_FILES[:4]):
        return
    record = run.read(folder)
    unfinished = record is None and (folder / _STAGING).is_dir()
    if not unfinished and (record is None or record.fingerprint != fingerprint):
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
            (folder / ".lock").unlink(missing_ok=True)
            raise
        for name in (records.METADATA, *reversed(RUN_FILES)):
            (folder / name).unlink(missing_ok=True)
        for name in RUN_FILES:
            (staging / name).replace(folder / name)
        shutil.rmtree(staging)
        (folder / ".lock").unlink(missing_ok=True)


replacing_folder = written.folder
