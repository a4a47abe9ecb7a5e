"""Subjects' markers and stages, from two arrays or from a table, and what makes a marker unusable."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.frames import require_same_order
from nbsym.data.numbers import as_numbers
from nbsym.data.sheet import Sheet
from nbsym.data.sorting import sorted_groups
from nbsym.data.spelling import listed, quoted
from nbsym.data.stages import Stages, encode_stages
from nbsym.data.subjects import read_subjects
from nbsym.data.workbooks import SheetName
from nbsym.errors import InputError


def read_markers(
    data: Any,
    stage: str,
    markers: str | Sequence[str] | None,
    *,
    sheet: SheetName,
    others: Sequence[str] = (),
    all_by_default: bool = False,
) -> tuple[Sheet, list[str]]:
    """The table of subjects, and the markers' names as it spells them. `others` are further columns to load."""
    if isinstance(markers, str):
        markers = [markers]
    wanted = [] if markers is None else list(markers)
    table = read_subjects(data, [stage, *wanted, *others], sheet=sheet)
    stage = table.name_of(stage)
    if markers is None and all_by_default:
        wanted = [name for name in table.numeric_names() if name != stage]
    names = list(dict.fromkeys(map(table.name_of, wanted)))
    if not names:
        raise InputError(
            "Name at least one numeric marker with --marker (markers= in Python); "
            f"the columns are {listed(table.names)}."
        )
    if stage in names:
        raise InputError(f"{quoted(stage)} is the stage, so it cannot also be a marker. Name another column.")
    return table, names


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


def filled_groups(name: str, values: Floats, staging: Stages) -> list[Floats]:
    """The sorted values in each stage, none of which may be empty. `name` opens the refusal."""
    groups = sorted_groups(values, staging.codes, len(staging.labels))
    for label, group in zip(staging.labels, groups, strict=True):
        if not len(group):
            raise InputError(f"{name} {_no_values_in(label, staging.labels)}")
    return groups


def _no_values_in(stage: str, stages: Sequence[str]) -> str:
    fix = "Pool that stage with a neighbour in the order." if len(stages) > 2 else "Both stages are needed."
    return f"has no values in stage {stage}. {fix}"
