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
    cells = table.values
    if (cells < 0).any():
        result, stage = np.argwhere(cells < 0)[0]
        raise InputError(
            f"The table {name!r} holds {cells[result, stage]:g} for result {table.results[result]} in stage "
            f"{table.stages[stage]}; counts and rates cannot be negative."
        )
    sums = cells.sum(axis=0)
    if (sums == 0).any():
        stage = np.argmax(sums == 0)
        raise InputError(
            f"The table {name!r} has no subjects in stage {table.stages[stage]}. Remove that column."
        )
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
        if np.allclose(cells.sum(axis=1) / unit, 1, rtol=0, atol=SUM_TOLERANCE):
            raise InputError(
                f"The rows of the table {name!r} sum to {unit} and its columns do not, so it looks transposed. "
                "Put test results in rows and true stages in columns."
            )
        fractional = (cells != cells.round()).any(axis=0) if unit == 100 else True
        stage = int(np.argmax(np.abs(sums - unit) * fractional))
        raise InputError(
            f"In the table {name!r}, the column of stage {table.stages[stage]} sums to {sums[stage]:g}. Give whole "
            "counts, or rates that sum to 1 or to 100 in each column."
        )
    subjects = (
        np.zeros(len(sums))
        if sizes is None
        else numbers("sizes", in_stage_order("sizes", sizes, table.stages))
    )
    if sizes is not None and (
        len(subjects) != len(sums) or not np.isfinite(subjects).all() or (subjects < 1).any()
    ):
        raise InputError(
            f"sizes needs a number of subjects for each of {', '.join(table.stages)}; got {sizes!r}."
        )
    return cells / sums, cells / sums * subjects
