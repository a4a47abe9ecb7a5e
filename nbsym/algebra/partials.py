"""The derivative of a formula in a general entry of an array, for every k, in the names that it uses."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeAlias

from sympy import (
    Abs,
    Add,
    Dummy,
    Expr,
    Heaviside,
    Indexed,
    IndexedBase,
    KroneckerDelta,
    Mul,
    S,
    Sum,
    Symbol,
    exp,
    fraction,
    sign,
)
from sympy.core.function import Derivative

from nbsym.algebra.factoring import with_common_factor
from nbsym.algebra.indices import Ranges, substituted, unit_step, unused_index, with_plain_indices
from nbsym.algebra.sums import Limit, peel, total
from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError

# What a name stands for, one level down; None if it has no definition.
MeaningOf: TypeAlias = Callable[[Expr], Expr | None]
# A slope is a sum of coefficients, each of which applies where some affine forms are zero and others not negative.
_Region: TypeAlias = tuple[frozenset[Expr], frozenset[Expr]]
_Slope: TypeAlias = dict[_Region, Expr]
_MOST_DELTAS = 3


class Partials:
    """Derivatives in the entries of `array`, whose indices run over `axes`."""

    def __init__(
        self, array: IndexedBase, axes: Sequence[tuple[Expr, Expr]], size: Symbol, meaning: MeaningOf
    ) -> None:
        self.array, self.meaning = array, meaning
        self.limits = [(Dummy(), low, high) for low, high in axes]
        self.ranges = Ranges(size, self.limits)
        self.varies, self._slope = cache(self._varies), cache(self._slope_of)

    def at(self, expr: Expr, *indices: Symbol) -> Expr:
        """The derivative in the entry at `indices`. Deltas and unit steps say where each term applies."""
        terms = [self._switch(region) * value for region, value in self._slope(expr).items()]
        general = dict(zip((limit[0] for limit in self.limits), indices, strict=True))
        slope = substituted(with_common_factor(Add(*terms)), general)
        # No sum takes one of these letters, or its deltas would be taken for theirs.
        return with_plain_indices(slope, [index.name for index in indices])

    def radial(self, expr: Expr, name: Expr | None = None) -> Expr:
        """The sum of each entry times the derivative in it, which Euler's theorem makes short."""
        constant, term = expr.as_coeff_Add()
        if (degree := self._degree(term)) is not None:
            return degree * (term if name is None else name - constant)
        if (definition := self.meaning(expr)) is not None:
            return self.radial(definition, expr)
        if isinstance(expr, Sum | MaxOver):
            body, limit = peel(expr)
            return total(self.radial(body) * _share_of_term(expr), limit)
        return with_common_factor(Add(*(by * self.radial(part) for part, by in self._links(expr, name))))

    def _degree(self, expr: Expr) -> Expr | None:
        """The degree to which `expr` is homogeneous in the array, if it is."""
        if not self.varies(expr):
            return S.Zero
        if (definition := self.meaning(expr)) is not None:
            return self._degree(definition)
        if isinstance(expr, Indexed):
            return S.One
        if isinstance(expr, Sum | MaxOver):
            return self._degree(expr.function)
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow):
            return None
        degrees = [self._degree(part) for part in expr.args]
        if None in degrees:
            return None
        if expr.is_Pow:
            return degrees[0] * expr.exp if expr.exp.is_number else None
        return Add(*degrees) if expr.is_Mul else degrees[0] if len(set(degrees)) == 1 else None

    def _varies(self, expr: Expr) -> bool:
        if (definition := self.meaning(expr)) is not None:
            return self.varies(definition)
        return expr.base == self.array if isinstance(expr, Indexed) else any(map(self.varies, expr.args))

    def _slope_of(self, expr: Expr, name: Expr | None = None) -> _Slope:
        if not self.varies(expr):
            return {}
        if (definition := self.meaning(expr)) is not None:
            return self._slope(definition, expr)
        if isinstance(expr, Indexed):
            gaps = (at - limit[0] for at, limit in zip(expr.indices, self.limits, strict=True))
            return {(frozenset(gaps), frozenset()): S.One}
        if isinstance(expr, Sum | MaxOver):
            body, limit = peel(expr)
            slopes = self._slope(body).items()
            return self._collected(self._sifted(expr, region, value, limit) for region, value in slopes)
        return self._collected(
            (region, by * value)
            for part, by in self._links(expr, name)
            for region, value in self._slope(part).items()
        )

    def _links(self, expr: Expr, name: Expr | None) -> Iterator[tuple[Expr, Expr]]:
        """The chain rule: each name, entry or sum that `expr` is built of, and the derivative in that part."""
        parts = {part: Dummy(real=True) for part in self._parts(expr)}
        back = {variable: part for part, variable in parts.items()}
        constant, term = expr.xreplace(parts).as_coeff_Add()
        above, below = fraction(term)
        for part, variable in parts.items():
            if name is not None and _is_radical(term):
                by = (name - constant) * _log_slope(term, variable)
            elif name is not None and any(map(_is_radical, Mul.make_args(below))):
                by = above.diff(variable) / below - (name - constant) * _log_slope(below, variable)
            elif name is not None and below.has(variable):  # the quotient keeps its name
                by = (above.diff(variable) - (name - constant) * below.diff(variable)) / below
            else:
                by = term.diff(variable)
            if by.has(Derivative):
                raise InputError(f"{expr} has a function with no known derivative. Define that function.")
            by = by.replace(sign, lambda x: x / Abs(x))
            yield part, with_common_factor(by).xreplace(back)

    def _parts(self, expr: Expr) -> list[Expr]:
        if not self.varies(expr):
            return []
        if isinstance(expr, Indexed | Sum | MaxOver) or self.meaning(expr) is not None:
            return [expr]
        return list(dict.fromkeys(part for argument in expr.args for part in self._parts(argument)))

    def _sifted(self, reduction: Expr, region: _Region, value: Expr, limit: Limit) -> tuple[_Region, Expr]:
        """One term of a slope, summed over `limit`. An equation in the index leaves a single term."""
        (zeros, bounds), (index, low, high) = region, limit
        value *= _share_of_term(reduction)
        for gap in sorted(zeros, key=lambda form: (not form.has(self.limits[-1][0]), str(form))):
            if (slope := gap.coeff(index)) in (1, -1):
                at = {index: index - gap / slope}
                bounds = bounds | {index - low, high - index}
                zeros, bounds = (frozenset(form.xreplace(at) for form in forms) for forms in (zeros, bounds))
                return (zeros, bounds), substituted(value, at)
        inside = tuple(frozenset(form for form in forms if form.has(index)) for forms in region)
        value *= self._switch((inside[0], inside[1]))
        return (zeros - inside[0], bounds - inside[1]), total(value, limit)

    def _collected(self, terms: Iterator[tuple[_Region, Expr]]) -> _Slope:
        values: dict[_Region, list[Expr]] = {}
        for (zeros, bounds), value in terms:
            if any(map(self.ranges.never_zero, zeros)):
                continue
            open_bounds = frozenset(form for form in bounds if not self.ranges.never_negative(form))
            equations = frozenset(
                -gap if gap.could_extract_minus_sign() else gap for gap in zeros if gap != 0
            )
            values.setdefault((equations, open_bounds), []).append(value)
        return {region: with_common_factor(Add(*each)) for region, each in values.items()}

    def _switch(self, region: _Region) -> Expr:
        zeros, bounds = region
        return Mul(*(KroneckerDelta(*_sides(gap)) for gap in zeros), *map(self._not_negative, bounds))

    def _not_negative(self, form: Expr) -> Expr:
        """As 1 less a few deltas, if it leaves out only the first or last positions of a range."""
        for left_out in range(_MOST_DELTAS + 1):
            if len(form.atoms(Dummy)) == 1 and self.ranges.never_negative(form + left_out):
                return 1 - Add(*(KroneckerDelta(*_sides(form + at + 1)) for at in range(left_out)))
        return unit_step(form)


def _is_radical(expr: Expr) -> bool:
    return isinstance(expr, exp) or bool(expr.is_Pow and not expr.exp.is_Integer)


def _log_slope(expr: Expr, variable: Symbol) -> Expr:
    """The derivative of the logarithm, factor by factor, so that no root or exponential is left in it."""
    if expr.is_Mul:
        return Add(*(_log_slope(factor, variable) for factor in expr.args))
    if isinstance(expr, exp):
        return expr.exp.diff(variable)
    if expr.is_Pow and not expr.exp.has(variable):
        return expr.exp * _log_slope(expr.base, variable)
    return expr.diff(variable) / expr


def _sides(form: Expr) -> tuple[Expr, Expr]:
    """An index, and the position at which it makes `form` zero."""
    for index in sorted(form.atoms(Dummy), key=lambda dummy: dummy.dummy_index):
        if (slope := form.coeff(index)) in (1, -1):
            return index, index - form / slope
    return form, S.Zero


def _share_of_term(reduction: Expr) -> Expr:
    """The weight of the term at the index in a change of a sum or maximum. Ties for a maximum share it."""
    if isinstance(reduction, Sum):
        return S.One
    body, (index, low, high) = peel(reduction)
    other = unused_index(reduction)
    # The term is taken from each rival, and not from the maximum, so that rounding cannot hide the zero.
    rival = unused_index(reduction, other)
    attained = Heaviside(-MaxOver(substituted(body, {index: rival}) - body, (rival, low, high)), 1)
    return attained / Sum(substituted(attained, {index: other}), (other, low, high))
