"""Exact cuts on large data, by filling in only those gaps of a coarse grid that could hide the optimum."""

import numpy as np

from nbsym.data.arrays import Flags, Floats, Groups, Integers
from nbsym.rules.search.candidates import COARSE_CANDIDATES, Candidates, all_candidates, candidates_at
from nbsym.rules.search.linear import LinearCriterion, free_runs
from nbsym.rules.search.optimiser import directions_in, promising_gaps


def refined(
    candidates: Candidates, groups: Groups, criterion: LinearCriterion, rho: Floats, direction: str
) -> Candidates:
    """With more, among which is the exact optimum; or the same object, if it has that already."""
    steps, decided = criterion.steps(rho)
    candidates = _filled_in(candidates, groups, steps[decided], directions_in(direction))
    if runs := list(free_runs(decided, len(steps))):
        choice = criterion.choose(candidates.cdfs, rho, direction)
        passed = candidates.subjects_below[0, choice.positions[0]]
        for cuts, limit, after in runs:
            candidates = _filled_in(
                candidates, groups, steps[cuts], choice.higher.tolist(), passed[limit], after
            )
    return candidates


def _filled_in(
    candidates: Candidates,
    groups: Groups,
    steps: Floats,
    directions: list[bool],
    passed: int | None = None,
    after: bool = True,
) -> Candidates:
    """`passed` is the number of subjects below another cut, which these come `after` or else before."""
    marks = COARSE_CANDIDATES
    while (gaps := _mixed_gaps(candidates)).any():
        subjects = candidates.subjects_below[0]
        limit = None if passed is None else int(np.searchsorted(subjects, passed))
        gaps &= promising_gaps(candidates.cdfs, steps, directions, limit, after)
        if not gaps.any():
            break
        if marks > COARSE_CANDIDATES and np.diff(subjects)[gaps].sum() > subjects[-1] / 2:
            return all_candidates(groups)  # the criterion is flat, so finer candidates would rule out no more
        inside = [
            _within(group, below, gaps, marks)
            for group, below in zip(groups, candidates.below[0], strict=True)
        ]
        candidates = candidates.merged(candidates_at(groups, np.concatenate(inside)))
        marks *= 3
    return candidates


def _mixed_gaps(candidates: Candidates) -> Flags:
    """Those with several values and several stages. In no other can a linear criterion peak."""
    several_values = candidates.right[0, :-1] < candidates.left[0, 1:]
    return several_values & (np.count_nonzero(np.diff(candidates.below[0], axis=-1), axis=0) > 1)


def _within(group: Floats, below: Integers, gaps: Flags, most: int) -> Floats:
    """Evenly ranked values from the gaps: all of them, once there are no more than `most`."""
    ends = np.cumsum(np.diff(below)[gaps])
    ranks = np.arange(0, ends[-1], ends[-1] // most + 1)
    gap = np.searchsorted(ends, ranks, side="right")
    return group[below[1:][gaps][gap] - (ends[gap] - ranks)]
