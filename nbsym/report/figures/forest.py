"""Estimates with their intervals, one row each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nbsym.report.figures.canvas import (
    COLOURS,
    GREY,
    SIZE,
    SMALL,
    axes_or_new,
    finite,
    label_axes,
    literal,
    percent_scale,
    widen,
)
from nbsym.report.summary import Estimate
from nbsym.report.wording.numbers import with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_forest(
    labels: Sequence[str],
    values: ArrayLike,
    low: ArrayLike | None = None,
    high: ArrayLike | None = None,
    *,
    xlabel: str,
    reference: float | None = 0.0,
    percent: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """The first label on top, with the numbers in the right margin and a line at `reference`."""
    ax = axes_or_new(ax)
    rows = np.arange(len(labels))
    centre, left, right = (
        np.full(len(rows), np.nan) if part is None else np.asarray(part, dtype=np.float64)
        for part in (values, low, high)
    )
    if reference is not None:
        ax.axvline(reference, color=GREY, linewidth=0.8, linestyle="--")
    ax.plot(finite([left, right]), [rows, rows], "|", color=COLOURS[0], markersize=6)
    ax.plot(finite(centre), rows, "s", color=COLOURS[0], markersize=6)
    limits = ax.get_xlim()
    ax.hlines(rows, np.clip(left, *limits), np.clip(right, *limits), color=COLOURS[0], linewidth=1.5)
    ax.set(xlim=limits, ylim=(len(rows) - 0.4, -0.6))

    size = min(SMALL, 0.68 * 72 * SIZE[1] / max(len(rows), 1))
    for row, value, least, most in zip(rows.tolist(), centre, left, right, strict=True):
        text = with_interval(Estimate(value, least, most, percent))
        ax.text(1.02, row, text.replace("-", "−"), transform=ax.get_yaxis_transform(), va="center", size=size)
    ax.set_yticks(rows, [literal(label, 40) for label in labels])
    label_axes(ax, xlabel, "")
    ax.locator_params(axis="x", nbins=5)
    if percent:
        percent_scale(ax, "x")
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0, labelsize=size)
    widen(ax, max((len(label.get_text()) for label in ax.get_yticklabels()), default=0) - 16)
    if len(rows) < 8:  # a few rows would float apart on a tall figure
        ax.set_box_aspect(0.12 * (len(rows) + 1.5))
    return ax
