"""Turning a labelled table so that rows are results and columns are true stages, both mildest first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nbsym.data.axes import axis_key
from nbsym.data.matrices.vocabulary import AxisRole, means_absent, role_of_labels, role_of_name
from nbsym.data.spelling import LabelKey, folded, quoted, quoted_list
from nbsym.errors import InputError
from nbsym.kernels.checks import SUM_TOLERANCE

_NAME_THE_ROWS = (
    "Write 'result' in the top left cell if each row is a test result or an action, or 'true stage' if each "
    "row is a stage."
)


@dataclass(frozen=True)
class LabelledMatrix:
    values: NDArray[np.float64]  # rows are results or actions, columns are true stages
    results: list[str]
    stages: list[str]
    notes: tuple[str, ...] = ()  # what was left out


@dataclass(frozen=True)
class LabelledAxis:
    name: str
    labels: list[str]


def oriented(
    values: NDArray[np.float64],
    rows: LabelledAxis,
    columns: LabelledAxis,
    stages: Sequence[str] | None,
    where: str,
    *,
    rows_by_default: bool,
    counts: bool,
) -> LabelledMatrix:
    role = _role_by_names(rows, columns, where)
    if role is None and rows_by_default:
        role = _role_by_labels(rows, columns) or "results"
    role = role or _role_by_content(values, rows, columns, stages, where)
    if role == "stages":
        values, rows, columns = values.T, columns, rows
    as_written = stages is None
    if stages is None:
        across = _own_order(columns.labels, "stages", where)
        stages = [columns.labels[at] for at in across]
    else:
        across = _matched(columns.labels, stages, "rows" if role == "stages" else "columns", where)
    keys, stage_keys = [axis_key(label) for label in rows.labels], [axis_key(label) for label in stages]
    if set(keys) <= set(stage_keys):
        down = sorted(range(len(keys)), key=lambda at: stage_keys.index(keys[at]))
    else:
        down = _own_order(rows.labels, "results", where)
    matrix = LabelledMatrix(values[np.ix_(down, across)], [rows.labels[at] for at in down], list(stages))
    if counts and as_written:
        _check_first_stage(matrix, down[0] == len(down) - 1, where)
    return matrix


def _check_first_stage(matrix: LabelledMatrix, positive_first: bool, where: str) -> None:
    """The first stage is taken to be the disease-free one, unless the table itself casts doubt on that."""
    healthy, diseased = matrix.values[:, 0], matrix.values[:, 1:].sum(axis=1)
    if means_absent(matrix.stages[0]) or all(isinstance(axis_key(stage), float) for stage in matrix.stages):
        return
    concordant = diseased @ (healthy.cumsum() - healthy / 2)
    if positive_first or concordant < healthy.sum() * diseased.sum() / 2 * (1 - 1e-9):
        reason = (
            "Its results run from positive to negative"
            if positive_first
            else "As read it is worse than chance"
        )
        raise InputError(
            f"It is not clear which of the stages {quoted_list(matrix.stages)} in {where} is the disease-free one. "
            f"{reason}, so list the stages from disease-free to most severe with --order (order= in Python)."
        )


def are_stage_numbers(keys: Sequence[LabelKey]) -> bool:
    """Whether labels are like 0, 1, 2 or 0, 0.5, 1, and so are not counts or rates."""
    numbers = sorted(key for key in keys if isinstance(key, float) and key >= 0 and key % 0.5 == 0)
    return len(numbers) == len(keys) and all(high - low <= 1 for low, high in pairwise(numbers))


def _role_of_rows(of_rows: AxisRole | None, of_columns: AxisRole | None) -> AxisRole | None:
    if of_rows == of_columns:
        return None
    return of_rows or ("results" if of_columns == "stages" else "stages")


def _role_by_labels(rows: LabelledAxis, columns: LabelledAxis) -> AxisRole | None:
    return _role_of_rows(role_of_labels(rows.labels), role_of_labels(columns.labels))


def _role_by_names(rows: LabelledAxis, columns: LabelledAxis, where: str) -> AxisRole | None:
    of_rows, of_columns = role_of_name(rows.name), role_of_name(columns.name)
    if of_rows is not None and of_rows == of_columns:
        raise InputError(
            f"Both axes of {where} are named as {of_rows} ({quoted(rows.name)} and {quoted(columns.name)}). "
            "Name one 'result' and the other 'true stage'."
        )
    if folded(rows.name) == "stage" and _role_by_labels(rows, columns) == "results":
        raise InputError(
            f"{where} names its rows 'stage', but their labels ({quoted_list(rows.labels, 6)}) and those of the "
            f"columns suggest the reverse. {_NAME_THE_ROWS}"
        )
    return _role_of_rows(of_rows, of_columns)


def _role_by_content(
    values: NDArray[np.float64],
    rows: LabelledAxis,
    columns: LabelledAxis,
    stages: Sequence[str] | None,
    where: str,
) -> AxisRole:
    down, across = [axis_key(label) for label in rows.labels], [axis_key(label) for label in columns.labels]
    known = {axis_key(label) for label in stages or ()}
    if set(across) == known and known != set(down) and len(known & set(down)) < len(known) - 1:
        return "results"
    # Rows 0, 1, 2 are as likely to be results as stages, so only words can show that they are stages.
    if set(down) == known and known.isdisjoint(across) and any(isinstance(key, str) for key in known):
        return "stages"
    if role := _role_by_labels(rows, columns):
        return role
    if set(across) == known and known.isdisjoint(down):
        return "results"
    if down == across and np.array_equal(values, values.T):
        return "results"
    by_column, by_row = (_sum_to_one(values, axis) for axis in (0, 1))
    if by_column and not by_row:
        return "results"
    if by_row and not by_column:
        raise InputError(
            f"The rows of {where} sum to 1 and its columns do not, so it looks transposed. {_NAME_THE_ROWS}"
        )
    raise InputError(
        f"{where} could be read either way: nothing says whether its rows ({quoted_list(rows.labels, 6)}) or its "
        f"columns ({quoted_list(columns.labels, 6)}) are the true stages. {_NAME_THE_ROWS}"
    )


def _sum_to_one(values: NDArray[np.float64], axis: int) -> bool:
    return bool(((values >= 0) & (values <= 1)).all() and (abs(values.sum(axis) - 1) <= SUM_TOLERANCE).all())


def _matched(labels: list[str], stages: Sequence[str], axis: str, where: str) -> list[int]:
    position = {axis_key(label): at for at, label in enumerate(labels)}
    keys = [axis_key(stage) for stage in stages]
    if len(keys) != len(labels) or set(keys) != set(position):
        raise InputError(
            f"The {axis} of {where} are its true stages, labelled {quoted_list(labels)}, but the stages are "
            f"{quoted_list(stages)}. Use those labels, in any order. {_NAME_THE_ROWS}"
        )
    return [position[key] for key in keys]


def _own_order(labels: list[str], role: AxisRole, where: str) -> list[int]:
    """The order as written, unless the labels themselves show another."""
    written = list(range(len(labels)))
    numbers = [key for label in labels if isinstance(key := axis_key(label), float)]
    if len(numbers) == len(labels):
        if role == "stages" and not are_stage_numbers(numbers):
            raise InputError(
                f"The stages of {where} would be {quoted_list(labels)}, which look like data. Label both axes, or "
                "give the stages with --order."
            )
        rising = sorted(written, key=numbers.__getitem__)
        # Results that fall, such as scores 5 to 1, may be meant so; result 0 is always the negative one.
        falling_scores = role == "results" and numbers[-1] != 0 and all(a > b for a, b in pairwise(numbers))
        return written if falling_scores else rising
    absent = [at for at, label in enumerate(labels) if means_absent(label)]
    if not absent or absent[0] == 0:
        return written
    if absent[-1] == len(labels) - 1 and (len(labels) == 2 or "pos" in folded(labels[0])):
        return written[::-1]
    fix = "List them in that order" + (", or give the order with --order." if role == "stages" else ".")
    raise InputError(
        f"The {role} of {where} must run from mildest to most severe, but {quoted(labels[absent[0]])} comes "
        f"after {quoted(labels[0])}. {fix}"
    )
