"""Simulated studies, each compared with the exact truth for the cuts that it chose."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.inference.assessment import Assessment, assess
from nbsym.inference.measures import measures
from nbsym.inference.resampling import Plan
from nbsym.inference.sampling import critical_value
from nbsym.inference.tables import ClassificationTable
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import Unusable
from nbsym.rules.search.smooth_optimum import true_classification

FIELDS = ("truth", "apparent", "validated", "low", "high", "delta_width")
_SLACK = 1e-12  # so that an interval of no width covers the value that it equals


@dataclass(frozen=True)
class Scenario:
    distributions: Sequence[Any]
    sizes: Integers
    rule: Cuts
    setting: Setting  # `asked` has the quantities
    resamples: int
    stream: tuple[int, ...]  # scenarios with the same stream analyse the same subjects
    consecutive: bool = False  # only the total is fixed, and the prevalence is estimated

    def optimum(self) -> Floats:
        """The quantities at the population's best cuts, and then those cuts."""
        fit = replace(self.rule, method=list(self.distributions)).fit_distributions(self.setting)
        return np.append(self.values_of(fit.tau), np.asarray(fit.cuts))

    def values_of(self, tau: Floats) -> Floats:
        return self.setting.stacked(tau, self.setting.asked)


@dataclass(frozen=True, repr=False)
class SimulatedStudies:
    rows: Sequence[Mapping[str, Any]]
    n_studies: int
    n_resamples: int
    seed: int
    prevalence_given: bool
    setting: Setting  # of the first design
    rerun: Mapping[str, str]

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.setting.inputs


def run_studies(scenario: Scenario, studies: range, optimum: Floats) -> Floats:
    """(studies, FIELDS, quantities + cuts). A study whose data cannot be analysed is all NaN."""
    outcomes = np.full((len(studies), len(FIELDS), len(optimum)), np.nan)
    asked, setting = scenario.setting.asked, scenario.setting
    wanted, critical = [setting.names.index(name) for name in asked], critical_value(setting.level)
    assessed = {}
    for at, study in enumerate(studies):
        with suppress(Unusable):
            assessed[at] = _study(scenario, np.random.default_rng([*scenario.stream, study]))
    for (at, found), measured in zip(assessed.items(), measures([*assessed.values()]), strict=True):
        truth, apparent, validated, low, high, delta_width = outcomes[at]
        fit, cuts = found.fit, np.asarray(found.fit.cuts)
        arrays = {kind: values[wanted] for kind, values in measured.arrays.items()}
        true_tau = true_classification(scenario.distributions, cuts, bool(fit.higher))
        truth[:] = *scenario.values_of(true_tau), *optimum[len(asked) :]
        apparent[:] = *arrays["estimates"], *cuts
        if "validated" in arrays:
            validated[: len(asked)] = [measured.value(name) for name in asked]
        low[:], high[:] = np.vstack([arrays["intervals"], np.asarray(found.cut_intervals)]).T
        delta_width[: len(asked)] = (
            2 * critical * ClassificationTable.of(fit).standard_errors(found.setting, asked)
        )
    return outcomes


def _study(scenario: Scenario, rng: np.random.Generator) -> Assessment:
    setting, sizes = scenario.setting, scenario.sizes
    if scenario.consecutive:
        sizes = rng.multinomial(sizes.sum(), setting.rho)
        setting = replace(setting, rho=sizes / sizes.sum(), subjects_behind_rho=int(sizes.sum()))
    samples = [
        source.rvs(size, random_state=rng) for source, size in zip(scenario.distributions, sizes, strict=True)
    ]
    columns = {scenario.rule.column: np.concatenate(samples, dtype=np.float64)}
    cohort = Cohort.from_codes(columns, np.repeat(np.arange(len(sizes)), sizes), setting.stages)
    return assess(
        scenario.rule, cohort, setting, Plan(scenario.resamples, int(rng.integers(2**32)), threads=1)
    )


@np.errstate(all="ignore")
def performance(outcomes: Floats, estimator: str) -> dict[str, float]:
    """Bias, RMSE and coverage with their Monte Carlo errors, from one quantity's (studies, FIELDS).

    Bias and RMSE rest on the `studies` in which both the estimate and the truth are finite.
    """
    field = dict(zip(FIELDS, outcomes.T, strict=True))
    truth, low, high = field["truth"], field["low"], field["high"]
    errors = field[estimator] - truth
    errors = errors[np.isfinite(errors)]
    judged = ~np.isnan(truth) & ~np.isnan(low)
    covered = ((low - _SLACK <= truth) & (truth <= high + _SLACK))[judged]
    rmse = np.sqrt(_mean(errors**2))
    return {
        "studies": len(errors),
        "truth": _mean(truth[judged]),
        "bias": _mean(errors),
        "bias_mcse": _error_of_mean(errors),
        "rmse": rmse,
        "rmse_mcse": _error_of_mean(errors**2) / (2 * rmse or 1),
        "coverage": _mean(covered),
        "coverage_mcse": _error_of_mean(covered),
        "width": _mean((high - low)[judged]),
        "delta_width": _mean(field["delta_width"][judged]),
    }


def _mean(values: Any) -> float:
    return float(np.mean(values)) if len(values) else np.nan


def _error_of_mean(values: Any) -> float:
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan
