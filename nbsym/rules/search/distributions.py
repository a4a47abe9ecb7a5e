"""Smooth estimates of a marker's distribution in each stage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import ndtr

from nbsym.data.arrays import Floats, Groups, Integers
from nbsym.rules.grouping import effective_size, runs_of

_Z = np.linspace(-8, 8, 161)  # beyond it a normal tail is below rounding
_EXACT_KERNEL_UP_TO = 1000  # distinct values in a stage
_BINS_PER_BANDWIDTH = 8
_NEAREST_BINS = 2 * 9 * _BINS_PER_BANDWIDTH  # nine bandwidths on either side
_UNDERFLOW = 37  # standard deviations; `exp` is slow beyond
_MOST_LANDMARKS = 1024
_CELLS = 1 << 18  # of a points-by-components matrix held at once


class Distribution(Protocol):
    def cdf(self, x: Floats) -> Floats: ...

    def pdf(self, x: Floats) -> Floats: ...

    def landmarks(self) -> Floats:
        """Points close enough together that the density is smooth between them."""
        ...


@dataclass(frozen=True)
class NormalMixture:
    """A normal distribution has one component; a kernel estimate has one for each value."""

    means: Floats
    sds: Floats
    weights: Floats
    binned: bool = False  # then all but the nearest components are many bandwidths away from any point

    def cdf(self, x: Floats) -> Floats:
        passed = np.concatenate([[0.0], np.cumsum(self.weights)])
        return np.concatenate(
            [
                passed[near[:, 0]] + (ndtr(scores) * self.weights[near]).sum(axis=1)
                for near, scores in self._near(x)
            ]
        )

    @np.errstate(over="ignore")
    def pdf(self, x: Floats) -> Floats:
        heights = self.weights / (self.sds * np.sqrt(2 * np.pi))
        parts = []
        for near, scores in self._near(x):
            bells = np.exp(-0.5 * scores**2, where=np.abs(scores) < _UNDERFLOW, out=np.zeros_like(scores))
            parts.append((bells * heights[near]).sum(axis=1))
        return np.concatenate(parts)

    def landmarks(self) -> Floats:
        if len(self.means) == 1:
            return self.means + self.sds * _Z
        spacing = self.sds.min() / 4
        marks = np.unique(np.round(self.means / spacing)) * spacing
        tails = [self.means[0] + self.sds[0] * _Z[_Z < 0], self.means[-1] + self.sds[-1] * _Z[_Z > 0]]
        if len(marks) > _MOST_LANDMARKS:  # long tails: keep every mark only where the subjects are
            by_weight = np.searchsorted(
                np.cumsum(self.weights), np.linspace(0, 1, _MOST_LANDMARKS, endpoint=False)
            )
            return np.concatenate([self.means[by_weight], marks[:: len(marks) // 128], *tails])
        near = np.round(marks / spacing)[:, None] + np.arange(-8, 9, 2)
        return np.concatenate([np.unique(near) * spacing, *tails])

    def scores(self, x: Floats) -> Floats:
        return (x[:, None] - self.means) / self.sds

    def _near(self, x: Floats) -> Iterator[tuple[Integers, Floats]]:
        """For some points at a time, the components that matter at each, and its scores under them."""
        width = min(len(self.means), _NEAREST_BINS) if self.binned else len(self.means)
        for part in np.array_split(x, 1 + len(x) * width // _CELLS):
            near = np.arange(width)[None]
            if self.binned:
                first = np.clip(np.searchsorted(self.means, part) - width // 2, 0, len(self.means) - width)
                near = near + first[:, None]
            yield near, (part[:, None] - self.means[near]) / self.sds[near]


def normal(group: Floats, weights: Floats | None = None) -> NormalMixture:
    """With the unbiased variance, which divides by n - 1 if the weights are equal."""
    size = len(group) if weights is None else effective_size(weights)
    sd = np.sqrt(_variance(group, weights) * size / (size - 1))
    return NormalMixture(np.array([np.average(group, weights=weights)]), np.array([sd]), np.ones(1))


def _variance(values: Floats, weights: Floats | None) -> float:
    if weights is None:
        return values.var()
    return np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)


def silverman_bandwidth(group: Floats, weights: Floats | None = None) -> float:
    sd, size, quartiles = float(normal(group, weights).sds[0]), float(len(group)), np.array([0.25, 0.75])
    if weights is None:
        whole = ((size - 1) * quartiles).astype(int)
        lower, upper = group[whole] + ((size - 1) * quartiles - whole) * (group[whole + 1] - group[whole])
    else:
        size, places = effective_size(weights), np.cumsum(weights) - weights / 2
        lower, upper = np.interp(places[0] + quartiles * (places[-1] - places[0]), places, group)
    return 0.9 * (min(sd, (upper - lower) / 1.34) or sd) * size**-0.2


def kernel_estimate(
    group: Floats, bandwidth: float, weights: Floats | None = None
) -> tuple[NormalMixture, Integers]:
    """The Gaussian kernel estimate, and where each component's subjects start in the sorted group.

    In large samples, values within a small part of a bandwidth share a component with their mean and variance.
    """
    _, ends = runs_of(group)
    binned = len(ends) > _EXACT_KERNEL_UP_TO
    if binned:
        _, ends = runs_of(np.floor(group * (_BINS_PER_BANDWIDTH / bandwidth)))
    counts = np.diff(ends, prepend=0)
    starts = ends - counts
    offsets = group - np.repeat(group[starts], counts)
    masses = counts if weights is None else np.add.reduceat(weights, starts)

    def mean(values: Floats) -> Floats:
        return np.add.reduceat(values if weights is None else values * weights, starts) / masses

    shift = mean(offsets)
    variance = mean(np.square(offsets, out=offsets)) - shift**2
    return NormalMixture(
        group[starts] + shift, np.sqrt(bandwidth**2 + variance), masses / masses.sum(), binned
    ), starts


@dataclass(frozen=True)
class BoxCox:
    """One power transformation for all stages, of the values over their geometric mean."""

    power: float
    shift: float
    scale: float

    def __call__(self, values: Floats) -> Floats:
        return _power(np.log((values + self.shift) / self.scale), self.power)

    def inverse(self, transformed: Floats) -> Floats:
        """Points that no value maps to become infinite."""
        with np.errstate(all="ignore"):
            logs = np.log1p(self.power * transformed) / self.power if self.power else transformed
            return np.where(
                np.isfinite(logs), np.exp(logs) * self.scale - self.shift, np.copysign(np.inf, transformed)
            )


def _power(logs: Floats, power: float) -> Floats:
    return np.expm1(power * logs) / power if power else logs


def box_cox(groups: Groups, weights: Sequence[Floats | None]) -> BoxCox:
    """The maximum-likelihood power, from -5 to 5. Values that are not all positive are first shifted to start at 1."""
    from scipy.optimize import minimize_scalar

    lowest = min(group[0] for group in groups)
    shift = 0.0 if lowest > 0 else float(max(1 - lowest, np.nextafter(-lowest, np.inf)))
    logs = [np.log(group + shift) for group in groups]
    totals = np.array(
        [len(part) if own is None else own.sum() for part, own in zip(logs, weights, strict=True)]
    )
    means = [np.average(part, weights=own) for part, own in zip(logs, weights, strict=True)]
    centre = np.average(means, weights=totals)
    logs = [part - centre for part in logs]  # this makes the Jacobian 1

    def deviance(power: float) -> float:
        with np.errstate(all="ignore"):
            total = totals @ np.log(
                [_variance(_power(part, power), own) for part, own in zip(logs, weights, strict=True)]
            )
        return total if np.isfinite(total) else 1e100 * (1 + abs(power))  # steer back from overflow

    best = minimize_scalar(deviance, bounds=(-5, 5), method="bounded", options={"xatol": 1e-7})
    return BoxCox(float(best.x), shift, float(np.exp(centre)))


@dataclass(frozen=True)
class Frozen:
    """A frozen scipy.stats distribution."""

    source: Any

    def cdf(self, x: Floats) -> Floats:
        return self.source.cdf(x)

    def pdf(self, x: Floats) -> Floats:
        return self.source.pdf(x)

    def landmarks(self) -> Floats:
        quantiles = self.source.ppf(ndtr(np.linspace(-7, 7, 561)))
        ends = np.array(self.source.support(), dtype=np.float64)
        marks = np.concatenate([quantiles, np.nextafter(ends, -np.inf), np.nextafter(ends, np.inf)])
        return marks[np.abs(marks) < 1e300]


def discrete_cuts(sources: Sequence[Any]) -> Floats:
    """The places for a cut when some distributions are discrete: between the values that they can take."""
    marks = np.unique(np.concatenate(list(map(_atoms, sources))))
    return marks[:-1] / 2 + marks[1:] / 2


def _atoms(source: Any) -> Floats:
    if hasattr(source, "pdf"):
        return Frozen(source).landmarks()
    lowest = source.support()[0]
    if hasattr(source.dist, "xk"):  # a list of values, which `loc` may shift
        return source.dist.xk + (lowest - source.dist.xk[0])
    marks, offset = Frozen(source).landmarks(), source.median() % 1
    return (np.append(marks, np.linspace(marks.min(), marks.max(), 100_000)) - offset).round() + offset
