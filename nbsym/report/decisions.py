"""The table and the figure of a decision curve that acts on risks, for `evaluate` and the two-stage calls."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.inference.decision_curves import Decisions
from nbsym.report.figures.curves import Curve, plot_decision_curves
from nbsym.report.summary import Cell, Estimate, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SELECTED_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75)
_FEWEST_DRAWN = 11  # thresholds
CURVE_NAMES = {
    "net_benefit": "Net benefit",
    "standardized_rule_in": "Standardised net benefit, rule-in",
    "interventions_avoided": "Interventions avoided per patient",
    "standardized_rule_out": "Standardised net benefit, rule-out",
}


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
    helps = np.any([curve.net_benefit > 0.02 * curve.setting.prevalence for curve in curves], axis=0)
    if not helps.any():
        return order
    shown = order[thresholds[order] <= 1.2 * max(thresholds[helps].max(), at_least)]
    return shown if len(shown) >= _FEWEST_DRAWN else order


def draw_decisions(
    curves: Mapping[str, Decisions],
    quantity: str,
    ax: "Axes",
    marks: Mapping[str, float] | None = None,
    others: Callable[[Floats], Sequence[Curve]] | None = None,
) -> None:
    """`others` gives further curves at the thresholds that are drawn."""
    first = next(iter(curves.values()))
    shown = worth_drawing(list(curves.values()), max((marks or {}).values(), default=0))
    lines = [
        Curve(name, one.values[quantity][shown], one.intervals[quantity][shown] if one.intervals else None)
        for name, one in curves.items()
    ]
    plot_decision_curves(
        first.thresholds[shown],
        [*lines, *(others(first.thresholds[shown]) if others else ())],
        ax,
        treat_all=first.untested["treat_all"][quantity][shown],
        treat_none=first.untested["treat_none"][quantity][shown],
        ylabel=CURVE_NAMES[quantity],
        marks=marks,
    )
