"""The best cuts between smooth distributions, fitted or given."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.rules.grouping import ties_go_high, with_ends
from nbsym.rules.rule import Fit
from nbsym.rules.search.distributions import (
    Distribution,
    Frozen,
    discrete_cuts,
)
from nbsym.rules.search.linear import free_runs
from nbsym.rules.search.optimiser import Choice, directions_in, promising_gaps
from nbsym.rules.search.options import Search

_BISECTIONS = 48
_COARSE_MARKS = 512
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


def classification(distributions: Sequence[Distribution], cuts: Floats, higher: bool) -> Floats:
    bounds = with_ends(cuts, higher)
    cdfs = [np.where(bounds == np.inf, 1, distribution.cdf(bounds)) for distribution in distributions]
    return np.abs(np.diff(cdfs)).T


def optimum(distributions: Sequence[Distribution], search: Search, rho: Floats) -> tuple[Floats, Choice]:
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
    if ties_go_high(higher, at_cut):
        cuts = np.where(np.isinf(cuts), cuts, np.nextafter(cuts, -np.inf))
    return classification([Frozen(source) for source in sources], cuts, higher)


def fit_distributions(
    sources: Sequence[Any], search: Search, rho: Floats, given: tuple[Floats, bool] | None = None
) -> Fit:
    """The best cuts for frozen scipy.stats distributions, unless cuts and their direction are `given`."""
    distributions = [Frozen(source) for source in sources]
    if given is not None:
        (cuts, higher), how = given, {}
    else:
        if all(hasattr(source, "pdf") for source in sources):
            cuts, choice = optimum(distributions, search, rho)
        else:
            cuts, choice = _best_among(discrete_cuts(sources), distributions, search, rho)
        higher, how = bool(choice.higher[0]), search.parameters(choice)
    tau = true_classification(sources, cuts, higher, search.at_cut)
    return Fit(np.zeros(tau.shape, dtype=np.int64), tau, cuts, higher, parameters=how)
