"""A model's predicted probabilities, acted on by expected utility. Nothing is learnt from the subjects."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.options import one_or_many
from nbsym.data.rows import Rows
from nbsym.data.setting import Setting
from nbsym.data.sorting import Sorted
from nbsym.data.spelling import folded, quoted, quoted_list
from nbsym.errors import InputError
from nbsym.rules.fitted_cuts import with_two_results
from nbsym.rules.rule import Fit, FittedRule, Rule

_FLOAT_NOISE = 1e-14
_PRINTED_ROUNDING = 0.005  # in each probability, as two decimals leave


def least_risk(threshold: Any) -> Any:
    """The lowest risk that reaches a threshold. As floats, 0.3 falls short of 0.1 + 0.2, and 0.7 + 0.1 of 0.8."""
    return threshold - _FLOAT_NOISE


def require_risks(rows: Rows, column: str) -> None:
    values = rows.numbers(column)
    if np.fmin.reduce(values, initial=0) < 0 or np.fmax.reduce(values, initial=1) > 1:
        row = int(np.argmax((values < 0) | (values > 1)))
        raise InputError(
            f"Predicted probabilities are risks from 0 to 1, but {quoted(column)} is {float(values[row])!r} at "
            f"{rows.place(row)}. Divide percentages by 100, or turn a marker into a risk with a model."
        )


@dataclass(frozen=True)
class FittedProbabilities(FittedRule):
    kind: ClassVar[str] = "probabilities"

    # A column for each stage, or one with the risk of the stages from `split` up.
    probabilities: tuple[str, ...]
    labels: tuple[str, ...]
    split: int  # the first diseased stage
    threshold: float | None  # with one cost-benefit ratio
    utility: tuple[tuple[float, ...], ...] | None  # or with a matrix: a row for each label

    def __post_init__(self) -> None:
        stages = max(len(self.probabilities), 2)
        if self.utility is None:
            valued = self.threshold is not None and 0 < self.threshold < 1 and len(self.labels) == stages
        else:
            valued = self.threshold is None and list(map(len, self.utility)) == [stages] * len(self.labels)
        split_exists = self.split > 0 and (len(self.probabilities) == 1 or self.split < stages)
        if not (self.probabilities and valued and split_exists):
            raise InputError(
                "A rule of probabilities needs a threshold between 0 and 1 and a label for each stage, or else "
                "utilities with a row for each label and a column for each stage."
            )

    @property
    def columns(self) -> Sequence[str]:
        return self.probabilities

    def judged_in(self, setting: Setting) -> Setting:
        return super().judged_in(_judged_in(setting, self.probabilities))

    def classify(self, rows: Rows) -> Integers:
        chances = self._chances(rows)
        if self.utility is not None:
            worth = np.array(self.utility) @ chances
            results = np.argmax(
                worth >= worth.max(axis=0) - _FLOAT_NOISE * np.abs(self.utility).max(), axis=0
            )
        else:
            split = self.split if len(self.probabilities) > 1 else 1
            positive = chances[split:].sum(axis=0) >= least_risk(self.threshold)
            results = np.where(
                positive, split + chances[split:].argmax(axis=0), chances[:split].argmax(axis=0)
            )
        return np.where(np.isnan(chances[0]), -1, results)

    def risks(self, cohort: Cohort) -> dict[int, Floats]:
        chances = self._chances(cohort)
        if len(self.probabilities) == 1:
            return {self.split: chances[1]}
        return {split: np.minimum(chances[split:].sum(axis=0), 1) for split in range(1, len(chances))}

    def marker(self, cohort: Cohort) -> Sorted:
        """The expected stage, which for two stages is the risk."""
        chances = self._chances(cohort)
        return Sorted(np.arange(len(chances)) @ chances, cohort.codes, cohort.k)

    def _chances(self, rows: Rows) -> Floats:
        """(stages, rows), with all of a row's missing if any is."""
        for column in self.probabilities:
            require_risks(rows, column)
        given = np.array([rows.numbers(column) for column in self.probabilities])
        if len(given) == 1:
            return np.vstack([1 - given, given])
        sums = given.sum(axis=0)
        if (wrong := np.abs(sums - 1) > _PRINTED_ROUNDING * len(given) + _FLOAT_NOISE).any():
            row = int(wrong.argmax())
            raise InputError(
                f"The probabilities {quoted_list(self.probabilities)} sum to {sums[row]:.4g} at {rows.place(row)}. "
                "Give the chance of each stage by itself, so that they sum to 1; cumulative chances will not do."
            )
        return np.where(np.isnan(sums), np.nan, given)


@dataclass(frozen=True)
class Probabilities(Rule):
    """A model's predicted probabilities, for `evaluate`'s `markers`: a column for each stage, or one risk.

    Each subject gets the action of greatest expected utility. With r alone, a subject is positive if the chance
    of the diseased stages reaches the threshold, and then gets the likeliest of them. The result also has
    `.calibration` and `.decision_curves`, each with an entry for every boundary between stages.

    >>> import nbsym
    >>> data = {"ill": [0, 0, 0, 1, 1], "risk": [0.1, 0.2, 0.5, 0.3, 0.9]}
    >>> model = nbsym.evaluate(data, "ill", {"model": nbsym.Probabilities("risk")}, threshold=0.3).markers["model"]
    >>> model.counts.tolist(), round(model.calibration[0].observed_over_expected, 3)
    ([[2, 0], [1, 2]], 1.0)
    """

    probabilities: str | Sequence[str]

    def __post_init__(self) -> None:
        if not self.columns or len(set(self.columns)) < len(self.columns):
            raise InputError(
                f"Probabilities needs a different column for each stage, or one risk; got {self.probabilities!r}."
            )

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(map(str, one_or_many(self.probabilities)))

    @property
    def learns(self) -> bool:
        return False

    def judged_in(self, setting: Setting) -> Setting:
        return _judged_in(setting, self.columns)

    def fit(self, cohort: Cohort, setting: Setting) -> Fit:
        matrix = tuple(map(tuple, setting.utility.tolist())) if setting.matrix_given else None
        threshold = None if setting.matrix_given else setting.threshold
        rule = FittedProbabilities(self.columns, tuple(setting.results), setting.split, threshold, matrix)
        return rule.fit(cohort, setting)


def _judged_in(setting: Setting, columns: Sequence[str]) -> Setting:
    stages = len(setting.rho)
    if len(columns) == stages:
        _require_stage_order(columns, setting.stages)
    if len(columns) == stages or (len(columns), stages) == (1, 2):
        return setting
    if len(columns) > 1 or setting.matrix_given:
        raise InputError(
            f"Probabilities needs a column for each of the {stages} stages, in the order {quoted_list(setting.stages)}"
            f"{'' if setting.matrix_given else ', or one risk of the diseased stages'}; got {quoted_list(columns)}."
        )
    return with_two_results(setting)


def _require_stage_order(columns: Sequence[str], stages: Sequence[str]) -> None:
    """Classifiers list their classes alphabetically, and names like p_benign show when that is not the order."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[^\W\d_]+|\d+", folded(text)))

    named = [
        max((stage for stage in stages if words(stage) <= words(column)), key=len, default="")
        for column in columns
    ]
    if set(named) == set(stages) and named != list(stages):
        raise InputError(
            f"The probabilities {quoted_list(columns)} are not in the order of the stages. Give them as "
            f"{quoted_list(columns[named.index(stage)] for stage in stages)}."
        )
