"""One rule on one cohort, from its fit to its validated tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nbsym.data.arrays import Counts, Floats
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.inference.influences import influences
from nbsym.inference.intervals import including, spanning, without_width
from nbsym.inference.resampling import Advance, Bootstrap, Plan
from nbsym.inference.tables import ClassificationTable
from nbsym.inference.validation import CrossValidation
from nbsym.rules.refits import Refits
from nbsym.rules.rule import Fit, Rule, rates
from nbsym.rules.targets import Target


@dataclass(frozen=True)
class TargetMet:
    claim: str
    met: bool  # by the reported rule, in these subjects
    held_out_share: float | None = None  # of the folds whose held-out subjects met it, under that fold's rule

    @classmethod
    def of(
        cls, target: Target, fit: Fit, setting: Setting, validation: CrossValidation | None
    ) -> "TargetMet":
        met = bool(target.met_by(fit.observed_tau[None], setting)[0])
        if validation is None:
            return cls(target.text, met)
        whole = validation.held_out[np.all(validation.held_out.sum(axis=1) > 0, axis=1)]  # with every stage
        return cls(
            target.text, met, float(target.met_by(rates(whole), setting).mean()) if len(whole) else None
        )


@dataclass(frozen=True)
class Assessment:
    fit: Fit
    setting: Setting  # with the rule's own results
    # How the fitted rule classifies new subjects, at best guess; None if sizes are unknown.
    table: ClassificationTable | None
    validated_tau: Floats | None = None  # held out, and so an average over the folds' rules
    cut_intervals: Floats | None = None
    direction_agreement: float | None = None  # the share of folds that chose the reported direction
    validation: CrossValidation | None = None  # where the rule was fitted again
    targets: tuple[TargetMet, ...] = ()

    @property
    def resampled(self) -> bool:
        return self.table is not None and self.table.refitting is not None

    @property
    def corrected_tau(self) -> Floats | None:
        return None if self.validated_tau is None or self.table is None else self.table.tau

    @property
    def ranked_tau(self) -> Floats:
        """The table behind the net benefits that are reported."""
        return self.fit.tau if self.validated_tau is None else self.validated_tau

    @property
    def expected_tau(self) -> Floats:
        return self.fit.tau if self.corrected_tau is None else self.corrected_tau

    def influences(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """Of each cell of the expected table, and of each stage's prevalence, on these quantities."""
        wanted = [self.setting.names.index(name) for name in names]
        return self._influences[0][wanted], self._influences[1][wanted]

    @cached_property
    def _influences(self) -> tuple[Floats, Floats]:
        return influences(self.expected_tau, self.setting, self.setting.names)


def assess(
    rule: Rule, cohort: Cohort, setting: Setting, plan: Plan, advance: Advance | None = None
) -> Assessment:
    """Without resamples the values are apparent. A rule that learns nothing is validated as it stands."""
    setting = rule.judged_in(setting)
    fit = rule.fit(cohort, setting)
    found = assess_fit(fit, setting, cohort)
    if plan.resamples and (table := found.table) is not None:
        if rule.learns:
            found = _cross_validated(found, table, rule, complete_cases(rule, cohort), plan, advance)
        else:
            fixed = None if fit.cuts is None else without_width(fit.cuts)
            found = replace(found, validated_tau=table.tau, cut_intervals=fixed)
    met = [TargetMet.of(target, fit, setting, found.validation) for target in rule.targets(setting)]
    return replace(found, targets=tuple(met))


def _cross_validated(
    apparent: Assessment,
    table: ClassificationTable,
    rule: Rule,
    subjects: Cohort,
    plan: Plan,
    advance: Advance | None,
) -> Assessment:
    fit, setting = apparent.fit, apparent.setting
    refitter = rule.refitter(subjects, setting)
    validation = CrossValidation.of(refitter, subjects, setting, plan, advance)
    deviations, cut_intervals = validation.deviations, fit.plausible_cuts
    corrected = validation.corrected_tau(fit, rule.maximises(setting), setting.rho)
    table = replace(table, tau=corrected, refitting=deviations.T @ deviations)
    if table.design is not None or fit.plausible_cuts is None:
        replicates = plan.refits(refitter, Bootstrap(subjects, setting))
        table, cut_intervals = (
            _with_replicates(table, replicates),
            _cut_intervals(fit, replicates, setting.level),
        )
    agreement = float(np.mean(validation.higher == fit.higher))
    return Assessment(fit, setting, table, validation.tau, cut_intervals, agreement, validation)


def assess_fit(fit: Fit, setting: Setting, cohort: Cohort | None = None) -> Assessment:
    spans = fit.plausible_cuts
    if spans is None and fit.cuts is not None and "search" not in fit.parameters:
        spans = without_width(fit.cuts)
    table = ClassificationTable.of(fit, cohort, setting.split) if fit.counts.any() else None
    return Assessment(fit, setting, table, cut_intervals=spans)


def assess_table(tau: Floats, counts: Counts, setting: Setting) -> Assessment:
    """The counts are all zero where they are unknown."""
    return assess_fit(Fit(counts, tau), setting)


def complete_cases(rule: Rule, cohort: Cohort) -> Cohort:
    subjects = rule.present(cohort)
    return cohort if subjects.all() else cohort.subset(subjects)


def _with_replicates(table: ClassificationTable, replicates: Refits) -> ClassificationTable:
    """Unlike linearisation, replicates show how much rests on a cluster that holds most of a stage."""
    if table.design is None:
        return table
    errors = (rates(replicates.train) - rates(replicates.whole)).reshape(len(replicates.train), -1)
    return replace(table, design=replace(table.design, replicated=np.cov(errors, rowvar=False, bias=True)))


def _cut_intervals(fit: Fit, replicates: Refits, level: float) -> Floats:
    """Bootstrap percentiles, where the rule has no test of its cuts or a design breaks that test's assumptions."""
    cuts = np.asarray(fit.cuts)
    ascending = np.sort(np.vstack([replicates.cuts[replicates.higher == fit.higher], cuts]), axis=0)
    tail = int((len(ascending) - 1) * (1 - level) / 2)
    spans = including(ascending[[tail, -1 - tail]].T, cuts)
    return spans if fit.plausible_cuts is None else spanning(spans, fit.plausible_cuts)
