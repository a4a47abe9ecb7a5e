"""Subjects' marker values, grouped by stage."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def split_by_stage(values: ArrayLike, stages: ArrayLike) -> list[NDArray[Any]]:
    """One array of values for each of the stages 0..k-1, none of them empty."""
    marker, codes = np.asarray(values), np.asarray(stages)
    if marker.ndim != 1 or marker.shape != codes.shape:
        raise ValueError("values and stages must be one-dimensional and equally long")
    if marker.dtype.kind not in "biuf" or np.isnan(marker).any():
        raise ValueError("values must be numbers, with none missing")
    present = np.unique(codes).tolist()
    if len(present) < 2 or present != list(range(len(present))):
        raise ValueError(f"stages must be the codes 0..k-1 with k >= 2 and none empty, got {present}")
    return [marker[codes == stage] for stage in present]
