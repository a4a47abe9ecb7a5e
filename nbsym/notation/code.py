"""Formulas as Python, R and JavaScript source."""

import keyword
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from textwrap import indent, wrap
from typing import Any

from sympy import Basic, Expr, Indexed, Integer, KroneckerDelta, Sum, Symbol, Tuple
from sympy.printing.codeprinter import CodePrinter, PrintMethodNotImplementedError
from sympy.printing.jscode import JavascriptCodePrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.pycode import PythonCodePrinter
from sympy.printing.rcode import RCodePrinter, reserved_words

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import prerequisites, without_weights
from nbsym.algebra.sums import at_size, peel
from nbsym.algebra.symbols import AXES, MAX_STAGES, MaxOver, harm, k, n_results, q, r, rho, tau, u
from nbsym.errors import InputError, require_choice
from nbsym.notation.escaping import GREEK

_HELPERS = (
    "np sum max min range span add subtract divide largest smallest total cache equals abs exp log sqrt "
    "less where"
)
_RESERVED = {*keyword.kwlist, *reserved_words, *_HELPERS.split()}
_JAVASCRIPT_WORDS = (
    "Array Error Math Number arguments case catch const debugger default delete do enum eval export extends false "
    "implements instanceof interface let new null package private protected public static super switch this "
    "throw true typeof var void"
)
_ARGUMENT_ORDER = [tau.name, rho.name, r.name, u.name, q.name]


def identifier(name: str) -> str:
    """A name that Python and R accept, whatever the user called the symbol. Every letter leaves a trace.

    >>> identifier("Aβ 42"), identifier("Größe")
    ('Abeta_42', 'Gru00f6u00dfe')
    """
    spelt = re.sub(r"[^\W\x00-\x7f]", lambda letter: GREEK.get(letter[0], f"u{ord(letter[0]):04x}"), name)
    plain = re.sub(r"[^A-Za-z0-9_]+", "_", spelt).strip("_")
    if not plain[:1].isalpha():
        plain = f"x{plain}"
    return f"{plain}_" if plain in _RESERVED else plain


def _require_distinct(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in sorted(names):
        if (other := seen.setdefault(identifier(name), name)) != name:
            raise InputError(f"{other} and {name} would both be {identifier(name)} in code. Rename one.")


def inputs_of(*exprs: Basic) -> dict[str, int]:
    """The name of each input that the formulas need, with its number of indices; the model's come first."""
    needed = [*exprs, *prerequisites(*exprs).values()]
    needed = [without_weights(expr) for expr in needed]
    symbols = {symbol.name for expr in needed for symbol in expr.free_symbols if isinstance(symbol, Symbol)}
    ranks = dict.fromkeys(symbols - {k.name, n_results.name} - CATALOGUE.keys(), 0)
    ranks |= {entry.base.name: entry.rank for expr in needed for entry in expr.atoms(Indexed)}
    _require_distinct(ranks)
    order = [*_ARGUMENT_ORDER, *sorted(ranks.keys() - {*_ARGUMENT_ORDER, harm.name}), harm.name]
    return {name: ranks[name] for name in order if name in ranks}


class _ModelPrinter(CodePrinter):
    """What the languages share. A subclass gives the template of a sum or maximum."""

    loop: str
    reducers: Mapping[type, str]
    first_index: int
    between_indices = ", "
    indicator: str  # 1 where two indices are equal, else 0

    @staticmethod
    def name_of(name: str) -> str:
        return identifier(name)

    def doprint(self, expr: Basic, assign_to: None = None) -> str:
        try:
            return self._print(expr)
        except PrintMethodNotImplementedError:
            raise InputError(f"{expr} uses a function that cannot be turned into code.") from None

    def _print_Symbol(self, expr: Symbol) -> str:
        return self.name_of(expr.name)

    def _print_Indexed(self, expr: Indexed) -> str:
        indices = self.between_indices.join(self._print(index + self.first_index) for index in expr.indices)
        return f"{self.name_of(expr.base.name)}[{indices}]"

    def _print_KroneckerDelta(self, expr: KroneckerDelta) -> str:
        return self.indicator.format(*map(self._print, expr.args))

    def _print_Sum(self, expr: Expr) -> str:
        body, (index, low, high) = peel(expr)
        parts = {"body": body, "index": index, "low": low, "high": high, "stop": high + 1}
        return self.loop.format(
            reducer=self.reducers[type(expr)], **{n: self._print(e) for n, e in parts.items()}
        )

    _print_MaxOver = _print_Sum

    def parenthesize(self, item: Basic, level: int, strict: bool = False) -> str:
        if isinstance(item, Sum | MaxOver):
            level = PRECEDENCE["Lambda"]
        return super().parenthesize(item, level, strict)


class PythonPrinter(_ModelPrinter, PythonCodePrinter):
    loop = "{reducer}({body} for {index} in range({low}, {stop}))"
    reducers: Mapping[type, str] = {Sum: "sum", MaxOver: "max"}
    first_index = 0
    indicator = "(1 if {} == {} else 0)"

    def __init__(self, **settings: Any) -> None:
        super().__init__({"strict": True, **settings})

    def _module_format(self, fqn: str, register: bool = True) -> str:
        return fqn.replace("math.", "np.")


class RPrinter(_ModelPrinter, RCodePrinter):
    loop = "{reducer}(vapply(span({low}, {high}), function({index}) {body}, numeric(1)))"
    reducers: Mapping[type, str] = {Sum: "sum", MaxOver: "max"}
    first_index = 1
    indicator = "as.numeric({} == {})"

    def __init__(self) -> None:
        super().__init__({"strict": True})


class JavaScriptPrinter(_ModelPrinter, JavascriptCodePrinter):
    loop = "span({low}, {high}).map({index} => {body}).reduce({reducer})"
    reducers: Mapping[type, str] = {Sum: "(x, y) => x + y, 0", MaxOver: "(x, y) => Math.max(x, y)"}
    first_index = 0
    between_indices = "]["
    indicator = "Number({} === {})"

    def __init__(self) -> None:
        super().__init__({"strict": True})

    @staticmethod
    def name_of(name: str) -> str:
        return identifier(name) + "_" * (identifier(name) in _JAVASCRIPT_WORDS.split())


@dataclass(frozen=True)
class _Language:
    printer: type[PythonPrinter | RPrinter | JavaScriptPrinter]
    preamble: str
    opening: str
    closing: str
    assign: str
    as_array: str
    length: str  # of an axis of an array
    refuse_unless: str
    result: str
    loop_helper: str = ""
    comment: str = "#"


LANGUAGES = {
    "python": _Language(
        PythonPrinter,
        preamble="import numpy as np\n",
        opening='@np.errstate(divide="ignore", invalid="ignore")\ndef {name}({arguments}):',
        closing="",
        assign="{} = {}",
        as_array="{0} = np.asarray({0}, dtype=float)",
        length="{array}.shape[{from_0}]",
        refuse_unless='if not {}:\n    raise ValueError("{}")',
        result="return {}",
    ),
    "r": _Language(
        RPrinter,
        preamble="# R counts from 1, so tau[1, 1] is the specificity.\n",
        opening="{name} <- function({arguments}) {{",
        closing="}\n",
        assign="{} <- {}",
        as_array="{0} <- as.array({0})",
        length="dim({array})[{from_1}]",
        refuse_unless='if (!({})) stop("{}")',
        result="unname(drop({}))",
        loop_helper="span <- function(from, to) seq(from, length.out = max(0, to - from + 1))",
    ),
    "javascript": _Language(
        JavaScriptPrinter,
        preamble="// A matrix is an array of rows, so tau[0][0] is the specificity.\n",
        opening="function {name}({arguments}) {{",
        closing="}\n",
        assign="const {} = {};",
        as_array="",
        length="{array}{first_rows}.length",
        refuse_unless='if (!({})) throw new Error("{}");',
        result="return {};",
        loop_helper="const span = (from, to) => Array.from({length: to - from + 1}, (_, at) => from + at);",
        comment="//",
    ),
}


def standalone(formulas: Mapping[str, Expr], language: str, stages: int | None) -> str:
    """A source file with one self-contained function for each formula."""
    require_choice("The language", language, LANGUAGES)
    syntax = LANGUAGES[language]
    _require_distinct(formulas)
    header = (
        f"{syntax.comment} Generated by nbsym. Rows of tau and u are test results; columns are true stages.\n"
    )
    functions = (_function(name, expr, syntax, stages) for name, expr in formulas.items())
    return "\n\n".join([header + syntax.preamble, *functions])


def _function(name: str, expr: Expr, syntax: _Language, stages: int | None) -> str:
    inputs = inputs_of(expr)
    steps = {**prerequisites(expr, for_reading=True), None: without_weights(expr)}
    if stages is not None:
        steps = {target: at_size(value, stages) for target, value in steps.items()}
    if any(value.has(k) for value in steps.values()) and not any(array.name in inputs for array in AXES):
        inputs[k.name] = 0
    printer = syntax.printer()
    body = [
        syntax.as_array.format(identifier(array))
        for array, rank in inputs.items()
        if rank and syntax.as_array
    ]
    body += _size_lines(inputs, syntax, stages)
    if stages is None and (least := _least_size(expr)) > 2:
        body.append(
            syntax.refuse_unless.format(f"k >= {least}", f"this formula needs {least} stages or more")
        )
    if syntax.loop_helper and any(value.has(Sum, MaxOver) for value in steps.values()):
        body.append(syntax.loop_helper)
    result = steps.pop(None)
    body += [
        syntax.assign.format(printer.doprint(target), printer.doprint(value))
        for target, value in steps.items()
    ]
    body.append(syntax.result.format(printer.doprint(result)))
    arguments = ", ".join(f"{given}=0" if given == harm.name else printer.name_of(given) for given in inputs)
    comment = CATALOGUE[name].meaning if name in CATALOGUE else str(expr)
    lines = [f"{syntax.comment} {line}" for line in wrap(comment, 100)]
    lines += [
        syntax.opening.format(name=printer.name_of(name), arguments=arguments),
        indent("\n".join(body), "    "),
    ]
    return "\n".join([*lines, syntax.closing])


def _least_size(expr: Expr) -> int:
    """The first k at which every entry exists. Below it, a negative index would be misread."""
    offsets = (abs(int(number)) for part in expr.atoms(Indexed, Tuple) for number in part.atoms(Integer))
    ample = min(2 + 2 * max(offsets, default=0), MAX_STAGES)

    def exists(stages: int) -> bool:
        with suppress(InputError):
            at_size(expr, stages)
            return True
        return False

    if exists(2):
        return 2
    at_size(expr, ample)  # refuses an entry that no size has
    return bisect_left(range(ample), True, lo=3, key=exists)


def _size_lines(inputs: Mapping[str, int], syntax: _Language, stages: int | None) -> list[str]:
    """Read the sizes off the arrays, and refuse arrays that disagree."""
    lines = []
    known: dict[Symbol, object] = {} if stages is None else {k: stages, n_results: stages}
    for array in (tau, u, rho, q):
        for axis, size in enumerate(AXES[array] if array.name in inputs else ()):
            length = syntax.length.format(
                array=array.name, from_0=axis, from_1=axis + 1, first_rows="[0]" * axis
            )
            if size in known:
                counted = "stages" if size == k else "results"
                complaint = f"{array.name} has the wrong number of {counted}"
                lines.append(syntax.refuse_unless.format(f"{length} == {known[size]}", complaint))
            else:
                known[size] = size
                lines.append(syntax.assign.format(size, length))
    if len(known) == 1:
        lines.append(syntax.assign.format(*((n_results, k) if k in known else (k, n_results))))
    return lines
