"""A marker with a value for each subject."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from nbsym.data.arrays import Floats, Groups, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.design import Design
from nbsym.data.setting import Setting
from nbsym.data.sorting import Sorted
from nbsym.inference.assessment import Assessment, assess
from nbsym.inference.decision_curves import Decisions
from nbsym.inference.resampling import FOLDS, Plan
from nbsym.inference.roc.markers import Interval, Marker
from nbsym.inference.roc.points import RocPoints
from nbsym.inference.series import TableSeries
from nbsym.inference.volume import Volume, estimate_and_error
from nbsym.rules.cuts import Cuts
from nbsym.rules.grouping import classify, negative_totals, runs_of, sizes_of
from nbsym.rules.probabilities import require_risks
from nbsym.rules.rounding import neighbours, shortest_cut
from nbsym.rules.rule import Fit
from nbsym.rules.search.candidates import Candidates, affordable_candidates, all_candidates, candidates_at

MOST_RATINGS = 12  # a marker with no more distinct values than this is its own table of strata


@dataclass(frozen=True, eq=False)
class SubjectMarker(Marker):
    cohort: Cohort  # of two stages

    @property
    def sorted(self) -> Sorted:
        return self.cohort.sorted(self.column)

    @property
    def n(self) -> Integers:
        return sizes_of(self.sorted.groups)

    @property
    def stage_sizes(self) -> Integers:
        return self.cohort.sizes

    @property
    def arrays(self) -> Groups:
        return self.sorted.groups

    @cached_property
    def area(self) -> tuple[float, float, float]:
        return estimate_and_error(self.sorted, self.cohort, self.direction)

    @property
    def design(self) -> Design | None:
        return self.cohort.design

    @property
    def looks_like_a_risk(self) -> bool:
        return self.higher and self._within_0_and_1

    @property
    def _within_0_and_1(self) -> bool:
        return self.levels is None and all(group[0] >= 0 and group[-1] <= 1 for group in self.sorted.groups)

    @property
    def can_be_cross_validated(self) -> bool:
        return bool(self.n.min() >= FOLDS)

    def area_precision(self, level: float) -> tuple[float, Interval]:
        """Under a sampling design, for which pROC has no convention, they are those of `evaluate`."""
        if self.design is None:
            return super().area_precision(level)
        volume = Volume.of(self.sorted, self.cohort, self.direction, level)
        return volume.standard_error, Interval(*volume.interval)

    def strata_tables(self, cuts: RocPoints) -> TableSeries:
        tables = super().strata_tables(cuts)
        return replace(tables, cohort=self.cohort, results_in=partial(self._in_stratum, cuts.values))

    def decisions(self, setting: Setting, thresholds: Floats) -> Decisions:
        if not self._within_0_and_1:
            require_risks(self.cohort, self.column)
        risks = self.sorted if self.higher else Sorted(1 - self.sorted.values, self.cohort.codes, 2)
        return Decisions.of(risks, self.cohort, setting, thresholds)

    def every_cut(self) -> RocPoints:
        return self._along(all_candidates(self.sorted.groups))

    def counts_at(self, cuts: Floats) -> Integers:
        return self._at(cuts, None).totals.astype(np.int64)

    def at(self, cuts: Floats) -> RocPoints:
        return self._at(cuts, self._weights)

    def fit(self, criterion: str, setting: Setting) -> Fit:
        return self._cuts(criterion).fit(self.cohort, setting)

    def assess(self, criterion: str, setting: Setting, plan: Plan) -> Assessment:
        return assess(self._cuts(criterion), self.cohort, setting, plan)

    @cached_property
    def outline(self) -> RocPoints:
        return self._along(affordable_candidates(self.sorted.groups))

    @cached_property
    def frontier(self) -> RocPoints:
        lower, upper = self.sorted.groups[:: 1 if self.higher else -1]
        passed = runs_of(np.append(np.searchsorted(lower, upper), len(lower)))[0].astype(np.int64)
        return self._along(candidates_at(self.sorted.groups, lower[passed[passed > 0] - 1]))

    @cached_property
    def ratings(self) -> RocPoints | None:
        if any(np.count_nonzero(group[1:] != group[:-1]) >= MOST_RATINGS for group in self.sorted.groups):
            return None
        cuts = self.every_cut()
        return cuts if len(cuts) <= MOST_RATINGS + 1 else None

    def rounded(self, cut: float) -> float:
        return shortest_cut(cut, neighbours(cut, self.sorted.groups), equal_is_above=self.equal_is_above)

    @cached_property
    def _weights(self) -> Groups | None:
        return self.cohort.sorted_weights(self.sorted)

    def _in_stratum(self, cuts: Floats, stratum: int) -> Integers:
        results = classify(self.sorted.values, cuts[stratum : stratum + 2], self.higher, self.at_cut)
        return np.where(np.isnan(self.sorted.values), -1, results == 1)

    def _cuts(self, criterion: str) -> Cuts:
        return Cuts(self.column, direction=self.direction, at_cut=self.at_cut, criterion=criterion)

    def _along(self, candidates: Candidates) -> RocPoints:
        return RocPoints.along(candidates.weighted(self._weights), self.higher, self.at_cut)

    def _at(self, cuts: Floats, weights: Groups | None) -> RocPoints:
        return RocPoints(cuts, *negative_totals(self.sorted.groups, weights, cuts, self.higher, self.at_cut))
