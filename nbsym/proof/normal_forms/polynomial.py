"""Sparse polynomials with exact coefficients in numbered variables."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain
from math import gcd, lcm, prod

from nbsym.proof.limits import MAX_BITS, MAX_PRODUCT, TOO_LARGE, Budget, Unsupported

Monomial = tuple[tuple[int, int], ...]  # (variable, exponent), sorted
Number = int | Fraction


class Polynomial:
    """Immutable. Products take a budget, since they are where the size can explode."""

    def __init__(self, terms: Iterable[tuple[Monomial, Number]] = ()) -> None:
        merged: dict[Monomial, Number] = {}
        for monomial, coefficient in terms:
            merged[monomial] = merged.get(monomial, 0) + coefficient
        self.terms = _tidied(merged)

    @staticmethod
    def of_distinct(terms: Mapping[Monomial, Number]) -> "Polynomial":
        """Quicker, where there are no like terms to collect."""
        polynomial = Polynomial.__new__(Polynomial)
        polynomial.terms = _tidied(terms)
        return polynomial

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return add((self, other))

    def __neg__(self) -> "Polynomial":
        return self.scaled(-1)

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + -other

    def scaled(self, factor: Number) -> "Polynomial":
        return self if factor == 1 else Polynomial.of_distinct({m: c * factor for m, c in self.terms.items()})

    def times(self, other: "Polynomial", budget: Budget) -> "Polynomial":
        if self is ONE or other is ONE:
            return other if self is ONE else self
        bits = self._bits + other._bits
        if bits > MAX_BITS:
            raise Unsupported("its numbers grew past the size limit")
        row_work = len(other) * (1 + bits // 500)
        if len(self) * row_work > min(budget.work, MAX_PRODUCT):
            raise Unsupported(TOO_LARGE)
        terms: dict[Monomial, Number] = {}
        for m, c in self.terms.items():
            budget.spend(row_work)
            for n, d in other.terms.items():
                monomial = merge(m, n)
                terms[monomial] = terms.get(monomial, 0) + c * d
        return Polynomial.of_distinct(terms)

    @cached_property
    def _bits(self) -> int:
        return max(map(bit_size, self.terms.values()), default=0)

    def power(self, exponent: int, budget: Budget) -> "Polynomial":
        return multiply([self] * exponent, budget)

    @cached_property
    def degrees(self) -> dict[int, int]:
        """The highest power of each variable."""
        degrees: dict[int, int] = {}
        for variable, exponent in self.occurrences:
            degrees[variable] = max(degrees.get(variable, exponent), exponent)
        return degrees

    @property
    def constant(self) -> Number:
        return self.terms.get((), 0)

    def coefficients(self, variable: int) -> "list[Polynomial]":
        """Those of each power of `variable`, from the zeroth up."""
        rows: list[dict[Monomial, Number]] = [{} for _ in range(self.degrees.get(variable, 0) + 1)]
        for monomial, coefficient in self.terms.items():
            place = bisect_left(monomial, (variable,))
            if place < len(monomial) and monomial[place][0] == variable:
                rows[monomial[place][1]][monomial[:place] + monomial[place + 1 :]] = coefficient
            else:
                rows[0][monomial] = coefficient
        return [Polynomial.of_distinct(row) for row in rows]

    @cached_property
    def linear_coefficients(self) -> "dict[int, Polynomial]":
        """That of the first power of each variable, all in one pass."""
        rows: dict[int, dict[Monomial, Number]] = {name: {} for name in self.degrees}
        for monomial, coefficient in self.terms.items():
            for place, (name, exponent) in enumerate(monomial):
                if exponent == 1:
                    rows[name][monomial[:place] + monomial[place + 1 :]] = coefficient
        return {name: Polynomial.of_distinct(row) for name, row in rows.items()}

    @cached_property
    def occurrences(self) -> "Counter[tuple[int, int]]":
        """The number of terms that hold each power of each variable."""
        return Counter(chain.from_iterable(self.terms))

    def substitute(
        self, variable: int, top: "Polynomial", bottom: "Polynomial", budget: Budget
    ) -> "Polynomial":
        """Put top/bottom for `variable`, and multiply by the power of `bottom` that clears the fractions."""
        *lower, total = self.coefficients(variable)
        scale = ONE
        for coefficient in reversed(lower):
            scale = scale.times(bottom, budget)
            total = total.times(top, budget) + coefficient.times(scale, budget)
        return total

    def divided(self, divisor: "Polynomial", budget: Budget) -> "tuple[Polynomial, Polynomial]":
        """The quotient and the remainder."""
        lead = max(divisor.terms, key=lambda monomial: monomial[::-1])
        inverse = tuple((name, -exponent) for name, exponent in lead)
        quotient, left = ZERO, self
        while step := Polynomial(
            (merge(m, inverse), Fraction(c) / divisor.terms[lead])
            for m, c in left.terms.items()
            if all(dict(m).get(name, 0) >= exponent for name, exponent in lead)
        ):
            quotient, left = quotient + step, left - step.times(divisor, budget)
        return quotient, left

    def mapped(self, image: Callable[[Monomial], "Polynomial"]) -> "Polynomial":
        return add(image(monomial).scaled(c) for monomial, c in self.terms.items())

    def at(self, values: Mapping[int, Number]) -> Fraction:
        powers = {power: values[power[0]] ** power[1] for power in self.occurrences}
        return Fraction(sum(c * prod(powers[p] for p in m if powers[p] != 1) for m, c in self.terms.items()))

    def primitive(self) -> "tuple[Fraction, Monomial, Polynomial]":
        """A number, a monomial and a polynomial with no common factor and a positive first term."""
        first, *others = self.terms
        common = dict(first)
        for monomial in others:
            if not common:
                break
            common = {v: min(e, common[v]) for v, e in monomial if v in common}
        divisor = tuple((v, -e) for v, e in sorted(common.items()))
        terms = {merge(m, divisor): c for m, c in self.terms.items()} if common else self.terms
        above = gcd(*(c.numerator for c in terms.values())) * (1 if terms[min(terms)] > 0 else -1)
        below = lcm(*(c.denominator for c in terms.values()))
        if common or (above, below) != (1, 1):
            rest = Polynomial.of_distinct({m: c * below // above for m, c in terms.items()})
            return Fraction(above, below), tuple(sorted(common.items())), rest
        return Fraction(1), (), self


def _tidied(terms: Mapping[Monomial, Number]) -> dict[Monomial, Number]:
    """Without zeros, and with whole numbers as int, whose arithmetic is far quicker."""
    return {m: c if type(c) is int or c.denominator > 1 else c.numerator for m, c in terms.items() if c}


def bit_size(number: Number) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()


def merge(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    if first[-1][0] < second[0][0]:
        return first + second
    merged = list(first)
    for power in second:
        place = bisect_left(merged, power[:1])
        if place == len(merged) or merged[place][0] != power[0]:
            merged.insert(place, power)
        elif exponent := merged[place][1] + power[1]:
            merged[place] = power[0], exponent
        else:
            del merged[place]
    return tuple(merged)


def number(value: Number) -> Polynomial:
    return Polynomial([((), value)])


@lru_cache(maxsize=1 << 12)
def variable(name: int, exponent: int = 1) -> Polynomial:
    return Polynomial([(((name, exponent),), 1)])


ZERO, ONE = number(0), number(1)


def add(parts: Iterable[Polynomial]) -> Polynomial:
    return Polynomial(chain.from_iterable(part.terms.items() for part in parts))


def multiply(factors: Iterable[Polynomial], budget: Budget) -> Polynomial:
    total = ONE
    for factor in factors:
        total = total.times(factor, budget)
    return total
