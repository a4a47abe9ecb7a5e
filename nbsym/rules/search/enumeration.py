"""The best ordered cuts for a criterion with no structure: by trying them all, or else by a local search."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import product
from math import comb, isqrt

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.rules.search.formulas import in_blocks

# Takes the problems to judge, and `placed` (problems or 1, placements, cuts); gives (problems, placements).
Merits = Callable[[slice, Integers], Floats]

_MOST_SWEEPS = 20
_MOST_ON_A_GRID = 500_000  # placements, before a local search


def placement_count(candidates: int, cuts: int) -> int:
    return comb(candidates + cuts - 1, cuts)


def _ordered(candidates: int, cuts: int) -> Integers:
    """Every placement (placements, cuts) that does not fall, starting at the healthy end."""
    rows = np.arange(candidates, dtype=np.int32)[:, None]
    for _ in range(cuts - 1):
        followers = candidates - rows[:, -1]
        following = np.arange(followers.sum()) - np.repeat(np.cumsum(followers) - candidates, followers)
        rows = np.column_stack([np.repeat(rows, followers, axis=0), following.astype(np.int32)])
    return rows


def _best_of(merits_of: Merits, problems: int, placements: Integers) -> tuple[Integers, Floats]:
    """The first of each problem's best placements, and its merit."""
    best, highest = np.zeros((problems, placements.shape[-1]), np.intp), np.full(problems, -np.inf)
    for some, part in in_blocks(problems, placements.shape[1]):
        tried = placements[some if len(placements) > 1 else slice(1), part]
        merits = merits_of(some, tried)
        rows, winners = np.arange(len(merits)), merits.argmax(axis=1)
        better = merits[rows, winners] > highest[some]
        best[some][better] = tried[rows % len(tried), winners][better]
        highest[some][better] = merits[rows, winners][better]
    return best, highest


def enumerate_best(
    merits_of: Merits, problems: int, candidates: int, cuts: int, most_placements: int
) -> Integers:
    """The best placement (problems, cuts): exactly, if there are no more than `most_placements`.

    Otherwise the best on a grid, improved until no cut, or pair of neighbours, can gain.
    """
    if placement_count(candidates, cuts) <= most_placements or cuts == 1:
        return _best_of(merits_of, problems, _ordered(candidates, cuts)[None])[0]
    budget = min(most_placements, _MOST_ON_A_GRID)
    marks = max(bisect_right(range(candidates), budget, key=partial(placement_count, cuts=cuts)) - 1, 2)
    grid = np.linspace(0, candidates - 1, marks).round().astype(np.int32)
    best, highest = _best_of(merits_of, problems, grid[_ordered(marks, cuts)][None])
    line = np.arange(0, candidates, -(-candidates * cuts // budget))[:, None]
    boxes = _shrinking_boxes(-(-candidates // marks), max(isqrt(budget // (64 * cuts)), 2))
    moves = [(cut, line) for cut in range(cuts)] + [(cut, box) for box in boxes for cut in range(cuts - 1)]
    for _ in range(_MOST_SWEEPS):
        before = highest
        for first, offsets in moves:
            places = offsets if offsets is line else best[:, None, first : first + 2] + offsets
            found, merits = _best_of(merits_of, problems, _moved(best, first, places.clip(0, candidates - 1)))
            best, highest = np.where((merits > highest)[:, None], found, best), np.maximum(merits, highest)
        if (highest == before).all():
            break
    return best


def _shrinking_boxes(spacing: int, reach: int) -> list[Integers]:
    """Offsets for two neighbouring cuts, `reach` strides each way: across the grid's spacing, and then ever finer."""
    strides = [-(-spacing // reach)]
    while strides[-1] > 1:
        strides.append(max(strides[-1] // reach, 1))
    box = np.array(list(product(range(-reach, reach + 1), repeat=2)))
    return [box * stride for stride in strides]


def _moved(best: Integers, first: int, places: Integers) -> Integers:
    """With the cuts from `first` at each row of `places`. They push any other that is in their way."""
    moved = np.empty((best.shape[1], len(best), places.shape[-2]), dtype=np.int32)
    for cut in range(len(moved)):
        moved[cut] = places[..., cut - first] if 0 <= cut - first < places.shape[-1] else best[:, cut, None]
    np.minimum(moved[:first], moved[first], out=moved[:first])
    for cut in range(first + 1, len(moved)):
        np.maximum(moved[cut], moved[cut - 1], out=moved[cut])
    return moved.transpose(1, 2, 0)
