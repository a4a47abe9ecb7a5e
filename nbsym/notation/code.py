"""Formulas as code: the names, the inputs and the printer that kernels and exported functions share."""

import keyword
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from sympy import Basic, Expr, Heaviside, Indexed, KroneckerDelta, Le, Lt, Piecewise, Sum, Symbol
from sympy.printing.codeprinter import CodePrinter, PrintMethodNotImplementedError
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.pycode import PythonCodePrinter
from sympy.printing.rcode import reserved_words

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import prerequisites, without_weights
from nbsym.algebra.sums import peel
from nbsym.algebra.symbols import MaxOver, harm, k, n_results, q, r, rho, tau, u
from nbsym.algebra.trees import subexpressions
from nbsym.errors import InputError
from nbsym.notation.escaping import GREEK

_HELPERS = (
    "np sum max min range span add subtract divide largest smallest total cache equals abs exp log sqrt "
    "less where"
)
_RESERVED = {*keyword.kwlist, *reserved_words, *_HELPERS.split()}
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


def require_distinct(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in sorted(names):
        if (other := seen.setdefault(identifier(name), name)) != name:
            raise InputError(f"{other} and {name} would both be {identifier(name)} in code. Rename one.")


def inputs_of(*exprs: Basic) -> dict[str, int]:
    """The name of each input that the formulas need, with its number of indices; the model's come first."""
    needed = [without_weights(expr) for expr in (*exprs, *prerequisites(*exprs).values())]
    symbols = {symbol.name for expr in needed for symbol in expr.free_symbols if isinstance(symbol, Symbol)}
    ranks = dict.fromkeys(symbols - {k.name, n_results.name} - CATALOGUE.keys(), 0)
    ranks |= {part.base.name: part.rank for part in subexpressions(*needed) if isinstance(part, Indexed)}
    require_distinct(ranks)
    order = [*_ARGUMENT_ORDER, *sorted(ranks.keys() - {*_ARGUMENT_ORDER, harm.name}), harm.name]
    return {name: ranks[name] for name in order if name in ranks}


class ModelPrinter(CodePrinter):
    """What the languages share. A subclass gives the template of a sum or maximum."""

    loop: str
    reducers: Mapping[type, str]
    first_index: int
    between_indices = ", "
    indicator: str  # 1 where two indices are equal, else 0

    def __init__(self, **settings: Any) -> None:
        super().__init__({"strict": True, **settings})
        # A written-out formula repeats its entries and its inner sums.
        self._print = cache(super()._print)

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

    def _print_Heaviside(self, expr: Heaviside) -> str:
        """SymPy would turn the deltas inside it into cases too, and move those out of the sums that bind them."""
        value, at_zero = expr.args
        tie = [] if at_zero == 1 else [(at_zero, Le(value, 0, evaluate=False))]
        return (
            f"({self._print(Piecewise((0, Lt(value, 0, evaluate=False)), *tie, (1, True), evaluate=False))})"
        )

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


class PythonPrinter(ModelPrinter, PythonCodePrinter):
    loop = "{reducer}({body} for {index} in range({low}, {stop}))"
    reducers: Mapping[type, str] = {Sum: "sum", MaxOver: "max"}
    first_index = 0
    indicator = "(1 if {} == {} else 0)"

    def _module_format(self, fqn: str, register: bool = True) -> str:
        return fqn.replace("math.", "np.")
