"""Comparing one test with another in the same subjects, and with itself in another group."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import inf
from typing import Any

import numpy as np

from nbsym.algebra.comparisons import swap_prevalence, swap_ratio
from nbsym.algebra.quantity import UNBOUNDED
from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.inference.assessment import Assessment
from nbsym.inference.comparison import FEW_SUBJECTS, Comparison, Difference
from nbsym.inference.influences import per_subject
from nbsym.inference.intervals import wald_interval
from nbsym.inference.measures import reported_values
from nbsym.inference.sampling import (
    cluster_totals,
    critical_value,
    variance_between,
    variance_of_total,
)
from nbsym.kernels.kernel import Kernel

COMPARED = ("relative_utility", "net_benefit", "rnb_rule_in", "rnb_rule_out", "sensitivity", "specificity")


@np.errstate(all="ignore")
def _differences(first: Assessment, second: Assessment) -> dict[str, float]:
    wanted = dict.fromkeys([*COMPARED, *first.setting.asked, *first.setting.own])
    names = [name for name in wanted if name in first.setting.names and name in second.setting.names]
    gaps = reported_values(first, names) - reported_values(second, names)
    return dict(zip(names, gaps.tolist(), strict=True))


def _intervals(differences: Mapping[str, float], variances: Floats, *pair: Assessment) -> dict[str, Any]:
    critical = critical_value(
        pair[0].setting.level, min(found.table.freedom for found in pair if found.table)
    )
    ends = wald_interval(np.array([*differences.values()]), np.sqrt(variances), critical, UNBOUNDED)
    return dict(zip(differences, map(tuple, ends.tolist()), strict=True))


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
        healthy, diseased = setting.stacked(tau, ["expected_utility"], rho=setting.rho_at(np.array([0, 1])))[
            0
        ]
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
    intervals = _intervals(found.differences, variances, first, second)
    return replace(found, intervals=intervals, n=int(both.sum()))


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
        own = variance_between(one, design) + variance_between(other, design)
        variances += variance_between(one - other, design) - own  # less twice their covariance
    return Difference(
        first, second, differences, _intervals(differences, np.maximum(variances, 0), *pair.values())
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
    in_cells = per_subject(in_tau, fit.weighted_counts)
    weights = 1.0 if cohort.weights is None else cohort.weights
    through_tau = in_cells.reshape(len(names), -1).take(cohort.cells(results), axis=1) * weights
    if setting.subjects_behind_rho is None:
        return through_tau, np.zeros((len(names), 1))
    return through_tau, (in_rho / cohort.totals.sum()).take(cohort.codes, axis=1) * weights
