"""The first page: every corpus in one table, and the games."""

from typing import Any, NamedTuple

from elcc.collection import fidelity, summary
from elcc.collection.entries import Entry
from elcc.project.project import Project
from elcc.records import documents
from elcc.report import definitions, studies
from elcc.report.corpus_page import Page
from elcc.report.wording import Beside
from elcc.support.tables import Row

FIRST = ("success", "success_scrambled", "chance", "1-gram Entropy", "2-gram Conditional Entropy")
_IN_NAME = ("system", "variant", "origin")


class Listed(NamedTuple):
    """What the first page keeps of a corpus's own."""

    entry: Entry
    state: str
    messages: str  # how many of them its page holds

    @staticmethod
    def of(page: Page) -> "Listed":
        found = page.dictionary
        part = found and found.numbers is not None and len(found.numbers) < found.total
        held = (
            "none"
            if not found
            else "all"
            if not part
            else "excerpt"
            if found.is_excerpt
            else "sample"
        )
        return Listed(page.entry, page.state, held)


def content(project: Project, listed: list[Listed]) -> dict[str, Any]:
    entries = [one.entry for one in listed]
    systems = {entry.system for entry in entries}
    labels = studies.labels(entries)
    rows = [_row(project, one) for one in listed]
    papers = [e for e in entries if e.system in project.group("paper") and not e.study]
    return {
        "rows": rows,
        "settings": labels,
        "facets": [_facets(row, one, labels) for row, one in zip(rows, listed, strict=True)],
        "games": {name: one for name, one in project.systems.items() if name in systems},
        "baseline": definitions.BASELINE,
        "taxonomy": [row for row in summary.taxonomy(project) if row["system"] in systems],
        "five_numbers": _five_numbers(entries),
        "five_numbers_of_paper": _five_numbers(papers) if 1 < len(papers) < len(entries) else None,
    }


def _five_numbers(entries: list[Entry]) -> list[Row]:
    return [*map(_counts_as_counts, summary.five_numbers([entry.row() for entry in entries]))]


def _row(project: Project, listed: Listed) -> Row:
    entry = listed.entry
    row = {key: value for key, value in entry.row().items() if key not in _IN_NAME}
    for name, score in entry.record.get("metrics", {}).get("extended", {}).items():
        if score["value"] is not None and score.get("baseline") is not None:
            row[name] = Beside(score["value"], score["baseline"])
    judged = documents.statistics_in(entry.record) and fidelity.row(entry)
    system = project.systems.get(entry.system)
    return {
        "corpus": entry.name,
        **{key: row.get(key) for key in (*FIRST, "topsim")},
        "messages here": listed.messages,
        "warning": row.get("warning"),
        "state": listed.state,
        "game type": system and system.system.game_type,
        "fidelity": judged["verdict"].partition(":")[0] if judged else None,
        **row,
    }


def _facets(row: Row, listed: Listed, labels: dict[str, str]) -> dict[str, str]:
    """What the filter and the scatter plot know of a row."""
    entry = listed.entry
    words = (value for value in row.values() if isinstance(value, str))
    return {
        "words": " ".join([*words, entry.origin, labels.get(entry.name, "")]),
        "system": entry.system,
        "game": row["game type"] or "",
        "state": listed.state,
        "group": entry.system + " (published)" * (entry.origin == "published") or entry.origin,
    }


def _counts_as_counts(row: Row) -> Row:
    if not definitions.is_count(row["metric"]):
        return row
    return {key: round(value) if isinstance(value, float) else value for key, value in row.items()}
