"""The figures of an ROC analysis."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from nbsym.inference.roc.binormal import Binormal
from nbsym.inference.roc.curve import RocAnalysis
from nbsym.inference.roc.operating import OperatingPoint
from nbsym.report.figures.cut_map import plot_cut_map
from nbsym.report.figures.roc_space import plot_roc
from nbsym.report.summary import Chart
from nbsym.report.two_stage.cuts import who_is_positive

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def joint_chart(curves: Sequence[RocAnalysis]) -> Chart:
    return Chart("ROC curves.", partial(_draw_curves, curves))


def own_charts(curve: RocAnalysis) -> dict[str, Chart]:
    name = curve.name
    harmless = ", were testing harmless" if curve.setting.harm else ""
    return {
        "roc": Chart(
            f"The ROC curve of {name}, its convex hull, and the line of equal net benefit through the best cut.",
            partial(_draw_curve, curve),
        ),
        "map": Chart(f"The best cut of {name} for each patient{harmless}.", partial(_draw_map, curve)),
    }


def _place(point: OperatingPoint) -> tuple[float, float]:
    return 1 - point.specificity, point.sensitivity


def _draw_curves(curves: Sequence[RocAnalysis], ax: "Axes") -> None:
    plot_roc({curve.name: curve.marker.outline.coordinates for curve in curves}, ax)


def _draw_curve(curve: RocAnalysis, ax: "Axes") -> None:
    marker = curve.marker
    lines: dict[str, Any] = {curve.name: marker.outline.coordinates}
    if isinstance(curve.ratings_fit, Binormal):
        lines["Binormal fit"] = curve.ratings_fit.points()
    plot_roc(
        lines,
        ax,
        hull=marker.hull.coordinates,
        best=_place(curve.best.if_tested),
        slope=curve.best.oos,
        best_label=f"Best: {curve.best.if_tested.rule}",
        points={
            "Youden": _place(curve.points["youden"]),
            "Nearest corner": _place(curve.points["nearest_corner"]),
        },
    )


def _draw_map(curve: RocAnalysis, ax: "Axes") -> None:
    marker = curve.marker
    labels = [who_is_positive(marker, cut) for cut in marker.hull.values.tolist()]
    plot_cut_map(curve.slopes, labels, (curve.best.prevalence, curve.best.r), ax)
