"""Figures for a paper: a panel for each metric, and a series for each group."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from elcc.support import written
from elcc.support.errors import ElccError

SUFFIXES = (".pdf", ".svg", ".png")
MOST_PANELS, MOST_SERIES, MOST_CATEGORIES = 12, 24, 80
# Okabe and Ito's colours stay apart for the colour-blind, and the markers do in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_LEAST_SPAN = 0.05  # of a y axis, as a share of its top
_MARKERS = "osD^v"
_STYLE: Any = {
    **{"font.size": 9, "axes.spines.top": False, "axes.spines.right": False},
    **{"pdf.fonttype": 42, "svg.hashsalt": "elcc", "text.parse_math": False, "savefig.dpi": 300},
}
_NO_DATES = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


class Point(NamedTuple):
    x: Any  # a number, or the name of a category
    y: float | None
    low: float | None = None  # the ends of an error bar
    high: float | None = None
    singles: Sequence[float] = ()  # the values behind a mean, drawn faintly


Panel = Mapping[str, Sequence[Point]]  # by the name of a series; a lone one may be named ""


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Stop if `write` would refuse the path, or if it is one of the inputs."""
    if path.suffix.lower() not in SUFFIXES:
        raise ElccError(f"{path} must end in one of {', '.join(SUFFIXES)}.")
    written.check_file(path, inputs)


def write(path: Path, panels: Mapping[str, Panel], x_label: str) -> None:
    """Each panel's name labels its y axis. The same figures give the same bytes."""
    check_output(path)
    import matplotlib
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(name for panel in panels.values() for name in panel))
    xs = list(dict.fromkeys(p.x for panel in panels.values() for s in panel.values() for p in s))
    numeric = all(isinstance(x, int | float) and not isinstance(x, bool) for x in xs)
    for count, most, what in (
        (len(panels), MOST_PANELS, "metrics"),
        (len(names), MOST_SERIES, "series"),
        (0 if numeric else len(xs), MOST_CATEGORIES, "categories"),
    ):
        if count > most:
            raise ElccError(f"A figure holds up to {most} {what}, and this one has {count}.")
    if not xs:
        raise ElccError("There is no value to plot.")
    longest = 0 if numeric else max(len(str(x)) for x in xs)
    crowded = longest * len(xs) > 24
    across = 1 if crowded and len(xs) > 8 else 2 if len(panels) == 4 else min(len(panels), 3)
    down = math.ceil(len(panels) / across)
    width = max(min(3.3 * across, 6.8), 0.16 * len(xs) * crowded * across)
    beside = max(1, min(len(names), int(width * 12 / (max(map(len, names)) + 8))))
    height = (2.3 + 0.07 * longest * crowded) * down + 0.2 * math.ceil(len(names) / beside)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        legend = {}
        for number, (title, panel) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(down, across, number, xlabel=x_label, ylabel=title)
            if numeric:
                _scale(axes, sorted(xs))
            else:
                axes.set_xticks(range(len(xs)), map(str, xs), rotation=90 * crowded)
                axes.set_xlim(-0.5, len(xs) - 0.5)
            for name, points in panel.items():
                index = names.index(name)
                if not numeric:
                    shift = 0.6 * ((index + 0.5) / len(names) - 0.5)
                    points = [p._replace(x=xs.index(p.x) + shift) for p in points]
                legend[name] = _series(axes, points, index, joined=numeric)
            # A tight axis would make a cliff of 0.999 beside 1.
            low, high = axes.get_ylim()
            axes.set_ylim(min(low, high - _LEAST_SPAN * abs(high)), high + 0.002 * abs(high))
        if len(names) > 1:
            place: Any = {"loc": "outside upper center", "ncols": beside, "frameon": False}
            figure.legend([legend[name] for name in names], names, **place)
        suffix = path.suffix.lower()
        with written.file(path) as partial:
            kind: Any = {"format": suffix[1:], "metadata": _NO_DATES.get(suffix)}
            figure.savefig(partial, bbox_inches="tight", **kind)


def _scale(axes: Any, xs: list[float]) -> None:
    """Logarithmic where most values would otherwise crowd at the left."""
    from matplotlib import ticker

    positive = [x for x in xs if x > 0]
    if len(positive) > 2 and xs[0] >= 0 and positive[-1] > 4 * positive[(len(positive) - 1) // 2]:
        if xs[0] > 0:
            axes.set_xscale("log")
        else:
            axes.set_xscale("symlog", linthresh=positive[0], linscale=0.3)
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    elif all(float(x).is_integer() for x in xs):
        axes.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=True))
    if len(xs) <= 6:
        axes.set_xticks(xs)
        axes.minorticks_off()
    axes.xaxis.set_major_formatter(lambda x, _: f"{x:,.10g}")


def _series(axes: Any, points: Sequence[Point], index: int, joined: bool) -> Any:
    colour, points = _COLOURS[index % len(_COLOURS)], sorted(points, key=lambda point: point.x)
    for point in points:
        spots = [point.x] * len(point.singles), point.singles
        axes.scatter(*spots, s=9, color=colour, alpha=0.3, linewidths=0)
        if point.low is not None and point.high is not None:
            ends = [point.x] * 2, [point.low, point.high]
            axes.plot(*ends, color=colour, linewidth=1, marker="_", markersize=5)
    # An undefined value leaves a gap in the line.
    ys = [math.nan if point.y is None else point.y for point in points]
    look = {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 4, "linewidth": 1.2 * joined}
    return axes.plot([point.x for point in points], ys, color=colour, **look)[0]
