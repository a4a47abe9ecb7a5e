"""The one optimiser: the exact best ordered cuts, where each cut adds a gain of its own, for many problems at once.

| Array | Shape | Holds |
|---|---|---|
| `cdfs` | (problems, k, candidates) | each stage's share below each candidate; the first is 0, and the last is 1 |
| `shares` | the same | its share on the healthy side instead, with the candidates running from that end |
| `steps` | ([problems,] cuts, k) | what a cut gains for each share |
| `gains` | (problems, cuts, candidates) | `steps @ shares` |
| `placed` | (problems, cuts) | the candidate of each cut, counted from the healthy end |
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers

_ROUNDING = 16 * np.finfo(np.float64).eps


@dataclass(frozen=True)
class Choice:
    positions: Integers  # (problems, cuts): each cut's candidate in `cdfs`, in stage order
    higher: Flags  # whether higher values mean a later stage
    search: str = "exact"  # or "exhaustive", or "local", which may have missed better cuts

    @classmethod
    def of(cls, placed: Integers, higher: Flags, cdfs: Floats, search: str = "exact") -> "Choice":
        return cls(recounted(placed, higher, cdfs), higher, search)


def recounted(places: Integers, higher: Flags, cdfs: Floats) -> Integers:
    """From `placed` to positions in `cdfs`, or back."""
    return np.where(higher[:, None], places, cdfs.shape[-1] - 1 - places)


def directions_in(direction: str) -> list[bool]:
    """The values of `higher` that the direction allows."""
    return [True, False] if direction == "auto" else [direction == "higher"]


def shares_of(cdfs: Floats, higher: bool) -> Floats:
    return cdfs if higher else 1 - cdfs[..., ::-1]


def reversed_gains(gains: Floats, steps: Floats) -> Floats:
    """Those of the direction lower, from those of the direction higher."""
    return steps.sum(axis=-1, keepdims=True) - gains[..., ::-1]


def gains_of(steps: Floats, cdfs: Floats, higher: Flags) -> Floats:
    """In each problem's own direction."""
    rising = steps @ cdfs
    if higher.all():
        return rising
    gains = reversed_gains(rising, steps)
    gains[higher] = rising[higher]
    return gains


def tolerance(steps: Floats) -> Floats:
    """The difference in the total gain, for each problem, below which two placements are tied."""
    return _ROUNDING * np.abs(steps).sum(axis=(-2, -1)).reshape(-1)


def ordered_maximum(gains: Floats, slack: Floats) -> tuple[Integers, Floats]:
    """The best placement and its total. Of those within `slack` of it, the one nearest the healthy end."""
    slack = np.broadcast_to(slack, len(gains))
    highest = gains.max(axis=2)
    placed = np.argmax(gains >= (highest - slack[:, None])[..., None], axis=2)
    total = highest.sum(axis=1)
    # Each cut's own best place is several times quicker to find, and those are usually in order already.
    if (crossed := (placed[:, 1:] < placed[:, :-1]).any(axis=1)).any():
        placed[crossed], total[crossed] = _by_running_maximum(gains[crossed], slack[crossed])
    return placed, total


def _by_running_maximum(gains: Floats, slack: Floats) -> tuple[Integers, Floats]:
    placed: list[Integers] = []
    totals = _with_later_cuts(gains)
    for total in np.split(totals, totals.shape[1], axis=1):
        allowed = (bounded(total, placed[-1], after=True) if placed else total)[:, 0]
        placed.append(np.argmax(allowed >= (allowed.max(axis=1) - slack)[:, None], axis=1))
    return np.stack(placed, axis=1), totals[:, 0].max(axis=1)


def _with_later_cuts(gains: Floats) -> Floats:
    """For each cut and candidate, its gain plus the best that the later cuts can add."""
    totals = gains.copy()
    for cut in reversed(range(gains.shape[1] - 1)):
        totals[:, cut] += np.maximum.accumulate(totals[:, cut + 1, ::-1], axis=1)[:, ::-1]
    return totals


def best_through(gains: Floats) -> Floats:
    """For each cut and candidate, the best total of any ordered placement that puts the cut there."""
    through, earlier = _with_later_cuts(gains), np.zeros(())
    for cut in range(1, gains.shape[1]):
        earlier = np.maximum.accumulate(earlier + gains[:, cut - 1], axis=1)
        through[:, cut] += earlier
    return through


def bounded(gains: Floats, limit: Integers, *, after: bool) -> Floats:
    """The gains with every candidate ruled out that is not `after` (or else before) the limit, or at it."""
    places, limits = np.arange(gains.shape[-1], dtype=np.int32), limit.astype(np.int32)[:, None, None]
    return np.where(places >= limits if after else places <= limits, gains, -np.inf)


def with_free_cuts(
    settled: Integers, decided: Sequence[int], steps: Floats, cdfs: Floats, higher: Flags
) -> Integers:
    """A placement of all the cuts: the `decided` ones where they were `settled`, and the others by their steps."""
    count = steps.shape[-2]
    placed = np.empty((len(cdfs), count), dtype=np.intp)
    placed[:, decided] = settled
    for before, beyond in pairwise([-1, *decided, count]):
        if beyond == before + 1:
            continue
        run = slice(before + 1, beyond)
        gains = gains_of(steps[..., run, :], cdfs, higher)
        if before >= 0:
            gains = bounded(gains, placed[:, before], after=True)
        if beyond < count:
            gains = bounded(gains, placed[:, beyond], after=False)
        placed[:, run], _ = ordered_maximum(gains, tolerance(steps[..., run, :]))
    return placed


def promising_gaps(
    cdfs: Floats, steps: Floats, directions: Sequence[bool], limit: int | None = None, after: bool = True
) -> Flags:
    """For one problem, the gaps between candidates in which a cut might do as well as the best candidates do.

    The cuts must lie `after`, or else before, the candidate `limit`.
    """
    rising, most_within = steps @ cdfs, np.maximum(steps, 0) @ np.diff(cdfs, axis=-1)
    slack, reached, ceilings = tolerance(steps), -np.inf, {}
    for higher in directions:
        gains = rising if higher else reversed_gains(rising, steps)
        ceiling = gains[..., :-1] + most_within[..., :: 1 if higher else -1]
        if limit is not None:
            place = np.array([limit if higher else most_within.shape[-1] - limit])
            gains, ceiling = bounded(gains, place, after=after), bounded(ceiling, place, after=after)
        reached, ceilings[higher] = max(reached, ordered_maximum(gains, slack)[1][0]), ceiling
    promising = np.zeros(most_within.shape[-1], dtype=bool)
    for higher, ceiling in ceilings.items():
        if ceiling.max(axis=2).sum() >= reached - 2 * slack:  # or else not even cuts in any order could
            possible = best_through(ceiling)[0].max(axis=0)
            promising |= possible[:: 1 if higher else -1] >= reached - 2 * slack
    return promising
