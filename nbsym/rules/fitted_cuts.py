"""Ordered cuts once they are settled: on a column, or on a value that is worked out from several."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.rows import Rows
from nbsym.data.setting import Setting
from nbsym.data.sorting import Sorted
from nbsym.errors import InputError, require_choice
from nbsym.rules.grouping import classify, ties_go_high
from nbsym.rules.rule import Fit, FittedRule
from nbsym.rules.search.options import AT_CUT
from nbsym.rules.targets import Target

TWO_RESULTS = ("negative", "positive")


def with_two_results(setting: Setting) -> Setting:
    """For a test of the stages from the split up, such as one cut among three stages; a matrix keeps its actions."""
    if len(setting.utility) == 2 or setting.matrix_given:
        return setting
    return setting.for_results(TWO_RESULTS, setting.utility[[0, -1]])


class CutValues(FittedRule):
    """A rule that gives each row one value, and cuts that. Subclasses have the fields, in their saved order."""

    cuts: tuple[float, ...]  # in the order of the results
    direction: str
    at_cut: str

    def __post_init__(self) -> None:
        require_choice("direction", self.direction, ("higher", "lower"))
        require_choice("at_cut", self.at_cut, AT_CUT)
        if not self.cuts or not len(set(self.labels)) == len(self.labels) == len(self.cuts) + 1:
            raise InputError("A rule needs distinct labels, and a cut between each label and the next.")
        if list(self.cuts) != sorted(self.cuts, reverse=not self._higher):
            raise InputError(f"The cuts are not in the order of the direction {self.direction}.")

    @property
    def _higher(self) -> bool:
        return self.direction == "higher"

    @property
    def equal_is_above(self) -> bool:
        return ties_go_high(self._higher, self.at_cut)

    @abstractmethod
    def values(self, rows: Rows) -> Floats:
        """NaN where a row has none."""

    def classify(self, rows: Rows) -> Integers:
        values = self.values(rows)
        results = classify(values, np.array(self.cuts), self._higher, self.at_cut)
        results[np.isnan(values)] = -1
        return results

    def marker(self, cohort: Cohort) -> Sorted:
        return Sorted(self.values(cohort), cohort.codes, cohort.k)

    def targets(self, setting: Setting) -> list[Target]:
        with suppress(InputError):  # it may name a quantity that was defined only where the rule was made
            return super().targets(setting)
        return []

    def fit(self, cohort: Cohort, setting: Setting) -> Fit:
        return Fit.of(self, cohort, setting, cuts=np.array(self.cuts), higher=self._higher)


@dataclass(frozen=True)
class FittedCuts(CutValues):
    kind: ClassVar[str] = "cuts"

    column: str
    cuts: tuple[float, ...]
    direction: str
    at_cut: str
    labels: tuple[str, ...]
    levels: tuple[str, ...] | None = None  # of a text column, whose values are then 0, 1, 2...
    require: str | None = None

    @property
    def columns(self) -> Sequence[str]:
        return (self.column,)

    @property
    def cut_levels(self) -> list[str | None] | None:
        if self.levels is None:
            return None
        places = np.arange(len(self.levels))[:: 1 if self._higher else -1]
        results = classify(places, np.array(self.cuts), self._higher, self.at_cut)
        return [
            next((self.levels[at] for at in places[results > cut]), None) for cut in range(len(self.cuts))
        ]

    def judged_in(self, setting: Setting) -> Setting:
        return super().judged_in(with_two_results(setting) if self.labels == TWO_RESULTS else setting)

    def values(self, rows: Rows) -> Floats:
        return rows.numbers(self.column, levels=self.levels)

    def marker(self, cohort: Cohort) -> Sorted:
        return cohort.sorted(self.column) if self.levels is None else super().marker(cohort)
