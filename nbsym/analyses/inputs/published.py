"""Published tables of counts or rates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nbsym.analyses.inputs.matrices import default_results, is_labelled, plain_matrix
from nbsym.data.arrays import Counts, Floats
from nbsym.data.axes import in_stage_order
from nbsym.data.checks import numbers, refuse_reading
from nbsym.data.matrices.orientation import LabelledMatrix
from nbsym.data.matrices.reading import read_matrices
from nbsym.errors import InputError
from nbsym.kernels.checks import SUM_TOLERANCE

TABLE_READING = ("sheet", "decimal", "encoding")


def read_published(
    source: Any, stages: Sequence[str] | None, reading: Mapping[str, Any]
) -> dict[str, LabelledMatrix]:
    """Each table in a file, a data frame or an array, with its columns in the order of `stages` if given."""
    if is_labelled(source):
        return read_matrices(source, stages=stages, **reading)
    refuse_reading("an array", **reading)
    cells = plain_matrix("The table", source)
    labels = list(stages or map(str, range(cells.shape[1])))
    if len(labels) != cells.shape[1]:
        raise InputError(f"order names {len(labels)} stages, but the table has {cells.shape[1]} columns.")
    return {"test": LabelledMatrix(cells, default_results(len(cells), labels), labels)}


def rates_and_counts(name: str, table: LabelledMatrix, sizes: Sequence[int] | None) -> tuple[Floats, Counts]:
    """The counts are all zero where they are unknown."""
    _require_subjects(name, table)
    cells, sums = table.values, table.values.sum(axis=0)
    whole = (cells == cells.round()).all() and cells.max() < 2**53
    unit = 1 if sums.max() < 10 else 100
    is_rates = np.allclose(sums / unit, 1, rtol=0, atol=SUM_TOLERANCE + 1e-12)
    if whole and not (is_rates and (unit == 1 or sizes is not None)):
        if sizes is not None:
            raise InputError(
                f"The table {name!r} holds counts, which give the stage sizes already. Leave out sizes."
            )
        return cells / sums, cells.astype(np.int64)
    if not is_rates:
        raise _not_rates(name, table, unit)
    return cells / sums, cells / sums * (0 if sizes is None else _stage_sizes(sizes, table.stages))


def _require_subjects(name: str, table: LabelledMatrix) -> None:
    cells = table.values
    if (cells < 0).any():
        result, stage = np.argwhere(cells < 0)[0]
        raise InputError(
            f"The table {name!r} holds {cells[result, stage]:g} for result {table.results[result]} in stage "
            f"{table.stages[stage]}; counts and rates cannot be negative."
        )
    if not (held := cells.any(axis=0)).all():
        raise InputError(
            f"The table {name!r} has no subjects in stage {table.stages[held.argmin()]}. Remove that column."
        )


def _not_rates(name: str, table: LabelledMatrix, unit: int) -> InputError:
    cells, sums = table.values, table.values.sum(axis=0)
    if np.allclose(cells.sum(axis=1) / unit, 1, rtol=0, atol=SUM_TOLERANCE):
        return InputError(
            f"The rows of the table {name!r} sum to {unit} and its columns do not, so it looks transposed. "
            "Put test results in rows and true stages in columns."
        )
    fractional = (cells != cells.round()).any(axis=0) if unit == 100 else True
    stage = int(np.argmax(np.abs(sums - unit) * fractional))
    return InputError(
        f"In the table {name!r}, the column of stage {table.stages[stage]} sums to {sums[stage]:g}. Give whole "
        "counts, or rates that sum to 1 or to 100 in each column."
    )


def _stage_sizes(sizes: Sequence[int], stages: Sequence[str]) -> Floats:
    subjects = numbers("sizes", in_stage_order("sizes", sizes, stages))
    if len(subjects) != len(stages) or not np.isfinite(subjects).all() or (subjects < 1).any():
        raise InputError(f"sizes needs a number of subjects for each of {', '.join(stages)}; got {sizes!r}.")
    return subjects
