"""A summary as plain text for a terminal."""

import textwrap
import unicodedata
from collections.abc import Sequence

from nbsym.report.formats.cells import (
    cell_text,
    column_blocks,
    numeric_columns,
    printable,
    shown_tables,
)
from nbsym.report.summary import Cell, Estimate, Summary, Table
from nbsym.report.wording.phrases import counted

WIDTH = 100
_GAP = "  "


def summary_text(summary: Summary, *, notes: bool = True, full: bool = False) -> str:
    """The question, the finding and the main tables; with `full`, every table and choice."""
    parts = [
        paragraph(summary.title),
        *map(
            _lines,
            (
                [*summary.question[:-1], " ".join([*summary.question[-1:], summary.hint]).strip()],
                summary.rules,
                summary.finding,
            ),
        ),
    ]
    tables = shown_tables(summary, full=full)
    tight = any(len(_blocks(table, tight=False)) > 1 for table in tables)
    parts += [table_text(table, tight=tight) for table in tables]
    closing = [choices_text(summary, full=full)]
    if not full and (summary.details or any(table.printed == 0 for table in summary.tables.values())):
        unprinted = len(summary.notes) - len(summary.notes[: summary.printed_notes])
        rest = f"{counted(unprinted, 'more note')} and the rest" if unprinted else "the rest"
        closing.append(f"For {rest}, add --full; in Python, print(result.to_text(full=True)).")
    if notes:
        closing.append(notes_text(summary, full=full))
    return "\n\n".join(filter(None, [*parts, "\n".join(filter(None, closing))]))


def _lines(sentences: Sequence[str]) -> str:
    return "\n".join(map(paragraph, filter(None, sentences)))


def choices_text(summary: Summary, *, full: bool = True) -> str:
    items = [paragraph(choice, "- ") for choice in (*summary.choices, *(summary.details if full else ()))]
    return "\n".join(["Choices", *items]) if items else ""


def notes_text(summary: Summary, *, full: bool = True) -> str:
    return "\n".join(
        paragraph(note, "Note: ") for note in summary.notes[: None if full else summary.printed_notes]
    )


def paragraph(text: str, lead: str = "") -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def table_text(table: Table, *, tight: bool = False) -> str:
    """The table with aligned columns; one too wide for the page continues below.

    If `tight`, an interval of positive numbers has a hyphen for its "to".
    """
    return "\n".join(
        filter(None, [paragraph(table.title), "\n\n".join(_blocks(table, tight)), paragraph(table.note)])
    )


def _blocks(table: Table, tight: bool) -> list[str]:
    def text(cell: Cell) -> str:
        is_positive = isinstance(cell, Estimate) and cell.low >= 0
        return cell_text(cell).replace(" to ", "-") if tight and is_positive else cell_text(cell)

    header = [printable(name) for name in table.columns]
    body = [list(map(text, row)) for row in table.rows]
    widths = [max(map(_width, column)) for column in zip(header, *body, strict=True)]
    flush_right = numeric_columns(table)

    def line(cells: list[str], block: list[int]) -> str:
        return _GAP.join(_padded(cells[at], widths[at], flush_right[at]) for at in block).rstrip()

    rule = ["-" * width for width in widths]
    return [
        "\n".join(line(cells, block) for cells in (header, rule, *body))
        for block in column_blocks(widths, flush_right, WIDTH, len(_GAP))
    ]


def _padded(text: str, width: int, flush_right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if flush_right else text + padding


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)
