"""A marker that is known only by its table of strata."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np

from nbsym.data.arrays import Floats, Groups, Integers
from nbsym.data.setting import Setting
from nbsym.inference.assessment import Assessment, assess_table
from nbsym.inference.decision_curves import Decisions
from nbsym.inference.placements import volume_from, weighted_placements
from nbsym.inference.resampling import Plan
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.points import RocPoints, after_test
from nbsym.inference.series import TableSeries
from nbsym.rules.probabilities import least_risk
from nbsym.rules.rule import Fit
from nbsym.rules.search.candidates import Candidates
from nbsym.rules.search.empirical import fit_among
from nbsym.rules.search.linear import YOUDEN, LinearCriterion
from nbsym.rules.search.options import Search


@dataclass(frozen=True, eq=False)
class TableMarker(Marker):
    """A stratum's value is its row, so cuts lie midway between row numbers."""

    table: Floats  # (strata, 2) from the lowest results to the highest, with no empty row
    holds_counts: bool
    empty: Sequence[str] = ()  # the strata that were left out
    notes: Sequence[str] = ()  # the reader's

    @property
    def n(self) -> Integers | None:
        return self.table.sum(axis=0).astype(np.int64) if self.holds_counts else None

    @property
    def arrays(self) -> Groups:
        return list(self.table.T)

    @cached_property
    def area(self) -> tuple[float, float, float]:
        columns = self.table.T[:: 1 if self.higher else -1]
        placements = weighted_placements(
            [np.arange(len(self.table), dtype=np.float64)] * 2,
            [column / column.sum() for column in columns],
            [round(column.sum()) for column in columns],  # 1 for rates, which leaves the variance undefined
        )
        return *volume_from(placements), inf

    def every_cut(self) -> RocPoints:
        return RocPoints.along(self._candidates(), self.higher, self.at_cut)

    def counts_at(self, cuts: Floats) -> Floats | Integers:
        totals = self.at(cuts).totals
        return totals.astype(np.int64) if self.holds_counts else totals

    def at(self, cuts: Floats) -> RocPoints:
        sign = 1 if self.higher else -1
        return self.outline.take(np.searchsorted(sign * self.outline.values, sign * cuts))

    def fit(self, criterion: str, setting: Setting) -> Fit:
        search = Search(
            YOUDEN if criterion == "youden" else LinearCriterion(setting.utility), direction=self.direction
        )
        return fit_among(self._candidates(), search, setting.rho)[0]

    def assess(self, criterion: str, setting: Setting, plan: Plan) -> Assessment:
        fit = self.fit(criterion, setting)
        return assess_table(fit.tau, fit.counts * self.holds_counts, setting)

    def decisions(self, setting: Setting, thresholds: Floats) -> Decisions:
        """A stratum's risk is its post-test probability on the hull."""
        cuts = self.hull.take(np.searchsorted(after_test(self.hull, setting)[1], least_risk(thresholds)))
        possible = cuts.totals.any(axis=2) | np.isfinite(cuts.values)[:, None]
        return Decisions(thresholds, TableSeries(cuts.totals, possible), setting, self.holds_counts)

    def _candidates(self) -> Candidates:
        below = np.cumsum(np.vstack([[0, 0], self.table]), axis=0).T
        rows = np.concatenate([[np.nan], np.arange(len(self.table)), [np.nan]])
        return Candidates(below[None], rows[None, :-1], rows[None, 1:])
