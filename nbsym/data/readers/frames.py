"""Tables that are already in memory: from pandas, polars or Arrow, or a mapping from names to columns."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from nbsym.data.columns import is_categorical, library_of, native, place_in, plain_array
from nbsym.data.dataset import Dataset, picked
from nbsym.data.spelling import quoted
from nbsym.errors import InputError


def is_frame(data: object) -> bool:
    """Whether it is a table of pandas, polars or Arrow."""
    return type(data).__name__ != "LazyFrame" and hasattr(data, "columns") and hasattr(data, "shape")


def as_pandas(frame: Any) -> Any:
    import pandas as pd

    return (
        frame
        if hasattr(frame, "iloc")
        else pd.DataFrame({name: native(frame[name]) for name in _names(frame)})
    )


def memory_dataset(data: Any) -> Dataset:
    if is_frame(data):
        return frame_dataset(data)
    if isinstance(data, Mapping):
        return mapping_dataset(data)
    raise InputError(
        "The data must be a path, a data frame of pandas, polars or Arrow, or a dict of columns; "
        f"got a {type(data).__name__}."
    )


def frame_dataset(frame: Any) -> Dataset:
    if not hasattr(frame, "iloc"):
        names = _names(frame)
        return Dataset(names, len(frame), partial(_foreign_columns, frame), place_in(()))
    frame = frame.copy(deep=False)  # columns are read later, by when its owner may have changed it
    names = [str(name) for name in frame.columns.tolist()]
    return Dataset(names, len(frame), partial(_pandas_columns, frame), place_in(frame), index=frame.index)


def _require_same_index(columns: Mapping[Any, Any]) -> None:
    """Columns are paired by position, so Series must list the same subjects in the same order."""
    indexed = [(str(name), column.index) for name, column in columns.items() if hasattr(column, "iloc")]
    for (name, index), (other, other_index) in pairwise(indexed):
        if len(index) == len(other_index) and not index.equals(other_index):
            how = (
                "the same index in different orders" if index.isin(other_index).all() else "different indexes"
            )
            raise InputError(
                f"{quoted(name)} and {quoted(other)} have {how}. Align them with .reindex(), or pass "
                ".to_numpy() to pair them by position."
            )


def mapping_dataset(mapping: Mapping[Any, Any]) -> Dataset:
    _require_same_index(mapping)
    names = [str(name) for name in mapping]
    columns = [
        column if is_categorical(column) or hasattr(column, "factorize") else plain_array(column, name)
        for name, column in zip(names, map(native, mapping.values()), strict=True)
    ]
    for name, column in zip(names, columns, strict=True):
        if len(column) != len(columns[0]):
            raise InputError(
                f"{quoted(name)} has {len(column):,} values but {quoted(names[0])} has {len(columns[0]):,}; "
                "each needs one value for each subject."
            )
    series = next((column for column in mapping.values() if hasattr(column, "iloc")), None)
    index, rows = None if series is None else series.index, len(columns[0]) if columns else 0
    return Dataset(names, rows, partial(picked, columns), place_in(series), index=index)


def _names(frame: Any) -> list[str]:
    return list(frame.column_names if library_of(frame) == "pyarrow" else frame.columns)


def _foreign_columns(frame: Any, positions: Sequence[int]) -> list[Any]:
    column_at = frame.column if library_of(frame) == "pyarrow" else frame.to_series
    return [native(column_at(at)) for at in positions]


def _pandas_columns(frame: Any, positions: Sequence[int]) -> list[Any]:
    """Many numeric columns are taken as a block, since each Series costs time."""
    columns: dict[int, Any] = {}
    if len(positions) > 100:
        dtypes = frame.dtypes.tolist()
        for dtype in (np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.int64)):
            alike = [at for at in positions if isinstance(dtypes[at], np.dtype) and dtypes[at] == dtype]
            columns.update(zip(alike, frame.iloc[:, alike].to_numpy().T, strict=True))
    return [columns[at] if at in columns else native(frame.iloc[:, at]) for at in positions]
