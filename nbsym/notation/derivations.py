"""A quantity's derivation, as text, LaTeX and JSON."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sympy import Basic, Eq, Expr, Indexed, Symbol

from nbsym.algebra.catalogue import CATALOGUE, prior_odds
from nbsym.algebra.forms import literature_form, resolve
from nbsym.algebra.quantity import Step
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import W, i, r
from nbsym.notation.escaping import escape
from nbsym.notation.latex import LatexPrinter
from nbsym.notation.layout import COLUMN
from nbsym.notation.spelling import checked_renaming
from nbsym.notation.text import to_text


def equation(left: Expr, right: Expr) -> Basic:
    return Eq(left, right, evaluate=False)


def abbreviations(exprs: Iterable[Basic], stages: int | None) -> list[Basic]:
    """The equations for W_i and O, as far as `exprs` use them."""
    exprs = list(exprs)
    needed = []
    if any(entry.base == W for expr in exprs for entry in expr.atoms(Indexed)):
        # The sum takes another letter, because i is free on the left.
        above, below = resolve(W[i]).as_numer_denom()
        needed.append(equation(W[i], above / at_size(below.xreplace({i: Symbol("d")}), stages)))
    if any(expr.has(prior_odds) for expr in exprs):
        needed.append(equation(prior_odds, at_size(literature_form(prior_odds.name), stages)))
    return needed


def equation_text(statement: Basic) -> str:
    return f"{to_text(statement.lhs)} = {to_text(statement.rhs)}"


def where_text(needed: Iterable[Basic]) -> list[str]:
    return [f"where {listed}"] if (listed := ", ".join(map(equation_text, needed))) else []


def prose(text: str, printer: LatexPrinter) -> str:
    """Words from the catalogue as LaTeX, with r set as the symbol that it is."""
    return re.sub(r"\br\b", lambda _: f"${printer.line(r).text}$", escape(text[0].upper() + text[1:]))


def display(body: str) -> str:
    return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"


def where_latex(needed: Iterable[Basic], printer: LatexPrinter, width: float) -> list[str]:
    body = " \\\\\n".join(printer.rows(statement, width) for statement in needed)
    return ["where", display(body)] if body else []


@dataclass(frozen=True)
class Derivation:
    """The steps from the matrices to a formula. Each has a `reason` and an equation, `left` = `right`."""

    name: str
    k: int | None
    steps: tuple[Step, ...]

    @property
    def formula(self) -> Expr:
        """Where the steps end: the quantity as the literature writes it."""
        return self.steps[-1].right

    @property
    def meaning(self) -> str:
        return CATALOGUE[self.name].meaning

    def _abbreviations(self, steps: Iterable[Step]) -> list[Basic]:
        return abbreviations((step.right for step in steps), self.k)

    def to_text(self, *, steps: bool = True) -> str:
        """The derivation in the spelling that `nbsym.prove` reads; with `steps=False`, its result alone."""
        shown = self.steps if steps else self.steps[-1:]
        lines = [f"{self.name}: {self.meaning}"] if steps else []
        for number, step in enumerate(shown, 1):
            line = equation_text(equation(step.left, step.right))
            lines += [f"{number}. {step.reason}", f"   {line}"] if steps else [line]
        return "\n".join([*lines, *where_text(self._abbreviations(shown))])

    def to_latex(
        self, *, steps: bool = True, symbols: Mapping[str, str] | None = None, width: float = COLUMN
    ) -> str:
        """Paragraphs and displays to paste into a paper that loads amsmath. `width` is in em."""
        printer = LatexPrinter(checked_renaming(symbols))
        shown = self.steps if steps else self.steps[-1:]
        return "\n".join(
            [
                *self.displays(printer, width, steps=steps),
                *where_latex(self._abbreviations(shown), printer, width),
            ]
        )

    def displays(self, printer: LatexPrinter, width: float, *, steps: bool = True) -> list[str]:
        lines = []
        for step in self.steps if steps else self.steps[-1:]:
            lines += [f"{prose(step.reason, printer)}:"] if steps else []
            lines.append(display(printer.rows(equation(step.left, step.right), width)))
        return lines

    def to_dict(self, *, steps: bool = True, symbols: Mapping[str, str] | None = None) -> dict[str, Any]:
        printer = LatexPrinter(checked_renaming(symbols))

        def described(left: Expr, right: Expr) -> dict[str, str]:
            return {
                "left": to_text(left),
                "right": to_text(right),
                "latex": printer.line(equation(left, right)).text,
            }

        entry = {
            "name": self.name,
            "meaning": self.meaning,
            "formula": to_text(self.formula),
            "latex": printer.line(equation(Symbol(self.name), self.formula)).text,
            "where": [described(*each.args) for each in self._abbreviations(self.steps[-1:])],
        }
        listed = [{"reason": step.reason, **described(step.left, step.right)} for step in self.steps]
        return {**entry, "steps": listed} if steps else entry

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        printer = LatexPrinter({})
        rows = []
        for step in self.steps:
            rows += [
                rf"&\text{{{step.reason}:}}",
                printer.rows(equation(step.left, step.right), 1.5 * COLUMN),
            ]
        if needed := self._abbreviations(self.steps):
            rows += [r"&\text{where}", *(printer.rows(each, 1.5 * COLUMN) for each in needed)]
        return "$$\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}$$"
