"""Labelled tables of counts, rates, strata, utilities or losses."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.axes import axis_key, is_known, role_of_name, split_corner
from nbsym.data.checks import refuse_reading
from nbsym.data.frames import as_pandas, is_frame
from nbsym.data.grids import Row
from nbsym.data.layout import LAYOUT, Layout, labels_first, read_layout
from nbsym.data.numbers import BadCell, as_numbers
from nbsym.data.orientation import Axis, LabelledMatrix, are_stage_numbers, oriented
from nbsym.data.spelling import folded, is_numeric, label_text, quoted, quoted_list, shown
from nbsym.errors import InputError
from nbsym.kernels.checks import SUM_TOLERANCE

_TOTALS = {"total", "totals", "sum", "all", "overall", "grand total", "row total", "column total"}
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
    shares, and not utilities or losses. `reading` has the options of `read_layout`.
    """
    if isinstance(source, str | PathLike):
        name, table = Path(source).stem, read_layout(Path(source), **reading)
    elif is_frame(source):
        refuse_reading("a DataFrame", **reading)
        name, table = "test", _from_frame(as_pandas(source), stages)
    else:
        raise InputError(f"A labelled table must be a path or a DataFrame; got a {type(source).__name__}.")
    if not _is_stacked(table):
        return {name: _matrix(table, stages, counts)}
    return {
        marker: _matrix(
            replace(table, header=table.header[1:], body=rows, where=f"{quoted(marker)} in {table.where}"),
            stages,
            counts,
        )
        for marker, rows in _by_marker(table).items()
    }


def _from_frame(frame: Any, stages: Sequence[str] | None) -> Layout:
    names, index = [shown(name) for name in frame.columns], frame.index
    if stages is not None and len(names) == len(stages) and type(frame.columns).__name__ == "RangeIndex":
        names = list(stages)  # made from a bare array
    cells = frame.to_numpy(dtype=object).tolist()
    unlabelled = type(index).__name__ == "RangeIndex" and index.name is None and index.step == 1
    if unlabelled and cells and names:
        order = labels_first(names, cells)
        names, cells = [names[at] for at in order], [[row[at] for at in order] for row in cells]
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


def _matrix(table: Layout, stages: Sequence[str] | None, counts: bool) -> LabelledMatrix:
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
        at = _total_named(values, down, where)
        if at is None and counts:
            at = _margin(values, down, across, stages or ())
        if at is not None:
            notes.append(
                f"The {axis} {quoted(down[at])} of {where} sums the others, so it is left out as a total."
            )
            values, down = np.delete(values, at, axis=0), down[:at] + down[at + 1 :]
        values, down, across = values.T, across, down
    if min(len(down), len(across)) < 2:
        raise InputError(f"{where} needs at least two rows and two columns of numbers. {LAYOUT}")
    of_rows, of_columns = split_corner(corner)
    rows, columns = Axis(of_rows, down), Axis(of_columns or table.spanner, across)
    matrix = oriented(values, rows, columns, stages, where, rows_by_default=table.is_frame, counts=counts)
    return replace(matrix, notes=tuple(notes))


def _in_percent(table: Layout) -> bool:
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


def _values(table: Layout, down: list[str], across: list[str], counts: bool) -> NDArray[np.float64]:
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
