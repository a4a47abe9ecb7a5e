"""A relation's truth at one point, which is far quicker to find than a verdict."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import prod

from sympy import Basic, Indexed, IndexedBase, Rational, Sum, Symbol

from nbsym.algebra.forms import resolve
from nbsym.algebra.model import indices_of, name_of

_LONGEST_SUM, _HIGHEST_POWER = 12, 20
Key = tuple[str, *tuple[int, ...]]  # a name and its indices


@lru_cache
def _formula(key: Key) -> Basic | None:
    """That of a weight or one of the catalogue's quantities."""
    named = IndexedBase(key[0])[key[1:]] if key[1:] else Symbol(key[0])
    return None if (formula := resolve(named)) == named else formula


class Point:
    def __init__(self, values: Mapping[Basic, Rational], *, is_staged: bool) -> None:
        self.is_staged = is_staged
        self.values: dict[Key, Fraction] = {
            (name_of(key), *map(int, indices_of(key))): Fraction(value.p, value.q)
            for key, value in values.items()
            if isinstance(key, Symbol | Indexed) and all(index.is_Integer for index in indices_of(key))
        }

    def satisfies(self, claim: Basic) -> bool | None:
        """None unless both sides are rational arithmetic on the point's values."""
        if not claim.is_Relational:
            return None
        try:
            gap = self._value(claim.lhs, {}) - self._value(claim.rhs, {})
        except (LookupError, ZeroDivisionError):
            return None
        return bool(claim.func(Rational(gap.numerator, gap.denominator), 0))

    def _value(self, tree: Basic, bound: Mapping[Basic, Fraction]) -> Fraction:
        if tree.is_Rational:
            return Fraction(tree.p, tree.q)
        if tree in bound:
            return bound[tree]
        if isinstance(tree, Indexed):
            return self._named((tree.base.name, *(self._whole(index, bound) for index in tree.indices)))
        if isinstance(tree, Symbol):
            return self._named((tree.name,))
        if tree.is_Add or tree.is_Mul:
            parts = [self._value(part, bound) for part in tree.args]
            return Fraction(sum(parts) if tree.is_Add else prod(parts))
        if tree.is_Pow and abs(times := self._whole(tree.exp, bound)) <= _HIGHEST_POWER:
            return self._value(tree.base, bound) ** times
        if isinstance(tree, Sum):
            return self._sum(tree.function, tree.limits, bound)
        raise LookupError

    def _named(self, key: Key) -> Fraction:
        if key not in self.values and self.is_staged and (formula := _formula(key)) is not None:
            self.values[key] = self._value(formula, {})
        return self.values[key]

    def _whole(self, tree: Basic, bound: Mapping[Basic, Fraction]) -> int:
        if (value := self._value(tree, bound)).denominator != 1:
            raise LookupError
        return int(value)

    def _sum(self, term: Basic, limits: tuple[Basic, ...], bound: Mapping[Basic, Fraction]) -> Fraction:
        if not limits:
            return self._value(term, bound)
        index, *ends = limits[-1]
        low, high = (self._whole(end, bound) for end in ends)
        if high - low > _LONGEST_SUM:
            raise LookupError
        terms = (self._sum(term, limits[:-1], {**bound, index: Fraction(at)}) for at in range(low, high + 1))
        return sum(terms, Fraction())
