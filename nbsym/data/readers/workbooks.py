"""Excel and OpenDocument workbooks."""

import io
import warnings
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbsym.data.decoding import MAX_FILE_BYTES
from nbsym.data.readers.grid import CellGrid, GridLine
from nbsym.data.readers.header import Header, find_header, no_header
from nbsym.data.spelling import name_key, quoted, quoted_list
from nbsym.errors import InputError, suggestion

_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

SheetName = str | int | None


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def worksheets(content: bytes, sheet: SheetName, where: str) -> dict[str, CellGrid]:
    """The sheet that is named, or else every sheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            if unpacked > MAX_FILE_BYTES:
                raise InputError(
                    f"{where} unpacks to over {MAX_FILE_BYTES >> 30} GiB; save the sheet as CSV."
                )
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names if sheet is None else [_named(sheet, book.sheet_names, where)]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*load_merged_cells")  # older versions lack the argument
            rows = {name: _rows(book.get_sheet_by_name(name)) for name in names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{where} cannot be read as a workbook ({error}). Save it again as .xlsx or .csv, with no password."
        ) from None
    sheets = {name: CellGrid.of(rows[name], _title(name, where)) for name in names if rows[name]}
    if not sheets:
        raise InputError(f"{where if sheet is None else _title(names[0], where)} is empty.")
    return sheets


def _rows(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down a column fills its rows."""
    from python_calamine import CalamineError

    rows = sheet.to_python(skip_empty_area=False)
    with suppress(CalamineError):  # the library reads no merges from OpenDocument
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    return rows


def several_sheets(names: Sequence[str], holding: str, where: str) -> InputError:
    return InputError(
        f"The sheets {quoted_list(names)} of {where} each hold {holding}; choose one with --sheet."
    )


def sheet_and_header(
    sheets: Mapping[str, CellGrid], columns: Sequence[str], where: str, names: Sequence[str] | None
) -> tuple[CellGrid, GridLine]:
    """The sheet that holds most of `columns` and the row that names them; or else the one that fits `names`."""
    if names is None:
        headers = {name: header for name, grid in sheets.items() if (header := find_header(grid, columns))}
    else:
        headers = {
            name: Header(GridLine(0, names), 0)
            for name, grid in sheets.items()
            if grid.counts[0] == len(names)
        }
        if not headers:
            raise InputError(
                f"--column-names gives {len(names)} names; give one for each column of {where}, from A."
            )
    if not headers:
        others = f" No other sheet has it: {quoted_list(sheets)} were searched." if len(sheets) > 1 else ""
        raise InputError(f"{no_header(columns[0], max(sheets.values(), key=len))}{others}")
    most = max(header.held for header in headers.values())
    name, *rivals = (name for name, header in headers.items() if header.held == most)
    if rivals:
        raise several_sheets([name, *rivals], f"the column {quoted(columns[0])}", where)
    return _without_repeats(sheets[name], headers[name].line), headers[name].line


def _without_repeats(grid: CellGrid, header: GridLine) -> CellGrid:
    """A long sheet may repeat its header on each page."""
    last = header.width - 1
    repeats = grid.columns([last])[0] == header.cells[last]
    repeats[repeats] = [line.cells == header.cells for line in grid[repeats]]
    return grid[~repeats]


def _title(name: str, where: str) -> str:
    return f"sheet {quoted(name)} of {where}"


def _named(sheet: str | int, names: list[str], where: str) -> str:
    text = str(sheet)
    if text in names:
        return text
    for number, name in enumerate(names, 1):
        if name_key(text) in (name_key(name), str(number)):
            return name
    raise InputError(
        f"There is no sheet {quoted(text)} in {where}.{suggestion(text, names)} "
        f"The sheets, numbered from 1, are {quoted_list(names)}."
    )
