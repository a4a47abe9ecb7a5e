"""Finding the header of a table of subjects, and the separator with which it shows."""

from collections.abc import Sequence
from typing import NamedTuple

from nbsym.data.dataset import unknown_column
from nbsym.data.readers.delimited import LEADING_CHARACTERS, SEPARATORS, leading_grid, text_grid
from nbsym.data.readers.grid import LEADING_CELLS, CellGrid, GridLine
from nbsym.data.spelling import is_numeric, name_key, quoted, shown
from nbsym.errors import InputError, suggestion

HEADER_WITHIN = 200  # lines
_TELLING = 20  # lines that show whether a separator fits


class Header(NamedTuple):
    line: GridLine
    held: int  # how many of the wanted columns it holds


def find_header(grid: CellGrid, columns: Sequence[str]) -> Header | None:
    """The first line that holds columns[0], unless it is a title and a fuller line below it does too."""
    first, wanted = name_key(columns[0]), set(map(name_key, columns))
    best, searched = None, 0
    for line in grid[:HEADER_WITHIN]:
        if best and best.held == len(wanted) and any(map(is_numeric, line.cells)):
            break
        keys = set(map(name_key, line.cells))
        held = len(keys & wanted)
        if first in keys and (best is None or (held, line.width) > (best.held, best.line.width)):
            best = Header(line, held)
        if (searched := searched + len(line.cells)) > 10 * LEADING_CELLS:  # lines this wide are not titles
            break
    return best


def no_header(column: str, grid: CellGrid) -> InputError:
    """The refusal when no line holds `column`, with the names in the line that looks most like a header."""
    candidates = [[shown(cell) for cell in line.cells] for line in grid[:_TELLING].filled()]
    if not candidates:
        return InputError(f"{grid.where} is empty.")
    fullest = max(sum(map(bool, cells)) for cells in candidates)
    names = next(cells for cells in candidates if 3 * sum(map(bool, cells)) >= 2 * fullest)
    if fullest == 1 and not suggestion(column, names):
        return InputError(
            f"There is no column {quoted(column)} in {grid.where}, which begins {quoted(''.join(names))}. "
            "Separate the columns with commas, semicolons, tabs or spaces."
        )
    if 2 * sum(map(is_numeric, names)) >= fullest:
        return InputError(
            f"There is no column {quoted(column)} in {grid.where}, which seems to have no header. "
            "Name its columns with --column-names, or add a first row that does."
        )
    return unknown_column(column, names, grid.where)


def separator_and_header(
    text: str, columns: Sequence[str], where: str, names: Sequence[str] | None
) -> tuple[str, GridLine]:
    """The separator that isolates the wanted `columns`, and the line in which it does; or else that fits `names`."""
    grids = [leading_grid(text, separator, where) for separator in _separators(text)]
    if names is not None:
        return _fitting(grids, names), GridLine(0, names)
    found: list[tuple[str, Header]] = []
    for grid in grids:
        if grid.separator == " " and (found or _usual_count(grids[0]) > _usual_count(grid)):
            break
        if header := find_header(grid, columns):
            found.append((grid.separator, header))
            if header.held == len(set(map(name_key, columns))) and header.line.width > 1:
                break
    if found:
        separator, header = max(found, key=lambda pair: (pair[1].held, pair[1].line.width > 1))
        return separator, header.line
    best = max(grids, key=_usual_count)
    raise no_header(columns[0], best or text_grid(text, best.separator, where))  # which says why it is empty


def _separators(text: str) -> list[str]:
    """The commonest first, since a wrong one is slow on long lines; spaces last, since names hold them too."""
    counts = {separator: text.count(separator, 0, LEADING_CHARACTERS) for separator in SEPARATORS}
    found = sorted(filter(counts.get, counts), key=lambda separator: -counts[separator])
    return [*(found or [","]), " "]


def _usual_count(grid: CellGrid) -> int:
    """The number of fields that most of the first lines have."""
    counts = sorted(grid[:_TELLING].filled().counts.tolist())
    return counts[len(counts) // 2] if counts else 0


def _fitting(grids: Sequence[CellGrid], names: Sequence[str]) -> str:
    for grid in grids:
        if _usual_count(grid) == len(names):
            return grid.separator
    raise InputError(
        f"--column-names gives {len(names)} names, but the lines of {grids[0].where} have "
        f"{max(map(_usual_count, grids))} fields. Name every column, in order."
    )
