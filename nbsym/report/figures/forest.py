"""Estimates with their intervals, one row each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nbsym.report.figures.canvas import (
    COLOURS,
    GREY,
    SIZE,
    SMALL,
    label_axes,
    literal,
    nan_for_inf,
    percent_scale,
    widen,
)
from nbsym.report.summary import Estimate
from nbsym.report.wording.numbers import with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_forest(
    estimates: Sequence[tuple[str, Estimate]], ax: "Axes", *, xlabel: str, reference: float = 0.0
) -> None:
    """The first label on top, with the numbers in the right margin and a line at `reference`."""
    rows = np.arange(len(estimates))
    centre, left, right = np.array([(one.value, one.low, one.high) for _, one in estimates]).T
    ax.axvline(reference, color=GREY, linewidth=0.8, linestyle="--")
    ax.plot(nan_for_inf([left, right]), [rows, rows], "|", color=COLOURS[0], markersize=6)
    ax.plot(nan_for_inf(centre), rows, "s", color=COLOURS[0], markersize=6)
    limits = ax.get_xlim()
    ax.hlines(rows, np.clip(left, *limits), np.clip(right, *limits), color=COLOURS[0], linewidth=1.5)
    ax.set(xlim=limits, ylim=(len(rows) - 0.4, -0.6))

    size = min(SMALL, 0.68 * 72 * SIZE[1] / len(rows))
    for row, (_, estimate) in enumerate(estimates):
        text = with_interval(estimate).replace("-", "−")
        ax.text(1.02, row, text, transform=ax.get_yaxis_transform(), va="center", size=size)
    ax.set_yticks(rows, [literal(label, 40) for label, _ in estimates])
    label_axes(ax, xlabel, "")
    ax.locator_params(axis="x", nbins=5)
    if estimates[0][1].percent:
        percent_scale(ax, "x")
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0, labelsize=size)
    widen(ax, max(len(label.get_text()) for label in ax.get_yticklabels()) - 16)
    if len(rows) < 8:  # a few rows would float apart on a tall figure
        ax.set_box_aspect(0.12 * (len(rows) + 1.5))
