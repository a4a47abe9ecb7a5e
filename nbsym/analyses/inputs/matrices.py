"""Matrices from a file, a data frame or a bare array, and the checks on one of utilities or losses."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.axes import axis_key, rows_in_order
from nbsym.data.matrices.reading import read_matrix
from nbsym.data.readers.frames import as_pandas, is_frame
from nbsym.errors import InputError


def is_labelled(table: Any) -> bool:
    """Whether it is a file or a data frame with labels, rather than a bare array."""
    if isinstance(table, str | PathLike):
        return True
    return is_frame(table) and any(
        any(axis.names) or list(axis) != list(range(len(axis))) for axis in as_pandas(table).axes
    )


def plain_matrix(name: str, table: Any) -> Floats:
    try:
        matrix = np.ma.filled(np.ma.array(table, dtype=np.float64, copy=True), np.nan)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a rectangular table of numbers, a data frame or a file.") from None
    if matrix.ndim != 2 or min(matrix.shape) < 2:
        raise InputError(
            f"{name} needs at least two rows (results) and two columns (stages); got {matrix.shape}."
        )
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(
            f"{name} must be finite; row {row + 1}, column {column + 1} holds {matrix[row, column]}."
        )
    return matrix


def default_results(count: int, stages: Sequence[str]) -> list[str]:
    return list(stages) if count == len(stages) else [str(result) for result in range(count)]


def utility_matrix(
    source: Any, stages: Sequence[str], results: Sequence[str] | None, kind: str
) -> tuple[Floats, list[str]]:
    """The utilities, and the action in each row. `kind` says whether `source` holds "utility" or "loss"."""
    name = f"The {kind} matrix"
    if is_labelled(source):
        labelled = read_matrix(source, stages=stages, counts=False)
        matrix, actions = plain_matrix(name, labelled.values), list(labelled.results)
        if results is not None:
            matrix = rows_in_order(matrix, actions, results)
    else:
        matrix = plain_matrix(name, source)
        actions = default_results(len(matrix), stages)
    if matrix.shape[1] != len(stages):
        raise InputError(
            f"{name} needs a column for each of the stages {', '.join(stages)}; it has {matrix.shape[1]}."
        )
    if results is not None and len(matrix) != len(results):
        raise InputError(f"{name} needs a row for each of the {len(results)} results; it has {len(matrix)}.")
    matrix = matrix if kind == "utility" else 0.0 - matrix
    if _rewards_errors(matrix):
        other = "loss" if kind == "utility" else "utility"
        raise InputError(
            f"{name} favours errors over right answers in every column, so it looks like a {other} matrix. "
            f"Give it as {other} instead, or order its rows from the mildest action to the most severe."
        )
    if is_labelled(source) and _runs_backwards(matrix, actions, stages):
        raise InputError(
            f"{name} has the best action for {stages[-1]} above the best one for {stages[0]}. Its rows "
            f"({', '.join(actions)}) must run from the mildest action to the most severe."
        )
    return matrix, list(results or actions)


def _runs_backwards(utility: Floats, actions: Sequence[str], stages: Sequence[str]) -> bool:
    """Only where the rows' labels do not fix their order."""
    if set(map(axis_key, actions)) <= set(map(axis_key, stages)):
        return False
    for_healthy, for_severest = (np.flatnonzero(column == column.max()) for column in utility.T[[0, -1]])
    return bool(for_healthy[0] > for_severest[-1])


def _rewards_errors(utility: Floats) -> bool:
    results, stages = utility.shape
    right = zip(range(stages), range(stages), strict=True) if results == stages else [(0, 0), (-1, -1)]
    return all(
        utility[result, stage] < np.delete(utility[:, stage], result).mean() for result, stage in right
    )
