"""From a cohort's column, two arrays or a table of strata to one marker in two groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from nbsym.analyses.inputs.published import TABLE_READING
from nbsym.analyses.rerun import Origin
from nbsym.analyses.two_stage.strata import pooled, rates_and_sizes, read_tables
from nbsym.data.checks import refuse_reading
from nbsym.data.cohort import Cohort
from nbsym.data.matrices.orientation import LabelledMatrix
from nbsym.data.matrices.ranges import rising_order
from nbsym.data.spelling import quoted_list
from nbsym.data.stages import split_index
from nbsym.errors import InputError, require_choice
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.subject_marker import SubjectMarker
from nbsym.inference.roc.table_marker import TableMarker
from nbsym.rules.rule import require_every_stage
from nbsym.rules.search.options import AT_CUT, DIRECTIONS

_Marker = TypeVar("_Marker", bound=Marker)


def _first_diseased(stages: Sequence[str], split: Any) -> int:
    if split is None and len(stages) > 2:
        raise InputError(
            f"Two groups are needed, but there are {len(stages)} stages: {quoted_list(stages)}. Name the mildest "
            f"one that counts as diseased with --split (split= in Python), or pool them as in "
            f"--order '{stages[0]},{'|'.join(stages[1:])}'."
        )
    return 1 if split is None else split_index(stages, split)


def in_two_groups(cohort: Cohort, split: Any) -> Cohort:
    return cohort.split_at(_first_diseased(cohort.stages, split))


def _facing(marker: _Marker, direction: str | None, at_cut: str) -> _Marker:
    require_choice("direction", direction or "higher", DIRECTIONS)
    require_choice("at_cut", at_cut, AT_CUT)
    higher = marker.area[0] >= 0.5 if direction == "auto" else direction != "lower"
    return replace(marker, higher=higher, direction_given=direction is not None, at_cut=at_cut)


def subject_marker(
    name: str, cohort: Cohort, column: str, direction: str | None, at_cut: str = "milder"
) -> SubjectMarker:
    cohort.require_two_clusters(1)
    marker = SubjectMarker(name, column, cohort.stages, cohort, levels=cohort.levels(column))
    require_every_stage(name, marker.n, cohort.stages)
    return _facing(marker, direction, at_cut)


def table_marker(
    name: str, table: LabelledMatrix, split: Any, direction: str | None, at_cut: str = "milder"
) -> TableMarker:
    if at_cut != "milder":
        raise InputError(
            "A table's cuts lie between its strata, so at_cut has nothing to decide; leave it out."
        )
    at = _first_diseased(table.stages, split)
    table = pooled(name, table, [table.stages[:at], table.stages[at:]])
    rates, sizes = rates_and_sizes(name, table)
    cells = rates if sizes is None else table.values
    rows = [row for row in rising_order(table.results) if cells[row].any()]
    marker = TableMarker(
        name,
        name,
        table.stages,
        cells[rows],
        holds_counts=sizes is not None,
        empty=[label for label, row in zip(table.results, cells, strict=True) if not row.any()],
        notes=table.notes,
        levels=[table.results[row] for row in rows],
    )
    return _facing(marker, direction, at_cut)


def tables_in(source: Any, reading: Mapping[str, Any], **subject_options: Any) -> dict[str, LabelledMatrix]:
    """The tables of strata, if no option is given that only subjects can have."""
    for name, value in {**reading, **subject_options}.items():
        if name not in ("order", *TABLE_READING) and value is not None and np.size(value):
            raise InputError(
                f"{name} applies to data with a row for each subject; give the stage too, or leave it out."
            )
    return read_tables(source, reading.get("order"), {name: reading.get(name) for name in TABLE_READING})


def one_marker(
    call: str, values: Any, diseased: Any, options: Mapping[str, Any], reading: Mapping[str, Any]
) -> tuple[Marker, Origin]:
    """Two arrays, or a table of strata in `values` alone. `options` are those of the call."""
    name, split, direction = options["name"], options["split"], options["direction"]
    at_cut = options.get("at_cut", "milder")
    if diseased is None:
        tables = tables_in(values, reading, strata=options.get("strata"))
        if len(tables) > 1:
            raise InputError(
                f"There is a table for each of {quoted_list(tables)}; nbsym.roc_study takes several."
            )
        ((own_name, table),) = tables.items()
        marker = table_marker(str(name or own_name), table, split, direction, at_cut)
        return marker, Origin.of(call, values, {**options, **reading})
    refuse_reading("an array", sheet=reading.get("sheet"))
    name = str(name or getattr(values, "name", None) or ("marker" if call == "roc" else "risk"))
    if reading.get("levels") is not None:
        reading = {**reading, "levels": {name: reading["levels"]}}
    cohort = in_two_groups(Cohort.from_arrays({name: values}, diseased, **reading), split)
    return subject_marker(name, cohort, name, direction, at_cut), Origin(call, {**options, **cohort.options})
