"""Solving for break-even values."""

from sympy import Expr, Symbol, expand


def root(expr: Expr, unknown: Symbol) -> Expr:
    """The value of `unknown` at which `expr` is zero, where its numerator is linear in `unknown`."""
    numerator = expand(expr.as_numer_denom()[0])
    slope = numerator.diff(unknown)
    if slope == 0 or slope.has(unknown):
        raise ValueError(f"{expr} is not linear in {unknown}")
    return -numerator.xreplace({unknown: 0}) / slope
