"""Sums over stages: building them and writing them out.

A sum whose upper limit is below its lower one is empty here, whereas `Sum.doit` would make it negative.
"""

from collections.abc import Mapping
from functools import lru_cache

from sympy import (
    Abs,
    Add,
    Basic,
    Expr,
    Heaviside,
    Indexed,
    IndexedBase,
    Integer,
    Max,
    Min,
    S,
    Sum,
    Symbol,
    log,
)
from sympy.core.relational import Relational

from nbsym.algebra.symbols import AXES, MaxOver, W, k, n_results
from nbsym.algebra.trees import is_finite
from nbsym.errors import InputError

Limit = tuple[Symbol, Expr, Expr]
Positions = Mapping[Symbol, Integer]  # of the sizes, and of the indices of the sums around a term
MAX_TERMS = 1_000_000
_FEW_STAGES = 8
_STUDIED = (log, Abs, Max, Min, Heaviside)


def total(term: Expr, *limits: Limit) -> Expr:
    """The sum of `term` over `limits`, innermost first, with constant factors taken outside."""
    for limit in limits:
        constant, varying = S(term).as_independent(limit[0], as_Add=False)
        term = constant * Sum(varying, limit) if constant != 0 else S.Zero
    return term


def peel(reduction: Expr) -> tuple[Expr, Limit]:
    """The body and the outermost limit of a sum or maximum, which SymPy stores with its inner ones."""
    *inner, outermost = reduction.limits
    return (reduction.func(reduction.function, *inner) if inner else reduction.function), tuple(outermost)


def at_size(expr: Basic, stages: int | None, results: int | None = None) -> Basic:
    """`expr` for a table of the given size with every sum written out; for `None`, with k symbolic."""
    if stages is None:
        return expr.xreplace({n_results: k})
    return written_out(expr, sizes_for(expr, stages, results))


def sizes_for(expr: Basic, stages: int, results: int | None) -> Positions:
    """The values of the sizes, if `expr` is short enough to be written out at them."""
    sizes = {k: Integer(stages), n_results: Integer(results or stages)}
    _count_terms(expr, sizes)
    return sizes


def _count_terms(expr: Basic, values: Positions) -> int:
    """An upper bound on the terms of `expr` when written out; refuses more than MAX_TERMS."""
    if isinstance(expr, Sum | MaxOver):
        body, limit = peel(expr)
        each = span(limit, values)
        at_ends = [_count_terms(body, {**values, limit[0]: Integer(at)}) for at in {*each[:1], *each[-1:]}]
        terms = max(each.stop - each.start, 0) * max(at_ends, default=0)
    else:
        terms = max([1, *(_count_terms(part, values) for part in expr.args if part.has(Sum, MaxOver))])
    if terms > MAX_TERMS:
        raise InputError(
            f"{str(expr)[:80]} has more than {MAX_TERMS:,} terms at k = {values[k]}. Use a smaller k."
        )
    return terms


def _whole(position: Expr, values: Positions) -> int:
    value = values[position] if position in values else position.xreplace(values).doit()
    if not value.is_Integer:
        raise InputError(
            f"An index or limit must be a whole number once k is given, but {position} is {value}."
        )
    return int(value)


def span(limit: Limit, values: Positions) -> range:
    return range(_whole(limit[1], values), _whole(limit[2], values) + 1)


def bearing_on(expr: Expr, values: Positions) -> frozenset[tuple[Symbol, Integer]]:
    """The sizes, and the indices that `expr` depends on. As a key, it lets an inner sum serve all its uses."""
    needed = _free_symbols(expr)
    return frozenset(item for item in values.items() if item[0] in needed)


@lru_cache(maxsize=1024)
def _free_symbols(expr: Expr) -> frozenset[Basic]:
    return frozenset({k, n_results, *expr.free_symbols})


def written_out(expr: Basic, values: Positions) -> Basic:
    if isinstance(expr, Indexed):
        position = tuple(_whole(at, values) for at in expr.indices)
        return _entry(expr.base, position, values[k], values[n_results])
    if isinstance(expr, Sum | MaxOver):
        return _reduction(expr, bearing_on(expr, values))
    if not expr.args:
        return values.get(expr, expr)
    arguments = [written_out(argument, values) for argument in expr.args]
    # Each case spares SymPy a slow and fruitless study of signs and infinities.
    if expr.is_Mul and any(part is S.Zero for part in arguments) and is_finite(*arguments):
        return S.Zero
    if isinstance(expr, Max | Min) and all(part.is_Rational for part in arguments):
        return max(arguments) if isinstance(expr, Max) else min(arguments)
    is_long = values[k].p > _FEW_STAGES and isinstance(expr, _STUDIED) and expr.has(Sum, MaxOver)
    if isinstance(expr, Relational) or (is_long and not all(part.is_number for part in arguments)):
        return expr.func(*arguments, evaluate=False)
    return expr.func(*arguments)


@lru_cache(maxsize=4096)
def _reduction(expr: Expr, known: frozenset[tuple[Symbol, Integer]]) -> Expr:
    values, (body, limit) = dict(known), peel(expr)
    terms = [written_out(body, {**values, limit[0]: Integer(at)}) for at in span(limit, values)]
    if isinstance(expr, Sum):
        return Add(*terms)
    if not terms:
        raise InputError(f"{expr} is a maximum over an empty range at k = {values[k]}.")
    return Max(*terms, evaluate=False)


@lru_cache(maxsize=1 << 16)
def _entry(array: IndexedBase, position: tuple[int, ...], stages: int, results: int) -> Indexed:
    entry = array[position]
    first = 1 if array == W else 0  # only a diseased stage has a weight
    if min(position) < first:
        raise InputError(f"{entry} does not exist: its indices start at {first}.")
    for at, axis in zip(position, AXES.get(array, ()), strict=False):
        length = stages if axis == k else results
        if not 0 <= at < length:
            raise InputError(
                f"{entry} does not exist at k = {stages}: that index runs from 0 to {length - 1}."
            )
    return entry
