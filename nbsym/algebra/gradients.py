"""Derivatives in tau and rho, and the delta-method variances that they give."""

from functools import cache

from sympy import Add, Basic, Dummy, Expr, Function, Indexed, IndexedBase, S, Sum, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import prerequisites, resolve, without_weights
from nbsym.algebra.sums import at_size, peel
from nbsym.algebra.symbols import MaxOver, rho, tau

TANGENTS = {tau: IndexedBase("d_tau"), rho: IndexedBase("d_rho")}
STAGE_SIZE = IndexedBase("n")
equals = Function("equals")  # 1 where its two arguments are equal, else 0


def gradient(expr: Expr, stages: int) -> dict[Indexed, Expr]:
    """The partial derivative in each entry of tau and rho, taken as if the entries were unconstrained."""
    written_out = at_size(resolve(expr), stages)
    entries = [tau[result, stage] for result in range(stages) for stage in range(stages)]
    return {entry: written_out.diff(entry) for entry in (*entries, *(rho[stage] for stage in range(stages)))}


def delta_variance(expr: Expr, stages: int) -> Expr:
    """The large-sample variance when each column of tau comes from n[d] subjects and rho is known."""
    slopes = gradient(expr, stages)
    variance = S.Zero
    for stage in range(stages):
        column = [tau[result, stage] for result in range(stages)]
        mean, mean_square = (Add(*(at * slopes[at] ** power for at in column)) for power in (1, 2))
        variance += (mean_square - mean**2) / STAGE_SIZE[stage]
    return variance


def differential(expr: Expr) -> Expr:
    """The gradient applied to the direction (d_tau, d_rho), for every k at once.

    It mentions the differentials of named quantities, which `differentials` defines.
    """
    expr = without_weights(expr)
    if isinstance(expr, Indexed):
        return TANGENTS[expr.base][expr.indices] if expr.base in TANGENTS else S.Zero
    if isinstance(expr, Symbol):
        return Symbol(f"d_{expr.name}") if expr.name in CATALOGUE else S.Zero
    if isinstance(expr, Sum | MaxOver):
        body, limit = peel(expr)
        change = differential(body)
        if change == 0:
            return S.Zero
        if isinstance(expr, Sum):
            return Sum(change, limit)
        return Sum(equals(body, expr) * change, limit) / Sum(equals(body, expr), limit)
    return Add(
        *(_partial(expr, at) * change for at, part in enumerate(expr.args) if (change := differential(part)))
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
    return {differential(name): _cached_differential(form) for name, form in prerequisites(*exprs).items()}


_cached_differential = cache(differential)
