"""The figures that the ELCC paper published."""

import csv
import functools
import json
from pathlib import Path
from typing import Any


@functools.cache
def _tables() -> dict[str, dict[str, str]]:
    with (Path(__file__).parent / "published-metrics.csv").open(newline="") as file:
        return {f"{row.pop('system')}/{row.pop('variant')}": row for row in csv.DictReader(file)}


@functools.cache
def published_statistics() -> dict[str, dict[str, Any]]:
    """The paper's Tables 3 to 6 (Boldt and Mortensen 2024), by `system/variant`."""
    return {
        name: {key: json.loads(cell.lower()) for key, cell in row.items() if key != "family"}
        for name, row in _tables().items()
    }


def family_of(name: str) -> str:
    """A family is a system's corpora, split where its variants have other games or data."""
    return _tables()[name]["family"]


def members(family: str) -> list[dict[str, Any]]:
    return [row for name, row in published_statistics().items() if family_of(name) == family]


def percentiles(statistics: dict[str, Any]) -> dict[str, float]:
    """For each statistic, the percentage of the published corpora below it; ties count half."""
    published = published_statistics().values()
    return {
        key: round(
            sum(
                50 * (row[key] < value - 1e-6) + 50 * (row[key] <= value + 1e-6)
                for row in published
            )
            / len(published),
            1,
        )
        for key, value in statistics.items()
        if value is not None and not isinstance(value, bool)
    }
