"""The catalogue is written for the first boundary between stages. Pooling makes it describe any other."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from sympy import Expr, Indexed, Symbol

from nbsym.algebra import symbols
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import quantities_in, resolve

_TINY_STEP = 1e-100j  # the imaginary part of a function at x + step is its derivative, free of rounding


@cache
def of_one_boundary(formula: Expr) -> bool:
    """Whether it sees only negative or positive results, in subjects with or without disease."""
    if formula.has(Indexed):
        return False
    return not any(
        CATALOGUE[name].square_only or resolve(Symbol(name)).has(symbols.u) for name in quantities_in(formula)
    )


def seen_from(boundary: tuple[int, int], inputs: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs for which the catalogue, which is written for the first boundary, describes this one."""
    seen = dict(inputs)
    if boundary != (1, 1):
        seen["tau"], seen["rho"] = _pooled(inputs["tau"], inputs["rho"], *boundary)
        if "d_tau" in inputs:
            moved = (inputs[name] + _TINY_STEP * inputs[f"d_{name}"] for name in ("tau", "rho"))
            seen["d_tau"], seen["d_rho"] = (
                part.imag / _TINY_STEP.imag for part in _pooled(*moved, *boundary)
            )
    return seen


@np.errstate(invalid="ignore")
def _pooled(tau: Any, rho: Any, /, *boundary: int) -> tuple[Any, Any]:
    """What lies below the boundary becomes result 0 and stage 0. Empty results and stages keep the shape."""
    (positive, split), (results, stages) = boundary, tau.shape[-2:]
    merged = np.zeros_like(tau)
    merged[..., 0, :] = tau[..., :positive, :].sum(axis=-2)
    merged[..., 1 : results - positive + 1, :] = tau[..., positive:, :]
    if split == 1:
        return merged, rho
    pooled_rho = rho @ (np.arange(stages) == np.maximum(np.arange(stages) - split + 1, 0)[:, None])
    healthy = sum(merged[..., stage] * rho[..., None, stage] for stage in range(split)) / pooled_rho[..., :1]
    moved_up = merged[..., np.minimum(np.arange(stages) + split - 1, stages - 1)]
    return np.where(np.arange(stages) == 0, healthy[..., None], moved_up), pooled_rho
