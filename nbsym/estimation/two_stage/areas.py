"""The area under the curve, and DeLong's comparisons of two areas."""

from dataclasses import dataclass
from math import erfc, sqrt
from typing import NamedTuple

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.sorting import values_of_stage
from nbsym.estimation.two_stage.delta import LEVEL, Z
from nbsym.inference.volume import placements


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class AreaDifference:
    """The first area less the second. A paired comparison uses the subjects who have both markers."""

    paired: bool
    areas: tuple[float, float]
    n: tuple[int, int]  # subjects behind each area
    difference: float
    standard_error: float
    interval: Interval
    statistic: float
    p_value: float  # two-sided


def symmetric_interval(value: float, margin: float, bounds: tuple[float, float]) -> Interval:
    return Interval(*np.clip([value - margin, value + margin], *bounds).tolist())


def _subjects_placements(values: Floats, codes: Integers, higher: bool) -> list[Floats]:
    """For each control and each case, by row, the share of the other group that it is in order with."""
    groups = [values_of_stage(values, codes, stage) for stage in (0, 1)]
    orders = [np.argsort(group) for group in groups]
    turn = slice(None, None, 1 if higher else -1)
    found = placements([group[order] for group, order in zip(groups, orders, strict=True)][turn])[turn]
    for group, order, stage in zip(groups, orders, found, strict=True):
        group[order] = np.repeat(stage.volumes, np.rint(stage.shares * stage.size).astype(np.int64))
    return groups


def _statistic(difference: float, error: float) -> float:
    if error == 0:
        return float(np.copysign(np.inf, difference)) if difference else 0.0
    return difference / error


def paired_difference(
    values: tuple[Floats, Floats], higher: tuple[bool, bool], codes: Integers
) -> AreaDifference:
    """`codes` is negative for each subject who lacks either marker."""
    first, second = (
        _subjects_placements(marker, codes, rises) for marker, rises in zip(values, higher, strict=True)
    )
    changes = [one - other for one, other in zip(first, second, strict=True)]
    error = sqrt(sum(float(change.var()) / (len(change) - 1 or np.nan) for change in changes))
    areas = float(first[1].mean()), float(second[1].mean())
    difference, subjects = areas[0] - areas[1], sum(map(len, changes))
    statistic = _statistic(difference, error)
    interval = symmetric_interval(difference, Z * error, (-1, 1))
    p_value = erfc(abs(statistic) / sqrt(2))
    return AreaDifference(
        paired=True,
        areas=areas,
        n=(subjects, subjects),
        difference=difference,
        standard_error=error,
        interval=interval,
        statistic=statistic,
        p_value=p_value,
    )


def unpaired_difference(
    areas: tuple[float, float], errors: tuple[float, float], sizes: tuple[int, int]
) -> AreaDifference:
    """With Student's t on Welch's degrees of freedom."""
    from scipy.special import stdtr, stdtrit

    difference, error = areas[0] - areas[1], float(np.hypot(*errors))
    spread = sum(part**4 / (size - 1) for part, size in zip(errors, sizes, strict=True))
    freedom = error**4 / spread if spread else sum(sizes) - 2
    statistic = _statistic(difference, error)
    interval = symmetric_interval(difference, float(stdtrit(freedom, (1 + LEVEL) / 2)) * error, (-1, 1))
    p_value = float(2 * stdtr(freedom, -abs(statistic)))
    return AreaDifference(
        paired=False,
        areas=areas,
        n=sizes,
        difference=difference,
        standard_error=error,
        interval=interval,
        statistic=statistic,
        p_value=p_value,
    )
