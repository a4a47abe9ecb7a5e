"""The decision curves of models' predicted risks at each boundary, and the differences between them."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from nbsym.inference.decision_curves import Decisions
from nbsym.inference.findings import Findings
from nbsym.report.decisions import SELECTED_THRESHOLDS, decision_table, draw_decisions, worth_drawing
from nbsym.report.evaluation.charts import marker_curves, threshold_mark
from nbsym.report.figures.curves import Curve, plot_curves
from nbsym.report.summary import Chart, Estimate, Row, Share, Table
from nbsym.report.wording.numbers import level_name
from nbsym.report.wording.stages import boundary_name, opening

_MODELS = 5
_PAIRS = 3


def risk_curves(found: Findings) -> tuple[dict[str, Table], dict[str, Chart]]:
    """Where a model gives risks, its curve acts on them at each threshold, and replaces that of a fixed rule."""
    boundaries: dict[str, dict[str, Decisions]] = {}
    for marker in found.leaders(_MODELS):
        for curve in marker.decision_curves:
            boundaries.setdefault(curve.from_stage, {})[marker.name] = curve
    tables, charts = {}, {}
    for stage, curves in boundaries.items():
        main = stage == found.stages[found.setting.split]
        suffix, name = "" if main else f"-{stage}", _boundary_at(found, stage)
        fixed = [marker for marker in found.leaders(_MODELS) if main and marker.name not in curves]
        marks = threshold_mark(found.setting) if main else {}
        charts[f"decision-curve{suffix}"] = Chart(
            f"Decision curve for {name}: a model treats those whose risk reaches each threshold. It helps where it "
            f"is above both treating everyone and treating no one. {_bands(found)}",
            partial(draw_decisions, curves, "net_benefit", marks=marks, others=partial(marker_curves, fixed)),
        )
        for model, curve in curves.items():
            tables[f"decision-curve-{model}{suffix}"] = decision_table(
                f"{model}, for {name}", curve, printed=0
            )
    differences, difference_charts = _differences(found, boundaries)
    return tables | {"curve-differences": differences}, charts | difference_charts


def _differences(
    found: Findings, boundaries: Mapping[str, Mapping[str, Decisions]]
) -> tuple[Table, dict[str, Chart]]:
    rows: list[Row] = []
    charts = {}
    for pair in [pair for pair in found.comparisons if pair.decision_curves][:_PAIRS]:
        for gap in pair.decision_curves:
            label, name = f"{pair.first} less {pair.second}", _boundary_at(found, gap.from_stage)
            rows += [
                {
                    "Models": label,
                    "Boundary": opening(name),
                    "Threshold": Share(gap.thresholds[at]),
                    "Difference in net benefit": Estimate(gap.differences[at], *gap.intervals[at]),
                }
                for at in np.flatnonzero(np.isin(gap.thresholds, SELECTED_THRESHOLDS))
            ]
            curves = list(boundaries.get(gap.from_stage, {}).values())
            shown = worth_drawing(curves) if curves else np.arange(len(gap.thresholds))
            charts[f"curve-difference-{pair.first}-{pair.second}-{gap.from_stage}"] = Chart(
                f"Net benefit of {label}, for {name}, in the subjects who have both. {_bands(found)}",
                partial(
                    plot_curves,
                    gap.thresholds[shown],
                    [Curve(label, gap.differences[shown], gap.intervals[shown])],
                    xlabel="Threshold probability",
                    ylabel="Difference in net benefit",
                    percent="x",
                    references=[Curve("No difference", 0.0)],
                ),
            )
    return Table.of("Differences between decision curves", rows, printed=0), charts


def _boundary_at(found: Findings, stage: str) -> str:
    return boundary_name(found.setting.at_boundary(found.stages.index(stage)))


def _bands(found: Findings) -> str:
    return f"Bands are pointwise {level_name(found.setting.level)} intervals."
