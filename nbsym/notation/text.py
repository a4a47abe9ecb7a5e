"""Formulas in the plain spelling that `read` reads."""

from sympy import Basic, Derivative, Function, Indexed, Max, Min, Pow, S, Sum, Symbol, Tuple
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction

from nbsym.algebra.symbols import MaxOver
from nbsym.notation.ordering import Order, Term, is_arithmetic


def to_text(expr: Basic, *, as_typed: bool = False) -> str:
    """`expr` on one line.

    >>> from sympy import symbols
    >>> tp, fp, r = symbols("tp fp r")
    >>> to_text(-fp * r + tp)
    'tp - r*fp'
    """
    return _TextPrinter(Order(as_typed)).whole(S(expr) if isinstance(expr, int) else expr)


class _TextPrinter:
    def __init__(self, order: Order) -> None:
        self.order = order

    def whole(self, expr: Basic) -> str:
        if isinstance(expr, Relational):
            return f"{self.whole(expr.lhs)} {expr.rel_op} {self.whole(expr.rhs)}"
        if not is_arithmetic(expr):
            return self._single(expr)
        signed = (f" {'-' if term.negative else '+'} {self._term(term)}" for term in self.order.terms(expr))
        text = "".join(signed)
        return text[3:] if text[1] == "+" else f"-{text[3:]}"

    def _term(self, term: Term) -> str:
        above, below = ("*".join(map(self._factor, factors)) for factors in (term.above, term.below))
        if not below:
            return above or "1"
        return f"{above or 1}/{below if len(term.below) == 1 else f'({below})'}"

    def _factor(self, expr: Basic) -> str:
        return f"({self.whole(expr)})" if is_arithmetic(expr) else self._single(expr)

    def _single(self, expr: Basic) -> str:
        if isinstance(expr, Symbol):
            return expr.name
        if isinstance(expr, Indexed):
            return f"{expr.base.name}[{', '.join(map(to_text, expr.indices))}]"
        if isinstance(expr, Derivative):
            return f"Derivative({', '.join(map(self.whole, (expr.expr, *expr.variables)))})"
        if isinstance(expr, Tuple):  # like indices, limits are always evaluated
            return f"({', '.join(map(to_text, expr))})"
        if expr is S.Exp1:
            return "exp(1)"
        if isinstance(expr, Pow):
            if expr.exp is S.Half:
                return f"sqrt({self.whole(expr.base)})"
            return "**".join(
                f"({self.whole(part)})" if part.is_Pow else self._factor(part) for part in expr.args
            )
        if isinstance(expr, Sum | MaxOver | Function | Max | Min | BooleanFunction):
            return f"{type(expr).__name__}({', '.join(map(self.whole, self.order.arguments(expr)))})"
        return str(expr)
