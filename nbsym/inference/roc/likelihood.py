"""Stratum-specific likelihood ratios and post-test probabilities.

Call one stratum the positive result and pool the rest: its likelihood ratio is then that table's positive
one, and the probability of disease after it is the positive predictive value.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nbsym.data.setting import Setting
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.points import AFTER_TEST, RocPoints, after_test


@dataclass(frozen=True)
class Stratum:
    label: str
    disease_free: float
    diseased: float
    likelihood_ratio: float
    likelihood_ratio_interval: tuple[float, float]
    post_test_probability: float
    post_test_probability_interval: tuple[float, float]


def likelihood_ratios(
    marker: Marker, cuts: RocPoints, labels: Sequence[str], setting: Setting
) -> list[Stratum]:
    held = np.diff(marker.counts_at(cuts.values)[:, 0], axis=0).tolist()
    ratios, probabilities = after_test(cuts, setting).tolist()
    ends = np.full((len(AFTER_TEST), len(labels), 2), np.nan)
    if marker.n is not None:
        ends = marker.strata_tables(cuts).intervals(setting, AFTER_TEST)
    ratio_ends, probability_ends = ends.tolist()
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
        for at, label in enumerate(labels)
    ]
