"""Decision curves in words, tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nbsym.data.arrays import Flags, Floats
from nbsym.inference.decision_curves import Decisions
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.subject_marker import SubjectMarker
from nbsym.report.decisions import CURVE_NAMES, SELECTED_THRESHOLDS, decision_table, draw_decisions
from nbsym.report.summary import Basis, Chart, Summary
from nbsym.report.two_stage.markers import design_in_methods, reading_choices, reading_notes
from nbsym.report.wording.numbers import level_name, percent
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.setting import stage_choices
from nbsym.report.wording.stages import boundary_name

_MOST_RANGES_NAMED = 3
_MOST_ROWS_PRINTED = 20


def decision_summary(marker: Marker, curve: Decisions, rerun: Mapping[str, str]) -> Summary:
    bare = Summary(
        f"Decision curve for {boundary_name(curve.setting)}",
        finding=[],
        tables={},
        choices=[*stage_choices(curve.setting), *reading_choices(marker)],
        notes=reading_notes(marker),
        basis=Basis(("nb_rule_in", "nb_rule_out", "rnb_rule_in", "rnb_rule_out"), 2),
        methods=design_in_methods(marker),
        rerun=rerun,
    )
    few = (
        len(curve.thresholds) <= _MOST_ROWS_PRINTED
        or not np.isin(curve.thresholds, SELECTED_THRESHOLDS).any()
    )
    return with_decision_curves(bare, [(marker, curve)], alone=True, in_full=few)


def with_decision_curves(
    summary: Summary, curves: Sequence[tuple[Marker, Decisions]], *, alone: bool, in_full: bool
) -> Summary:
    """`alone` is for a summary of one marker. Unless `in_full`, only a few thresholds are printed."""
    if not curves:
        return summary
    tables, first = {}, curves[0][1]
    lead = "Read as a risk, " if summary.finding and isinstance(curves[0][0], SubjectMarker) else ""
    for marker, curve in curves:
        suffix = "" if alone else f"-{marker.name}"
        tables[f"decision-curve{suffix}"] = decision_table(marker.name, curve, printed=None if in_full else 0)
        if not in_full:
            selected = np.isin(curve.thresholds, SELECTED_THRESHOLDS)
            printed = None if alone and isinstance(marker, SubjectMarker) else 0
            tables[f"selected-thresholds{suffix}"] = decision_table(marker.name, curve, selected, printed)
    # Groups with prevalences of their own cannot share a line for treating everyone.
    together = all(np.array_equal(curve.setting.rho, first.setting.rho) for _, curve in curves)
    named = {marker.name: curve for marker, curve in curves}
    panels = {"": named} if together else {f"-{name}": {name: curve} for name, curve in named.items()}
    charts = {
        quantity.replace("_", "-") + suffix: Chart(
            f"{heading}, by threshold probability.", partial(draw_decisions, panel, quantity)
        )
        for suffix, panel in panels.items()
        for quantity, heading in CURVE_NAMES.items()
    }
    methods = (
        "Decision curves give the net benefit of treating those whose risk is at least each threshold probability, "
        f"with pointwise {level_name(first.setting.level)} intervals by the delta method."
    )
    return replace(
        summary,
        finding=[*summary.finding, *(lead + _finding(marker.name, curve) for marker, curve in curves)],
        tables={**summary.tables, **tables},
        details=[*summary.details, *(_choice(marker) for marker, _ in curves)],
        charts={**summary.charts, **charts},
        methods=f"{summary.methods} {methods}".strip(),
    )


def _choice(marker: Marker) -> str:
    if isinstance(marker, SubjectMarker):
        risk = marker.name if marker.higher else f"1 - {marker.name}"
        return f"Decision curve: {risk} is read as a risk, and is positive at or above the threshold."
    return f"Decision curve: the risks of {marker.name} are its post-test probabilities on the hull, which flatters it."


def _finding(name: str, curve: Decisions) -> str:
    both = "treating everyone and treating no one"
    if not curve.beats_both.any():
        return f"{name} beats {both} at none of the thresholds."
    apparently = _where(curve.thresholds, curve.beats_both)
    if not curve.intervals:
        return f"{name} beats {both} at {apparently}."
    if not curve.surely_beats_both.any():
        return f"{name} is not shown to beat {both} at any threshold, though its curve is higher at {apparently}."
    surely = _where(curve.thresholds, curve.surely_beats_both)
    beyond = "" if surely == apparently else f"; its curve is above both at {apparently}"
    return f"{name} is shown to beat {both} at {surely}{beyond}."


def _where(thresholds: Floats, chosen: Flags) -> str:
    order = np.argsort(thresholds)
    changes = np.flatnonzero(np.diff(chosen[order], prepend=False, append=False))
    runs = thresholds[order][np.column_stack([changes[::2], changes[1::2] - 1])].tolist()  # their two ends
    if len(runs) > _MOST_RANGES_NAMED:
        return f"{chosen.sum()} of the thresholds from {percent(runs[0][0], 1)} to {percent(runs[-1][1], 1)}"
    spans = [" to ".join(dict.fromkeys(percent(end, 1) for end in run)) for run in runs]
    return f"{'a threshold' if chosen.sum() == 1 else 'thresholds'} of {listed(spans)}"
