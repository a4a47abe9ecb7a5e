"""Simulated studies, each compared with the exact truth for the cuts that it chose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nbsym.estimation.arrays import Floats, Integers
from nbsym.estimation.assessment import Plan, assess
from nbsym.estimation.delta import Z, standard_errors
from nbsym.estimation.smooth import fit_distributions, true_classification

FIELDS = ("truth", "apparent", "validated", "low", "high", "delta_width")
_SLACK = 1e-12  # so that an interval of no width covers the value that it equals


@dataclass(frozen=True)
class Design:
    distributions: Sequence[Any]
    sizes: Integers
    plan: Plan
    quantities: Sequence[str]
    stream: tuple[int, ...]  # designs with the same stream analyse the same subjects
    consecutive: bool = False  # only the total is fixed, and the prevalence is estimated

    def optimum(self) -> tuple[Floats, Floats]:
        """The quantities at the population's best cuts, and those cuts."""
        fit = fit_distributions(self.distributions, self.plan.rule, self.plan.setting.rho)
        return self.values_of(fit.tau), fit.cuts

    def values_of(self, tau: Floats) -> Floats:
        return self.plan.setting.stacked(tau, self.quantities)


def run_studies(design: Design, studies: range, best_cuts: Floats) -> Floats:
    """(studies, FIELDS, quantities + cuts). A study whose data cannot be analysed is all NaN."""
    outcomes = np.full((len(studies), len(FIELDS), len(design.quantities) + len(best_cuts)), np.nan)
    for outcome, study in zip(outcomes, studies, strict=True):
        _run_study(design, np.random.default_rng([*design.stream, study]), best_cuts, outcome)
    return outcomes


def _run_study(design: Design, rng: np.random.Generator, best_cuts: Floats, outcome: Floats) -> None:
    setting, sizes = design.plan.setting, design.sizes
    if design.consecutive:
        sizes = rng.multinomial(sizes.sum(), setting.rho)
        setting = replace(setting, rho=sizes / sizes.sum(), subjects_behind_rho=int(sizes.sum()))
    samples = [
        source.rvs(size, random_state=rng) for source, size in zip(design.distributions, sizes, strict=True)
    ]
    if not sizes.all() or (design.plan.rule.method != "empirical" and not all(map(np.ptp, samples))):
        return
    plan = replace(design.plan, setting=setting, seed=int(rng.integers(2**32)))
    codes = np.repeat(np.arange(len(sizes)), sizes)
    found, _ = assess(np.concatenate(samples, dtype=np.float64), codes, plan, threads=1)
    fit, wanted = found.fit, [setting.names.index(name) for name in design.quantities]
    truth, apparent, validated, low, high, delta_width = outcome
    truth[:] = *design.values_of(true_classification(design.distributions, fit.cuts, fit.higher)), *best_cuts
    apparent[:] = *found.estimates[wanted], *fit.cuts
    if found.validated is not None:
        validated[: len(wanted)] = found.validated[wanted]
    if found.intervals is not None:
        low[:], high[:] = np.vstack([found.intervals[wanted], found.cut_intervals]).T
    delta_width[: len(wanted)] = (
        2 * Z * standard_errors(fit.counts / sizes, sizes, setting, design.quantities)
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
