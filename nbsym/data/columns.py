"""A column of any kind (list, array, pandas Series) as its distinct values and an index into them."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.errors import InputError

Place = Callable[[int], str]

BLOCK = 1 << 16  # values that stay in the processor's cache
_FEW = 32


@dataclass(frozen=True)
class Distinct:
    values: list[Any]
    index: NDArray[np.integer[Any]]  # for each row, the position of its value; -1 is the last value
    ordered: bool = False

    def first_row(self, position: int) -> int:
        return int(np.argmax(self.index == position))


def place_in(column: Any) -> Place:
    """Names a row as its owner would: by the index of a Series or DataFrame, else by position from 0."""
    return lambda row: f"row {column.index[row] if hasattr(column, 'iloc') else row}"


def plain_array(column: Any, name: str) -> NDArray[Any]:
    """The column as a one-dimensional array, copied only if it has to be."""
    if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise InputError(f"{name} must hold one value for each subject; got a {type(column).__name__}.")
    if type(column).__name__ == "MaskedArray":
        column = column.tolist()  # type: ignore[attr-defined]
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
        return _few_numbers(array) or _sorted_numbers(array)
    # As text, since a date or a duration would otherwise turn into a count of nanoseconds.
    cells = (array.astype(str) if array.dtype.kind in "mMS" else array).tolist()
    try:
        positions = {cell: at for at, cell in enumerate(dict.fromkeys(cells))}
    except TypeError:
        raise InputError(f"{name} must hold one value for each subject; it holds lists.") from None
    return Distinct(list(positions), np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells)))


def _few_numbers(array: NDArray[Any]) -> Distinct | None:
    """One comparison for each distinct value, block by block, is far quicker than a sort."""
    values: list[Any] = []
    index = np.zeros(len(array), np.int8)
    for start in range(0, len(array), BLOCK):
        block, found = array[start : start + BLOCK], index[start : start + BLOCK]
        compared = 0
        while True:
            for count, value in enumerate(values[compared:], compared + 1):
                same = block == value if value == value else np.isnan(block)
                found += same.view(np.int8) * np.int8(count)
            if found.all():
                break
            compared = len(values)
            values.extend(np.unique(block[found == 0]))
            if len(values) > _FEW:
                return None
        found -= 1
    return Distinct(values, index)


def _sorted_numbers(array: NDArray[Any]) -> Distinct:
    values, index = np.unique(array, return_inverse=True)
    return Distinct(list(values), index)
