"""A column of any kind as a plain array, or as its distinct values and an index into them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.arrays import BLOCK
from nbsym.data.texts import Texts
from nbsym.errors import InputError

RowNamer = Callable[[int], str]  # names a row in messages: "line 7"

_FEW = 32


@dataclass(frozen=True)
class Distinct:
    values: list[Any]
    index: NDArray[np.integer[Any]]  # for each row, the position of its value; -1 is the last value
    ordered: bool = False

    def first_row(self, position: int) -> int:
        return int(np.argmax(self.index == position))


def place_in(column: Any) -> RowNamer:
    """Names a row as its owner would: by the index of a Series or DataFrame, else by position from 0."""
    return partial(_row, column.index if hasattr(column, "iloc") else None)


def _row(index: Any, row: int) -> str:
    return f"row {row if index is None else index[row]}"


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def native(column: Any) -> Any:
    """A column of Arrow or polars as its equivalent in NumPy or pandas; any other as it is."""
    if hasattr(getattr(column, "dtype", None), "pyarrow_dtype"):
        column = getattr(column, "array", column).__arrow_array__()
    if library_of(column) == "pyarrow" and not hasattr(column, "columns"):
        series = column.to_pandas()
        return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array
    if library_of(column) == "polars" and hasattr(column, "dtype"):
        if type(column.dtype).__name__ != "Enum":
            return column.to_numpy()
        import pandas as pd

        codes = column.to_physical().cast(int).fill_null(-1).to_numpy()
        return pd.Categorical.from_codes(codes, column.dtype.categories.to_list(), ordered=True)
    return column


def plain_array(column: Any, name: str) -> NDArray[Any]:
    """The column as a one-dimensional array, copied only if it has to be."""
    if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise InputError(f"{name} must hold one value for each subject; got a {type(column).__name__}.")
    if type(column).__name__ == "MaskedArray":
        masked: Any = column
        column = masked.filled(np.nan) if masked.dtype.kind == "f" else masked.tolist()
    if hasattr(column, "__array__"):
        array = np.asarray(column)
    else:
        cells = list(column)
        if set(map(type, cells)) <= {int, float, bool, np.float64, np.int64}:
            array = np.array(cells)
        else:
            array = np.fromiter(cells, dtype=object, count=len(cells))
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} must hold one value for each subject; got an array of shape {array.shape}.")
    return array


def is_categorical(column: Any) -> bool:
    return hasattr(getattr(column, "dtype", None), "categories")


def distinct(column: Any, name: str) -> Distinct:
    """The values that occur; for an ordered categorical, all of its categories in their order."""
    column = native(column)
    if isinstance(column, Texts):
        index, values = column.factorize()
        return Distinct(values, index)
    if is_categorical(column):
        categorical = getattr(column, "array", column)
        if not categorical.ordered:
            categorical = categorical.remove_unused_categories()
        return Distinct([*categorical.categories, None], categorical.codes, bool(categorical.ordered))
    if hasattr(column, "factorize") and column.dtype != object and column.dtype.kind == "O":
        index, values = column.factorize()
        return Distinct([*values, None], index)
    if hasattr(column, "factorize") and not isinstance(column.dtype, np.dtype):
        return distinct(column.astype("category"), name)
    array = plain_array(column, name)
    if array.dtype.kind in "biuf":
        if few := _few_numbers(array):
            return few
        unique, inverse = np.unique(array, return_inverse=True)
        return Distinct(list(unique), inverse)
    # As text, since a date or a duration would otherwise turn into a count of nanoseconds.
    try:
        return _hashed((array.astype(str) if array.dtype.kind in "mMS" else array).tolist())
    except TypeError:
        raise InputError(f"{name} must hold one value for each subject; it holds lists.") from None


def _hashed(cells: list[Any]) -> Distinct:
    positions: dict[Any, int] = defaultdict(count().__next__)
    index = np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells))
    return Distinct(list(positions), index)


def _few_numbers(array: NDArray[Any]) -> Distinct | None:
    """One comparison for each distinct value, block by block, is far quicker than a sort."""
    values: list[Any] = []
    index = np.zeros(len(array), np.int8)
    for start in range(0, len(array), BLOCK):
        block, found = array[start : start + BLOCK], index[start : start + BLOCK]
        compared = 0
        while True:
            for number, value in enumerate(values[compared:], compared + 1):
                same = block == value if value == value else np.isnan(block)
                found += same.view(np.int8) * np.int8(number)
            if found.all():
                break
            compared = len(values)
            values.extend(np.unique(block[found == 0]))
            if len(values) > _FEW:
                return None
        found -= 1
    return Distinct(values, index)
