"""CSV and TSV. A large, regular file goes to pandas' parser; any other is read row by row."""

import csv
import io
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.frames import frame_columns
from nbsym.data.grids import (
    HEADER_WITHIN,
    Header,
    Row,
    find_header,
    grid_source,
    is_note,
    mark_of,
    no_header,
)
from nbsym.data.sheet import Source
from nbsym.data.spelling import name_key, shown
from nbsym.errors import InputError

SEPARATORS = "\t;,|"
LARGE = 200_000  # characters; below this, importing pandas would take longer than reading the file
_MISSING_IN_BULK = ["", "NA", "NaN", "nan", "N/A", "#N/A", "NULL", "."]
_WIDE = 200  # columns
_BLOCK = 1 << 20  # bytes
_SAMPLE = 1 << 20  # characters that show the separator and the decimal mark


def rows_of(text: str, separator: str, where: str) -> Iterator[Row]:
    # A quote that is never closed would swallow later rows, so a sentinel line shows whether one was.
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    last, number = None, 1
    try:
        for cells in reader:
            if last is not None:
                yield last
            last, number = Row(number, cells), reader.line_num + 1
    except csv.Error:
        last = Row(number, ["over the limit for one field"])
    if last is not None and last.cells:
        raise InputError(
            f"Line {last.number} of {where} opens a quote that is never closed, or has a field of over "
            f"{csv.field_size_limit():,} characters. Close or remove the quote, or check the file."
        )


def leading_rows(text: str, separator: str, count: int = HEADER_WITHIN) -> Iterator[Row]:
    """The first rows, as far as they can be read with a separator that may be the wrong one."""
    try:
        yield from islice(rows_of(text, separator, ""), count)
    except InputError:
        return


def delimited_source(text: str, columns: Sequence[str], where: str) -> Source:
    separator, header = _layout(text, columns, where)
    rows = rows_of(text, separator, where)
    names = next(islice(rows, header.position, None))
    if len(text) >= LARGE and (source := _regular_source(text, separator, names, columns[0])):
        return source
    below = list(rows)
    _check_quotes(below, separator, len(names.cells), where)
    return grid_source(names, below, where, separator)


def _lines(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end
    yield "\n"


def _layout(text: str, columns: Sequence[str], where: str) -> tuple[str, Header]:
    """The separator that isolates the wanted names, and the row in which it does."""
    separators = [separator for separator in SEPARATORS if separator in text[:_SAMPLE]] or [","]
    # Splitting at the wrong separator finds nothing and is slow on long lines, so try the commonest first.
    separators.sort(key=lambda separator: -text.count(separator, 0, _SAMPLE))
    found = []
    for separator in separators:
        if header := find_header(leading_rows(text, separator), columns):
            found.append((separator, header))
            if header.held == len(set(map(name_key, columns))):
                break
    if found:
        return max(found, key=lambda layout: layout[1].held)
    tried = [list(leading_rows(text[:_SAMPLE], separator, 20)) for separator in separators]
    rows = max(tried, key=lambda rows: sum(row.width > 1 for row in rows))
    if not rows:
        list(islice(rows_of(text, separators[0], where), 1))  # raises if the first line is unreadable
    raise no_header(columns[0], rows, where)


def _check_quotes(rows: list[Row], separator: str, width: int, where: str) -> None:
    """Two stray quotes join the lines between them into one field, which would drop those subjects."""
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        if following is not None and following.number == row.number + 1:
            continue
        if any("\n" in cell and cell.count(separator) >= max(width - 1, 2) for cell in row.cells):
            raise InputError(
                f"Line {row.number} of {where} opens a quote that runs on over the next subjects. "
                "Close or remove the quote."
            )


def _regular_source(text: str, separator: str, header: Row, stage: str) -> Source | None:
    """The table through pandas, if each line below the header is one subject with a field for each column."""
    above = header.number + sum(cell.count("\n") for cell in header.cells)
    start = sum(map(len, islice(_lines(text), above)))
    body = text[start:].rstrip("\n").encode() + b"\n"
    width = len(header.cells)
    count = _regular_lines(body, separator, width)
    last = body[body.rfind(b"\n", 0, -1) + 1 :].decode()
    if count is None or width < 2 or any(map(is_note, leading_rows(last, separator))):
        return None
    names = [shown(cell) for cell in header.cells[: header.width]]
    mark = mark_of(leading_rows(text[start : start + _SAMPLE], separator, 20_000), separator)
    labels = [at for at, name in enumerate(names) if name_key(name) == name_key(stage)]

    def fetch(positions: Sequence[int]) -> list[Any]:
        frame = _parsed(body, separator, width, positions, [at for at in labels if at in positions], mark)
        if len(frame) != count:
            raise InputError("A quote in the file runs on over several lines; close or remove it.")
        return frame_columns(frame, range(len(positions)))

    return Source(names, count, fetch, lambda position: f"line {above + position + 1}", mark)


def _parsed(
    body: bytes, separator: str, width: int, positions: Sequence[int], labels: list[int], mark: str | None
) -> Any:
    """The columns at `positions` as a DataFrame. Those in `labels` stay text, where "NA" may be a stage."""
    import pandas as pd

    options: dict[str, Any] = {
        "dtype": dict.fromkeys(labels, "category") or None,
        "na_values": _MISSING_IN_BULK,
        "low_memory": width < _WIDE,  # or a wide file is read a few rows at a time
    }
    if labels:
        options["na_values"] = {at: [""] if at in labels else _MISSING_IN_BULK for at in positions}
    if np.lib.NumpyVersion(pd.__version__) < "3.1.0":  # later versions are exact by default
        options["float_precision"] = "round_trip"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are read cell by cell
        return pd.read_csv(
            io.BytesIO(body),
            sep=separator,
            header=None,
            usecols=None if len(positions) == width else list(positions),
            keep_default_na=False,
            skipinitialspace=True,
            decimal=mark if mark and mark != separator else "\x01",  # or leave fractions as text
            **options,
        )


def _regular_lines(body: bytes, separator: str, width: int) -> int | None:
    """The number of lines, if none is empty or ragged and no quote runs past the end of its line."""
    count = start = 0
    while start < len(body):
        end = body.index(b"\n", min(start + _BLOCK, len(body) - 1)) + 1
        block = np.frombuffer(body, np.uint8, end - start, start)
        ends = np.flatnonzero(block == ord("\n"))
        splits = np.flatnonzero(block == ord(separator))
        if body.find(b'"', start, end) >= 0:
            inside = _inside_quotes(block, separator)
            if inside is None or inside[ends].any():
                return None
            splits = splits[~inside[splits]]
        fields = np.diff(np.searchsorted(splits, ends), prepend=0) + 1
        if (fields != width).any() or (np.diff(ends, prepend=-1) == width).any():
            return None
        count, start = count + len(ends), end
    return count


def _inside_quotes(block: NDArray[np.uint8], separator: str) -> NDArray[np.bool_] | None:
    """Which bytes are quoted; None if a quote opens within a field, where it is an ordinary character."""
    quotes = block == ord('"')
    before_opening = block[np.flatnonzero(quotes)[::2] - 1]
    if not np.isin(before_opening, list(f'{separator}\n"'.encode())).all():
        return None
    return np.logical_xor.accumulate(quotes)
