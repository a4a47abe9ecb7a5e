"""The cuts that rival the best by a linear criterion: those that tie with it, or are not significantly worse."""

from statistics import NormalDist

import numpy as np

from nbsym.data.arrays import Flags, Floats
from nbsym.rules.grouping import cut_between
from nbsym.rules.search.candidates import Candidates
from nbsym.rules.search.linear import LinearCriterion, free_runs
from nbsym.rules.search.optimiser import Choice, best_through, bounded, gains_of, recounted, tolerance

MOST_TIES_LISTED = 10


class Rivals:
    """`low` (markers, 1) says where a value equal to a cut goes."""

    def __init__(
        self, candidates: Candidates, criterion: LinearCriterion, rho: Floats, choice: Choice, low: Flags
    ) -> None:
        self._candidates, self._choice, self._low = candidates, choice, low
        self._steps, self._decided = criterion.steps(rho)
        self._regrets, self._tied = self._regrets_and_ties()

    def plausible(self, level: float) -> Floats:
        """(markers, cuts, 2): the range of each cut over which the criterion is not significantly below the best."""
        margins = self._standard_errors()
        margins *= NormalDist().inv_cdf((1 + level) / 2)
        plausible = self._tied | (self._regrets <= margins)
        self._follow_decided_cuts(plausible)
        ends = plausible.argmax(axis=-1), plausible.shape[-1] - 1 - plausible[..., ::-1].argmax(axis=-1)
        return np.stack([self._candidates.cuts_at(end, self._low) for end in ends], axis=-1)

    def tied_with(self, cuts: Floats) -> list[dict[int, list[float]]]:
        """For each marker, and each of its chosen `cuts` that has any, other values that are just as good."""
        candidates, tied = self._candidates, self._tied.copy()
        tied[..., 1:] &= np.diff(candidates.subjects_below, axis=-1)[:, None] > 0  # a candidate may repeat
        tied &= np.cumsum(tied, axis=-1, dtype=np.int32) <= MOST_TIES_LISTED + 1
        marker, cut, place = np.nonzero(tied)
        values = cut_between(
            candidates.left[marker, place], candidates.right[marker, place], self._low[marker, 0]
        )
        differs = values != cuts[marker, cut]
        others: list[dict[int, list[float]]] = [{} for _ in cuts]
        for at, which, value in zip(*(part[differs].tolist() for part in (marker, cut, values)), strict=True):
            listed = others[at].setdefault(which, [])
            if len(listed) < MOST_TIES_LISTED and value not in listed:
                listed.append(value)
        return others

    def _regrets_and_ties(self) -> tuple[Floats, Flags]:
        """What is lost by moving each cut to each candidate, (markers, cuts, candidates), and where that is 0."""
        cdfs, higher = self._candidates.cdfs, self._choice.higher
        placed = recounted(self._choice.positions, higher, cdfs)
        regrets = np.empty((*placed.shape, cdfs.shape[-1]))
        tied = np.empty(regrets.shape, dtype=bool)
        for cuts, limit, after in [(self._decided, None, True), *free_runs(self._decided, placed.shape[1])]:
            gains = gains_of(self._steps[cuts], cdfs, higher)
            if limit is not None:
                gains = bounded(gains, placed[:, limit], after=after)
            through = best_through(gains)
            through[~higher] = through[~higher, :, ::-1]
            np.subtract(through.max(axis=-1, keepdims=True), through, out=regrets[:, cuts])
            tied[:, cuts] = regrets[:, cuts] <= tolerance(self._steps[cuts])
        return regrets, tied

    def _standard_errors(self) -> Floats:
        """Of the regrets."""
        sizes = self._candidates.effective_sizes[:, None]
        by_stage = self._steps**2 / sizes
        variances = by_stage @ self._candidates.cdfs
        variances -= np.take_along_axis(variances, self._choice.positions[..., None], axis=2)
        np.abs(variances, out=variances)
        variances += (by_stage / sizes).sum(axis=-1, keepdims=True)  # a subject a stage, for empty tails
        return np.sqrt(variances, out=variances)

    def _follow_decided_cuts(self, plausible: Flags) -> None:
        """A free cut is pushed along by the decided cut beside it, and follows it back if that cut held it up."""
        for cuts, limit, after in free_runs(self._decided, plausible.shape[1]):
            place = self._choice.positions[:, limit, None, None]
            above = (self._choice.higher == after)[:, None, None]
            pushed = (np.arange(plausible.shape[-1]) > place) == above
            held_up = np.take_along_axis(plausible[:, cuts], place, axis=2)
            plausible[:, cuts] |= plausible[:, limit, None] & (pushed | held_up)
