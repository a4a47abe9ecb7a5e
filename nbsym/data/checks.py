"""Checking what a user gives as options."""

from math import inf, isfinite
from numbers import Integral
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.numbers import widened
from nbsym.errors import InputError


def number(name: str, value: Any, low: float = -inf, high: float = inf, *, strict: bool = False) -> float:
    """`value` as a finite float from `low` to `high`; with `strict`, not at either end."""
    try:
        given = float(widened(np.asarray(value)) if isinstance(value, np.floating) else value)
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
        given = np.atleast_1d(values)
        array = widened(np.asarray(given))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a list of numbers; got {values!r}.") from None
    masked = np.any(getattr(given, "mask", False))
    if array.ndim != 1 or not array.size or np.isnan(array).any() or masked:
        raise InputError(f"{name} must be a flat list of numbers, none of them missing; got {values!r}.")
    return array


def numbers_within(
    name: str, values: Any, low: float = -inf, high: float = inf, *, strict: bool = False
) -> list[float]:
    """A number or a list of them, each checked as by `number`."""
    return [number(name, value, low, high, strict=strict) for value in numbers(name, values).tolist()]


def refuse_reading(where: object, sheet: object = None, **options: object) -> None:
    """Options for reading a file are refused where they would do nothing."""
    if sheet is not None:
        raise InputError(
            f"--sheet applies to Excel workbooks and R files, and {where} is neither; leave it out."
        )
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} does not apply to {where}; leave it out.")
