"""The decision curves of models' predicted risks at each boundary, and the differences between them."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nbsym.inference.decision_curves import CurveDifference, Decisions
from nbsym.inference.findings import Findings
from nbsym.report.evaluation.charts import marker_curves, threshold_mark
from nbsym.report.figures.canvas import percent_scale
from nbsym.report.figures.curves import Curve, plot_curves
from nbsym.report.summary import Cell, Chart, Estimate, Share, Table
from nbsym.report.two_stage.decision_curves import (
    SELECTED_THRESHOLDS,
    decision_table,
    draw_decisions,
    worth_drawing,
)
from nbsym.report.wording.numbers import level_name
from nbsym.report.wording.stages import boundary_name, opening

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MODELS = 5
_PAIRS = 3


def risk_curves(found: Findings) -> tuple[dict[str, Table], dict[str, Chart]]:
    """Where a model gives risks, its curve acts on them at each threshold, and replaces that of a fixed rule."""
    boundaries: dict[str, dict[str, Decisions]] = {}
    for marker in found.leaders(_MODELS):
        for curve in marker.decision_curves:
            boundaries.setdefault(curve.from_stage, {})[marker.name] = curve
    tables, charts = {}, {}
    bands = f"Bands are pointwise {level_name(found.setting.level)} intervals."
    for stage, curves in boundaries.items():
        main = stage == found.stages[found.setting.split]
        suffix, name = "" if main else f"-{stage}", boundary_name(next(iter(curves.values())).setting)
        charts[f"decision-curve{suffix}"] = Chart(
            f"Decision curve for {name}: a model treats those whose risk reaches each threshold. It helps where it "
            f"is above both treating everyone and treating no one. {bands}",
            partial(_draw, found, curves, main),
        )
        for model, curve in curves.items():
            tables[f"decision-curve-{model}{suffix}"] = decision_table(
                f"{model}, for {name}", curve, printed=0
            )
    rows: list[list[Cell]] = []
    for pair in [pair for pair in found.comparisons if pair.decision_curves][:_PAIRS]:
        for gap in pair.decision_curves:
            name = boundary_name(found.setting.at_boundary(found.stages.index(gap.from_stage)))
            label = f"{pair.first} less {pair.second}"
            rows += [
                [
                    label,
                    opening(name),
                    Share(gap.thresholds[at]),
                    Estimate(gap.differences[at], *gap.intervals[at]),
                ]
                for at in np.flatnonzero(np.isin(gap.thresholds, SELECTED_THRESHOLDS))
            ]
            curves = boundaries.get(gap.from_stage, {})
            shown = worth_drawing(list(curves.values())) if curves else np.arange(len(gap.thresholds))
            charts[f"curve-difference-{pair.first}-{pair.second}-{gap.from_stage}"] = Chart(
                f"Net benefit of {label}, for {name}, in the subjects who have both. {bands}",
                partial(_draw_difference, label, gap, shown),
            )
    if rows:
        columns = ["Models", "Boundary", "Threshold", "Difference in net benefit"]
        tables["curve-differences"] = Table("Differences between decision curves", columns, rows, printed=0)
    return tables, charts


def _draw(found: Findings, curves: dict[str, Decisions], main: bool, ax: "Axes") -> "Axes":
    if not main:
        return draw_decisions(curves, "net_benefit", ax)
    fixed = [marker for marker in found.leaders(_MODELS) if marker.name not in curves]
    return draw_decisions(
        curves, "net_benefit", ax, threshold_mark(found.setting), partial(marker_curves, fixed)
    )


def _draw_difference(label: str, gap: CurveDifference, shown: np.ndarray, ax: "Axes") -> "Axes":
    ax = plot_curves(
        gap.thresholds[shown],
        [Curve(label, gap.differences[shown], *gap.intervals[shown].T)],
        xlabel="Threshold probability",
        ylabel="Difference in net benefit",
        references=[Curve("No difference", 0.0)],
        ax=ax,
    )
    percent_scale(ax, "x")
    return ax
