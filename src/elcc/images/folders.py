"""Classes and splits from the folders that images lie in."""

import collections
import csv
import functools
import itertools
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from elcc.images import splits
from elcc.images.picture import Picture, open_image

Folder = tuple[str, ...]
# Lists of the classes of a flat validation folder, Kaggle's ImageNet's and Tiny ImageNet's, with
# their separators. A row has an image's name, and then a cell that starts with its class.
CLASS_LISTS = {"LOC_val_solution.csv": ",", "val_annotations.txt": "\t"}


def listed_classes(top: Path, names: list[str]) -> dict[str, str]:
    """By an image's name without its suffix."""
    found: dict[str, str] = {}
    for name in names:
        if separator := CLASS_LISTS.get(name.rpartition("/")[2]):
            with (top / name).open(newline="", encoding="utf-8-sig") as file:
                rows = [row for row in csv.reader(file, delimiter=separator) if "".join(row[1:2])]
            found |= {row[0].partition(".")[0]: row[1].partition(" ")[0] for row in rows}
    return found


def pictures(
    top: Path, names: list[str], listed: dict[str, str], note: Callable[[str], None]
) -> list[Picture]:
    paths = [PurePosixPath(name) for name in names]
    placed = _places({path.parts[:-1] for path in paths}, note)
    present = {split for split, _ in placed.values()}
    # img2dataset's numbered folders are batches, and its files' names start with their folder's.
    batches = all(re.search(r"(?:^|/)(\d{5})/\1\d{4}\.\w+$", name) for name in names)
    found, spare = [], 0
    for name, path in zip(names, paths, strict=True):
        if path.parts[:-1] in placed:
            split, label = placed[path.parts[:-1]]
            label = None if batches else label or listed.get(path.stem)
            if splits.is_spare(split, label, present):
                spare += 1
                continue
            load = functools.partial(open_image, top / name, name)
            found.append(Picture(name, label, splits.held_out(split), load, _stamp(top / name)))
    if spare:
        note(splits.spare_note(spare))
    return found


def _stamp(path: Path) -> tuple[float, ...]:
    return (path.stat().st_size, path.stat().st_mtime) if path.exists() else ()


def _places(
    folders: set[Folder], note: Callable[[str], None]
) -> dict[Folder, tuple[str | None, str | None]]:
    """The split and class of each folder of images that belongs to the dataset."""
    depth = _shared_depth(folders)
    parts = collections.defaultdict(set)
    for folder in folders:
        parts["".join(folder[depth : depth + 1])].add(folder)
    split_of = {name: splits.of_folder(name) for name in parts}
    named = set(split_of.values()) - {None}
    # Beside `boat` and `car`, a lone `train` is a class.
    if len(named) < 2 and None in split_of.values():
        return {folder: (None, _class(folder[depth:])) for folder in folders}
    if others := sorted(name or "." for name, split in split_of.items() if split is None):
        note(f"Images beside the splits are left out: those in {', '.join(others)}.")
    return {
        folder: (split, _class(folder[depth + 1 :]))
        for name, split in split_of.items()
        if split
        for folder in parts[name]
    }


def _shared_depth(folders: set[Folder]) -> int:
    """How many folders wrap all the images, as `ILSVRC/Data/CLS-LOC` does."""
    levels = zip(*folders, strict=False)
    return sum(1 for _ in itertools.takewhile(lambda names: len(set(names)) == 1, levels))


def _class(folder: Folder) -> str | None:
    return "/".join(name for name in folder if name.lower() != "images") or None
