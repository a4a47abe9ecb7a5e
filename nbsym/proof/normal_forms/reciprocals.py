"""Denominators under a sum, which become atoms so that the summand is a polynomial."""

from fractions import Fraction
from itertools import combinations

from nbsym.proof.normal_forms.atoms import COUNT, RECIPROCAL, Entry, is_local
from nbsym.proof.normal_forms.opaque import Content, Opaque
from nbsym.proof.normal_forms.polynomial import Monomial, Polynomial, multiply, variable
from nbsym.proof.normal_forms.ratio import Ratio, add_ratios, product
from nbsym.proof.normal_forms.summation import Summation


class Reciprocals:
    def __init__(self, sums: Summation, opaque: Opaque) -> None:
        self.sums, self.opaque = sums, opaque
        self.atoms, self.region, self.budget = sums.atoms, sums.region, sums.budget

    def never_cancelling(self, body: Ratio, own: str) -> Ratio:
        """With an atom for each denominator that moves only with outer indices: it may be 0 where the sum is empty."""
        for factor, power in body.denominator().factors.items():
            names = self.opaque.local_names(below := Ratio.of_factor(factor))
            if names and own not in names:
                body *= (below * Ratio.of(self._reciprocal(factor))) ** power
        return body

    def quotient(self, top: Polynomial, below: dict[Polynomial, int]) -> Polynomial:
        """`top` over factors that depend on the index of a sum, as a polynomial in their reciprocals."""
        below = {factor: power for factor, power in below.items() if power}
        if not below or not top:
            return top
        self.budget.spend(50)
        for first, second in combinations(below, 2):
            for sign in (1, -1):
                if not (gap := second - first.scaled(sign)).degrees:  # partial fractions
                    one, other = (self.quotient(top, below | {f: below[f] - 1}) for f in (second, first))
                    return (one - other.scaled(sign)).scaled(1 / Fraction(gap.constant))
        factor = next(iter(below))
        whole_part, remainder = top.divided(factor, self.budget)
        fewer = below | {factor: below[factor] - 1}
        fraction = self.quotient(remainder, fewer).times(self._reciprocal(factor), self.budget)
        return self.quotient(whole_part, fewer) + fraction

    def _reciprocal(self, factor: Polynomial) -> Polynomial:
        number, *others = factor.degrees
        atom, slope = self.atoms[number], factor.terms.get(((number, 1),), 0)
        if not others and factor.degrees[number] == 1 and abs(slope) == 1 and isinstance(atom, Entry):
            if atom.is_positive and len(factor) == 1:
                return variable(number, -1)
            if atom.name == COUNT:
                shifted = atom.indices[0] + int(factor.constant * slope)
                return self.atoms.polynomial(Entry(RECIPROCAL, (shifted,))).scaled(slope)
        return self.opaque.value(Content("inverse", (Ratio.of(factor),))).numerator(self.budget)

    def as_fractions(self, summed: Polynomial) -> Ratio:
        """Turn the reciprocals that a sum has left at its ends into fractions, where they surely exist."""
        values = {}
        for number in summed.degrees:
            atom = self.atoms[number]
            if isinstance(atom, Entry) and atom.name == RECIPROCAL and not is_local(atom.indices[0]):
                (at,) = atom.indices
                if self.region.settle(at - 1) or self.region.settle(-at - 1):
                    values[number] = Ratio.of(self.sums.count(at)) ** -1
            elif isinstance(atom, Entry) and not any(map(is_local, atom.indices)):
                divisor = self.opaque.divisor(atom)
                if divisor and self.atoms.is_evidently_nonnegative(divisor):
                    values[number] = divisor**-1
        if not values:
            return Ratio.of(summed)

        def image(monomial: Monomial) -> Ratio:
            rest = multiply((variable(v, e) for v, e in monomial if v not in values), self.budget)
            return product([Ratio.of(rest), *(values[v] ** e for v, e in monomial if v in values)])

        return add_ratios((Ratio(c) * image(m) for m, c in summed.terms.items()), self.budget)
