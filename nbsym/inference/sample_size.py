"""The subjects needed to test or estimate an area, or to estimate a relative net benefit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import ceil, sqrt
from statistics import NormalDist

import numpy as np
from sympy import Rational, lambdify, pi

from nbsym.algebra.binormal_area import a_1, a_2, area_covariance, area_variance, c_0, c_1, kappa
from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.inference.roc.markers import Marker
from nbsym.inference.tables import ClassificationTable

GROUPS = ("Controls", "Cases")
VARIANCES = ("obuchowski", "continuous")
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


@dataclass(frozen=True, repr=False)
class Sizes:
    """Sizes are for each sample; two unpaired tests need two. The totals cover both."""

    cases: int
    controls: int
    unrounded_cases: float
    per_stage: dict[str, int]
    samples: int
    case_control_total: int
    consecutive_total: int | None  # needs a prevalence


@dataclass(frozen=True)
class AreaAim:
    """To tell one area from `null`, or two areas apart; with a `half_width`, to estimate that much."""

    areas: Sequence[float]
    null: float
    correlations: tuple[float, float] | None  # among controls and cases; None for separate samples
    variance: str | None  # None for the default
    power: float
    prevalence: float | None
    prevalence_given: bool
    pilot_markers: Sequence[Marker]
    alpha: float
    ratio: float
    half_width: float | None

    def _unrounded_cases(self) -> float:
        variances = AreaVariances(self.ratio, self.variance == "continuous")
        first, second = [*self.areas, self.null][:2]
        if len(self.areas) == 1:
            null_variance, variance = variances.of_area(second), variances.of_area(first)
        else:
            within, middle = self.correlations or (0.0, 0.0), (first + second) / 2
            null_variance = variances.of_difference((middle, middle), within)
            variance = variances.of_difference((first, second), within)
        if self.half_width is not None:
            return _for_precision(variance, self.half_width, self.alpha)
        spread = _quantile(1 - self.alpha / 2) * sqrt(null_variance) + _quantile(self.power) * sqrt(variance)
        return (spread / (first - second)) ** 2

    def sizes(self) -> Sizes:
        unrounded = self._unrounded_cases()
        samples = 2 if len(self.areas) == 2 and self.correlations is None else 1
        controls, cases = _rounded_up(unrounded * self.ratio), _rounded_up(unrounded)
        consecutive = None
        if self.prevalence is not None:  # the patients among whom enough of both are expected
            consecutive = samples * _rounded_up(
                max(cases / self.prevalence, controls / (1 - self.prevalence))
            )
        per_stage = dict(zip(GROUPS, (controls, cases), strict=True))
        return Sizes(
            cases, controls, unrounded, per_stage, samples, samples * (cases + controls), consecutive
        )


@dataclass(frozen=True)
class AssumedTest:
    tau: Floats
    setting: Setting
    cut: tuple[Marker, float] | None = None  # a pilot's best
    negative: str | None = None  # the negative result of a pilot's table


@dataclass(frozen=True)
class GainAim:
    """To estimate a quantity of a test whose cuts are fixed."""

    quantity: str
    test: AssumedTest
    alpha: float
    ratio: float
    half_width: float

    def sizes(self) -> Sizes:
        rho = self.test.setting.rho
        for_each_case = np.r_[self.ratio, self.test.setting.stage_mixes[1]]
        cases = self._subjects(for_each_case, consecutive=False)
        if not cases > 1e-9:
            raise InputError(
                "The assumed test gives every subject of a stage the same result, so its net benefit has no variance "
                "to plan by. Assume a sensitivity and a specificity between 0 and 1, or a setting where testing pays."
            )
        sizes = [_rounded_up(cases * share) for share in for_each_case.tolist()]
        per_stage = {
            f"Stage {stage}": size for stage, size in zip(self.test.setting.stages, sizes, strict=True)
        }
        consecutive = _rounded_up(self._subjects(rho, consecutive=True))
        return Sizes(sum(sizes[1:]), sizes[0], cases, per_stage, 1, sum(sizes), consecutive)

    def _subjects(self, shares: Floats, *, consecutive: bool) -> float:
        """They come from the stages in these shares. A consecutive sample also estimates the prevalence."""
        tau = self.test.tau
        setting = replace(self.test.setting, subjects_behind_rho=1 if consecutive else None)
        sizes = np.where(shares > 0, shares, np.inf)  # a stage that never occurs adds nothing
        table = ClassificationTable(tau, sizes, np.ones(len(tau), bool))
        (error,) = table.standard_errors(setting, [self.quantity])
        return _for_precision(float(error) ** 2, self.half_width, self.alpha)


def _for_precision(variance: float, half_width: float, alpha: float) -> float:
    return variance * (_quantile(1 - alpha / 2) / half_width) ** 2


def _rounded_up(size: float) -> int:
    """Not up from a whole number that rounding error has nudged."""
    return ceil(size * (1 - 1e-12))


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
