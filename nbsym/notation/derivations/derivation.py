"""A quantity's derivation, as text, LaTeX and JSON."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from sympy import Basic, Expr

from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.quantity import Step
from nbsym.algebra.symbols import r
from nbsym.algebra.unevaluated import HoldsFormulas
from nbsym.notation.escaping import escape
from nbsym.notation.latex import LatexPrinter, printer_for
from nbsym.notation.layout import COLUMN, environment
from nbsym.notation.text import to_text

_LINE = 100


def with_r_as_symbol(words: str) -> list[str | Basic]:
    """The catalogue's words, with r taken for the symbol that it is."""
    return [r if part == r.name else part for part in re.split(r"\b(r)\b", words)]


def _sentence(parts: Iterable[str | Basic], printer: LatexPrinter) -> str:
    return "".join(
        escape(part) if isinstance(part, str) else f"${printer.line(part).text}$" for part in parts
    )


def _equation_text(statement: Basic) -> str:
    return " = ".join(map(to_text, statement.args))


def _where_text(needed: Iterable[Basic]) -> list[str]:
    lines = list(map(_equation_text, needed))
    if len(", ".join(lines)) > _LINE:
        return ["where", *(f"   {line}" for line in lines)]
    return [f"where {', '.join(lines)}"] if lines else []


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
            line = _equation_text(step.equation)
            lines += [f"{number}. {step.reason}", f"   {line}"] if steps else [line]
        return "\n".join([*lines, *_where_text(where), *wrap(self._plain_note, _LINE)])

    def to_latex(
        self, *, steps: bool = True, symbols: Mapping[str, str] | None = None, width: float = COLUMN
    ) -> str:
        """Paragraphs and displays to paste into a paper that loads amsmath. `width` is in em."""
        printer = printer_for(self.model, symbols)
        shown, where = self._shown(steps)

        def display(*statements: Basic) -> str:
            return environment("align*", (printer.rows(statement, width) for statement in statements))

        lines = []
        for step in shown:
            lines += [_sentence(with_r_as_symbol(f"{step.reason}:"), printer)] if steps else []
            lines.append(display(step.equation))
        lines += ["where", display(*where)] if where else []
        lines += [_sentence(self.note, printer)] if self.note else []
        return "\n".join(lines)

    @property
    def _plain_note(self) -> str:
        return "".join(part if isinstance(part, str) else to_text(part) for part in self.note)

    def to_dict(self, *, steps: bool = True, symbols: Mapping[str, str] | None = None) -> dict[str, Any]:
        printer = printer_for(self.model, symbols)

        def described(statement: Basic) -> dict[str, str]:
            left, right = map(to_text, statement.args)
            return {"left": left, "right": right, "latex": printer.line(statement).text}

        entry: dict[str, Any] = {
            "name": self.name,
            "meaning": self.meaning,
            "formula": to_text(self.formula),
            "latex": printer.line(self.steps[-1].equation).text,
            "where": list(map(described, self.where)),
        }
        if self.note:
            entry |= {
                "results": [described(step.equation) for step in self.results],
                "note": self._plain_note,
            }
        if steps:
            entry["steps"] = [{"reason": step.reason, **described(step.equation)} for step in self.steps]
        return entry

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        printer, width = printer_for(self.model), 1.5 * COLUMN
        rows = []
        for step in self.steps:
            rows += [rf"&\text{{{step.reason}:}}", printer.rows(step.equation, width)]
        if self.where_in_steps:
            rows += [r"&\text{where}", *(printer.rows(each, width) for each in self.where_in_steps)]
        return f"$${environment('aligned', rows)}$${_sentence(self.note, printer)}"
