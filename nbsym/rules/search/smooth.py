"""Cuts from smooth distributions, fitted or given."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtr

from nbsym.data.arrays import Flags, Floats, Groups, Integers
from nbsym.errors import InputError
from nbsym.rules.grouping import tabulate, ties_go_low, with_ends
from nbsym.rules.rule import Fit
from nbsym.rules.search.candidates import affordable_candidates
from nbsym.rules.search.distributions import (
    BoxCox,
    Distribution,
    Frozen,
    NormalMixture,
    box_cox,
    discrete_cuts,
    kernel_estimate,
    normal,
    silverman_bandwidth,
)
from nbsym.rules.search.empirical import fit_among
from nbsym.rules.search.linear import free_runs
from nbsym.rules.search.optimiser import Choice, directions_in, promising_gaps
from nbsym.rules.search.options import MOST_PLACEMENTS_IN_A_RESAMPLE, Search
from nbsym.rules.search.resampled_stage import ResampledStage

_BISECTIONS = 48
_COARSE_MARKS = 512
_RESAMPLING_GRID = 256
_FIRST_GRID, _ZOOM_GRID, _ZOOM_REACH, _ZOOMS = 1000, 400, 4, 8


def _stationary_points(
    distributions: Sequence[Distribution], steps: Floats, low: Floats, high: Floats
) -> Floats:
    """Where, within the given cells, the criterion levels off for one cut or for neighbours that move together."""
    running = np.vstack([np.zeros(steps.shape[1]), np.cumsum(steps, axis=0)])
    runs = np.array([running[last] - running[first] for first, last in combinations(range(len(running)), 2)])

    def densities(x: Floats) -> Floats:
        return np.nan_to_num([distribution.pdf(x) for distribution in distributions], posinf=1e300)

    ends, places = np.unique([low, high], return_inverse=True)
    at_low, at_high = np.sign(runs @ densities(ends))[:, places.reshape(2, -1)].transpose(1, 0, 2)
    run, cell = np.nonzero(at_low != at_high)
    low, high = low[cell], high[cell]
    for _ in range(_BISECTIONS):
        middle = low / 2 + high / 2
        same = np.sign((runs[run].T * densities(middle)).sum(axis=0)) == at_low[run, cell]
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return np.unique(high)


def _cdfs(distributions: Sequence[Distribution], candidates: Floats) -> Floats:
    return np.array([[np.concatenate([[0], each.cdf(candidates), [1]]) for each in distributions]])


def _best_among(
    candidates: Floats, distributions: Sequence[Distribution], search: Search, rho: Floats
) -> tuple[Floats, Choice]:
    choice = search.choose(_cdfs(distributions, candidates), rho)
    return np.concatenate([[-np.inf], candidates, [np.inf]])[choice.positions[0]], choice


def _classification(distributions: Sequence[Distribution], cuts: Floats, higher: bool) -> Floats:
    bounds = with_ends(cuts, higher)
    cdfs = [np.where(bounds == np.inf, 1, distribution.cdf(bounds)) for distribution in distributions]
    return np.abs(np.diff(cdfs)).T


def _optimum(distributions: Sequence[Distribution], search: Search, rho: Floats) -> tuple[Floats, Choice]:
    if search.linear is None:
        return _by_zooming(distributions, search, rho)
    grid, (steps, decided) = _landmarks(distributions), search.linear.steps(rho)
    coarse = grid[:: -(-len(grid) // _COARSE_MARKS)]

    def peaks(cuts: slice, directions: list[bool], marks: Floats, *limit: Any) -> Floats:
        """Heavy tails have thousands of stationary points, so those that cannot be best are not looked for."""
        gaps = promising_gaps(_cdfs(distributions, marks), steps[cuts], directions, *limit)
        cells = gaps[np.searchsorted(marks, grid[:-1], side="right")] | gaps[np.searchsorted(marks, grid[1:])]
        return _stationary_points(distributions, steps[cuts], grid[:-1][cells], grid[1:][cells])

    points = peaks(decided, directions_in(search.direction), coarse)
    higher = bool(_best_among(np.union1d(points, coarse), distributions, search, rho)[1].higher[0])
    settled = search.in_direction(higher)
    placed = _best_among(points, distributions, settled, rho)[0]
    for cuts, limit, after in free_runs(decided, len(steps)):
        marks = np.union1d(coarse, placed[np.isfinite(placed)])
        place = int(np.searchsorted(np.concatenate([[-np.inf], marks, [np.inf]]), placed[limit]))
        points = np.union1d(points, peaks(cuts, [higher], marks, place, after))
    return _best_among(points, distributions, settled, rho)


def _by_zooming(distributions: Sequence[Distribution], search: Search, rho: Floats) -> tuple[Floats, Choice]:
    """The best on a grid, and then on ever finer ones around each cut."""
    grid = _landmarks(distributions)
    grid = grid[np.unique(np.linspace(0, len(grid) - 1, _FIRST_GRID).astype(int))]
    cuts, choice = _best_among(grid, distributions, search, rho)
    settled = search.in_direction(choice.higher[0])
    for _ in range(_ZOOMS):
        places = np.searchsorted(grid, finite := cuts[np.isfinite(cuts)])
        if not len(finite):
            break
        low, high = (grid.take(places + side * _ZOOM_REACH, mode="clip") for side in (-1, 1))
        grid = np.unique(np.append(np.linspace(low, high, max(_ZOOM_GRID // len(cuts) ** 2, 25)), finite))
        cuts, _ = _best_among(grid, distributions, settled, rho)
    return cuts, choice


def _landmarks(distributions: Sequence[Distribution]) -> Floats:
    return np.unique(np.concatenate([distribution.landmarks() for distribution in distributions]))


def true_classification(sources: Sequence[Any], cuts: Floats, higher: bool, at_cut: str = "milder") -> Floats:
    """tau for frozen scipy.stats distributions at the given cuts. A discrete one may have mass on a cut."""
    if not ties_go_low(np.array(higher), at_cut):
        cuts = np.where(np.isinf(cuts), cuts, np.nextafter(cuts, -np.inf))
    return _classification([Frozen(source) for source in sources], cuts, higher)


def fit_distributions(
    sources: Sequence[Any], search: Search, rho: Floats, given: tuple[Floats, bool] | None = None
) -> Fit:
    """The best cuts for frozen scipy.stats distributions, unless cuts and their direction are `given`."""
    distributions = [Frozen(source) for source in sources]
    if given is not None:
        (cuts, higher), how = given, {}
    else:
        if all(hasattr(source, "pdf") for source in sources):
            cuts, choice = _optimum(distributions, search, rho)
        else:
            cuts, choice = _best_among(discrete_cuts(sources), distributions, search, rho)
        higher, how = bool(choice.higher[0]), search.parameters(choice)
    tau = true_classification(sources, cuts, higher, search.at_cut)
    return Fit(np.zeros(tau.shape, dtype=np.int64), tau, cuts, higher, parameters=how)


class SmoothEstimator:
    """Kernel, normal and Box-Cox estimates. Resamples keep the bandwidths and the power of the full sample."""

    def __init__(self, groups: Groups, search: Search, weights: Groups | None = None) -> None:
        self.groups, self.search, self.weights = groups, search, weights
        each: Sequence[Floats | None] = [None] * len(groups) if weights is None else weights
        self.transform: BoxCox | None = box_cox(groups, each) if search.method == "boxcox" else None
        self.scaled = [self.transform(group) for group in groups] if self.transform else groups
        self.starts: Sequence[Integers] = ()
        self.distributions: Sequence[NormalMixture]
        self.parameters: dict[str, Any]
        if search.method == "kernel":
            bandwidths = (
                list(map(silverman_bandwidth, groups, each))
                if search.bandwidths is None
                else search.bandwidths
            )
            self.distributions, self.starts = zip(
                *map(kernel_estimate, groups, bandwidths, each), strict=True
            )
            self.parameters = {"bandwidths": [float(bandwidth) for bandwidth in bandwidths]}
            return
        self.distributions = list(map(normal, self.scaled, each))
        if self.transform:
            if not all(0 < fitted.sds[0] < np.inf for fitted in self.distributions):
                raise InputError(
                    "After the Box-Cox transformation a stage has no spread left at the precision of floats. "
                    "Rescale the marker, or use the method empirical."
                )
            self.parameters = {"lambda": self.transform.power, "shift": self.transform.shift}
        else:
            means, sds = zip(
                *((float(fit.means[0]), float(fit.sds[0])) for fit in self.distributions), strict=True
            )
            self.parameters = {"means": list(means), "sds": list(sds)}

    def _unscaled(self, cuts: Floats) -> Floats:
        return self.transform.inverse(cuts) if self.transform else cuts

    def fit(self, rho: Floats) -> Fit:
        scaled_cuts, choice = _optimum(self.distributions, self.search, rho)
        cuts, higher = self._unscaled(scaled_cuts), bool(choice.higher[0])
        tau = _classification(self.distributions, np.where(np.isinf(cuts), cuts, scaled_cuts), higher)
        counts = tabulate(self.groups, cuts, higher, self.search.at_cut)
        plausible = self._plausible(cuts, higher, rho) if self.search.linear else None
        return Fit(
            counts, tau, cuts, higher, plausible, parameters=self.parameters | self.search.parameters(choice)
        )

    def _plausible(self, cuts: Floats, higher: bool, rho: Floats) -> Floats:
        candidates = affordable_candidates(self.groups).weighted(self.groups, self.weights)
        low, high = np.asarray(
            fit_among(candidates, self.search.in_direction(higher), rho)[0].plausible_cuts
        ).T
        return np.stack([np.minimum(low, cuts), np.maximum(high, cuts)], axis=-1)

    @cached_property
    def _grid(self) -> Floats:
        """Where resamples may put a cut: evenly through each stage's subjects, and evenly over the range."""
        ranks = np.linspace(0, 1, _RESAMPLING_GRID // len(self.scaled))
        by_rank = np.concatenate([np.quantile(group, ranks) for group in self.scaled])
        marks = np.unique(
            np.concatenate([by_rank, np.linspace(by_rank.min(), by_rank.max(), _RESAMPLING_GRID)])
        )
        return np.concatenate([[-np.inf], marks[1:] / 2 + marks[:-1] / 2, [np.inf]])

    @cached_property
    def _component_cdfs(self) -> list[Floats]:
        return [ndtr(mixture.scores(self._grid)).T for mixture in self.distributions]

    def _resampled_cdf(self, stage: int, resampled: ResampledStage) -> Floats:
        if self.starts:
            return (
                np.add.reduceat(resampled.weights, self.starts[stage], axis=1, dtype=np.float64)
                / resampled.totals
                @ self._component_cdfs[stage]
            )
        fitted = self.distributions[stage]
        scores = (self.scaled[stage] - fitted.means) / fitted.sds
        weights = resampled.weights / resampled.totals
        mean = weights @ scores
        variance = (weights @ scores**2 - mean**2) / np.maximum(1 - (weights**2).sum(axis=1), 1e-12)
        sd = np.sqrt(np.maximum(variance, 1e-12))  # a resample may hold one value only
        return ndtr((fitted.scores(self._grid).T - mean[:, None]) / sd[:, None])

    def refit(self, stages: Sequence[ResampledStage], rho: Floats) -> tuple[Floats, Flags]:
        cdfs = np.stack([self._resampled_cdf(at, stage) for at, stage in enumerate(stages)], axis=1)
        choice = self.search.choose(cdfs, rho, MOST_PLACEMENTS_IN_A_RESAMPLE)
        return self._unscaled(self._grid)[choice.positions], choice.higher
