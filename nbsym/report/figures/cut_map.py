"""Which cut is best for which patient."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nbsym.report.figures.canvas import Entries, label_axes, legend, log_scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_R_RANGE = (0.01, 10.0)
_IN_LEGEND = 14
_HATCHES = ("", "//", "", "..", "", "\\\\")


def plot_cut_map(slopes: ArrayLike, labels: Sequence[str], point: tuple[float, float], ax: "Axes") -> None:
    """The best rule over pre-test probability p and r, with exact borders.

    `slopes` are those of the ROC hull, rising. labels[i] is best where the optimal operating slope
    r (1 - p) / p lies between slopes[i - 1] and slopes[i], so the labels run from treating everyone to
    treating no one and number one more than the slopes. `point` is a (p, r) to mark.
    """
    from matplotlib import colormaps

    bottom, top = _R_RANGE
    if 0 < point[1] < np.inf:
        bottom, top = min(bottom, point[1] / 2), max(top, point[1] * 2)
    p = 1 / (1 + np.exp(-np.linspace(-9, 9, 361)))
    bounds = np.r_[0.0, np.asarray(slopes, dtype=np.float64), np.inf]
    borders = np.clip(np.outer(bounds, p / (1 - p)), bottom / 2, top * 2)
    bands = zip(labels, borders[:-1], borders[1:], strict=True)
    regions = [(label, low, high) for label, low, high in bands if (high > low).any()]

    entries: Entries = []
    for at, (label, low, high) in enumerate(regions):
        colour = colormaps["viridis"](0.15 + 0.85 * at / max(len(regions) - 1, 1))
        hatch = _HATCHES[at % len(_HATCHES)] if len(regions) <= _IN_LEGEND else ""
        band = ax.fill_between(p, low, high, facecolor=colour, edgecolor="white", linewidth=0.5, hatch=hatch)
        entries.append((band, label))
    title = "Best rule"
    if len(entries) > _IN_LEGEND:
        title += f" ({_IN_LEGEND} of {len(entries)})"
        entries = [entries[round(at)] for at in np.linspace(0, len(entries) - 1, _IN_LEGEND)]
    entries.reverse()
    if np.isfinite(point).all():
        dot = ax.plot(*point, "o", color="white", markeredgecolor="black", markersize=8, markeredgewidth=1.5)
        entries.append((dot[0], "This analysis"))

    ax.set(xlim=(0, 1), ylim=(bottom, top))
    log_scale(ax, "y")
    label_axes(ax, "Pre-test probability", "Cost-benefit ratio r")
    legend(ax, entries, title=title)
