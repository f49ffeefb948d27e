"""Figures, in the JSON form that Plotly draws."""

import html
import math
from typing import Any

Plot = dict[str, Any]


def text(value: str) -> str:
    """Plotly reads some tags and entities in its labels."""
    return html.escape(value, quote=False)


def series(x: list, y: list, mode: str = "markers", name: str = "") -> dict[str, Any]:
    y = [None if isinstance(value, float) and not math.isfinite(value) else value for value in y]
    return {"x": x, "y": y, "mode": mode, "name": text(name)}


def plot(title: str, x: str, y: str, traces: list[dict[str, Any]], logarithmic: str = "") -> Plot:
    axes = {
        f"{axis}axis": {"title": {"text": text(label)}}
        | ({"type": "log"} if axis in logarithmic else {})
        for axis, label in (("x", x), ("y", y))
    }
    legend = {"showlegend": len(traces) > 1, "legend": {"orientation": "h", "y": 1.15}}
    return {"title": title, "data": traces, "layout": axes | legend}
