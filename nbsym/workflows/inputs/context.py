"""From a user's options to the setting in which tests are judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.errors import InputError
from nbsym.estimation.arrays import Floats, Integers
from nbsym.estimation.setting import Setting, collapsed_utility, prior_odds
from nbsym.files.axes import axis_key, rows_in_order
from nbsym.files.frames import is_frame
from nbsym.files.matrices import read_matrix
from nbsym.workflows.inputs.options import Prevalence, cost_benefit_ratio, number, stage_prevalences


@dataclass(frozen=True)
class Context:
    """A setting, with the labels and the origins that the output must state."""

    setting: Setting
    stages: list[str]
    results: list[str]
    r_given: bool
    matrix_given: bool
    inputs: tuple[Path, ...] = ()

    @property
    def choices(self) -> list[str]:
        setting = self.setting
        shares = ", ".join(f"{share:.4g}" for share in setting.rho)
        origin = "as given" if setting.subjects_behind_rho is None else "taken from all subjects with a stage"
        said = [
            f"Stages: {' < '.join(self.stages)}; {self.stages[0]} counts as disease-free.",
            f"Prevalence: {shares}, {origin}.",
            f"r = {setting.r:.4g} (threshold probability {setting.r / (1 + setting.r):.4g}), "
            f"{'as given' if self.r_given else 'the prior odds'}.",
        ]
        if self.matrix_given:
            said.append(
                "Net benefit and relative utility use the given matrix; the rule-in and rule-out rows use r."
            )
        return said


def context_for(
    stages: Sequence[str],
    stage_sizes: Floats | Integers | None,
    *,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    utility: Any = None,
    loss: Any = None,
    harm: float = 0.0,
    results: Sequence[str] | None = None,
) -> Context:
    """`stage_sizes` stand in for a prevalence that is not given. `results` are those of an existing table."""
    subjects = None
    if prevalence is not None:
        rho = stage_prevalences(prevalence, stages)
    elif stage_sizes is None:
        raise InputError(
            f"There are no subjects to take the prevalence from. Give that of {', '.join(stages)}."
        )
    else:
        rho, subjects = stage_sizes / stage_sizes.sum(), int(stage_sizes.sum())
    given_r = cost_benefit_ratio(r, threshold)
    ratio = given_r or prior_odds(rho)
    if utility is not None and loss is not None:
        raise InputError(
            "Give a utility matrix or a loss matrix, not both; one is the negative of the other."
        )
    source = utility if loss is None else loss
    if source is None:
        actions = list(results or stages)
        matrix = collapsed_utility(ratio, len(stages), len(actions))
    else:
        matrix, actions = _utility_matrix(source, stages, results, "utility" if loss is None else "loss")
    setting = Setting(rho, ratio, matrix, number("harm", harm, 0), subjects)
    inputs = (Path(source),) if isinstance(source, str | PathLike) else ()
    return Context(setting, list(stages), actions, given_r is not None, source is not None, inputs)


def is_labelled(table: Any) -> bool:
    """Whether it is a file or a data frame with labels, rather than a bare array."""
    if isinstance(table, str | PathLike):
        return True
    return is_frame(table) and any(
        any(axis.names) or list(axis) != list(range(len(axis))) for axis in table.axes
    )


def plain_matrix(name: str, table: Any) -> Floats:
    try:
        matrix = np.array(table, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a rectangular table of numbers, a data frame or a file.") from None
    if matrix.ndim != 2 or min(matrix.shape) < 2:
        raise InputError(
            f"{name} needs at least two rows (results) and two columns (stages); got {matrix.shape}."
        )
    for row, column in np.argwhere(~np.isfinite(matrix)):
        raise InputError(
            f"{name} must be finite; row {row + 1}, column {column + 1} holds {matrix[row, column]}."
        )
    return matrix


def default_results(count: int, stages: Sequence[str]) -> list[str]:
    return list(stages) if count == len(stages) else [str(result) for result in range(count)]


def _utility_matrix(
    source: Any, stages: Sequence[str], results: Sequence[str] | None, kind: str
) -> tuple[Floats, list[str]]:
    name = f"The {kind} matrix"
    if is_labelled(source):
        labelled = read_matrix(source, stages=stages)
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
