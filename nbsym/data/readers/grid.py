"""Lines of cells, as a text file or a worksheet holds them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from nbsym.data.arrays import Flags, Integers
from nbsym.data.spelling import Decimals, shown, usual_mark

LEADING_LINES = 400  # they show what the lines of a file look like
LEADING_CELLS = 20_000


class GridLine(NamedTuple):
    number: int  # from 1, as an editor or a spreadsheet shows it
    cells: Sequence[Any]

    @property
    def width(self) -> int:
        """The number of cells up to the last one that is filled."""
        return next((at + 1 for at in reversed(range(len(self.cells))) if shown(self.cells[at])), 0)


@dataclass(frozen=True, eq=False)
class CellGrid:
    """The cells stand in one flat array, after an empty one. The arrays here have a value for each line."""

    where: str
    separator: str  # none in a worksheet
    cells_at: Callable[[Integers], Any]
    numbers: Integers
    starts: Integers  # the position of the first cell
    counts: Integers  # of cells
    widths: Integers  # as in `GridLine`
    may_name_rows: bool = False  # as R's write.table does, with no heading above the names

    @classmethod
    def of(cls, lines: Sequence[Sequence[Any]], where: str) -> Self:
        """From the rows of a worksheet."""
        cells = np.fromiter(chain([""], *lines), object)
        counts = np.fromiter(map(len, lines), np.int32)
        starts = offsets(counts, 1)
        filled = np.fromiter((type(cell) is not str or cell.strip() != "" for cell in cells), bool)
        numbers = np.arange(1, len(lines) + 1)
        return cls(where, "", cells.take, numbers, starts, counts, widths_of(filled, starts, counts))

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[GridLine]:
        return map(self.line, range(len(self)))

    def __getitem__(self, lines: slice | Flags | Integers) -> Self:
        parts = ("numbers", "starts", "counts", "widths")
        return replace(self, **{part: getattr(self, part)[lines] for part in parts})

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"

    def line(self, at: int) -> GridLine:
        positions = self.starts[at] + np.arange(self.counts[at])
        return GridLine(int(self.numbers[at]), list(self.cells_at(positions)))

    def cells(self) -> Any:
        """Those of all the lines, in order."""
        shifts = np.repeat(self.starts - offsets(self.counts, 0), self.counts)
        return self.cells_at(shifts + np.arange(len(shifts)))

    def filled(self) -> Self:
        """Without the empty lines."""
        return self if self.widths.all() else self[self.widths > 0]

    def columns(self, positions: Sequence[int]) -> list[Any]:
        """A line that is too short for a column has an empty cell in it."""
        shortest = self.counts.min() if len(self) else 0
        return [
            self.cells_at(self.starts + at if at < shortest else (self.starts + at) * (at < self.counts))
            for at in positions
        ]

    def decimals(self) -> Decimals:
        first = self[:LEADING_LINES]
        first = first[offsets(first.counts, 0) < LEADING_CELLS]
        return usual_mark(first.cells()[:LEADING_CELLS], self.separator)

    def heading_of_row_names(self, header: GridLine) -> list[str]:
        """An empty name if these lines have a first cell that the header lacks, and otherwise nothing."""
        first, count = self[:LEADING_LINES].filled(), len(header.cells) + 1
        named = self.may_name_rows and (first.counts >= count).all()
        return [""] if named and count in first.counts and count in first.widths else []


def offsets(sizes: Integers, first: int) -> Integers:
    """Where each of some consecutive parts begins."""
    kind = np.int32 if first + sizes.sum() < 2**31 else np.int64
    ends: Integers = np.cumsum(sizes, dtype=kind)
    return ends - sizes + first


def widths_of(filled: Flags, starts: Integers, counts: Integers) -> Integers:
    """The width of each line, from which of the cells are filled."""
    widths, ends = counts.copy(), starts + counts
    short = np.flatnonzero(~filled[ends - 1])
    after_filled = np.flatnonzero(np.r_[True, filled[:-1] & ~filled[1:]])
    last = after_filled[np.searchsorted(after_filled, ends[short]) - 1]
    widths[short] = np.maximum(last - starts[short], 0)
    return widths
