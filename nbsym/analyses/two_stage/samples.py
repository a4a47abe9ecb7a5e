"""Subjects or a table of strata, as one marker in two groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nbsym.analyses.inputs.published import Published
from nbsym.analyses.inputs.subjects import filled_groups, stage_sizes, staged_values
from nbsym.analyses.two_stage.ranges import cut_sides, rising_order
from nbsym.analyses.two_stage.strata import pooled, rates_and_sizes, read_tables
from nbsym.data.arrays import Floats, Integers
from nbsym.data.spelling import label_key, listed, quoted
from nbsym.data.stages import Stages
from nbsym.data.workbooks import refuse_sheet
from nbsym.errors import InputError, require_choice
from nbsym.estimation.two_stage.markers import Marker, Strata, Subjects
from nbsym.inference.volume import volume_from
from nbsym.rules.search import AT_CUT, DIRECTIONS


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    marker: Marker
    stages: list[str]
    stage_sizes: Floats | Integers | None  # of everyone with a stage; None for a table of rates
    missing: int = 0
    rows: tuple[Floats, Integers] | None = None  # each subject's value and stage, for pairing
    choices: Sequence[str] = ()

    @property
    def n(self) -> Integers | None:
        """The disease-free and the diseased who have a value; None for a table of rates."""
        return self.marker.sizes.astype(np.int64) if self.marker.counted else None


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


def in_two_groups(staging: Stages, split: Any) -> Stages:
    at = _first_diseased(staging.labels, split)
    if len(staging.labels) == 2:
        return staging
    codes = (staging.codes >= at).astype(np.int8) - (staging.codes < 0).astype(np.int8)  # missing stays -1
    return Stages(["|".join(staging.labels[:at]), "|".join(staging.labels[at:])], codes, staging.given)


def _facing(marker: Marker, direction: str, at_cut: str) -> Marker:
    require_choice("direction", direction, DIRECTIONS)
    require_choice("at_cut", at_cut, AT_CUT)
    higher = volume_from(marker.placements())[0] >= 0.5 if direction == "auto" else direction == "higher"
    return replace(marker, higher=higher, at_cut=at_cut)


def subject_sample(name: str, values: Floats, staging: Stages, direction: str, at_cut: str) -> Sample:
    groups, sizes = filled_groups(quoted(name), values, staging), stage_sizes(staging)
    marker = _facing(Subjects(higher=True, at_cut=at_cut, groups=groups), direction, at_cut)
    return Sample(
        name,
        marker,
        stages=staging.labels,
        stage_sizes=sizes,
        missing=int(sizes.sum() - marker.sizes.sum()),
        rows=(values, staging.codes),
    )


def table_sample(name: str, table: Published, split: Any, direction: str, at_cut: str = "milder") -> Sample:
    if at_cut != "milder":
        raise InputError(
            "A table's cuts lie between its strata, so at_cut has nothing to decide; leave it out."
        )
    at = _first_diseased(table.stages, split)
    table = pooled(name, table, [table.stages[:at], table.stages[at:]])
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
    strata = Strata(
        higher=True,
        at_cut=at_cut,
        table=cells[rows],
        labels=labels,
        holds_counts=sizes is not None,
        sides=cut_sides(labels),
    )
    marker = _facing(strata, direction, at_cut)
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
    refuse_sheet(sheet, "an array")
    marker, staging = staged_values(values, diseased, order, missing)
    name = str(name or getattr(values, "name", None) or "marker")
    return subject_sample(name, marker, in_two_groups(staging, split), direction, at_cut)
