"""Curves with bands: net benefit against r, yield and accuracy against prevalence, decision curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nbsym.data.arrays import Floats
from nbsym.report.figures.canvas import (
    DASHES,
    GREY,
    Entries,
    label_axes,
    label_lines,
    legend,
    line_style,
    log_scale,
    nan_for_inf,
    percent_scale,
)

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_MOST_BANDS = 2  # in one figure; more would hide each other


@dataclass(frozen=True)
class Curve:
    label: str
    y: Floats | float  # one value for each x, or one for all
    band: Floats | None = None  # (x, 2)


def plot_curves(
    x: ArrayLike,
    curves: Sequence[Curve],
    ax: "Axes",
    *,
    xlabel: str,
    ylabel: str,
    percent: str = "",
    log_x: bool = False,
    references: Sequence[Curve] = (),
    shaded: tuple[str, tuple[float, float]] | None = None,
    marks: Mapping[str, float] | None = None,
    benefit: bool = False,
) -> None:
    """`curves` in colour and `references` in grey, with a named range of x `shaded` and a line at each mark.

    `percent` names the axes that show shares. With `benefit`, the y axis shows what lies above zero and only a
    little of the plunge below it.
    """
    across = nan_for_inf(x)
    if log_x:
        across = np.where(across > 0, across, np.nan)
    curves = [*curves[:_MOST_BANDS], *(Curve(curve.label, curve.y) for curve in curves[_MOST_BANDS:])]
    entries = _draw_lines(across, curves, references, ax)

    shown = across[~np.isnan(across)]
    if len(shown) and shown.min() < shown.max():
        ax.set_xlim(shown.min(), shown.max())
    if log_x and len(shown):
        log_scale(ax, "x")
    if shaded:
        left, right = np.clip(shaded[1], *ax.get_xlim())
        if left < right:
            entries.append((ax.axvspan(left, right, color="#EDEDED", linewidth=0, zorder=0), shaded[0]))
    label_lines(ax, [(at, name) for name, at in (marks or {}).items() if np.isfinite(at)])

    if benefit and not references:
        ax.axhline(0, color=GREY, linewidth=0.8, zorder=1)
    if benefit:
        ax.set_ylim(*_benefit_limits([*curves, *references]))
    percent_scale(ax, percent)
    label_axes(ax, xlabel, ylabel)
    legend(ax, entries, below=True)


def plot_decision_curves(
    thresholds: ArrayLike,
    curves: Sequence[Curve],
    ax: "Axes",
    *,
    treat_all: Floats,
    treat_none: Floats | float = 0.0,
    ylabel: str = "Net benefit",
    marks: Mapping[str, float] | None = None,
) -> None:
    """Each model's benefit against the threshold probability, beside treating everyone and no one."""
    plot_curves(
        thresholds,
        curves,
        ax,
        xlabel="Threshold probability",
        ylabel=ylabel,
        percent="x",
        references=[Curve("Treat everyone", treat_all), Curve("Treat no one", treat_none)],
        marks=marks,
        benefit=True,
    )


def _draw_lines(x: Floats, curves: Sequence[Curve], references: Sequence[Curve], ax: "Axes") -> Entries:
    def line(curve: Curve, **style: Any) -> "tuple[Artist, str]":
        return ax.plot(x, np.broadcast_to(nan_for_inf(curve.y), x.shape), **style)[0], curve.label

    entries = []
    for position, curve in enumerate(curves):
        style = line_style(position)
        entries.append(line(curve, linewidth=1.8, marker="o" if len(x) == 1 else "", **style))
        if curve.band is not None:
            ax.fill_between(x, *nan_for_inf(curve.band).T, color=style["color"], alpha=0.16, linewidth=0)
    for curve, dashes in zip(references, (DASHES[0], DASHES[3]), strict=False):
        entries.append(line(curve, color=GREY, linewidth=1, linestyle=dashes, zorder=1.5))
    return entries


def _benefit_limits(curves: Sequence[Curve]) -> tuple[float, float]:
    values = np.concatenate([*(nan_for_inf(curve.y).ravel() for curve in curves), [0.0]])
    top, bottom = np.nanmax(values), np.nanmin(values)
    bands = np.concatenate(
        [*(nan_for_inf(curve.band)[:, 1] for curve in curves if curve.band is not None), [top]]
    )
    top = min(np.nanmax(bands), 1.2 * top or np.inf)  # a band that flares must not flatten the curves
    # A curve that is below zero throughout must still be seen.
    peaks = [np.nanmax(y) for curve in curves if (y := nan_for_inf(curve.y)).size and not np.isnan(y).all()]
    floor = min(-0.25 * top, 1.5 * min(peaks, default=0.0)) or bottom
    low = max(bottom, floor)
    margin = 0.05 * (top - low) or 0.05
    return float(low - margin), float(top + margin)
