"""How well predicted risks agree with what happened."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nbsym.algebra.quantity import PROBABILITY, RATIO
from nbsym.data.arrays import Flags, Floats
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.inference.sampling import critical_value, degrees_of_freedom, variance_of_total
from nbsym.inference.tables import including, wald_interval
from nbsym.rules.grouping import effective_size

MOST_GROUPS, FEWEST_IN_A_GROUP = 10, 20
_MOST_STEPS = 100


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
        ratio_moves = weights * (ill - ratio * risks) / (weights @ risks)
        log_odds = np.where(uncertain, np.log(risks) - np.log1p(-risks), 0)
        ones = np.ones((len(risks), 1))
        level, level_moves = _logistic(ones, log_odds, ill, weights * uncertain)
        line, line_moves = _logistic(
            np.column_stack([ones, log_odds]), 0 * log_odds, ill, weights * uncertain
        )
        errors = sample.standard_errors(np.stack([ratio_moves, level_moves[0], line_moves[1]]))
        values = {
            "observed_over_expected": float(ratio),
            "intercept": float(level[0]),
            "slope": float(line[1]),
        }
        scales = (RATIO, (-np.inf, np.inf), (-np.inf, np.inf))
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
        low, high = wald_interval(np.array(value), np.array(error), self.critical, bounds)
        return float(low), float(high)


def _logistic(columns: Floats, offset: Floats, ill: Flags, weights: Floats) -> tuple[Floats, Floats]:
    """The coefficients by Newton's method, and each subject's influence on them; NaN if there is no maximum."""
    coefficients = np.zeros(columns.shape[1])

    def log_likelihood(trial: Floats) -> float:
        linear = offset + columns @ trial
        return float(weights @ (ill * linear - np.logaddexp(0, linear)))

    reached = log_likelihood(coefficients)
    for _ in range(_MOST_STEPS):
        fitted = 1 / (1 + np.exp(-offset - columns @ coefficients))
        information = columns.T * (weights * fitted * (1 - fitted)) @ columns
        if not np.linalg.cond(information) < 1e13:
            break
        moves = np.linalg.inv(information) @ (columns.T * (weights * (ill - fitted)))
        step = moves.sum(axis=1)
        if np.abs(step).max() < 1e-10:
            return coefficients + step, moves
        while (trial := log_likelihood(coefficients + step)) < reached * (1 + 1e-13):
            step /= 2
        coefficients, reached = coefficients + step, trial
    return np.full(columns.shape[1], np.nan), np.full(columns.T.shape, np.nan)


def _risk_groups(risks: Floats, ill: Flags, sample: _WeightedSubjects) -> list[RiskGroup]:
    count = int(np.clip(len(risks) // FEWEST_IN_A_GROUP, 2, MOST_GROUPS))
    numbers = np.searchsorted(np.quantile(risks, np.arange(1, count) / count), risks)
    groups = []
    for number in np.unique(numbers[sample.weights > 0]):
        members = numbers == number
        shares = sample.weights * members / sample.weights[members].sum()
        observed = float(shares @ ill)
        error = sample.standard_errors((shares * (ill - observed))[None])[0]
        # A group with no cases, or only cases, has no variance of its own: Agresti and Coull's stands in.
        if not 1e-12 < observed < 1 - 1e-12:
            size = effective_size(shares) + sample.critical**2
            centre = 0.5 + (observed - 0.5) * effective_size(shares) / size
            margin = sample.critical * np.sqrt(centre * (1 - centre) / size)
            ends = including(np.clip([centre - margin, centre + margin], 0, 1), np.array(observed)).tolist()
        else:
            ends = sample.interval(observed, error, PROBABILITY)
        groups.append(RiskGroup(int(members.sum()), float(shares @ risks), observed, (ends[0], ends[1])))
    return groups
