"""Figures in the unit square of false-positive and true-positive rates."""

from collections.abc import Mapping, Sequence
from math import dist
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nbsym.data.arrays import Floats
from nbsym.report.figures.canvas import (
    COLOURS,
    GREY,
    SHAPES,
    SMALL,
    Entries,
    label_axes,
    legend,
    line_style,
    nan_for_inf,
)
from nbsym.report.wording.numbers import number

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_Point = tuple[float, float]  # false-positive rate, true-positive rate
_Line = tuple[ArrayLike, ArrayLike]

_SQUARE = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
_RESOLUTION = 2000  # steps of a curve that the eye could tell apart
# By whether a region has the better positive, and the better negative, likelihood ratio.
_REGIONS = {
    (True, True): ("S", "both ratios better", "#CFEBE0"),
    (True, False): ("P", "better at ruling in", "#D6E8F5"),
    (False, True): ("A", "better at ruling out", "#FBEBC8"),
    (False, False): ("I", "both ratios worse", "#F0F0F0"),
}


def plot_roc(
    curves: Mapping[str, _Line],
    ax: "Axes",
    *,
    hull: _Line | None = None,
    best: _Point | None = None,
    slope: float | None = None,
    best_label: str = "Best cut",
    points: Mapping[str, _Point] | None = None,
) -> None:
    """ROC curves with the convex hull, the `best` point and the line of equal net benefit through it."""
    ax.plot([0, 1], [0, 1], color="#BBBBBB", linewidth=0.8)
    entries: Entries = []
    for position, (name, curve) in enumerate(curves.items()):
        entries.append((ax.plot(*_thinned(curve), linewidth=1.8, **line_style(position))[0], name))
    if hull is not None:
        entries.append((ax.plot(*_thinned(hull), color=GREY, linewidth=1, linestyle=":")[0], "Convex hull"))
    if best is not None and np.isfinite(best).all():
        if slope is not None and not np.isnan(slope):
            ahead = (best[0], best[1] + 1) if slope > 1e9 else (best[0] + 1, best[1] + slope)
            tangent = ax.axline(best, ahead, color="black", linewidth=1, linestyle="--")
            entries.append((tangent, f"Equal net benefit, slope {number(slope)}"))
        entries.append((_dot(ax, best, "black", "o"), best_label))
    entries += _others(ax, points or {})
    _finish(ax, entries)


def plot_likelihood_ratios(reference: _Point, name: str, others: Mapping[str, _Point], ax: "Axes") -> None:
    """Biggerstaff's graph: lines of equal likelihood ratio through one test part the rest into four regions."""
    entries: Entries = []
    regions: Entries = []
    if np.isfinite(reference).all():
        x, y = reference
        taken = [reference, *others.values()]
        for (rules_in, rules_out), (letter, meaning, colour) in _REGIONS.items():
            corners = _clipped(_clipped(_SQUARE, (0, 0), reference, rules_in), reference, (1, 1), rules_out)
            area, centre = _area_and_centre(corners)
            if area > 0:
                patch = ax.fill(*zip(*corners, strict=True), color=colour, linewidth=0, zorder=0)[0]
                regions.append((patch, f"{letter}: {meaning}"))
            if area > 0.004 and (spot := _clear_spot(corners, centre, taken)):
                taken.append(spot)
                ax.text(*spot, letter, ha="center", va="center", color=GREY, size=SMALL + 3, weight="bold")
        entries.append((_dot(ax, reference, "black", "o"), name))
        for corner, dashes, sign, ratio in (
            ((0, 0), "-", "positive", y / x if x else np.inf),
            ((1, 1), "--", "negative", (1 - y) / (1 - x) if x < 1 else np.inf),
        ):
            if corner != (x, y):
                line = ax.axline(corner, reference, color="black", linewidth=1, linestyle=dashes)
                regions.append((line, f"Same {sign} LR, {number(ratio)}"))
    _finish(ax, [*entries, *_others(ax, others), *regions])


def _clear_spot(corners: list[_Point], centre: _Point, taken: Sequence[_Point]) -> _Point | None:
    """A place in the region for its letter that is away from every point and letter, if there is one."""
    halfway = [((centre[0] + x) / 2, (centre[1] + y) / 2) for x, y in corners]
    return next((spot for spot in (centre, *halfway) if not any(dist(spot, at) < 0.06 for at in taken)), None)


def _thinned(line: _Line) -> tuple[Floats, Floats]:
    x, y = nan_for_inf(line[0]), nan_for_inf(line[1])
    if len(x) <= _RESOLUTION:
        return x, y
    moves = np.diff(np.floor((x + y) * _RESOLUTION)) != 0
    kept = np.r_[True, moves] | np.r_[moves, True]
    return x[kept], y[kept]


def _dot(ax: "Axes", point: _Point, colour: str, shape: str) -> "Artist":
    x, y = point
    (dot,) = ax.plot(x, y, shape, color=colour, markersize=7.5, mec="white", mew=0.6, clip_on=False, zorder=5)
    return dot


def _others(ax: "Axes", points: Mapping[str, _Point]) -> Entries:
    return [
        (_dot(ax, point, COLOURS[(at + 1) % 6], SHAPES[1 + at % (len(SHAPES) - 1)]), name)
        for at, (name, point) in enumerate(points.items())
        if np.isfinite(point).all()
    ]


def _finish(ax: "Axes", entries: Entries) -> None:
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
    label_axes(ax, "1 − specificity", "Sensitivity")
    legend(ax, entries)


def _clipped(corners: list[_Point], start: _Point, end: _Point, above: bool) -> list[_Point]:
    """The part of a convex polygon on one side of the line from `start` to `end`."""
    sign = 1 if above else -1
    heights = [
        sign * ((end[0] - start[0]) * (y - start[1]) - (end[1] - start[1]) * (x - start[0]))
        for x, y in corners
    ]
    kept = []
    for at, (x, y) in enumerate(corners):
        if heights[at - 1] * heights[at] < 0:
            (x0, y0), share = corners[at - 1], heights[at - 1] / (heights[at - 1] - heights[at])
            kept.append((x0 + share * (x - x0), y0 + share * (y - y0)))
        if heights[at] >= 0:
            kept.append((x, y))
    return kept if any(heights) or not above else []


def _area_and_centre(corners: list[_Point]) -> tuple[float, _Point]:
    if len(corners) < 3:
        return 0.0, (0.0, 0.0)
    here = np.array(corners)
    ahead = np.roll(here, -1, axis=0)
    cross = here[:, 0] * ahead[:, 1] - ahead[:, 0] * here[:, 1]
    x, y = cross @ (here + ahead) / (3 * cross.sum() or 1)
    return cross.sum() / 2, (x, y)
