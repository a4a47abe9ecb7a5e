"""Formulas and the catalogue's words as parts of an appendix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sympy import Basic

from nbsym.notation.derivations.derivation import with_r_as_symbol
from nbsym.notation.latex import LatexPrinter
from nbsym.notation.layout import OPERATOR, ROW
from nbsym.notation.nodes import equation
from nbsym.report.appendix.blocks import Anchor, DisplayedEquation, Inline, Math

WIDTH = 30.0  # em: the text of a plain article, less a number such as (A.12)
_INLINE = 15.0  # em

Run = list[Inline | DisplayedEquation]


@dataclass(frozen=True)
class Typesetter:
    printer: LatexPrinter
    verbatim: LatexPrinter  # keeps the order in which the user wrote a formula

    def inline(self, expr: Basic, *, as_typed: bool = False) -> Math:
        return Math((self.verbatim if as_typed else self.printer).line(expr).text)

    def width(self, expr: Basic) -> float:
        return self.printer.line(expr).width

    def line(self, parts: Iterable[str | Basic]) -> list[Inline]:
        return [part if isinstance(part, str) else self.inline(part) for part in parts]

    def display(
        self, expr: Basic, ending: str = ".", label: Anchor | None = None, *, as_typed: bool = False
    ) -> DisplayedEquation:
        return DisplayedEquation(
            (self.verbatim if as_typed else self.printer).rows(expr, WIDTH), ending, label
        )

    def displays(
        self, exprs: Sequence[Basic], labels: Sequence[Anchor] = (), *, as_typed: bool = False
    ) -> list[DisplayedEquation]:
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
            return [DisplayedEquation(line)]
        first, *rest = (self.printer.rows(equation(left, right), WIDTH) for right in rights)
        return [DisplayedEquation(ROW.join([first, *(rows[rows.index("&") :] for rows in rest)]))]

    def words(self, text: str) -> list[Inline]:
        return self.line(with_r_as_symbol(text))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def series(items: Iterable[Sequence[Inline]]) -> list[Inline]:
    """As "a, b and c"."""
    listed = list(items)
    parts: list[Inline] = []
    for place, item in enumerate(listed):
        parts += ["" if not place else " and " if place == len(listed) - 1 else ", ", *item]
    return parts
