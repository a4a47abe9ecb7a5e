"""The lines under a header as subjects: without empty lines and closing notes, and each fitting the header."""

from functools import partial
from itertools import takewhile

import numpy as np

from nbsym.data.arrays import Flags, Integers
from nbsym.data.dataset import Dataset
from nbsym.data.lookalikes import SUMMARY_COLUMNS, SUMMARY_ROWS, summary_among
from nbsym.data.readers.grid import LEADING_LINES, CellGrid, GridLine
from nbsym.data.spelling import is_numeric, name_key, shown
from nbsym.errors import InputError


def dataset_under(header: GridLine, grid: CellGrid, stage: str) -> Dataset:
    below = grid[np.searchsorted(grid.numbers, header.number, "right") :]
    is_subject = below.widths > 0
    is_subject[_footnotes(below, header.width)] = False
    body = below if is_subject.all() else below[is_subject]
    names = [*body.heading_of_row_names(header), *map(shown, header.cells)]
    _require_fit(body, header, len(names), _hold_line_breaks(below)[is_subject])
    place = partial(_place, body.unit, body.numbers)
    dataset = Dataset(names, len(body), body.columns, place, body.decimals(), separator=body.separator)
    if (row := _summary_row(dataset, stage, is_subject)) is not None:
        raise InputError(
            f"{place(row).capitalize()} of {grid.where} looks like a summary of the rows above it, not like a "
            "subject. Remove it or, if it is a subject, move it among the others."
        )
    return dataset


def _place(unit: str, numbers: Integers, row: int) -> str:
    return f"{unit} {numbers[row]}"


def _is_note(line: GridLine) -> bool:
    """Whether it is a few words in the first cell, like "Source: registry", and nothing else."""
    text = shown(line.cells[0])
    return line.width == 1 and (text.startswith("#") or (" " in text and not is_numeric(text)))


def _footnotes(grid: CellGrid, width: int) -> list[int]:
    """The closing notes that stand apart from the table. A stage with missing markers is not a note."""
    filled = np.flatnonzero(grid.widths)
    notes = list(takewhile(lambda at: _is_note(grid.line(at)), filled[::-1])) if width > 1 else []
    if not notes:
        return []
    end = filled[-len(notes) - 1] + 1 if len(notes) < len(filled) else 0
    values = set(map(name_key, grid[max(end - LEADING_LINES, 0) : end].columns([0])[0]))
    apart = np.logical_or.accumulate((grid.widths[end:] == 0) | (grid.counts[end:] < width))
    return [at for at in notes if apart[at - end] and name_key(grid.line(at).cells[0]) not in values]


def _hold_line_breaks(grid: CellGrid) -> Flags:
    """The lines that may; nothing shows it for the last."""
    return np.diff(grid.numbers, append=grid.numbers[-1:]) != 1


def _require_fit(body: CellGrid, header: GridLine, columns: int, broken: Flags) -> None:
    """Refuse the first line that has too few or too many fields, or that swallows others."""
    if not body:
        return
    named = header.width + columns - len(header.cells)
    misfits = (body.counts < named) | (body.widths > columns)
    if body.separator != " ":  # a separator may close every line; one line with more has been shifted
        misfits |= body.counts > max(len(header.cells), body.counts[:LEADING_LINES].min())
    first = int(misfits.argmax()) if misfits.any() else len(body)
    if body.separator.strip(" "):
        _require_no_run_on(body[np.flatnonzero(broken[: first + 1])], max(named - 1, 2))
    if first < len(body):
        count = body.counts[first]
        fix = "Give every line a field for each column, empty if the value is missing."
        if count > columns:
            fix = "Put quotes around any value that holds the separator, and give every column a name."
        above = f"the header on line {header.number}" if header.number else "--column-names"
        raise InputError(
            f"Line {body.numbers[first]} of {body.where} has {count} field{'s' if count > 1 else ''}, but "
            f"{above} has {len(header.cells)}. {fix}"
        )


def _require_no_run_on(grid: CellGrid, separators: int) -> None:
    """Two stray quotes join the lines between them into one field, which would drop those subjects."""
    for number, cell in zip(np.repeat(grid.numbers, grid.counts), grid.cells(), strict=True):
        if "\n" in cell and cell.count(grid.separator) >= separators:
            raise InputError(
                f"Line {number} of {grid.where} opens a quote that runs on over the next subjects. "
                "Close or remove the quote."
            )


def _summary_row(dataset: Dataset, stage: str, is_subject: Flags) -> int | None:
    positions = [at for at, name in enumerate(dataset.names) if name_key(name) == name_key(stage)]
    if not positions or not dataset:
        return None
    upwards = is_subject[::-1]
    apart = len(list(takewhile(bool, upwards[upwards.argmax() :][: SUMMARY_ROWS + 1])))
    stages, *columns = dataset.fetch([positions[0], *range(min(len(dataset.names), SUMMARY_COLUMNS))])
    return summary_among(columns, stages, apart, dataset.decimals)
