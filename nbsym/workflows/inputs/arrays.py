"""A marker and its stages, passed as two arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nbsym.errors import InputError
from nbsym.estimation.arrays import Floats, Integers
from nbsym.files.frames import require_same_order
from nbsym.files.numbers import as_numbers
from nbsym.files.stages import Stages, encode_stages


def staged_values(values: Any, stages: Any, order: Any, missing: Sequence[Any]) -> tuple[Floats, Stages]:
    require_same_order({"values": values, "stages": stages})
    marker = as_numbers(values, "values", missing=missing)
    staging = encode_stages(stages, order=order, missing=missing)
    if len(marker) != len(staging.codes):
        raise InputError(
            f"There are {len(marker):,} values but {len(staging.codes):,} stages; give one of each per subject."
        )
    return marker, staging


def stage_sizes(staging: Stages) -> Integers:
    return np.array([np.count_nonzero(staging.codes == stage) for stage in range(len(staging.labels))])


def position(row: int) -> str:
    return f"row {row + 1} (index {row})"
