"""One marker from its values to its validated quantities, and many markers at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nbsym.estimation.arrays import Counts, Floats, Groups, Integers
from nbsym.estimation.delta import delta_intervals
from nbsym.estimation.empirical import EmpiricalSearch, GivenCuts, fit_ladder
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
    validated: Floats | None = None
    validated_tau: Floats | None = None
    corrected_tau: Floats | None = None  # what resampled intervals are spread around
    direction_agreement: float | None = None  # the share of resamples that chose the reported direction

    @property
    def leading(self) -> Floats:
        """The values to report and to rank by."""
        return self.estimates if self.validated is None else self.validated

    @property
    def leading_tau(self) -> Floats:
        return self.fit.tau if self.validated_tau is None else self.validated_tau


def _search(groups: Groups, rule: Rule) -> Search:
    if rule.cuts is not None:
        return GivenCuts(groups, rule, rule.cuts)
    if rule.method == "empirical":
        return EmpiricalSearch(groups, rule)
    from nbsym.estimation.smooth import SmoothSearch  # loads SciPy

    return SmoothSearch(groups, rule)


def fit_cuts(groups: Groups | None, rule: Rule, rho: Floats) -> Fit:
    """Given distributions need no `groups`."""
    if rule.distributions is None and groups is not None:
        return _search(groups, rule).fit(rho)
    from nbsym.estimation.smooth import fit_distributions

    return fit_distributions(rule.distributions or (), rule, rho, groups)


def _stacked(tau: Floats, setting: Setting) -> Floats:
    return np.array(list(setting.quantities(tau).values()))


def unresampled(fits: Sequence[Fit], setting: Setting, *, validated: bool = False) -> list[Assessment]:
    """Apparent values with delta-method intervals. They count as validated where nothing was chosen."""
    counts = np.stack([fit.counts for fit in fits])
    possible = np.stack([fit.possible for fit in fits])
    estimates = _stacked(np.stack([fit.tau for fit in fits]), setting).T
    intervals = including(delta_intervals(counts, possible, setting, setting.names).swapaxes(0, 1), estimates)
    observed = counts / counts.sum(axis=1, keepdims=True)
    checks = (
        zip(_stacked(observed, setting).T, observed, strict=True) if validated else [(None, None)] * len(fits)
    )
    return [
        Assessment(fit, estimate, interval, fit.plausible_cuts, *check)
        for fit, estimate, interval, check in zip(fits, estimates, intervals, checks, strict=True)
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
    validated_tau, centre = resamples.validated, corrected_tau(fit, resamples, rule, setting)
    observed_tau = fit.counts / fit.counts.sum(axis=0)
    estimates, observed, validated = _stacked(np.stack([fit.tau, observed_tau, validated_tau]), setting).T
    spread = intervals_around(centre, fit, setting, plan.seed)
    intervals = including(including(spread, validated), observed)
    agreement = float(np.mean(resamples.higher == fit.higher))
    spans = cut_intervals(fit, resamples)
    return Assessment(
        fit, estimates, intervals, spans, validated, validated_tau, centre, agreement
    ), resamples


def assess_many(values: Floats, codes: Integers, plan: Plan) -> list[Assessment]:
    """A block of markers (markers, subjects), on one thread."""
    rule, setting = plan.rule, plan.setting
    if plan.resamples:
        return [assess(marker, codes, plan, threads=1)[0] for marker in values]
    stages = len(setting.rho)
    if (
        rule.learns_from_data
        and rule.cuts is None
        and rule.method == "empirical"
        and len(codes) <= FULL_UP_TO
    ):
        fits = fit_ladder(wide_ladder(values, codes, stages), rule, setting.rho)
    else:
        fits = [fit_cuts(sorted_groups(marker, codes, stages), rule, setting.rho) for marker in values]
    return unresampled(fits, setting)


def assess_table(tau: Floats, counts: Counts, setting: Setting) -> Assessment:
    """A published table; its counts are all zero where they are unknown."""
    no_cuts = np.empty((0, 2))
    fit = Fit(True, no_cuts[:, 0], counts, tau, no_cuts)
    intervals = delta_intervals(counts, fit.possible, setting, setting.names) if counts.any() else None
    return Assessment(fit, _stacked(tau, setting), intervals, no_cuts)
