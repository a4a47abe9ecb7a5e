"""Finding a small labelled table in a frame, or among the titles, notes and empty cells of a file."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nbsym.data.checks import refuse_reading
from nbsym.data.decoding import decode, read_bytes
from nbsym.data.matrices.vocabulary import role_of_name, split_corner
from nbsym.data.readers.delimited import SEPARATORS, leading_grid, text_grid
from nbsym.data.readers.grid import CellGrid, GridLine
from nbsym.data.readers.workbooks import SheetName, is_workbook, several_sheets, worksheets
from nbsym.data.spelling import (
    MISSING,
    Decimals,
    folded,
    is_numeric,
    label_key,
    quoted,
    shown,
    stated_decimals,
    usual_mark,
)
from nbsym.errors import InputError

MAX_MATRIX_BYTES = 1024**2
LAYOUT = "Put the stages' labels in the first row, and a label for each result in the first column."
_REMARKS = {"note", "remark", "comment", "description", "source"}


@dataclass(frozen=True)
class WrittenTable:
    header: list[str]
    body: list[GridLine]
    where: str
    unit: str = "row"
    spanner: str = ""  # the name of the columns' axis
    decimals: Decimals = field(default_factory=Decimals)
    is_frame: bool = False


def table_in_file(
    path: Path, sheet: SheetName = None, decimal: str | None = None, encoding: str | None = None
) -> WrittenTable:
    content, where = read_bytes(path, max_bytes=MAX_MATRIX_BYTES), str(path)
    if is_workbook(path):
        refuse_reading(path, encoding=encoding)
        grid = _sheet_with_numbers(worksheets(content, sheet, where), where)
    else:
        refuse_reading(path, sheet=sheet)
        grid = _split_into_numbers(decode(content, path, encoding), where)
    table = _found_in(grid.filled(), where)
    return table if decimal is None else replace(table, decimals=stated_decimals(decimal))


def _sheet_with_numbers(sheets: Mapping[str, CellGrid], where: str) -> CellGrid:
    holding = [name for name, grid in sheets.items() if _numbers_in(grid) >= 4] or list(sheets)[:1]
    if len(holding) > 1:
        raise several_sheets(holding, "numbers", where)
    return sheets[holding[0]]


def _split_into_numbers(text: str, where: str) -> CellGrid:
    """At the separator that gives the most, or else at spaces."""
    found = {mark: _numbers_in(leading_grid(text, mark, where)) for mark in SEPARATORS if mark in text}
    return text_grid(text, max(found, key=found.__getitem__) if any(found.values()) else " ", where)


def _labels_first(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[int]:
    """The columns' positions, with those that label the rows in front. Row numbers before a label are left out."""
    written = list(range(len(names)))
    numeric = [sum(is_numeric(row[at]) for row in rows) for at in written]
    role = role_of_name(split_corner(names[0])[0])
    first_names_the_rows = role is not None and role not in map(role_of_name, names[1:-1])
    if not rows or numeric[0] < len(rows) or first_names_the_rows:
        return written
    labels = [at for at in written if not numeric[at] and all(folded(row[at]) not in MISSING for row in rows)]
    named = [at for at in written if folded(names[at]) in ("result", "action")]
    if not (labels := sorted({*labels, *named})) or len(names) - len(labels) < 2:
        return written
    counting = [label_key(row[0]) for row in rows] in (list(range(len(rows))), list(range(1, len(rows) + 1)))
    numbered = counting and labels[0] == 1 and len(names) - len(labels) > 2
    return labels + [at for at in written[numbered:] if at not in labels]


def _numbers_in(rows: Iterable[GridLine]) -> int:
    return sum(is_numeric(cell) for row in rows for cell in row.cells[1:])


def _found_in(grid: CellGrid, where: str) -> WrittenTable:
    rows, unit = list(grid), grid.unit
    if rows:
        rows[0] = GridLine(rows[0].number, [*grid[1:].heading_of_row_names(rows[0]), *rows[0].cells])
    rows = _keeping(rows, sorted({at for row in rows for at, cell in enumerate(row.cells) if shown(cell)}))
    if not _numbers_in(rows):
        raise InputError(f"{where} holds no table of numbers. {LAYOUT}")
    at = _header_position(rows)
    header, body = rows[at], rows[at + 1 :]
    while body and body[-1].width == 1:
        body.pop()
    for row in body:
        if row.width > header.width:
            raise InputError(
                f"{unit.capitalize()} {row.number} of {where} has {row.width} cells, but the header on {unit} "
                f"{header.number} has {header.width}. {LAYOUT} The top left cell counts, even if it is empty."
            )
    names = [shown(cell) for cell in header.cells[: header.width]]
    kept = [at for at, name in enumerate(names) if not at or folded(name).removesuffix("s") not in _REMARKS]
    corner, spanner = _axis_names(rows[at - 1] if at else None, header)
    body = _keeping([GridLine(row.number, [*row.cells, *[""] * len(names)]) for row in body], kept)
    names = [corner, *(names[at] for at in kept[1:])]
    order = _labels_first(names, [row.cells for row in body])
    return WrittenTable(
        header=[names[at] for at in order],
        body=_keeping(body, order),
        where=where,
        unit=unit,
        spanner=spanner,
        decimals=usual_mark((cell for row in body for cell in row.cells), grid.separator),
    )


def _keeping(rows: list[GridLine], columns: list[int]) -> list[GridLine]:
    return [GridLine(row.number, [row.cells[at] for at in columns if at < len(row.cells)]) for row in rows]


def _header_position(rows: list[GridLine]) -> int:
    """The first row that is as wide as the table, and is not a title above another row of words.

    A row with a number in it is never passed over, since it could be a row of the table.
    """
    width = Counter(row.width for row in rows if _numbers_in([row])).most_common(1)[0][0]
    for at, row in enumerate(rows[:-1]):
        spans = row.width >= width - 1 and sum(bool(shown(cell)) for cell in row.cells) >= 2
        if _numbers_in([row]) >= 2 or (spans and not _is_words(rows[at + 1])):
            return at
    return 0


def _is_words(row: GridLine) -> bool:
    texts = [folded(cell) for cell in row.cells[1 : row.width]]
    worded = all(text not in MISSING and any(map(str.isalpha, text[:2])) for text in texts)
    return worded or (not shown(row.cells[0]) and all(texts))


def _axis_names(above: GridLine | None, header: GridLine) -> tuple[str, str]:
    """The names of the rows and of the columns, which a row above the labels can give."""
    corner = shown(header.cells[0])
    if above is None or len(above.cells) < header.width:
        return corner, ""
    first, *others = map(shown, above.cells)
    spanner = " ".join(dict.fromkeys(filter(None, others)))
    if not first:
        return corner, spanner
    if not corner and {role_of_name(first), role_of_name(spanner)} == {"results", "stages"}:
        return first, spanner
    return corner, ""


def table_in_frame(frame: Any, stages: Sequence[str] | None) -> WrittenTable:
    names, index = [shown(name) for name in frame.columns], frame.index
    if stages is not None and len(names) == len(stages) and type(frame.columns).__name__ == "RangeIndex":
        names = list(stages)  # made from a bare array
    cells = frame.to_numpy(dtype=object).tolist()
    unlabelled = type(index).__name__ == "RangeIndex" and index.name is None and index.step == 1
    if unlabelled and cells and names:
        order = _labels_first(names, cells)
        names, cells = [names[at] for at in order], [[row[at] for at in order] for row in cells]
    if not (unlabelled and cells and names and _labels_rows(names, [row[0] for row in cells])):
        names = [*map(shown, index.names), *names]
        cells = [[*(at if index.nlevels > 1 else [at]), *row] for at, row in zip(index, cells, strict=True)]
        if unlabelled:  # so that positions are not matched with stages that happen to be numbers
            cells = [[f"row {row[0]}", *row[1:]] for row in cells]
    body = [GridLine(at, row) for at, row in enumerate(cells)]
    return WrittenTable(names, body, "the table", spanner=shown(frame.columns.name), is_frame=True)


def _labels_rows(names: list[str], first_column: list[Any]) -> bool:
    """Whether a frame's first column holds the rows' labels, as it does straight from `read_csv`."""
    role = role_of_name(split_corner(names[0])[0])
    named_as_axis = role is not None and role != role_of_name(names[-1]) and "free" not in folded(names[0])
    return named_as_axis or names[0].startswith("Unnamed: ") or not any(map(is_numeric, first_column))


def _is_stacked(table: WrittenTable) -> bool:
    if len(table.header) < 4 or not table.body:
        return False
    markers = [folded(row.cells[0]) for row in table.body]
    repeats = len(set(markers)) < len(markers) or "" in markers
    named = folded(table.header[0]) in ("marker", "biomarker")
    roles = [role_of_name(split_corner(name)[0]) for name in table.header[1:3]]
    return repeats and (named or roles[0] not in (None, roles[1]))


def by_marker(table: WrittenTable) -> dict[str, WrittenTable]:
    """Each marker's own table if several are stacked, and otherwise nothing."""
    if not _is_stacked(table):
        return {}
    groups: dict[str, list[GridLine]] = {}
    spelling: dict[str, str] = {}
    marker = ""
    for row in table.body:
        marker = shown(row.cells[0]) or marker  # a merged cell names its marker once
        if not marker:
            raise InputError(
                f"{table.unit.capitalize()} {row.number} of {table.where} names no marker; add it."
            )
        groups.setdefault(spelling.setdefault(folded(marker), marker), []).append(
            GridLine(row.number, row.cells[1:])
        )
    return {
        marker: replace(table, header=table.header[1:], body=rows, where=f"{quoted(marker)} in {table.where}")
        for marker, rows in groups.items()
    }
