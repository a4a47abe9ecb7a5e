"""Numbers that pass for measurements: codes for a missing value, identifiers, and rows of means or totals."""

import re
from collections.abc import Sequence, Set
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.columns import RowNamer
from nbsym.data.numbers import BadCell, as_numbers
from nbsym.data.plain_numbers import parsed_where_plain
from nbsym.data.spelling import MISSING, Decimals, LabelKey, folded, is_numeric, label_key, quoted, shown
from nbsym.data.stages import MAX_LABELS
from nbsym.errors import InputError

SUMMARY_ROWS = 8  # the most that a summary has
_RECENT = 1000  # rows that show what a subject looks like
SUMMARY_COLUMNS = 30  # the first ones, which are compared
_DIGIT = re.compile(r"\d")
_NINES = np.array([float("9" * whole + "." + "9" * part) for whole in range(1, 12) for part in range(5)])


def refuse_missing_codes(
    matrix: NDArray[np.float64], names: Sequence[str], keep: Set[LabelKey], place: RowNamer
) -> None:
    """Refuse a row of `matrix` in which a run of nines such as -999 recurs and stands apart from the rest."""
    for sign in (-1, 1):
        extremes = (np.fmax if sign > 0 else np.fmin).reduce(matrix, axis=1)
        for at in np.flatnonzero(np.isin(sign * extremes, _NINES)).tolist():
            rest = sign * matrix[at][~np.isnan(matrix[at])]
            while (code := rest.max()) in _NINES and len(others := rest[rest < code]):
                apart = code - others.max() > np.ptp(others) or (sign < 0 and others.max() <= 0)
                if apart and len(rest) - len(others) >= 3 and sign * code not in keep:
                    text = shown(sign * code)
                    raise InputError(
                        f"{quoted(names[at])} holds {text} in {len(rest) - len(others):,} rows (first at "
                        f"{place(int(np.argmax(matrix[at] == sign * code)))}), which looks like a code for a missing "
                        f"value. If it is one, give --missing={text}; if it is a measurement, give --keep={text}."
                    )
                rest = others


def is_identifier(values: NDArray[Any]) -> bool:
    """Whether the values are distinct whole numbers that rise with the row or fill their range."""
    head = [value for value in values[:12].tolist() if value == value]  # settles nearly every marker at once
    if any(value % 1 for value in head) or len(set(head)) < len(head):
        return False
    if head != sorted(head) and max(head) - min(head) >= len(values):
        return False
    values = values[values == values]
    if len(values) < 5 or not (np.abs(values) < 2**63).all() or (values % 1).any():  # four are so by chance
        return False
    rising = (values[1:] > values[:-1]).all()
    return bool(rising or int(values.max()) - int(values.min()) + 1 == len(values) == len(np.unique(values)))


def summary_among(columns: Sequence[Any], stage: Any, apart: int, decimals: Decimals) -> int | None:
    """The first of the closing rows that would pass for a subject and is not one.

    An empty row stands above the last `apart`. It takes two of three signs: the row stands apart; its label
    or its stage is unlike any other; its numbers are the means, the totals or the like of those above.
    Among new patients, a marker stands in for the `stage`.
    """
    count = len(stage)
    stages = list(stage[-_RECENT:])
    few = len(set(stages[:-SUMMARY_ROWS] or stages[:-1])) <= min(MAX_LABELS, len(stages) / 2 + 1)
    labels = list(columns[0][-_RECENT:])
    for back in range(min(SUMMARY_ROWS, count - 2), 0, -1):
        if not is_numeric(stages[-back]):
            continue
        stands_apart = back <= apart <= min(SUMMARY_ROWS, count - 2)
        unlike = (few and stages.count(stages[-back]) == 1) or _is_word_under_numbers(labels, back)
        if stands_apart and unlike:
            return count - back
        if (stands_apart or unlike) and _sums_up(columns, count - back, decimals):
            return count - back
    return None


def _is_word_under_numbers(cells: Sequence[Any], back: int) -> bool:
    """Whether it is like "Total" under 1, 2, 3 or P1, P2, P3."""
    label, above = folded(cells[-back]), map(folded, cells[:-back][-20:])
    if is_numeric(label) or label in MISSING:
        return False
    plain_word = not _DIGIT.search(label)
    return all(not text or is_numeric(text) or (plain_word and _DIGIT.search(text)) for text in above)


def _sums_up(columns: Sequence[Any], row: int, decimals: Decimals) -> bool:
    """Whether each number of the row is the same statistic of its column.

    It takes two numbers to rule out chance, or one total that dwarfs its parts.
    """
    statistics: list[Any] = [np.mean, np.median, np.sum, partial(np.std, ddof=1), len]
    evidence = 0
    for cells in columns:
        (cell,) = cells[row : row + 1]
        if isinstance(value := label_key(cell), float):
            with suppress(BadCell):
                above = as_numbers(parsed_where_plain([cells[:row]], decimals)[0], "", decimals=decimals)
                if len(above := above[np.isfinite(above)]) > 1:
                    rounding = 0.51 / 10 ** len(f"{value!r}".partition(".")[2]) + 1e-9 * abs(value)
                    statistics = [of for of in statistics if abs(of(above) - value) <= rounding]
                    dwarfs = np.sum in statistics and abs(value) > 2 * np.abs(above).max()
                    evidence += 2 if dwarfs else 1
        if not statistics:
            return False
    return evidence >= 2
