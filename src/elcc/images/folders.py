"""Classes and splits from the folders that images lie in."""

import collections
import functools
import itertools
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from elcc.images import splits
from elcc.images.picture import Picture, open_image
from elcc.support.errors import ElccError

Folder = tuple[str, ...]
# Lists of the classes of a flat validation folder: Kaggle's ImageNet's and Tiny ImageNet's.
CLASS_LISTS = "LOC_val_solution.csv", "val_annotations.txt"


def listed_classes(top: Path, names: list[str]) -> dict[str, str] | None:
    """WordNet ids by an image's name without its suffix, if the source has a list of them."""
    lists = [top / name for name in names if name.rpartition("/")[2] in CLASS_LISTS]
    lines = (line for path in lists for line in path.read_text("latin-1").splitlines())
    pairs = ((re.search(r"\w*val_\d+", line, re.A), re.search(r"n\d{8}", line)) for line in lines)
    return {image[0]: synset[0] for image, synset in pairs if image and synset} if lists else None


def pictures(
    top: Path, names: list[str], listed: dict[str, str] | None, note: Callable[[str], None]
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
            if listed is not None and split == splits.VALIDATION and label is None:
                if path.stem not in listed:
                    raise ElccError(f"The list of validation classes in {top} lacks {path.name}.")
                label = listed[path.stem]
            label = None if batches else label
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
