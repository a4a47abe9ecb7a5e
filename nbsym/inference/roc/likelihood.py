"""Stratum-specific likelihood ratios and post-test probabilities.

Call one stratum the positive result and pool the rest: its likelihood ratio is then that table's positive
one, and the probability of disease after it is the positive predictive value.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.setting import Setting
from nbsym.inference.roc.markers import Marker, SubjectMarker
from nbsym.inference.roc.points import RocPoints
from nbsym.inference.series import TableSeries
from nbsym.rules.grouping import classify

_NAMES = ("gplr", "ppv")


@dataclass(frozen=True)
class Stratum:
    label: str
    disease_free: float
    diseased: float
    likelihood_ratio: float
    likelihood_ratio_interval: tuple[float, float]
    post_test_probability: float
    post_test_probability_interval: tuple[float, float]


def _each_against_the_rest(cuts: RocPoints) -> Floats:
    return np.stack([cuts.sizes - cuts.strata, cuts.strata], axis=1)


def after_test(cuts: RocPoints, setting: Setting) -> Floats:
    """The likelihood ratio, which is the slope of the ROC curve, and the post-test probability of each stratum."""
    return setting.stacked(_each_against_the_rest(cuts) / cuts.sizes, _NAMES)


def _in_stratum(marker: SubjectMarker, cuts: Floats, stratum: int) -> Integers:
    values = marker.sorted.values
    results = classify(values, cuts[stratum : stratum + 2], marker.higher, marker.at_cut)
    return np.where(np.isnan(values), -1, results == 1)


def _intervals(marker: Marker, cuts: RocPoints, setting: Setting) -> Floats:
    totals = _each_against_the_rest(cuts)
    possible = np.ones(totals.shape[:2], bool)
    if isinstance(marker, SubjectMarker):
        series = TableSeries(totals, possible, marker.cohort, partial(_in_stratum, marker, cuts.values))
        return series.intervals(setting, _NAMES)
    if marker.n is None:
        return np.full((len(_NAMES), len(totals), 2), np.nan)
    return TableSeries(totals, possible).intervals(setting, _NAMES)


def _labels(marker: Marker, cuts: RocPoints, *, given: bool) -> list[str]:
    if cuts is marker.ratings and isinstance(marker, SubjectMarker) and marker.levels is None:
        values = np.unique(np.concatenate(marker.sorted.groups))
        return [f"{value:.15g}" for value in values[:: 1 if marker.higher else -1]]
    bounds = cuts.values.tolist()
    if not given and marker.levels is None:
        bounds = list(map(marker.rounded, bounds))
    return [marker.span(start, end) for start, end in pairwise(bounds)]


def likelihood_ratios(marker: Marker, cuts: RocPoints, setting: Setting, *, given: bool) -> list[Stratum]:
    """Cuts that were `given` are not rounded in the labels."""
    held = np.diff(marker.counts_at(cuts.values)[:, 0], axis=0).tolist()
    ratios, probabilities = after_test(cuts, setting).tolist()
    ratio_ends, probability_ends = _intervals(marker, cuts, setting).tolist()
    return [
        Stratum(
            label,
            disease_free=held[at][0],
            diseased=held[at][1],
            likelihood_ratio=ratios[at],
            likelihood_ratio_interval=tuple(ratio_ends[at]),
            post_test_probability=probabilities[at],
            post_test_probability_interval=tuple(probability_ends[at]),
        )
        for at, label in enumerate(_labels(marker, cuts, given=given))
    ]
