"""Ratios of polynomials, kept in factors."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from nbsym.proof.claims.relations import sign_of
from nbsym.proof.limits import MAX_BITS, Budget, Undefined, Unsupported
from nbsym.proof.normal_forms.polynomial import Number, Polynomial, add, bit_size, merge, multiply, variable


@dataclass(frozen=True)
class Ratio:
    """A number times powers of polynomials. Factors stay apart, so equal ones cancel with no expansion."""

    scale: Number
    factors: Mapping[Polynomial, int] = field(default_factory=dict)

    @staticmethod
    def of(polynomial: Polynomial) -> "Ratio":
        if not polynomial.degrees:
            return Ratio(polynomial.constant)
        if below := dict(sorted((p for p in polynomial.occurrences if p[1] < 0), reverse=True)):
            clearing = tuple(sorted((name, -exponent) for name, exponent in below.items()))
            cleared = Polynomial((merge(m, clearing), c) for m, c in polynomial.terms.items())
            return Ratio.of(cleared) * Ratio(1, {variable(name): e for name, e in below.items()})
        scale, common, rest = polynomial.primitive()
        factors = {variable(name): exponent for name, exponent in common}
        return Ratio(scale, factors | {rest: 1} if rest.degrees else factors)

    @staticmethod
    def of_factor(primitive: Polynomial) -> "Ratio":
        return Ratio(1, {primitive: 1})

    def mapped(self, image: "Callable[[Polynomial], Ratio]") -> "Ratio":
        return product(
            [Ratio(self.scale), *(image(factor) ** power for factor, power in self.factors.items())]
        )

    def with_same_sign(self, image: Callable[[Polynomial], Polynomial]) -> "Ratio":
        """With no denominator and no power above 2, given an `image` of each factor that has its sign."""
        parts = (Ratio.of(image(factor)) ** (2 - power % 2) for factor, power in self.factors.items())
        return product([Ratio(sign_of(self.scale)), *parts])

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
        return set[int]().union(*(factor.degrees for factor in self.factors))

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
