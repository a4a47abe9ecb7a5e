"""Names for the kinds of array that are passed around."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Counts = NDArray[Any]  # whole, except where they are published rates times stage sizes
Flags = NDArray[np.bool_]
Groups = Sequence[Floats]  # one marker's values in each stage, sorted, with none missing
