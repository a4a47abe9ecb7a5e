"""The kernels that analyses share, each built once."""

from functools import lru_cache
from typing import TypeAlias

from sympy import Expr, Symbol

from nbsym.algebra.differentials import differential, differentials
from nbsym.kernels.kernel import Kernel

# A catalogue name, a formula named by its text, or a name and a formula.
KernelOutput: TypeAlias = str | Expr | tuple[str, Expr]


def by_name(outputs: tuple[KernelOutput, ...]) -> dict[str, Expr]:
    return dict(
        given
        if isinstance(given, tuple)
        else (str(given), Symbol(given) if isinstance(given, str) else given)
        for given in outputs
    )


@lru_cache(maxsize=256)
def value_kernel(*outputs: KernelOutput) -> Kernel:
    """The outputs, for tables of any size. Named formulas, which come from users, are cross-checked."""
    return Kernel(by_name(outputs), cross_checked=any(isinstance(given, tuple) for given in outputs))


@lru_cache(maxsize=256)
def differential_kernel(*outputs: KernelOutput) -> Kernel:
    """How each output changes in the direction (d_tau, d_rho)."""
    exprs = by_name(outputs)
    changes = {name: differential(expr) for name, expr in exprs.items()}
    return Kernel(changes, definitions=differentials(*exprs.values()))
