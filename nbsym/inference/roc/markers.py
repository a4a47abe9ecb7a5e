"""One test's results in the disease-free and the diseased, from a cohort or from a table of strata."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from math import ceil, floor, inf

import numpy as np

from nbsym.data.arrays import Floats, Groups, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.data.sorting import Sorted
from nbsym.inference.assessment import Assessment, assess, assess_table
from nbsym.inference.resampling import Plan
from nbsym.inference.roc.points import RocPoints
from nbsym.inference.volume import estimate_and_error, volume_from, weighted_placements
from nbsym.rules.cuts import Cuts
from nbsym.rules.grouping import negative_totals, runs_of, sizes_of, ties_go_low
from nbsym.rules.rounding import neighbours, shortest_cut
from nbsym.rules.rule import Fit
from nbsym.rules.search.candidates import Candidates, affordable_candidates, all_candidates, candidates_at
from nbsym.rules.search.empirical import fit_among
from nbsym.rules.search.linear import YOUDEN, LinearCriterion
from nbsym.rules.search.options import Search

TREAT_EVERYONE, TREAT_NO_ONE, TEST = "treat everyone", "treat no one", "test"
MOST_RATINGS = 12  # a marker with no more distinct values than this is its own table of strata


@dataclass(frozen=True, eq=False)
class Marker(ABC):
    name: str
    stages: list[str]
    _: KW_ONLY
    higher: bool = True
    direction_given: bool = False
    at_cut: str = "milder"
    levels: Sequence[str] | None = (
        None  # the labels of the values 0, 1, 2..., for results that are not numbers
    )
    sides: Sequence[tuple[str, str]] | None = None  # below and above each cut between levels: "< 20", ">= 20"

    @property
    @abstractmethod
    def n(self) -> Integers | None:
        """The disease-free and the diseased who have a result; None for a table of rates."""

    @property
    @abstractmethod
    def arrays(self) -> Groups:
        """The data of the disease-free, and of the diseased."""

    @property
    @abstractmethod
    def area(self) -> tuple[float, float, float]:
        """The area under the curve, its standard error, and the degrees of freedom of that."""

    @abstractmethod
    def every_cut(self) -> RocPoints: ...

    @abstractmethod
    def counts_at(self, cuts: Floats) -> Floats | Integers:
        """(cuts, 2, 2): the subjects with each result, whatever they weigh."""

    @abstractmethod
    def at(self, cuts: Floats) -> RocPoints: ...

    @abstractmethod
    def fit(self, criterion: str, setting: Setting) -> Fit:
        """The best cut, by the criterion "utility" or "youden"."""

    @abstractmethod
    def assess(self, criterion: str, setting: Setting, plan: Plan) -> Assessment:
        """The best cut as `evaluate` judges it."""

    @property
    def stage_sizes(self) -> Integers | None:
        """`n`, with those who lack a result."""
        return self.n

    @property
    def missing(self) -> int:
        return 0 if self.n is None or self.stage_sizes is None else int((self.stage_sizes - self.n).sum())

    @property
    def direction(self) -> str:
        return "higher" if self.higher else "lower"

    @property
    def equal_is_above(self) -> bool:
        return not ties_go_low(np.array(self.higher), self.at_cut)

    @property
    def ends(self) -> Floats:
        """The cuts at which everyone, and no one, is positive."""
        return np.array([-inf, inf] if self.higher else [inf, -inf])

    @cached_property
    def outline(self) -> RocPoints:
        """Every cut or, for large data, enough of them to draw the curve."""
        return self.every_cut()

    @cached_property
    def frontier(self) -> RocPoints:
        """Holds both ends, and each cut that no other matches in one rate and beats in the other."""
        return self.outline

    @cached_property
    def hull(self) -> RocPoints:
        return self.frontier.hull()

    @cached_property
    def ratings(self) -> RocPoints | None:
        """The cuts between the test's own categories, if it has them."""
        return self.outline

    def decision(self, cut: float) -> str:
        return TEST if np.isfinite(cut) else TREAT_EVERYONE if cut == self.ends[0] else TREAT_NO_ONE

    def label(self, cut: float) -> float | str:
        """The cut as the user knows it: a value, or the mildest level that is positive."""
        if self.levels is None or not np.isfinite(cut):
            return float(cut)
        return self.levels[floor(cut) + 1 if self.higher else ceil(cut) - 1]

    def rule(self, cut: float) -> str:
        """Who is positive."""
        if not np.isfinite(cut):
            return self.decision(cut)
        if self.levels is None:
            return self.span(self.rounded(cut), self.ends[1])
        if self.sides:
            return self.sides[floor(cut)][self.higher]
        first = str(self.label(cut))
        return first if first == self.levels[-1 if self.higher else 0] else f"{first} or {self.direction}"

    def rounded(self, cut: float) -> float:
        """The shortest number that parts the subjects as the cut does."""
        return cut

    def span(self, start: float, end: float) -> str:
        """The results between two cuts."""
        low, high = sorted((start, end))
        if self.levels is not None:
            first, last = floor(max(low, -1)) + 1, ceil(min(high, len(self.levels))) - 1
            return " through ".join(dict.fromkeys([self.levels[first], self.levels[last]]))
        signs = (">=", "<") if self.equal_is_above else (">", "<=")
        limits = [
            (sign, float(cut)) for sign, cut in zip(signs, (low, high), strict=True) if np.isfinite(cut)
        ]
        return " and ".join(f"{sign} {cut!r}".removesuffix(".0") for sign, cut in limits) or "any value"


@dataclass(frozen=True, eq=False)
class SubjectMarker(Marker):
    cohort: Cohort  # of two stages
    column: str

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

    def _cuts(self, criterion: str) -> Cuts:
        return Cuts(self.column, direction=self.direction, at_cut=self.at_cut, criterion=criterion)

    def _along(self, candidates: Candidates) -> RocPoints:
        return RocPoints.along(
            candidates.weighted(self.sorted.groups, self._weights), self.higher, self.at_cut
        )

    def _at(self, cuts: Floats, weights: Groups | None) -> RocPoints:
        return RocPoints(cuts, *negative_totals(self.sorted.groups, weights, cuts, self.higher, self.at_cut))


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

    def _candidates(self) -> Candidates:
        below = np.cumsum(np.vstack([[0, 0], self.table]), axis=0).T
        rows = np.concatenate([[np.nan], np.arange(len(self.table)), [np.nan]])
        return Candidates(below[None], rows[None, :-1], rows[None, 1:])
