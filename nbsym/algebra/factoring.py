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


def factor(formula: sympy.Expr) -> sympy.Expr:
    with using(EEZ_NUMBER_OF_CONFIGS=_POINTS):
        return sympy.factor(formula)


def factor_list(polynomial: sympy.Expr | PolyElement) -> tuple[Any, list[tuple[Any, int]]]:
    with using(EEZ_NUMBER_OF_CONFIGS=_POINTS):
        return (
            polynomial.factor_list() if isinstance(polynomial, PolyElement) else sympy.factor_list(polynomial)
        )
