"""Walking over formulas."""

from collections.abc import Callable

from sympy import Basic, Indexed, S, Symbol


def map_arguments(expr: Basic, change: Callable[[Basic], Basic]) -> Basic:
    """`expr` with `change` applied to each argument. An entry of an array stays as it is."""
    if isinstance(expr, Indexed):
        return expr
    parts = tuple(map(change, expr.args))
    return expr if parts == expr.args else expr.func(*parts)


def subexpressions(*exprs: Basic) -> set[Basic]:
    """Each is visited once. SymPy's `atoms` visits a long sum again wherever a written-out formula repeats it."""
    found, level = set(exprs), set(exprs)
    while level := {part for expr in level for part in expr.args} - found:
        found |= level
    return found


def symbol_names(*exprs: Basic) -> set[str]:
    """The names of the symbols and arrays, and of the indices, bound or free."""
    return {part.name for part in subexpressions(*exprs) if isinstance(part, Symbol)}


def is_finite(*exprs: Basic) -> bool:
    """Whether no division by zero has left its mark."""
    return subexpressions(*exprs).isdisjoint({S.ComplexInfinity, S.NaN})
