"""The three arithmetics in which one program runs: floats, fractions and mpmath."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache, partial, reduce
from numbers import Rational
from typing import Any

import mpmath
import numpy as np
from numpy.typing import NDArray

_FUNCTIONS = {"exp": "exp", "log": "ln", "sqrt": "sqrt"}  # and mpmath's names for them


@dataclass(frozen=True, eq=False)
class Arithmetic:
    namespace: Mapping[str, Any]
    convert: Callable[[Any], NDArray[Any]]


def _total(terms: Iterable[Any]) -> Any:
    remaining = iter(terms)
    return reduce(operator.add, remaining, next(remaining, 0))


_SHARED = {
    "add": np.add,
    "subtract": np.subtract,
    "total": _total,
    "largest": partial(reduce, np.maximum),
    "smallest": partial(reduce, np.minimum),
    "equals": lambda left, right: 1 * (left == right),
    "less": lambda left, right: 1 * (left < right),
    "cache": cache,
}


@dataclass(frozen=True)
class _OtherFunctions:
    """Stands in for NumPy where a SymPy expression brings a function or constant of its own, such as tanh."""

    real: Callable[[str, Any], Any]
    context: Any

    def __getattr__(self, name: str) -> Any:
        if name in ("pi", "e", "inf", "nan"):
            return +getattr(self.context, name)
        return np.frompyfunc(partial(self.real, name), 1, 1)


def _object_arithmetic(number: Callable[[Any], Any], context: Any) -> Arithmetic:
    def divide(above: Any, below: Any) -> Any:
        if below == 0:  # as floats do, so that a specificity of 1 gives an infinite ratio
            return above * math.inf
        return (number(above) if isinstance(above, int) else above) / below

    def real(name: str, argument: Any) -> Any:
        value = getattr(context, name)(argument)
        return value if isinstance(value, context.mpf) else context.nan

    functions = {
        **{name: np.frompyfunc(partial(real, theirs), 1, 1) for name, theirs in _FUNCTIONS.items()},
        "np": _OtherFunctions(real, context),
        "divide": np.frompyfunc(divide, 2, 1),
        "where": np.frompyfunc(lambda holds, then, otherwise: then if holds else otherwise, 3, 1),
    }
    each = np.frompyfunc(number, 1, 1)

    @np.errstate(invalid="ignore")  # older NumPy warns when Python looks at a NaN
    def convert(given: Any) -> NDArray[Any]:
        return np.asarray(each(np.asarray(given, dtype=object)), dtype=object)

    return Arithmetic(_SHARED | functions, convert)


def _fraction(value: Any) -> Any:
    """A float counts as the decimal that was typed, so 0.1 is 1/10. NaN stays NaN."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(str(value)) if value == value else math.nan


FLOATS = Arithmetic(
    _SHARED | {name: getattr(np, name) for name in (*_FUNCTIONS, "divide", "where")} | {"np": np},
    partial(np.asarray, dtype=np.float64),
)
FRACTIONS = _object_arithmetic(_fraction, mpmath.mp)


@lru_cache(maxsize=16)
def at_precision(bits: int) -> Arithmetic:
    """mpmath in a context of its own, since the global one is shared between threads."""
    context = mpmath.MPContext()
    context.prec = bits

    def number(value: Any) -> Any:
        if hasattr(value, "_mpf_"):
            return context.make_mpf(value._mpf_)
        exact = _fraction(value)
        return context.mpf(exact.numerator) / exact.denominator if exact == exact else context.nan

    return _object_arithmetic(number, context)


# Gives numbers from a private context the type that users know, with every digit kept.
ordinary_numbers = np.frompyfunc(
    lambda value: mpmath.mp.make_mpf(value._mpf_) if hasattr(value, "_mpf_") else value, 1, 1
)


def arithmetic_of(arrays: Iterable[NDArray[Any]]) -> Arithmetic:
    """The arithmetic that keeps the precision of the given numbers."""
    kinds = {type(value) for array in arrays if array.dtype == object for value in array.flat}
    if mpmath.mpf in kinds:
        return at_precision(mpmath.mp.prec)
    exact = any(
        issubclass(kind, Rational | Decimal) and not issubclass(kind, int | np.integer) for kind in kinds
    )
    return FRACTIONS if exact else FLOATS
