"""Formulas in the plain spelling that `read` reads."""

from sympy import Basic


def to_text(expr: Basic) -> str:
    return str(expr)
