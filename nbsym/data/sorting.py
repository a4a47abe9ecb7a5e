"""A marker's values, sorted within each stage."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.arrays import BLOCK
from nbsym.kernels.threads import on_threads

THREADS_PAY_FROM = 100_000  # rows


@dataclass(frozen=True, eq=False)
class Sorted:
    values: NDArray[np.float64]
    codes: NDArray[np.integer[Any]]
    k: int

    @cached_property
    def groups(self) -> list[NDArray[np.float64]]:
        """The values of each stage in rising order, without the missing ones."""
        return sorted_groups(self.values, self.codes, self.k)

    @cached_property
    def rows(self) -> list[NDArray[np.intp]]:
        """The subject behind each value of `groups`."""
        present = ~np.isnan(self.values)
        members = [np.flatnonzero(present & (self.codes == stage)) for stage in range(self.k)]
        return [rows[np.argsort(self.values[rows])] for rows in members]


def values_of_stage(values: NDArray[np.float64], codes: NDArray[Any], stage: int) -> NDArray[np.float64]:
    """A copy in the order of the rows, gathered in pieces so that no large index array is made."""
    chosen = codes == stage
    gathered = np.empty(np.count_nonzero(chosen))
    filled = 0
    for start in range(0, len(values), BLOCK):
        rows = np.flatnonzero(chosen[start : start + BLOCK])
        values[start : start + BLOCK].take(rows, out=gathered[filled : filled + len(rows)], mode="clip")
        filled += len(rows)
    return gathered


def sorted_groups(values: NDArray[np.float64], codes: NDArray[Any], stages: int) -> list[NDArray[np.float64]]:
    """The sorted values in each stage. Rows with a NaN value or a negative code are left out."""

    def group(stage: int) -> NDArray[np.float64]:
        gathered = values_of_stage(values, codes, stage)
        gathered.sort()
        return gathered[: np.searchsorted(gathered, np.nan)]

    return list(on_threads(group, range(stages), None if len(values) >= THREADS_PAY_FROM else 1))
