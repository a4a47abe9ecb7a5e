"""What an evaluation found: the records behind its JSON, tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.analyses.inputs.context import Context
from nbsym.analyses.inputs.options import number, numbers_within, whole_number
from nbsym.analyses.markers.volumes import Volume
from nbsym.errors import InputError
from nbsym.estimation.arrays import Floats, Groups, Integers
from nbsym.estimation.assessment import Assessment, Plan
from nbsym.estimation.comparison import Contrast, break_even_ratios
from nbsym.report.summary import Estimate


@dataclass(frozen=True)
class Population:
    """The people in a yield table, and the shares of those misclassified who come to harm."""

    size: int
    workup_risk: float | None
    missed_risks: Floats | None  # for each diseased stage

    @classmethod
    def checked(cls, size: int, workup_risk: float | None, missed_risk: Any, stages: int) -> "Population":
        missed = None
        if missed_risk is not None:
            missed = np.array(numbers_within("missed_risk", missed_risk, 0, 1))
            if len(missed) not in (1, stages - 1):
                raise InputError(
                    f"missed_risk needs one value, or one for each of the {stages - 1} diseased stages; "
                    f"got {len(missed)}."
                )
        workup = None if workup_risk is None else number("workup_risk", workup_risk, 0, 1)
        return cls(whole_number("population", size, 1, 10**12), workup, missed)


@dataclass(frozen=True, repr=False)
class MarkerResult:
    """One marker. Yields, ranges and trade-offs use the corrected values where there are any."""

    name: str
    assessment: Assessment
    context: Context
    population: Population
    missing: int = 0
    vus: Volume | None = None
    groups: Groups | None = None  # kept for the markers that are drawn
    from_table: bool = False

    def __repr__(self) -> str:
        return f"MarkerResult({self.name!r}, relative_utility={self.leading['relative_utility']:.4g})"

    @property
    def direction(self) -> str | None:
        return None if self.from_table else self.assessment.fit.direction

    @property
    def cuts(self) -> Floats | None:
        return None if self.from_table else self.assessment.fit.cuts

    @property
    def counts(self) -> Integers | None:
        return self.assessment.fit.counts if self.assessment.fit.counts.any() else None

    @property
    def n(self) -> Integers | None:
        return None if self.counts is None else self.counts.sum(axis=0)

    @property
    def tau(self) -> Floats:
        return self.assessment.fit.tau

    def _named(self, values: Floats | None) -> dict[str, Any]:
        return {} if values is None else dict(zip(self.context.setting.names, values.tolist(), strict=True))

    @property
    def estimates(self) -> dict[str, float]:
        return self._named(self.assessment.estimates)

    @cached_property
    def validated(self) -> dict[str, float]:
        return self._named(self.assessment.validated)

    @cached_property
    def intervals(self) -> dict[str, list[float]]:
        return self._named(self.assessment.intervals)

    @cached_property
    def leading(self) -> dict[str, float]:
        return self._named(self.assessment.leading)

    @property
    def corrected(self) -> dict[str, float]:
        return self._named(self.assessment.corrected)

    @cached_property
    def at_cuts(self) -> dict[str, float]:
        return self.corrected or self.leading

    def estimate(self, name: str) -> Estimate:
        return Estimate(self.leading[name], *self.intervals.get(name, (np.nan, np.nan)))

    def estimate_at_cuts(self, name: str, scale: float = 1) -> Estimate:
        low, high = self.intervals.get(name, (np.nan, np.nan))
        return Estimate(scale * self.at_cuts[name], scale * low, scale * high)

    @property
    def useful_r(self) -> tuple[float, float] | None:
        """The range of r in which these cuts beat both treating everyone and treating no one.

        It allows for the harm of testing, unless that is in the units of a utility matrix.
        """
        low, high = self.at_cuts["r_lower_exact"], self.at_cuts["r_upper"]
        if self.context.setting.harm and not self.context.matrix_given:
            low, high = break_even_ratios(self.assessment.expected_tau, self.context.setting)
        return (low, high) if low < high * (1 - 1e-12) else None

    @property
    def test_tradeoff(self) -> float:
        """The most tests that one unit of utility, such as one true positive, is worth."""
        gain = self.leading["net_benefit"] + self.context.setting.harm
        return 1 / gain if gain > 1e-15 else inf

    @property
    def yield_table(self) -> Floats:
        return self.population.size * self.context.setting.rho * self.assessment.expected_tau

    @property
    def consequences(self) -> dict[str, float]:
        """Numbers of people in the population."""
        names = ("tp", "fp", "fn", "tn", "under_staged", "over_staged")
        people = {name: self.population.size * self.at_cuts[name] for name in names if name in self.leading}
        if self.population.workup_risk is not None:
            people["harmed_by_workup"] = people["fp"] * self.population.workup_risk
        if self.population.missed_risks is not None:
            people["harmed_by_missed_disease"] = float(
                (self.yield_table[0, 1:] * self.population.missed_risks).sum()
            )
        return people

    def record(self) -> dict[str, Any]:
        assessment = self.assessment
        fit = assessment.fit.record() | {
            "direction": self.direction,
            "cuts": self.cuts,
            "counts": self.counts,
        }
        vus = None
        if self.vus is not None:
            vus = {name: getattr(self.vus, name) for name in ("estimate", "standard_error", "interval")}
        return {
            "n": self.n,
            "missing": self.missing,
            **fit,
            "cut_intervals": None if self.from_table else assessment.cut_intervals,
            "estimates": self.estimates,
            "validated": self.validated,
            "corrected": self.corrected,
            "intervals": self.intervals,
            "corrected_tau": assessment.corrected_tau,
            "direction_agreement": assessment.direction_agreement,
            "vus": vus,
            "useful_r": self.useful_r,
            "test_tradeoff": self.test_tradeoff,
            "yield": {"population": self.population.size, "table": self.yield_table, **self.consequences},
        }


@dataclass(frozen=True)
class Comparison:
    """The higher-ranked marker less the other, on the subjects who have both."""

    first: str
    second: str
    contrast: Contrast
    n: int | None = None
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def estimate(self, name: str) -> Estimate:
        return Estimate(self.contrast.differences[name], *self.intervals.get(name, (np.nan, np.nan)))

    @property
    def distinguishable(self) -> bool | None:
        """Whether the interval for the difference in net benefit leaves out 0; None without an interval."""
        if not self.intervals:
            return None
        low, high = self.intervals["net_benefit"]
        return low > 0 or high < 0

    def record(self) -> dict[str, Any]:
        gain = abs(self.contrast.differences["net_benefit"])
        return {
            "markers": [self.first, self.second],
            "n": self.n,
            "differences": self.contrast.differences,
            "intervals": self.intervals,
            "distinguishable": self.distinguishable,
            "swap_r": self.contrast.swap_r,
            "swap_prevalence": self.contrast.swap_prevalence,
            "test_tradeoff": 1 / gain if gain else inf,
            "region": self.contrast.region,
        }


@dataclass(frozen=True, repr=False)
class Findings:
    context: Context
    markers: Mapping[str, MarkerResult]  # in the order given
    ranking: Sequence[str]  # best first
    comparisons: Sequence[Comparison]
    plan: Plan | None = None  # None for published tables
    choices: Sequence[str] = ()
    notes: Sequence[str] = ()
    rerun: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[Path, ...] = ()
    combination: Mapping[str, Any] | None = None
    title: str | None = None

    @property
    def stages(self) -> list[str]:
        return self.context.stages

    @property
    def prevalence(self) -> Floats:
        return self.context.setting.rho

    @property
    def r(self) -> float:
        return self.context.setting.r

    def leaders(self, count: int | None = None) -> list[MarkerResult]:
        return [self.markers[name] for name in self.ranking[:count]]


def ranked(assessments: Sequence[Assessment], context: Context) -> list[int]:
    """Best first. Net benefit orders markers as relative utility does, and is defined where that is not."""
    at = context.setting.names.index("net_benefit")
    scale = np.ptp(context.setting.utility) or 1.0
    gains = np.round([assessment.leading[at] / scale for assessment in assessments], 14)
    unvalidated = np.array([assessment.validated is None for assessment in assessments])
    return np.lexsort((-gains, unvalidated)).tolist()
