"""The one optimiser: the exact best ordered cuts among candidates, for many problems at once.

`cdfs` has shape (problems, k, candidates). Its candidates ascend, and the first and last lie outside the data.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.rules.search.linear import YOUDEN, LinearCriterion

_ROUNDING = 16 * np.finfo(np.float64).eps


@dataclass(frozen=True)
class Choice:
    positions: Integers  # (problems, cuts), in stage order
    higher: Flags  # whether higher values mean a later stage
    search: str = "exact"  # or "exhaustive", or "local", which may have missed better cuts

    @classmethod
    def of(cls, placed: Integers, higher: Flags, cdfs: Floats, search: str = "exact") -> "Choice":
        """From positions that are counted from the healthy end."""
        return cls(np.where(higher[:, None], placed, cdfs.shape[-1] - 1 - placed), higher, search)


def from_healthy_end(cdfs: Floats, higher: bool) -> Floats:
    """The share of each stage on the healthy side of each candidate, starting from that end."""
    return cdfs if higher else 1 - cdfs[..., ::-1]


def tolerance(steps: Floats) -> Floats:
    """The difference in the criterion, for each problem, below which two placements are tied."""
    return _ROUNDING * np.abs(steps).sum(axis=(-2, -1)).reshape(-1)


def best_cuts(cdfs: Floats, criterion: LinearCriterion, rho: Floats, direction: str = "auto") -> Choice:
    """Of tied optima, the one nearest the healthy end. `rho` is one prevalence, or one for each problem."""
    steps, decided = criterion.steps(rho)
    gains = steps @ cdfs
    higher, positions = _best_direction(gains[:, decided], steps[..., decided, :], direction)
    if (tied := higher < 0).any():
        youden, _ = YOUDEN.steps(np.ones(cdfs.shape[1]))
        higher[tied] = _best_direction(youden @ cdfs[tied], youden, "auto")[0] != 0
    chosen = higher.astype(bool)
    placed = np.empty(gains.shape[:2], dtype=np.intp)
    placed[:, decided] = np.where(chosen[:, None], *positions)
    for cuts, limit in free_cuts(decided, gains.shape[1]):
        free = bounded(facing(gains[:, cuts], chosen), placed[:, limit], limit < cuts.start)
        placed[:, cuts], _ = ordered_maximum(free, tolerance(steps[..., cuts, :]))
    return Choice.of(placed, chosen, cdfs)


def free_cuts(decided: slice, count: int) -> Iterator[tuple[slice, int]]:
    """Each run of cuts that the criterion leaves free, and the decided cut that it must not pass."""
    if decided.start:
        yield slice(0, decided.start), decided.start
    if decided.stop < count:
        yield slice(decided.stop, count), decided.stop - 1


def bounded(gains: Floats, limit: Integers, after: bool) -> Floats:
    """The gains with every candidate ruled out that is not `after` (or else before) the limit, or at it."""
    places, limits = np.arange(gains.shape[-1]), limit[:, None, None]
    return np.where(places >= limits if after else places <= limits, gains, -np.inf)


def facing(gains: Floats, higher: Flags) -> Floats:
    """Gains, up to a constant, with the candidates running from the healthy end."""
    if higher.all():
        return gains
    turned = -gains[..., ::-1]
    turned[higher] = gains[higher]
    return turned


def _best_direction(
    gains: Floats, steps: Floats, direction: str
) -> tuple[Integers, tuple[Integers, Integers]]:
    """1 for higher, 0 for lower and -1 for a tie; and the best positions from the healthy end under each."""
    slack = tolerance(steps)
    if direction != "auto":
        higher = np.full(len(gains), direction == "higher")
        positions, _ = ordered_maximum(facing(gains, higher), slack)
        return higher.astype(np.int8), (positions, positions)
    rising, rising_value = ordered_maximum(gains, slack)
    falling, falling_value = ordered_maximum(-gains[..., ::-1], slack)
    advantage = rising_value - (falling_value + steps.sum(axis=(-2, -1)))
    return np.where(np.abs(advantage) <= slack, -1, advantage > 0), (rising, falling)


def _with_later_cuts(gains: Floats) -> list[Floats]:
    """For each cut and position, its gain plus the best that the later cuts can add."""
    totals = [gains[:, -1]]
    for cut in reversed(range(gains.shape[1] - 1)):
        totals.append(gains[:, cut] + np.maximum.accumulate(totals[-1][:, ::-1], axis=1)[:, ::-1])
    return totals[::-1]


def ordered_maximum(gains: Floats, slack: Floats) -> tuple[Integers, Floats]:
    positions, maxima, start = [], [], None
    for total in _with_later_cuts(gains):
        if start is not None:
            total = np.where(np.arange(total.shape[1]) >= start[:, None], total, -np.inf)
        maxima.append(total.max(axis=1))
        start = np.argmax(total >= (maxima[-1] - slack)[:, None], axis=1)
        positions.append(start)
    return np.stack(positions, axis=1), maxima[0]


def best_through(gains: Floats) -> Floats:
    """For each cut and position, the best total of any ordered placement that puts the cut there."""
    through = np.stack(_with_later_cuts(gains), axis=1)
    earlier = np.zeros_like(gains[:, 0])
    for cut in range(gains.shape[1]):
        through[:, cut] += earlier
        if cut + 1 < gains.shape[1]:
            earlier = np.maximum.accumulate(earlier + gains[:, cut], axis=1)
    return through


def directions_in(direction: str) -> list[bool]:
    """The values of `higher` that the direction allows."""
    return [True, False] if direction == "auto" else [direction == "higher"]


def promising_gaps(
    cdfs: Floats, steps: Floats, sides: Sequence[bool], limit: int | None = None, after: bool = True
) -> Flags:
    """For one problem, the gaps between candidates in which a cut might do as well as the best candidates do.

    The cuts must lie `after`, or else before, the candidate `limit`.
    """
    rising, most_within = steps @ cdfs, np.maximum(steps, 0) @ np.diff(cdfs, axis=-1)
    reached, possible = [], []
    for higher in sides:
        turn = slice(None, None, 1 if higher else -1)
        gains = rising if higher else steps.sum(axis=-1, keepdims=True) - rising[..., ::-1]
        ceilings = gains[..., :-1] + most_within[..., turn]
        if limit is not None:
            place = np.array([limit if higher else most_within.shape[-1] - limit])
            gains, ceilings = bounded(gains, place, after), bounded(ceilings, place, after)
        reached.append(_with_later_cuts(gains)[0].max())
        possible.append(best_through(ceilings)[0].max(axis=0)[turn])
    return np.max(possible, axis=0) >= max(reached) - 2 * tolerance(steps)


def shortfalls(cdfs: Floats, criterion: LinearCriterion, rho: Floats, choice: Choice) -> tuple[Floats, Flags]:
    """What is lost by moving each cut to each candidate, (problems, cuts, candidates), and where that is nothing."""
    steps, decided = criterion.steps(rho)
    gains = facing(steps @ cdfs, choice.higher)
    placed = np.where(choice.higher[:, None], choice.positions, cdfs.shape[-1] - 1 - choice.positions)
    lost, tied = np.empty(gains.shape), np.empty(gains.shape, dtype=bool)
    for cuts, limit in [(decided, None), *free_cuts(decided, gains.shape[1])]:
        run = (
            gains[:, cuts] if limit is None else bounded(gains[:, cuts], placed[:, limit], limit < cuts.start)
        )
        through = best_through(run)
        through[~choice.higher] = through[~choice.higher, :, ::-1]
        lost[:, cuts] = through.max(axis=-1, keepdims=True) - through
        tied[:, cuts] = lost[:, cuts] <= tolerance(steps[..., cuts, :])[:, None, None]
    return lost, tied
