"""Rational arithmetic, so that cancellation costs no digits and a zero is exactly zero."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from numbers import Rational
from typing import TypeAlias

import mpmath
from mpmath import libmp

Number: TypeAlias = Fraction | int | float | mpmath.mpf
Extended: TypeAlias = Fraction | float  # a float only for an infinity or NaN


def to_fraction(number: Number) -> Fraction:
    """The exact value of a finite number; a float stands for its binary value."""
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))  # NumPy's integers would overflow
    if isinstance(number, mpmath.mpf):
        if mpmath.isfinite(number):
            return Fraction(*map(int, libmp.to_rational(number._mpf_)))
    elif math.isfinite(number):
        return Fraction(*number.as_integer_ratio())
    raise ValueError(f"expected a finite number, got {number}")


def to_mpf(value: Extended, digits: int) -> mpmath.mpf:
    """Round once, without reading or changing mpmath's global precision."""
    if isinstance(value, float):
        return mpmath.mpf(value)
    bits = libmp.dps_to_prec(digits)
    rounded = libmp.from_rational(value.numerator, value.denominator, bits, libmp.round_nearest)
    return mpmath.mp.make_mpf(rounded)


def total(terms: Iterable[Fraction]) -> Fraction:
    return sum(terms, Fraction(0))


def ratio(top: Extended, bottom: Extended) -> Extended:
    """Division in which x/0 is a signed infinity and 0/0 is NaN."""
    if bottom != 0:
        return top / bottom
    return math.inf if top > 0 else -math.inf if top < 0 else math.nan


def secant_root(gap: Callable[[Fraction], Fraction]) -> Extended:
    """Where an affine function is zero: infinite if it never is, NaN if it always is.

    Without rounding, one secant step lands on the root whatever its magnitude.
    """
    at_zero, at_one = gap(Fraction(0)), gap(Fraction(1))
    if at_zero == at_one:
        return math.inf if at_zero else math.nan
    root = at_zero / (at_zero - at_one)
    if gap(root) != 0:
        raise ArithmeticError("the secant step missed the root, so the function is not affine")
    return root
