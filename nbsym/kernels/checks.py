"""Refusing kernel inputs that lie outside the model. NaN passes, and gives NaN."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.errors import InputError

SUM_TOLERANCE = 0.02  # how far from 1 probabilities printed to two decimals may sum
_NOISE = 1e-6  # leaves room for rounding below 0 and for finite differences

AxisPositions = dict[int, Any]  # a position along each of some axes


@dataclass(frozen=True)
class Constraints:
    nonnegative: frozenset[str]
    totals: Mapping[str, tuple[int, ...]]  # for each distribution, the axes along which it sums to 1

    def require(self, inputs: Mapping[str, NDArray[Any]]) -> None:
        """Arrays have the model's axes first and the batch after."""
        for name, array in inputs.items():
            if np.size(array) == 0 or not (name in self.nonnegative or name in self.totals):
                continue
            values = np.asarray(array, dtype=np.float64)
            if name in self.nonnegative and (lowest := np.fmin.reduce(values, axis=None)) < -_NOISE:
                raise InputError(f"{name} cannot be negative; it holds {lowest:g}.")
            if name in self.totals:
                _require_total_of_one(name, values, self.totals[name])

    def slack(self, inputs: Mapping[str, Any], functions: Mapping[str, Any]) -> Any:
        """The same checks as one number for each table, which is negative where `require` may refuse it."""
        lowest, total = functions["lowest"], functions["total"]

        def over(
            reduction: Any,
            array: Any,
            axes: list[int],
            term: Callable[[AxisPositions], Any],
            at: AxisPositions,
        ) -> Any:
            """Reduce `term` along the axes, with the others held at `at`."""
            if not axes:
                return term(at)
            places = functions["range"](0, array.shape[axes[0]])
            return reduction(over(reduction, array, axes[1:], term, at | {axes[0]: i}) for i in places)

        def slacks(name: str, array: Any) -> Iterator[Any]:
            axes, summed = list(range(len(array.shape))), list(self.totals.get(name, ()))

            def entry(at: AxisPositions) -> Any:
                return array[tuple(at[axis] for axis in axes)]

            def slack_of_total(at: AxisPositions) -> Any:
                return SUM_TOLERANCE * (1 - 1e-9) - abs(over(total, array, summed, entry, at) - 1)

            if name in self.nonnegative:
                yield over(lowest, array, axes, entry, {}) + _NOISE
            if summed:
                yield over(lowest, array, [axis for axis in axes if axis not in summed], slack_of_total, {})

        return lowest([slack for name, array in inputs.items() for slack in slacks(name, array)])


def _require_total_of_one(name: str, values: NDArray[np.float64], axes: tuple[int, ...]) -> None:
    sums: Any = values
    for axis in sorted(axes, reverse=True):
        sums = sum(np.moveaxis(sums, axis, 0))  # far faster than `np.sum` along so short an axis
    wrong = np.asarray(sums)[np.abs(sums - 1) > SUM_TOLERANCE]
    if not wrong.size:
        return
    if name != "tau":
        raise InputError(f"{name} must sum to 1, but one sum is {wrong[0]:g}.")
    transposed = np.allclose(values.sum(axis=1), 1, atol=SUM_TOLERANCE)
    hint = " Its rows do, so it looks transposed: rows are results, columns are stages." * transposed
    raise InputError(f"each column of tau must sum to 1, but one sum is {wrong[0]:g}.{hint}")
