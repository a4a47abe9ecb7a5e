"""Factors and roots."""

import re
from typing import Any

import sympy
from sympy import Add, Expr, Mul, S, Symbol, expand
from sympy.polys.polyconfig import using
from sympy.polys.rings import PolyElement

# SymPy's factorisation tries a few random points, at first only among -1, 0 and 1, and lifts the factors that it
# finds there. If each point splits an irreducible polynomial of many variables, the lifting all but never ends, and
# cannot be interrupted. With three points that happens about once in a hundred times; later points range ever wider.
_POINTS = 12
_FEW_VARIABLES = 6
_InRing = tuple[Any, list[tuple[PolyElement, int]]]  # a number, and each factor with its power
_SIZE_LETTER = re.compile("[kmnA-Z]")  # K - 1 is positive, and stays as it is


def root(expr: Expr, unknown: Symbol) -> Expr:
    """The value of `unknown` at which `expr` is zero, where its numerator is linear in `unknown`."""
    numerator = expand(expr.as_numer_denom()[0])
    slope = numerator.diff(unknown)
    if slope == 0 or slope.has(unknown):
        raise ValueError(f"{expr} is not linear in {unknown}")
    return -numerator.xreplace({unknown: 0}) / slope


def with_common_factor(expr: Expr) -> Expr:
    """A sum with the factors that all its terms share taken out, and 1 - x in the place of x - 1."""
    terms = [_oriented(term) for term in Add.make_args(expr)]
    powers = [term.as_coeff_Mul()[1].as_powers_dict() for term in terms]
    shared = S.One
    for base in powers[0] if len(terms) > 1 else ():
        exponents = [S(each.get(base, 0)) for each in powers]
        if all(exponent.is_number and exponent * exponents[0] > 0 for exponent in exponents):
            shared *= base ** min(exponents, key=abs)
    rest = Add(*(term / shared for term in terms))
    if shared != 1 and all(term.could_extract_minus_sign() for term in Add.make_args(rest)):
        return Mul(-1, shared, -rest)
    return shared * rest


def _oriented(term: Expr) -> Expr:
    factors = []
    for factor in Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        flipped = base.is_Add and exponent.is_Integer and base.as_coeff_Add()[0] < 0
        flipped = flipped and not any(part.could_extract_minus_sign() for part in base.args[1:])
        flipped = flipped and not _SIZE_LETTER.fullmatch(str(base + 1))
        factors += [(-1) ** exponent, (-base) ** exponent] if flipped and term.is_Mul else [factor]
    return Mul(*factors)


def factor(formula: Expr) -> Expr:
    with using(EEZ_NUMBER_OF_CONFIGS=_POINTS):
        return sympy.factor(formula)


def factor_list(polynomial: Expr) -> tuple[Expr, list[tuple[Expr, int]]]:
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
