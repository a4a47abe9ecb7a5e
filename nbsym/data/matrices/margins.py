"""Rows and columns of totals, which are no part of a table."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nbsym.data.axes import axis_key
from nbsym.data.matrices.vocabulary import is_known
from nbsym.data.spelling import folded, quoted, quoted_list, shown
from nbsym.errors import InputError
from nbsym.kernels.checks import SUM_TOLERANCE

_TOTALS = {"total", "totals", "sum", "all", "overall", "grand total", "row total", "column total"}


def total_row(
    values: NDArray[np.float64],
    labels: list[str],
    across: list[str],
    stages: Sequence[str],
    where: str,
    *,
    counts: bool,
) -> int | None:
    """The row that is a total: by its label or, among `counts`, by its numbers."""
    named = _total_named(values, labels, where)
    return _margin(values, labels, across, stages) if named is None and counts else named


def _sums_the_others(values: NDArray[np.float64], at: int) -> bool:
    whole = (values == values.round()).all()
    others = np.delete(values, at, axis=0).sum(axis=0)
    return np.allclose(others, values[at], rtol=0 if whole else SUM_TOLERANCE, atol=1e-9)


def _total_named(values: NDArray[np.float64], labels: list[str], where: str) -> int | None:
    """The row that calls itself a total, which must then be one."""
    for at, label in enumerate(labels):
        if folded(label) in _TOTALS and _sums_the_others(values, at):
            return at
        if folded(label) in _TOTALS - {"all"}:  # which can also be a stage or an action
            sums = np.delete(values, at, axis=0).sum(axis=0).round(9)
            raise InputError(
                f"{quoted(label)} in {where} is {quoted_list(map(shown, values[at]))}, but the cells sum to "
                f"{quoted_list(map(shown, sums))}. Correct the cells, or remove the total."
            )
    return None


def _margin(
    values: NDArray[np.float64], labels: list[str], across: list[str], stages: Sequence[str]
) -> int | None:
    """The last or the first row, if it sums two others or more and its label is not that of a stage or a result."""
    crossing = _outer_sums(values.T)[:1]  # a margin too, perhaps of the same name
    taken = {axis_key(label) for at, label in enumerate(across) if at not in crossing}
    taken |= set(map(axis_key, stages))
    margins = (at for at in _outer_sums(values) if not is_known(labels[at]))
    return next((at for at in margins if axis_key(labels[at]) not in taken), None)


def _outer_sums(values: NDArray[np.float64]) -> list[int]:
    return [at for at in (len(values) - 1, 0) if len(values) > 2 and _sums_the_others(values, at)]
