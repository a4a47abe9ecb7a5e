"""A table as booktabs LaTeX that fits the text width of a plain article."""

import math
import re
import textwrap
from collections.abc import Sequence

from nbsym.notation.escaping import escape
from nbsym.report.formats.cells import cell_text, column_blocks, numeric_columns, printable
from nbsym.report.summary import Cell, Estimate, Table
from nbsym.report.wording.numbers import estimate_parts, has_interval, number

_PAGE_WIDTH = 72  # in characters of \small type
_COLUMN_GAP = 2
_PROSE_WIDTH = 32
_HEADING_WIDTH = 10
_ROWS_ON_A_PAGE = 40


def table_latex(table: Table) -> str:
    """A `table` float, or a `longtable` if there are more rows than fit on a page."""
    if not table.columns:
        return ""
    body_widths = [
        max((_width(row[at]) for row in table.rows), default=0) for at in range(len(table.columns))
    ]
    headings = [
        _wrapped(name, max(width, _HEADING_WIDTH))
        for name, width in zip(table.columns, body_widths, strict=True)
    ]
    widths = [max([width, *map(len, lines)]) for width, lines in zip(body_widths, headings, strict=True)]
    numeric = numeric_columns(table)
    sides = ["r" if flush_right else "l" for flush_right in numeric]
    blocks = column_blocks(widths, numeric, _PAGE_WIDTH, _COLUMN_GAP)
    long = (len(table.rows) + 3) * len(blocks) > _ROWS_ON_A_PAGE
    caption = rf"\caption{{{escape(printable(table.title))}}}"
    environment = "longtable" if long else "tabular"

    lines = []
    for block in blocks:
        if long and block is not blocks[0]:
            lines.append(r"\addtocounter{table}{-1}")  # each longtable takes a number
        lines.append(rf"\begin{{{environment}}}{{{''.join(sides[at] for at in block)}}}")
        if long and block is blocks[0]:
            lines.append(caption + r"\\")
        head = _row([_stacked(list(map(escape, headings[at])), sides[at], "b") for at in block])
        lines += [r"\toprule", head, r"\midrule"]
        if long:
            lines += [r"\endfirsthead", r"\toprule", head, r"\midrule", r"\endhead"]
        lines += [_row([_cell(row[at], sides[at]) for at in block]) for row in table.rows]
        lines += [r"\bottomrule", rf"\end{{{environment}}}", r"\par\medskip"]
    if table.note:
        lines.append(rf"\noindent\parbox{{\linewidth}}{{\footnotesize {escape(printable(table.note))}}}")
    if long:
        return "\n".join([r"% Needs \usepackage{booktabs,longtable}", r"{\small", *lines, r"\par}", ""])
    opening = [r"% Needs \usepackage{booktabs}", r"\begin{table}[htbp]", r"\centering\small", caption]
    return "\n".join([*opening, r"\smallskip", *lines, r"\end{table}", ""])


def _row(cells: Sequence[str]) -> str:
    line = " & ".join(cells) + r" \\"
    return "{}" + line if line.lstrip()[0] in "[*(" else line  # else read as an argument of the line above


def _cell(cell: Cell, side: str) -> str:
    if isinstance(cell, Estimate):
        value, low, high = map(_math, estimate_parts(cell))
        unit = r"\%" if cell.percent and math.isfinite(cell.value) else ""
        return value + unit + (f" ({low} to {high})" if has_interval(cell) else "")
    if cell is None or isinstance(cell, str | bool):
        return _stacked([escape(line) for line in _wrapped(cell_text(cell), _PROSE_WIDTH)], side, "t")
    return _math(number(cell))


def _math(text: str) -> str:
    if text == "undefined":
        return text
    text = re.sub(r"e([-+]\d+)", lambda power: rf"\times 10^{{{int(power[1])}}}", text)
    return "$" + text.replace("inf", r"\infty") + "$"


def _width(cell: Cell) -> int:
    text = cell_text(cell)
    return max(map(len, _wrapped(text, _PROSE_WIDTH)), default=0) if isinstance(cell, str) else len(text)


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), width, break_long_words=False)


def _stacked(lines: Sequence[str], side: str, anchor: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}" + r"\\{}".join(lines) + r"\end{tabular}"
