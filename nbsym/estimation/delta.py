"""Delta-method intervals, from the symbolic gradient and the multinomial covariance."""

from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np
from sympy import Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.gradients import differential, differentials
from nbsym.algebra.quantity import PROBABILITY, RATIO
from nbsym.estimation.arrays import Flags, Floats, Integers
from nbsym.estimation.setting import Setting
from nbsym.kernels.kernel import Kernel

LEVEL = 0.95
Z = NormalDist().inv_cdf((1 + LEVEL) / 2)
SPARSE_BELOW = 5  # subjects in a cell


@cache
def _differential_kernel(*names: str | Expr) -> Kernel:
    """Each is a name in the catalogue, or a formula in such names."""
    exprs = [Symbol(name) if isinstance(name, str) else name for name in names]
    return Kernel({str(expr): differential(expr) for expr in exprs}, definitions=differentials(*exprs))


def influences(
    tau: Floats, setting: Setting, names: Sequence[str | Expr], **changed: Floats
) -> tuple[Floats, Floats]:
    """How fast each quantity moves as a column of tau, or rho, shifts towards one of its cells.

    The shapes are (names, ..., results, k) and (names, ..., k). `changed` may give r or harm for each table.
    """
    results, stages = tau.shape[-2:]
    cells = results * stages
    d_tau = np.zeros((*tau.shape[:-2], cells + stages, results, stages))
    for cell, (result, stage) in enumerate(np.ndindex(results, stages)):
        d_tau[..., cell, :, stage] = np.eye(results)[result] - tau[..., stage]
    d_rho = np.vstack([np.zeros((cells, stages)), np.eye(stages) - setting.rho])
    kernel = _differential_kernel(*names)
    inputs = setting.inputs(tau[..., None, :, :]) | {
        name: value[..., None] for name, value in changed.items()
    }
    tangents = {name: value for name, value in (("d_tau", d_tau), ("d_rho", d_rho)) if name in kernel.inputs}
    slopes = kernel.unchecked(**inputs, **tangents)
    stacked = np.stack([np.broadcast_to(slope, d_tau.shape[:-2]) for slope in slopes.values()])
    return stacked[..., :cells].reshape(len(names), *tau.shape), stacked[..., cells:]


def variance_from_rho(slopes: Floats, setting: Setting) -> Floats:
    if setting.subjects_behind_rho is None:
        return np.zeros(slopes.shape[:-1])
    return (slopes**2 * setting.rho).sum(axis=-1) / setting.subjects_behind_rho


@np.errstate(all="ignore")
def standard_errors(
    tau: Floats, sizes: Floats | Integers, setting: Setting, names: Sequence[str | Expr], **changed: Floats
) -> Floats:
    """(names, ...) for tables (..., results, k) with `sizes` (..., k) subjects in their columns."""
    in_tau, in_rho = influences(tau, setting, names, **changed)
    variance = (in_tau**2 * tau / sizes[..., None, :]).sum(axis=(-2, -1))
    return np.sqrt(variance + variance_from_rho(in_rho, setting))


def pseudo_counts(possible: Flags) -> Floats:
    """One negative and one positive subject, (..., results, 1), shared among the results that can occur."""
    shares = possible.astype(np.float64)
    shares[..., 1:] /= np.maximum(shares[..., 1:].sum(axis=-1, keepdims=True), 1)
    return shares[..., None]


def padded_counts(counts: Floats | Integers, possible: Flags) -> Floats:
    sparse = ((counts < SPARSE_BELOW) & possible[..., None]).any(axis=-2, keepdims=True)
    return counts + sparse * pseudo_counts(possible)


@np.errstate(all="ignore")
def delta_intervals(
    counts: Floats | Integers, possible: Flags, setting: Setting, names: Sequence[str], **changed: Floats
) -> Floats:
    """(names, ..., 2): on the logit scale for probabilities, and on the log scale for ratios.

    A sparse cell understates its variance, and an empty one has none. So the interval also spans the one that
    results when such columns get `pseudo_counts`.
    """
    padded = padded_counts(counts, possible)
    ends = []
    for table in [counts] if np.array_equal(padded, counts) else [counts, padded]:
        sizes = table.sum(axis=-2)
        tau = table / sizes[..., None, :]
        values = setting.quantities(tau, names, **changed)
        errors = standard_errors(tau, sizes, setting, names, **changed)
        limits = [
            wald_interval(values[name], error, CATALOGUE[name].bounds)
            for name, error in zip(names, errors, strict=True)
        ]
        ends += [*np.swapaxes(limits, 0, 1), np.array(list(values.values()))]
    return np.stack([np.fmin.reduce(ends), np.fmax.reduce(ends)], axis=-1)


@np.errstate(all="ignore")
def wald_interval(value: Floats, error: Floats, bounds: tuple[float, float]) -> tuple[Floats, Floats]:
    if bounds == PROBABILITY:
        factor = np.exp(Z * error / (value * (1 - value)))
        low, high = (value / (value + (1 - value) * scale) for scale in (factor, 1 / factor))
    elif bounds == RATIO:
        low, high = (value * np.exp(sign * Z * error / value) for sign in (-1, 1))
    else:
        low, high = (np.clip(value + sign * Z * error, *bounds) for sign in (-1, 1))
    return np.where(error == 0, value, low), np.where(error == 0, value, high)
