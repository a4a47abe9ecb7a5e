"""`nbsym.evaluate_table`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any

from nbsym.analyses.inputs.context import Context, context_for
from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.inputs.published import Published, rates_and_counts, read_published
from nbsym.analyses.markers.evaluation import Evaluation
from nbsym.analyses.markers.findings import Comparison, MarkerResult, Population, ranked
from nbsym.analyses.rerun import Origin, options_among
from nbsym.data.axes import axis_key, rows_in_order
from nbsym.data.stages import MAX_STAGES, parse_order
from nbsym.errors import InputError
from nbsym.estimation.assessment import Assessment, assess_table
from nbsym.estimation.comparison import contrast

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
    order: str | Sequence[str] | None = None,
    sizes: Sequence[int] | None = None,
    sheet: str | int | None = None,
    population: int = 1000,
    workup_risk: float | None = None,
    missed_risk: float | Sequence[float] | None = None,
) -> Evaluation:
    """Evaluate published counts or rates. Rows are test results and columns are true stages, mildest first.

    `counts` is an array, a data frame, a file, or a dict of those by marker. Whole numbers are counts. Columns
    that sum to 1 or to 100 are rates: they need the `prevalence`, or the number of subjects in each stage as
    `sizes`, and get intervals only with `sizes`. `order` names the stages from disease-free to most severe.
    The other options are those of `evaluate`.

    >>> import nbsym
    >>> test = nbsym.evaluate_table([[48, 10], [12, 30]], r=1 / 4).markers["test"]
    >>> round(test.estimates["rnb_rule_in"], 3), [round(end, 3) for end in test.intervals["rnb_rule_in"]]
    (0.675, [0.532, 0.818])
    """
    options = options_among(locals(), "counts")
    tables = _read(counts, _unpooled(order), sheet)
    first = next(iter(tables.values()))
    read = {name: rates_and_counts(name, table, sizes) for name, table in tables.items()}
    totals = [subjects.sum(axis=0) for _, subjects in read.values() if subjects.any()]
    context = context_for(
        first.stages,
        max(totals, key=sum, default=None),
        prevalence=prevalence,
        r=r,
        threshold=threshold,
        utility=utility,
        loss=loss,
        harm=harm,
        results=first.results,
    )
    people = Population.checked(population, workup_risk, missed_risk, len(first.stages))
    names = list(tables)
    assessments: list[Assessment] = [assess_table(*read[name], context.setting) for name in names]
    notes = [
        note
        for name, found in zip(names, assessments, strict=True)
        for note in _order_notes(name, tables[name], found, context)
    ]
    if len(first.results) > len(first.stages) == 2 and not context.matrix_given:
        notes.append(
            f"Every result after {first.results[0]} counts as positive. `nbsym roc` finds the best cut instead."
        )
    ranking = ranked(assessments, context)
    comparisons = [
        Comparison(names[one], names[other], contrast(assessments[one], assessments[other], context.setting))
        for one, other in combinations(ranking[:COMPARED_UP_TO], 2)
    ]
    uncertainty = (
        "Intervals use the delta method and take the published cuts as fixed in advance."
        if totals
        else "Rates were rescaled to sum to exactly 1. Without the stage sizes there are no intervals."
    )
    origin = Origin.of("evaluate_table", counts, options)
    return Evaluation(
        context,
        markers={
            name: MarkerResult(name, assessment, context, people, from_table=True)
            for name, assessment in zip(names, assessments, strict=True)
        },
        ranking=[names[marker] for marker in ranking],
        comparisons=comparisons,
        choices=[
            *context.choices,
            f"Results: {' < '.join(first.results)}; {first.results[0]} is negative.",
            uncertainty,
        ],
        notes=notes,
        rerun=origin.details(context, [table.cells for table in tables.values()]),
        inputs=(*context.inputs, *_files_in(counts)),
    )


def _files_in(source: Any) -> list[Path]:
    if isinstance(source, Mapping):
        return [path for table in source.values() for path in _files_in(table)]
    return [Path(source)] if isinstance(source, str | PathLike) else []


def _unpooled(order: str | Sequence[str] | None) -> list[str] | None:
    """In a table, "1|2" can only be the label of a column that is pooled already."""
    return None if order is None else ["|".join(pool) for pool in parse_order(order)]


def _read(source: Any, stages: list[str] | None, sheet: str | int | None) -> dict[str, Published]:
    if isinstance(source, Mapping):
        tables: dict[str, Published] = {}
        for name, table in source.items():
            within = _read(table, stages, sheet)
            tables |= {
                str(name) if len(within) == 1 else f"{name} {part}": one for part, one in within.items()
            }
    else:
        tables = read_published(source, stages, sheet)
    if not tables:
        raise InputError("Give at least one table.")
    first = next(iter(tables.values()))
    for name, table in tables.items():
        if max(table.cells.shape) > MAX_STAGES:
            raise InputError(
                f"The table {name!r} has shape {table.cells.shape}; the limit is {MAX_STAGES} on each side."
            )
        if (table.stages, len(table.results)) != (first.stages, len(first.results)):
            raise InputError(
                f"The table {name!r} needs the same stages and as many results as the first table."
            )
    return {
        name: replace(first, cells=rows_in_order(table.cells, table.results, first.results))
        for name, table in tables.items()
    }


def _order_notes(name: str, table: Published, assessment: Assessment, context: Context) -> list[str]:
    """A test that is worse than chance usually means that one axis is upside down."""
    values = dict(zip(context.setting.names, assessment.estimates, strict=True))
    if values["sensitivity"] + values["specificity"] > 1 - 1e-9:
        return []
    reading = (
        f"Read with the stages {' < '.join(table.stages)} and the results {' < '.join(table.results)}, the table "
        f"{name!r} is positive more often without disease than with it."
    )
    keys = set(map(axis_key, table.results))
    if keys <= set(map(axis_key, table.stages)) or all(isinstance(key, float) for key in keys):
        return [f"{reading} Check that both run from mildest to most severe."]
    raise InputError(
        f"{reading} List both from mildest to most severe or, if they are, number the results from 0."
    )
