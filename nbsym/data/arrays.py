"""Names for the kinds of array that are passed around, and grouping by position."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Counts = NDArray[Any]  # whole, except where they are published rates times stage sizes
Flags = NDArray[np.bool_]
Groups = Sequence[Floats]  # one marker's values in each stage, sorted, with none missing
_Key = TypeVar("_Key")
BLOCK = 1 << 16  # values that stay in the processor's cache
LARGEST_SQUARABLE = 1e150  # squares of larger floats overflow


def positions_by(keys: Iterable[_Key]) -> dict[_Key, list[int]]:
    """Where each key occurs."""
    positions: dict[_Key, list[int]] = {}
    for at, key in enumerate(keys):
        positions.setdefault(key, []).append(at)
    return positions
