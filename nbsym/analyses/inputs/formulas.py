"""Formulas as users pass them to the public calls."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from sympy import Basic, Expr, Symbol

from nbsym.algebra.forms import lookup
from nbsym.errors import InputError
from nbsym.notation.nodes import SCALARS
from nbsym.notation.reading import evaluated, is_claim, read

Formula: TypeAlias = str | Basic


def read_formula(source: Formula) -> Basic:
    """Like `read`, but one word that is not in the catalogue is taken for a slip."""
    tree = read(source)
    if (
        isinstance(source, str)
        and isinstance(tree, Symbol)
        and source.strip() == tree.name
        and tree.name not in SCALARS
    ):
        lookup(tree.name)
    return tree


def read_value(source: Formula) -> Expr:
    tree = read_formula(source)
    if is_claim(tree):
        raise InputError(f"{tree} is a claim, where a formula is needed. nbsym.prove decides claims.")
    return evaluated(tree)


def each(sources: Any) -> list[Any]:
    """One formula or many, as a list."""
    if isinstance(sources, Iterable) and not isinstance(sources, str):
        return list(sources)
    return [] if sources is None else [sources]
