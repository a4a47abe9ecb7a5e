"""Curves with bands: net benefit against r, yield and accuracy against prevalence, decision curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nbsym.report.figures.canvas import (
    DASHES,
    GREY,
    axes_or_new,
    finite,
    label_axes,
    label_lines,
    legend,
    line_style,
    log_scale,
    percent_scale,
)

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes


MOST_BANDS = 2  # in one figure; more would hide each other


@dataclass(frozen=True)
class Curve:
    """One value for each x, or one for all; `low` and `high` bound a band around it."""

    label: str
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None


def plot_curves(
    x: ArrayLike,
    curves: Sequence[Curve],
    *,
    xlabel: str,
    ylabel: str,
    references: Sequence[Curve] = (),
    log_x: bool = False,
    valid: tuple[float, float] | None = None,
    valid_label: str = "Valid range",
    marks: Mapping[str, float] | None = None,
    benefit: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """`curves` in colour and `references` in grey, with the x range `valid` shaded and a line at each mark.

    With `benefit`, the y axis shows what lies above zero and only a little of the plunge below it.
    """
    ax = axes_or_new(ax)
    across = finite(x)
    if log_x:
        across = np.where(across > 0, across, np.nan)

    def along(values: ArrayLike) -> ArrayLike:
        return np.broadcast_to(finite(values), across.shape)

    entries: list[tuple[Artist, str]] = []
    point = "o" if len(across) == 1 else ""
    for position, curve in enumerate(curves):
        style = line_style(position)
        entries.append(
            (ax.plot(across, along(curve.y), linewidth=1.8, marker=point, **style)[0], curve.label)
        )
        if curve.low is not None and curve.high is not None:
            band = along(curve.low), along(curve.high)
            ax.fill_between(across, *band, color=style["color"], alpha=0.16, linewidth=0)
    for position, curve in enumerate(references):
        dashes = DASHES[3 * position % len(DASHES) + position // 2 % 3]
        line = ax.plot(across, along(curve.y), color=GREY, linewidth=1, linestyle=dashes, zorder=1.5)[0]
        entries.append((line, curve.label))

    shown = across[~np.isnan(across)]
    if len(shown) and shown.min() < shown.max():
        ax.set_xlim(shown.min(), shown.max())
    if log_x and len(shown):
        log_scale(ax, "x")
    left, right = ax.get_xlim()
    if valid is not None and max(valid[0], left) < min(valid[1], right):
        span = ax.axvspan(max(valid[0], left), min(valid[1], right), color="#EDEDED", linewidth=0, zorder=0)
        entries.append((span, valid_label))
    label_lines(ax, [(at, name) for name, at in (marks or {}).items() if np.isfinite(at)])

    if benefit and not references:
        ax.axhline(0, color=GREY, linewidth=0.8, zorder=1)
    if benefit:
        ax.set_ylim(*_benefit_limits([*curves, *references]))
    label_axes(ax, xlabel, ylabel)
    legend(ax, entries, below=True)
    return ax


def plot_decision_curves(
    thresholds: ArrayLike,
    curves: Sequence[Curve],
    *,
    treat_all: ArrayLike,
    treat_none: ArrayLike = 0.0,
    ylabel: str = "Net benefit",
    marks: Mapping[str, float] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Each model's benefit against the threshold probability, beside treating everyone and no one."""
    ax = plot_curves(
        thresholds,
        curves,
        xlabel="Threshold probability",
        ylabel=ylabel,
        references=[Curve("Treat everyone", treat_all), Curve("Treat no one", treat_none)],
        marks=marks,
        benefit=True,
        ax=ax,
    )
    percent_scale(ax, "x")
    return ax


def _benefit_limits(curves: Sequence[Curve]) -> tuple[float, float]:
    values = np.concatenate([*(finite(curve.y).ravel() for curve in curves), [0.0]])
    top, bottom = np.nanmax(values), np.nanmin(values)
    bands = np.concatenate(
        [*(finite(curve.high).ravel() for curve in curves if curve.high is not None), [top]]
    )
    top = min(np.nanmax(bands), 1.2 * top or np.inf)  # a band that flares must not flatten the curves
    # A curve that is below zero throughout must still be seen.
    peaks = [np.nanmax(y) for curve in curves if (y := finite(curve.y)).size and not np.isnan(y).all()]
    floor = min(-0.25 * top, 1.5 * min(peaks, default=0.0)) or bottom
    low = max(bottom, floor)
    margin = 0.05 * (top - low) or 0.05
    return float(low - margin), float(top + margin)
