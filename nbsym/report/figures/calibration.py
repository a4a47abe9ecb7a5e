"""Observed against predicted risk."""

from typing import TYPE_CHECKING

import numpy as np

from nbsym.inference.calibration import Calibration
from nbsym.report.figures.canvas import COLOURS, GREY, Entries, label_axes, legend, percent_scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_calibration(found: Calibration, outcome: str, ax: "Axes") -> None:
    """Groups of like risk with their intervals, and the logistic calibration curve."""
    predicted, observed, low, high = np.transpose(
        [(one.predicted, one.observed, *one.interval) for one in found.groups]
    )
    top = min(1.0, 1.1 * max(predicted.max(), np.nanmax(high)))
    entries: Entries = [
        (ax.plot([0, top], [0, top], color=GREY, linewidth=1, linestyle="--")[0], "Perfect calibration")
    ]
    if np.isfinite(found.slope):
        risks = np.linspace(max(predicted.min(), 1e-6), min(predicted.max(), 1 - 1e-6), 200)
        log_odds = found.slope_intercept + found.slope * np.log(risks / (1 - risks))
        entries.append((ax.plot(risks, (1 + np.tanh(log_odds / 2)) / 2, color=COLOURS[1])[0], "Logistic fit"))
    ax.vlines(predicted, low, high, color=COLOURS[0], linewidth=1)
    dots = ax.plot(predicted, observed, "o", color=COLOURS[0], markersize=4, clip_on=False)[0]
    ax.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    percent_scale(ax, "xy")
    label_axes(ax, f"Predicted risk of {outcome}", "Observed share")
    legend(ax, [(dots, "Groups of like risk"), *entries])
