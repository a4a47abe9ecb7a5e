"""The maximum-likelihood binormal ROC curve for ratings, by Fisher scoring.

A rating is a latent normal value cut at unknown thresholds z. The share of the disease-free below a
threshold is Phi(z), and that of the diseased is Phi(b z - a).
"""

from dataclasses import dataclass
from math import erfc, pi, sqrt
from statistics import NormalDist

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.errors import InputError
from nbsym.inference.roc.markers import Interval
from nbsym.inference.roc.points import RocPoints
from nbsym.inference.sampling import critical_value
from nbsym.rules.search.candidates import outside_runs

MOST_CATEGORIES = 50
_MOST_STEPS, _MOST_HALVINGS = 500, 40
_SETTLED = 1e-7  # the largest change in a parameter, at convergence
_NO_MAXIMUM = (
    "The binormal likelihood has no maximum for these data: too few ratings are shared by both groups. "
    "Use the trapezoidal area."
)

normal_cdf = np.vectorize(lambda z: erfc(-z / sqrt(2)) / 2, otypes=[float])
normal_quantile = np.vectorize(NormalDist().inv_cdf, otypes=[float])


@dataclass(frozen=True)
class Binormal:
    """The curve sensitivity = Phi(a + b Phi^-1(1 - specificity))."""

    a: float
    b: float
    auc: float
    standard_error: float
    interval: Interval  # on the probit scale

    def points(self) -> tuple[Floats, Floats]:
        """False-positive and true-positive rates along the curve."""
        z = np.linspace(-5, 5, 201)
        return normal_cdf(z), normal_cdf(self.a + self.b * z)


def _categories(cuts: RocPoints) -> RocPoints:
    """A cut inside a run of one group says nothing about a and b, so it goes."""
    return cuts.take(outside_runs(cuts.strata.T > 0)).spread(MOST_CATEGORIES)


def _model(parameters: Floats) -> tuple[Floats, Floats]:
    """Each category's probability (2, categories), and its gradient in (a, b, thresholds)."""
    a, b, thresholds = parameters[0], parameters[1], parameters[2:]
    z = np.stack([thresholds, b * thresholds - a])
    slopes = np.zeros((*z.shape, len(parameters)))
    slopes[..., 2:] = np.multiply.outer([1, b], np.eye(len(thresholds)))
    slopes[1, :, 0], slopes[1, :, 1] = -1, thresholds
    slopes *= _density(z)[..., None]
    bounds = np.pad(z, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
    from_the_near_tail = np.where(
        bounds[:, :-1] > 0, -np.diff(normal_cdf(-bounds)), np.diff(normal_cdf(bounds))
    )
    return from_the_near_tail, np.diff(slopes, axis=1, prepend=0, append=0)


def _density(z: Floats) -> Floats:
    return np.exp(-(z**2) / 2) / sqrt(2 * pi)


def _log_likelihood(parameters: Floats, counts: Floats) -> float:
    shares = _model(parameters)[0]
    return float((counts * np.log(shares)).sum()) if (shares > 0).all() else -np.inf


def _start(counts: Floats) -> Floats:
    running = np.cumsum(counts + 0.5, axis=1)
    healthy, diseased = normal_quantile(running[:, :-1] / running[:, -1:])
    a = float(np.mean(healthy - diseased))
    return np.concatenate([[a, 1.0], (healthy + diseased + a) / 2])


def _maximise(counts: Floats) -> tuple[Floats, Floats]:
    """The estimates and the expected information."""
    parameters, sizes = _start(counts), counts.sum(axis=1, keepdims=True)
    for _ in range(_MOST_STEPS):
        shares, slopes = _model(parameters)
        information = np.einsum("gc,gci,gcj->ij", sizes / shares, slopes, slopes, optimize=True)
        step = np.linalg.solve(information, np.einsum("gc,gci->i", counts / shares, slopes))
        if np.abs(step).max() < _SETTLED:
            return parameters + step, information
        floor = _log_likelihood(parameters, counts) * (1 + 1e-14)
        trials = (parameters + step / 2**halvings for halvings in range(_MOST_HALVINGS))
        better = next((trial for trial in trials if _log_likelihood(trial, counts) >= floor), None)
        if better is None:
            break
        parameters = better
    raise InputError(_NO_MAXIMUM)


def _is_degenerate(counts: Floats) -> bool:
    """Whether a limiting curve, a step that is flat or upright inside the square, fits every point exactly."""
    rates = np.cumsum(counts, axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True)
    inside = (rates > 0) & (rates < 1)
    return any(len(np.unique(other[where])) < 2 for other, where in zip(rates[::-1], inside, strict=True))


def fit_binormal(cuts: RocPoints, level: float) -> Binormal:
    if len(cuts) < 4:
        raise InputError("A binormal curve needs at least three different ratings. Use the trapezoidal area.")
    counts = _categories(cuts).strata.T
    if _is_degenerate(counts):
        raise InputError(_NO_MAXIMUM)
    try:
        with np.errstate(all="ignore"):
            parameters, information = _maximise(counts)
    except np.linalg.LinAlgError:
        raise InputError(_NO_MAXIMUM) from None
    a, b = parameters[:2].tolist()
    probit = a / sqrt(1 + b**2)
    gradient = np.array([1, -a * b / (1 + b**2)]) / sqrt(1 + b**2)
    error = sqrt(gradient @ np.linalg.inv(information)[:2, :2] @ gradient)
    low, area, high = normal_cdf(probit + critical_value(level) * error * np.array([-1, 0, 1])).tolist()
    return Binormal(a, b, area, error * float(_density(np.array(probit))), Interval(low, high))
