"""elcc replaces only what it wrote. Every output that a user can aim goes through here.

A list beside the output holds the hash of each file written. A file may be replaced while it
matches that list, so neither a user's own file nor one that they have since edited is lost.
A run's list is its record; the lists of other outputs are hidden files.
"""

import contextlib
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from elcc.support import files
from elcc.support.errors import ElccError

Hashes = Mapping[str, Collection[str | None]]  # what each name may hold; None for anything
SINGLE_FILES = ".elcc-written"  # the list of the tables and figures in a folder
_PARTIAL = ".elcc.partial"


def foreign(folder: Path, names: Iterable[str], written: Hashes) -> list[str]:
    """Those of the names that hold something, and not what elcc wrote there."""

    def is_foreign(path: Path, hashes: Collection[str | None]) -> bool:
        if not path.is_file():
            return path.exists()
        return None not in hashes and path.stat().st_size > 0 and files.sha256(path) not in hashes

    return [name for name in names if is_foreign(folder / name, written.get(name, ()))]


def refusal(path: Path) -> ElccError:
    return ElccError(
        f"elcc will not overwrite {path}: it did not write that, or it has been changed since. "
        "Move or delete it, or choose another place for the output."
    )


def check_file(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Stop if `file` would refuse the path. Call it before long work."""
    if path.exists() and any(read.exists() and path.samefile(read) for read in inputs):
        raise ElccError(f"The output would overwrite the input {path}.")
    if foreign(path.parent, [path.name], _listed(path.parent / SINGLE_FILES)):
        raise refusal(path)


@contextlib.contextmanager
def file(path: Path) -> Iterator[Path]:
    """A hidden path to write to, which takes the place of `path` if the block succeeds."""
    listing = path.parent / SINGLE_FILES
    with files.replacing(path) as partial:
        yield partial
        check_file(path)
        made = files.sha256(partial)
        # Appended, so that commands side by side lose no line. In a shared folder the list may
        # be another user's, and the file then merely counts as the user's own.
        if made not in _listed(listing).get(path.name, ()):
            with contextlib.suppress(PermissionError), listing.open("ab") as lines:
                lines.write(_lines({path.name: [made]}))


@contextlib.contextmanager
def folder(path: Path, mark: str, beside_others: bool = False) -> Iterator[Path]:
    """A hidden folder to fill, whose files then replace those of the last output in `path`.

    `mark` names the list, and so the kind of output. The first one needs an empty folder, unless
    `beside_others`. Whatever else is put there later stays.
    """
    path, listing = path.resolve(), path.resolve() / mark
    existed = path.exists()
    shown = (p for p in path.iterdir() if not re.match(r"\.|lost\+found$", p.name))
    if existed and not (beside_others or listing.is_file()) and any(shown):
        raise ElccError(f"{path} holds other files. Choose an empty or new folder for --out.")
    # Inside the folder, which may be a file system of its own.
    partial = path / _PARTIAL
    with files.exclusive(partial / ".lock", f"Another process is writing {path}."):
        new = partial / "new"
        try:
            shutil.rmtree(new, ignore_errors=True)
            new.mkdir()
            yield new
            _put(new, path, listing)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
            if not existed:
                with contextlib.suppress(OSError):
                    path.rmdir()


def _put(new: Path, path: Path, listing: Path) -> None:
    found = sorted(p for p in new.rglob("*") if p.is_file() and p.name != SINGLE_FILES)
    made = {p.relative_to(new).as_posix(): [files.sha256(p)] for p in found}
    before = _listed(listing)
    either = {name: [*before.get(name, ()), *made.get(name, ())] for name in {**before, **made}}
    if clashing := foreign(path, made, either):
        raise refusal(path / clashing[0])
    files.write(listing, _lines(either))  # true wherever this is interrupted
    for name in made:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (new / name).replace(path / name)
    for name in before.keys() - made.keys():
        if (path / name).resolve().is_relative_to(path) and not foreign(path, [name], before):
            (path / name).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                os.removedirs((path / name).parent)
    files.write(listing, _lines(made))


def _listed(listing: Path) -> Hashes:
    """The lines are those of `sha256sum`. Earlier lists have names alone."""
    hashes: dict[str, list[str | None]] = {}
    for line in listing.read_bytes().splitlines() if listing.is_file() else ():
        if parts := re.fullmatch(r"(?:([0-9a-f]{64})  )?(.+)", os.fsdecode(line)):
            hashes.setdefault(parts[2], []).append(parts[1])
    return hashes


def _lines(hashes: Hashes) -> bytes:
    lines = (f"{one}  {name}\n" if one else f"{name}\n" for name in hashes for one in hashes[name])
    return os.fsencode("".join(lines))
