"""Formulas in the plain spelling that `read` reads."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from sympy import Basic, Derivative, Expr, Function, Indexed, Max, Min, Pow, S, Sum, Symbol, Tuple
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction

from nbsym.algebra.symbols import MaxOver
from nbsym.notation.ordering import SignedFraction, arguments_of, is_arithmetic, terms_of


def to_text(expr: Basic, *, as_typed: bool = False) -> str:
    """`expr` on one line.

    >>> from sympy import symbols
    >>> tp, fp, r = symbols("tp fp r")
    >>> to_text(-fp * r + tp)
    'tp - r*fp'
    """
    return _whole(S(expr) if isinstance(expr, int) else expr, as_typed)


@lru_cache(maxsize=1 << 14)  # a written-out formula repeats its entries and its inner sums
def _whole(expr: Basic, as_typed: bool) -> str:
    if isinstance(expr, Relational):
        return f"{_whole(expr.lhs, as_typed)} {expr.rel_op} {_whole(expr.rhs, as_typed)}"
    if not is_arithmetic(expr):
        return _single(expr, as_typed)
    return arithmetic_text(terms_of(expr, as_typed), lambda factor: _factor(factor, as_typed))


def arithmetic_text(terms: Iterable[SignedFraction], factor: Callable[[Expr], str]) -> str:
    """A sum with +, -, * and /. `factor` prints one factor, with any brackets that it needs."""
    text = ""
    for term in terms:
        above, below = ("*".join(map(factor, side)) for side in (term.above, term.below))
        text += (" - " if term.negative else " + ") if text else "-" * term.negative
        text += above or "1"
        text += f"/({below})" if len(term.below) > 1 else f"/{below}" if below else ""
    return text


def _factor(expr: Basic, as_typed: bool) -> str:
    return f"({_whole(expr, as_typed)})" if is_arithmetic(expr) else _whole(expr, as_typed)


def _single(expr: Basic, as_typed: bool) -> str:
    if isinstance(expr, Symbol):
        return expr.name
    if isinstance(expr, Indexed):
        return f"{expr.base.name}[{_listed(expr.indices, as_typed=False)}]"
    if isinstance(expr, Tuple):  # like indices, limits are always evaluated
        return f"({_listed(expr, as_typed=False)})"
    if isinstance(expr, Derivative):
        return f"Derivative({_listed((expr.expr, *expr.variables), as_typed)})"
    if expr is S.Exp1:
        return "exp(1)"
    if isinstance(expr, Pow):
        if expr.exp is S.Half:
            return f"sqrt({_whole(expr.base, as_typed)})"
        return "**".join(
            f"({_whole(part, as_typed)})" if part.is_Pow else _factor(part, as_typed) for part in expr.args
        )
    if isinstance(expr, Sum | MaxOver | Function | Max | Min | BooleanFunction):
        return f"{type(expr).__name__}({_listed(arguments_of(expr, as_typed), as_typed)})"
    return str(expr)


def _listed(parts: Iterable[Basic], as_typed: bool) -> str:
    return ", ".join(_whole(part, as_typed) for part in parts)
