"""The best ordered cuts, by scoring every placement."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .samples import split_by_stage

PLACEMENTS_PER_BLOCK = 20_000


class BestCuts(NamedTuple):
    maximum: float
    tables: NDArray[np.int64]  # counts by (optimum, result, stage), lowest cuts first


def best_cuts_by_search(
    values: ArrayLike, stages: ArrayLike, gains: ArrayLike, *, tolerance: float = 1e-13
) -> BestCuts:
    """The maximum of sum(gains * tau) over all ordered cuts, and every table of counts that attains it.

    `gains` has m rows (results) and k columns (stages); higher values give later results. The m - 1 cuts may
    coincide or lie outside the data, and never part equal values. So that rounding breaks no tie, a score
    counts as optimal when it is within `tolerance` times the largest absolute gain of the maximum.
    """
    groups = split_by_stage(values, stages)
    weights = np.asarray(gains, dtype=float)
    if weights.ndim != 2 or len(weights) < 2 or weights.shape[1] != len(groups):
        raise ValueError(f"gains must have at least two rows, and a column for each of {len(groups)} stages")
    if not np.isfinite(weights).all():
        raise ValueError("gains must be finite")
    levels = np.unique(np.concatenate(groups))
    sizes = np.array([len(group) for group in groups])
    # Row i counts each stage's subjects among the i lowest levels.
    below = np.array([[np.count_nonzero(group < level) for group in groups] for level in levels] + [sizes])

    slack = tolerance * np.abs(weights).max()
    maximum = -np.inf
    contenders = []
    for edges in _placements(len(levels), len(weights) - 1):
        tables = np.diff(below[edges], axis=1)
        scores = (weights * (tables / sizes)).sum(axis=(1, 2))
        maximum = max(maximum, float(scores.max()))
        close = scores >= maximum - slack
        contenders.append((scores[close], tables[close]))
    optimal = [tables[scores >= maximum - slack] for scores, tables in contenders]
    return BestCuts(maximum, np.concatenate(optimal))


def _placements(levels: int, cuts: int) -> Iterator[NDArray[np.int64]]:
    """Blocks of rows (0, c_0, ..., levels), where c_j is the number of levels below cut j."""
    placements = combinations_with_replacement(range(levels + 1), cuts)
    while block := [(0, *placement, levels) for placement in islice(placements, PLACEMENTS_PER_BLOCK)]:
        yield np.array(block)
