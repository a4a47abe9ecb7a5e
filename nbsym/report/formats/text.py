"""A summary as plain text for a terminal."""

import textwrap
import unicodedata
from collections.abc import Iterable

from nbsym.report.formats.cells import (
    PrintedColumn,
    TableColumn,
    blocks_within,
    cell_text,
    columns_of,
    printable,
    rows_of,
)
from nbsym.report.summary import Cell, Estimate, Summary, Table
from nbsym.report.wording.phrases import counted

WIDTH = 100
_GAP = "  "


def summary_text(summary: Summary, *, notes: bool = True, full: bool = False) -> str:
    """The question, the finding and the main tables; with `full`, every table and choice."""
    tables = summary.shown_tables(full=full).values()
    tight = any(len(_blocks(table, tight=False)) > 1 for table in tables)
    question = [*summary.question[:-1], _joined([*summary.question[-1:], summary.hint], " ")]
    opening = [[summary.title], question, summary.rules, summary.finding]
    closing = [
        choices_text(summary, full=full),
        "" if full else _pointer_to_the_rest(summary),
        notes_text(summary, full=full) if notes else "",
    ]
    return _joined(
        [
            *(_joined(map(paragraph, sentences)) for sentences in opening),
            *(_table_text(table, tight) for table in tables),
            _joined(closing),
        ],
        "\n\n",
    )


def _joined(parts: Iterable[str], separator: str = "\n") -> str:
    return separator.join(filter(None, parts))


def _pointer_to_the_rest(summary: Summary) -> str:
    if not summary.details and all(table.printed != 0 for table in summary.tables.values()):
        return ""
    unprinted = len(summary.notes) - len(summary.notes[: summary.printed_notes])
    rest = f"{counted(unprinted, 'more note')} and the rest" if unprinted else "the rest"
    return f"For {rest}, add --full; in Python, print(result.to_text(full=True))."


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


def _table_text(table: Table, tight: bool) -> str:
    """One too wide for the page continues below."""
    blocks = ("\n".join(_GAP.join(row).rstrip() for row in rows_of(block)) for block in _blocks(table, tight))
    return _joined([paragraph(table.title), "\n\n".join(blocks), paragraph(table.note)])


def _blocks(table: Table, tight: bool) -> list[list[PrintedColumn]]:
    return blocks_within([_aligned(column, tight) for column in columns_of(table)], WIDTH, len(_GAP))


def _aligned(column: TableColumn, tight: bool) -> PrintedColumn:
    """If `tight`, an interval of positive numbers has a hyphen for its "to"."""

    def text(cell: Cell) -> str:
        is_positive = isinstance(cell, Estimate) and cell.low >= 0
        return cell_text(cell).replace(" to ", "-") if tight and is_positive else cell_text(cell)

    texts = [printable(column.heading), *map(text, column.cells)]
    width, flush_right = max(map(_width, texts)), column.numeric
    texts.insert(1, "-" * width)
    return PrintedColumn([_padded(text, width, flush_right) for text in texts], width, flush_right)


def _padded(text: str, width: int, flush_right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if flush_right else text + padding


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)
