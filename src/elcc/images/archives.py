"""Images in tar files: WebDataset shards, and ImageNet's tar of a tar for each class."""

import contextlib
import functools
import itertools
import re
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from elcc.images import splits
from elcc.images.picture import Picture, is_image, open_image
from elcc.support.errors import ElccError

SUFFIXES = ".tar", ".tar.gz", ".tgz"
PEEK = 1000  # members looked at to tell whether an archive is one of images


def holds_images(path: Path) -> bool:
    if not _is_archive(path.name):
        return False
    with path.open("rb") as file, _opened(file, path.name) as archive:
        names = (member.name for member in itertools.islice(archive, PEEK))
        return any(is_image(name) or _is_archive(name) for name in names)


def pictures(top: Path, names: list[str], note: Callable[[str], None]) -> Iterator[Picture]:
    present, spare = set(map(splits.of_archive, names)), 0
    if None in present and len(present) > 1:
        unnamed = next(name for name in names if not splits.of_archive(name))
        raise ElccError(
            f"Some archives in {top} are named for a split, but {unnamed} is not. Put it in a "
            "folder named train or val."
        )
    for name in names:
        split = splits.of_archive(name)
        with (top / name).open("rb") as file:
            for picture in _members(file, name):
                if splits.is_spare(split, picture.label, present):
                    spare += 1
                else:
                    yield picture._replace(held_out=splits.held_out(split))
    if spare:
        note(splits.spare_note(spare))


def _is_archive(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


@contextlib.contextmanager
def _opened(file: IO[bytes], name: str) -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(fileobj=file, mode="r|*") as archive:
            yield archive
    except (tarfile.TarError, EOFError) as error:
        raise ElccError(f"The archive {name} is damaged: {error}") from None


def _members(file: IO[bytes], name: str) -> Iterator[Picture]:
    """A sample is the run of members with one name up to the first dot.

    Its class is its `cls` member, or else the WordNet id that the archive is named after.
    """
    synset = re.search(r"(?:^|/)(n\d{8})\.tar$", name)
    folders = set()
    with _opened(file, name) as archive:
        for key, sample in itertools.groupby((m for m in archive if m.isfile()), _sample_key):
            parts = {}
            for member in sample:
                content = archive.extractfile(member)
                assert content is not None
                if _is_archive(member.name):
                    yield from _members(content, f"{name}/{member.name}")
                else:
                    parts[member.name] = content.read(), (member.size, member.mtime)
            stated = parts.get(f"{key}.cls", (b"",))[0].decode(errors="replace").strip()
            for image in itertools.islice(filter(is_image, parts), 1):
                folders.add("" if stated else key.rpartition("/")[0])
                if len(folders) > 1:
                    raise ElccError(
                        f"The archive {name} keeps its images in folders, which may be classes. "
                        "Unpack it, and name the folder."
                    )
                (stored, stamp), place = parts[image], f"{name}/{image}"
                load = functools.partial(open_image, stored, place)
                yield Picture(place, stated or (synset[1] if synset else None), None, load, stamp)


def _sample_key(member: tarfile.TarInfo) -> str:
    folder, slash, name = member.name.rpartition("/")
    return folder + slash + name.partition(".")[0]
