"""Cuts from the empirical distributions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from nbsym.data.arrays import Flags, Floats, Groups, Integers
from nbsym.data.cohort import Cohort
from nbsym.rules.grouping import between, classify, sizes_of, ties_go_low
from nbsym.rules.refits import Refits, Resamples
from nbsym.rules.rule import Fit
from nbsym.rules.search.candidates import (
    FULL_UP_TO,
    Candidates,
    affordable_candidates,
    all_candidates,
    candidates_of_many,
    coarse_candidates,
    corners,
    sufficient_candidates,
)
from nbsym.rules.search.formula_criterion import FormulaCriterion
from nbsym.rules.search.linear import LinearCriterion
from nbsym.rules.search.optimiser import Choice, free_cuts, shortfalls
from nbsym.rules.search.options import EFFORT_IN_A_RESAMPLE, Search
from nbsym.rules.search.resampled_stage import ResampledStage

MOST_TIES_LISTED = 10


def fit_among(candidates: Candidates, search: Search, rho: Floats) -> list[Fit]:
    """The best cuts of each marker, among its candidates."""
    cdfs = candidates.cdfs
    choice = search.choose(cdfs, rho)
    low = ties_go_low(choice.higher, search.at_cut)[:, None]
    (counts, tau), cuts = candidates.tables(choice), candidates.cuts_at(choice.positions, low)
    if search.goal is not None:
        chosen = zip(counts, tau, cuts, choice.higher.tolist(), strict=True)
        return [Fit(*parts, parameters={"search": choice.search}) for parts in chosen]

    lost, tied = shortfalls(cdfs, search.criterion, rho, choice)
    sizes = candidates.sizes if candidates.effective_sizes is None else candidates.effective_sizes
    noise = _noise(cdfs, sizes, search.criterion, rho, choice)
    plausible = tied | (lost <= NormalDist().inv_cdf((1 + search.level) / 2) * noise)
    _follow_decided_cuts(plausible, search.criterion.steps(rho)[1], choice)
    last = plausible.shape[-1] - 1 - plausible[..., ::-1].argmax(axis=-1)
    ranges = np.stack([candidates.cuts_at(end, low) for end in (plausible.argmax(axis=-1), last)], axis=-1)

    others: list[dict[int, list[float]]] = [{} for _ in cuts]
    tied[..., 1:] &= np.diff(candidates.below.sum(axis=1), axis=-1)[:, None] > 0  # a candidate may repeat
    marker, cut, place = np.nonzero(tied & (np.cumsum(tied, axis=-1, dtype=np.int32) <= MOST_TIES_LISTED + 1))
    values = between(candidates.left[marker, place], candidates.right[marker, place], low[marker, 0])
    differs = values != cuts[marker, cut]
    for at, which, value in zip(*(part[differs].tolist() for part in (marker, cut, values)), strict=True):
        listed = others[at].setdefault(which, [])
        if len(listed) < MOST_TIES_LISTED and value not in listed:
            listed.append(value)
    return [
        Fit(*parts) for parts in zip(counts, tau, cuts, choice.higher.tolist(), ranges, others, strict=True)
    ]


def _follow_decided_cuts(plausible: Flags, decided: slice, choice: Choice) -> None:
    """A free cut is pushed along by the decided cut beside it, and follows it back if that cut held it up."""
    for cuts, limit in free_cuts(decided, plausible.shape[1]):
        place = choice.positions[:, limit, None, None]
        above = (choice.higher == (limit < cuts.start))[:, None, None]
        pushed = (np.arange(plausible.shape[-1]) > place) == above
        held_up = np.take_along_axis(plausible[:, cuts], place, axis=2)
        plausible[:, cuts] |= plausible[:, limit, None] & (pushed | held_up)


def _noise(
    cdfs: Floats, sizes: Floats | Integers, criterion: LinearCriterion, rho: Floats, choice: Choice
) -> Floats:
    """The standard error of the change in the criterion when one cut moves to each candidate."""
    variances = criterion.steps(rho)[0] ** 2 / sizes[:, None]
    spread = variances @ cdfs
    unseen = (variances / sizes[:, None]).sum(axis=-1, keepdims=True)  # a subject per stage, for empty tails
    return np.sqrt(np.abs(spread - np.take_along_axis(spread, choice.positions[..., None], axis=2)) + unseen)


@dataclass(frozen=True)
class EmpiricalEstimator:
    groups: Groups
    search: Search
    weights: Groups | None = None

    def fit(self, rho: Floats) -> Fit:
        search = self.search
        if self.weights is None and search.goal is None:
            return fit_among(
                sufficient_candidates(self.groups, search.criterion, rho, search.direction), search, rho
            )[0]
        large = self.weights is None and sizes_of(self.groups).sum() > FULL_UP_TO
        found = (
            self._by_tangents(search.goal, rho)
            if large and isinstance(search.goal, FormulaCriterion)
            else None
        )
        return (
            found
            or fit_among(all_candidates(self.groups).weighted(self.groups, self.weights), search, rho)[0]
        )

    def _by_tangents(self, objective: FormulaCriterion, rho: Floats) -> Fit | None:
        """For a ratio, fill in only the gaps that could beat the best so far, until none can."""
        candidates = coarse_candidates(self.groups)
        while objective.has_tangents:
            fit = fit_among(candidates, self.search, rho)[0]
            if fit.parameters["search"] != "exact":
                break
            finer = sufficient_candidates(
                self.groups, objective.tangent(fit.tau, rho), rho, self.search.direction, candidates
            )
            if finer is candidates:
                return fit
            candidates = finer
        return None

    @cached_property
    def _below_candidates(self) -> Integers:
        below = affordable_candidates(self.groups).below[0]
        return corners(below) if self.search.goal is None else below

    def refit(self, stages: Sequence[ResampledStage], rho: Floats) -> tuple[Floats, Flags]:
        cdfs = np.empty((len(stages), len(stages[0].slots), self._below_candidates.shape[1]))
        for stage, below, out in zip(stages, self._below_candidates, cdfs, strict=True):
            stage.cdf(below, out)
        choice = self.search.choose(cdfs.transpose(1, 0, 2), rho, EFFORT_IN_A_RESAMPLE)
        left, right = [], []
        for stage, below, group in zip(stages, self._below_candidates, self.groups, strict=True):
            lower, upper = stage.neighbours(group, below[choice.positions])
            left.append(lower)
            right.append(upper)
        low = ties_go_low(choice.higher, self.search.at_cut)[:, None]
        return between(np.fmax.reduce(left), np.fmin.reduce(right), low), choice.higher


def refit_scores(scores: Floats, resamples: Resamples, cohort: Cohort, search: Search) -> Refits:
    """The best cuts in each resample, of a marker whose values (resamples, subjects) differ between them."""
    candidates = candidates_of_many(
        np.where(resamples.weights, scores, np.nan), cohort.codes, cohort.k, resamples.weights
    )
    choice = search.choose(candidates.cdfs, resamples.rho, EFFORT_IN_A_RESAMPLE)
    low = ties_go_low(choice.higher, search.at_cut)[:, None]
    cuts = candidates.cuts_at(choice.positions, low)
    results = classify(scores, cuts, choice.higher, search.at_cut)
    return Refits.of(results, resamples, cohort, cuts.shape[1] + 1, cuts=cuts, higher=choice.higher)
