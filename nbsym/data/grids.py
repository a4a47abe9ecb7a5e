"""Rows of cells, as a CSV file or a worksheet holds them, and the table of subjects among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from nbsym.data.sheet import Source, unknown_column
from nbsym.data.spelling import DecimalMark, is_numeric, name_key, quoted, shown, usual_mark
from nbsym.errors import InputError, suggestion

HEADER_WITHIN = 200  # rows
_SAMPLE = 20_000  # cells that decide a file's decimal mark


class Row(NamedTuple):
    number: int  # from 1, as an editor or a spreadsheet shows it
    cells: Sequence[Any]

    @property
    def blank(self) -> bool:
        return not any(map(shown, self.cells))

    @property
    def width(self) -> int:
        """The number of cells up to the last one that is filled."""
        return next((at + 1 for at in reversed(range(len(self.cells))) if shown(self.cells[at])), 0)


@dataclass(frozen=True)
class Header:
    position: int
    held: int  # how many of the wanted columns it holds


def find_header(rows: Iterable[Row], columns: Sequence[str]) -> Header | None:
    """The first row that holds columns[0], unless it is a title and a later one holds more of `columns`."""
    first, wanted = name_key(columns[0]), set(map(name_key, columns))
    best, searched = None, 0
    for position, row in zip(range(HEADER_WITHIN), rows, strict=False):
        keys = set(map(name_key, row.cells))
        if first in keys and (best is None or len(keys & wanted) > best.held):
            best = Header(position, len(keys & wanted))
            if best.held == len(wanted):
                break
        if (searched := searched + len(row.cells)) > 10 * _SAMPLE:  # rows this wide are not titles
            break
    return best


def no_header(column: str, rows: Iterable[Row], where: str) -> InputError:
    """The refusal when no row holds `column`, with the names in the row that looks most like a header."""
    candidates = [[shown(cell) for cell in row.cells] for row in rows if not row.blank]
    if not candidates:
        return InputError(f"{where} is empty.")
    fullest = max(sum(map(bool, cells)) for cells in candidates)
    names = next(cells for cells in candidates if 4 * sum(map(bool, cells)) >= 3 * fullest)
    if fullest == 1 and not suggestion(column, names):
        return InputError(
            f"There is no column {quoted(column)} in {where}, which begins {quoted(''.join(names))}. "
            "Separate the columns with commas, semicolons or tabs."
        )
    if 2 * sum(map(is_numeric, names)) >= fullest:
        return InputError(
            f"There is no column {quoted(column)} in {where}, which seems to have no header. "
            "Add a first row that names the columns."
        )
    return unknown_column(column, names, where)


def mark_of(rows: Iterable[Row], separator: str) -> DecimalMark | None:
    cells = chain.from_iterable(row.cells for row in rows)
    return usual_mark(islice(cells, _SAMPLE), separator)


def grid_source(header: Row, below: list[Row], where: str, separator: str = "") -> Source:
    """The subjects in the rows under a header. A worksheet has no `separator`."""
    names = [shown(cell) for cell in header.cells]
    body = [row for row in _without_footnotes(below, header.width) if not row.blank]
    named = header.width
    # A separator may close every line; one line with more than the rest has been shifted.
    longest = max(len(names), min((len(row.cells) for row in body), default=0))
    for row in body:
        if not named <= len(row.cells) <= longest or (longest > len(names) and row.width > len(names)):
            raise InputError(_ragged(row, header, where))
    return Source(
        names[:named],
        len(body),
        lambda positions: [
            np.fromiter((row.cells[at] for row in body), object, len(body)) for at in positions
        ],
        lambda position: f"{'line' if separator else 'row'} {body[position].number}",
        mark_of(body, separator),
    )


def _ragged(row: Row, header: Row, where: str) -> str:
    if len(row.cells) > len(header.cells):
        fix = "Put quotes around any value that holds the separator, and give every column a name."
    else:
        fix = "Give every line a field for each column, empty if the value is missing."
    return (
        f"Line {row.number} of {where} has {len(row.cells)} field{'s' if len(row.cells) > 1 else ''}, but the header "
        f"on line {header.number} has {len(header.cells)}. {fix}"
    )


def is_note(row: Row) -> bool:
    """Whether the row is a few words in the first cell, like "Source: registry", and nothing else."""
    if row.width != 1:
        return False
    text = shown(row.cells[0])
    return text.startswith("#") or (" " in text and not is_numeric(text))


def _without_footnotes(rows: list[Row], width: int) -> list[Row]:
    """Drop closing notes that stand apart from the table. A stage with missing markers is not a note."""
    end = len(rows)
    while end and (rows[end - 1].blank or is_note(rows[end - 1])):
        end -= 1
    if width < 2 or end == len(rows):
        return rows
    values = {name_key(row.cells[0]) for row in rows[:end] if row.cells}
    kept, apart = rows[:end], False
    for row in rows[end:]:
        apart = apart or row.blank or len(row.cells) < width
        if not row.blank and (not apart or name_key(row.cells[0]) in values):
            kept.append(row)
    return kept
