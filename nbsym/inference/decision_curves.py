"""Decision curves: one table for each threshold probability, judged at the r of that threshold."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from nbsym.algebra.comparisons import gain_over_another_test, gains_after_harm
from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting, collapsed_utility, ratio_at
from nbsym.data.sorting import Sorted
from nbsym.inference.intervals import including
from nbsym.inference.series import TableSeries
from nbsym.rules.fitted_cuts import TWO_RESULTS
from nbsym.rules.grouping import negative_totals
from nbsym.rules.probabilities import least_risk

THRESHOLDS = np.arange(1, 100) / 100
# A decision curve's customary names for the catalogue's quantities, each less the harm of testing.
QUANTITIES = {
    "net_benefit": "nb_rule_in",
    "standardized_rule_in": "rnb_rule_in",
    "interventions_avoided": "nb_rule_out",
    "standardized_rule_out": "rnb_rule_out",
}


@dataclass(frozen=True, repr=False, eq=False)
class Decisions:
    """Treating those whose risk reaches each threshold. Each array has one value for each."""

    thresholds: Floats
    tables: TableSeries
    setting: Setting  # of one boundary; its r is not used
    counted: bool  # false for a table of rates, which says nothing of precision

    @classmethod
    def of(cls, risks: Sorted, cohort: Cohort, setting: Setting, thresholds: Floats = THRESHOLDS) -> Self:
        totals = _totals(risks, cohort, thresholds)
        possible = np.stack([thresholds > 0, np.ones(len(thresholds), bool)], axis=1)
        tables = TableSeries(totals, possible, cohort, partial(_treated, risks.values, thresholds))
        utility = collapsed_utility(setting.r, cohort.k, 2, setting.split)
        return cls(thresholds, tables, setting.for_results(TWO_RESULTS, utility), True)

    @property
    def from_stage(self) -> str:
        return self.setting.stages[self.setting.split]

    @cached_property
    def values(self) -> dict[str, Floats]:
        return self._at(self.tables.tau, self.setting.harm)

    @property
    def net_benefit(self) -> Floats:
        """Over treating no one, in true positives per patient, less the harm of testing."""
        return self.values["net_benefit"]

    @property
    def standardized_rule_in(self) -> Floats:
        """The net benefit over the prevalence."""
        return self.values["standardized_rule_in"]

    @property
    def interventions_avoided(self) -> Floats:
        """The net benefit over treating everyone, in true negatives per patient."""
        return self.values["interventions_avoided"]

    @property
    def standardized_rule_out(self) -> Floats:
        """The interventions avoided over the share without disease."""
        return self.values["standardized_rule_out"]

    @property
    def treat_all(self) -> Floats:
        """The net benefit of treating everyone."""
        return self.untested["treat_all"]["net_benefit"]

    @cached_property
    def untested(self) -> dict[str, dict[str, Floats]]:
        """The same quantities for the two ways to decide without a test."""
        rows = {"treat_all": [[0.0], [1.0]], "treat_none": [[1.0], [0.0]]}
        return {name: self._at(np.tile(row, len(self.setting.rho)), 0.0) for name, row in rows.items()}

    @cached_property
    def intervals(self) -> dict[str, Floats]:
        """Pointwise bands (thresholds, 2) by name; a table of rates has none."""
        if not self.counted:
            return {}
        names = list(QUANTITIES.values())
        gains = [gains_after_harm()[name] for name in names] if self.setting.harm else names
        # With few errors of a costly kind, a symmetric band would reach above a test that never makes them.
        ceilings = [gains_after_harm(mistakes=False)[name] for name in names]
        found = self.tables.intervals(self.setting, [*gains, *ceilings], ratio_at(self.thresholds))
        bands, highest = np.split(found, 2)
        bands[..., 1] = np.minimum(bands[..., 1], np.fmin(highest[..., 1], 1))
        return {
            name: including(band, self.values[name]) for name, band in zip(QUANTITIES, bands, strict=True)
        }

    @property
    def beats_both(self) -> Flags:
        """Where it does better than treating everyone and than treating no one."""
        return self.net_benefit - np.maximum(self.treat_all, 0) > 1e-12

    @property
    def surely_beats_both(self) -> Flags:
        """Where the bands show that."""
        over_none, over_all = (
            self.intervals[name][:, 0] for name in ("net_benefit", "interventions_avoided")
        )
        return (over_none > 0) & (over_all > 0)

    def record(self) -> dict[str, Any]:
        rates = self.setting.quantities(self.tables.tau, ("tp", "fp", "sensitivity", "specificity"))
        return {
            "thresholds": self.thresholds,
            **self.values,
            **rates,
            "intervals": self.intervals,
            **self.untested,
        }

    def _at(self, tau: Floats, harm: float) -> dict[str, Floats]:
        formulas = [gains_after_harm()[name] for name in QUANTITIES.values()]
        found = self.setting.stacked(tau, formulas, r=ratio_at(self.thresholds), harm=harm)
        return dict(zip(QUANTITIES, found, strict=True))


@dataclass(frozen=True, eq=False)
class CurveDifference:
    """One model's net benefit less another's, in the subjects who have both."""

    from_stage: str
    thresholds: Floats
    differences: Floats
    intervals: Floats  # (thresholds, 2), pointwise

    @classmethod
    def of(cls, first: Floats, second: Floats, cohort: Cohort, setting: Setting) -> Self:
        lower = np.minimum(first, second)  # missing wherever either is
        risks = [np.where(np.isnan(lower), np.nan, own) for own in (first, second)]
        both, *each = (
            _totals(Sorted(own, cohort.codes, cohort.k), cohort, THRESHOLDS) for own in (lower, *risks)
        )
        alone = [np.maximum(own[:, 1] - both[:, 1], 0) for own in each]
        totals = np.stack([both.sum(axis=1) - sum(alone), *alone], axis=1)
        tables = TableSeries(totals, np.ones(totals.shape[:2], bool), cohort, partial(_disagreement, risks))
        of_three = replace(setting, utility=np.zeros(totals.shape[1:]), positive_from={})
        formula, ratios = [gain_over_another_test(cohort.k, setting.split)], ratio_at(THRESHOLDS)
        return cls(
            setting.stages[setting.split],
            THRESHOLDS,
            of_three.stacked(tables.tau, formula, r=ratios)[0],
            tables.intervals(of_three, formula, ratios)[0],
        )


def _totals(risks: Sorted, cohort: Cohort, thresholds: Floats) -> Floats:
    weights = cohort.sorted_weights(risks)
    untreated, everyone = negative_totals(risks.groups, weights, least_risk(thresholds), True, "severer")
    return np.stack([untreated, everyone - untreated], axis=1)


def _treated(risks: Floats, thresholds: Floats, at: int) -> Integers:
    return np.where(np.isnan(risks), -1, risks >= least_risk(thresholds[at]))


def _disagreement(pair: list[Floats], at: int) -> Integers:
    one, other = (_treated(risks, THRESHOLDS, at) for risks in pair)
    return np.select([one < 0, one > other, one < other], [-1, 1, 2], 0)
