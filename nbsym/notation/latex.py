"""Formulas as LaTeX."""

from collections.abc import Mapping

from sympy import Basic, latex


def to_latex(expr: Basic, *, symbols: Mapping[str, str] | None = None) -> str:
    return latex(expr)
