"""Differentials in tau and rho, from which kernels compute standard errors.

A differential has the shape of its formula, so it costs no more to compute, and it takes no algebra to find.
`partials` gives derivatives to be read.
"""

from functools import lru_cache

from sympy import Add, Basic, Dummy, Expr, Function, Indexed, IndexedBase, S, Sum, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import prerequisites, without_weights
from nbsym.algebra.sums import peel
from nbsym.algebra.symbols import MaxOver, rho, tau

TANGENTS = {tau: IndexedBase("d_tau"), rho: IndexedBase("d_rho")}
equals = Function("equals")  # 1 where its two arguments are equal, else 0


def differential(expr: Expr) -> Expr:
    """The gradient applied to the direction (d_tau, d_rho), for every k at once.

    It mentions the differentials of named quantities, which `differentials` defines.
    """
    return _differential(without_weights(expr))


@lru_cache(maxsize=4096)
def _differential(expr: Expr) -> Expr:
    if isinstance(expr, Indexed):
        return TANGENTS[expr.base][expr.indices] if expr.base in TANGENTS else S.Zero
    if isinstance(expr, Symbol):
        return Symbol(f"d_{expr.name}") if expr.name in CATALOGUE else S.Zero
    if isinstance(expr, Sum | MaxOver):
        body, limit = peel(expr)
        change = _differential(body)
        if change == 0:
            return S.Zero
        if isinstance(expr, Sum):
            return Sum(change, limit)
        return Sum(equals(body, expr) * change, limit) / Sum(equals(body, expr), limit)
    return Add(
        *(_partial(expr, at) * change for at, part in enumerate(expr.args) if (change := _differential(part)))
    )


def _partial(expr: Expr, position: int) -> Expr:
    others = expr.args[:position] + expr.args[position + 1 :]
    if expr.is_Add or expr.is_Mul:  # by far the commonest, and `diff` is slow
        return S.One if expr.is_Add else expr.func(*others)
    variable = Dummy(real=True)
    varied = expr.func(*others[:position], variable, *others[position:])
    return varied.diff(variable).xreplace({variable: expr.args[position]})


def differentials(*exprs: Basic) -> dict[Symbol, Expr]:
    """The differential of each named quantity that `exprs` need."""
    return {differential(name): differential(form) for name, form in prerequisites(*exprs).items()}
