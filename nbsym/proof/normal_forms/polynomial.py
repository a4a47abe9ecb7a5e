"""Sparse polynomials with exact coefficients in numbered variables, and their ratios."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import gcd, lcm, prod

from nbsym.proof.limits import MAX_BITS, MAX_PRODUCT, Budget, Undefined, Unsupported

Monomial = tuple[tuple[int, int], ...]  # (variable, exponent), sorted
Number = int | Fraction


class Polynomial:
    """Immutable. Products take a budget, since they are where the size can explode."""

    def __init__(self, terms: Iterable[tuple[Monomial, Number]] = ()) -> None:
        merged: dict[Monomial, Number] = {}
        for monomial, coefficient in terms:
            merged[monomial] = merged.get(monomial, 0) + coefficient
        self.terms = {m: c.numerator if c.denominator == 1 else c for m, c in merged.items() if c}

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
        return self if factor == 1 else Polynomial((m, c * factor) for m, c in self.terms.items())

    def times(self, other: "Polynomial", budget: Budget) -> "Polynomial":
        if self is ONE or other is ONE:
            return other if self is ONE else self
        bits = self._bits + other._bits
        if bits > MAX_BITS:
            raise Unsupported("its numbers grew past the size limit")
        if len(self) * len(other) * (1 + bits // 500) > min(budget.work, MAX_PRODUCT):
            raise Unsupported("the algebra grew past the size limit")

        def rows() -> Iterator[list[tuple[Monomial, Number]]]:
            for m, c in self.terms.items():
                budget.spend(len(other) * (1 + bits // 500))
                yield [(merge(m, n), c * d) for n, d in other.terms.items()]

        return Polynomial(chain.from_iterable(rows()))

    @cached_property
    def _bits(self) -> int:
        return max(map(bit_size, self.terms.values()), default=0)

    def power(self, exponent: int, budget: Budget) -> "Polynomial":
        return multiply([self] * exponent, budget)

    @cached_property
    def degrees(self) -> dict[int, int]:
        """The highest power of each variable."""
        degrees: dict[int, int] = {}
        for monomial in self.terms:
            for variable, exponent in monomial:
                degrees[variable] = max(degrees.get(variable, exponent), exponent)
        return degrees

    @property
    def constant(self) -> Number:
        return self.terms.get((), 0)

    def coefficients(self, variable: int) -> "list[Polynomial]":
        """Those of each power of `variable`, from the zeroth up."""
        rows: list[list[tuple[Monomial, Number]]] = [[] for _ in range(self.degrees.get(variable, 0) + 1)]
        for monomial, coefficient in self.terms.items():
            rest = tuple(power for power in monomial if power[0] != variable)
            rows[dict(monomial).get(variable, 0)].append((rest, coefficient))
        return [Polynomial(row) for row in rows]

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

    def at(self, values: Mapping[int, Fraction]) -> Fraction:
        return Fraction(sum(c * prod(values[v] ** e for v, e in m) for m, c in self.terms.items()))

    def primitive(self) -> "tuple[Fraction, Monomial, Polynomial]":
        """A number, a monomial and a polynomial with no common factor and a positive first term."""
        first, *others = self.terms
        common = dict(first)
        for monomial in others:
            if not common:
                break
            common = {v: min(e, common[v]) for v, e in monomial if v in common}
        divisor = tuple((v, -e) for v, e in sorted(common.items()))
        terms = {merge(m, divisor): c for m, c in self.terms.items()}
        scale = Fraction(
            gcd(*(c.numerator for c in terms.values())), lcm(*(c.denominator for c in terms.values()))
        )
        scale *= 1 if terms[min(terms)] > 0 else -1
        rest = Polynomial(terms.items() if scale == 1 else ((m, c / scale) for m, c in terms.items()))
        return scale, tuple(sorted(common.items())), rest


def bit_size(number: Number) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()


def merge(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    exponents = dict(first)
    for variable, exponent in second:
        exponents[variable] = exponents.get(variable, 0) + exponent
    return tuple(sorted(power for power in exponents.items() if power[1]))


def number(value: Number) -> Polynomial:
    return Polynomial([((), value)])


def variable(name: int, exponent: int = 1) -> Polynomial:
    return Polynomial([(((name, exponent),), 1)])


ZERO, ONE = number(0), number(1)


def add(parts: Iterable[Polynomial]) -> Polynomial:
    return Polynomial(term for part in parts for term in part.terms.items())


def multiply(factors: Iterable[Polynomial], budget: Budget) -> Polynomial:
    total = ONE
    for factor in factors:
        total = total.times(factor, budget)
    return total


@dataclass(frozen=True)
class Ratio:
    """A number times powers of polynomials. Factors stay apart, so equal ones cancel with no expansion."""

    scale: Number
    factors: Mapping[Polynomial, int] = field(default_factory=dict)

    @staticmethod
    def of(polynomial: Polynomial) -> "Ratio":
        if not polynomial.degrees:
            return Ratio(polynomial.constant)
        if below := dict(sorted((p for m in polynomial.terms for p in m if p[1] < 0), reverse=True)):
            clearing = tuple(sorted((name, -exponent) for name, exponent in below.items()))
            cleared = Polynomial((merge(m, clearing), c) for m, c in polynomial.terms.items())
            return Ratio.of(cleared) * Ratio(1, {variable(name): e for name, e in below.items()})
        scale, common, rest = polynomial.primitive()
        factors = {variable(name): exponent for name, exponent in common}
        return Ratio(scale, factors | {rest: 1} if rest.degrees else factors)

    def __mul__(self, other: "Ratio") -> "Ratio":
        if not self.scale or not other.scale:
            return Ratio(0)
        if bit_size(self.scale) + bit_size(other.scale) > MAX_BITS:
            raise Unsupported("its numbers grew past the size limit")
        factors = dict(self.factors)
        for factor, exponent in other.factors.items():
            factors[factor] = factors.get(factor, 0) + exponent
        return Ratio(self.scale * other.scale, {f: e for f, e in factors.items() if e})

    def __neg__(self) -> "Ratio":
        return Ratio(-self.scale, self.factors)

    def __pow__(self, exponent: int) -> "Ratio":
        if exponent < 0 and not self.scale:
            raise Undefined
        if max([bit_size(self.scale), *map(abs, self.factors.values())]) * abs(exponent) > MAX_BITS:
            raise Unsupported("its powers grew past the size limit")
        factors = {f: e * exponent for f, e in self.factors.items()} if exponent else {}
        return Ratio(Fraction(self.scale) ** exponent, factors)

    @property
    def variables(self) -> set[int]:
        return {name for factor in self.factors for name in factor.degrees}

    def numerator(self, budget: Budget) -> Polynomial:
        powers = (f.power(e, budget) for f, e in self.factors.items() if e > 0)
        return multiply(powers, budget).scaled(self.scale)

    def denominator(self) -> "Ratio":
        return Ratio(1, {f: -e for f, e in self.factors.items() if e < 0})


def product(ratios: Iterable[Ratio]) -> Ratio:
    total = Ratio(1)
    for ratio in ratios:
        total *= ratio
    return total


def add_ratios(parts: Iterable[Ratio], budget: Budget) -> Ratio:
    ratios = [part for part in parts if part.scale]
    if len(ratios) < 2:
        return ratios[0] if ratios else Ratio(0)
    candidates = dict.fromkeys(ratios[0].factors) | {
        f: None for ratio in ratios for f, e in ratio.factors.items() if e < 0
    }
    lowest = {f: min(ratio.factors.get(f, 0) for ratio in ratios) for f in candidates}
    common = Ratio(1, {f: e for f, e in lowest.items() if e})
    inverse = common**-1
    budget.spend(len(ratios))
    return common * Ratio.of(add((ratio * inverse).numerator(budget) for ratio in ratios))
