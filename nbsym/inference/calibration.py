"""How well predicted risks agree with what happened."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nbsym.algebra.quantity import PROBABILITY, RATIO, UNBOUNDED
from nbsym.data.arrays import Flags, Floats
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.inference.intervals import agresti_coull_interval, wald_interval
from nbsym.inference.sampling import critical_value, degrees_of_freedom, variance_of_total
from nbsym.rules.grouping import effective_size
from nbsym.rules.regression import OrdinalModel

MOST_GROUPS, FEWEST_IN_A_GROUP = 10, 20


@dataclass(frozen=True)
class RiskGroup:
    """Subjects of like predicted risk: a point of the calibration plot."""

    n: int
    predicted: float
    observed: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Calibration:
    """At one boundary. Perfect risks have the ratio 1, the intercept 0 and the slope 1."""

    from_stage: str
    observed_over_expected: float
    intercept: float  # of the logistic regression whose offset is the log odds of the risk
    slope: float  # of the one that has that as its covariate
    slope_intercept: float  # the intercept of that second regression, which draws the calibration curve
    intervals: dict[str, tuple[float, float]]
    certain: int  # subjects with a risk of 0 or 1, which has no log odds, and so no part in the regressions
    groups: list[RiskGroup]

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, risks: Floats, cohort: Cohort, setting: Setting) -> Self:
        """A given prevalence reweights the stages to it, as case-control data need."""
        subjects = cohort.subset(~np.isnan(risks))
        risks, ill = risks[~np.isnan(risks)], subjects.codes >= setting.split
        sample = _WeightedSubjects.of(subjects, setting)
        weights, uncertain = sample.weights, (risks > 0) & (risks < 1)
        ratio = weights @ ill / (weights @ risks)
        ratio_influences = weights * (ill - ratio * risks) / (weights @ risks)
        log_odds = np.where(uncertain, np.log(risks) - np.log1p(-risks), 0)
        level, level_influences = _regression(log_odds, ill, weights * uncertain, free_slope=False)
        line, line_influences = _regression(log_odds, ill, weights * uncertain, free_slope=True)
        errors = sample.standard_errors(np.stack([ratio_influences, level_influences[0], line_influences[1]]))
        values = {
            "observed_over_expected": float(ratio),
            "intercept": float(level[0]),
            "slope": float(line[1]),
        }
        scales = (RATIO, UNBOUNDED, UNBOUNDED)
        intervals = {
            name: sample.interval(value, error, scale)
            for (name, value), error, scale in zip(values.items(), errors, scales, strict=True)
        }
        return cls(
            setting.stages[setting.split],
            **values,
            slope_intercept=float(line[0]),
            intervals=intervals,
            certain=int(np.count_nonzero(~uncertain)),
            groups=_risk_groups(risks, ill, sample),
        )


@dataclass(frozen=True)
class _WeightedSubjects:
    cohort: Cohort
    weights: Floats
    stages_fixed: bool
    critical: float

    @classmethod
    def of(cls, cohort: Cohort, setting: Setting) -> Self:
        weights = np.ones(len(cohort)) if cohort.weights is None else cohort.weights
        given = setting.subjects_behind_rho is None
        if given:
            weights = weights * (setting.rho / cohort.totals)[cohort.codes]
        return cls(cohort, weights, given, critical_value(setting.level, degrees_of_freedom(cohort.design)))

    def standard_errors(self, influences: Floats) -> Floats:
        if self.stages_fixed:  # each stage's total weight cannot vary
            members = np.eye(self.cohort.k)[self.cohort.codes]
            shares = np.nan_to_num(self.weights / (self.weights @ members)[self.cohort.codes])
            influences = influences - (influences @ members)[:, self.cohort.codes] * shares
        return np.sqrt(variance_of_total(influences, self.cohort))

    def interval(self, value: float, error: float, bounds: tuple[float, float]) -> tuple[float, float]:
        low, high = wald_interval(value, error, self.critical, bounds).tolist()
        return low, high


def _regression(log_odds: Floats, ill: Flags, weights: Floats, *, free_slope: bool) -> tuple[Floats, Floats]:
    """The intercept, and the slope unless it is held at 1, with each subject's influence on them.

    They are NaN where the likelihood has no maximum: without cases or controls, or for a slope if those do not overlap.
    """
    columns = np.stack([np.ones(len(ill)), log_odds])[: 1 + free_slope]
    used = weights > 0
    cases, controls = log_odds[used & ill], log_odds[used & ~ill]
    if not (len(cases) and len(controls)) or (
        free_slope and (cases.min() >= controls.max() or cases.max() <= controls.min())
    ):
        return np.full(len(columns), np.nan), np.full(columns.shape, np.nan)
    offset = log_odds * (not free_slope)
    model = OrdinalModel(
        columns[1:, used], ill[used].astype(np.int8), 2, weights[used], offset=offset[used], ridge=0
    )
    coefficients = np.concatenate(model.unscaled(model.parameters))
    fitted = 1 / (1 + np.exp(-offset - coefficients @ columns))
    information = columns * (weights * fitted * (1 - fitted)) @ columns.T
    return coefficients, np.linalg.pinv(information) @ (columns * (weights * (ill - fitted)))


def _risk_groups(risks: Floats, ill: Flags, sample: _WeightedSubjects) -> list[RiskGroup]:
    count = int(np.clip(len(risks) // FEWEST_IN_A_GROUP, 2, MOST_GROUPS))
    numbers = np.searchsorted(np.quantile(risks, np.arange(1, count) / count), risks)
    groups = []
    for number in np.unique(numbers[sample.weights > 0]):
        members = numbers == number
        shares = sample.weights * members / sample.weights[members].sum()
        observed = float(shares @ ill)
        if 1e-12 < observed < 1 - 1e-12:
            error = sample.standard_errors((shares * (ill - observed))[None])[0]
            low, high = sample.interval(observed, error, PROBABILITY)
        else:  # a group with no cases, or only cases, has no variance of its own
            low, high = agresti_coull_interval(observed, effective_size(shares), sample.critical).tolist()
        groups.append(RiskGroup(int(members.sum()), float(shares @ risks), observed, (low, high)))
    return groups
