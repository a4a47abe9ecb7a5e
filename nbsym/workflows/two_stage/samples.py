"""Subjects or a table of strata, as one marker in two groups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.errors import InputError, require_choice
from nbsym.estimation.arrays import Floats, Integers
from nbsym.estimation.grouping import sorted_groups
from nbsym.estimation.rules import AT_CUT, DIRECTIONS
from nbsym.estimation.two_stage.markers import Marker, Strata, Subjects
from nbsym.estimation.volume import volume_from
from nbsym.files.spelling import label_key, listed, quoted
from nbsym.files.stages import Stages, parse_order
from nbsym.workflows.inputs.arrays import stage_sizes, staged_values
from nbsym.workflows.inputs.context import is_labelled
from nbsym.workflows.inputs.published import Published, rates_and_counts, read_published
from nbsym.workflows.two_stage.ranges import cut_sides, rising_order

MOST_SUBJECTS_IN_A_TABLE = 10**12


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    marker: Marker
    stages: list[str]
    stage_sizes: Floats | Integers | None  # of everyone with a stage; None for a table of rates
    missing: int = 0
    rows: tuple[Floats, Integers] | None = None  # each subject's value and stage, for pairing
    choices: Sequence[str] = ()


def _first_diseased(stages: Sequence[str], split: Any) -> int:
    """The position of the mildest stage that counts as diseased."""
    if split is None:
        if len(stages) > 2:
            raise InputError(
                f"Two groups are needed, but there are {len(stages)} stages: {listed(stages)}. Name the mildest "
                f"one that counts as diseased with --split (split= in Python), or pool them as in "
                f"--order '{stages[0]},{'|'.join(stages[1:])}'."
            )
        return 1
    for at, stage in enumerate(stages[1:], 1):
        if label_key(split) in (label_key(stage), label_key(stage.split("|")[0])):
            return at
    raise InputError(
        f"split names the mildest stage that counts as diseased, one of {listed(stages[1:])}; got {split!r}."
    )


def _halves(stages: Sequence[str], at: int) -> list[str]:
    return ["|".join(stages[:at]), "|".join(stages[at:])]


def in_two_groups(staging: Stages, split: Any) -> Stages:
    at = _first_diseased(staging.labels, split)
    if len(staging.labels) == 2:
        return staging
    codes = (staging.codes >= at).astype(np.int8) - (staging.codes < 0).astype(np.int8)
    return Stages(_halves(staging.labels, at), codes, staging.given)


def _facing(marker: Marker, direction: str, at_cut: str) -> Marker:
    require_choice("direction", direction, DIRECTIONS)
    require_choice("at_cut", at_cut, AT_CUT)
    higher = volume_from(marker.placements())[0] >= 0.5 if direction == "auto" else direction == "higher"
    return replace(marker, higher=higher, at_cut=at_cut)


def subject_sample(name: str, values: Floats, staging: Stages, direction: str, at_cut: str) -> Sample:
    groups, sizes = sorted_groups(values, staging.codes, 2), stage_sizes(staging)
    for label, group in zip(staging.labels, groups, strict=True):
        if not len(group):
            raise InputError(f"{quoted(name)} has no values in stage {label}; both groups are needed.")
    marker = _facing(Subjects(True, at_cut, groups), direction, at_cut)
    return Sample(
        name, marker, staging.labels, sizes, int(sizes.sum() - marker.sizes.sum()), (values, staging.codes)
    )


def _is_column(source: Any) -> bool:
    if hasattr(source, "ndim"):
        return bool(source.ndim == 1)
    return isinstance(source, Collection) and not isinstance(next(iter(source), None), Collection)


def read_tables(source: Any, order: Any, sheet: Any) -> dict[str, Published]:
    """Each table of results by stages, with its columns ordered and pooled as `order` says."""
    pools = None if order is None else parse_order(order)
    labelled = is_labelled(source)
    if not labelled and (isinstance(source, Mapping) or _is_column(source)):
        raise InputError(
            "Say who is diseased: give each subject's stage too, or a table of results by stages."
        )
    try:
        tables = read_published(source, [label for pool in pools or () for label in pool] or None, sheet)
    except InputError as error:
        if not labelled or (isinstance(source, str | PathLike) and not Path(source).is_file()):
            raise
        raise InputError(
            f"{error} If each row is a subject, name the columns with --stage and --marker."
        ) from None
    if not labelled:
        tables = {
            name: replace(table, results=[f"row {at}" for at in range(len(table.cells))])
            for name, table in tables.items()
        }
    for name, table in tables.items():
        rates_and_counts(name, table, None)
        if table.cells.sum() > MOST_SUBJECTS_IN_A_TABLE:
            raise InputError(
                f"The table {name!r} holds over {MOST_SUBJECTS_IN_A_TABLE:.0e} subjects; check its counts."
            )
    return {name: _pooled(name, table, pools) if pools else table for name, table in tables.items()}


def rates_and_sizes(name: str, table: Published) -> tuple[Floats, Floats | None]:
    """Columns that sum to 1, and the subjects behind each if the table holds counts."""
    rates, counts = rates_and_counts(name, table, None)
    return rates, counts.sum(axis=0) if counts.any() else None


def _pooled(name: str, table: Published, pools: Sequence[Sequence[str]]) -> Published:
    if len(pools) == len(table.stages):
        return table
    if rates_and_sizes(name, table)[1] is None:
        raise InputError(
            f"The table {name!r} holds rates, and pooling stages needs their sizes. Give counts."
        )
    starts = np.cumsum([0, *map(len, pools[:-1])])
    return Published(np.add.reduceat(table.cells, starts, axis=1), table.results, list(map("|".join, pools)))


def table_sample(name: str, table: Published, split: Any, direction: str, at_cut: str = "milder") -> Sample:
    if at_cut != "milder":
        raise InputError(
            "A table's cuts lie between its strata, so at_cut has nothing to decide; leave it out."
        )
    at = _first_diseased(table.stages, split)
    table = _pooled(name, table, [table.stages[:at], table.stages[at:]])
    rates, sizes = rates_and_sizes(name, table)
    cells = rates if sizes is None else table.cells
    rows = [row for row in rising_order(table.results) if cells[row].any()]
    labels = [table.results[row] for row in rows]
    choices = [f"Strata of {name}, from the lowest to the highest: {listed(labels, 8)}."]
    if len(rows) < len(cells):
        choices.append(
            f"Empty strata are left out: {listed(np.array(table.results)[~cells.any(axis=1)].tolist())}."
        )
    if sizes is None:
        choices.append("The table holds rates, so there are no intervals.")
    marker = _facing(
        Strata(True, at_cut, cells[rows], labels, sizes is not None, cut_sides(labels)), direction, at_cut
    )
    return Sample(name, marker, table.stages, sizes, choices=choices)


def refuse_for_table(**options: Any) -> None:
    for name, value in options.items():
        if value is not None and np.size(value):
            raise InputError(
                f"{name} applies to data with a row for each subject; give the stage too, or leave it out."
            )


def one_sample(
    values: Any,
    diseased: Any,
    *,
    name: str | None,
    order: Any,
    split: Any,
    missing: Sequence[Any],
    sheet: Any,
    direction: str,
    at_cut: str = "milder",
) -> Sample:
    """Two arrays, or a table of strata in `values` alone."""
    if diseased is None:
        refuse_for_table(missing=missing)
        tables = read_tables(values, order, sheet)
        if len(tables) > 1:
            raise InputError(f"There is a table for each of {listed(tables)}; nbsym.roc_study takes several.")
        ((own_name, table),) = tables.items()
        return table_sample(str(name or own_name), table, split, direction, at_cut)
    if sheet is not None:
        raise InputError("sheet applies to an Excel file only; leave it out.")
    marker, staging = staged_values(values, diseased, order, missing)
    name = str(name or getattr(values, "name", None) or "marker")
    return subject_sample(name, marker, in_two_groups(staging, split), direction, at_cut)
