"""A marker's distribution in each stage, with the cuts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbsym.report.figures.canvas import COLOURS, GREY, SMALL, axes_or_new, label_axes, literal, log_scale
from nbsym.report.numbers import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS = 240
_LARGEST = 1e300  # Matplotlib overflows beyond this


def plot_distributions(
    groups: Sequence[ArrayLike],
    stages: Sequence[str],
    *,
    cuts: ArrayLike = (),
    marker: str = "Marker",
    ax: "Axes | None" = None,
) -> "Axes":
    """For each stage a smoothed density, the median and the quartiles; no subject is drawn.

    `groups` holds the marker's values in each stage. The axis is logarithmic if the values are positive and
    strongly skewed.
    """
    ax = axes_or_new(ax)
    samples = [np.asarray(group, dtype=np.float64) for group in groups]
    sizes = [int(np.count_nonzero(~np.isnan(sample))) for sample in samples]
    samples = [sample[abs(sample) < _LARGEST] for sample in samples]
    places = np.unique(np.asarray(cuts, dtype=np.float64))
    places = places[abs(places) < _LARGEST]
    pooled = np.concatenate([*samples, places])
    log = bool(len(pooled) and pooled.min() > 0 and _skewed(pooled))
    forward, back = (np.log, np.exp) if log else (np.asarray, np.asarray)

    edges = _edges([forward(sample) for sample in samples], forward(places))
    centres = back((edges[:-1] + edges[1:]) / 2)
    for stage, sample in enumerate(samples):
        if not len(sample):
            continue
        colour = COLOURS[stage % len(COLOURS)]
        height = stage + 0.72 * _density(forward(sample), edges)
        ax.fill_between(centres, stage, height, color=colour, alpha=0.3, linewidth=0)
        ax.plot(centres, height, color=colour, linewidth=1.2)
        low, median, high = np.quantile(sample, [0.25, 0.5, 0.75])
        ax.plot([low, high], [stage, stage], color=colour, linewidth=4, solid_capstyle="butt")
        ax.plot(median, stage, "o", color="white", markeredgecolor="black", markersize=5)

    ax.set_xlim(*back(edges[[0, -1]]))
    if log:
        log_scale(ax, "x")
    _draw_cuts(ax, places, (forward(places) - edges[0]) / (edges[-1] - edges[0]))
    names = [f"{literal(stage, 28)}\nn = {size:,}" for stage, size in zip(stages, sizes, strict=True)]
    ax.set_yticks(np.arange(len(names)) + 0.25, names)
    ax.set_ylim(-0.2, len(names) - 0.15)
    label_axes(ax, f"{marker} (log scale)" if log else marker, "True stage")
    ax.tick_params(axis="y", length=0)
    return ax


def _skewed(values: NDArray[np.float64]) -> bool:
    low, median, high = np.quantile(values, [0.025, 0.5, 0.975])
    return bool(high - median > 3 * (median - low) and high > 8 * low)


def _edges(samples: Sequence[NDArray[Any]], cuts: NDArray[Any]) -> NDArray[np.float64]:
    """Bins over the cuts and the bulk of every stage, so that one outlier does not flatten the picture."""
    ends = list(cuts)
    for sample in filter(len, samples):
        least, low, high, most = np.quantile(sample, [0, 0.05, 0.95, 1])
        ends += [max(least, 2 * low - high), min(most, 2 * high - low)]
    low, high = min(ends, default=0.0), max(ends, default=0.0)
    margin = max(0.06 * (high - low), 1e-9 * abs(high)) if high > low else max(0.5, 0.01 * abs(high))
    return np.linspace(low - margin, high + margin, _BINS + 1)


def _density(sample: NDArray[Any], edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """A binned Gaussian kernel estimate with Silverman's bandwidth, scaled to a peak of 1."""
    in_bins = np.clip((sample - edges[0]) / (edges[1] - edges[0]), -10 * _BINS, 10 * _BINS)
    low, high = np.quantile(in_bins, [0.25, 0.75])
    spread = min(in_bins.std(), (high - low) / 1.34) or in_bins.std()
    bandwidth = max(0.9 * spread * len(sample) ** -0.2, 2.0)
    offsets = np.arange(1 - _BINS, _BINS)
    counts = np.histogram(in_bins, _BINS, (0, _BINS))[0]
    density = np.convolve(np.exp(-0.5 * (offsets / bandwidth) ** 2), counts, "valid")
    return density / (density.max() or 1)


def _draw_cuts(ax: "Axes", cuts: NDArray[np.float64], fractions: NDArray[np.float64]) -> None:
    raised, previous = False, -1.0
    for cut, fraction in zip(cuts, fractions, strict=True):
        raised, previous = fraction - previous < 0.12 and not raised, fraction
        ax.axvline(cut, color=GREY, linestyle="--", linewidth=1)
        ax.annotate(
            number(cut),
            (cut, 1),
            xycoords=("data", "axes fraction"),
            xytext=(0, 14 if raised else 3),
            textcoords="offset points",
            ha="center",
            fontsize=SMALL,
        )
