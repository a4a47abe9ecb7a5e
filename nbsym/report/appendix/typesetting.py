"""Formulas and the catalogue's words as parts of an appendix."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sympy import Basic

from nbsym.algebra.symbols import r
from nbsym.notation.derivations import equation
from nbsym.notation.latex import LatexPrinter
from nbsym.notation.layout import OPERATOR, ROW
from nbsym.report.appendix.blocks import Equation, Label, Math

WIDTH = 30.0  # em: the text of a plain article, less a number such as (A.12)
_INLINE = 15.0  # em

Run = list[str | Math | Label | Equation]


@dataclass(frozen=True)
class Typesetter:
    printer: LatexPrinter
    verbatim: LatexPrinter  # keeps the order in which the user wrote a formula

    def inline(self, expr: Basic, *, as_typed: bool = False) -> Math:
        return Math((self.verbatim if as_typed else self.printer).line(expr).text)

    def width(self, expr: Basic) -> float:
        return self.printer.line(expr).width

    def line(self, parts: Iterable[str | Basic]) -> list[str | Math | Label]:
        return [part if isinstance(part, str) else self.inline(part) for part in parts]

    def display(
        self, expr: Basic, ending: str = ".", label: Label | None = None, *, as_typed: bool = False
    ) -> Equation:
        return Equation((self.verbatim if as_typed else self.printer).rows(expr, WIDTH), ending, label)

    def displays(
        self, exprs: Sequence[Basic], labels: Sequence[Label] = (), *, as_typed: bool = False
    ) -> list[Equation]:
        """A list that ends a sentence."""
        return [
            self.display(
                expr,
                "," if place < len(exprs) - 1 else ".",
                labels[place] if labels else None,
                as_typed=as_typed,
            )
            for place, expr in enumerate(exprs)
        ]

    def chain(self, left: Basic, rights: Sequence[Basic]) -> Run:
        """left = first = second, and so on."""
        pieces = [self.printer.line(each) for each in (left, *rights)]
        line, width = (
            " = ".join(piece.text for piece in pieces),
            sum(piece.width + OPERATOR for piece in pieces),
        )
        if width <= _INLINE and not any(piece.tall for piece in pieces):
            return [Math(line), ". "]
        if width <= WIDTH:
            return [Equation(line)]
        first, *rest = (self.printer.rows(equation(left, right), WIDTH) for right in rights)
        return [Equation(ROW.join([first, *(rows[rows.index("&") :] for rows in rest)]))]

    def words(self, text: str) -> list[str | Math]:
        """Words with r set as the symbol that it is."""
        return [self.inline(r) if part == "r" else part for part in re.split(r"\b(r)\b", text)]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def series(items: Iterable[Sequence[str | Math | Label]]) -> list[str | Math | Label]:
    """As "a, b and c"."""
    listed = list(items)
    parts: list[str | Math | Label] = []
    for place, item in enumerate(listed):
        parts += ["" if not place else " and " if place == len(listed) - 1 else ", ", *item]
    return parts
