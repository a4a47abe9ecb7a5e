"""How a table's cells read, whatever the format."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nbsym.report.summary import Cell, Estimate, Share, Summary, Table
from nbsym.report.wording.numbers import number, with_interval

ROWS_IN_FULL = 100  # of a table, in the full text and the report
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


def shown_tables(summary: Summary, *, full: bool = False) -> list[Table]:
    """The tables of the brief text, or all of them, each cut to the rows that it shows there."""
    return [
        shortened(name, table, ROWS_IN_FULL if full else 0)
        for name, table in summary.tables.items()
        if (not table.exported_only if full else table.printed != 0)
    ]


def shortened(name: str, table: Table, at_least: int) -> Table:
    """The table cut to its `printed` rows, or to `at_least` if that is more, saying what it omits."""
    count = len(table.rows) if table.printed is None else max(table.printed, at_least)
    if count >= len(table.rows):
        return table
    omitted = f"First {count} of {len(table.rows):,} rows; --tables or to_frame({name!r}) gives all."
    return replace(table, rows=table.rows[:count], note=f"{table.note} {omitted}".strip())


def numeric_columns(table: Table) -> list[bool]:
    """For each column, whether it holds a number and so is set flush right."""
    return [
        any(row[at] is not None and not isinstance(row[at], str | bool) for row in table.rows)
        for at in range(len(table.columns))
    ]


def column_blocks(widths: Sequence[int], numeric: Sequence[bool], limit: int, gap: int) -> list[list[int]]:
    """The columns in groups that each fit within `limit`. The leading text columns name the rows in every group."""
    labels = list(range(max(numeric.index(True), 1) if any(numeric) else 1))
    blocks = [list(labels)] if widths else []
    for at in range(len(labels), len(widths)):
        if blocks[-1] != labels and sum(widths[i] + gap for i in blocks[-1]) + widths[at] > limit:
            blocks.append(list(labels))
        blocks[-1].append(at)
    return blocks


def flattened(table: Table) -> tuple[list[str], list[list[str | float | None]]]:
    """The header and rows with one value in each cell: an interval's ends get columns of their own."""
    split = [any(_takes_three(row[at]) for row in table.rows) for at in range(len(table.columns))]
    header = [
        name + end
        for name, wide in zip(table.columns, split, strict=True)
        for end in (("", " low", " high") if wide else ("",))
    ]
    rows = [
        [part for cell, wide in zip(row, split, strict=True) for part in _parts(cell, wide)]
        for row in table.rows
    ]
    return header, rows


def _takes_three(cell: Cell) -> bool:
    return isinstance(cell, Estimate) and not isinstance(cell, Share)


def _parts(cell: Cell, wide: bool) -> list[str | float | None]:
    if isinstance(cell, Estimate):
        return [cell.value, cell.low, cell.high] if wide else [cell.value]
    return [cell, None, None] if wide else [cell]
