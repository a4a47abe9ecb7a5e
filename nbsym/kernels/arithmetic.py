"""The three arithmetics in which one compiled program runs: floats, fractions and mpmath."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial, reduce
from numbers import Rational
from types import SimpleNamespace
from typing import Any

import mpmath
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Arithmetic:
    namespace: Mapping[str, Any]
    convert: Callable[[Any], NDArray[Any]]
    dtype: type


def _total(terms: Iterable[Any]) -> Any:
    remaining = iter(terms)
    return reduce(operator.add, remaining, next(remaining, 0))


def _namespace(divide: np.ufunc, functions: Any) -> dict[str, Any]:
    return {
        "divide": divide,
        "add": np.add,
        "subtract": np.subtract,
        "total": _total,
        "largest": partial(reduce, np.maximum),
        "smallest": partial(reduce, np.minimum),
        "equals": lambda left, right: 1 * (left == right),
        "cache": cache,
        "np": functions,
    }


def _object_arithmetic(number: Callable[[Any], Any]) -> Arithmetic:
    def divide(above: Any, below: Any) -> Any:
        if below == 0:  # as floats do, so that a specificity of 1 gives an infinite ratio
            return above * math.inf
        return (number(above) if isinstance(above, int) else above) / below

    functions = SimpleNamespace(
        **{name: np.frompyfunc(getattr(mpmath, name), 1, 1) for name in ("exp", "log", "sqrt")}
    )
    each = np.frompyfunc(number, 1, 1)
    return Arithmetic(
        _namespace(np.frompyfunc(divide, 2, 1), functions),
        lambda given: np.asarray(each(np.asarray(given, dtype=object)), dtype=object),
        object,
    )


def _fraction(value: Any) -> Fraction:
    """A float counts as the decimal that was typed, so 0.1 is 1/10."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(str(value))


def _mpf(value: Any) -> Any:
    if isinstance(value, mpmath.mpf):
        return value
    exact = _fraction(value)
    return mpmath.mpf(exact.numerator) / exact.denominator


FLOATS = Arithmetic(_namespace(np.true_divide, np), partial(np.asarray, dtype=np.float64), np.float64)
FRACTIONS = _object_arithmetic(_fraction)
MPMATH = _object_arithmetic(_mpf)


def arithmetic_of(arrays: Iterable[NDArray[Any]]) -> Arithmetic:
    """The arithmetic that keeps the precision of the given numbers."""
    kinds = {type(value) for array in arrays if array.dtype == object for value in array.flat}
    if mpmath.mpf in kinds:
        return MPMATH
    exact = any(
        issubclass(kind, Rational | Decimal) and not issubclass(kind, int | np.integer) for kind in kinds
    )
    return FRACTIONS if exact else FLOATS
