"""A criterion that is a sum of g[b, d] tau[b, d], as expected utility and Youden's index are.

With cuts c_j that sum is a constant plus, for each cut, the sum over stages of (g[j, d] - g[j+1, d]) F_d(c_j).
Those differences are the criterion's `steps`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.rules.search.optimiser import (
    Choice,
    gains_of,
    ordered_maximum,
    reversed_gains,
    tolerance,
    with_free_cuts,
)


@dataclass(frozen=True)
class LinearCriterion:
    utility: Floats | None = None  # None stands for Youden's index
    peaks_at_corners: ClassVar[bool] = True

    def steps(self, rho: Floats) -> tuple[Floats, slice]:
        """The steps (..., cuts, k), and the run of cuts that the criterion itself decides.

        A matrix that treats all results on each side of one row alike, as a single r does, is indifferent to
        the other cuts. Those are free, and Youden's index places them.
        """
        stages = rho.shape[-1]
        youden = np.broadcast_to(youden_steps(stages), (*rho.shape[:-1], stages - 1, stages))
        if self.utility is None:
            return youden, slice(0, stages - 1)
        differences = -np.diff(self.utility, axis=0)
        steps = differences * rho[..., None, :]
        if steps.shape != youden.shape:
            return steps, slice(0, len(differences))
        valued = np.flatnonzero(differences.any(axis=1)).tolist() or [0]
        decided, mixed = slice(valued[0], valued[-1] + 1), youden.copy()
        mixed[..., decided, :] = steps[..., decided, :]
        return mixed, decided

    def choose(self, cdfs: Floats, rho: Floats, direction: str, most_placements: int = 0) -> Choice:
        """Exactly, whatever the number of placements. Of tied optima, the one nearest the healthy end."""
        steps, decided = self.steps(rho)
        own = steps[..., decided, :]
        if direction == "auto":
            lead, rising, falling = _in_both_directions(own, cdfs)
            if (tied := lead == 0).any():
                lead[tied] = _in_both_directions(youden_steps(cdfs.shape[1]), cdfs[tied])[0]
            higher = lead >= 0
            settled = np.where(higher[:, None], rising, falling)
        else:
            higher = np.full(len(cdfs), direction == "higher")
            settled, _ = ordered_maximum(gains_of(own, cdfs, higher), tolerance(own))
        placed = with_free_cuts(settled, range(decided.start, decided.stop), steps, cdfs, higher)
        return Choice.of(placed, higher, cdfs)


YOUDEN = LinearCriterion()


def youden_steps(stages: int) -> Floats:
    return -np.diff(np.eye(stages), axis=0)


def free_runs(decided: slice, count: int) -> Iterator[tuple[slice, int, bool]]:
    """Each run of free cuts, the decided cut that it must not pass, and whether it comes after that one."""
    if decided.start:
        yield slice(0, decided.start), decided.start, False
    if decided.stop < count:
        yield slice(decided.stop, count), decided.stop - 1, True


def _in_both_directions(steps: Floats, cdfs: Floats) -> tuple[Floats, Integers, Integers]:
    """By how much the direction higher leads, which is 0 for a tie, and the best placement in each."""
    gains, slack = steps @ cdfs, tolerance(steps)
    rising, rising_total = ordered_maximum(gains, slack)
    falling, falling_total = ordered_maximum(reversed_gains(gains, steps), slack)
    lead = rising_total - falling_total
    return np.where(np.abs(lead) <= slack, 0, lead), rising, falling
