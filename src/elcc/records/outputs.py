"""Putting a run into its folder, whole or not at all."""

import contextlib
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec

from elcc import records
from elcc.records import documents, run
from elcc.support import files, written
from elcc.support.errors import ElccError

DERIVED = (records.METADATA, "excerpt.json.gz")  # what analysing a run adds
RUN_FILES = (*run.DATA_FILES, records.RUN, *DERIVED)
FAILURE = "failed.json"  # in place of a study's run that ended in an error
_RECORDS = (records.RUN, records.METADATA)
_SIGNATURE = re.compile(rb'(?s)(?=.*"fingerprint":).*"variant":|{\s*"format": \d+,\s*"system":')


def recorded(folder: Path) -> run.Run | None:
    """The folder's record, unless it has none that can be read."""
    try:
        return run.read(folder)
    except ElccError:
        return None


def check_replaceable(folder: Path, fingerprint: str | None) -> None:
    """Stop if a run in this folder would replace a file of the user's.

    Given a fingerprint, stop also at another run, and at one whose files have been changed.
    """
    present = [name for name in _RECORDS if (folder / name).is_file()]
    signed = [name for name in present if _SIGNATURE.match((folder / name).read_bytes())]
    if not signed:
        clashing = written.foreign(folder, RUN_FILES, {})
    else:  # beside a record of ours, one that cannot be read is taken for damaged
        clashing = [n for n in present if n not in signed and _is_json(folder / n)]
    if clashing:
        raise written.refusal(folder / clashing[0])
    if not signed or fingerprint is None:
        return
    record = recorded(folder)
    if record is None or record.fingerprint != fingerprint:
        if not any((folder / name).exists() for name in run.DATA_FILES if name != records.CURVES):
            return  # a record alone, as in a new clone
        raise ElccError(
            f"{folder} already holds a different corpus. Choose another --out, or give --force "
            "to replace it."
        )
    if changed := documents.mismatched(folder, record.hashes, run.DATA_FILES):
        raise ElccError(
            f"{folder / changed[0]} has been changed since elcc wrote it. Choose another --out, "
            "or give --force to replace it."
        )


def _is_json(path: Path) -> bool:
    try:
        return bool(msgspec.json.decode(path.read_bytes(), type=msgspec.Raw))
    except (msgspec.DecodeError, RecursionError):
        return False


@contextlib.contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A hidden folder to write a run's files in, which then replace those of `folder`."""
    staging, lock = folder / ".partial", folder / ".lock"
    check_replaceable(folder, None)
    with files.exclusive(lock, f"Another process is writing {folder}."):
        try:
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            yield staging
            check_replaceable(folder, None)
            # At every step the folder has a record, and no file that the record does not describe.
            for name in (*run.DATA_FILES, *DERIVED, FAILURE):
                (folder / name).unlink(missing_ok=True)
            for name in (records.RUN, *reversed(run.DATA_FILES)):
                (staging / name).replace(folder / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock.unlink(missing_ok=True)
