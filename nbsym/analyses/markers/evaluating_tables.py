"""`nbsym.evaluate_table`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbsym.analyses.inputs.options import Prevalence, population_for
from nbsym.analyses.inputs.published import TABLE_READING, rates_and_counts, read_published
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.markers.evaluation import Evaluation
from nbsym.analyses.rerun import Origin, options_among
from nbsym.data.axes import axis_key, rows_in_order
from nbsym.data.matrices.orientation import LabelledMatrix
from nbsym.data.stages import MAX_LABELS, pooled_labels
from nbsym.errors import InputError
from nbsym.inference.assessment import assess_table
from nbsym.inference.comparing import contrast
from nbsym.inference.marker_results import MarkerResult
from nbsym.inference.measures import measures
from nbsym.inference.ranking import Ranking, boundary_leaders
from nbsym.report.evaluation.notes import worse_than_chance

if TYPE_CHECKING:
    from nbsym.analyses.inputs.own_model import Assume, Define, Using

COMPARED_UP_TO = 20


def evaluate_table(
    counts: Any,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    utility: Any = None,
    *,
    threshold: float | None = None,
    loss: Any = None,
    harm: float = 0.0,
    split: Any = None,
    level: float = 0.95,
    quantities: str | Sequence[str] = (),
    define: "Define" = (),
    assume: "Assume" = (),
    using: "Using" = None,
    order: str | Sequence[str] | None = None,
    sizes: Sequence[int] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    population: int = 1000,
    workup_risk: float | None = None,
    missed_risk: float | Sequence[float] | None = None,
) -> Evaluation:
    """Evaluate published counts or rates. Rows are test results and columns are true stages, mildest first.

    `counts` is an array, a data frame, a file, or a dict of those by marker. Whole numbers are counts. Columns
    that sum to 1 or to 100 are rates: they need the `prevalence`, or the number of subjects in each stage as
    `sizes`, and get intervals only with `sizes`. `order` names the stages from disease-free to most severe.
    `sheet`, `decimal` and `encoding` are as in `Cohort`, and the other options are those of `evaluate`.

    >>> import nbsym
    >>> test = nbsym.evaluate_table([[48, 10], [12, 30]], r=1 / 4).markers["test"]
    >>> round(test.estimates["rnb_rule_in"], 3), [round(end, 3) for end in test.intervals["rnb_rule_in"]]
    (0.675, [0.532, 0.818])
    """
    options = options_among(locals(), "counts")
    # In a table, "1|2" can only be the label of a column that is pooled already.
    stages = None if order is None else pooled_labels(order)
    tables = _read(counts, stages, {name: options[name] for name in TABLE_READING})
    first = next(iter(tables.values()))
    read = {name: rates_and_counts(name, table, sizes) for name, table in tables.items()}
    totals = [subjects.sum(axis=0) for _, subjects in read.values() if subjects.any()]
    setting = SettingOptions.among(options).for_stages(
        first.stages, max(totals, key=sum, default=None), results=first.results
    )
    people = population_for(setting, population, workup_risk, missed_risk)
    assessed = {name: assess_table(*table, setting) for name, table in read.items()}
    markers = {
        name: MarkerResult(setting, measured.arrays, name, found, people)
        for (name, found), measured in zip(assessed.items(), measures([*assessed.values()]), strict=True)
    }
    for marker in markers.values():
        _require_order(marker)
    ranking = Ranking.of(assessed).order
    pairs = combinations(ranking[:COMPARED_UP_TO], 2)
    return Evaluation(
        setting,
        markers,
        ranking,
        comparisons=[contrast({name: assessed[name] for name in pair}) for pair in pairs],
        boundary_leaders=boundary_leaders(assessed, (), setting),
        notes=[note for table in tables.values() for note in table.notes],
        rerun=Origin.of("evaluate_table", counts, options).details(
            setting, [table.values for table in tables.values()]
        ),
        inputs=(*setting.inputs, *_files_in(counts)),
    )


def _files_in(source: Any) -> list[Path]:
    if isinstance(source, Mapping):
        return [path for table in source.values() for path in _files_in(table)]
    return [Path(source)] if isinstance(source, str | PathLike) else []


def _read(source: Any, stages: list[str] | None, reading: Mapping[str, Any]) -> dict[str, LabelledMatrix]:
    if isinstance(source, Mapping):
        tables: dict[str, LabelledMatrix] = {}
        for name, table in source.items():
            within = _read(table, stages, reading)
            tables |= {
                str(name) if len(within) == 1 else f"{name} {part}": one for part, one in within.items()
            }
    else:
        tables = read_published(source, stages, reading)
    if not tables:
        raise InputError("Give at least one table.")
    first = next(iter(tables.values()))
    for name, table in tables.items():
        if max(table.values.shape) > MAX_LABELS:
            raise InputError(
                f"The table {name!r} has shape {table.values.shape}; the limit is {MAX_LABELS} on each side."
            )
        if (table.stages, len(table.results)) != (first.stages, len(first.results)):
            raise InputError(
                f"The table {name!r} needs the same stages and as many results as the first table."
            )
    return {
        name: replace(
            first, values=rows_in_order(table.values, table.results, first.results), notes=table.notes
        )
        for name, table in tables.items()
    }


def _require_order(marker: MarkerResult) -> None:
    """A test that is worse than chance usually means that an axis is upside down, unless its labels order it."""
    keys = set(map(axis_key, marker.setting.results))
    ordered = keys <= set(map(axis_key, marker.setting.stages)) or all(isinstance(key, float) for key in keys)
    if not ordered and (reading := worse_than_chance(marker)):
        raise InputError(
            f"{reading} List both from mildest to most severe or, if they are, number the results from 0."
        )
