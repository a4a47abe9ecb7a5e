"""The answer to a claim, as text, LaTeX and JSON."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Literal, Protocol

from sympy import Basic, Expr, Function, IndexedBase, Rational, Symbol

from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.unevaluated import HoldsFormulas
from nbsym.errors import suggestion
from nbsym.notation import nodes
from nbsym.notation.escaping import escape
from nbsym.notation.latex import to_latex
from nbsym.notation.text import to_text

Status = Literal["proved", "refuted", "undecided"]
Line = tuple[str | Basic, ...]  # words and formulas
_WIDTH = 30.0  # em
_LARGEST_MATRIX = 8


@dataclass(frozen=True)
class ProofStep(HoldsFormulas):
    reason: str
    equations: tuple[Basic, ...] = ()

    def __str__(self) -> str:
        return "\n".join([self.reason, *(f"    {to_text(equation)}" for equation in self.equations)])

    def to_latex(self, model: Model = K_STAGE) -> str:
        return "\n".join(
            [_words(self.reason), *(_display(to_latex(e, width=_WIDTH, model=model)) for e in self.equations)]
        )


@dataclass(frozen=True)
class Reason(HoldsFormulas):
    """Why an inequality holds: `comparison` is true of each term, of each pair of terms, or by Cauchy-Schwarz."""

    method: Literal["terms", "pairs", "cauchy_schwarz"]
    comparison: Basic
    where: tuple[Basic, ...] = ()  # conditions on its indices
    strict_at: tuple[Basic, ...] = ()  # values of its indices at which the sides differ, if that is needed
    denominator: Basic | None = None  # whose sign it gives, if it is not about the claim itself

    @property
    def line(self) -> Line:
        """A clause that can follow "because"."""
        left, right = self.comparison.args
        if self.method == "cauchy_schwarz":
            return self.comparison, " by the Cauchy-Schwarz inequality"
        relation = " is at most " if self.comparison.rel_op == "<=" else " is at least "
        line: Line = (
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


class Adviser(Protocol):
    """Works out a refutation's help when it is first asked for."""

    def difference(self, refuted: "Verdict") -> Expr | None: ...
    def holds_when(self, refuted: "Verdict") -> Basic | None: ...
    def repaired(self, refuted: "Verdict") -> Basic | None: ...


@dataclass(frozen=True, repr=False)
class Verdict(HoldsFormulas):
    """Whether a claim holds. It is true in an `if` only when the claim is proved."""

    status: Status
    claim: Basic
    model: Model = K_STAGE
    size: str = "k"  # the name of the size that `k` and the like refer to; empty if the model has none
    k: int | None = None  # at which the witness fails
    witness: Mapping[str, Any] | None = None
    sides: Sequence[Sides] = ()
    smallest: bool = False  # whether the claim is proved at every k below the witness's
    holds_for: Sequence[int] = ()  # single k at which it is proved
    holds_from: int | None = None  # it is proved at every k from here on
    checked: Sequence[int] = ()  # k at which it is proved or no counterexample was found
    pinned: int | None = None  # the one k that was asked about
    conditions: Sequence[Basic] = ()  # denominators that may be zero, where nothing is claimed
    boundary: Sequence[Basic] = ()  # premises that set a probability to 0 or 1
    free_symbols: Sequence[str] = ()
    free_indices: Sequence[str] = ()
    first_indices: Mapping[str, int] = field(default_factory=dict)  # of those that do not start at 0
    reasons: Sequence[Reason] = ()  # for a proved inequality, where it has plain ones
    reason: str = ""  # why it is undecided
    title: str = ""
    explain: Callable[[], Sequence[ProofStep]] = field(default=tuple, compare=False)
    adviser: Adviser | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __reduce__(self) -> tuple[Any, ...]:
        return HoldsFormulas.__reduce__(replace(self, explain=partial(tuple, self.steps)))

    @property
    def definitions(self) -> tuple[Basic, ...]:
        return tuple(nodes.compare(sides, ["=="]) for sides in self.model.definitions)

    @property
    def assumptions(self) -> tuple[Basic, ...]:
        return self.model.assumptions

    @cached_property
    def witness_entries(self) -> tuple[tuple[Basic, Rational], ...]:
        """The witness, one symbol, entry or call at a time."""
        return tuple(
            pair for name, value in (self.witness or {}).items() for pair in self._entries(name, value)
        )

    def _entries(self, name: str, value: Any, at: tuple[int, ...] = ()) -> Iterator[tuple[Basic, Rational]]:
        if not isinstance(value, list):
            yield IndexedBase(name)[at] if at else _named(name), Rational(value.numerator, value.denominator)
        elif array := self.model.array(name):
            for position, inner in enumerate(value):
                yield from self._entries(name, inner, (*at, array.axes[len(at)][0] + position))

    @cached_property
    def steps(self) -> tuple[ProofStep, ...]:
        return tuple(self.explain())

    @cached_property
    def difference(self) -> Expr | None:
        """The left side of a refuted comparison less the right, in factors, if that is short."""
        return self.adviser.difference(self) if self.adviser else None

    @cached_property
    def holds_when(self) -> Basic | None:
        """A simpler condition that is proved equivalent to a refuted comparison."""
        return self.adviser.holds_when(self) if self.adviser else None

    @cached_property
    def repaired(self) -> Basic | None:
        """A proved claim that is one small edit away from a refuted one."""
        return self.adviser.repaired(self) if self.adviser else None

    @property
    def repair(self) -> str | None:
        """`repaired` in the plain spelling."""
        return None if self.repaired is None else to_text(self.repaired, as_typed=True)

    def is_proved_at(self, size: int) -> bool:
        return size in self.holds_for or (self.holds_from is not None and size >= self.holds_from)

    def advice(self) -> Iterator[Line]:
        if self.difference is not None:
            yield "The left side less the right is ", self.difference, "."
        if self.holds_when is not None:
            yield "The claim holds exactly when ", self.holds_when, "."
        if self.repaired is not None:
            yield "This nearby claim is proved: ", self.repaired

    @property
    def where_true(self) -> str:
        """The k at which the claim is proved, such as "k = 2, 3" or "every k >= 3"."""
        singles = [f"{self.size} = {_runs(self.holds_for)}"] if self.holds_for else []
        return " and ".join(
            singles + ([f"every {self.size} >= {self.holds_from}"] if self.holds_from else [])
        )

    @property
    def summary(self) -> str:
        """The verdict in one line."""
        if self.status == "proved":
            return f"proved for {self.where_true}" if self.size else "proved"
        true_for = f"; true for {self.where_true}" if self.where_true else ""
        if self.status == "undecided":
            tried = [size for size in self.checked if size not in self.holds_for]
            unrefuted = f"; no counterexample found for {self.size} = {_runs(tried)}" if tried else ""
            return f"undecided: {self.reason}{true_for}{unrefuted}"
        if not self.size:
            return "refuted"
        doubt = "" if self.smallest or self.pinned else f" (a smaller {self.size} may fail too)"
        return f"refuted at {self.size} = {self.k}{doubt}{true_for}"

    def remarks(self) -> Iterator[Line]:
        """What the verdict rests on, besides the model."""
        yield from (("By definition, ", definition, ".") for definition in self.definitions)
        yield from (("Assuming ", assumption, ".") for assumption in self.assumptions)
        for premise in self.boundary:
            yield (
                "Where ",
                premise,
                ", the probabilities that this forces are 0 and the others stay positive.",
            )
        yield from (("Because ", *reason.line, ".") for reason in self.reasons)
        if self.status != "refuted":
            yield from (("Provided that ", condition, ".") for condition in self.conditions)
        for first, indices in groupby(self.free_indices, lambda name: self.first_indices.get(name, 0)):
            values = f"{', '.join(indices)} = {first}, {first + 1}, {first + 2}, ..."
            yield (f"The claim is about every {values} at which its entries exist.",)
        if self.free_symbols:
            yield (f"Not in the model, so free to be any real number: {', '.join(self.free_symbols)}.",)
        for name in self.free_symbols:
            if (
                len(name) > 2
                and name not in self.model.ranks
                and (hint := suggestion(name, self.model.ranks))
            ):
                yield (f"{name} may be misspelt.{hint}",)

    def to_text(self, *, steps: bool = False, advice: bool = True) -> str:
        lines = [self.title] if self.title else []
        lines += [to_text(self.claim, as_typed=True), f"{self.summary[0].upper()}{self.summary[1:]}."]
        lines += map(_text, self.remarks())
        if self.witness:
            lines += [
                "Counterexample:",
                *(f"    {name} = {_plain(value)}" for name, value in self.witness.items()),
            ]
        for sides in self.sides:
            place = f"In {to_text(sides.comparison, as_typed=True)}: l" if len(self.sides) > 1 else "L"
            lines.append(f"{place}eft side = {sides.printed[0]}, right side = {sides.printed[1]}.")
        lines += map(_text, self.advice() if advice else ())
        if steps:
            lines += ["", *(f"{n}. {step}" for n, step in enumerate(self.steps, 1))]
        return "\n".join(lines).rstrip()

    def to_latex(self, *, steps: bool = False, advice: bool = True) -> str:
        """Paragraphs and displays for the body of a document that loads amsmath."""
        lines = [rf"\paragraph{{{escape(self.title)}}}"] if self.title else []
        lines.append(_display(self._latex(self.claim, width=_WIDTH, as_typed=True)))
        summary = _words(self.summary[0].upper() + self.summary[1:])
        lines.append(rf"\textbf{{{summary}.}}")
        lines += map(self._latex_line, self.remarks())
        if self.witness:
            lines.append("Counterexample:")
            values = [_latex_value(name, value, self.model) for name, value in self.witness.items()]
            at_once = 3 if (self.k or 0) <= 3 else 1
            lines += (
                _display(r", \quad ".join(values[n : n + at_once])) for n in range(0, len(values), at_once)
            )
        for sides in self.sides:
            place = (
                f"In ${self._latex(sides.comparison, as_typed=True)}$ the" if len(self.sides) > 1 else "The"
            )
            lines.append(
                f"{place} left side is ${sides.printed[0]}$ and the right side is ${sides.printed[1]}$."
            )
        lines += map(self._latex_line, self.advice() if advice else ())
        if steps and self.steps:
            lines += [
                r"\begin{enumerate}",
                *(rf"\item {step.to_latex(self.model)}" for step in self.steps),
                r"\end{enumerate}",
            ]
        return "\n".join(lines)

    def _latex_line(self, line: Line) -> str:
        return "".join(
            escape(p) if isinstance(p, str) else f"${self._latex(p, as_typed=True)}$" for p in line
        )

    def _latex(self, expr: Basic, **options: Any) -> str:
        return to_latex(expr, model=self.model, **options)

    def to_dict(self, *, steps: bool = True) -> dict[str, Any]:
        """Strict JSON; exact numbers are strings such as "1/3"."""
        record: dict[str, Any] = {
            "claim": to_text(self.claim, as_typed=True),
            "status": self.status,
            "summary": self.summary,
            "k": self.k,
            "smallest": self.smallest,
            "witness": None if self.witness is None else {name: _json(v) for name, v in self.witness.items()},
            "sides": [
                {
                    "comparison": to_text(s.comparison, as_typed=True),
                    "left": s.printed[0],
                    "right": s.printed[1],
                }
                for s in self.sides
            ],
            "holds_for": list(self.holds_for),
            "holds_from": self.holds_from,
            "checked": list(self.checked),
            "pinned": self.pinned,
            "definitions": [to_text(definition, as_typed=True) for definition in self.definitions],
            "assumptions": [to_text(assumption, as_typed=True) for assumption in self.assumptions],
            "conditions": [to_text(condition, as_typed=True) for condition in self.conditions],
            "boundary": [to_text(premise, as_typed=True) for premise in self.boundary],
            "free_symbols": list(self.free_symbols),
            "free_indices": list(self.free_indices),
            "reason": self.reason or None,
            "difference": None if self.difference is None else to_text(self.difference),
            "holds_when": None if self.holds_when is None else to_text(self.holds_when),
            "repair": self.repair,
            "because": list(map(str, self.reasons)),
        }
        if steps:
            record["steps"] = [
                {"reason": s.reason, "equations": list(map(to_text, s.equations))} for s in self.steps
            ]
        return record | {"title": self.title} if self.title else record

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_latex_(self) -> str:
        """One block of mathematics, which is all that a notebook renders."""

        def words(text: str) -> str:
            return r"\text{" + "".join(c for c in text if c not in "\\{}$") + "}"

        rows = [self._latex(self.claim, as_typed=True), words(self.summary)]
        for line in self.remarks():
            rows.append(
                "".join(words(p) if isinstance(p, str) else self._latex(p, as_typed=True) for p in line)
            )
        rows += [_latex_value(name, value, self.model) for name, value in (self.witness or {}).items()]
        rows += [
            words(f"left side = {sides.printed[0]}, right side = {sides.printed[1]}") for sides in self.sides
        ]
        return "$$\\begin{array}{l}\n" + " \\\\\n".join(f"{{{row}}}" for row in rows) + "\n\\end{array}$$"


def _text(line: Line) -> str:
    return "".join(part if isinstance(part, str) else to_text(part, as_typed=True) for part in line)


def _words(text: str) -> str:
    return escape(text.replace(">=", "≥"))


def _display(body: str) -> str:
    return f"\\[ {body} \\]"


def _runs(sizes: Sequence[int]) -> str:
    runs = ([size for _, size in run] for _, run in groupby(enumerate(sizes), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 4 else ", ".join(map(str, run)) for run in runs)


def _json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_json, value))
    return str(value) if isinstance(value, Fraction) else value


def _plain(value: Any) -> str:
    return f"[{', '.join(map(_plain, value))}]" if isinstance(value, list) else str(value)


def _named(label: str) -> Basic:
    """The symbol, entry or call that a witness's key spells."""
    if not (spelt := re.fullmatch(r"(.+)([\[(])([-0-9/, ]+)[\])]", label)):
        return Symbol(label)
    at = tuple(map(Rational, spelt[3].split(", ")))
    return IndexedBase(spelt[1])[at] if spelt[2] == "[" else Function(spelt[1])(*at)


def _latex_value(name: str, value: Any, model: Model) -> str:
    if not isinstance(value, list):
        return f"{to_latex(_named(name), model=model)} = {value}"
    rows = value if isinstance(value[0], list) else [value]
    shown = [
        [*map(_plain, row[:_LARGEST_MATRIX]), *([r"\cdots"] * (len(row) > _LARGEST_MATRIX))] for row in rows
    ]
    body = r" \\ ".join(
        [*map(" & ".join, shown[:_LARGEST_MATRIX]), *([r"\vdots"] * (len(rows) > _LARGEST_MATRIX))]
    )
    letter = to_latex(Symbol(name), model=model.without(name))
    return rf"{letter} = \begin{{pmatrix}} {body} \end{{pmatrix}}"
