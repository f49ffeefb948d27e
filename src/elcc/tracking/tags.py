"""Changing elcc's tags on a run, and never what a person has made of them.

A run's name and description are tags too. One more tag holds a short hash of each that elcc last
set, so a tag that no longer matches has been edited or deleted by someone, and is left alone.
"""

from collections.abc import Mapping
from typing import NamedTuple

from elcc.project.jobs import digest

NAME, DESCRIPTION, WRITTEN = "mlflow.runName", "mlflow.note.content", "elcc.written"
KEY = "elcc.key"  # marks a run as elcc's, and says which it is
_LENGTH = 5  # of each of the two hashes


class Changes(NamedTuple):
    set: dict[str, str]
    deleted: list[str]


def changes(present: Mapping[str, str], wanted: Mapping[str, str], others_stay: bool) -> Changes:
    """Unless `others_stay`, those of elcc's tags that are not wanted any more are deleted."""
    before = _written(present)

    def is_ours(name: str) -> bool:
        if name not in present:
            return _hash(name) not in before
        return before.get(_hash(name)) == _hash(present[name])

    now = {_hash(name): _hash(value) for name, value in wanted.items()}
    listing = " ".join(f"{k}{v}" for k, v in (before | now if others_stay else now).items())
    found = {name: value for name, value in wanted.items() if is_ours(name)} | {WRITTEN: listing}
    spare = [] if others_stay else [n for n in present if n not in wanted and is_ours(n)]
    return Changes({n: value for n, value in found.items() if present.get(n) != value}, spare)


def _written(present: Mapping[str, str]) -> dict[str, str]:
    if WRITTEN in present:
        return {both[:_LENGTH]: both[_LENGTH:] for both in present[WRITTEN].split()}
    # An earlier elcc kept no list. Of the tags that may change, it set the name and the folder.
    own = f"{present.get('system')}/{present.get('variant')}"
    folder = present.get("folder", "").partition("/")[2].partition("/")[2]
    usual = own, f"published/{own}", folder, f"{folder} ({present.get('warning')})"
    ours = ["folder", *([NAME] if present.get(NAME) in usual else [])]
    return {_hash(name): _hash(present[name]) for name in ours if name in present}


def _hash(text: str) -> str:
    return digest(text)[:_LENGTH]
