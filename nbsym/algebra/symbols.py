"""The symbols of the model. Rows are test results and columns are true stages, in every matrix.

They carry no SymPy assumptions, so a user's own `Symbol("r")` or `IndexedBase("tau")` is the same object.
"""

from numbers import Integral
from typing import Any

from sympy import Expr, IndexedBase, Max, Symbol, symbols
from sympy.concrete.expr_with_limits import ExprWithLimits

from nbsym.errors import InputError

MAX_STAGES = 200

k, r, harm = symbols("k r harm")
n_results = Symbol("n_results")  # rows of tau; equal to k unless a concrete size says otherwise
tau, rho, u, q = (IndexedBase(name) for name in ("tau", "rho", "u", "q"))
W = IndexedBase("W")  # the weight of a diseased stage

i, j = symbols("i j")  # a diseased stage and a positive result
b, c, d = symbols("b c d")  # any two results and any stage

# What each index of an array counts.
AXES = {tau: (n_results, k), u: (n_results, k), rho: (k,), q: (n_results,), W: (k,)}


class MaxOver(ExprWithLimits):
    """The largest value of an expression over a range of an index: `MaxOver(u[b, 0], (b, 0, k - 1))`."""

    __slots__ = ()

    def doit(self, **hints: Any) -> Expr:
        value = self.function.doit(**hints)
        for index, low, high in self.limits:
            if low.is_Integer and high.is_Integer:
                value = Max(*(value.subs(index, at) for at in range(low, high + 1)))
            else:
                value = MaxOver(value, (index, low, high))
        return value


def checked_size(size: object, name: str = "k") -> int:
    if not isinstance(size, Integral) or not 2 <= int(size) <= MAX_STAGES:
        raise InputError(f"{name} must be a whole number from 2 to {MAX_STAGES}; got {size!r}.")
    return int(size)
