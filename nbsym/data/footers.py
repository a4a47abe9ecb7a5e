"""Rows of means or totals under the subjects, known by their numbers and not by their labels."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from nbsym.data.columns import last_cells
from nbsym.data.numbers import BadCell, as_numbers
from nbsym.data.spelling import MISSING, Decimals, folded, is_numeric, label_key
from nbsym.data.stages import MAX_LABELS

SUMMARY_ROWS = 8  # the most that a summary has
_RECENT = 1000  # rows that show what a subject looks like
_COLUMNS = 30


def summary_among(columns: Sequence[Any], stage: int, apart: int, decimals: Decimals) -> int | None:
    """The first of the closing rows that would pass for a subject and is not one.

    An empty row stands above the last `apart`. It takes two of three signs: the row stands apart; its label
    or its stage is unlike any other; its numbers are the means, the totals or the like of those above.
    """
    count = len(columns[stage])
    stages = last_cells(columns[stage], _RECENT)
    few = len(set(stages[:-SUMMARY_ROWS] or stages[:-1])) <= min(MAX_LABELS, len(stages) / 2 + 1)
    labels = last_cells(columns[0], _RECENT)
    for back in range(min(SUMMARY_ROWS, count - 2), 0, -1):
        if not is_numeric(stages[-back]):
            continue
        stands_apart = back <= apart <= min(SUMMARY_ROWS, count - 2)
        unlike = (few and stages.count(stages[-back]) == 1) or _is_word_under_numbers(labels, back)
        if stands_apart and unlike:
            return count - back
        if (stands_apart or unlike) and _sums_up([*columns[:_COLUMNS]], count - back, decimals):
            return count - back
    return None


def _is_word_under_numbers(cells: Sequence[Any], back: int) -> bool:
    if is_numeric(cells[-back]) or folded(cells[-back]) in MISSING:
        return False
    return all(is_numeric(cell) or not folded(cell) for cell in cells[:-back][-20:])


def _sums_up(columns: Sequence[Any], row: int, decimals: Decimals) -> bool:
    """Whether the row has two numbers or more, and each is the same statistic of its column."""
    statistics: list[Any] = [np.mean, np.median, np.sum, partial(np.std, ddof=1), len]
    compared = 0
    for cells in columns:
        cell = last_cells(cells, len(cells) - row)[0]
        if isinstance(value := label_key(cell), float):
            with suppress(BadCell):
                above = as_numbers(cells.take(np.arange(row)), "", decimals=decimals)
                if len(above := above[np.isfinite(above)]) > 1:
                    rounding = 0.51 / 10 ** len(f"{value!r}".partition(".")[2]) + 1e-9 * abs(value)
                    statistics = [of for of in statistics if abs(of(above) - value) <= rounding]
                    compared += 1
        if not statistics:
            return False
    return compared >= 2
