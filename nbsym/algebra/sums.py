"""Sums over stages: building them and writing them out.

A sum whose upper limit is below its lower one is empty here, whereas `Sum.doit` would make it negative.
"""

from collections.abc import Mapping
from functools import lru_cache

from sympy import Add, Basic, Expr, Indexed, IndexedBase, Integer, Max, S, Sum, Symbol
from sympy.core.relational import Relational

from nbsym.algebra.symbols import AXES, MaxOver, W, k, n_results
from nbsym.errors import InputError

Limit = tuple[Symbol, Expr, Expr]
MAX_TERMS = 1_000_000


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
    sizes = {k: Integer(stages), n_results: Integer(results or stages)}
    count_terms(expr, sizes)
    return _written_out(expr, sizes)


def count_terms(expr: Basic, sizes: Mapping[Symbol, Integer]) -> int:
    """An upper bound on the terms of `expr` when written out; refuses more than MAX_TERMS."""
    if isinstance(expr, Sum | MaxOver):
        body, (index, low, high) = peel(expr)
        first, last = _whole(low, sizes), _whole(high, sizes)
        at_ends = [count_terms(body, {**sizes, index: Integer(at)}) for at in {first, last} if first <= last]
        terms = max(last - first + 1, 0) * max(at_ends, default=0)
    else:
        terms = max(
            [1, *(count_terms(argument, sizes) for argument in expr.args if argument.has(Sum, MaxOver))]
        )
    if terms > MAX_TERMS:
        raise InputError(
            f"{str(expr)[:80]} has more than {MAX_TERMS:,} terms at k = {sizes[k]}. Use a smaller k."
        )
    return terms


def _whole(position: Expr, values: Mapping[Symbol, Integer]) -> int:
    value = values[position] if position in values else position.xreplace(values).doit()
    if not value.is_Integer:
        raise InputError(
            f"An index or limit must be a whole number once k is given, but {position} is {value}."
        )
    return int(value)


def _written_out(expr: Basic, values: Mapping[Symbol, Integer]) -> Basic:
    if isinstance(expr, Indexed):
        return _entry(
            expr.base, tuple(_whole(at, values) for at in expr.indices), values[k], values[n_results]
        )
    if isinstance(expr, Sum | MaxOver):
        # Only what the sum depends on is in the key, so an inner sum is written out once for all its uses.
        needed = _free_symbols(expr) | {k, n_results}
        return _reduction(expr, frozenset(item for item in values.items() if item[0] in needed))
    if not expr.args:
        return values.get(expr, expr)
    arguments = [_written_out(argument, values) for argument in expr.args]
    return expr.func(*arguments, evaluate=False) if isinstance(expr, Relational) else expr.func(*arguments)


@lru_cache(maxsize=1024)
def _free_symbols(expr: Expr) -> frozenset[Basic]:
    return frozenset(expr.free_symbols)


@lru_cache(maxsize=4096)
def _reduction(expr: Expr, known: frozenset[tuple[Symbol, Integer]]) -> Expr:
    values = dict(known)
    body, (index, low, high) = peel(expr)
    span = range(_whole(low, values), _whole(high, values) + 1)
    terms = [_written_out(body, {**values, index: Integer(at)}) for at in span]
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
