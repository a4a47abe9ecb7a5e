"""The prover's verdict on a claim, as text and as LaTeX."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from typing import Any

from sympy import Basic, Symbol

from nbsym.errors import suggestion
from nbsym.notation.escaping import escape
from nbsym.notation.latex import to_latex
from nbsym.notation.text import to_text
from nbsym.proof.evidence import Phrase, named_by
from nbsym.proof.verdict import Verdict

_WIDTH = 30.0  # em
_LARGEST_MATRIX = 8


@dataclass(frozen=True, repr=False)
class PrintableVerdict(Verdict):
    """With `advice`, a refutation ends with the difference, the condition and the repair, where there are any."""

    @classmethod
    def of(cls, verdict: Verdict) -> "PrintableVerdict":
        return cls(**{field.name: getattr(verdict, field.name) for field in fields(verdict)})

    def to_text(self, *, steps: bool = False, advice: bool = True) -> str:
        lines = [self.title] if self.title else []
        lines += [_typed(self.claim), f"{self._headline}.", *map(self._text, self._remarks())]
        if self.witness:
            lines += ["Counterexample:", *(f"    {name} = {_plain(v)}" for name, v in self.witness.items())]
        for sides in self.sides:
            place = f"In {_typed(sides.comparison)}: l" if len(self.sides) > 1 else "L"
            lines.append(f"{place}eft side = {sides.printed[0]}, right side = {sides.printed[1]}.")
        lines += map(self._text, self._advice() if advice else ())
        if steps:
            lines += ["", *(f"{n}. {step}" for n, step in enumerate(self.steps, 1))]
        return "\n".join(lines).rstrip()

    def to_latex(self, *, steps: bool = False, advice: bool = True) -> str:
        """Paragraphs and displays for the body of a document that loads amsmath."""
        lines = [rf"\paragraph{{{escape(self.title)}}}"] if self.title else []
        lines.append(_display(to_latex(self.claim, width=_WIDTH, as_typed=True, model=self.model)))
        lines += [rf"\textbf{{{_words(self._headline)}.}}", *map(self._latex_line, self._remarks())]
        if values := self._latex_witness():
            at_once = 3 if (self.k or 0) <= 3 else 1
            rows = (r", \quad ".join(values[n : n + at_once]) for n in range(0, len(values), at_once))
            lines += ["Counterexample:", *map(_display, rows)]
        for sides in self.sides:
            place = f"In ${self._latex(sides.comparison)}$ the" if len(self.sides) > 1 else "The"
            left, right = sides.printed
            lines.append(f"{place} left side is ${left}$ and the right side is ${right}$.")
        lines += map(self._latex_line, self._advice() if advice else ())
        if steps and self.steps:
            lines += [r"\begin{enumerate}", *self._latex_steps(), r"\end{enumerate}"]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_latex_(self) -> str:
        """One block of mathematics, which is all that a notebook renders."""

        def part(piece: str | Basic) -> str:
            if not isinstance(piece, str):
                return self._latex(piece)
            return r"\text{" + "".join(c for c in piece if c not in "\\{}$") + "}"

        def rows(lines: Iterator[Phrase]) -> Iterator[str]:
            return ("".join(map(part, line)) for line in lines)

        values = (part("left side = {}, right side = {}".format(*sides.printed)) for sides in self.sides)
        shown = [part(self.claim), part(self.summary), *rows(self._remarks()), *self._latex_witness()]
        shown += [*values, *rows(self._advice())]
        return "$$\\begin{array}{l}\n" + " \\\\\n".join(f"{{{row}}}" for row in shown) + "\n\\end{array}$$"

    @property
    def _headline(self) -> str:
        return self.summary[0].upper() + self.summary[1:]

    def _remarks(self) -> Iterator[Phrase]:
        """What the verdict rests on, besides the model."""
        yield from (("By definition, ", definition, ".") for definition in self.definitions)
        yield from (("Assuming ", assumption, ".") for assumption in self.assumptions)
        forced = ", the probabilities that this forces are 0 and the others stay positive."
        yield from (("Where ", premise, forced) for premise in self.boundary)
        if self.reasons:
            last_first = enumerate(reversed(self.reasons))
            yield (
                *(part for n, reason in last_first for part in (", and " if n else "Because ", *reason.line)),
                ".",
            )
        if self.status != "refuted":
            yield from (("Provided that ", condition, ".") for condition in self.conditions)
        for first, indices in groupby(self.free_indices, lambda name: self.first_indices.get(name, 0)):
            values = f"{', '.join(indices)} = {first}, {first + 1}, {first + 2}, ..."
            yield (f"The claim is about every {values} at which its entries exist.",)
        if self.free_symbols:
            yield (f"Not in the model, so free to be any real number: {', '.join(self.free_symbols)}.",)
        known = self.model.ranks
        for name in self.free_symbols:
            if len(name) > 2 and name not in known and (hint := suggestion(name, known)):
                yield (f"{name} may be misspelt.{hint}",)

    def _advice(self) -> Iterator[Phrase]:
        if self.difference is not None:
            yield "The left side less the right is ", self.difference, "."
        if self.holds_when is not None:
            yield "The claim holds exactly when ", self.holds_when, "."
        if self.repaired is not None:
            yield "This nearby claim is proved: ", self.repaired

    def _is_typed(self, expr: Basic) -> bool:
        """Whether the user chose the order of its terms, which it then keeps."""
        worked_out = [part for reason in self.reasons for part in reason.line]
        return not any(
            expr is each for each in (*worked_out, *map(vars(self).get, ("difference", "holds_when")))
        )

    def _text(self, line: Phrase) -> str:
        return "".join(p if isinstance(p, str) else to_text(p, as_typed=self._is_typed(p)) for p in line)

    def _latex(self, expr: Basic) -> str:
        return to_latex(expr, as_typed=self._is_typed(expr), model=self.model)

    def _latex_line(self, line: Phrase) -> str:
        return "".join(escape(part) if isinstance(part, str) else f"${self._latex(part)}$" for part in line)

    def _latex_steps(self) -> Iterator[str]:
        for step in self.steps:
            yield rf"\item {_words(step.reason)}"
            yield from (_display(to_latex(each, width=_WIDTH, model=self.model)) for each in step.equations)

    def _latex_witness(self) -> list[str]:
        return [
            f"{to_latex(Symbol(name), model=self.model.without(name))} = {_matrix(value)}"
            if isinstance(value, list)
            else f"{self._latex(named_by(name))} = {value}"
            for name, value in (self.witness or {}).items()
        ]


def _typed(expr: Basic) -> str:
    return to_text(expr, as_typed=True)


def _words(text: str) -> str:
    return escape(text.replace(">=", "≥"))


def _display(body: str) -> str:
    return f"\\[ {body} \\]"


def _plain(value: Any) -> str:
    return f"[{', '.join(map(_plain, value))}]" if isinstance(value, list) else str(value)


def _matrix(value: list[Any]) -> str:
    def shortened(items: Sequence[str], dots: str) -> list[str]:
        return [*items[:_LARGEST_MATRIX], *[dots] * (len(items) > _LARGEST_MATRIX)]

    rows = value if isinstance(value[0], list) else [value]
    lines = [" & ".join(shortened(list(map(_plain, row)), r"\cdots")) for row in rows]
    return r"\begin{pmatrix} " + r" \\ ".join(shortened(lines, r"\vdots")) + r" \end{pmatrix}"
