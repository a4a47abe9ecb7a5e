"""A table as booktabs LaTeX that fits the text width of a plain article."""

import re
import textwrap
from collections.abc import Sequence

from nbsym.notation.escaping import escape
from nbsym.report.formats.cells import (
    PrintedColumn,
    TableColumn,
    blocks_within,
    cell_text,
    columns_of,
    printable,
    rows_of,
)
from nbsym.report.summary import Table

_PAGE_WIDTH = 72  # in characters of \small type
_COLUMN_GAP = 2
_PROSE_WIDTH = 32
_HEADING_WIDTH = 10
_ROWS_ON_A_PAGE = 40
_NUMBER = re.compile(r"(-?(?:inf|[\d.]+))(?:e([-+]\d+))?")


def table_latex(table: Table) -> str:
    """A `table` float, or a `longtable` if there are more rows than fit on a page."""
    if not table.columns:
        return ""
    blocks = blocks_within(list(map(_typeset, columns_of(table))), _PAGE_WIDTH, _COLUMN_GAP)
    caption = rf"\caption{{{escape(printable(table.title))}}}"
    note = table.note and rf"\noindent\parbox{{\linewidth}}{{\footnotesize {escape(printable(table.note))}}}"
    if (len(table.rows) + 3) * len(blocks) > _ROWS_ON_A_PAGE:
        parts = [_longtable(block, caption if block is blocks[0] else "") for block in blocks]
        body = "\n\\addtocounter{table}{-1}\n".join(parts)  # each longtable takes a number
        lines = [r"% Needs \usepackage{booktabs,longtable}", r"{\small", body, note, r"\par}"]
    else:
        opening = [r"% Needs \usepackage{booktabs}", r"\begin{table}[htbp]", r"\centering\small", caption]
        lines = [*opening, r"\smallskip", *map(_tabular, blocks), note, r"\end{table}"]
    return "\n".join(filter(None, lines)) + "\n"


def _tabular(block: Sequence[PrintedColumn]) -> str:
    header, *rows = map(_row, rows_of(block))
    return _environment("tabular", block, [r"\toprule", header, r"\midrule", *rows])


def _longtable(block: Sequence[PrintedColumn], caption: str) -> str:
    header, *rows = map(_row, rows_of(block))
    head = [r"\toprule", header, r"\midrule"]
    first_head = [caption + r"\\", *head] if caption else head
    return _environment("longtable", block, [*first_head, r"\endfirsthead", *head, r"\endhead", *rows])


def _environment(name: str, block: Sequence[PrintedColumn], lines: Sequence[str]) -> str:
    sides = "".join("r" if column.flush_right else "l" for column in block)
    return "\n".join(
        [rf"\begin{{{name}}}{{{sides}}}", *lines, r"\bottomrule", rf"\end{{{name}}}", r"\par\medskip"]
    )


def _row(cells: Sequence[str]) -> str:
    line = " & ".join(cells) + r" \\"
    return "{}" + line if line.lstrip()[0] in "[*(" else line  # else read as an argument of the line above


def _typeset(column: TableColumn) -> PrintedColumn:
    side, texts, width = "r" if column.numeric else "l", [], 0
    for cell in column.cells:
        text = cell_text(cell)
        is_prose = cell is None or isinstance(cell, str | bool)
        lines = _wrapped(text, _PROSE_WIDTH) if is_prose else [text]
        texts.append(_stacked(lines, side, "t") if is_prose else _NUMBER.sub(_math, text).replace("%", r"\%"))
        width = max([width, *map(len, lines)])
    heading = _wrapped(column.heading, max(width, _HEADING_WIDTH))
    return PrintedColumn(
        [_stacked(heading, side, "b"), *texts], max([width, *map(len, heading)]), column.numeric
    )


def _math(number: re.Match[str]) -> str:
    digits, exponent = number.groups()
    power = rf"\times 10^{{{int(exponent)}}}" if exponent else ""
    return "$" + digits.replace("inf", r"\infty") + power + "$"


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), width, break_long_words=False)


def _stacked(lines: Sequence[str], side: str, anchor: str) -> str:
    lines = list(map(escape, lines))
    if len(lines) < 2:
        return "".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}" + r"\\{}".join(lines) + r"\end{tabular}"
