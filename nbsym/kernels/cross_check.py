"""Comparing the kernel of a user's formula with SymPy's exact value of the formula itself."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from math import isclose
from typing import Any

import numpy as np
from sympy import Expr, Indexed, Rational, Symbol

from nbsym.algebra.forms import resolve
from nbsym.algebra.sums import at_size
from nbsym.errors import InputError
from nbsym.kernels.signature import Signature

_SMALL_SIZES = (3, 4, 6, 12)  # the program is the same at every size, and writing sums out is slow
_DENOMINATOR = 1024
_MOST_POINTS = 8  # a formula with a root or a logarithm may have no real value at the first


def require_faithful(
    formulas: Mapping[str, Expr],
    evaluate: Callable[[dict[str, Any], tuple[int, ...]], Mapping[str, Any]],
    signature: Signature,
    sizes: tuple[int, ...],
) -> None:
    """`evaluate` takes a point and its sizes. `sizes` are the numbers of stages and results that are wanted."""
    stages, results = _smallest_defined(signature, *sizes)
    waiting = dict(formulas)
    for seed in range(_MOST_POINTS):
        point = _point(signature, stages, results, seed)
        values = evaluate(point, (stages, results))
        for name, expr in list(waiting.items()):
            if (exact := _exact(expr, point, stages, results)) is None:
                continue
            del waiting[name]
            if not isclose(float(values[name]), exact, rel_tol=1e-9, abs_tol=1e-12):
                raise InputError(
                    f"The kernel of {name} gives {float(values[name]):.12g} at a test point with k = {stages}, "
                    f"where the formula is exactly {exact:.12g}. This is a fault in nbsym; please report it."
                )
        if not waiting:
            return


def _smallest_defined(signature: Signature, stages: int, results: int) -> tuple[int, int]:
    for small in (size for size in _SMALL_SIZES if size < stages):
        with suppress(InputError):
            signature.own_lengths(*(size := (small, small + int(np.sign(results - stages)))))
            return size
    return stages, results


def _point(signature: Signature, stages: int, results: int, seed: int) -> dict[str, Any]:
    """Fractions inside the model, with no two likely to be equal."""
    rng = np.random.default_rng(seed)
    point = {}
    for name, shape in signature.shapes(stages, results).items():
        numbers = np.frompyfunc(Rational, 2, 1)(rng.integers(1, _DENOMINATOR, shape), _DENOMINATOR)
        if axes := signature.constraints.totals.get(name):
            numbers = numbers / numbers.sum(axis=axes, keepdims=True)
        point[name] = np.asarray(numbers, dtype=object)
    return point


def _exact(formula: Expr, point: Mapping[str, Any], stages: int, results: int) -> float | None:
    """None where it has no finite, real value."""
    scalars = {Symbol(name): value[()] for name, value in point.items() if not value.ndim}
    try:
        expr = at_size(resolve(formula), stages, results)
        entries = {
            entry: point[entry.base.name][tuple(map(int, entry.indices))] for entry in expr.atoms(Indexed)
        }
        value = expr.xreplace(entries).xreplace(scalars).evalf(30)
    except (ValueError, TypeError):  # SymPy will not compare such values, in a maximum or a condition
        return None
    return float(value) if value.is_real else None
