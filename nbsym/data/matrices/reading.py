"""From a file or a frame to each labelled matrix in it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.axes import axis_key
from nbsym.data.checks import refuse_reading
from nbsym.data.matrices.layout import LAYOUT, WrittenTable, by_marker, table_in_file, table_in_frame
from nbsym.data.matrices.margins import total_row
from nbsym.data.matrices.orientation import LabelledAxis, LabelledMatrix, are_stage_numbers, oriented
from nbsym.data.matrices.vocabulary import split_corner
from nbsym.data.numbers import BadCell, as_numbers
from nbsym.data.readers.frames import as_pandas, is_frame
from nbsym.data.spelling import folded, is_numeric, label_text, quoted, quoted_list, shown
from nbsym.errors import InputError

_PERCENT = re.compile(r"[ ,_]*[(\[]?(in )?(%|(?<![a-z])(per ?cent(age)?|pct))[)\]]?$|^% ?", re.IGNORECASE)


def read_matrix(source: Any, **options: Any) -> LabelledMatrix:
    """One table from a path or a DataFrame, read with the options of `read_matrices`."""
    matrices = read_matrices(source, **options)
    if len(matrices) > 1:
        raise InputError(
            f"One table is needed, but there is one for each of {quoted_list(matrices)}; keep one."
        )
    return next(iter(matrices.values()))


def read_matrices(
    source: Any, *, stages: Sequence[str] | None = None, counts: bool = True, **reading: Any
) -> dict[str, LabelledMatrix]:
    """Each marker's table, where a leading column names the marker; a lone table is named after its file.

    Its columns are `stages`, in that order, if they are given. `counts` says that the cells are subjects or their
    shares, and not utilities or losses. `reading` has the options of `table_in_file`.
    """
    if isinstance(source, str | PathLike):
        name, table = Path(source).stem, table_in_file(Path(source), **reading)
    elif is_frame(source):
        refuse_reading("a DataFrame", **reading)
        name, table = "test", table_in_frame(as_pandas(source), stages)
    else:
        raise InputError(f"A labelled table must be a path or a DataFrame; got a {type(source).__name__}.")
    return {
        marker: _matrix(one, stages, counts) for marker, one in (by_marker(table) or {name: table}).items()
    }


def _matrix(table: WrittenTable, stages: Sequence[str] | None, counts: bool) -> LabelledMatrix:
    where = table.where
    corner, *across = (label_text(_PERCENT.sub("", name)) for name in table.header)
    down = [label_text(row.cells[0]) for row in table.body]
    if not table.is_frame:
        _check_header(corner, across, stages, where)
    in_percent = counts and _in_percent(table)
    for labels, axis in ((down, "rows"), (across, "columns")):
        _check_labels(labels, axis, where)
    values = _values(table, down, across, counts)
    if in_percent and not any("%" in shown(cell) for row in table.body for cell in row.cells[1:]):
        values = values / 100
    notes = []
    for axis in ("row", "column"):
        at = total_row(values, down, across, stages or (), where, counts=counts)
        if at is not None:
            notes.append(
                f"The {axis} {quoted(down[at])} of {where} sums the others, so it is left out as a total."
            )
            values, down = np.delete(values, at, axis=0), down[:at] + down[at + 1 :]
        values, down, across = values.T, across, down
    if min(len(down), len(across)) < 2:
        raise InputError(f"{where} needs at least two rows and two columns of numbers. {LAYOUT}")
    of_rows, of_columns = split_corner(corner)
    rows, columns = LabelledAxis(of_rows, down), LabelledAxis(of_columns or table.spanner, across)
    matrix = oriented(values, rows, columns, stages, where, rows_by_default=table.is_frame, counts=counts)
    return replace(matrix, notes=tuple(notes))


def _in_percent(table: WrittenTable) -> bool:
    """Whether the headings say that the cells are percentages."""
    signed = [_PERCENT.search(name) is not None for name in table.header[1:]]
    if any(signed) and not all(signed):
        raise InputError(
            f"Only some columns of {table.where} are percentages ({quoted_list(table.header[1:], 6)}). Keep the counts "
            "alone, or give every column a percent sign."
        )
    return all(signed) or "%" in table.spanner


def _check_header(corner: str, across: list[str], stages: Sequence[str] | None, where: str) -> None:
    """Refuse a table that lacks a row or a column of labels, whose numbers would be taken for labels."""
    known, keys = {axis_key(stage) for stage in stages or ()}, [axis_key(label) for label in across]
    if isinstance(axis_key(corner), float) or {axis_key(corner), *keys} == known:
        raise InputError(f"{where} lacks labels on one side, so it could be read transposed. {LAYOUT}")
    counts = all(map(is_numeric, across)) and set(keys) != known and not are_stage_numbers(keys)
    if corner and counts and "stage" not in folded(corner).split():
        raise InputError(
            f"{where} begins with the numbers {quoted_list(across, 6)} and not with labels. {LAYOUT}"
        )


def _check_labels(labels: list[str], axis: str, where: str) -> None:
    if "" in labels:
        raise InputError(f"One of the {axis} of {where} has no label. {LAYOUT}")
    seen = set()
    for label in labels:
        if axis_key(label) in seen:
            raise InputError(
                f"Two {axis} of {where} are labelled {quoted(label)}; each label stands once. {LAYOUT}"
            )
        seen.add(axis_key(label))


def _values(table: WrittenTable, down: list[str], across: list[str], counts: bool) -> NDArray[np.float64]:
    body, where = table.body, table.where
    cells = [cell for row in body for cell in row.cells[1:]]

    def place(at: int) -> str:
        return f"{table.unit} {body[at // len(across)].number}, column {quoted(across[at % len(across)])}"

    try:
        values = as_numbers(cells, where, place=place, decimals=table.decimals)
    except BadCell as error:
        fix = error.fix
        if "--decimal" in fix and not counts:  # that option belongs to the data, not to their utilities
            fix = "Write the numbers with no thousands separators."
        raise InputError(f"{where} {error.problem} {fix or LAYOUT}") from None
    if not np.isfinite(values).all():
        at = int(np.argmin(np.isfinite(values)))
        raise InputError(f"{where} has no finite number at {place(at)}; fill every cell, with 0 for none.")
    return values.reshape(len(down), len(across))
