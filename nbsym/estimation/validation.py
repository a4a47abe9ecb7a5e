"""Intervals for how the reported cuts will do in new subjects, when the same subjects chose those cuts.

tests/benchmarks/coverage.py measures their coverage and width.
"""

from functools import cache

import numpy as np
from sympy import Symbol, symbols

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.estimation import streams
from nbsym.estimation.arrays import Floats
from nbsym.estimation.delta import LEVEL, pseudo_counts
from nbsym.estimation.resampling import Resamples
from nbsym.estimation.rules import Fit, Rule
from nbsym.estimation.setting import Setting
from nbsym.kernels.kernel import Kernel

DRAWS = 2000
PRIOR_SUBJECTS = 0.5  # Jeffreys' prior
# The optimism that is taken off is itself an estimate, so errors spread more than with fixed cuts.
WIDENING = 1.08


def corrected_tau(fit: Fit, resamples: Resamples, rule: Rule, setting: Setting) -> Floats:
    """The observed rates at the reported cuts, less their optimism.

    The mean out-of-bag table mixes many cuts, so its sensitivity is not that of the reported ones. It gives
    the size of the correction, in the criterion; in-bag less out-of-bag rates give its direction.
    """
    observed, validated = fit.observed_tau, resamples.validated
    optimism = resamples.in_bag.mean(axis=0) - validated
    steps, decided = rule.criterion.steps(setting.rho)
    running, running_optimism, excess = (
        np.cumsum(table, axis=0)[:-1] for table in (observed, optimism, observed - validated)
    )
    for cuts in (slice(decided), slice(decided, None)):
        total = (steps * running_optimism)[cuts].sum()
        if total > 0:
            running[cuts] -= np.clip((steps * excess)[cuts].sum() / total, 0, 2) * running_optimism[cuts]
    tau = np.diff(np.maximum.accumulate(np.clip(running, 0, 1), axis=0), axis=0, prepend=0, append=1)
    tau *= fit.possible[:, None]
    return np.divide(tau, tau.sum(axis=0), out=observed, where=tau.sum(axis=0) > 0)


def plausible_tables(tau: Floats, fit: Fit, setting: Setting, seed: int) -> tuple[Floats, Floats]:
    """Draws of tau and rho, spread as the sample sizes allow."""
    rng = np.random.default_rng([seed, streams.PLAUSIBLE_TABLES])
    rho = setting.plausible_rho(rng, DRAWS)  # first, so that it is the same for every marker
    prior = PRIOR_SUBJECTS * pseudo_counts(fit.possible)
    masses = rng.standard_gamma(tau * fit.counts.sum(axis=0) / WIDENING**2 + prior, (DRAWS, *tau.shape))
    return masses / masses.sum(axis=1, keepdims=True), rho


def central_range(draws: Floats) -> Floats:
    """(..., 2): the middle LEVEL of the draws on the last axis, which may be infinite. NaN is left out."""
    ascending = np.sort(draws, axis=-1)
    last = np.maximum(np.count_nonzero(~np.isnan(ascending), axis=-1, keepdims=True) - 1, 0)
    tail = (last * (1 - LEVEL) / 2).astype(int)
    return np.take_along_axis(ascending, np.concatenate([tail, last - tail], axis=-1), axis=-1)


def intervals_around(tau: Floats, fit: Fit, setting: Setting, seed: int) -> Floats:
    """(names, 2): the central range of each quantity over plausible tables."""
    tables, rho = plausible_tables(tau, fit, setting, seed)
    values = setting.quantities(tables, rho=rho, q=setting.shares(tau))
    intervals = central_range(np.array(list(values.values())))
    if setting.subjects_behind_rho is not None:
        # These two are minima over the actions, and draws of a minimum run low where actions tie, as they do at
        # r = prior odds. The least of the actions' own upper limits does not.
        gains = _over_one_action().unchecked(
            tested=values["expected_utility"],
            perfect=values["eu_perfect"],
            action=setting.utility @ rho.T,
            harm=setting.harm,
        )
        for name, by_action in gains.items():
            at = setting.names.index(name)
            intervals[at, 1] = np.fmax(intervals[at, 1], central_range(by_action)[:, 1].min())
    return intervals


@cache
def _over_one_action() -> Kernel:
    """Net benefit and relative utility over one action, from three expected utilities."""
    known = dict(
        zip(symbols("expected_utility eu_perfect eu_no_test"), symbols("tested perfect action"), strict=True)
    )
    formulas = {}
    for name in ("net_benefit", "relative_utility"):
        formulas[name] = known[Symbol(name)] = CATALOGUE[name].definition.xreplace(known)
    return Kernel(formulas, 2)


def including(intervals: Floats, values: Floats) -> Floats:
    return np.stack([np.fmin(intervals[..., 0], values), np.fmax(intervals[..., 1], values)], axis=-1)


def cut_intervals(fit: Fit, resamples: Resamples) -> Floats:
    """From the resamples that chose the reported direction. They cannot leave the data, as the best cut may."""
    agreeing = np.vstack([resamples.cuts[resamples.higher == fit.higher], fit.cuts])
    low, high = fit.plausible_cuts.T
    return including(including(central_range(agreeing.T), low), high)
