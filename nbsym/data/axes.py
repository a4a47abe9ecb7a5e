"""Matching the labels of rows, columns or values with those of the stages."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.spelling import LabelKey, folded, label_key, shown
from nbsym.errors import InputError

_ROLE_PREFIX = re.compile(r"^((true|test|result|stage|predicted)[ _:=]*)+(?=.)")


def axis_key(label: str) -> LabelKey:
    """What a row or column is matched by: "Stage 1", "test 1" and "1.0" are all the label 1."""
    text = "|".join(part.strip() for part in folded(label).split("|"))
    return label_key(_ROLE_PREFIX.sub("", text))


def rows_in_order(
    values: NDArray[np.float64], labels: Sequence[str], wanted: Sequence[str]
) -> NDArray[np.float64]:
    """The rows in the order of `wanted` if those are the same labels, and otherwise as they stand."""
    keys, wanted_keys = list(map(axis_key, labels)), list(map(axis_key, wanted))
    return values[[keys.index(key) for key in wanted_keys]] if set(keys) == set(wanted_keys) else values


def in_stage_order(name: str, given: Any, stages: Sequence[str]) -> Any:
    """Values that are labelled, as in a dict or a Series, in the order of the stages. Others are left as they are."""
    if not hasattr(given, "keys"):
        return given
    by_label: dict[Any, Any] = {axis_key(str(label)): value for label, value in dict(given).items()}
    if by_label.keys() == set(map(axis_key, stages)):
        return [by_label[axis_key(stage)] for stage in stages]
    if isinstance(given, Mapping) or list(by_label) != list(range(len(by_label))):
        raise InputError(
            f"{name} must name the stages {', '.join(stages)}; it names {', '.join(map(shown, by_label))}."
        )
    return given
