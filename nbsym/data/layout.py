"""Finding a small labelled table among the titles, notes and empty cells of a file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nbsym.data.axes import role_of_name, split_corner
from nbsym.data.checks import refuse_reading
from nbsym.data.decoding import decode, read_bytes
from nbsym.data.delimited import SEPARATORS, leading_rows, like_r, rows_of
from nbsym.data.grids import Row, decimals_of
from nbsym.data.spelling import MISSING, Decimals, folded, is_numeric, label_key, shown, stated_decimals
from nbsym.data.workbooks import SheetName, is_workbook, several_sheets, worksheets
from nbsym.errors import InputError

MAX_MATRIX_BYTES = 1024**2
LAYOUT = "Put the stages' labels in the first row, and a label for each result in the first column."
_REMARKS = {"note", "remark", "comment", "description", "source"}


@dataclass(frozen=True)
class Layout:
    header: list[str]
    body: list[Row]
    where: str
    unit: str = "row"
    spanner: str = ""  # the name of the columns' axis
    decimals: Decimals = field(default_factory=Decimals)
    is_frame: bool = False


def read_layout(
    path: Path, sheet: SheetName = None, decimal: str | None = None, encoding: str | None = None
) -> Layout:
    table = _read(path, sheet, encoding)
    return table if decimal is None else replace(table, decimals=stated_decimals(decimal))


def _read(path: Path, sheet: SheetName, encoding: str | None) -> Layout:
    content, where = read_bytes(path, max_bytes=MAX_MATRIX_BYTES), str(path)
    if is_workbook(path):
        refuse_reading(path, encoding=encoding)
        sheets = worksheets(content, sheet, where)
        holding = [name for name, rows in sheets.items() if _numbers_in(rows) >= 4] or list(sheets)[:1]
        if len(holding) > 1:
            raise several_sheets(holding, "numbers", where)
        return _found_in(sheets[holding[0]], where, "row", "")
    refuse_reading(path, sheet=sheet)
    text = decode(content, path, encoding)
    found = {separator: _numbers_in(list(leading_rows(text, separator))) for separator in SEPARATORS}
    separator = max(found, key=found.__getitem__) if any(found.values()) else " "
    rows = list(rows_of(text, separator, where))
    if (
        rows
        and like_r(text, separator)
        and {len(row.cells) - 1 for row in rows[1:]} == {len(row.cells) for row in rows[:1]}
    ):
        rows[0] = Row(rows[0].number, ["", *rows[0].cells])
    return _found_in(rows, where, "line", separator)


def labels_first(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[int]:
    """The columns' positions, with those that label the rows in front. Row numbers before a label are left out."""
    written = list(range(len(names)))
    numeric = [sum(is_numeric(row[at]) for row in rows) for at in written]
    first_names_the_rows = role_of_name(split_corner(names[0])[0]) not in (
        None,
        *map(role_of_name, names[1:-1]),
    )
    if not rows or numeric[0] < len(rows) or first_names_the_rows:
        return written
    labels = [at for at in written if not numeric[at] and all(folded(row[at]) not in MISSING for row in rows)]
    named = [at for at in written if folded(names[at]) in ("result", "action")]
    if not (labels := sorted({*labels, *named})) or len(names) - len(labels) < 2:
        return written
    counting = [label_key(row[0]) for row in rows] in (list(range(len(rows))), list(range(1, len(rows) + 1)))
    numbered = counting and labels[0] == 1 and len(names) - len(labels) > 2
    return labels + [at for at in written[numbered:] if at not in labels]


def _numbers_in(rows: Sequence[Row]) -> int:
    return sum(is_numeric(cell) for row in rows for cell in row.cells[1:])


def _found_in(rows: list[Row], where: str, unit: str, separator: str) -> Layout:
    rows = [row for row in rows if not row.blank]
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
    body = _keeping([Row(row.number, [*row.cells, *[""] * len(names)]) for row in body], kept)
    names = [corner, *(names[at] for at in kept[1:])]
    order = labels_first(names, [row.cells for row in body])
    return Layout(
        header=[names[at] for at in order],
        body=_keeping(body, order),
        where=where,
        unit=unit,
        spanner=spanner,
        decimals=decimals_of((row.cells for row in body), separator),
    )


def _keeping(rows: list[Row], columns: list[int]) -> list[Row]:
    return [Row(row.number, [row.cells[at] for at in columns if at < len(row.cells)]) for row in rows]


def _header_position(rows: list[Row]) -> int:
    """The first row that is as wide as the table, and is not a title above another row of words.

    A row with a number in it is never passed over, since it could be a row of the table.
    """
    width = Counter(row.width for row in rows if _numbers_in([row])).most_common(1)[0][0]
    for at, row in enumerate(rows[:-1]):
        spans = row.width >= width - 1 and sum(bool(shown(cell)) for cell in row.cells) >= 2
        if _numbers_in([row]) >= 2 or (spans and not _is_words(rows[at + 1])):
            return at
    return 0


def _is_words(row: Row) -> bool:
    texts = [folded(cell) for cell in row.cells[1 : row.width]]
    worded = all(text not in MISSING and any(map(str.isalpha, text[:2])) for text in texts)
    return worded or (not shown(row.cells[0]) and all(texts))


def _axis_names(above: Row | None, header: Row) -> tuple[str, str]:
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
