"""The figures of an ROC analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from nbsym.analyses.two_stage.findings import CurveFindings
from nbsym.estimation.two_stage.binormal import Binormal
from nbsym.estimation.two_stage.operating import OperatingPoint
from nbsym.report.summary import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def joint_chart(found: Sequence[CurveFindings]) -> Chart:
    return Chart("ROC curves.", lambda ax: _draw_curves(found, ax))


def own_charts(one: CurveFindings) -> dict[str, Chart]:
    name = one.curve.name
    harmless = ", were testing harmless" if one.curve.context.setting.harm else ""
    return {
        "roc": Chart(
            f"The ROC curve of {name}, its convex hull, and the line of equal net benefit through the best cut.",
            lambda ax: _draw_curve(one, ax),
        ),
        "map": Chart(f"The best cut of {name} for each patient{harmless}.", lambda ax: _draw_map(one, ax)),
    }


def _place(point: OperatingPoint) -> tuple[float, float]:
    return 1 - point.specificity, point.sensitivity


def _draw_curves(found: Sequence[CurveFindings], ax: "Axes") -> "Axes":
    from nbsym.report.figures.roc_space import plot_roc

    return plot_roc({one.curve.name: one.curve.sample.marker.outline.points for one in found}, ax=ax)


def _draw_curve(one: CurveFindings, ax: "Axes") -> "Axes":
    from nbsym.report.figures.roc_space import plot_roc

    marker = one.curve.sample.marker
    curves: dict[str, Any] = {one.curve.name: marker.outline.points}
    if isinstance(one.binormal, Binormal):
        curves["Binormal fit"] = one.binormal.points()
    return plot_roc(
        curves,
        hull=marker.hull.points,
        best=_place(one.best),
        slope=one.best.oos,
        best_label=f"Best: {one.best.rule}",
        points={
            "Youden": _place(one.points["youden"]),
            "Nearest corner": _place(one.points["nearest_corner"]),
        },
        ax=ax,
    )


def _draw_map(one: CurveFindings, ax: "Axes") -> "Axes":
    from nbsym.report.figures.cut_map import plot_cut_map

    marker = one.curve.sample.marker
    labels = list(map(marker.rule, marker.hull.values.tolist()))
    return plot_cut_map(one.curve.slopes, labels, point=(one.best.prevalence, one.best.r), ax=ax)
