"""Tables that are already in memory: a pandas DataFrame, or a mapping from names to columns."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from nbsym.data.columns import is_categorical, place_in, plain_array
from nbsym.data.sheet import Source
from nbsym.data.spelling import quoted
from nbsym.errors import InputError


def is_frame(source: object) -> bool:
    return hasattr(source, "iloc") and hasattr(source, "columns")


def frame_columns(frame: Any, positions: Sequence[int]) -> list[Any]:
    """The columns at `positions`. Many numeric ones are taken as a block, since each Series costs time."""
    columns: dict[int, Any] = {}
    if len(positions) > 100:
        dtypes = frame.dtypes.tolist()
        for dtype in (np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.int64)):
            alike = [at for at in positions if isinstance(dtypes[at], np.dtype) and dtypes[at] == dtype]
            columns.update(zip(alike, frame.iloc[:, alike].to_numpy().T, strict=True))
    return [columns[at] if at in columns else frame.iloc[:, at] for at in positions]


def frame_source(frame: Any) -> Source:
    names = [str(name) for name in frame.columns.tolist()]
    return Source(
        names,
        len(frame),
        lambda positions: frame_columns(frame, positions),
        place_in(frame),
        index=frame.index,
    )


def require_same_order(columns: Mapping[Any, Any]) -> None:
    """Columns are paired by position, so Series that hold the same subjects must list them alike."""
    indexed = [(str(name), column.index) for name, column in columns.items() if hasattr(column, "iloc")]
    for (name, index), (other, other_index) in pairwise(indexed):
        if len(index) == len(other_index) and not index.equals(other_index):
            how = (
                "the same index in different orders" if index.isin(other_index).all() else "different indexes"
            )
            raise InputError(
                f"{quoted(name)} and {quoted(other)} have {how}. Align them with "
                ".reindex(), or pass .to_numpy() to pair them by position."
            )


def mapping_source(mapping: Mapping[Any, Any]) -> Source:
    require_same_order(mapping)
    names = [str(name) for name in mapping]
    columns = [
        column if is_categorical(column) or hasattr(column, "factorize") else plain_array(column, name)
        for name, column in zip(names, mapping.values(), strict=True)
    ]
    for name, column in zip(names, columns, strict=True):
        if len(column) != len(columns[0]):
            raise InputError(
                f"{quoted(name)} has {len(column):,} values but {quoted(names[0])} has {len(columns[0]):,}; "
                "each needs one value for each subject."
            )
    first = next((column for column in columns if hasattr(column, "iloc")), columns[0] if columns else ())
    index = first.index if hasattr(first, "iloc") else None
    return Source(names, len(first), lambda at: [columns[one] for one in at], place_in(first), index=index)
