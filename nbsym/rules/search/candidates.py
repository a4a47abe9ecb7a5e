"""Candidate cuts: the places where a cut could go, with the number of each stage's subjects below each place."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nbsym.data.arrays import Flags, Floats, Groups, Integers
from nbsym.rules.grouping import cut_between, effective_size, running_totals, runs_of, sizes_of
from nbsym.rules.search.optimiser import Choice

FULL_UP_TO = 20_000  # subjects; above this the candidates start as a coarse grid
COARSE_CANDIDATES = 1024  # for each stage
_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True)
class Candidates:
    below: Integers  # (markers, k, candidates); the first candidate has no one below it and the last has everyone
    left: Floats  # (markers, candidates): the values on either side of each candidate, or NaN
    right: Floats
    weight_below: Floats | None = None  # like `below`, under sampling weights
    kish_sizes: Floats | None = None

    @property
    def effective_sizes(self) -> Floats | Integers:
        return self.below[..., -1] if self.kish_sizes is None else self.kish_sizes

    @property
    def totals_below(self) -> Floats | Integers:
        return self.below if self.weight_below is None else self.weight_below

    @cached_property
    def subjects_below(self) -> Integers:
        """(markers, candidates), in all the stages together."""
        return self.below.sum(axis=1)

    @cached_property
    def cdfs(self) -> Floats:
        return self.totals_below / self.totals_below[..., -1:]

    def tables(self, choice: Choice) -> tuple[Integers, Floats]:
        """The counts and the weighted counts, (markers, results, k), at the chosen candidates."""
        last = self.below.shape[-1] - 1
        healthy_end = np.where(choice.higher, 0, last)[:, None]
        bounds = np.hstack([healthy_end, choice.positions, last - healthy_end])[:, None]
        counts, totals = (
            np.abs(np.diff(np.take_along_axis(below, bounds, axis=2))).transpose(0, 2, 1)
            for below in (self.below, self.totals_below)
        )
        return counts, totals

    def merged(self, other: "Candidates") -> "Candidates":
        """Those of both, for one unweighted marker."""
        _, places = np.unique(np.hstack([self.subjects_below, other.subjects_below]), return_index=True)
        pairs: Any = (self.below, other.below), (self.left, other.left), (self.right, other.right)
        return Candidates(*(np.concatenate(pair, axis=-1).take(places, axis=-1) for pair in pairs))

    def cuts_at(self, positions: Integers, low: Flags) -> Floats:
        """The cuts at the positions (markers, cuts). `low` says where a value equal to a cut goes."""
        left, right = (np.take_along_axis(side, positions, axis=1) for side in (self.left, self.right))
        return cut_between(left, right, low)

    def weighted(self, weights: Groups | None) -> "Candidates":
        """Those of one marker, with a sampling weight for each of its sorted values."""
        if weights is None:
            return self
        scaled = [part / part.max() for part in weights]  # equal weights then tie exactly as counts do
        below = [totals[count] for totals, count in zip(running_totals(scaled), self.below[0], strict=True)]
        return replace(
            self, weight_below=np.array([below]), kish_sizes=np.array([[*map(effective_size, scaled)]])
        )


def candidates_at(groups: Groups, thresholds: Floats) -> Candidates:
    """One just above each threshold, and one at each end."""
    ascending = np.sort(np.append(thresholds, np.inf))
    below = np.zeros((len(groups), len(ascending) + 1), dtype=np.int64)
    for row, group in zip(below, groups, strict=True):
        row[1:] = np.searchsorted(group, ascending, side="right")
    below = below.take(runs_of(below.sum(axis=0))[1] - 1, axis=1)
    left, right = np.full((2, below.shape[1]), np.nan)
    for count, group in zip(below, groups, strict=True):
        np.fmax(left, np.where(count > 0, group.take(count - 1, mode="clip"), np.nan), out=left)
        np.fmin(right, np.where(count < len(group), group.take(count, mode="clip"), np.nan), out=right)
    return Candidates(below[None], left[None], right[None])


def all_candidates(groups: Groups) -> Candidates:
    """One between every two distinct values."""
    values, ends, stages = _pooled(groups)
    below = np.zeros((len(groups), len(ends) + 1), dtype=np.int64)
    for stage, row in enumerate(below):
        row[1:] = np.cumsum(stages == stage, dtype=np.int32)[ends - 1]
    sides = np.pad(values, 1, constant_values=np.nan)[None]
    return Candidates(below[None], sides[:, :-1], sides[:, 1:])


def _pooled(groups: Groups) -> tuple[Floats, Integers, Integers]:
    """The distinct values, how many subjects lie at or below each, and the stages in rising order of value."""
    pooled = np.concatenate(groups)
    stages = np.repeat(np.arange(len(groups), dtype=np.uint8), sizes_of(groups))
    stages = stages[np.argsort(pooled, kind="stable")]  # a stable sort merges the sorted stages
    pooled.sort()
    return *runs_of(pooled), stages


def has_many_subjects(groups: Groups) -> bool:
    return bool(sizes_of(groups).sum() > FULL_UP_TO)


def _evenly_ranked(group: Floats) -> Floats:
    return group[:: -(-len(group) // COARSE_CANDIDATES)]


def coarse_candidates(groups: Groups) -> Candidates:
    return candidates_at(groups, np.concatenate([_evenly_ranked(group) for group in groups]))


@np.errstate(over="ignore")
def affordable_candidates(groups: Groups) -> Candidates:
    """All of them or, for large data, those on both sides of evenly ranked values of each stage."""
    if not has_many_subjects(groups):
        return all_candidates(groups)
    marks = np.concatenate([_evenly_ranked(group) for group in groups])
    return candidates_at(groups, np.concatenate([marks, np.nextafter(marks, -np.inf)]))


def candidates_of_many(
    values: Floats, codes: Integers, stages: int, weights: Floats | Flags | None = None
) -> Candidates:
    """All the candidates of many markers (markers, subjects) at once.

    An absent value is NaN or, given `weights`, weighs 0. A candidate repeats within tied values, and past the
    end of a marker that has fewer values than others.
    """
    present = ~np.isnan(values) if weights is None else weights.astype(bool, copy=False)
    order, ascending = _sorted_rows(values, present)
    sides = np.pad(ascending, ((0, 0), (1, 1)), constant_values=np.nan)
    left, right = sides[:, :-1], sides[:, 1:]
    members = (
        np.pad(codes.take(order), ((0, 0), (1, 0)))[:, None] == np.arange(stages, dtype=np.int8)[:, None]
    )
    members &= ~np.isnan(left)[:, None]
    running: list[Any] = [np.cumsum(members, axis=-1, dtype=np.int32)]
    if weights is not None and weights.dtype != bool:
        in_order = np.pad(_along_rows(weights, order), ((0, 0), (1, 0)))
        running.append(np.cumsum(members * in_order[:, None], axis=-1))
    if (tied := left == right).any():
        places = np.maximum.accumulate(np.where(tied, 0, np.arange(left.shape[1])), axis=1)
        left, right = (_along_rows(side, places) for side in (left, right))
        running = [_along_rows(totals, places[:, None]) for totals in running]
    return Candidates(running[0], left, right, *running[1:])


def _sorted_rows(values: Floats, present: Flags) -> tuple[Integers, Floats]:
    """The order of the values that are present in each row, and those values; NaN fills up the shorter rows.

    `np.sort` is several times as fast as `np.argsort`, so each value carries its place in its last bits.
    """
    counts = np.count_nonzero(present, axis=1)
    width, last_bits = max(counts.max(), 1), (1 << values.shape[1].bit_length()) - 1
    keys = values.clip(-_LARGEST / 2, _LARGEST / 2, out=np.empty(values.shape))
    keys.put(np.flatnonzero(~present), _LARGEST)  # quicker than a mask, which the processor cannot predict
    bits = keys.view(np.int64)
    bits &= ~last_bits
    bits |= np.arange(values.shape[1])
    keys.sort(axis=1)
    order = bits[:, :width] & last_bits
    ascending = _along_rows(values, order)
    ascending[:, counts.min() :][np.arange(counts.min(), width) >= counts[:, None]] = np.nan
    # Values that differ only in those bits may be out of order, and a stable sort is quick to mend that.
    for row in np.flatnonzero((ascending[:, 1:] < ascending[:, :-1]).any(axis=1)):
        mended = np.argsort(ascending[row], kind="stable")
        order[row], ascending[row] = order[row, mended], ascending[row, mended]
    return order, ascending


def _along_rows(array: Any, places: Integers) -> Any:
    """`np.take_along_axis` on the last axis, in a third of its time."""
    starts = np.arange(0, array.size, array.shape[-1]).reshape(*array.shape[:-1], 1)
    return array.take(places + starts)


def outside_runs(present: Flags) -> Flags:
    """Which candidates do not lie inside a run of one stage, given the stages `present` (k, gaps) between them."""
    inside_run = (present[:, 1:] | present[:, :-1]).sum(axis=0) == 1
    return np.concatenate([[True], ~inside_run, [True]])


def corners(below: Integers) -> Integers:
    """The columns of `below` at which a linear criterion can peak."""
    return below[:, outside_runs(np.diff(below, axis=1) > 0)]
