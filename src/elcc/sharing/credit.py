"""The licence of a corpus, and who is to be credited for it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from elcc.collection.entries import Entry
from elcc.project.project import Project
from elcc.records import documents
from elcc.support.errors import ElccError

FILE = "licence.json"  # beside an exported corpus, from where a later export takes its terms
PAPER = "https://arxiv.org/abs/2407.04158"
DEVELOPERS = "The elcc developers"
BIBTEX = (
    "@misc{boldt2024elcc, title={{ELCC}: the Emergent Language Corpus Collection}, author={Boldt, "
    "Brendon and Mortensen, David}, year={2024}, eprint={2407.04158}, archivePrefix={arXiv}}"
)


class Sharer(NamedTuple):
    """What whoever exports says of the dataset."""

    creators: Sequence[str] = ()
    url: str | None = None
    licence: str | None = None


ANYONE = Sharer()


class Terms(NamedTuple):
    licence: str | None  # by its SPDX name
    creators: tuple[str, ...]
    credit: str

    @property
    def licence_url(self) -> str:
        return f"https://spdx.org/licenses/{self.licence}.html" if self.licence else "unknown"


PUBLISHED = Terms(
    "CC-BY-4.0",
    ("Brendon Boldt", "David Mortensen"),
    "The corpora marked as published are from ELCC, the Emergent Language Corpus Collection, by "
    f"Brendon Boldt and David Mortensen ({PAPER}, https://huggingface.co/datasets/bboldt/elcc). "
    "Their messages are unchanged.",
)


def terms_of(project: Project, entry: Entry, sharer: Sharer) -> Terms:
    """A licence that a corpus came with is never replaced."""
    if sharer.licence and not re.fullmatch(r"[A-Za-z0-9.+-]{2,64}", sharer.licence):
        raise ElccError(f"--licence takes an SPDX name such as CC-BY-4.0, not {sharer.licence!r}.")
    match documents.json_in(entry.path / FILE):
        case {"licence": str(licence), "creators": list(creators), "credit": str(text)}:
            return Terms(licence, tuple(map(str, creators)), text)
    if entry.origin == "published":
        return PUBLISHED
    by = f" by {', '.join(sharer.creators)}" if sharer.creators else ""
    if entry.origin == "own":
        text = f"Corpora that elcc did not train, shared{by or ' as they were found'}."
        return Terms(sharer.licence, tuple(sharer.creators), text)
    system = project.systems.get(entry.system)
    origin = system and (system.origin.paper or system.origin.upstream_source)
    text = f"{entry.system}, trained with elcc{by}" + (f", after {origin}" if origin else "")
    return Terms(sharer.licence or "MIT", (*sharer.creators, DEVELOPERS), f"{text}.")
