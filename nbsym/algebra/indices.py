"""Indices in evaluated formulas: substituting for them, and deciding conditions on them from their ranges."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count

from sympy import Add, Basic, Expr, Indexed, IndexedBase, KroneckerDelta, Max, Min, S, Sum, Symbol, Tuple

from nbsym.algebra.sums import Limit, peel, total
from nbsym.algebra.symbols import MaxOver, k, n_results
from nbsym.algebra.trees import map_arguments, symbol_names

_LETTERS = "ijlmstgh"


def unused_index(*exprs: Basic) -> Symbol:
    """A numbered index, which is no name of the user's. `with_plain_indices` gives it a letter."""
    taken = symbol_names(*exprs)
    return Symbol(next(name for number in count(1) if (name := f"i{number}") not in taken))


def with_plain_indices(expr: Basic, taken: Collection[str]) -> Basic:
    """`expr` with a letter for each sum that is not `taken`, free in `expr` or that of a sum around it."""

    def renamed(part: Basic, outer: frozenset[str]) -> Basic:
        if not isinstance(part, Sum | MaxOver):
            return map_arguments(part, lambda inner: renamed(inner, outer))
        body, (index, low, high) = peel(part)
        if index.name in outer or index.name[-1].isdigit():
            used = outer | symbol_names(body)
            letter = next((Symbol(name) for name in _LETTERS if name not in used), unused_index(expr, part))
            body, index = substituted(body, {index: letter}), letter
        return part.func(renamed(body, outer | {index.name}), (index, low, high))

    if not expr.has(Sum, MaxOver):
        return expr
    return renamed(expr, frozenset({*taken, *(free.name for free in expr.free_symbols)}))


def substituted(expr: Basic, values: Mapping[Symbol, Expr]) -> Basic:
    """`expr` with values for its free symbols. A sum whose index occurs in a value takes another letter."""
    values = {old: S(new) for old, new in values.items() if old != new and expr.has(old)}
    if not values:
        return expr
    if not expr.has(Sum, MaxOver):
        return expr.xreplace(values)
    if not isinstance(expr, Sum | MaxOver):
        return map_arguments(expr, lambda part: substituted(part, values))
    body, (index, low, high) = peel(expr)
    inner = {old: new for old, new in values.items() if old != index and old in body.free_symbols}
    if any(new.has(index) for new in inner.values()):
        inner[index] = unused_index(expr, *inner.values())
    limit = (inner.get(index, index), low.xreplace(values), high.xreplace(values))
    return expr.func(substituted(body, inner), limit)


def unit_step(margin: Expr) -> Expr:
    """1 where the whole number `margin` is at least 0, else 0.

    It is no Piecewise, because SymPy would move that one's condition out of the sum that binds its index.
    """
    return Max(0, Min(1, margin + 1))


def margin_of(expr: Basic) -> Expr | None:
    """The margin of a `unit_step`, or None for any other formula."""
    for kind, bound in ((Max, 0), (Min, 1)):
        if not (isinstance(expr, kind) and len(expr.args) == 2 and bound in expr.args):
            return None
        (expr,) = (part for part in expr.args if part != bound)
    return expr - 1 if is_whole(expr) else None


def is_whole(expr: Expr, indices: Collection[Basic] | None = None) -> bool:
    """Whether `expr` is an affine form in `indices`, or in any symbols, with whole coefficients."""
    terms = expr.as_coefficients_dict().items()
    return all(
        number.is_Integer and (part == 1 or (part.is_Symbol and (indices is None or part in indices)))
        for part, number in terms
    )


class Ranges:
    """The ranges of some indices, outermost last, where `size` is any whole number from 2 up."""

    def __init__(self, size: Symbol, limits: Sequence[Limit] = ()) -> None:
        self.size, self.limits = size, tuple(limits)

    def within(self, limit: Limit) -> "Ranges":
        return Ranges(self.size, (limit, *self.limits))

    def never_negative(self, affine: Expr) -> bool:
        for index, low, high in (*self.limits, (self.size, S(2), S.Infinity)):
            slope = affine.coeff(index)
            if not slope.is_number or (affine - slope * index).has(index):
                return False
            if slope:
                affine = affine.xreplace({index: low if slope > 0 else high})
        return bool(affine.is_number and affine.is_nonnegative)

    def never_zero(self, affine: Expr) -> bool:
        return self.never_negative(affine - 1) or self.never_negative(-affine - 1)

    def holds(self, limit: Limit, position: Expr) -> bool:
        return self.never_negative(position - limit[1]) and self.never_negative(limit[2] - position)

    def decided(self, expr: Expr, values: Mapping[Symbol, Expr] | None = None) -> Expr:
        """`expr` at `values`, without the deltas and unit steps that the ranges decide.

        Those go first, because a term that they switch off may not exist at `values`.
        """
        values, known = values or {}, {}
        free = expr.free_symbols
        indices = {self.size, *values, *(limit[0] for limit in self.limits)}
        for part in expr.atoms(KroneckerDelta, Max):
            is_open = part.free_symbols <= (free & indices) | {self.size}
            if is_open and (truth := self._truth(part, values)) is not None:
                known[part] = truth
        return substituted(expr.xreplace(known), values)

    def _truth(self, part: Expr, values: Mapping[Symbol, Expr]) -> Expr | None:
        if (margin := margin_of(part)) is not None:
            margin = margin.xreplace(values)
            return (
                S.One if self.never_negative(margin) else S.Zero if self.never_negative(-margin - 1) else None
            )
        part = part.xreplace(values)
        if isinstance(part, KroneckerDelta):
            return S.Zero if self.never_zero(part.args[0] - part.args[1]) else None
        return part if part.is_number else None

    def summed(self, term: Callable[[Expr, "Ranges"], Expr], limit: Limit, switches: Expr) -> Expr:
        """The sum over `limit`, with its end terms written apart if that decides the deltas in `switches`.

        `term` takes a position, or the index and so the rest of the range. At most two terms are set apart,
        since every range of stages has two.
        """
        index, low, high = limit

        def undecided(ends: Tuple) -> int:
            rest = self.within((index, low + ends[0], high - ends[1])).decided(switches)
            return sum(part.free_symbols - {self.size} == {index} for part in rest.atoms(KroneckerDelta))

        before, after = min([(0, 0), (1, 0), (0, 1), (1, 1), (2, 0)], key=undecided)
        apart = [*(low + at for at in range(before)), *(high - at for at in range(after))]
        rest = (index, low + before, high - after)
        return Add(*(term(at, self) for at in apart), total(term(index, self.within(rest)), rest))


def with_entries(expr: Expr, array: IndexedBase, entry: Callable[..., Expr]) -> Expr:
    """Replace every entry of `array`, inside sums too, and carry out the sums that this makes trivial."""
    replaced = expr.xreplace({at: S(entry(*at.indices)) for at in expr.atoms(Indexed) if at.base == array})
    return _drop_trivial_sums(replaced, Ranges(k, [(n_results, S(2), S.Infinity)]))


def _drop_trivial_sums(expr: Expr, ranges: Ranges) -> Expr:
    if not isinstance(expr, Sum):
        return map_arguments(expr, lambda part: _drop_trivial_sums(part, ranges)) if expr.has(Sum) else expr
    body, limit = peel(expr)
    index, low, high = limit
    body = _drop_trivial_sums(body, ranges.within(limit))
    for delta in body.atoms(KroneckerDelta):
        if index not in delta.args or body.xreplace({delta: S.Zero}) != 0:
            continue
        (target,) = set(delta.args) - {index}
        if target.has(index):
            continue
        if ranges.holds(limit, target):
            return _drop_trivial_sums(body.subs(index, target), ranges)
        if ranges.never_negative(low - target - 1) or ranges.never_negative(target - high - 1):
            return S.Zero
    if not body.has(index) and ranges.never_negative(high - low + 1):
        return (high - low + 1) * body
    return total(body, limit)
