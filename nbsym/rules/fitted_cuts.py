"""Ordered cuts on one marker, once they are settled."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nbsym.data.arrays import Integers
from nbsym.data.cohort import Cohort
from nbsym.data.rows import Rows
from nbsym.data.setting import Setting
from nbsym.data.sorting import Sorted
from nbsym.errors import InputError, require_choice
from nbsym.rules.grouping import classify
from nbsym.rules.rule import Fit, FittedRule
from nbsym.rules.search import AT_CUT
from nbsym.rules.targets import Target

TWO_RESULTS = ("negative", "positive")


def with_two_results(setting: Setting) -> Setting:
    """For a test of the stages from the split up, such as one cut among three stages; a matrix keeps its actions."""
    if len(setting.utility) == 2 or setting.matrix_given:
        return setting
    return setting.for_results(TWO_RESULTS, setting.utility[[0, -1]])


def check_cuts(cuts: Sequence[float], direction: str, at_cut: str, labels: Sequence[str]) -> None:
    """What a saved rule must satisfy."""
    require_choice("direction", direction, ("higher", "lower"))
    require_choice("at_cut", at_cut, AT_CUT)
    if not cuts or len(set(labels)) != len(labels) or len(labels) != len(cuts) + 1:
        raise InputError("A rule needs distinct labels, and a cut between each label and the next.")
    if list(cuts) != sorted(cuts, reverse=direction == "lower"):
        raise InputError(f"The cuts are not in the order of the direction {direction}.")


def remembered_targets(require: str | None, setting: Setting) -> list[Target]:
    with suppress(InputError):  # it may name a quantity that was defined only where the rule was made
        return [] if require is None else [Target.read(require, setting)]
    return []


@dataclass(frozen=True)
class FittedCuts(FittedRule):
    kind: ClassVar[str] = "cuts"

    column: str
    cuts: tuple[float, ...]  # in the order of the results
    direction: str
    at_cut: str
    labels: tuple[str, ...]
    levels: tuple[str, ...] | None = None  # of a text column, whose values are then 0, 1, 2...
    require: str | None = None  # the claim that the cuts were chosen to meet

    def __post_init__(self) -> None:
        check_cuts(self.cuts, self.direction, self.at_cut, self.labels)

    @property
    def columns(self) -> Sequence[str]:
        return (self.column,)

    @property
    def cut_levels(self) -> list[str | None] | None:
        """For a text column, the first level past each cut; None where no level is."""
        if self.levels is None:
            return None
        places = np.arange(len(self.levels))[:: 1 if self.direction == "higher" else -1]
        results = classify(places, np.array(self.cuts), self.direction == "higher", self.at_cut)
        return [
            next((self.levels[at] for at in places[results > cut]), None) for cut in range(len(self.cuts))
        ]

    def judged_in(self, setting: Setting) -> Setting:
        return super().judged_in(with_two_results(setting) if self.labels == TWO_RESULTS else setting)

    def targets(self, setting: Setting) -> list[Target]:
        return remembered_targets(self.require, setting)

    def classify(self, rows: Rows) -> Integers:
        values = rows.numbers(self.column, levels=self.levels)
        results = classify(values, np.array(self.cuts), self.direction == "higher", self.at_cut)
        results[np.isnan(values)] = -1
        return results

    def marker(self, cohort: Cohort) -> Sorted:
        if self.levels is None:
            return cohort.sorted(self.column)
        return Sorted(cohort.numbers(self.column, levels=self.levels), cohort.codes, cohort.k)

    def fit(self, cohort: Cohort, setting: Setting) -> Fit:
        return Fit.of(self, cohort, setting, cuts=np.array(self.cuts), higher=self.direction == "higher")
