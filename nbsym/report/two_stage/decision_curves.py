"""Decision curves in words, tables and figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.inference.decision_curves import Decisions
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.subject_marker import SubjectMarker
from nbsym.report.figures.curves import MOST_BANDS, Curve, plot_decision_curves
from nbsym.report.summary import Cell, Chart, Estimate, Summary, Table
from nbsym.report.two_stage.markers import design_in_methods, reading_choices, reading_notes
from nbsym.report.wording.numbers import level_name, percent
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.setting import setting_choices
from nbsym.report.wording.stages import boundary_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SELECTED_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75)
_MOST_RANGES_NAMED = 3
_MOST_ROWS_PRINTED = 20
_HEADINGS = {
    "net_benefit": "Net benefit",
    "standardized_rule_in": "Standardised net benefit, rule-in",
    "interventions_avoided": "Interventions avoided per patient",
    "standardized_rule_out": "Standardised net benefit, rule-out",
}


def decision_summary(marker: Marker, curve: Decisions, rerun: Mapping[str, str]) -> Summary:
    stages, prevalence, _ = setting_choices(curve.setting)
    bare = Summary(
        f"Decision curve for {boundary_name(curve.setting)}",
        finding=[],
        tables={},
        choices=[stages, prevalence, *reading_choices(marker)],
        notes=reading_notes(marker),
        formulas=("nb_rule_in", "nb_rule_out", "rnb_rule_in", "rnb_rule_out"),
        stages=2,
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
        for quantity, heading in _HEADINGS.items()
    }
    methods = (
        "Decision curves give the net benefit of treating those whose risk is at least each threshold probability, "
        f"with pointwise {level_name(first.setting.level)} intervals by the delta method."
    )
    return replace(
        summary,
        finding=[*summary.finding, *(lead + _finding(*pair) for pair in curves)],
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


def _finding(marker: Marker, curve: Decisions) -> str:
    subject = marker.name
    both = "treating everyone and treating no one"
    if not curve.beats_both.any():
        return f"{subject} beats {both} at none of the thresholds."
    apparently = _where(curve.thresholds, curve.beats_both)
    if not curve.intervals:
        return f"{subject} beats {both} at {apparently}."
    if not curve.surely_beats_both.any():
        return f"{subject} is not shown to beat {both} at any threshold, though its curve is higher at {apparently}."
    surely = _where(curve.thresholds, curve.surely_beats_both)
    beyond = "" if surely == apparently else f"; its curve is above both at {apparently}"
    return f"{subject} is shown to beat {both} at {surely}{beyond}."


def _where(thresholds: Floats, chosen: Flags) -> str:
    order = np.argsort(thresholds)
    changes = np.flatnonzero(np.diff(chosen[order], prepend=False, append=False))
    runs = thresholds[order][np.column_stack([changes[::2], changes[1::2] - 1])].tolist()  # their two ends
    if len(runs) > _MOST_RANGES_NAMED:
        return f"{chosen.sum()} of the thresholds from {percent(runs[0][0], 1)} to {percent(runs[-1][1], 1)}"
    spans = [" to ".join(dict.fromkeys(percent(end, 1) for end in run)) for run in runs]
    return f"{'a threshold' if chosen.sum() == 1 else 'thresholds'} of {listed(spans)}"


def decision_table(
    name: str, curve: Decisions, chosen: Flags | None = None, printed: int | None = None
) -> Table:
    bands = curve.intervals.get("net_benefit", np.full((len(curve.thresholds), 2), np.nan))
    columns: dict[str, Sequence[Cell]] = {
        "Threshold": curve.thresholds.tolist(),
        "Net benefit": list(map(Estimate, curve.net_benefit.tolist(), *bands.T.tolist())),
        "Treat all": curve.treat_all.tolist(),
        "sNB rule-in": curve.standardized_rule_in.tolist(),
        "sNB rule-out": curve.standardized_rule_out.tolist(),
        "Avoided": curve.interventions_avoided.tolist(),
    }
    rows = [row for at, row in enumerate(zip(*columns.values(), strict=True)) if chosen is None or chosen[at]]
    note = "Net benefit is in true positives per patient, over treating no one; sNB is standardised net benefit. "
    note += "Avoided is the net number of interventions avoided per patient."
    if curve.setting.harm:
        note += f" All allow for a harm of testing of {curve.setting.harm:.4g} true positives."
    return Table(f"Decision curve of {name}", list(columns), rows, note, printed)


def worth_drawing(curves: Sequence[Decisions], at_least: float = 0) -> Integers:
    """The thresholds in rising order, as far as a little past the last one at which any curve helps."""
    thresholds = curves[0].thresholds
    order = np.argsort(thresholds)
    helps = np.any(
        [curve.net_benefit > 0.02 * curve.setting.prevalence for curve in curves],
        axis=0,
    )
    if not helps.any():
        return order
    shown = order[thresholds[order] <= 1.2 * max(thresholds[helps].max(), at_least)]
    return shown if len(shown) > _MOST_ROWS_PRINTED // 2 else order


def draw_decisions(
    curves: Mapping[str, Decisions],
    quantity: str,
    ax: "Axes",
    marks: Mapping[str, float] | None = None,
    others: Callable[[Floats], Sequence[Curve]] | None = None,
) -> "Axes":
    """`others` gives further curves at the thresholds that are drawn."""
    first = next(iter(curves.values()))
    shown = worth_drawing(list(curves.values()), max((marks or {}).values(), default=0))
    lines = [
        Curve(
            name,
            one.values[quantity][shown],
            *(one.intervals[quantity][shown].T if one.intervals and at < MOST_BANDS else ()),
        )
        for at, (name, one) in enumerate(curves.items())
    ]
    return plot_decision_curves(
        first.thresholds[shown],
        [*lines, *(others(first.thresholds[shown]) if others else ())],
        treat_all=first.untested["treat_all"][quantity][shown],
        treat_none=first.untested["treat_none"][quantity][shown],
        ylabel=_HEADINGS[quantity],
        marks=marks,
        ax=ax,
    )
