"""From a value and its standard error to an interval."""

from math import sqrt

import numpy as np

from nbsym.algebra.quantity import PROBABILITY, RATIO
from nbsym.data.arrays import Flags, Floats

Bounds = Floats | tuple[float, float]  # the lowest and the highest value of a quantity, or of each of several


def scales_of(bounds: Bounds) -> list[Flags]:
    """Which quantities are probabilities, for the logit scale, and which are ratios, for the log scale."""
    return [np.logical_and(bounds[0] == scale[0], bounds[1] == scale[1]) for scale in (PROBABILITY, RATIO)]


@np.errstate(all="ignore")
def wald_interval(value: Floats | float, error: Floats | float, critical: float, bounds: Bounds) -> Floats:
    """(..., 2), on the scale that the bounds call for."""
    # A share that misses 0 or 1 by rounding alone would get an interval from 0 to 1.
    share, ends = np.where(np.abs(value - np.round(value)) < 1e-14, np.round(value), value), []
    for margin in (-critical * error, critical * error):
        on_logit = share / (share + (1 - share) * np.exp(-margin / (share * (1 - share))))
        on_log = value * np.exp(np.divide(margin, value))
        end = np.select(scales_of(bounds), [on_logit, on_log], np.clip(value + margin, *bounds))
        ends.append(np.where(error == 0, value, end))
    return np.stack(ends, axis=-1)


def agresti_coull_interval(share: float, size: float, critical: float) -> Floats:
    padded = size + critical**2
    centre = 0.5 + (share - 0.5) * size / padded
    margin = critical * np.sqrt(centre * (1 - centre) / padded)
    return including(np.clip([centre - margin, centre + margin], 0, 1), share)


def wilson_interval(share: float, size: float, critical: float) -> tuple[float, float]:
    centre = size * share + critical**2 / 2
    margin = critical * sqrt(size * share * (1 - share) + critical**2 / 4)
    return (centre - margin) / (size + critical**2), (centre + margin) / (size + critical**2)


def spanning(intervals: Floats, others: Floats) -> Floats:
    """The shortest intervals that hold both. An end that is NaN gives way."""
    low, high = np.fmin(intervals[..., 0], others[..., 0]), np.fmax(intervals[..., 1], others[..., 1])
    return np.stack([low, high], axis=-1)


def including(intervals: Floats, values: Floats | float) -> Floats:
    return spanning(intervals, without_width(values))


def without_width(values: Floats | float) -> Floats:
    return np.stack([values, values], axis=-1)
