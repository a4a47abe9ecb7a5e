"""Cuts from the empirical distributions, and given cuts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbsym.estimation.arrays import Flags, Floats, Groups, Integers
from nbsym.estimation.bags import Bags
from nbsym.estimation.criterion import Criterion
from nbsym.estimation.grouping import between, sizes_of, tabulate, ties_go_low
from nbsym.estimation.ladders import Ladder, affordable_ladder, corners, sufficient_ladder
from nbsym.estimation.optimiser import Choice, best_cuts, shortfalls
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


def fit_given(groups: Groups, cuts: Floats, rule: Rule) -> Fit:
    """Where the order of the cuts shows no direction, it is the one that is better than chance.

    The criterion has no say: a published rule must not turn round when r changes.
    """
    sizes = sizes_of(groups)
    tables = {higher: tabulate(groups, cuts, higher, rule.at_cut) for higher in (True, False)}
    higher = rule.direction == "higher"
    if rule.direction == "auto":
        ends = {side: counts[0, 0] / sizes[0] + counts[-1, -1] / sizes[-1] for side, counts in tables.items()}
        higher = bool(ends[True] >= ends[False] - 1e-15)
    return Fit(higher, cuts, tables[higher], tables[higher] / sizes, np.stack([cuts, cuts], axis=-1))
