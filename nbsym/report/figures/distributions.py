"""A marker's distribution in each stage, with the cuts."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nbsym.data.arrays import Floats
from nbsym.report.figures.canvas import (
    COLOURS,
    GREY,
    SMALL,
    label_axes,
    label_lines,
    literal,
    log_scale,
    tick_label,
)
from nbsym.report.wording.numbers import exact, number, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Scale = Callable[[Any], Any]
_BINS = 240
_MOST_BARS = 10
_MOST_STAGES_ON_TWO_LINES = 7
_LARGEST = 1e300  # Matplotlib overflows beyond this


def plot_distributions(
    groups: Sequence[ArrayLike],
    stages: Sequence[str],
    ax: "Axes",
    *,
    cuts: ArrayLike = (),
    equal_is_above: bool = False,
    marker: str = "Marker",
    levels: Sequence[str] | None = None,
) -> None:
    """For each stage a smoothed density, the median and the quartiles; no subject is drawn.

    `groups` holds the marker's values in each stage. A marker with few values gets a bar for each, named by
    `levels` if the values are codes. A strongly skewed marker gets a logarithmic axis, which is linear near 0.
    """
    samples = [np.asarray(group, dtype=np.float64) for group in groups]
    sizes = [int(np.count_nonzero(~np.isnan(sample))) for sample in samples]
    samples = [sample[abs(sample) < _LARGEST] for sample in samples]
    places = np.unique(np.asarray(cuts, dtype=np.float64))
    places = places[abs(places) < _LARGEST]
    values = np.unique(np.concatenate(samples))
    if levels or 0 < len(values) <= min(_MOST_BARS, sum(sizes) // 3):
        _draw_bars(ax, samples, values, levels)
        for bars_below in np.searchsorted(values, places, "left" if equal_is_above else "right"):
            ax.axvline(bars_below - 0.5, color=GREY, linestyle="--", linewidth=0.9)
    elif _draw_densities(ax, samples, places):
        marker += " (log scale)"
    names = [f"{literal(stage, 22)}\nn = {size:,}" for stage, size in zip(stages, sizes, strict=True)]
    if len(names) > _MOST_STAGES_ON_TWO_LINES:
        names = [name.replace("\n", ", ") for name in names]
    ax.set_yticks(np.arange(len(names)) + 0.25, names)
    ax.set_ylim(-0.2, len(names) - 0.15)
    label_axes(ax, marker, "True stage")
    ax.tick_params(axis="y", length=0, labelsize=min(SMALL, 170 / len(names)))


def _draw_bars(ax: "Axes", samples: Sequence[Floats], values: Floats, levels: Sequence[str] | None) -> None:
    shares = [
        np.bincount(np.searchsorted(values, one), minlength=len(values)) / max(len(one), 1) for one in samples
    ]
    tallest = np.max(shares)
    for stage, heights in enumerate(shares):
        colour = COLOURS[stage % len(COLOURS)]
        bars = ax.bar(range(len(values)), 0.7 * heights / tallest, 0.7, stage, color=colour, alpha=0.6)
        if len(values) <= _MOST_BARS and len(samples) <= _MOST_STAGES_ON_TWO_LINES:
            ax.bar_label(bars, [percent(share) if share else "" for share in heights], size=SMALL - 1)
    names = [literal(levels[int(value)], 24) if levels else number(value) for value in values]
    crowded = len(names) * max(map(len, names), default=0) > 44
    ax.set_xticks(range(len(values)), names, rotation=90 if crowded else 0)


def _draw_densities(ax: "Axes", samples: Sequence[Floats], cuts: Floats) -> bool:
    """Whether the axis is logarithmic."""
    pooled = np.concatenate([*samples, cuts])
    log = bool(len(pooled) and pooled.min() >= 0 and _skewed(pooled))
    knee = _knee(pooled) if log else 0.0
    forward: _Scale = np.log if log else np.asarray
    back: _Scale = np.exp if log else np.asarray
    if knee:
        forward, back = (lambda x: np.arcsinh(x / knee)), (lambda y: knee * np.sinh(y))

    edges = _edges([forward(sample) for sample in samples], forward(cuts))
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

    left, right = back(edges[[0, -1]])
    if knee:
        ax.set_xscale("function", functions=(forward, back))
        powers = np.arange(np.log10(knee).round() + 1, np.log10(right))
        ticks = [0, *10 ** powers[:: len(powers) // 7 + 1]]
        ax.set_xticks(ticks, list(map(tick_label, ticks)))
    ax.set_xlim(left, right)
    if log and not knee:
        log_scale(ax, "x")
    label_lines(ax, [(cut, exact(cut, ",").replace("-", "−")) for cut in cuts.tolist()])
    return log


def _skewed(values: Floats) -> bool:
    low, median, high = np.quantile(values, [0.025, 0.5, 0.975])
    return bool(high - median > 3 * (median - low) and high > 4 * low)


def _knee(values: Floats) -> float:
    """The power of ten below which an axis that must show 0 is linear; 0 if no value is."""
    if values.min() > 0:
        return 0.0
    small, large = np.quantile(values[values > 0], [0.1, 0.975])
    return float(10 ** np.floor(np.log10(max(min(small, large / 100), 1e-300))))


def _edges(samples: Sequence[Floats], cuts: Floats) -> Floats:
    """Bins over the cuts and the bulk of every stage, so that one outlier does not flatten the picture."""
    ends = list(cuts)
    for sample in filter(len, samples):
        least, low, high, most = np.quantile(sample, [0, 0.05, 0.95, 1])
        ends += [max(least, 2 * low - high), min(most, 2 * high - low)]
    low, high = min(ends, default=0.0), max(ends, default=0.0)
    margin = max(0.06 * (high - low), 1e-9 * abs(high)) if high > low else max(0.5, 0.01 * abs(high))
    return np.linspace(low - margin, high + margin, _BINS + 1)


def _density(sample: Floats, edges: Floats) -> Floats:
    """A binned Gaussian kernel estimate with Silverman's bandwidth, scaled to a peak of 1."""
    in_bins = np.clip((sample - edges[0]) / (edges[1] - edges[0]), -10 * _BINS, 10 * _BINS)
    low, high = np.quantile(in_bins, [0.25, 0.75])
    spread = min(in_bins.std(), (high - low) / 1.34) or in_bins.std()
    bandwidth = max(0.9 * spread * len(sample) ** -0.2, 2.0)
    offsets = np.arange(1 - _BINS, _BINS)
    counts = np.histogram(in_bins, _BINS, (0, _BINS))[0]
    density = np.convolve(np.exp(-0.5 * (offsets / bandwidth) ** 2), counts, "valid")
    return density / (density.max() or 1)
