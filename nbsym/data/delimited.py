"""Text with commas, semicolons, tabs or spaces between its fields. The csv module does all the parsing."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice

from nbsym.data.grids import HEADER_WITHIN, Block, Header, Row, find_header, grid_source, no_header
from nbsym.data.sheet import Source
from nbsym.data.spelling import name_key
from nbsym.errors import InputError

SEPARATORS = "\t;,|"
BLOCK_ROWS = 400  # few enough to stay in the processor's cache, and to spare the garbage collector
_BLOCK_CELLS = 1 << 19
_SAMPLE = 1 << 20  # characters


def rows_of(text: str, separator: str, where: str) -> Iterator[Row]:
    for numbers, rows in _blocks(text, separator, where, 1):
        yield from map(Row, numbers, rows)


def leading_rows(text: str, separator: str, count: int = HEADER_WITHIN) -> Iterator[Row]:
    """The first rows, as far as they can be read with a separator that may be the wrong one."""
    try:
        yield from islice(rows_of(text, separator, ""), count)
    except InputError:
        return


def delimited_source(text: str, columns: Sequence[str], where: str, names: Sequence[str] | None) -> Source:
    """The table under the header that holds `columns`; or the whole text, if its columns' `names` are given."""
    separator, header = _layout(text, columns, where) if names is None else _headerless(text, names, where)
    size = max(1, min(BLOCK_ROWS, _BLOCK_CELLS // len(header.cells)))
    blocks = _blocks(text, separator, where, size, after=header.number)
    return grid_source(header, blocks, columns[0], where, separator, row_names=like_r(text, separator))


def like_r(text: str, separator: str) -> bool:
    """Whether R's write.table may have written it, which leaves the rows' names without a heading."""
    return separator in " \t" or text.startswith('"')


def _lines(text: str) -> Iterator[str]:
    def pieces() -> Iterator[io.StringIO]:  # a StringIO of the whole text would take four times its memory
        start, size = 0, 1 << 12
        while start < len(text):
            end = text.find("\n", start + size) + 1 or len(text)
            yield io.StringIO(text[start:end])
            start, size = end, min(2 * size, _SAMPLE)

    return chain.from_iterable(pieces())


def _blocks(text: str, separator: str, where: str, size: int, after: int = 0) -> Iterator[Block]:
    """The rows that begin below line `after`, `size` at a time."""
    # The last row is this empty line, unless a quote that was never closed has swallowed it.
    reader = csv.reader(chain(_lines(text), ["\n"]), delimiter=separator, skipinitialspace=True)
    held: Block | None = None
    while True:
        first = reader.line_num + 1
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, size if first > after else 1))
        except csv.Error:
            raise _open_quote(_line_numbers(first, rows)[-1], where) from None
        if not rows:
            break
        if held:
            yield held
        numbers: Sequence[int] = range(first, reader.line_num + 1)
        if len(numbers) > len(rows):
            numbers = _line_numbers(first, rows)[:-1]
        held = Block(numbers, rows) if first > after else None
    if held and held.rows[-1]:
        raise _open_quote(held.numbers[-1], where)
    if held:
        yield Block(held.numbers[:-1], held.rows[:-1])


def _line_numbers(first: int, rows: list[list[str]]) -> list[int]:
    return list(accumulate((1 + "".join(cells).count("\n") for cells in rows), initial=first))


def _open_quote(line: int, where: str) -> InputError:
    return InputError(
        f"Line {line} of {where} opens a quote that is never closed, or has a field of over "
        f"{csv.field_size_limit():,} characters. Close or remove the quote, or check the file."
    )


def _separators(text: str) -> list[str]:
    """The commonest first, since a wrong one is slow on long lines; spaces last, since names hold them too."""
    counts = {separator: text.count(separator, 0, _SAMPLE) for separator in SEPARATORS}
    found = sorted(filter(counts.get, counts), key=lambda separator: -counts[separator])
    return [*(found or [","]), " "]


def _layout(text: str, columns: Sequence[str], where: str) -> tuple[str, Row]:
    """The separator that isolates the wanted names, and the row in which it does."""
    separators = _separators(text)
    found: list[tuple[str, Header]] = []
    for separator in separators:
        if separator == " " and (found or _fields(text, separators[0]) > _fields(text, " ")):
            break
        if header := find_header(leading_rows(text, separator), columns):
            found.append((separator, header))
            if header.held == len(set(map(name_key, columns))) and header.row.width > 1:
                break
    if found:
        separator, header = max(found, key=lambda layout: (layout[1].held, layout[1].row.width > 1))
        return separator, header.row
    separator = max(separators, key=lambda separator: _fields(text, separator))
    if not (rows := list(leading_rows(text[:_SAMPLE], separator, 20))):
        list(islice(rows_of(text, separator, where), 1))  # raises if the first line is unreadable
    raise no_header(columns[0], rows, where)


def _fields(text: str, separator: str) -> int:
    """How well a separator fits: the number of fields that most of the first lines have."""
    widths = sorted(len(row.cells) for row in leading_rows(text[:_SAMPLE], separator, 20) if row.cells)
    return widths[len(widths) // 2] if widths else 0


def _headerless(text: str, names: Sequence[str], where: str) -> tuple[str, Row]:
    fields = {separator: _fields(text, separator) for separator in _separators(text)}
    for separator, count in fields.items():
        if count == len(names):
            return separator, Row(0, names)
    raise InputError(
        f"--column-names gives {len(names)} names, but the lines of {where} have {max(fields.values())} fields. "
        "Name every column, in order."
    )
