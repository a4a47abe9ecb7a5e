"""DeLong's comparisons of two areas under the curve, with the symmetric intervals that pROC gives."""

from dataclasses import dataclass, replace
from math import comb, erfc, hypot, inf, nan, sqrt

import numpy as np

from nbsym.data.arrays import Integers
from nbsym.data.design import Design
from nbsym.data.sorting import Sorted
from nbsym.data.spelling import quoted
from nbsym.errors import InputError
from nbsym.inference.roc.markers import Interval, Marker
from nbsym.inference.roc.pairing import Pairing
from nbsym.inference.roc.subject_marker import SubjectMarker
from nbsym.inference.sampling import (
    cluster_totals,
    critical_value,
    degrees_of_freedom,
    variance_between,
    variance_of_total,
)
from nbsym.inference.volume import subject_influences

_EXACT_P_MATTERS_UP_TO = 200  # subjects


@dataclass(frozen=True)
class AreaDifference:
    """The first area less the second. A paired comparison uses the subjects who have both markers.

    The interval and p are NaN where the subjects are too few for a large-sample test.
    """

    paired: bool
    areas: tuple[float, float]
    n: tuple[int, int]  # subjects behind each area
    difference: float
    standard_error: float
    interval: Interval
    statistic: float
    p_value: float  # two-sided

    @property
    def larger(self) -> int | None:
        """Which area the interval shows to be the larger, if either."""
        return 0 if self.interval.low > 0 else 1 if self.interval.high < 0 else None


def compare_areas(first: Marker, second: Marker, pairing: Pairing | None, level: float) -> AreaDifference:
    """It is refused where the verdict would reflect no more than a direction that was left to its default."""
    markers = [first, second]
    found = _compared(first, second, pairing, level)
    for at, marker in enumerate(markers):
        if marker.direction_given or not marker.area[0] < 0.5:
            continue
        turned = [replace(one, higher=not one.higher) if one is marker else one for one in markers]
        falls = marker.area_precision(level)[1].high < 0.5
        if falls or _compared(turned[0], turned[1], pairing, level).larger != found.larger:
            raise InputError(
                f"{quoted(marker.name)} is not compared with {quoted(markers[1 - at].name)}: its area is "
                f"{marker.area[0]:.2f}, so it may fall with disease. Give the direction; auto takes each marker's own."
            )
    return found


def _compared(first: Marker, second: Marker, pairing: Pairing | None, level: float) -> AreaDifference:
    if pairing is None:
        areas, (error, freedom) = (first.area[0], second.area[0]), _apart(first, second)
        sizes = [np.ones(2, np.int64) if one.n is None else one.n for one in (first, second)]
    else:
        (areas, error, freedom), sizes = _paired(first, second, pairing), [pairing.sizes] * 2
    difference = areas[0] - areas[1]
    statistic = difference / error if error > 1e-12 or np.isnan(error) else nan if difference else 0.0
    p_value = _two_sided_p(statistic, freedom)
    if p_value < _least_exact_p(sizes[:1] if pairing else sizes):
        statistic = p_value = nan
    margin = nan if np.isnan(p_value) else critical_value(level, freedom) * error
    return AreaDifference(
        paired=pairing is not None,
        areas=areas,
        n=(int(sizes[0].sum()), int(sizes[1].sum())),
        difference=difference,
        standard_error=error,
        interval=Interval.around(difference, margin, -1),
        statistic=statistic,
        p_value=p_value,
    )


def _paired(first: Marker, second: Marker, pairing: Pairing) -> tuple[tuple[float, float], float, float]:
    cohort = pairing.cohort
    (one, first_moves), (other, second_moves) = (
        subject_influences(Sorted(values, cohort.codes, 2), cohort, marker.direction)
        for marker, values in zip((first, second), pairing.values, strict=True)
    )
    moves = first_moves - second_moves
    if cohort.design is None:
        moves *= np.sqrt(pairing.sizes / np.where(pairing.sizes > 1, pairing.sizes - 1, nan))[cohort.codes]
    design = cohort.design and cohort.design.subset(~np.isnan(pairing.values[0]))
    return (one, other), sqrt(variance_of_total(moves[None], cohort)[0]), degrees_of_freedom(design)


def _apart(first: Marker, second: Marker) -> tuple[float, float]:
    """The standard error and its degrees of freedom: Welch's, unless both are domains of one design."""
    if isinstance(first, SubjectMarker) and isinstance(second, SubjectMarker):
        one, other = first.cohort.design, second.cohort.design
        if one and other and one.strata is other.strata:
            return _between_domains((first, one), (second, other)), degrees_of_freedom(one, other)
    errors = [marker.area[1] for marker in (first, second)]
    freedoms = [min(one.area[2], inf if one.n is None else one.n.sum() - 1) for one in (first, second)]
    spread = sum(error**4 / freedom for error, freedom in zip(errors, freedoms, strict=True))
    error = hypot(*errors)
    return error, error**4 / spread if spread else inf


def _between_domains(*domains: tuple[SubjectMarker, Design]) -> float:
    one, other = (
        cluster_totals(subject_influences(marker.sorted, marker.cohort, marker.direction)[1][None], design)
        for marker, design in domains
    )
    return sqrt(variance_between(one - other, domains[0][1])[0])


def _two_sided_p(statistic: float, freedom: float) -> float:
    if freedom == inf:
        return erfc(abs(statistic) / sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(statistic)))


def _least_exact_p(samples: list[Integers]) -> float:
    """No test that shuffles the stages among so few subjects could give less."""
    if sum(sizes.sum() for sizes in samples) > _EXACT_P_MATTERS_UP_TO:
        return 0.0
    return 2 / float(np.prod([float(comb(int(sizes.sum()), int(sizes[0]))) for sizes in samples]))
