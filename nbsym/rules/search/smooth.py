"""Cuts from kernel, normal and Box-Cox estimates. Resamples keep the bandwidths and the power of the full sample."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr

from nbsym.data.arrays import Flags, Floats, Groups
from nbsym.errors import InputError
from nbsym.rules.grouping import edges, tabulate
from nbsym.rules.rule import Fit
from nbsym.rules.search.candidates import affordable_candidates
from nbsym.rules.search.distributions import box_cox, kernel_estimate, normal, silverman_bandwidth
from nbsym.rules.search.empirical import fit_among
from nbsym.rules.search.options import MOST_PLACEMENTS_IN_A_RESAMPLE, Search
from nbsym.rules.search.resampled_stage import ResampledStage
from nbsym.rules.search.smooth_optimum import classification, optimum

_RESAMPLING_GRID = 256


class _KernelStage:
    def __init__(self, group: Floats, weights: Floats | None, bandwidth: float | None) -> None:
        self.bandwidth = float(silverman_bandwidth(group, weights) if bandwidth is None else bandwidth)
        self.distribution, self._starts = kernel_estimate(group, self.bandwidth, weights)

    def on_grid(self, grid: Floats) -> Floats:
        """What `resampled_cdfs` needs of the grid: each component's cdf."""
        return ndtr(self.distribution.scores(grid)).T

    def resampled_cdfs(self, resampled: ResampledStage, on_grid: Floats) -> Floats:
        masses = np.add.reduceat(resampled.weights, self._starts, axis=1, dtype=np.float64)
        return masses / resampled.totals @ on_grid


class _NormalStage:
    def __init__(self, group: Floats, weights: Floats | None) -> None:
        self._group, self.distribution = group, normal(group, weights)
        self.mean, self.sd = float(self.distribution.means[0]), float(self.distribution.sds[0])

    def on_grid(self, grid: Floats) -> Floats:
        """What `resampled_cdfs` needs of the grid: its z-scores."""
        return (grid - self.mean) / self.sd

    def resampled_cdfs(self, resampled: ResampledStage, on_grid: Floats) -> Floats:
        scores, weights = (self._group - self.mean) / self.sd, resampled.weights / resampled.totals
        mean = weights @ scores
        variance = (weights @ scores**2 - mean**2) / np.maximum(1 - (weights**2).sum(axis=1), 1e-12)
        sd = np.sqrt(np.maximum(variance, 1e-12))  # a resample may hold one value only
        return ndtr((on_grid - mean[:, None]) / sd[:, None])


class SmoothEstimator:
    def __init__(self, groups: Groups, search: Search, weights: Groups | None = None) -> None:
        self._groups, self._search, self._weights = groups, search, weights
        each: Sequence[Floats | None] = [None] * len(groups) if weights is None else weights
        self._transform = box_cox(groups, each) if search.method == "boxcox" else None
        self._scaled = list(map(self._transform, groups)) if self._transform else groups
        self._stages: Sequence[_KernelStage | _NormalStage]
        self._parameters: dict[str, Any]
        if search.method == "kernel":
            bandwidths = [None] * len(groups) if search.bandwidths is None else search.bandwidths
            self._stages = kernels = list(map(_KernelStage, groups, each, bandwidths))
            self._parameters = {"bandwidths": [stage.bandwidth for stage in kernels]}
            return
        self._stages = normals = list(map(_NormalStage, self._scaled, each))
        if self._transform is None:
            self._parameters = {
                "means": [stage.mean for stage in normals],
                "sds": [stage.sd for stage in normals],
            }
        elif all(0 < stage.sd < np.inf for stage in normals):
            self._parameters = {"lambda": self._transform.power, "shift": self._transform.shift}
        else:
            raise InputError(
                "After the Box-Cox transformation a stage has no spread left at the precision of floats. "
                "Rescale the marker, or use the method empirical."
            )

    def fit(self, rho: Floats) -> Fit:
        search, distributions = self._search, [stage.distribution for stage in self._stages]
        scaled_cuts, choice = optimum(distributions, search, rho)
        cuts, higher = self._unscaled(scaled_cuts), bool(choice.higher[0])
        tau = classification(distributions, np.where(np.isinf(cuts), cuts, scaled_cuts), higher)
        counts = tabulate(edges(self._groups, cuts[None], choice.higher, search.at_cut))[0]
        plausible = self._plausible(cuts, higher, rho) if search.linear else None
        return Fit(
            counts, tau, cuts, higher, plausible, parameters=self._parameters | search.parameters(choice)
        )

    def refit(self, stages: Sequence[ResampledStage], rho: Floats) -> tuple[Floats, Flags]:
        """The cuts and the direction that it chooses in each resample."""
        cdfs = [
            stage.resampled_cdfs(resampled, on_grid)
            for stage, resampled, on_grid in zip(self._stages, stages, self._on_grid, strict=True)
        ]
        choice = self._search.choose(np.stack(cdfs, axis=1), rho, MOST_PLACEMENTS_IN_A_RESAMPLE)
        return self._unscaled(self._grid)[choice.positions], choice.higher

    def _unscaled(self, cuts: Floats) -> Floats:
        return self._transform.inverse(cuts) if self._transform else cuts

    def _plausible(self, cuts: Floats, higher: bool, rho: Floats) -> Floats:
        """Those of the subjects themselves, stretched to the smooth cuts."""
        candidates = affordable_candidates(self._groups).weighted(self._weights)
        low, high = np.asarray(
            fit_among(candidates, self._search.in_direction(higher), rho)[0].plausible_cuts
        ).T
        return np.stack([np.minimum(low, cuts), np.maximum(high, cuts)], axis=-1)

    @cached_property
    def _grid(self) -> Floats:
        """Where resamples may put a cut: evenly through each stage's subjects, and evenly over the range."""
        ranks = np.linspace(0, 1, _RESAMPLING_GRID // len(self._scaled))
        by_rank = np.concatenate([np.quantile(group, ranks) for group in self._scaled])
        marks = np.union1d(by_rank, np.linspace(by_rank.min(), by_rank.max(), _RESAMPLING_GRID))
        return np.concatenate([[-np.inf], marks[1:] / 2 + marks[:-1] / 2, [np.inf]])

    @cached_property
    def _on_grid(self) -> list[Floats]:
        return [stage.on_grid(self._grid) for stage in self._stages]
