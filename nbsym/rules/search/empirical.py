"""Cuts from the empirical distributions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbsym.data.arrays import Flags, Floats, Groups, Integers
from nbsym.data.cohort import Cohort
from nbsym.rules.grouping import classify, cut_between, ties_go_low
from nbsym.rules.refits import Refits, Resamples
from nbsym.rules.rule import Fit, cross_table, rates
from nbsym.rules.search.candidates import (
    Candidates,
    affordable_candidates,
    all_candidates,
    candidates_of_many,
    coarse_candidates,
    corners,
    has_many_subjects,
)
from nbsym.rules.search.formula_criterion import FormulaCriterion
from nbsym.rules.search.options import MOST_PLACEMENTS_IN_A_RESAMPLE, Search
from nbsym.rules.search.refining import refined
from nbsym.rules.search.resampled_stage import ResampledStage
from nbsym.rules.search.rivals import Rivals


def fit_among(candidates: Candidates, search: Search, rho: Floats) -> list[Fit]:
    """The best cuts of each marker, among its candidates."""
    choice = search.choose(candidates.cdfs, rho)
    low = ties_go_low(choice.higher, search.at_cut)[:, None]
    cuts = candidates.cuts_at(choice.positions, low)
    counts, totals = candidates.tables(choice)
    chosen = (counts, rates(totals), cuts, choice.higher.tolist())
    if search.linear is None:
        return [Fit(*parts, parameters=search.parameters(choice)) for parts in zip(*chosen, strict=True)]
    rivals = Rivals(candidates, search.linear, rho, choice, low)
    return [
        Fit(*parts)
        for parts in zip(*chosen, rivals.plausible(search.level), rivals.tied_with(cuts), strict=True)
    ]


@dataclass(frozen=True)
class EmpiricalEstimator:
    groups: Groups
    search: Search
    weights: Groups | None = None

    def fit(self, rho: Floats) -> Fit:
        candidates = self._enough_of_large_data(rho) or all_candidates(self.groups)
        return fit_among(candidates.weighted(self.weights), self.search, rho)[0]

    def _enough_of_large_data(self, rho: Floats) -> Candidates | None:
        """Candidates among which is the exact optimum, where bounds can rule out the others."""
        groups, criterion, direction = self.groups, self.search.criterion, self.search.direction
        if self.weights is not None or not has_many_subjects(groups):
            return None
        if self.search.linear:
            return refined(coarse_candidates(groups), groups, self.search.linear, rho, direction)
        if not (isinstance(criterion, FormulaCriterion) and criterion.has_tangents):
            return None
        candidates = coarse_candidates(groups)
        while (choice := self.search.choose(candidates.cdfs, rho)).search == "exact":
            tangent = criterion.tangent(rates(candidates.tables(choice)[1][0]), rho)
            if (finer := refined(candidates, groups, tangent, rho, direction)) is candidates:
                return candidates
            candidates = finer
        return None

    @cached_property
    def _below_candidates(self) -> Integers:
        below = affordable_candidates(self.groups).below[0]
        return corners(below) if self.search.criterion.peaks_at_corners else below

    def refit(self, stages: Sequence[ResampledStage], rho: Floats) -> tuple[Floats, Flags]:
        """The cuts and the direction that it chooses in each resample."""
        cdfs = np.empty((len(stages), len(stages[0].slots), self._below_candidates.shape[1]))
        for stage, below, out in zip(stages, self._below_candidates, cdfs, strict=True):
            stage.cdf(below, out)
        choice = self.search.choose(cdfs.transpose(1, 0, 2), rho, MOST_PLACEMENTS_IN_A_RESAMPLE)
        left, right = [], []
        for stage, below, group in zip(stages, self._below_candidates, self.groups, strict=True):
            lower, upper = stage.neighbours(group, below[choice.positions])
            left.append(lower)
            right.append(upper)
        low = ties_go_low(choice.higher, self.search.at_cut)[:, None]
        return cut_between(np.fmax.reduce(left), np.fmin.reduce(right), low), choice.higher


def refit_scores(scores: Floats, resamples: Resamples, cohort: Cohort, search: Search) -> Refits:
    """The best cuts in each resample, of a marker whose values (resamples, subjects) differ between them."""
    candidates = candidates_of_many(scores, cohort.codes, cohort.k, resamples.weights)
    choice = search.choose(candidates.cdfs, resamples.rho, MOST_PLACEMENTS_IN_A_RESAMPLE)
    low = ties_go_low(choice.higher, search.at_cut)[:, None]
    cuts = candidates.cuts_at(choice.positions, low)
    results = classify(scores, cuts, choice.higher, search.at_cut)
    whole = cross_table(results, cohort, cuts.shape[1] + 1, cohort.weights)
    return Refits(
        candidates.tables(choice)[1].astype(np.float64), whole.astype(np.float64), cuts, choice.higher
    )
