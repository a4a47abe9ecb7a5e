"""The fast path from cells to floats, for many columns at once. What is in any doubt is left to `as_numbers`."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, takewhile
from typing import Any

import numpy as np

from nbsym.data.arrays import BLOCK, Floats
from nbsym.data.spelling import MISSING, Decimals, folded
from nbsym.data.texts import Texts, filtered, flags, lengths, to_numpy
from nbsym.kernels.threads import on_threads

_WORDS = dict.fromkeys(MISSING, np.nan) | {
    word: float(word) for word in ("inf", "-inf", "infinity", "-infinity")
}


def parsed_where_plain(columns: Sequence[Any], decimals: Decimals) -> list[Any]:
    """Floats in place of each column that has only plain numbers and missing values; the others as they are."""
    if not columns or not isinstance(columns[0], Texts):
        return list(map(_typed_numbers, columns))
    together = max(1, BLOCK // max(len(columns[0]), 1))
    batches = [columns[start : start + together] for start in range(0, len(columns), together)]
    return list(chain.from_iterable(on_threads(partial(_written_numbers, decimals=decimals), batches)))


def _typed_numbers(cells: Any) -> Any:
    """A worksheet's column mixes floats with empty texts."""
    if not (isinstance(cells, np.ndarray) and cells.dtype == object):
        return cells
    typed = np.fromiter(map({float, int}.__contains__, map(type, cells)), bool, len(cells))
    plain = all(isinstance(cell, str) and folded(cell) in MISSING for cell in cells[~typed])
    return np.where(typed, cells, np.nan).astype(np.float64) if plain else cells


def _written_numbers(columns: Sequence[Texts], decimals: Decimals) -> Sequence[Any]:
    """All of these columns at once or, failing that, each alone."""
    values = _plain_rows(columns, decimals)
    if values is not None:
        return list(values)
    return columns if len(columns) == 1 else [_written_numbers([cells], decimals)[0] for cells in columns]


def _plain_rows(columns: Sequence[Texts], decimals: Decimals) -> Floats | None:
    """A row for each column."""
    mark = decimals.mark or "."
    joined = Texts(columns[0].fields, np.concatenate([cells.positions for cells in columns]))
    blocks = []
    for block in on_threads(partial(_floats, mark=mark), joined.blocks()):
        if block is None:
            return None
        blocks.append(block)
    rows = np.concatenate(blocks).reshape(len(columns), -1)
    sure = decimals.stated or (decimals.points_are_decimal and mark == ".")
    return rows if sure or _is_decimal(joined, rows, decimals) else None


def _floats(block: Texts, mark: str) -> Floats | None:
    """None unless each cell that ends in a digit is a number with this decimal mark, and each other one of _WORDS."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cells = pc.ascii_trim_whitespace(block.gathered())
    numeric = lengths(pc.ascii_rtrim(cells, "0123456789")) < lengths(cells)
    others = filtered(cells, ~numeric).dictionary_encode()
    words = list(takewhile(_WORDS.__contains__, map(folded, others.dictionary)))
    if len(words) < len(others.dictionary):
        return None
    cells = filtered(cells, numeric)
    if mark != ".":
        if flags(pc.match_substring(cells, ".")).any():
            return None
        cells = pc.replace_substring(cells, mark, ".")
    values = np.empty(len(block))
    values[~numeric] = np.array([_WORDS[word] for word in words])[to_numpy(others.indices)]
    try:
        values[numeric] = to_numpy(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    return values


def _is_decimal(joined: Texts, rows: Floats, decimals: Decimals) -> bool:
    """Whether the mark cannot be one of thousands in any of the rows, as it may be in 650, 940, 1.250."""
    import pyarrow.compute as pc

    cells = pc.ascii_trim_whitespace(joined.gathered())
    at = to_numpy(pc.find_substring(cells, decimals.mark or ".")).reshape(rows.shape)
    places, present = lengths(cells).reshape(rows.shape) - at - 1, ~np.isnan(rows)
    marked = present & (at >= 0)
    shown = (marked & ((places != 3) | (np.abs(rows) < 1))).any(axis=1)
    all_alike = (marked == present).all(axis=1) & (decimals.mark is not None)
    return bool((shown | all_alike | ~marked.any(axis=1)).all())
