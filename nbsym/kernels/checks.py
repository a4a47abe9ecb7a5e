"""Refusing kernel inputs that lie outside the model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.errors import InputError

ROUNDING = 0.02  # how far from 1 probabilities printed to two decimals may sum
_NOISE = 1e-6  # leaves room for rounding below 0 and for finite differences
_DISTRIBUTIONS = {"tau": "each column of tau", "rho": "rho", "q": "q"}


def require_inside_model(inputs: Mapping[str, NDArray[Any]]) -> None:
    """Arrays have the model's axes first and the batch after. NaN passes, and gives NaN."""
    for name, array in inputs.items():
        if np.size(array) == 0 or (name not in _DISTRIBUTIONS and name != "r"):
            continue
        values = np.asarray(array, dtype=np.float64)
        lowest = values.min()
        if not lowest >= 0 and (lowest := np.fmin.reduce(values, axis=None)) < -_NOISE:
            raise InputError(f"{name} cannot be negative; it holds {lowest:g}.")
        if name in _DISTRIBUTIONS:
            _require_total_of_one(name, values)


def _require_total_of_one(name: str, values: NDArray[np.float64]) -> None:
    sums = np.add(values[0], values[1], order="C")
    for row in values[2:]:
        sums += row
    if sums.min() >= 1 - ROUNDING and sums.max() <= 1 + ROUNDING:
        return
    wrong = np.asarray(sums)[np.abs(sums - 1) > ROUNDING]
    if wrong.size:
        transposed = name == "tau" and np.allclose(values.sum(axis=1), 1, atol=ROUNDING)
        hint = (
            " Its rows do, so it looks transposed: rows are results, columns are stages."
            if transposed
            else ""
        )
        raise InputError(f"{_DISTRIBUTIONS[name]} must sum to 1, but one sum is {wrong[0]:g}.{hint}")
