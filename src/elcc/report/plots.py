"""Figures, in the form that static/plots.js draws."""

import math
from collections.abc import Sequence
from typing import Any, Literal

Plot = dict[str, Any]
Series = dict[str, Any]
Kind = Literal["points", "line", "marked", "dashed", "bars"]  # `marked` is a line with its points


def series(x: Sequence, y: Sequence, kind: Kind = "points", name: str = "", **more: Any) -> Series:
    """`more` may give each point its `spread`, `labels` and `links`."""
    y = [None if isinstance(value, float) and not math.isfinite(value) else value for value in y]
    return {"x": [*x], "y": y, "kind": kind, "name": name, **more}


def level(x: Sequence, value: float, name: str) -> Series:
    """A baseline across the plot."""
    return series([min(x), max(x)], [value, value], "dashed", name)


def plot(
    title: str, x: str, y: str, drawn: list[Series], logarithmic: str = "", note: str = ""
) -> Plot:
    return {"title": title, "x": x, "y": y, "series": drawn, "log": logarithmic, "note": note}
