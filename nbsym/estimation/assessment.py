"""One marker from its values to its validated quantities, and many markers at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from nbsym.estimation.arrays import Counts, Floats, Groups, Integers
from nbsym.estimation.delta import delta_intervals
from nbsym.estimation.empirical import EmpiricalSearch, fit_given, fit_ladder
from nbsym.estimation.grouping import sorted_groups
from nbsym.estimation.ladders import FULL_UP_TO, wide_ladder
from nbsym.estimation.resampling import Advance, Resamples, ranks_by_stage, resample
from nbsym.estimation.rules import Fit, Rule, Search
from nbsym.estimation.setting import Setting
from nbsym.estimation.validation import (
    corrected_tau,
    cut_intervals,
    including,
    intervals_around,
)


@dataclass(frozen=True)
class Plan:
    rule: Rule
    setting: Setting
    resamples: int = 0
    seed: int = 0


@dataclass(frozen=True)
class Assessment:
    """Arrays follow the order of `Setting.names`."""

    fit: Fit
    estimates: Floats
    intervals: Floats | None  # (names, 2)
    cut_intervals: Floats
    validated: Floats | None = None  # out of bag, and so an average over the resamples' cuts
    corrected: Floats | None = None  # at the reported cuts, less their optimism
    corrected_tau: Floats | None = None
    direction_agreement: float | None = None  # the share of resamples that chose the reported direction

    @property
    def resampled(self) -> bool:
        return self.direction_agreement is not None

    @property
    def leading(self) -> Floats:
        """The values to rank by."""
        return self.estimates if self.validated is None else self.validated

    @property
    def expected_tau(self) -> Floats:
        """The best guess at how the reported cuts classify new subjects."""
        return self.fit.tau if self.corrected_tau is None else self.corrected_tau


def _search(groups: Groups, rule: Rule) -> Search:
    if rule.method == "empirical":
        return EmpiricalSearch(groups, rule)
    from nbsym.estimation.smooth import SmoothSearch  # loads SciPy

    return SmoothSearch(groups, rule)


def fit_cuts(groups: Groups | None, rule: Rule, rho: Floats) -> Fit:
    """Given distributions need no `groups`."""
    if rule.distributions is None and groups is not None:
        return _search(groups, rule).fit(rho) if rule.cuts is None else fit_given(groups, rule.cuts, rule)
    from nbsym.estimation.smooth import fit_distributions

    return fit_distributions(rule.distributions or (), rule, rho, groups)


def unresampled(fits: Sequence[Fit], setting: Setting, *, validated: bool = False) -> list[Assessment]:
    """Apparent values with delta-method intervals. They count as validated where nothing was chosen."""
    counts = np.stack([fit.counts for fit in fits])
    possible = np.stack([fit.possible for fit in fits])
    estimates = setting.stacked(np.stack([fit.tau for fit in fits])).T
    intervals = including(delta_intervals(counts, possible, setting, setting.names).swapaxes(0, 1), estimates)
    assessments = [
        Assessment(fit, estimate, interval, fit.plausible_cuts)
        for fit, estimate, interval in zip(fits, estimates, intervals, strict=True)
    ]
    if not validated:
        return assessments
    observed = np.stack([fit.observed_tau for fit in fits])
    return [
        replace(assessment, validated=values, corrected=values, corrected_tau=tau)
        for assessment, values, tau in zip(assessments, setting.stacked(observed).T, observed, strict=True)
    ]


def assess(
    values: Floats,
    codes: Integers,
    plan: Plan,
    *,
    groups: Groups | None = None,
    threads: int | None = None,
    advance: Advance | None = None,
) -> tuple[Assessment, Resamples | None]:
    """One marker. Pass its `groups` if they are already sorted."""
    rule, setting = plan.rule, plan.setting
    groups = groups or sorted_groups(values, codes, len(setting.rho))
    if not (plan.resamples and rule.learns_from_data):
        fit = fit_cuts(groups, rule, setting.rho)
        return unresampled([fit], setting, validated=plan.resamples > 0)[0], None
    search = _search(groups, rule)
    fit = search.fit(setting.rho)
    ranks = ranks_by_stage(values, codes, len(groups))
    resamples = resample(
        search,
        groups,
        ranks,
        setting,
        at_cut=rule.at_cut,
        count=plan.resamples,
        seed=plan.seed,
        threads=threads,
        advance=advance,
    )
    return _validated(fit, resamples, plan), resamples


def _validated(fit: Fit, resamples: Resamples, plan: Plan) -> Assessment:
    centre = corrected_tau(fit, resamples, plan.rule, plan.setting)
    tables = np.stack([fit.tau, resamples.validated, centre, fit.observed_tau])
    estimates, validated, corrected, observed = plan.setting.stacked(tables).T
    intervals = reduce(
        including, (validated, corrected, observed), intervals_around(centre, fit, plan.setting, plan.seed)
    )
    agreement = float(np.mean(resamples.higher == fit.higher))
    return Assessment(
        fit,
        estimates=estimates,
        intervals=intervals,
        cut_intervals=cut_intervals(fit, resamples),
        validated=validated,
        corrected=corrected,
        corrected_tau=centre,
        direction_agreement=agreement,
    )


def assess_many(values: Floats, codes: Integers, plan: Plan) -> list[Assessment]:
    """A block of markers (markers, subjects), on one thread."""
    rule, setting = plan.rule, plan.setting
    if plan.resamples:
        return [assess(marker, codes, plan, threads=1)[0] for marker in values]
    stages = len(setting.rho)
    if rule.learns_from_data and rule.method == "empirical" and len(codes) <= FULL_UP_TO:
        fits = fit_ladder(wide_ladder(values, codes, stages), rule, setting.rho)
    else:
        fits = [fit_cuts(sorted_groups(marker, codes, stages), rule, setting.rho) for marker in values]
    return unresampled(fits, setting)


def assess_table(tau: Floats, counts: Counts, setting: Setting) -> Assessment:
    """A published table; its counts are all zero where they are unknown."""
    no_cuts = np.empty((0, 2))
    fit = Fit(higher=True, cuts=np.empty(0), counts=counts, tau=tau, plausible_cuts=no_cuts)
    intervals = delta_intervals(counts, fit.possible, setting, setting.names) if counts.any() else None
    return Assessment(fit, setting.stacked(tau), intervals, no_cuts)
