"""SymPy's factorisation of polynomials, kept from running for hours.

It tries a few random points, at first only among -1, 0 and 1, and lifts the factors that it finds there. If each
point splits an irreducible polynomial of many variables, the lifting all but never ends, and cannot be interrupted.
With three points that happens about once in a hundred times; later points are drawn from ever wider ranges.
"""

from typing import Any

import sympy
from sympy.polys.polyconfig import using
from sympy.polys.rings import PolyElement

_POINTS = 12
_FEW_VARIABLES = 6
_InRing = tuple[Any, list[tuple[PolyElement, int]]]  # a number, and each factor with its power


def factor(formula: sympy.Expr) -> sympy.Expr:
    with using(EEZ_NUMBER_OF_CONFIGS=_POINTS):
        return sympy.factor(formula)


def factor_list(polynomial: sympy.Expr) -> tuple[sympy.Expr, list[tuple[sympy.Expr, int]]]:
    with using(EEZ_NUMBER_OF_CONFIGS=_POINTS):
        return sympy.factor_list(polynomial)


def factors_in_ring(polynomial: PolyElement) -> _InRing:
    degrees = polynomial.degrees()
    if 1 in degrees and sum(map(bool, degrees)) > _FEW_VARIABLES:
        return _by_linear_variable(polynomial, polynomial.ring.gens[degrees.index(1)])
    with using(EEZ_NUMBER_OF_CONFIGS=_POINTS):
        return polynomial.factor_list()


def _by_linear_variable(polynomial: PolyElement, variable: PolyElement) -> _InRing:
    """One factor holds the variable. The others divide both its coefficients, so a gcd finds them sooner."""
    slope = polynomial.diff(variable)
    common = slope.gcd(polynomial - variable * slope)
    scale, factors = factors_in_ring(common)
    return scale, [*factors, (polynomial.exquo(common), 1)]
