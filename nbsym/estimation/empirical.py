"""Cuts from the empirical distributions, and given cuts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbsym.estimation.arrays import Flags, Floats, Groups, Integers
from nbsym.estimation.bags import Bags
from nbsym.estimation.criterion import YOUDEN, Criterion
from nbsym.estimation.grouping import between, edges, sizes_of, tabulate, ties_go_low
from nbsym.estimation.ladders import Ladder, affordable_ladder, corners, sufficient_ladder
from nbsym.estimation.optimiser import Choice, best_cuts, shortfalls, tolerance
from nbsym.estimation.rules import Fit, Rule

MOST_TIES_LISTED = 10
# Standard errors by which the population's best cut may trail the sample's. The error is one-sided;
# tests/benchmarks/coverage.py measures the coverage that this gives.
PLAUSIBLE_SHORTFALL = 1.645


def fit_ladder(ladder: Ladder, rule: Rule, rho: Floats) -> list[Fit]:
    """The best cuts of each marker on the ladder."""
    cdfs = ladder.cdfs
    choice = best_cuts(cdfs, rule.criterion, rho, rule.direction)
    low = ties_go_low(choice.higher, rule.at_cut)[:, None]

    def cuts_at(rungs: Integers) -> Floats:
        left, right = (np.take_along_axis(side, rungs, axis=1) for side in (ladder.left, ladder.right))
        return between(left, right, low)

    healthy_end = np.where(choice.higher, 0, cdfs.shape[-1] - 1)[:, None]
    bounds = np.hstack([healthy_end, choice.positions, cdfs.shape[-1] - 1 - healthy_end])
    counts = np.abs(np.diff(np.take_along_axis(ladder.below, bounds[:, None], axis=2))).transpose(0, 2, 1)
    tau, cuts = counts / ladder.sizes[:, None], cuts_at(choice.positions)

    lost, tied = shortfalls(cdfs, rule.criterion, rho, choice)
    plausible = tied | (lost <= PLAUSIBLE_SHORTFALL * _noise(cdfs, ladder.sizes, rule.criterion, rho, choice))
    last = plausible.shape[-1] - 1 - plausible[..., ::-1].argmax(axis=-1)
    ranges = np.stack([cuts_at(plausible.argmax(axis=-1)), cuts_at(last)], axis=-1)

    others: list[dict[int, list[float]]] = [{} for _ in cuts]
    marker, cut, rung = np.nonzero(tied)
    values = between(ladder.left[marker, rung], ladder.right[marker, rung], low[marker, 0])
    differs = values != cuts[marker, cut]
    for at, which, value in zip(*(part[differs].tolist() for part in (marker, cut, values)), strict=True):
        listed = others[at].setdefault(which, [])
        if len(listed) < MOST_TIES_LISTED and value not in listed:
            listed.append(value)
    return [
        Fit(*parts) for parts in zip(choice.higher.tolist(), cuts, counts, tau, ranges, others, strict=True)
    ]


def _noise(cdfs: Floats, sizes: Integers, criterion: Criterion, rho: Floats, choice: Choice) -> Floats:
    """The standard error of the change in the criterion when one cut moves to each rung."""
    variances = criterion.steps(rho)[0] ** 2 / sizes[:, None]
    spread = variances @ cdfs
    unseen = (variances / sizes[:, None]).sum(axis=-1, keepdims=True)  # a subject per stage, for empty tails
    return np.sqrt(np.abs(spread - np.take_along_axis(spread, choice.positions[..., None], axis=2)) + unseen)


@dataclass(frozen=True)
class EmpiricalSearch:
    groups: Groups
    rule: Rule

    def fit(self, rho: Floats) -> Fit:
        ladder = sufficient_ladder(self.groups, self.rule.criterion, rho, self.rule.direction)
        return fit_ladder(ladder, self.rule, rho)[0]

    @cached_property
    def _rungs(self) -> Integers:
        return corners(affordable_ladder(self.groups).below[0])

    def refit(self, bags: Sequence[Bags], rho: Floats) -> tuple[Floats, Flags]:
        cdfs = np.empty((len(bags), len(rho), self._rungs.shape[1]))
        for bag, below, out in zip(bags, self._rungs, cdfs, strict=True):
            bag.cdf(below, out)
        choice = best_cuts(cdfs.transpose(1, 0, 2), self.rule.criterion, rho, self.rule.direction)
        left, right = [], []
        for bag, below, group in zip(bags, self._rungs, self.groups, strict=True):
            drawn = bag.drawn_below(below[choice.positions])
            left.append(bag.value_at(group, drawn - 1))
            right.append(bag.value_at(group, drawn))
        low = ties_go_low(choice.higher, self.rule.at_cut)[:, None]
        return between(np.fmax.reduce(left), np.fmin.reduce(right), low), choice.higher


@dataclass(frozen=True)
class GivenCuts:
    """Only the direction may be left to choose, when the order of the cuts does not show it."""

    groups: Groups
    rule: Rule
    cuts: Floats

    def fit(self, rho: Floats) -> Fit:
        tables = [tabulate(self.groups, self.cuts, higher, self.rule.at_cut) for higher in (True, False)]
        higher = self.rule.direction == "higher"
        if self.rule.direction == "auto":
            higher = bool(self._rises(np.array(tables)[:, None] / sizes_of(self.groups), rho)[0])
        counts = tables[not higher]
        return Fit(
            higher, self.cuts, counts, counts / sizes_of(self.groups), np.stack([self.cuts] * 2, axis=-1)
        )

    def refit(self, bags: Sequence[Bags], rho: Floats) -> tuple[Floats, Flags]:
        both = edges(self.groups, np.stack([self.cuts] * 2), np.array([True, False]), self.rule.at_cut)
        drawn = [[bag.drawn_below(side[None, :, stage]) for stage, bag in enumerate(bags)] for side in both]
        tau = np.abs(np.diff(drawn)).transpose(0, 2, 3, 1) / sizes_of(self.groups)
        return np.tile(self.cuts, (len(rho), 1)), self._rises(tau, rho)

    def _rises(self, tau: Floats, rho: Floats) -> Flags:
        """Whether `higher` (tau[0]) does at least as well as `lower` (tau[1]), in each of many tables."""
        excess = np.cumsum(tau[0] - tau[1], axis=-2)[:, :-1]
        steps, decided = self.rule.criterion.steps(rho)
        advantage = (steps * excess)[:, :decided].sum(axis=(1, 2))
        youden = (YOUDEN.steps(rho)[0].sum(axis=-2) * excess[:, 0]).sum(axis=-1)  # the cuts coincide
        return np.where(np.abs(advantage) <= tolerance(steps), youden >= 0, advantage > 0)
