"""How one test compares with another in the same subjects, and with itself in another group."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from math import inf
from typing import Any, Self

import numpy as np

from nbsym.algebra.crossings import swap_prevalence, swap_ratio
from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.inference.assessment import Assessment
from nbsym.inference.decision_curves import CurveDifference
from nbsym.inference.measures import reported_values
from nbsym.inference.sampling import (
    cluster_totals,
    critical_value,
    variance_between,
    variance_of_total,
)
from nbsym.kernels.kernel import Kernel

COMPARED = ("relative_utility", "net_benefit", "rnb_rule_in", "rnb_rule_out", "sensitivity", "specificity")
FEW_SUBJECTS = 10  # in a stage


@dataclass(frozen=True)
class Difference:
    """The first less the second."""

    first: str
    second: str
    differences: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def distinguishable(self) -> bool | None:
        """Whether the interval for relative utility, the one that is shown, leaves out 0; None without one."""
        low, high = self.intervals.get("relative_utility", (np.nan, np.nan))
        return None if np.isnan(low) else low > 0 or high < 0

    def reversed(self) -> Self:
        return replace(
            self,
            first=self.second,
            second=self.first,
            differences={name: 0.0 - value for name, value in self.differences.items()},
            intervals={name: (0.0 - high, 0.0 - low) for name, (low, high) in self.intervals.items()},
        )

    def record(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("differences", "intervals", "distinguishable")}


@dataclass(frozen=True)
class Comparison(Difference):
    """Two markers, in the subjects who have both. A swap is NaN if they never change places."""

    swap_r: float = np.nan
    swap_prevalence: float = np.nan
    rules_in: float = np.nan  # 1, 0 or -1 as the first's positive likelihood ratio is better, equal or worse
    rules_out: float = np.nan
    n: int | None = None
    decision_curves: Sequence[CurveDifference] = ()  # at each boundary for which both predict a risk

    @property
    def region(self) -> str:
        """Of the first test, on the second's likelihood-ratio graph. "Both" is said only if the intervals show it."""
        if np.isnan(self.rules_in + self.rules_out):
            return "undefined"
        if self.rules_in * self.rules_out < 0:
            return "better at ruling in" if self.rules_in > 0 else "better at ruling out"
        if self.rules_in == self.rules_out == 0:
            return "the same"
        ends = np.array(
            [self.intervals.get(name, (np.nan, np.nan)) for name in ("sensitivity", "specificity")]
        )
        if self.rules_in + self.rules_out > 0:
            return "better at both" if (ends > 0).all() else "ahead by the estimates"
        return "worse at both" if (ends < 0).all() else "behind by the estimates"

    def reversed(self) -> Self:
        return replace(super().reversed(), rules_in=-self.rules_in, rules_out=-self.rules_out)

    def record(self) -> dict[str, Any]:
        gain = abs(self.differences["net_benefit"])
        return {
            "markers": [self.first, self.second],
            "n": self.n,
            **super().record(),
            "swap_r": self.swap_r,
            "swap_prevalence": self.swap_prevalence,
            "test_tradeoff": 1 / gain if gain else inf,
            "region": self.region,
            **({"decision_curves": list(map(asdict, self.decision_curves))} if self.decision_curves else {}),
        }


def compared_names(first: Assessment, second: Assessment) -> list[str]:
    wanted = dict.fromkeys([*COMPARED, *first.setting.asked, *first.setting.own])
    return [name for name in wanted if name in first.setting.names and name in second.setting.names]


@np.errstate(all="ignore")
def _differences(first: Assessment, second: Assessment) -> dict[str, float]:
    names = compared_names(first, second)
    return dict(
        zip(names, (reported_values(first, names) - reported_values(second, names)).tolist(), strict=True)
    )


def _with_intervals(differences: Mapping[str, float], variances: Floats, critical: float) -> dict[str, Any]:
    margins = (critical * np.sqrt(variances)).tolist()
    return {
        name: (gap - margin, gap + margin)
        for (name, gap), margin in zip(differences.items(), margins, strict=True)
    }


@cache
def _crossings() -> Kernel:
    return Kernel({"r": swap_ratio(), "prevalence": swap_prevalence()}, 2)


def contrast(pair: Mapping[str, Assessment]) -> Comparison:
    """Two tests by name, without intervals."""
    parts: dict[str, float] = {}
    ratios = []
    for role, found in zip(("first", "second"), pair.values(), strict=True):
        setting, tau = found.setting, found.expected_tau
        values = setting.quantities(tau)
        healthy, diseased = (setting.utility * tau).sum(axis=0) @ setting.rho_at(np.array([0, 1])).T
        own = {"tp": values["tp"], "fp": values["fp"], "healthy": healthy, "diseased": diseased}
        parts |= {f"{name}_{role}": value for name, value in own.items()}
        ratios.append([values["gplr"], -values["gnlr"]])
    swap = _crossings().unchecked(**parts)
    one, other = np.array(ratios)
    rules_in, rules_out = np.where(
        np.isnan(one) | np.isnan(other), np.nan, 1.0 * (one > other) - (one < other)
    ).tolist()
    first, second = pair
    return Comparison(
        first,
        second,
        _differences(*pair.values()),
        swap_r=float(swap["r"]) if 0 < swap["r"] < inf else np.nan,
        swap_prevalence=float(swap["prevalence"]) if 0 < swap["prevalence"] < 1 else np.nan,
        rules_in=rules_in,
        rules_out=rules_out,
    )


@np.errstate(all="ignore")
def paired(pair: Mapping[str, Assessment], cohort: Cohort, both: Flags) -> Comparison:
    """Two rules that were assessed, with one plan, in the subjects who have `both`."""
    found, (first, second) = contrast(pair), pair.values()
    names = list(found.differences)
    results = [np.where(both, _results(one, cohort), -1) for one in (first, second)]
    (tau_first, rho_first), (tau_second, rho_second) = (
        _subject_influences(one, own, cohort, names)
        for one, own in zip((first, second), results, strict=True)
    )
    variances = variance_of_total(tau_first - tau_second + (rho_first - rho_second), cohort)
    variances += ((_between_repeats(first, names) - _between_repeats(second, names)) ** 2).sum(axis=1)
    if not np.array_equal(results[0], results[1]):
        unvarying = np.allclose(tau_first, tau_second, rtol=0, atol=1e-12 / len(cohort), equal_nan=True)
        variances += _small_sample_variance(
            first, names, every_stage=unvarying or first.resampled or second.resampled
        )
    intervals = _with_intervals(found.differences, variances, _critical_value(first, second))
    return replace(found, intervals=intervals, n=int(both.sum()))


def _critical_value(*pair: Assessment) -> float:
    return critical_value(pair[0].setting.level, min(found.table.freedom for found in pair if found.table))


def _between_repeats(found: Assessment, names: Sequence[str]) -> Floats:
    """(names, repeats): the quantities' deviations between the repeats of a cross-validation."""
    if found.validation is None:
        return np.zeros((len(names), 1))
    return found.influences(names)[0].reshape(len(names), -1) @ found.validation.deviations.T


def _small_sample_variance(found: Assessment, names: Sequence[str], *, every_stage: bool) -> Floats:
    """That of two more subjects on whom the tests disagree, one each way (Bonett and Price), in each small stage.

    Without it, three cases and three controls can give an interval of no width. Rules that were fitted to the
    subjects agree in them more than they will in others, so for those it is added in `every_stage`.
    """
    sizes = found.fit.sizes
    spans = np.ptp(found.influences(names)[0], axis=1)
    return 2 * ((spans / sizes)[:, (sizes < FEW_SUBJECTS) | every_stage] ** 2).sum(axis=1)


@np.errstate(all="ignore")
def between_groups(pair: Mapping[str, Assessment], cohorts: Sequence[Cohort]) -> Difference:
    """One marker in two groups of subjects, who may share clusters."""
    first, second = pair
    differences = _differences(*pair.values())
    names, design = list(differences), cohorts[0].design
    shared = np.zeros(len(names))  # twice their covariance, negated
    tables = [(found.table, found.setting) for found in pair.values() if found.table is not None]
    variances = sum(
        np.fmax.reduce([one.standard_errors(setting, names) for one in table.with_padded(setting)]) ** 2
        for table, setting in tables
    )
    if design is not None:
        one, other = (
            cluster_totals(
                np.add(*_subject_influences(found, _results(found, cohort), cohort, names)),
                cohort.design or design,
            )
            for found, cohort in zip(pair.values(), cohorts, strict=True)
        )
        shared = (
            variance_between(one - other, design)
            - variance_between(one, design)
            - variance_between(other, design)
        )
    critical = _critical_value(*pair.values())
    return Difference(
        first, second, differences, _with_intervals(differences, np.maximum(variances + shared, 0), critical)
    )


def _results(found: Assessment, cohort: Cohort) -> Integers:
    assert found.fit.rule is not None  # only published tables have none
    return found.fit.rule.classify(cohort)


def _subject_influences(
    found: Assessment, results: Integers, cohort: Cohort, names: Sequence[str]
) -> tuple[Floats, Floats]:
    """Each subject's weighted influence on the quantities, (names, subjects): through tau, and through rho."""
    fit, setting = found.fit, found.setting
    in_tau, in_rho = found.influences(names)
    in_tau = in_tau - (in_tau * fit.observed_tau).sum(axis=1, keepdims=True)
    in_cells = np.pad(in_tau / fit.weighted_counts.sum(axis=0), ((0, 0), (1, 0), (0, 0)))
    weights = 1.0 if cohort.weights is None else cohort.weights
    through_tau = in_cells.reshape(len(names), -1).take(cohort.cells(results), axis=1) * weights
    if setting.subjects_behind_rho is None:
        return through_tau, np.zeros((len(names), 1))
    return through_tau, (in_rho / cohort.totals.sum()).take(cohort.codes, axis=1) * weights
