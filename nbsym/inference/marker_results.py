"""What an evaluation found of one marker, at its own boundary and at each of the others."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from math import inf
from typing import Any

import numpy as np
from sympy import Symbol

from nbsym.algebra.comparisons import useful_range
from nbsym.data.arrays import Floats, Groups, Integers, positions_by
from nbsym.inference.assessment import Assessment, TargetMet
from nbsym.inference.calibration import Calibration
from nbsym.inference.decision_curves import Decisions
from nbsym.inference.intervals import including
from nbsym.inference.measures import Measures, describes_the_cuts, measures
from nbsym.inference.risks import PredictedRisks
from nbsym.inference.volume import Volume
from nbsym.kernels.kernel import Kernel
from nbsym.rules.development import Development, SavedEstimate
from nbsym.rules.grey_zone import FittedGreyZone
from nbsym.rules.rule import FittedRule, Rule

AT_A_BOUNDARY = (
    *("prevalence", "sensitivity", "specificity", "ppv", "npv", "gplr", "gnlr", "tp", "fp", "fn", "tn"),
    *("nb_rule_in", "nb_rule_out", "rnb_rule_in", "rnb_rule_out", "net_benefit", "relative_utility"),
)

_MAIN = (
    *("sensitivity", "specificity", "ppv", "npv", "stage_accuracy"),
    *("rnb_rule_in", "rnb_rule_out", "net_benefit", "relative_utility"),
)

_KINDS = ("estimates", "validated", "corrected", "intervals", "standard_errors")


@dataclass(frozen=True)
class Population:
    """The people in a yield table, and the shares of those misclassified who come to harm."""

    size: int = 1000
    workup_risk: float | None = None
    missed_risks: Floats | None = None  # for each diseased stage


@dataclass(frozen=True, repr=False)
class Boundary(Measures):
    """The results from one stage up, against the stages from it up."""

    @property
    def from_stage(self) -> str:
        return self.setting.stages[self.setting.split]

    @property
    def r(self) -> float:
        return self.setting.r

    def __repr__(self) -> str:
        return (
            f"Boundary(from_stage={self.from_stage!r}, relative_utility={self.value('relative_utility'):.4g})"
        )

    def record(self) -> dict[str, Any]:
        return {"from_stage": self.from_stage, "r": self.r, **self.record_of(AT_A_BOUNDARY, _KINDS)}


@dataclass(frozen=True, repr=False)
class MarkerResult(Measures):
    """One marker. Yields, ranges and trade-offs use the corrected values where there are any."""

    name: str
    assessment: Assessment
    population: Population = Population()
    requested: Rule | None = None  # as it was asked for, before any fitting; None for a published table
    missing_by_stage: Integers | None = None
    vus: Volume | None = None
    groups: Groups | None = None  # its sorted values in each stage, kept for the markers that are drawn
    detailed: bool = True  # not so for the many also-rans of a screen, whose records are kept short
    risks: PredictedRisks | None = None  # for a rule that acts on them
    study: Development | None = None  # the part that all the markers share

    def __repr__(self) -> str:
        return f"MarkerResult({self.name!r}, relative_utility={self.value('relative_utility'):.4g})"

    @property
    def from_table(self) -> bool:
        return self.requested is None

    @property
    def fitted_here(self) -> bool:
        """Whether its rule was chosen from these subjects."""
        return self.requested is not None and self.requested.learns

    @cached_property
    def rule(self) -> FittedRule | None:
        """With a record of this study, unless it was made in another."""
        rule = self.assessment.fit.rule
        if rule is None or rule.development or self.study is None:
            return rule
        assessed = "cross-validated" if self.assessment.resampled else "apparent"
        development = replace(
            self.study,
            name=self.name,
            subjects=tuple(self.assessment.fit.sizes.tolist()),
            assessed=assessed if self.fitted_here else "as given",
            performance=self.performance,
        )
        return replace(rule, development=development)

    @property
    def _main_names(self) -> list[str]:
        setting = self.setting
        return [name for name in (*_MAIN, *setting.own, *setting.asked) if name in setting.names]

    @property
    def performance(self) -> dict[str, SavedEstimate]:
        """What a saved rule carries."""
        intervals = self.intervals
        found = {name: [self.value(name), *intervals.get(name, [np.nan] * 2)] for name in self._main_names}
        if self.vus:
            found["vus"] = [self.vus.estimate, *self.vus.interval]
        return {
            name: SavedEstimate(*(None if np.isnan(x) else float(x) for x in part))
            for name, part in found.items()
        }

    @property
    def direction(self) -> str | None:
        return self.assessment.fit.direction

    @property
    def cuts(self) -> Floats | None:
        return self.assessment.fit.cuts

    @property
    def tied_cuts(self) -> list[list[float]]:
        return self.assessment.fit.tied_cuts

    @property
    def cut_intervals(self) -> Floats | None:
        return self.assessment.cut_intervals

    @property
    def calibration(self) -> Sequence[Calibration]:
        return self.risks.calibration if self.risks else ()

    @property
    def decision_curves(self) -> Sequence[Decisions]:
        return self.risks.decision_curves if self.risks else ()

    @property
    def targets(self) -> Sequence[TargetMet]:
        return self.assessment.targets

    @property
    def counts(self) -> Integers | None:
        return self.assessment.fit.counts if self.assessment.fit.counts.any() else None

    @property
    def n(self) -> Integers | None:
        return None if self.counts is None else self.counts.sum(axis=0)

    @property
    def missing(self) -> int:
        return 0 if self.missing_by_stage is None else int(self.missing_by_stage.sum())

    @property
    def tau(self) -> Floats:
        return self.assessment.fit.tau

    @cached_property
    def boundaries(self) -> list[Boundary]:
        """One for each stage but the first. A test whose results are not stages has only that of the split."""
        return boundaries_of([self])[0]

    @cached_property
    def valued_tau(self) -> Floats:
        """The table that carries the reported net benefit to other thresholds and prevalences.

        It is that of the reported rule where this has the validated gain, as is usual when the rule maximised
        it, and otherwise the held-out one.
        """
        expected = self.assessment.expected_tau
        gain = self.setting.stacked(expected, ["relative_utility"])[0]
        agrees = np.isclose(gain, self.value("relative_utility"), rtol=0, atol=1e-4, equal_nan=True)
        return expected if agrees else self.assessment.ranked_tau

    def band(self, name: str, ratios: Floats) -> tuple[Floats, Floats | None]:
        """A quantity at other values of r, with the rule as reported, and its intervals (ratios, 2) if known."""
        table = self.assessment.table
        tau = self.assessment.expected_tau if describes_the_cuts(name, self.setting) else self.valued_tau
        line = self.setting.stacked(tau, [name], r=ratios)[0]
        return line, None if table is None else including(
            table.intervals(self.setting, [name], r=ratios)[0], line
        )

    @property
    def useful_r(self) -> tuple[float, float] | None:
        """The range of r in which these cuts beat both treating everyone and treating no one.

        It allows for the harm of testing, unless that is in the units of a utility matrix.
        """
        low, high = self.value("r_lower_exact"), self.value("r_upper")
        if self.setting.harm and not self.setting.matrix_given:
            cells = {f"{name}_": self.value(name) for name in ("tp", "fp", "fn", "tn")}
            low, high = map(float, _useful_range().unchecked(**cells, harm=self.setting.harm).values())
        return (low, high) if low < high * (1 - 1e-12) else None

    @property
    def test_tradeoff(self) -> float:
        """The most tests that one unit of utility, such as one true positive, is worth."""
        gain = self.value("net_benefit") + self.setting.harm
        return 1 / gain if gain > 1e-15 else inf

    @property
    def yield_table(self) -> Floats:
        return self.population.size * self.setting.rho * self.assessment.expected_tau

    @property
    def consequences(self) -> dict[str, float]:
        """Numbers of people in the population."""
        names, setting = ("tp", "fp", "fn", "tn", "under_staged", "over_staged"), self.setting
        people = {name: self.population.size * self.value(name) for name in names if name in setting.names}
        if self.population.workup_risk is not None:
            people["harmed_by_workup"] = people["fp"] * self.population.workup_risk
        if self.population.missed_risks is not None:
            missed = self.yield_table[: setting.first_positive, setting.split :]
            people["harmed_by_missed_disease"] = float((missed * self.population.missed_risks).sum())
        return people

    def record(self, boundaries: Sequence[Boundary] | None) -> dict[str, Any]:
        assessment = self.assessment
        vus = self.vus and {
            name: getattr(self.vus, name) for name in ("estimate", "standard_error", "interval")
        }
        rule = assessment.fit.rule
        levels = rule.cut_levels if rule else None
        names, kinds = (self.setting.names, _KINDS) if self.detailed else (self._main_names, _KINDS[:-1])
        return {
            "n": self.n,
            "missing": self.missing,
            **assessment.fit.record(),
            "counts": self.counts,
            **({"cut_levels": levels} if levels else {}),
            "cut_intervals": self.cut_intervals,
            **self.record_of(names, kinds),
            "corrected_tau": assessment.corrected_tau,
            "direction_agreement": assessment.direction_agreement,
            "boundaries": boundaries and [boundary.record() for boundary in boundaries],
            "vus": vus,
            "useful_r": self.useful_r,
            "test_tradeoff": self.test_tradeoff,
            "yield": {"population": self.population.size, "table": self.yield_table, **self.consequences},
            **({"targets": list(map(asdict, self.targets))} if self.targets else {}),
            **({"crossed": rule.crossed} if isinstance(rule, FittedGreyZone) else {}),
            **(self.risks.record() if self.risks else {}),
        }


def boundaries_of(markers: Sequence[MarkerResult]) -> list[list[Boundary]]:
    """Those of each marker. Markers of one setting are worked out together."""
    found: list[list[Boundary]] = [[] for _ in markers]
    for alike in positions_by(id(marker.setting) for marker in markers).values():
        setting = markers[alike[0]].setting
        for own in map(setting.at_boundary, range(1, len(setting.rho))) if setting.staged else [setting]:
            known: Sequence[Measures] = [markers[at] for at in alike]
            if own is not setting:
                known = measures([markers[at].assessment for at in alike], own)
            for at, measured in zip(alike, known, strict=True):
                found[at].append(Boundary(own, measured.arrays))
    return found


@cache
def _useful_range() -> Kernel:
    cells = {Symbol(name): Symbol(f"{name}_") for name in ("tp", "fp", "fn", "tn")}
    return Kernel({end: formula.xreplace(cells) for end, formula in useful_range().items()}, 2)
