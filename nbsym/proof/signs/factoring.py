"""What the solver asks of SymPy: factors, and a point on either side of each real root."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import gcd
from random import Random

from sympy import QQ, ZZ, Poly, Symbol
from sympy.polys.rings import ring

from nbsym.algebra.factoring import factors_in_ring
from nbsym.proof.normal_forms.polynomial import Monomial, Number, Polynomial, bit_size
from nbsym.proof.normal_forms.ratio import Ratio, product

# SymPy cannot be interrupted, so it only gets polynomials on which it is quick.
_MAX_VARIABLES, _MAX_TERMS, _MAX_DEGREE, _MAX_BITS = 12, 80, 16, 200
_LARGE_POINT, _CHANCE_FACTOR = Random(0).sample(range(10**8, 10**9), _MAX_VARIABLES), 10**4


def is_small(polynomial: Polynomial) -> bool:
    degrees = polynomial.degrees
    return (
        len(degrees) <= _MAX_VARIABLES
        and len(polynomial) <= _MAX_TERMS
        and sum(degrees.values()) <= _MAX_DEGREE
        and all(bit_size(c) <= _MAX_BITS for c in polynomial.terms.values())
    )


def in_factors(value: Ratio) -> Ratio:
    return value.mapped(factored)


def factored(primitive: Polynomial) -> Ratio:
    if not is_small(primitive) or _seems_irreducible(primitive):
        return Ratio.of_factor(primitive)
    # Equal polynomials may order their terms differently, and that steers the solver to its counterexample.
    return _factors(tuple(primitive.terms.items()))


def _seems_irreducible(primitive: Polynomial) -> bool:
    """A factor of a*x + b divides a and b, so their values at a large point would share a large one.

    A factor that is missed costs a proof at worst.
    """
    linear = next((name for name, degree in primitive.degrees.items() if degree == 1), None)
    if linear is None:
        return False
    point = dict(zip(primitive.degrees, _LARGE_POINT, strict=False))
    return gcd(*(int(part.at(point)) for part in primitive.coefficients(linear))) < _CHANCE_FACTOR


@lru_cache(maxsize=4096)
def _factors(in_order: tuple[tuple[Monomial, Number], ...]) -> Ratio:
    names = sorted({name for monomial, _ in in_order for name, _ in monomial})
    polynomials = ring([f"x{n}" for n in range(len(names))], ZZ)[0]
    dense = {tuple(dict(m).get(name, 0) for name in names): c for m, c in in_order}
    scale, factors = factors_in_ring(polynomials.from_dict(dense))
    parts = [Ratio(int(scale))]
    for factor, power in factors:
        terms = ((tuple(p for p in zip(names, m, strict=True) if p[1]), int(c)) for m, c in factor.items())
        parts.append(Ratio.of(Polynomial(terms)) ** power)
    return product(parts)


def real_roots(polynomials: Iterable[list[Number]]) -> list[tuple[Fraction, Fraction]]:
    """An interval around each, in order and apart; for a rational root its ends are equal.

    Each polynomial is given by its coefficients, from the constant up.
    """
    rational: set[Fraction] = set()
    others = set()
    for coefficients in polynomials:
        if not any(coefficients[1:]):
            continue
        if not any(coefficients[2:]):
            rational.add(-Fraction(coefficients[0]) / coefficients[1])
            continue
        as_poly = Poly([QQ(c.numerator, c.denominator) for c in coefficients[::-1]], Symbol("x"), domain=QQ)
        for factor, _ in as_poly.factor_list()[1]:
            if factor.degree() == 1:
                rational.add(-_fraction(factor.monic().TC()))
            else:
                others.add(factor.monic())
    width = QQ(1, 4)
    while True:
        around = [(_fraction(a), _fraction(b)) for f in others for (a, b), _ in f.intervals(eps=width)]
        roots = sorted([*around, *((root, root) for root in rational)])
        if all(left[1] < right[0] for left, right in pairwise(roots)):
            return roots
        width *= width


def sample_points(polynomials: Iterable[list[Number]]) -> tuple[list[Fraction], bool]:
    """Points between and beyond the real roots, then the rational roots; and whether no root is irrational."""
    roots = real_roots(polynomials)
    if not roots:
        return [Fraction(1)], True
    inner = [_simple_between(left[1], right[0]) for left, right in pairwise(roots)]
    beyond = [Fraction(roots[-1][1] // 1 + 1), Fraction(-(-roots[0][0] // 1) - 1)]
    rational = [low for low, high in roots if low == high]
    return [*inner, *beyond, *rational], len(rational) == len(roots)


def _fraction(number: object) -> Fraction:
    return Fraction(str(number))


def _simple_between(low: Fraction, high: Fraction) -> Fraction:
    middle, limit = (low + high) / 2, 1
    while not low < (simple := middle.limit_denominator(limit)) < high:
        limit *= max(2, limit // 16)
    return simple
