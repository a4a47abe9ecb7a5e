"""Sample sizes. Each function gives an unrounded number of subjects."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from math import ceil, sqrt
from statistics import NormalDist

import numpy as np
from sympy import Rational, lambdify, pi

from nbsym.algebra.two_stage import a_1, a_2, area_covariance, area_variance, c_0, c_1, kappa
from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting
from nbsym.estimation.two_stage.delta import standard_errors

# The roundings of sqrt(2) and 1/(32 pi) in the published formula, kept so that published sizes come out.
_ROOT_TWO, _SCALE = 1.414, Rational("0.0099")

_quantile = NormalDist().inv_cdf


@cache
def _functions() -> tuple[Callable[..., float], Callable[..., float]]:
    rounding = 32 * pi * _SCALE
    return (
        lambdify((a_1, kappa), rounding * area_variance(), "math"),
        lambdify((a_1, a_2, c_0, c_1, kappa), rounding * area_covariance(), "math"),
    )


def _separation(area: float) -> float:
    return _ROOT_TWO * _quantile(area)


def _indicator_covariance(areas: tuple[float, float], correlation: float) -> float:
    """Of two events with these chances, each that a normal lies below a limit: the joint density, integrated."""
    h, k = map(_quantile, areas)
    nodes, weights = np.polynomial.legendre.leggauss(20)
    c = correlation * (nodes + 1) / 2
    density = np.exp((2 * c * h * k - h**2 - k**2) / (2 * (1 - c**2))) / (2 * np.pi * np.sqrt(1 - c**2))
    return float(weights @ density) * correlation / 2


@dataclass(frozen=True)
class AreaVariances:
    """Each is times the number of cases.

    With `continuous` they are those of the trapezoidal area of normal markers with equal spreads, whose pairs
    of subjects are correlated through the one that they share. Otherwise they are Obuchowski's.
    """

    ratio: float  # controls for each case
    continuous: bool

    def of_area(self, area: float) -> float:
        if self.continuous:
            return self._covariance((area, area), (1, 1))
        return _functions()[0](_separation(area), self.ratio)

    def of_difference(self, areas: tuple[float, float], correlations: tuple[float, float]) -> float:
        return sum(map(self.of_area, areas)) - 2 * self._covariance(areas, correlations)

    def _covariance(self, areas: tuple[float, float], correlations: tuple[float, float]) -> float:
        if not self.continuous:
            return _functions()[1](*map(_separation, areas), *correlations, self.ratio)
        controls, cases = (_indicator_covariance(areas, within / 2) for within in correlations)
        return cases + controls / self.ratio


def for_power(null_variance: float, variance: float, difference: float, alpha: float, power: float) -> float:
    """For a two-sided test."""
    spread = _quantile(1 - alpha / 2) * sqrt(null_variance) + _quantile(power) * sqrt(variance)
    return (spread / difference) ** 2


def for_precision(variance: float, half_width: float, alpha: float) -> float:
    return variance * (_quantile(1 - alpha / 2) / half_width) ** 2


def variance_of_quantity(
    name: str, tau: Floats, setting: Setting, shares: Floats, *, consecutive: bool
) -> float:
    """Times the number of subjects, who come from the stages in the given shares.

    A consecutive sample also estimates the prevalence.
    """
    sampled = shares > 0
    sizes = np.where(sampled, shares, np.inf)  # a stage that never occurs adds nothing
    design = replace(setting, subjects_behind_rho=1 if consecutive else None)
    return float(standard_errors(tau, sizes, design, [name])[0]) ** 2


def rounded_up(size: float) -> int:
    """Not up from a whole number that rounding error has nudged."""
    return ceil(size * (1 - 1e-12))


def consecutive_total(cases: float, controls: float, prevalence: float) -> int:
    """The patients among whom enough cases and enough controls are expected."""
    return rounded_up(max(cases / prevalence, controls / (1 - prevalence)))


def normal_score_correlation(first: Floats, second: Floats) -> float:
    """The correlation on the binormal model's own scale, whatever the markers' units. NaN if there is none."""
    from scipy.special import ndtri

    scores = []
    for values in (first, second):
        _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            return np.nan
        scores.append(ndtri((np.cumsum(counts) - counts / 2) / len(values))[index])
    return float(np.asarray(np.corrcoef(scores))[0, 1])
