"""A series of cuts with their 2 x 2 tables: points of an ROC curve."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.setting import Setting
from nbsym.rules.grouping import cut_between, ties_go_low
from nbsym.rules.search.candidates import Candidates

# Of a stratum against the rest: its likelihood ratio, which is the curve's slope, and its post-test probability.
AFTER_TEST = ("gplr", "ppv")
_ROUNDING = 4 * np.finfo(np.float64).eps


@dataclass(frozen=True)
class RocPoints:
    """In order from the healthy end, where everyone is positive."""

    values: Floats  # the cuts
    negatives: Floats  # (cuts, 2): the weight of the disease-free and of the diseased who test negative
    sizes: Floats

    @classmethod
    def along(cls, candidates: Candidates, higher: bool, at_cut: str) -> Self:
        values = cut_between(candidates.left[0], candidates.right[0], ties_go_low(np.array(higher), at_cut))
        below = (candidates.below if candidates.weight_below is None else candidates.weight_below)[
            0
        ].T.astype(np.float64)
        sizes = below[-1]
        return cls(values, below, sizes) if higher else cls(values[::-1], sizes - below[::-1], sizes)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, chosen: Integers | Flags | list[int]) -> Self:
        return replace(self, values=self.values[chosen], negatives=self.negatives[chosen])

    @property
    def totals(self) -> Floats:
        """(cuts, 2, 2): rows are results and columns are true stages."""
        return np.stack([self.negatives, self.sizes - self.negatives], axis=1)

    @property
    def tau(self) -> Floats:
        return self.totals / self.sizes

    @property
    def coordinates(self) -> tuple[Floats, Floats]:
        """The false-positive and true-positive rates."""
        false, true = 1 - (self.negatives / self.sizes).T
        return false, true

    @property
    def corner_distances(self) -> Floats:
        false, true = self.coordinates
        return np.hypot(false, 1 - true)

    @property
    def strata(self) -> Floats:
        """(cuts - 1, 2): the subjects between neighbouring cuts."""
        return np.diff(self.negatives, axis=0)

    @property
    def against_the_rest(self) -> Floats:
        """(cuts - 1, 2, 2): for each stratum, the table in which it alone is positive."""
        return np.stack([self.sizes - self.strata, self.strata], axis=1)

    def hull(self) -> Self:
        """The corners of the convex hull: strata are pooled until their likelihood ratios rise strictly."""
        kept = self
        while True:
            healthy, diseased = kept.strata.T
            rises = diseased[1:] * healthy[:-1] > diseased[:-1] * healthy[1:] * (1 + _ROUNDING)
            if rises.all():
                return kept
            kept = kept.take(np.concatenate([[True], rises, [True]]))

    def spread(self, strata: int) -> Self:
        """Cuts for at most so many strata, of about equal size when the two groups weigh the same."""
        if len(self) <= strata + 1:
            return self
        progress = (self.negatives / self.sizes).mean(axis=1)
        nearest = np.interp(np.linspace(0, 1, strata + 1), progress, np.arange(len(self)))
        return self.take(np.unique(np.rint(nearest).astype(np.int64)))


def after_test(cuts: RocPoints, setting: Setting) -> Floats:
    """AFTER_TEST for each stratum."""
    return setting.stacked(cuts.against_the_rest / cuts.sizes, AFTER_TEST)
