"""How a table's cells read, and how its columns share a page, whatever the format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nbsym.report.summary import Cell, Estimate, Share, Table
from nbsym.report.wording.numbers import number, with_interval

# Control characters and overrides of writing direction, which could rewrite a terminal or reorder a line.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _INVISIBLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        return printable(cell)
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, Estimate):
        return with_interval(cell)
    return number(cell)


@dataclass(frozen=True)
class TableColumn:
    heading: str
    cells: Sequence[Cell]

    @property
    def numeric(self) -> bool:
        """Whether it holds a number, and so is set flush right."""
        return any(cell is not None and not isinstance(cell, str | bool) for cell in self.cells)


def columns_of(table: Table) -> list[TableColumn]:
    return [TableColumn(name, [row[at] for row in table.rows]) for at, name in enumerate(table.columns)]


@dataclass(frozen=True)
class PrintedColumn:
    """A column as one format prints it."""

    texts: Sequence[str]  # the heading first
    width: int
    flush_right: bool


def blocks_within(columns: Sequence[PrintedColumn], limit: int, gap: int) -> list[list[PrintedColumn]]:
    """The columns in blocks that each fit within `limit`. The leading text columns name the rows in every block."""
    count = max(next((at for at, column in enumerate(columns) if column.flush_right), 1), 1)
    blocks = [list(columns[:count])] if columns else []
    for column in columns[count:]:
        if len(blocks[-1]) > count and sum(one.width + gap for one in blocks[-1]) + column.width > limit:
            blocks.append(list(columns[:count]))
        blocks[-1].append(column)
    return blocks


def rows_of(block: Sequence[PrintedColumn]) -> list[tuple[str, ...]]:
    """The header first."""
    return list(zip(*(column.texts for column in block), strict=True))


def flattened(table: Table) -> tuple[list[str], list[tuple[str | float | None, ...]]]:
    """The header and rows with one value in each cell: an interval's ends get columns of their own."""
    header: list[str] = []
    columns: list[list[str | float | None]] = []
    for column in columns_of(table):
        header.append(column.heading)
        columns.append([cell.value if isinstance(cell, Estimate) else cell for cell in column.cells])
        if any(isinstance(cell, Estimate) and not isinstance(cell, Share) for cell in column.cells):
            for end in ("low", "high"):
                header.append(f"{column.heading} {end}")
                columns.append([getattr(cell, end, None) for cell in column.cells])
    return header, list(zip(*columns, strict=True))
