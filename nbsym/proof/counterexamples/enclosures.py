"""Arithmetic on fractions, and on intervals where a root, a logarithm or an exponential is not rational."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import reduce
from math import lcm
from operator import add, mul

from sympy import Basic, integer_nthroot

from nbsym.proof.limits import MAX_BITS, Undefined, Unsupported
from nbsym.proof.normal_forms.polynomial import bit_size

_DIGITS = 60
_LARGEST_EXPONENT = 2000


@dataclass(frozen=True)
class Enclosure:
    """A real number that is known to lie from `low` to `high`."""

    low: Fraction
    high: Fraction

    def __add__(self, other: "Real") -> "Real":
        low, high = ends(other)
        return _enclosing(self.low + low, self.high + high)

    def __mul__(self, other: "Real") -> "Real":
        return _enclosing(*(own * end for own in ends(self) for end in ends(other)))

    def __neg__(self) -> "Real":
        return Enclosure(-self.high, -self.low)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: int) -> "Real":
        through_zero = self.low <= 0 <= self.high
        if exponent < 0 and through_zero:
            raise Undefined
        inner = [Fraction(0)] if through_zero else []
        return _enclosing(*(end**exponent for end in (*ends(self), *inner)))


Real = Fraction | Enclosure


def ends(value: Real) -> tuple[Fraction, Fraction]:
    return (value.low, value.high) if isinstance(value, Enclosure) else (value, value)


def _decimal(value: Fraction, rounding: str) -> Decimal:
    return Context(_DIGITS, rounding).divide(value.numerator, value.denominator)


def _enclosing(*values: Fraction) -> Real:
    low, high = min(values), max(values)
    if low == high:
        return low
    return Enclosure(Fraction(_decimal(low, ROUND_FLOOR)), Fraction(_decimal(high, ROUND_CEILING)))


def sign(value: Real) -> int:
    """Raises Undefined where the digits do not tell, so that the point counts for nothing."""
    low, high = ends(value)
    if low != high and low <= 0 <= high:
        raise Undefined
    return (low > 0) - (high < 0)


def total(values: list[Real]) -> Real:
    """Fractions are reduced once and not at each step, which is most of the cost of their arithmetic."""
    above, below = 0, 1
    for value in values:
        if isinstance(value, Enclosure):
            return reduce(add, values)
        top, bottom = value.as_integer_ratio()
        if below % bottom:
            common = lcm(below, bottom)
            above, below = above * (common // below), common
            _check_size(below.bit_length())
        above += top * (below // bottom)
    return Fraction(above, below)


def product(values: list[Real]) -> Real:
    above = below = 1
    for value in values:
        if isinstance(value, Enclosure):
            _check_size(sum(bit_size(ends(each)[0]) for each in values))
            return reduce(mul, values)
        top, bottom = value.as_integer_ratio()
        above, below = above * top, below * bottom
        _check_size(above.bit_length() + below.bit_length())
    return Fraction(above, below)


def whole_power(base: Real, *, exponent: int) -> Real:
    _check_size(bit_size(ends(base)[0]) * abs(exponent))
    if exponent < 0 and not base:
        raise Undefined
    return base**exponent


def _check_size(bits: int) -> None:
    if bits > MAX_BITS:
        raise Unsupported("its numbers grew past the size limit")


def largest(values: list[Real]) -> Real:
    return _enclosing(*map(max, zip(*map(ends, values), strict=True)))


def _increasing(function: Callable[[Context, Decimal], Decimal], value: Real) -> Real:
    """The decimal module rounds ln and exp correctly, so one step outwards encloses the true value."""
    context, (low, high) = Context(_DIGITS), ends(value)
    below = context.next_minus(function(context, _decimal(low, ROUND_FLOOR)) or Decimal(-1).scaleb(-_DIGITS))
    above = context.next_plus(function(context, _decimal(high, ROUND_CEILING)) or Decimal(1).scaleb(-_DIGITS))
    return Enclosure(Fraction(below), Fraction(above))


def log(value: Real) -> Real:
    if sign(value) <= 0:
        raise Undefined
    return Fraction(0) if value == 1 else _increasing(Context.ln, value)


def exp(value: Real) -> Real:
    if max(map(abs, ends(value))) > _LARGEST_EXPONENT:
        raise Undefined
    return Fraction(1) if value == 0 else _increasing(Context.exp, value)


def power(base: Real, exponent: Real) -> Real:
    """A power of a number that is not negative."""
    if base == 0 and sign(exponent) > 0:
        return Fraction(0)
    rational = isinstance(base, Fraction) and isinstance(exponent, Fraction)
    (radicand, _), (degree, _) = ends(base), ends(exponent)
    if rational and radicand > 0 and max(abs(degree.numerator), degree.denominator) < 100:
        roots = [integer_nthroot(part, degree.denominator) for part in radicand.as_integer_ratio()]
        if all(is_exact for _, is_exact in roots):
            return Fraction(*(int(root) for root, _ in roots)) ** degree.numerator
    return exp(exponent * log(base))


def constant(number: Basic) -> Real:
    """A named constant, such as pi."""
    if not number.is_NumberSymbol:
        raise Unsupported(f"{number} cannot be evaluated exactly")
    middle, error = Fraction(str(number.evalf(_DIGITS + 10))), Fraction(1, 10**_DIGITS)
    return Enclosure(middle - error, middle + error)
