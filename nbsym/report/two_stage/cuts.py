"""A marker's cuts, and the strata between them, in words."""

from itertools import pairwise
from math import ceil, floor, isfinite

import numpy as np

from nbsym.data.matrices.ranges import cut_sides
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.points import RocPoints
from nbsym.inference.roc.table_marker import TableMarker


def who_is_positive(marker: Marker, cut: float) -> str:
    if not isfinite(cut):
        return marker.decision(cut)
    if marker.levels is None:
        return _between(marker, marker.rounded(cut), marker.ends[1])
    if isinstance(marker, TableMarker) and (sides := cut_sides(tuple(marker.levels))):
        return sides[floor(cut)][marker.higher]
    first = str(marker.label(cut))
    return first if first == marker.levels[-1 if marker.higher else 0] else f"{first} or {marker.direction}"


def strata_labels(marker: Marker, cuts: RocPoints, *, given: bool) -> list[str]:
    """Cuts that were `given` are not rounded."""
    bounds = cuts.values.tolist()
    if marker.levels is None and cuts is marker.ratings:
        values = np.unique(np.concatenate(marker.arrays))
        return [f"{value:.15g}" for value in values[:: 1 if marker.higher else -1]]
    if marker.levels is None and not given:
        bounds = list(map(marker.rounded, bounds))
    return [_between(marker, start, end) for start, end in pairwise(bounds)]


def _between(marker: Marker, start: float, end: float) -> str:
    low, high = sorted((start, end))
    if marker.levels is not None:
        first, last = floor(max(low, -1)) + 1, ceil(min(high, len(marker.levels))) - 1
        return " through ".join(dict.fromkeys([marker.levels[first], marker.levels[last]]))
    signs = (">=", "<") if marker.equal_is_above else (">", "<=")
    limits = [(sign, float(cut)) for sign, cut in zip(signs, (low, high), strict=True) if isfinite(cut)]
    return " and ".join(f"{sign} {cut!r}".removesuffix(".0") for sign, cut in limits) or "any value"
