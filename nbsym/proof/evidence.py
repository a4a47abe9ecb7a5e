"""What a verdict rests on: the steps and reasons of a proof, and the values at a counterexample."""

import re
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Literal

from sympy import Basic, Function, IndexedBase, Rational, Symbol

from nbsym.algebra.unevaluated import HoldsFormulas
from nbsym.notation.text import to_text

Phrase = tuple[str | Basic, ...]  # words and formulas


@dataclass(frozen=True)
class ProofStep(HoldsFormulas):
    reason: str
    equations: tuple[Basic, ...] = ()

    def __str__(self) -> str:
        return "\n".join([self.reason, *(f"    {to_text(equation)}" for equation in self.equations)])


@dataclass(frozen=True)
class Reason(HoldsFormulas):
    """Why an inequality holds: `comparison` is true of each term, of each pair of terms, or by Cauchy-Schwarz."""

    method: Literal["terms", "pairs", "cauchy_schwarz"]
    comparison: Basic
    where: tuple[Basic, ...] = ()  # conditions on its indices
    strict_at: tuple[Basic, ...] = ()  # values of its indices at which the sides differ, if that is needed
    denominator: Basic | None = None  # whose sign it gives, if it is not about the claim itself

    @property
    def line(self) -> Phrase:
        """A clause that can follow "because"."""
        left, right = self.comparison.args
        if self.method == "cauchy_schwarz":
            return self.comparison, " by the Cauchy-Schwarz inequality"
        relation = " is at most " if self.comparison.rel_op == "<=" else " is at least "
        line: Phrase = (
            ("each term is positive",) if left.is_number and right == 0 else ("each ", left, relation, right)
        )
        line += (" once each pair of indices is added to its mirror image",) * (self.method == "pairs")
        for opening, conditions in ((" for ", self.where), (", strictly so at ", self.strict_at)):
            line += tuple(part for n, c in enumerate(conditions) for part in (", " if n else opening, c))
        return line if self.denominator is None else ("in the denominator ", *line)

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else to_text(part) for part in self.line)


@dataclass(frozen=True)
class Sides(HoldsFormulas):
    """The values of the two sides of one comparison at the counterexample."""

    comparison: Basic
    left: Fraction
    right: Fraction
    exact: tuple[bool, bool] = (True, True)  # otherwise a root or a logarithm is rounded, far below the gap

    @property
    def printed(self) -> list[str]:
        """Each value as a fraction, or else with enough digits to tell it from the other."""
        values = self.left, self.right

        def rounded(value: Fraction, digits: int) -> Decimal:
            return Context(digits).divide(value.numerator, value.denominator)

        digits = next((n for n in range(6, 60) if len({rounded(value, n) for value in values}) > 1), 6)
        return [str(v if exact else rounded(v, digits)) for v, exact in zip(values, self.exact, strict=True)]


def named_by(label: str) -> Basic:
    """The symbol, entry or call that a witness's key spells."""
    if not (spelt := re.fullmatch(r"(.+)([\[(])([-0-9/, ]+)[\])]", label)):
        return Symbol(label)
    at = tuple(map(Rational, spelt[3].split(", ")))
    return IndexedBase(spelt[1])[at] if spelt[2] == "[" else Function(spelt[1])(*at)
