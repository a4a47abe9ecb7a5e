"""A column as numbers, or the reason that it is not."""

import re
from collections.abc import Iterable, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbsym.data.columns import Distinct, Place, distinct, is_categorical, place_in, plain_array
from nbsym.data.spelling import (
    BOOLEANS,
    MISSING,
    DecimalMark,
    Key,
    folded,
    is_number,
    label_key,
    mark_shown,
    missing_keys,
    quoted,
    read_number,
    reads_either_way,
    shown,
)
from nbsym.errors import InputError

_CENSORED = re.compile(r"[<>≤≥]")
_NINES = np.array([float("9" * whole + "." + "9" * part) for whole in range(1, 12) for part in range(5)])
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d+:\d\d|\d{1,2}[-. ]+[a-z]{3}$|[a-z]{3}-\d\d$")


class BadCell(InputError):
    """A cell that is not a number. `fix` is empty where only the caller can know what would help."""

    problem = fix = ""


def as_numbers(
    values: ArrayLike,
    name: str,
    *,
    missing: Iterable[object] = (),
    place: Place | None = None,
    mark: DecimalMark | None = ".",
) -> NDArray[np.float64]:
    """`values` as floats, NaN where missing. The result may share memory with `values`: do not change it.

    `place` names a row in messages, and `mark` is the decimal mark of the file that the column came from.
    """
    codes = missing_keys(missing)
    cells: Any = values if is_categorical(values) else plain_array(values, name)
    if cells.dtype.kind in "biuf":
        return _without_codes(cells, codes)
    column = distinct(cells, name)
    return _Reader(column, name, place or place_in(values), mark).read(codes)[column.index]


def refuse_missing_codes(
    matrix: NDArray[np.float64], names: Sequence[str], keep: Set[Key], place: Place
) -> None:
    """Refuse a row of `matrix` in which a run of nines such as -999 recurs and stands apart from the rest."""
    for sign in (-1, 1):
        extremes = (np.fmax if sign > 0 else np.fmin).reduce(matrix, axis=1)
        for at in np.flatnonzero(np.isin(sign * extremes, _NINES)):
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
    if len(values) < 3 or not np.isfinite(values).all() or (values % 1).any():
        return False
    rising = (values[1:] > values[:-1]).all()
    return bool(rising or int(values.max()) - int(values.min()) + 1 == len(values) == len(np.unique(values)))


def _without_codes(array: NDArray[Any], codes: set[Key]) -> NDArray[np.float64]:
    numbers = array.astype(np.float64, copy=False)
    for code in codes:
        if isinstance(code, float) and (coded := array == code).any():
            numbers = np.where(coded, np.nan, numbers)
    return numbers


class _Reader:
    """Reads each distinct value once, with one decimal mark for the whole column."""

    def __init__(self, column: Distinct, name: str, place: Place, mark: DecimalMark | None) -> None:
        self.column, self.name, self.place, self.file_mark = column, name, place, mark

    def read(self, codes: set[Key]) -> NDArray[np.float64]:
        numbers = np.full(len(self.column.values), np.nan)
        texts: dict[int, str] = {}
        for at, cell in enumerate(self.column.values):
            if cell is None or (codes and label_key(cell) in codes):
                continue
            if self.column.ordered:
                numbers[at] = at
            elif not isinstance(cell, str) and is_number(cell):
                numbers[at] = cell
            elif (text := folded(cell)) in BOOLEANS:
                numbers[at] = BOOLEANS[text]
            elif text not in MISSING and text != "none":
                texts[at] = text
        mark = self._mark(texts)
        for at, text in texts.items():
            value = read_number(text, mark)
            if value is None:
                raise self._refusal(at, *_reason(text))
            numbers[at] = value
        self._check_percentages(texts, numbers)
        return numbers if self.column.ordered else _without_codes(numbers, codes)

    def _mark(self, texts: dict[int, str]) -> DecimalMark:
        if self.file_mark == "." and not any("," in text for text in texts.values()):
            return "."
        needs = {mark: at for at, text in reversed(texts.items()) if (mark := mark_shown(text))}
        if len(needs) == 2:
            first, second = sorted(needs.values())
            raise self._refusal(
                second,
                f"but {self._where(first)} holds {quoted(texts[first])}.",
                "Use one decimal mark in the whole column.",
            )
        mark = next(iter(needs), self.file_mark)
        foreign = {at: text for at, text in texts.items() if any(c in text for c in ".," if c != mark)}
        doubtful = [at for at, text in foreign.items() if reads_either_way(text)]
        grouped = mark is not None and any(mark_shown(text) == mark for text in foreign.values())
        if doubtful and not grouped:
            text = texts[doubtful[0]]
            raise self._refusal(
                doubtful[0],
                f"which could mean {re.sub('[.,]', '', text)} or {text.replace(',', '.')}.",
                "Save the file with decimal points and no thousands separators.",
            )
        return mark or "."

    def _check_percentages(self, texts: dict[int, str], numbers: NDArray[np.float64]) -> None:
        signed = [at for at, text in texts.items() if text.endswith("%")]
        bare = np.abs(numbers) > 0
        bare[signed] = False
        if signed and bare.any():
            raise self._refusal(
                int(bare.argmax()),
                f"but {self._where(signed[0])} holds {quoted(texts[signed[0]])}.",
                "Give every value a percent sign, or none.",
            )

    def _where(self, at: int) -> str:
        return self.place(self.column.first_row(at))

    def _refusal(self, at: int, reason: str, fix: str) -> BadCell:
        problem = f"at {self._where(at)} holds {quoted(shown(self.column.values[at]))}, {reason}"
        usual_fix = "Correct it or, if it marks a missing value, name it with --missing."
        error = BadCell(f"{quoted(self.name)} {problem} {fix or usual_fix}")
        error.problem, error.fix = problem, fix
        return error


def _reason(text: str) -> tuple[str, str]:
    if _CENSORED.match(text):
        return "a censored value.", "Replace it with a number, such as the limit or half of it."
    if _DATE.match(text):
        return "a date or a time, not a number.", "If a spreadsheet converted it, enter the number again."
    return "which is not a number.", ""
