"""Reading tables of results by stages, and pooling their stages."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.analyses.inputs.matrices import is_labelled
from nbsym.analyses.inputs.published import rates_and_counts, read_published
from nbsym.data.arrays import Floats
from nbsym.data.matrices.orientation import LabelledMatrix
from nbsym.data.stages import parse_order
from nbsym.errors import InputError

MOST_SUBJECTS_IN_A_TABLE = 10**12


def _is_column(source: Any) -> bool:
    if hasattr(source, "ndim"):
        return bool(source.ndim == 1)
    return isinstance(source, Collection) and not isinstance(next(iter(source), None), Collection)


def read_tables(source: Any, order: Any, reading: Mapping[str, Any]) -> dict[str, LabelledMatrix]:
    """Each table of results by stages, with its columns ordered and pooled as `order` says."""
    pools = None if order is None else parse_order(order)
    labelled = is_labelled(source)
    if not labelled and (isinstance(source, Mapping) or _is_column(source)):
        raise InputError(
            "Say who is diseased: give each subject's stage too, or a table of results by stages."
        )
    try:
        tables = read_published(source, [label for pool in pools or () for label in pool] or None, reading)
    except InputError as error:
        if not labelled or (isinstance(source, str | PathLike) and not Path(source).is_file()):
            raise
        raise InputError(
            f"{error} If each row is a subject, name the columns with --stage and --marker."
        ) from None
    if not labelled:
        tables = {
            name: replace(table, results=[f"row {at}" for at in range(len(table.values))])
            for name, table in tables.items()
        }
    for name, table in tables.items():
        rates_and_counts(name, table, None)  # refuses bad cells before pooling can hide them
        if table.values.sum() > MOST_SUBJECTS_IN_A_TABLE:
            raise InputError(
                f"The table {name!r} holds over {MOST_SUBJECTS_IN_A_TABLE:.0e} subjects; check its counts."
            )
    return {name: pooled(name, table, pools) if pools else table for name, table in tables.items()}


def rates_and_sizes(name: str, table: LabelledMatrix) -> tuple[Floats, Floats | None]:
    """Columns that sum to 1, and the subjects behind each if the table holds counts."""
    rates, counts = rates_and_counts(name, table, None)
    return rates, counts.sum(axis=0) if counts.any() else None


def pooled(name: str, table: LabelledMatrix, pools: Sequence[Sequence[str]]) -> LabelledMatrix:
    if len(pools) == len(table.stages):
        return table
    if rates_and_sizes(name, table)[1] is None:
        raise InputError(
            f"The table {name!r} holds rates, and pooling stages needs their sizes. Give counts."
        )
    starts = np.cumsum([0, *map(len, pools[:-1])])
    return replace(
        table, values=np.add.reduceat(table.values, starts, axis=1), stages=list(map("|".join, pools))
    )
