"""Stratum-specific likelihood ratios and post-test probabilities.

Call one stratum the positive result and pool the rest: its likelihood ratio is then that table's positive
one, and the probability of disease after it is the positive predictive value.
"""

from dataclasses import dataclass

import numpy as np

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting
from nbsym.estimation.two_stage.cuts import Cuts
from nbsym.estimation.two_stage.delta import Z, standard_errors
from nbsym.estimation.two_stage.markers import Marker
from nbsym.inference.tables import wald_interval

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


def _each_against_the_rest(cuts: Cuts) -> Floats:
    return np.stack([cuts.sizes - cuts.strata, cuts.strata], axis=1)


def after_test(cuts: Cuts, setting: Setting) -> tuple[Floats, Floats]:
    """The likelihood ratio, which is the slope of the ROC curve, and the post-test probability of each stratum."""
    found = setting.quantities(_each_against_the_rest(cuts) / cuts.sizes, _NAMES)
    return found["gplr"], found["ppv"]


def _intervals(counts: Floats, estimates: tuple[Floats, Floats], setting: Setting) -> Floats:
    """On the log and the logit scale, with half a subject added to each cell of a table that has an empty one."""
    padded = counts + 0.5 * (counts == 0).any(axis=(1, 2), keepdims=True)
    sizes = padded.sum(axis=1)
    tau = padded / sizes[:, None]
    centres, errors = setting.quantities(tau, _NAMES), standard_errors(tau, sizes, setting, _NAMES)
    intervals = []
    for name, estimate, error in zip(_NAMES, estimates, errors, strict=True):
        low, high = wald_interval(centres[name], error, Z, CATALOGUE[name].bounds)
        intervals.append(np.stack([np.minimum(low, estimate), np.maximum(high, estimate)], axis=1))
    return np.stack(intervals)


def likelihood_ratios(marker: Marker, cuts: Cuts, setting: Setting) -> list[Stratum]:
    counts, estimates = _each_against_the_rest(cuts), after_test(cuts, setting)
    intervals = (
        _intervals(counts, estimates, setting) if marker.counted else np.full((2, len(counts), 2), np.nan)
    )
    held = (cuts.strata.astype(np.int64) if marker.counted else cuts.strata).tolist()
    ratios, probabilities = (values.tolist() for values in estimates)
    return [
        Stratum(
            label,
            disease_free=held[at][0],
            diseased=held[at][1],
            likelihood_ratio=ratios[at],
            likelihood_ratio_interval=tuple(intervals[0, at].tolist()),
            post_test_probability=probabilities[at],
            post_test_probability_interval=tuple(intervals[1, at].tolist()),
        )
        for at, label in enumerate(marker.strata_labels(cuts))
    ]
