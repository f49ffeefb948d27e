"""Putting a run into its folder, whole or not at all."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from elcc import records
from elcc.records import run
from elcc.support import files
from elcc.support.errors import ElccError

RUN_FILES = (*run.DATA_FILES, records.RUN)  # a run is finished once its run.json is there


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


@contextlib.contextmanager
def replacing_folder(folder: Path, mark: str) -> Iterator[Path]:
    """A hidden folder to fill, whose files then replace those of `folder`.

    Only an empty folder or an earlier output is written to. `mark` is a file that lists what an
    output holds; whatever else has been put there since is kept.
    """
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()) and not (folder / mark).is_file():
        raise ElccError(f"{folder} holds other files. Choose an empty or new folder for --out.")
    partial = folder.with_name(f".{folder.name}.partial")
    with exclusive(partial / ".lock", f"Another process is writing {folder}."):
        new = partial / "new"
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir()
        try:
            yield new
            made = sorted(p.relative_to(new).as_posix() for p in new.rglob("*") if p.is_file())
            before = (folder / mark).read_text().splitlines() if (folder / mark).exists() else []
            files.write(folder / mark, "\n".join(dict.fromkeys([*before, *made])))
            for name in made:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).replace(folder / name)
            for name in set(before).difference(made):
                if (folder / name).resolve().is_relative_to(folder):
                    (folder / name).unlink(missing_ok=True)
                    with contextlib.suppress(OSError):
                        os.removedirs((folder / name).parent)
            files.write(folder / mark, "\n".join(made))
        finally:
            shutil.rmtree(partial, ignore_errors=True)
