"""The names that datasets give to their parts."""

import re

TRAIN, VALIDATION, TEST = "train", "val", "test"
_WORD = r"(train|val|test)(?:ing|id|idation)?"


def of_folder(name: str) -> str | None:
    """For `train2014` or `Validation`, but not for `test tube`."""
    found = re.fullmatch(rf"(?:ilsvrc\d+_img_)?{_WORD}(?:[-_]?(?:\d+|set|images))?", name.lower())
    return found[1] if found else None


def of_archive(path: str) -> str | None:
    """For `cc3m-validation-0003.tar`, or `train/0.tar`. The last such word counts."""
    found = re.findall(rf"(?<![a-z]){_WORD}(?![a-z])", path.lower())
    return found[-1] if found else None


def is_spare(split: str | None, label: str | None, present: set[str | None]) -> bool:
    """Whether an image is of a competition's test set, for which `val` is the usual stand-in."""
    return split == TEST and label is None and VALIDATION in present


def spare_note(count: int) -> str:
    return f"The {count:,} images of the test split have no classes. They are left out for `val`."


def held_out(split: str | None) -> bool | None:
    return None if split is None else split != TRAIN
