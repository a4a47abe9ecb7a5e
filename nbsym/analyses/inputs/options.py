"""Checking the single options that several public calls share."""

from collections.abc import Mapping, Sequence
from math import inf, isfinite
from numbers import Integral
from typing import Any

import numpy as np

from nbsym.data.axes import axis_key
from nbsym.data.spelling import shown
from nbsym.errors import InputError
from nbsym.estimation.arrays import Floats

PREVALENCE_ROUNDING = 0.011  # lets 0.33, 0.33, 0.33 through
MOST_RESAMPLES = 1_000_000

Prevalence = float | Sequence[float] | Mapping[Any, float] | Floats
Seed = int | np.random.Generator | None


def number(name: str, value: Any, low: float = -inf, high: float = inf, *, strict: bool = False) -> float:
    """`value` as a finite float from `low` to `high`; with `strict`, not at either end."""
    try:
        given = float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number; got {value!r}.") from None
    if not (isfinite(given) and (low < given < high if strict else low <= given <= high)):
        words = ("above", "below") if strict else ("at least", "at most")
        limits = [
            f"{word} {limit:g}" for word, limit in zip(words, (low, high), strict=True) if isfinite(limit)
        ]
        raise InputError(f"{name} must be {' and '.join(limits) or 'finite'}; got {value!r}.")
    return given


def whole_number(name: str, value: Any, low: int = 0, high: float = inf) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not low <= int(value) <= high:
        span = f"from {low:,} to {high:,}" if isfinite(high) else f"of at least {low:,}"
        raise InputError(f"{name} must be a whole number {span}; got {value!r}.")
    return int(value)


def numbers(name: str, values: Any) -> Floats:
    """A number or a list of them, as a flat array without NaN."""
    try:
        array = np.atleast_1d(np.asarray(values, dtype=np.float64))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a list of numbers; got {values!r}.") from None
    if array.ndim != 1 or not array.size or np.isnan(array).any():
        raise InputError(f"{name} must be a flat list of numbers, none of them missing; got {values!r}.")
    return array


def numbers_within(
    name: str, values: Any, low: float = -inf, high: float = inf, *, strict: bool = False
) -> list[float]:
    """A number or a list of them, each checked as by `number`."""
    return [number(name, value, low, high, strict=strict) for value in numbers(name, values).tolist()]


def seed_of(rng: Seed) -> int:
    """A seed that can be printed, so that every run can be repeated."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**32))
    return whole_number("The seed", rng)


def cost_benefit_ratio(r: float | None, threshold: float | None) -> float | None:
    """r, given as itself or as the threshold probability r/(1 + r)."""
    if threshold is None:
        return None if r is None else number("r", r, 0, strict=True)
    if r is not None:
        raise InputError(
            "r and threshold say the same thing (r = threshold/(1 - threshold)). Give one of them."
        )
    probability = number("threshold", threshold, 0, 1, strict=True)
    return probability / (1 - probability)


def stage_prevalences(prevalence: Prevalence, stages: Sequence[str]) -> Floats:
    """One prevalence for each stage: in stage order, by label, or for two stages that of the disease."""
    if hasattr(prevalence, "keys"):
        by_label: dict[Any, Any] = {axis_key(str(label)): share for label, share in dict(prevalence).items()}  # type: ignore[arg-type]
        if by_label.keys() == set(map(axis_key, stages)):
            prevalence = [by_label[axis_key(stage)] for stage in stages]
        elif isinstance(prevalence, Mapping) or list(by_label) != list(range(len(stages))):
            raise InputError(
                f"prevalence must name the stages {', '.join(stages)}; it names {', '.join(map(shown, by_label))}."
            )
    shares = numbers("prevalence", prevalence)
    if len(shares) == 1 and len(stages) == 2:
        diseased = number("prevalence", float(shares[0]), 0, 1, strict=True)
        return np.array([1 - diseased, diseased])
    given = ", ".join(f"{share:g}" for share in shares)
    if len(shares) != len(stages):
        raise InputError(
            f"prevalence needs one value for each of the stages {', '.join(stages)}; got {given}."
        )
    if (shares < 0).any() or not (shares[0] > 0 and shares[1:].sum() > 0):
        raise InputError(
            f"prevalence cannot be negative, and needs both disease-free and diseased subjects; got {given}."
        )
    if abs(shares.sum() - 1) > PREVALENCE_ROUNDING:
        raise InputError(
            f"prevalence must sum to 1, but {given} sums to {shares.sum():g}. Give shares, not percent."
        )
    return shares / shares.sum()
