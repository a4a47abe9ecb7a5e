"""`nbsym.roc_study`: the curves of several markers in one setting, their comparisons and decision curves."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.inputs.subjects import read_markers, stage_sizes
from nbsym.analyses.rerun import Origin, options_among
from nbsym.analyses.result import Result
from nbsym.analyses.two_stage.decision_curves import (
    METHODS_SENTENCE,
    DecisionCurve,
    decision_charts,
    decision_curve_of,
    holds_risks,
)
from nbsym.analyses.two_stage.findings import CurveFindings, setting_record
from nbsym.analyses.two_stage.roc_curves import RocCurve, curve_of
from nbsym.analyses.two_stage.samples import (
    Sample,
    in_two_groups,
    refuse_for_table,
    subject_sample,
    table_sample,
)
from nbsym.analyses.two_stage.stakes import Stakes
from nbsym.analyses.two_stage.strata import read_tables
from nbsym.analyses.two_stage.summary import roc_summary
from nbsym.analyses.two_stage.tables import Comparisons
from nbsym.data.columns import Place, distinct, place_in
from nbsym.data.sheet import Sheet
from nbsym.data.spelling import MISSING, Key, label_key, missing_keys, quoted, shown
from nbsym.data.stages import Stages
from nbsym.errors import InputError
from nbsym.report.json import strict
from nbsym.report.summary import Summary

MOST_CURVES = 30
PRINTED_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75)


@dataclass(frozen=True, repr=False, eq=False)
class RocStudy(Result):
    curves: dict[str, RocCurve]
    comparisons: Comparisons  # by the two names
    decision_curves: dict[str, DecisionCurve]
    notes: list[str]
    all_cuts: bool
    all_thresholds: bool
    inputs: tuple[Path, ...]

    def to_dict(self) -> dict[str, Any]:
        decisions = {name: curve.record() for name, curve in self.decision_curves.items()}
        markers = {
            name: CurveFindings(curve, self.all_cuts).record() | {"decision_curve": decisions.get(name)}
            for name, curve in self.curves.items()
        }
        comparisons = [
            {"first": first, "second": second} | asdict(one)
            for (first, second), one in self.comparisons.items()
        ]
        return setting_record(next(iter(self.curves.values()))) | {
            "markers": markers,
            "comparisons": strict(comparisons),
        }

    def summary(self) -> Summary:
        base = roc_summary(
            [CurveFindings(curve, self.all_cuts) for curve in self.curves.values()], self.comparisons
        )
        decisions = list(self.decision_curves.values())
        tables = {}
        for name, curve in self.decision_curves.items():
            suffix = f"-{name}" if len(self.curves) > 1 else ""
            if not self.all_thresholds:
                tables[f"selected-thresholds{suffix}"] = curve.table(
                    np.isin(curve.thresholds, PRINTED_THRESHOLDS)
                )
            tables[f"decision-curve{suffix}"] = replace(
                curve.table(), printed=None if self.all_thresholds else 0
            )
        return replace(
            base,
            finding=[*base.finding, *(curve.finding() for curve in decisions)],
            tables={**base.tables, **tables},
            choices=[*base.choices, *(curve.choice() for curve in decisions)],
            notes=[*base.notes, *self.notes],
            charts={**base.charts, **(decision_charts(decisions) if decisions else {})},
            methods=f"{base.methods} {METHODS_SENTENCE}" if decisions else base.methods,
        )


def _subgroups(table: Sheet, by: str, staging: Stages, missing: Sequence[Any]) -> dict[str, Stages]:
    """The stages of each group of subjects, with everyone else's left out."""
    column, absent = distinct(table.load([by])[0], by), missing_keys(missing) | MISSING
    members: dict[Key, list[int]] = {}
    for position, cell in enumerate(column.values):
        if cell is not None and label_key(cell) not in absent:
            members.setdefault(label_key(cell), []).append(position)
    if not 2 <= len(members) <= MOST_CURVES:
        raise InputError(
            f"by needs a column with 2 to {MOST_CURVES} groups; {quoted(by)} has {len(members):,}."
        )
    return {
        f"{table.name_of(by)} {shown(column.values[positions[0]])}": replace(
            staging, codes=np.where(np.isin(column.index, positions), staging.codes, -1)
        )
        for positions in members.values()
    }


def _in_one_setting(samples: list[Sample]) -> list[Sample]:
    """Tables may differ in their missing subjects, so the fullest one gives the prevalence."""
    fullest = max((one.stage_sizes for one in samples if one.stage_sizes is not None), key=sum, default=None)
    return [replace(one, stage_sizes=fullest) for one in samples]


def _with_risks(samples: list[Sample], risks: bool | None, thresholds: Any) -> list[Sample]:
    if risks is None:
        found = [one for one in samples if holds_risks(one) and (one.marker.higher or one.rows is None)]
        return found if found or thresholds is None else samples
    if not risks and thresholds is not None:
        raise InputError("thresholds apply to decision curves, which are turned off; leave one option out.")
    return samples if risks else []


def roc_study(
    data: Any,
    stage: str | None = None,
    markers: str | Sequence[str] | None = None,
    *,
    by: str | None = None,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    benefits: Sequence[float] | None = None,
    harm: float = 0.0,
    direction: str = "higher",
    at_cut: str = "milder",
    strata: Sequence[float] | None = None,
    risks: bool | None = None,
    thresholds: Any = None,
    all_cuts: bool = False,
    order: Any = None,
    split: Any = None,
    missing: Sequence[Any] = (),
    sheet: str | int | None = None,
) -> RocStudy:
    """What `nbsym roc` prints: `.curves` and `.decision_curves` by marker, and `.comparisons` by pair.

    `data` is a file, a data frame or a dict of columns; without `stage` it is a table of strata. `by` names a
    column of groups, whose curves are compared unpaired. A marker that rises with disease and lies within 0 to 1
    gets a decision curve; `risks` insists on one for every marker, or for none. The rest is as in `roc`.

    >>> import nbsym
    >>> data = {"ill": [0, 0, 0, 1, 1, 1], "a": [1, 2, 3, 4, 5, 6], "b": [1, 2, 5, 3, 4, 6]}
    >>> round(nbsym.roc_study(data, "ill", ["a", "b"]).comparisons["a", "b"].difference, 3)
    0.222
    """
    options = options_among(locals(), "data")
    place: Place = place_in(())
    if stage is None:
        refuse_for_table(markers=markers, by=by, missing=missing)
        tables = read_tables(data, order, sheet)
        samples = _in_one_setting(
            [table_sample(name, one, split, direction, at_cut) for name, one in tables.items()]
        )
    else:
        table, names = read_markers(data, stage, markers, sheet=sheet, others=[by] if by else [])
        staging, place = in_two_groups(table.stages(stage, order=order, missing=missing), split), table.place
        groups = {"": staging} if by is None else _subgroups(table, by, staging, missing)
        samples, everyone = [], stage_sizes(staging)  # subgroups share one prevalence
        for name in names[: MOST_CURVES + 1]:  # enough to be refused below
            values = table.numbers(name, missing=missing)
            for group, members in groups.items():
                sample = subject_sample(
                    f"{name} ({group})" if group else name, values, members, direction, at_cut
                )
                samples.append(replace(sample, stage_sizes=everyone))
        if strata is not None and len(names) > 1:
            raise InputError("strata are in one marker's units; give one marker, or leave them out.")
    if len(samples) > MOST_CURVES:
        raise InputError(
            f"At most {MOST_CURVES} curves can be compared at once; `nbsym evaluate` screens more."
        )
    stakes, origin = Stakes(prevalence, r, threshold, benefits, harm), Origin.of("roc_study", data, options)
    curves = {one.name: curve_of(one, stakes, origin, strata) for one in samples}
    decisions = {
        one.name: decision_curve_of(one, stakes, origin, thresholds, place)
        for one in _with_risks(samples, risks, thresholds)
    }
    comparisons, notes = {}, []
    for first, second in combinations(curves, 2):
        try:
            comparisons[first, second] = curves[first].compare(curves[second])
        except InputError as error:
            notes.append(str(error))
    if comparisons and stage is None:
        notes.append(
            "Tables do not say which subjects they share, so their areas are compared as separate samples."
        )
    return RocStudy(
        curves,
        comparisons=comparisons,
        decision_curves=decisions,
        notes=notes,
        all_cuts=all_cuts,
        all_thresholds=all_cuts or thresholds is not None,
        inputs=origin.inputs,
    )
