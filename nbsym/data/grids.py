"""Rows of cells, as a text file or a worksheet holds them, and the table of subjects among them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat, zip_longest
from typing import Any, NamedTuple

import numpy as np

from nbsym.data.columns import Packed
from nbsym.data.footers import SUMMARY_ROWS, summary_among
from nbsym.data.sheet import Source, picked, unknown_column
from nbsym.data.spelling import Decimals, is_numeric, name_key, quoted, shown, usual_mark
from nbsym.errors import InputError, suggestion

HEADER_WITHIN = 200  # rows
_SAMPLE = 20_000  # cells that decide a file's decimal mark


class Row(NamedTuple):
    number: int  # from 1, as an editor or a spreadsheet shows it
    cells: Sequence[Any]

    @property
    def blank(self) -> bool:
        return not any(map(shown, self.cells))

    @property
    def width(self) -> int:
        """The number of cells up to the last one that is filled."""
        return next((at + 1 for at in reversed(range(len(self.cells))) if shown(self.cells[at])), 0)

    @property
    def is_note(self) -> bool:
        """Whether the row is a few words in the first cell, like "Source: registry", and nothing else."""
        if self.width != 1:
            return False
        text = shown(self.cells[0])
        return text.startswith("#") or (" " in text and not is_numeric(text))


class Block(NamedTuple):
    """Rows in bulk: a Row for each of a million would double the time to read them."""

    numbers: Sequence[int]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Block":
        return cls([row.number for row in rows], [row.cells for row in rows])

    def each(self) -> Iterator[Row]:
        return map(Row, self.numbers, self.rows)


class Header(NamedTuple):
    row: Row
    held: int  # how many of the wanted columns it holds


def find_header(rows: Iterable[Row], columns: Sequence[str]) -> Header | None:
    """The first row that holds columns[0], unless it is a title and a fuller row below it does too."""
    first, wanted = name_key(columns[0]), set(map(name_key, columns))
    best, searched = None, 0
    for row in islice(rows, HEADER_WITHIN):
        if best and best.held == len(wanted) and any(map(is_numeric, row.cells)):
            break
        keys = set(map(name_key, row.cells))
        held = len(keys & wanted)
        if first in keys and (best is None or (held, row.width) > (best.held, best.row.width)):
            best = Header(row, held)
        if (searched := searched + len(row.cells)) > 10 * _SAMPLE:  # rows this wide are not titles
            break
    return best


def no_header(column: str, rows: Iterable[Row], where: str) -> InputError:
    """The refusal when no row holds `column`, with the names in the row that looks most like a header."""
    candidates = [[shown(cell) for cell in row.cells] for row in rows if not row.blank]
    if not candidates:
        return InputError(f"{where} is empty.")
    fullest = max(sum(map(bool, cells)) for cells in candidates)
    names = next(cells for cells in candidates if 3 * sum(map(bool, cells)) >= 2 * fullest)
    if fullest == 1 and not suggestion(column, names):
        return InputError(
            f"There is no column {quoted(column)} in {where}, which begins {quoted(''.join(names))}. "
            "Separate the columns with commas, semicolons, tabs or spaces."
        )
    if 2 * sum(map(is_numeric, names)) >= fullest:
        return InputError(
            f"There is no column {quoted(column)} in {where}, which seems to have no header. "
            "Name its columns with --column-names, or add a first row that does."
        )
    return unknown_column(column, names, where)


def decimals_of(rows: Iterable[Sequence[Any]], separator: str) -> Decimals:
    return usual_mark(islice(chain.from_iterable(rows), _SAMPLE), separator)


def grid_source(
    header: Row,
    blocks: Iterable[Block],
    stage: str,
    where: str,
    separator: str = "",
    *,
    row_names: bool = False,
) -> Source:
    """The subjects in the rows under a header. A worksheet has no `separator`."""
    blocks = _without_footnotes(blocks, header.width)
    first = next(blocks)
    body = _Body(header, first, where, separator, row_names)
    for block in chain([first], blocks):
        body.add(block)
    names, columns, numbers = body.names, body.columns(), np.concatenate(body.numbers)
    place = partial(_place, "line" if separator else "row", numbers)
    decimals = decimals_of(first.rows, separator)
    apart = int(np.count_nonzero(numbers[-SUMMARY_ROWS - 1 :] > body.last_gap))
    stages = [at for at, name in enumerate(names) if name_key(name) == name_key(stage)][:1]
    if stages and (row := summary_among(columns, stages[0], apart, decimals)) is not None:
        raise InputError(
            f"{place(row).capitalize()} of {where} looks like a summary of the rows above it, not like a subject. "
            "Remove it or, if it is a subject, move it among the others."
        )
    return Source(names, len(numbers), partial(picked, columns), place, decimals, separator=separator)


class _Body:
    """Gathers the rows that are not empty into columns, and refuses any that does not fit the header."""

    def __init__(self, header: Row, first: Block, where: str, separator: str, row_names: bool) -> None:
        self.header, self.where, self.separator = header, where, separator
        self.names, self.named = [shown(cell) for cell in header.cells], header.width
        rows = [row for row in first.each() if not row.blank]
        # A separator may close every line; one line with more than the rest has been shifted.
        self.longest = max(len(header.cells), min((len(row.cells) for row in rows), default=0))
        self.filled = len(header.cells)
        if row_names and self.longest == self.filled + 1 and any(row.width == self.longest for row in rows):
            self.names, self.named, self.filled = ["", *self.names], self.named + 1, self.longest
        self.numbers = [np.arange(0)]
        self.pieces: list[list[Any]] = []
        self.last_gap = self.gap = 0  # the last empty row that has a subject below it, and the last of all

    def add(self, block: Block) -> None:
        numbers, rows = block
        regular = isinstance(numbers, range) and set(map(len, rows)) == {self.filled} and all(map(any, rows))
        if not regular:
            numbers, rows = Block.of([row for row in block.each() if self._is_subject(row)])
        if rows:
            self.last_gap = self.gap if regular else self.last_gap
            self.numbers.append(np.arange(numbers[0], numbers[-1] + 1) if regular else np.array(numbers))
            columns = islice(chain(zip_longest(*rows, fillvalue=""), repeat([""] * len(rows))), self.filled)
            self.pieces.append(list(map(Packed.GAP.join, columns) if self.separator else columns))

    def columns(self) -> list[Any]:
        count = sum(map(len, self.numbers))
        parts = zip(*self.pieces, strict=True) if self.pieces else [()] * len(self.names)
        if self.separator:
            return [Packed(Packed.GAP.join(pieces), count) for pieces in parts]
        return [np.fromiter(chain.from_iterable(pieces), object, count) for pieces in parts]

    def _is_subject(self, row: Row) -> bool:
        if row.blank:
            self.gap = row.number
            return False
        # Two stray quotes join the lines between them into one field, which would drop those subjects.
        many = max(self.named - 1, 2)
        if self.separator.strip(" ") and any(
            "\n" in c and c.count(self.separator) >= many for c in row.cells
        ):
            raise InputError(
                f"Line {row.number} of {self.where} opens a quote that runs on over the next subjects. "
                "Close or remove the quote."
            )
        count = len(row.cells)
        if count < self.named or (count > self.longest and self.separator != " ") or row.width > self.filled:
            fix = "Give every line a field for each column, empty if the value is missing."
            if count > self.filled:
                fix = "Put quotes around any value that holds the separator, and give every column a name."
            above = f"the header on line {self.header.number}" if self.header.number else "--column-names"
            raise InputError(
                f"Line {row.number} of {self.where} has {count} field{'s' if count > 1 else ''}, but {above} "
                f"has {len(self.header.cells)}. {fix}"
            )
        self.last_gap = self.gap
        return True


def _place(unit: str, numbers: Any, row: int) -> str:
    return f"{unit} {numbers[row]}"


def _without_footnotes(blocks: Iterable[Block], width: int) -> Iterator[Block]:
    """Drop closing notes that stand apart from the table. A stage with missing markers is not a note."""
    last: list[Block] = []
    for block in blocks:
        if not all(row.blank or row.is_note for row in block.each()):
            yield from last
            last.clear()
        last.append(block)
    rows = [row for block in last for row in block.each()]
    end = len(rows)
    while end and width > 1 and (rows[end - 1].blank or rows[end - 1].is_note):
        end -= 1
    kept, apart = rows[:end], False
    values = {name_key(row.cells[0]) for row in kept if row.cells}
    for row in rows[end:]:
        apart = apart or row.blank or len(row.cells) < width
        if not row.blank and (not apart or name_key(row.cells[0]) in values):
            kept.append(row)
    yield Block.of(kept)
