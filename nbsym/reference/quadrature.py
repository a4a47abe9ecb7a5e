"""Classification rates from densities, with no use of a distribution function."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.integrate import quad

Density = Callable[[float], float]

MASS_TOLERANCE = 1e-10
LADDER = tuple(sign * 2.0**power for sign in (-1, 1) for power in range(-20, 31))


def classification_by_quadrature(
    densities: Sequence[Density], cuts: ArrayLike, *, breakpoints: Iterable[float] = ()
) -> NDArray[np.float64]:
    """tau[b, d], the integral of density d between cuts b - 1 and b.

    Cuts ascend, and may coincide or be infinite. Quadrature can step over a narrow peak far from every cut.
    That shows as missing mass and is refused; `breakpoints` on both sides of the peak cure it.
    """
    limits: list[float] = np.asarray(cuts, dtype=float).ravel().tolist()
    if not all(low <= high for low, high in pairwise([-math.inf, *limits])):
        raise ValueError(f"cuts must ascend, got {limits}")
    # Zero is where many densities begin, often with a jump or a pole.
    anchors = {0.0, *limits, *breakpoints}
    tau = np.empty((len(limits) + 1, len(densities)))
    for stage, density in enumerate(densities):
        column = _masses(density, limits, anchors)
        if not _is_whole(column):
            column = _masses(density, limits, anchors | {at + step for at in anchors for step in LADDER})
        if not _is_whole(column):
            raise ValueError(
                f"density {stage} integrates to {column.sum()}, not 1; "
                "if it is a density, give breakpoints around its peaks and at its jumps"
            )
        tau[:, stage] = column
    return tau


def _masses(density: Density, cuts: list[float], knots: set[float]) -> NDArray[np.float64]:
    masses = np.zeros(len(cuts) + 1)
    for low, high in pairwise(sorted(knots | {-math.inf, math.inf})):
        # full_output silences QUADPACK's warnings, since the total mass is checked instead.
        mass, *_ = quad(density, low, high, epsabs=1e-30, epsrel=1e-13, limit=200, full_output=True)
        masses[bisect_right(cuts, low)] += mass
    return masses


def _is_whole(masses: NDArray[np.float64]) -> bool:
    return bool(abs(masses.sum() - 1) <= MASS_TOLERANCE)
