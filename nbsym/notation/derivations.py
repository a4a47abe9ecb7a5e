"""A quantity's derivation, as text, LaTeX and JSON."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from sympy import Basic, Eq, Expr

from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.quantity import Step
from nbsym.algebra.symbols import r
from nbsym.algebra.unevaluated import HoldsFormulas
from nbsym.notation.escaping import escape
from nbsym.notation.latex import LatexPrinter, printer_for
from nbsym.notation.layout import COLUMN
from nbsym.notation.text import to_text

_LINE = 100


def equation(left: Expr, right: Expr) -> Basic:
    return Eq(left, right, evaluate=False)


def equation_text(statement: Basic) -> str:
    return f"{to_text(statement.lhs)} = {to_text(statement.rhs)}"


def where_text(needed: Iterable[Basic]) -> list[str]:
    lines = list(map(equation_text, needed))
    if len(", ".join(lines)) > _LINE:
        return ["where", *(f"   {line}" for line in lines)]
    return [f"where {', '.join(lines)}"] if lines else []


def prose(text: str, printer: LatexPrinter) -> str:
    """Words from the catalogue as LaTeX, with r set as the symbol that it is."""
    return re.sub(r"\br\b", lambda _: f"${printer.line(r).text}$", escape(text[0].upper() + text[1:]))


def display(body: str) -> str:
    return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"


def where_latex(needed: Iterable[Basic], printer: LatexPrinter, width: float) -> list[str]:
    body = " \\\\\n".join(printer.rows(statement, width) for statement in needed)
    return ["where", display(body)] if body else []


@dataclass(frozen=True)
class Derivation(HoldsFormulas):
    """The steps to a formula. Each has a `reason` and an equation, `left` = `right`."""

    name: str
    k: int | None
    steps: tuple[Step, ...]
    meaning: str
    model: Model = K_STAGE  # whose notation it is printed in
    where: tuple[Basic, ...] = ()  # the equations for the abbreviations in the results
    where_in_steps: tuple[Basic, ...] = ()
    n_results: int = 1  # the last steps, which stand alone
    note: tuple[str | Basic, ...] = ()  # what the result assumes, in words and formulas

    @property
    def formula(self) -> Expr:
        """Where the steps end: the quantity as the literature writes it."""
        return self.steps[-1].right

    @property
    def results(self) -> tuple[Step, ...]:
        return self.steps[len(self.steps) - self.n_results :]

    def _shown(self, steps: bool) -> tuple[tuple[Step, ...], tuple[Basic, ...]]:
        return (self.steps, self.where_in_steps) if steps else (self.results, self.where)

    def to_text(self, *, steps: bool = True) -> str:
        """The derivation in the spelling that `nbsym.prove` reads; with `steps=False`, its result alone."""
        shown, where = self._shown(steps)
        lines = [f"{self.name}: {self.meaning}"] if steps else []
        for number, step in enumerate(shown, 1):
            line = equation_text(equation(step.left, step.right))
            lines += [f"{number}. {step.reason}", f"   {line}"] if steps else [line]
        return "\n".join([*lines, *where_text(where), *wrap(self._plain_note, _LINE)])

    def to_latex(
        self, *, steps: bool = True, symbols: Mapping[str, str] | None = None, width: float = COLUMN
    ) -> str:
        """Paragraphs and displays to paste into a paper that loads amsmath. `width` is in em."""
        printer = printer_for(self.model, symbols)
        where = where_latex(self._shown(steps)[1], printer, width)
        note = [self._note(printer)] if self.note else []
        return "\n".join([*self.displays(printer, width, steps=steps), *where, *note])

    def _note(self, printer: LatexPrinter) -> str:
        return "".join(
            part if isinstance(part, str) else f"${printer.line(part).text}$" for part in self.note
        )

    @property
    def _plain_note(self) -> str:
        return "".join(part if isinstance(part, str) else to_text(part) for part in self.note)

    def displays(self, printer: LatexPrinter, width: float, *, steps: bool = True) -> list[str]:
        lines = []
        for step in self._shown(steps)[0]:
            lines += [f"{prose(step.reason, printer)}:"] if steps else []
            lines.append(display(printer.rows(equation(step.left, step.right), width)))
        return lines

    def to_dict(self, *, steps: bool = True, symbols: Mapping[str, str] | None = None) -> dict[str, Any]:
        printer = printer_for(self.model, symbols)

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
            "latex": printer.line(equation(self.steps[-1].left, self.formula)).text,
            "where": [described(*each.args) for each in self.where],
        }
        if self.note:
            results = [described(step.left, step.right) for step in self.results]
            entry |= {"results": results, "note": self._plain_note}
        listed = [{"reason": step.reason, **described(step.left, step.right)} for step in self.steps]
        return {**entry, "steps": listed} if steps else entry

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        printer = printer_for(self.model)
        rows = []
        for step in self.steps:
            rows += [
                rf"&\text{{{step.reason}:}}",
                printer.rows(equation(step.left, step.right), 1.5 * COLUMN),
            ]
        if self.where_in_steps:
            rows += [r"&\text{where}", *(printer.rows(each, 1.5 * COLUMN) for each in self.where_in_steps)]
        return "$$\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}$$" + self._note(printer)
