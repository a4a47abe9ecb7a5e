"""One test's results in the disease-free and the diseased, from a cohort or from a table of strata."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from math import ceil, floor, inf
from typing import NamedTuple, Self

import numpy as np

from nbsym.data.arrays import Floats, Groups, Integers
from nbsym.data.design import Design
from nbsym.data.setting import Setting
from nbsym.inference.assessment import Assessment
from nbsym.inference.decision_curves import Decisions
from nbsym.inference.resampling import Plan
from nbsym.inference.roc.points import RocPoints
from nbsym.inference.sampling import critical_value
from nbsym.inference.series import TableSeries
from nbsym.rules.grouping import ties_go_high
from nbsym.rules.rule import Fit

TREAT_EVERYONE, TREAT_NO_ONE, TEST = "treat everyone", "treat no one", "test"


class Interval(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, value: float, margin: float, lowest: float) -> Self:
        return cls(*np.clip([value - margin, value + margin], lowest, 1).tolist())


@dataclass(frozen=True, eq=False)
class Marker(ABC):
    name: str
    column: str  # which a group's marker shares with the other groups'
    stages: list[str]
    _: KW_ONLY
    higher: bool = True
    direction_given: bool = False
    at_cut: str = "milder"
    levels: Sequence[str] | None = None  # the labels of the values 0, 1, 2..., if results are not numbers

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

    @abstractmethod
    def decisions(self, setting: Setting, thresholds: Floats) -> Decisions:
        """Its decision curve."""

    @property
    def stage_sizes(self) -> Integers | None:
        """`n`, with those who lack a result."""
        return self.n

    @property
    def design(self) -> Design | None:
        return None

    @property
    def looks_like_a_risk(self) -> bool:
        """Whether it gets a decision curve unasked."""
        return True

    @property
    def can_be_cross_validated(self) -> bool:
        return False

    def strata_tables(self, cuts: RocPoints) -> TableSeries:
        return TableSeries(cuts.against_the_rest, np.ones((len(cuts) - 1, 2), bool))

    def area_precision(self, level: float) -> tuple[float, Interval]:
        """DeLong's standard error, and the symmetric interval that pROC gives."""
        area, error, _ = self.area
        return error, Interval.around(area, critical_value(level) * error, 0)

    @property
    def missing(self) -> int:
        return 0 if self.n is None or self.stage_sizes is None else int((self.stage_sizes - self.n).sum())

    @property
    def direction(self) -> str:
        return "higher" if self.higher else "lower"

    @property
    def equal_is_above(self) -> bool:
        return ties_go_high(self.higher, self.at_cut)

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

    def rounded(self, cut: float) -> float:
        """The shortest number that parts the subjects as the cut does."""
        return cut
