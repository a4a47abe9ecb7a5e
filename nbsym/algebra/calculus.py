"""Gradients, delta-method variances and conditions for the best cuts: for every k, as a person would write them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

from sympy import Add, Expr, Indexed, IndexedBase, KroneckerDelta, Mul, S, Sum, Symbol, count_ops, expand_mul

from nbsym.algebra.catalogue import prevalence
from nbsym.algebra.factoring import with_common_factor
from nbsym.algebra.indices import Ranges, margin_of
from nbsym.algebra.partials import MeaningOf, Partials
from nbsym.algebra.roles import Roles
from nbsym.algebra.sums import Limit

Naming = Callable[[Expr, Ranges], Expr]  # puts in the short names that readers know


def unnamed(expr: Expr, ranges: Ranges) -> Expr:
    return expr


@dataclass(frozen=True)
class Calculus:
    """The derivatives of one formula in the arrays that `roles` names."""

    expr: Expr
    roles: Roles
    meaning: MeaningOf
    named: Naming = unnamed

    @cached_property
    def _partials(self) -> dict[IndexedBase, Partials]:
        roles, ranks = self.roles, {self.roles.table: 2, self.roles.prevalences: 1}
        return {
            array: Partials(array, [(roles.first, roles.last)] * rank, roles.size, self.meaning)
            for array, rank in ranks.items()
            if array is not None
        }

    @property
    def _cell(self) -> Indexed:
        return self.roles.cell(self.roles.result[0], self.roles.stage[0])

    def slope(self, entry: Indexed) -> Expr:
        return self._partials[entry.base].at(self.expr, *entry.indices)

    def gradient(self) -> dict[Indexed, Expr]:
        """The derivative in a general entry of each array, taken as if the entries were unconstrained."""
        entries = [self._cell] if self.roles.table is not None else []
        entries += [self.roles.prevalences[self.roles.stage[0]]] if self.roles.prevalences is not None else []
        return {entry: self.named(self.slope(entry), Ranges(self.roles.size)) for entry in entries}

    def variance_by_stage(self, sizes: IndexedBase) -> Expr:
        """With known prevalences, and a sample of its own at each stage."""
        return self._within_stages(lambda stage: sizes[stage])

    def variance_overall(self, size: Symbol) -> Expr:
        """With one sample, from which the prevalences are estimated too."""
        roles, ranges = self.roles, Ranges(self.roles.size)
        if roles.is_joint:
            scale, slope, mean = self._scaled(self._cell)
            first, second = ((letter, roles.first, roles.last) for letter in roles.letters)

            def row(at: Expr, where: Ranges) -> Expr:
                square = where.decided(slope, {first[0]: at}) ** 2
                return _weighted_sum(square, lambda other: Indexed(roles.table, at, other), second, where)

            squares = ranges.summed(row, first, slope)
            # A measure on counts does not change with their total, so its mean slope is 0.
            return scale**2 * (squares if roles.holds_counts else (squares - mean**2) / size)
        within = self._within_stages(lambda stage: size * roles.share(stage))
        if roles.prevalences is None:
            return within
        scale, slope, mean = self._scaled(roles.prevalences[roles.stage[0]])
        between = _weighted_sum(slope**2, roles.share, roles.stage, ranges) - mean**2
        return within + self.named(scale**2 * between, ranges) / size

    def _scaled(self, entry: Indexed) -> tuple[Expr, Expr, Expr]:
        """The denominator that the slopes in an array share, and less that, a slope and their weighted mean."""
        slope, mean = self.slope(entry), self._partials[entry.base].radial(self.expr)
        constant = Mul.make_args(slope.as_independent(*entry.indices, as_Add=False)[0])
        scale = Mul(*(part for part in constant if part.is_Pow and part.exp.is_negative))
        return scale, slope / scale, with_common_factor(mean / scale)

    def cut_balances(
        self, density: Callable[[Expr, Expr], Expr], stages: int | None
    ) -> Iterator[tuple[Expr, Expr]]:
        """Each cut, with a multiple of the derivative in it. A general cut stands for the rest.

        Raising cut j moves the subjects at it from result j + 1 to result j. `density` takes a stage and j.
        """
        roles = self.roles
        result, first, last = roles.result
        slope = S.Zero if roles.table is None else _without_constants(self.slope(self._cell), result)

        def balance(cut: Expr, ranges: Ranges) -> Expr:
            below, above = (ranges.decided(slope, {result: at}) for at in (cut, cut + 1))
            change = _difference(above, below) * (roles.share(roles.stage[0]) if roles.is_joint else 1)
            scale, change = change.as_independent(roles.stage[0], as_Add=False)
            if scale == 0 or change == 0:
                return S.Zero
            factor = 1 / prevalence if 1 / prevalence in Mul.make_args(scale) else 1  # kept for W_i and O
            value = _weighted_sum(
                factor * change, lambda at: density(at, cut), roles.stage, ranges, self.named
            )
            return Add(*map(with_common_factor, Add.make_args(value)))

        ranges = Ranges(roles.size)
        if stages is not None:
            cuts = [(first + step, ranges) for step in range(stages - 1)]
        elif any(set(delta.args) == {result, first} for delta in slope.atoms(KroneckerDelta)):
            cuts = [(first, ranges), (result, ranges.within((result, first + 1, last - 1)))]
        else:
            cuts = [(result, ranges.within((result, first, last - 1)))]
        return ((cut, balance(cut, where)) for cut, where in cuts)

    def _within_stages(self, subjects: Callable[[Expr], Expr]) -> Expr:
        roles = self.roles
        if roles.table is None:
            return S.Zero
        slope = _without_constants(self.slope(self._cell), roles.result[0])

        def at_stage(stage: Expr, ranges: Ranges) -> Expr:
            whole = self.named(roles.share(stage), ranges) if roles.is_joint else S.One
            varying = _without_constants(ranges.decided(slope, {roles.stage[0]: stage}), roles.result[0])
            spread = _spread(varying, lambda result: roles.cell(result, stage), whole, roles.result, ranges)
            return self.named(spread, ranges) / subjects(stage)

        return Ranges(roles.size).summed(at_stage, roles.stage, slope)


def at_each_entry(slopes: dict[Indexed, Expr], roles: Roles, stages: int) -> dict[Indexed, Expr]:
    """A gradient in general entries, as one in each entry of a table of the given size."""
    ranges, each = Ranges(roles.size), {}
    for entry, slope in slopes.items():
        for at in product(range(roles.first, roles.first + stages), repeat=entry.rank):
            values = dict(zip(entry.indices, map(S, at), strict=True))
            each[entry.base[at]] = ranges.decided(slope, values | roles.size_at(stages))
    return each


def _without_constants(expr: Expr, index: Symbol) -> Expr:
    """`expr` less terms that are the same at every `index`, which have no variance."""
    if index not in expr.free_symbols:
        return S.Zero
    if expr.is_Add:
        return with_common_factor(Add(*(_without_constants(term, index) for term in expr.args)))
    scale, varying = expr.as_independent(index, as_Add=False)
    return scale * _without_constants(varying, index) if varying.is_Add else expr


def _difference(one: Expr, other: Expr) -> Expr:
    """`one - other`, with like terms side by side."""
    gap = with_common_factor(one - other)
    inside = [factor for factor in Mul.make_args(gap) if factor.is_Add]
    if len(inside) != 1:
        return gap
    alike: dict[Expr, list[Expr]] = {}
    for term in Add.make_args(inside[0]):
        number, factors = term.as_coeff_Mul()
        shared, rest = factors.as_independent(Sum, Indexed, KroneckerDelta, as_Add=False)
        alike.setdefault(shared, []).append(number * rest)
    return (
        gap / inside[0] * Add(*(shared * with_common_factor(Add(*terms)) for shared, terms in alike.items()))
    )


def _shortened(product: Expr) -> Expr:
    """A product in which each bracket has lost its common factor, and is multiplied out if that is shorter."""

    def bracket(part: Expr) -> Expr:
        return min(part, expand_mul(part), key=count_ops) if part.is_Add and not part.has(Sum) else part

    parts = (with_common_factor(part) if part.is_Add else part for part in Mul.make_args(product))
    return Mul(*(bracket(factor) for part in parts for factor in Mul.make_args(part)))


def _spread(value: Expr, chance: Callable[[Expr], Expr], whole: Expr, limit: Limit, ranges: Ranges) -> Expr:
    """The variance of `value` in one multinomial draw, times the square of the `whole` that `chance` sums to."""
    if value == 0:
        return S.Zero
    for delta in (part for part in Mul.make_args(value) if isinstance(part, KroneckerDelta)):
        if limit[0] in delta.args and ranges.holds(limit, at := Add(*delta.args) - limit[0]):
            value = delta * ranges.decided(value / delta, {limit[0]: at})
            break
    scale, value = value.as_independent(limit[0], as_Add=False)
    scale, mean = _shortened(scale), _weighted_sum(value, chance, limit, ranges)
    if isinstance(value, KroneckerDelta) or margin_of(value) is not None:
        return Mul(scale**2, mean, whole - mean)
    return scale**2 * (whole * _weighted_sum(value**2, chance, limit, ranges) - mean**2)


def _weighted_sum(
    value: Expr, chance: Callable[[Expr], Expr], limit: Limit, ranges: Ranges, named: Naming = unnamed
) -> Expr:
    index = limit[0]
    deltas = [delta for delta in value.atoms(KroneckerDelta) if index in delta.args]
    positions = {Add(*delta.args) - index for delta in deltas}

    def term(at: Expr, where: Ranges) -> Expr:
        return chance(at) * named(where.decided(value, {index: at}), where)

    if (
        value.xreplace(dict.fromkeys(deltas, S.Zero)) == 0
        and all(at.free_symbols <= value.free_symbols and ranges.holds(limit, at) for at in positions)
        and all(ranges.never_zero(one - other) for one, other in combinations(positions, 2))
    ):
        return Add(*(term(at, ranges) for at in positions))
    return ranges.summed(term, limit, value)
