"""A column as numbers, or the reason that it is not."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbsym.data.arrays import BLOCK
from nbsym.data.columns import (
    Distinct,
    RowNamer,
    distinct,
    is_categorical,
    native,
    place_in,
    plain_array,
)
from nbsym.data.spelling import (
    BOOLEANS,
    MISSING,
    DecimalMark,
    Decimals,
    LabelKey,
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
from nbsym.data.texts import Texts
from nbsym.errors import InputError

_CENSORED = re.compile(r"[<>≤≥]")
_POWERS = 10.0 ** np.arange(23)  # those that a float holds exactly
_POINTS = Decimals()
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d+:\d\d|\d{1,2}[-. ]+[a-z]{3}$|[a-z]{3}-\d\d$")


class BadCell(InputError):
    """A cell that is not a number. `fix` is empty where only the caller can know what would help."""

    problem = fix = ""


def as_numbers(
    values: ArrayLike,
    name: str,
    *,
    missing: Iterable[object] = (),
    place: RowNamer | None = None,
    decimals: Decimals = _POINTS,
) -> NDArray[np.float64]:
    """`values` as floats, NaN where missing. The result may share memory with `values`: do not change it.

    `place` names a row in messages, and `decimals` are those of the file that the column came from.
    """
    codes = missing_keys(missing)
    cells = native(values)
    if not (isinstance(cells, Texts) or is_categorical(cells)):
        cells = plain_array(cells, name)
        if cells.dtype.kind in "biuf":
            return _without_codes(widened(cells), codes)
    column = distinct(cells, name)
    return _Reader(column, name, place or place_in(values), decimals).read(codes)[column.index]


def widened(array: NDArray[Any]) -> NDArray[np.float64]:
    """As 8-byte floats. A 4-byte float becomes the shortest decimal that it stands for: 2.2, not 2.2000000477."""
    if array.dtype.kind != "f" or array.dtype.itemsize >= 8:
        return array.astype(np.float64, copy=False)
    if array.dtype.itemsize == 2:  # too few digits for `_shorten`
        return array.astype(str).astype(np.float64)
    narrow = array.ravel()
    wide = narrow.astype(np.float64)
    for start in range(0, len(wide), BLOCK):
        _shorten(wide[start : start + BLOCK], narrow[start : start + BLOCK])
    return wide.reshape(array.shape)


def _shorten(wide: NDArray[np.float64], narrow: NDArray[Any]) -> None:
    """Rounding to more and more digits is ten times quicker than printing each value, which is left for the rest."""
    left = np.flatnonzero(np.isfinite(wide) & (wide != 0))
    places = np.finfo(narrow.dtype).precision - 1 - np.floor(np.log10(np.abs(wide[left]))).astype(int)
    far = (places < 0) | (places > len(_POWERS) - 4)
    wide[left[far]] = narrow[left[far]].astype(str).astype(np.float64)
    left, places = left[~far], places[~far]
    for more in range(4):
        scale = _POWERS[places + more]
        rounded = np.rint(wide[left] * scale) / scale
        same = rounded.astype(narrow.dtype) == narrow[left]
        wide[left[same]] = rounded[same]
        left, places = left[~same], places[~same]


def _without_codes(numbers: NDArray[np.float64], codes: set[LabelKey]) -> NDArray[np.float64]:
    for code in codes:
        if isinstance(code, float) and (coded := numbers == code).any():
            numbers = np.where(coded, np.nan, numbers)
    return numbers


class _Reader:
    """Reads each distinct value once, with one decimal mark for the whole column."""

    def __init__(self, column: Distinct, name: str, place: RowNamer, decimals: Decimals) -> None:
        self.column, self.name, self.place, self.decimals = column, name, place, decimals

    def read(self, codes: set[LabelKey]) -> NDArray[np.float64]:
        numbers = np.full(len(self.column.values), np.nan)
        texts: dict[int, str] = {}
        for at, cell in enumerate(self.column.values):
            if cell is None or (codes and label_key(cell) in codes):
                continue
            if self.column.ordered:
                numbers[at] = at
            elif not isinstance(cell, str) and is_number(cell):
                numbers[at] = float(shown(cell)) if isinstance(cell, np.floating) else cell
            elif (text := folded(cell)) in BOOLEANS:
                numbers[at] = BOOLEANS[text]
            elif text not in MISSING and text != "none":
                texts[at] = text
        mark = self._mark(texts)
        for at, text in texts.items():
            value = read_number(text, mark)
            if value is None:
                raise self._refusal(at, *_reason(text, mark))
            numbers[at] = value
        self._check_percentages(texts, numbers)
        return numbers if self.column.ordered else _without_codes(numbers, codes)

    def _mark(self, texts: dict[int, str]) -> DecimalMark:
        if self.decimals.stated and self.decimals.mark:
            return self.decimals.mark
        needs = {mark: at for at, text in reversed(texts.items()) if (mark := mark_shown(text))}
        if len(needs) == 2:
            first, second = sorted(needs.values())
            raise self._refusal(
                second,
                f"but {self._where(first)} holds {quoted(texts[first])}.",
                "Use one decimal mark in the whole column.",
            )
        mark = next(iter(needs), self.decimals.mark)
        foreign = {at: text for at, text in texts.items() if any(c in text for c in ".," if c != mark)}
        doubtful = [at for at, text in foreign.items() if reads_either_way(text)]
        grouped = mark is not None and any(mark_shown(text) == mark for text in foreign.values())
        if not needs and not foreign and not (mark == "." and self.decimals.points_are_decimal):
            doubtful = _like_thousands(texts)
        if doubtful and not grouped:
            text = texts[doubtful[0]]
            raise self._refusal(
                doubtful[0],
                f"which could mean {re.sub('[.,]', '', text)} or {text.replace(',', '.')}.",
                "Give the decimal mark with --decimal . or --decimal , (decimal= in Python).",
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
        usual_fix = (
            "Correct it or, if it marks a missing value, name it with --missing. "
            "If the column holds labels, list them from the lowest to the highest with --levels."
        )
        error = BadCell(f"{quoted(self.name)} {problem} {fix or usual_fix}")
        error.problem, error.fix = problem, fix
        return error


def _like_thousands(texts: dict[int, str]) -> list[int]:
    """The cells like 1.250 in a column like 650, 940, 1.250, whose whole numbers would otherwise dwarf them."""
    marked = {at: text for at, text in texts.items() if reads_either_way(text)}
    whole = [abs(float(text)) for text in texts.values() if re.fullmatch(r"[-+]?[0-9]+", text)]
    if not marked or not whole:
        return []
    least = min(abs(float(text.rstrip("% ").replace(",", "."))) for text in marked.values())
    return list(marked) if 10 * least <= max(whole) < 1000 else []


def _reason(text: str, mark: DecimalMark) -> tuple[str, str]:
    if mark_shown(text):
        return f"which is not a number with the decimal mark {mark!r}.", "Correct it, or change --decimal."
    if _CENSORED.match(text):
        return "a censored value.", "Replace it with a number, such as the limit or half of it."
    if _DATE.match(text):
        return "a date or a time, not a number.", "If a spreadsheet converted it, enter the number again."
    return "which is not a number.", ""
