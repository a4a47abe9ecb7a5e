"""Definitions by cases, as arithmetic that sums, derivatives and kernels can all work on."""

from collections.abc import Collection

from sympy import And, Basic, Expr, Heaviside, Indexed, KroneckerDelta, Mul, Not, Or, Piecewise, S, Sum
from sympy.core.relational import Relational

from nbsym.algebra.indices import is_whole, unit_step
from nbsym.algebra.symbols import MaxOver
from nbsym.algebra.trees import map_arguments
from nbsym.errors import InputError
from nbsym.notation.nodes import evaluated, with_parts


def computable(tree: Basic, indices: Collection[Basic] = ()) -> Basic:
    """The ordinary SymPy form of a tree, with no cases. `indices` are free symbols that are whole numbers."""
    if not tree.has(Piecewise):
        return evaluated(tree)
    positions = [
        *(at for entry in tree.atoms(Indexed) for at in entry.indices),
        *(limit for part in tree.atoms(Sum, MaxOver) for limit in part.limits),
    ]
    return evaluated(_without_cases(tree, {*indices}.union(*(at.free_symbols for at in positions))))


def _without_cases(tree: Basic, indices: Collection[Basic]) -> Basic:
    if not tree.has(Piecewise):
        return tree
    if not isinstance(tree, Piecewise):
        return with_parts(tree, [_without_cases(part, indices) for part in tree.args])
    value, left = S.Zero, S.One
    for case, condition in tree.args:
        holds = _truth(_without_cases(condition, indices), indices)
        value += left * holds * _defined_everywhere(evaluated(_without_cases(case, indices)), left * holds)
        left *= 1 - holds
    return value


def _defined_everywhere(value: Expr, applies: Expr) -> Expr:
    """Where a case does not apply it may divide by zero, so there it divides by 1."""
    if value.is_Pow and value.exp.is_negative and value.base.free_symbols & applies.free_symbols:
        return (value.base * applies + 1 - applies) ** value.exp
    return map_arguments(value, lambda part: _defined_everywhere(part, applies))


def _truth(condition: Basic, indices: Collection[Basic]) -> Expr:
    if condition in (S.true, S.false):
        return S(int(bool(condition)))
    if isinstance(condition, And):
        return Mul(*(_truth(part, indices) for part in condition.args))
    if isinstance(condition, Or | Not):
        none = Mul(*(1 - _truth(part, indices) for part in condition.args))
        return none if isinstance(condition, Not) else 1 - none
    if not isinstance(condition, Relational):
        raise InputError(f"A case's condition compares two values, but {condition} does not.")
    left, right = map(evaluated, condition.args)
    gap, whole = left - right, is_whole(left - right, indices)

    def at_least_zero(margin: Expr) -> Expr:
        return unit_step(margin) if whole else Heaviside(margin, 1)

    if condition.rel_op in ("==", "!="):
        equal = KroneckerDelta(left, right) if whole else at_least_zero(gap) * at_least_zero(-gap)
        return equal if condition.rel_op == "==" else 1 - equal
    margin = gap if ">" in condition.rel_op else -gap
    if "=" in condition.rel_op:
        return at_least_zero(margin)
    return unit_step(margin - 1) if whole else 1 - at_least_zero(-margin)
