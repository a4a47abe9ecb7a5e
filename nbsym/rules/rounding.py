"""Cuts that are easy to quote."""

import math
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np

from nbsym.data.arrays import Floats, Groups

_MOST_DIGITS = 17


def shortest_cut(
    cut: float, values: Iterable[float], *, equal_is_above: bool, least_digits: int = 0
) -> float:
    """The number with the fewest digits that parts `values` as `cut` does; of several, the nearest to it.

    A value equal to a cut counts as above it if `equal_is_above`, and otherwise as below it.
    """
    known = np.asarray(values, dtype=np.float64)
    known = known[~np.isnan(known)]
    is_above = known >= cut if equal_is_above else known > cut
    if not math.isfinite(cut) or is_above.all() or not is_above.any():
        return cut  # with no subject on one side, nothing says how far it may move
    below, above = known[~is_above].max(), known[is_above].min()

    def parts_alike(other: float) -> bool:
        return bool(below < other <= above if equal_is_above else below <= other < above)

    if not least_digits and parts_alike(0.0):
        return 0.0
    digits = Decimal(repr(float(cut)))
    for kept in range(max(least_digits - 1, 0), _MOST_DIGITS):
        step = Decimal(1).scaleb(digits.adjusted() - kept)
        either_side = (float(digits.quantize(step, way)) for way in (ROUND_FLOOR, ROUND_CEILING))
        if alike := list(filter(parts_alike, either_side)):
            return min(alike, key=lambda other: abs(other - cut))
    return cut


def neighbours(cut: float, groups: Groups) -> Floats:
    """The values on either side of the cut, and at it, in each sorted group."""
    places = [(np.searchsorted(group, cut), np.searchsorted(group, cut, "right")) for group in groups]
    return np.concatenate(
        [group[max(end - 1, 0) : end + 1] for group, ends in zip(groups, places, strict=True) for end in ends]
    )
