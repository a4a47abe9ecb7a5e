"""Labelled tables of counts, rates, strata, utilities or losses."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.axes import axis_key, role_of_name, split_corner
from nbsym.data.frames import is_frame
from nbsym.data.grids import Row
from nbsym.data.layout import LAYOUT, Layout, read_layout
from nbsym.data.numbers import BadCell, as_numbers
from nbsym.data.orientation import Axis, LabelledMatrix, are_stage_numbers, oriented
from nbsym.data.spelling import folded, is_numeric, label_text, listed, quoted, shown
from nbsym.data.workbooks import SheetName, refuse_sheet
from nbsym.errors import InputError
from nbsym.kernels.checks import ROUNDING

_TOTALS = {"total", "totals", "sum", "all", "overall", "grand total", "row total", "column total"}


def read_matrix(
    source: Any, *, stages: Sequence[str] | None = None, sheet: SheetName = None
) -> LabelledMatrix:
    """One table from a path or a DataFrame, with a column for each of `stages` in that order if given."""
    matrices = read_matrices(source, stages=stages, sheet=sheet)
    if len(matrices) > 1:
        raise InputError(f"One table is needed, but there is one for each of {listed(matrices)}; keep one.")
    return next(iter(matrices.values()))


def read_matrices(
    source: Any, *, stages: Sequence[str] | None = None, sheet: SheetName = None
) -> dict[str, LabelledMatrix]:
    """Each marker's table, where a leading column names the marker; a lone table is named after its file."""
    if isinstance(source, str | PathLike):
        name, table = Path(source).stem, read_layout(Path(source), sheet)
    elif is_frame(source):
        refuse_sheet(sheet, "a DataFrame")
        name, table = "test", _from_frame(source, stages)
    else:
        raise InputError(f"A labelled table must be a path or a DataFrame; got a {type(source).__name__}.")
    if not _is_stacked(table):
        return {name: _matrix(table, table.header, table.body, stages, table.where)}
    matrices: dict[str, LabelledMatrix] = {}
    for marker, rows in _by_marker(table).items():
        matrices[marker] = _matrix(
            table, table.header[1:], rows, stages, f"{quoted(marker)} in {table.where}"
        )
    return matrices


def _from_frame(frame: Any, stages: Sequence[str] | None) -> Layout:
    names, index = [shown(name) for name in frame.columns], frame.index
    if stages is not None and len(names) == len(stages) and type(frame.columns).__name__ == "RangeIndex":
        names = list(stages)  # made from a bare array
    cells = frame.to_numpy(dtype=object).tolist()
    unlabelled = type(index).__name__ == "RangeIndex" and index.name is None and index.step == 1
    if not (unlabelled and cells and names and _labels_rows(names, [row[0] for row in cells])):
        names = [*map(shown, index.names), *names]
        cells = [[*(at if index.nlevels > 1 else [at]), *row] for at, row in zip(index, cells, strict=True)]
        if unlabelled:  # so that positions are not matched with stages that happen to be numbers
            cells = [[f"row {row[0]}", *row[1:]] for row in cells]
    body = [Row(at, row) for at, row in enumerate(cells)]
    return Layout(names, body, "the table", spanner=shown(frame.columns.name), is_frame=True)


def _labels_rows(names: list[str], first_column: list[Any]) -> bool:
    """Whether a frame's first column holds the rows' labels, as it does straight from `read_csv`."""
    role = role_of_name(split_corner(names[0])[0])
    named_as_axis = role is not None and role != role_of_name(names[-1]) and "free" not in folded(names[0])
    return named_as_axis or names[0].startswith("Unnamed: ") or not any(map(is_numeric, first_column))


def _is_stacked(table: Layout) -> bool:
    if len(table.header) < 4 or not table.body:
        return False
    markers = [folded(row.cells[0]) for row in table.body]
    repeats = len(set(markers)) < len(markers) or "" in markers
    named = folded(table.header[0]) in ("marker", "biomarker")
    roles = [role_of_name(split_corner(name)[0]) for name in table.header[1:3]]
    return repeats and (named or roles[0] not in (None, roles[1]))


def _by_marker(table: Layout) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    spelling: dict[str, str] = {}
    marker = ""
    for row in table.body:
        marker = shown(row.cells[0]) or marker  # a merged cell names its marker once
        if not marker:
            raise InputError(
                f"{table.unit.capitalize()} {row.number} of {table.where} names no marker; add it."
            )
        groups.setdefault(spelling.setdefault(folded(marker), marker), []).append(
            Row(row.number, row.cells[1:])
        )
    return groups


def _matrix(
    table: Layout, header: list[str], body: list[Row], stages: Sequence[str] | None, where: str
) -> LabelledMatrix:
    corner, *across = map(label_text, header)
    down = [label_text(row.cells[0]) for row in body]
    if not table.is_frame:
        _check_header(corner, across, stages, where)
    for labels, axis in ((down, "rows"), (across, "columns")):
        _check_labels(labels, axis, where)
    values = _values(body, down, across, table, where)
    values, down = _without_total(values, down, where)
    turned, across = _without_total(values.T, across, where)
    if min(len(down), len(across)) < 2:
        raise InputError(f"{where} needs at least two rows and two columns of numbers. {LAYOUT}")
    of_rows, of_columns = split_corner(corner)
    rows, columns = Axis(of_rows, down), Axis(of_columns or table.spanner, across)
    return oriented(turned.T, rows, columns, stages, where, rows_by_default=table.is_frame)


def _check_header(corner: str, across: list[str], stages: Sequence[str] | None, where: str) -> None:
    """Refuse a table that lacks a row or a column of labels, whose numbers would be taken for labels."""
    known, keys = {axis_key(stage) for stage in stages or ()}, [axis_key(label) for label in across]
    if isinstance(axis_key(corner), float) or {axis_key(corner), *keys} == known:
        raise InputError(f"{where} lacks labels on one side, so it could be read transposed. {LAYOUT}")
    counts = all(map(is_numeric, across)) and set(keys) != known and not are_stage_numbers(keys)
    if corner and counts and "stage" not in folded(corner).split():
        raise InputError(f"{where} begins with the numbers {listed(across, 6)} and not with labels. {LAYOUT}")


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


def _values(
    body: list[Row], down: list[str], across: list[str], table: Layout, where: str
) -> NDArray[np.float64]:
    cells = [cell for row in body for cell in row.cells[1:]]

    def place(at: int) -> str:
        return f"{table.unit} {body[at // len(across)].number}, column {quoted(across[at % len(across)])}"

    try:
        values = as_numbers(cells, where, place=place, mark=table.mark)
    except BadCell as error:
        raise InputError(f"{where} {error.problem} {error.fix or LAYOUT}") from None
    if not np.isfinite(values).all():
        at = int(np.argmin(np.isfinite(values)))
        raise InputError(f"{where} has no finite number at {place(at)}; fill every cell, with 0 for none.")
    return values.reshape(len(down), len(across))


def _without_total(
    values: NDArray[np.float64], labels: list[str], where: str
) -> tuple[NDArray[np.float64], list[str]]:
    for at, label in enumerate(labels):
        if folded(label) in _TOTALS:
            rest = np.delete(values, at, axis=0)
            whole = (values == values.round()).all()
            if np.allclose(rest.sum(axis=0), values[at], rtol=0 if whole else ROUNDING, atol=1e-9):
                return rest, labels[:at] + labels[at + 1 :]
            if folded(label) != "all":  # which can also be a stage or an action
                raise InputError(
                    f"{quoted(label)} in {where} is {listed(map(shown, values[at]))}, but the cells sum to "
                    f"{listed(map(shown, rest.sum(axis=0).round(9)))}. Correct the cells, or remove the total."
                )
    return values, labels
