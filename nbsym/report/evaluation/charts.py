"""An evaluation's figures. The rules stay as reported while the threshold or the prevalence varies."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting, ratio_at, threshold_at
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.kinds import describe
from nbsym.report.figures.curves import Curve, plot_curves, plot_decision_curves
from nbsym.report.figures.distributions import plot_distributions
from nbsym.report.figures.forest import plot_forest
from nbsym.report.figures.roc_space import plot_likelihood_ratios
from nbsym.report.summary import Chart
from nbsym.report.wording.numbers import level_name, percent
from nbsym.report.wording.quantities import GAIN, estimate, plain_name, with_intervals
from nbsym.report.wording.setting import threshold
from nbsym.report.wording.stages import any_of, boundary_name, diseased
from nbsym.rules.rule import FittedRule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CURVES = 5
_DISTRIBUTIONS = 3
_FOREST_ROWS = 20
_POINTS = 121
_PREVALENCES = np.linspace(0.01, 0.99, 99)


def charts(found: Findings) -> dict[str, Chart]:
    best, setting = found.leader.name, found.setting
    bands = f" Bands are {level_name(setting.level)} intervals." if found.leader.intervals else ""
    shading = f"{bands} Shading marks where the estimate for {best} beats treating everyone and no one."
    which = "each marker" if len(found.ranking) <= _FOREST_ROWS else f"the first {_FOREST_ROWS} markers"
    return {
        "decision-curve": Chart(
            f"Decision curve for {boundary_name(setting)}, with the rules kept as reported. A test helps where "
            f"it is above both treating everyone and treating no one.{bands}",
            partial(_decision_curve, found),
        ),
        "forest": Chart(
            f"The gain of {which}{with_intervals(found.leader)}. At 0% it is no better than deciding without a test.",
            partial(_forest, [(marker.name, marker) for marker in found.leaders(_FOREST_ROWS)]),
        ),
        **_distributions(found),
        **_groups(found),
        "rnb-rule-in": Chart(
            f"{plain_name('rnb_rule_in')}.{shading}", partial(_against_r, found, "rnb_rule_in")
        ),
        "rnb-rule-out": Chart(
            f"{plain_name('rnb_rule_out')}.{shading}", partial(_against_r, found, "rnb_rule_out")
        ),
        "likelihood-ratios": Chart(
            f"Where another test's likelihood ratios would beat those of {best}. Points are estimates, and "
            "their places do not show that the tests differ.",
            partial(_likelihood_ratios, found),
        ),
        "yield": Chart(f"The yield of {best} as the prevalence varies.", partial(_yield, found.leader)),
        "accuracy-by-prevalence": Chart(
            "Weighted accuracy as the prevalence varies, with the mix of stages on either side kept.",
            partial(_accuracy_by_prevalence, found),
        ),
        "accuracy-by-r": Chart(
            f"Weighted accuracy as r varies.{bands}", partial(_against_r, found, "weighted_accuracy")
        ),
    }


def _distributions(found: Findings) -> dict[str, Chart]:
    made = {}
    marks = "Where drawn, dashed lines are cuts, dots are medians and thick lines span the quartiles."
    for marker in found.leaders(_DISTRIBUTIONS):
        if marker.rule and marker.groups is not None:
            unweighted = "" if marker.assessment.fit.totals is None else " Subjects are not weighted here."
            caption = f"{marker.name} in each true stage. {marks}{unweighted}"
            made[f"distribution-{marker.name}"] = Chart(caption, partial(_distribution, marker.rule, marker))
    return made


def _groups(found: Findings) -> dict[str, Chart]:
    rows = [
        (f"{name}: {label}" if len(found.ranking) > 1 else label, group.markers[name])
        for name in found.ranking[:_CURVES]
        for label, group in found.groups.items()
        if name in group.markers
    ]
    caption = f"The gain by {found.by}{with_intervals(found.leader)}."
    return {"groups": Chart(caption, partial(_forest, rows[:_FOREST_ROWS]))} if rows else {}


def marker_curves(markers: Sequence[MarkerResult], thresholds: Floats) -> list[Curve]:
    """The decision curves of rules that stay as reported."""
    curves = []
    for marker in markers:
        harm = 0.0 if marker.setting.matrix_given else marker.setting.harm
        line, band = marker.band("nb_rule_in", ratio_at(thresholds))
        curves.append(Curve(marker.name, line - harm, None if band is None else band - harm))
    return curves


def threshold_mark(setting: Setting) -> dict[str, float]:
    return {} if setting.matrix_given else {threshold(setting): setting.threshold}


def _thresholds_that_matter(found: Findings) -> Floats:
    """To a little past where the tests stop helping, and never very far from the threshold in question."""
    ends = [marker.useful_r[1] for marker in found.leaders(_CURVES) if marker.useful_r]
    odds = np.array([found.r / 20, np.clip(1.5 * max(ends, default=0), 2 * found.r, 6 * found.r)])
    low, high = threshold_at(odds)
    return np.linspace(low if low > 0.2 else 0, high, _POINTS)


def _decision_curve(found: Findings, ax: "Axes") -> None:
    setting, thresholds = found.setting, _thresholds_that_matter(found)
    everyone = np.zeros(setting.utility.shape)
    everyone[-1] = 1
    treat_all = setting.stacked(everyone, ["nb_rule_in"], r=ratio_at(thresholds))[0]
    curves = marker_curves(found.leaders(_CURVES), thresholds)
    plot_decision_curves(thresholds, curves, ax, treat_all=treat_all, marks=threshold_mark(setting))


def _against_r(found: Findings, name: str, ax: "Axes") -> None:
    useful, is_benefit = found.leader.useful_r, name.startswith("rnb")
    landmarks = [found.r, *(end for end in useful or () if 0 < end < np.inf)]
    ratios = np.geomspace(min(landmarks) / 3, max(landmarks) * 3, _POINTS)
    plot_curves(
        ratios,
        [Curve(marker.name, *marker.band(name, ratios)) for marker in found.leaders(_CURVES)],
        ax,
        xlabel="Cost-benefit ratio r",
        ylabel="Relative net benefit" if is_benefit else plain_name(name),
        percent="y",
        log_x=True,
        shaded=(f"Range of {found.leader.name}", useful) if useful and is_benefit else None,
        marks={f"r = {found.r:.3g}": found.r},
        benefit=is_benefit,
    )


def _forest(markers: Sequence[tuple[str, MarkerResult]], ax: "Axes") -> None:
    gains = [(label, estimate(marker, GAIN)) for label, marker in markers]
    plot_forest(gains, ax, xlabel="Share of a perfect test's gain")


def _distribution(rule: FittedRule, marker: MarkerResult, ax: "Axes") -> None:
    described = describe(marker)
    plot_distributions(
        marker.groups or (),
        [any_of([stage], marker.setting) for stage in marker.setting.stages],
        ax,
        cuts=described.cuts,
        equal_is_above=rule.equal_is_above,
        marker=described.scale or marker.name,
        levels=rule.levels,
    )


def _likelihood_ratios(found: Findings, ax: "Axes") -> None:
    points = {
        marker.name: (1 - marker.value("specificity"), marker.value("sensitivity"))
        for marker in found.leaders(_CURVES + 1)
    }
    plot_likelihood_ratios(points.pop(found.leader.name), found.leader.name, points, ax)


def _yield(marker: MarkerResult, ax: "Axes") -> None:
    size, cells = marker.population.size, ("tp", "fp", "fn", "tn")
    curves = [Curve(plain_name(name), size * _by_prevalence(marker, name)) for name in cells]
    _plot_by_prevalence(marker.setting, curves, ax, f"People per {size:,} tested", percent_axes="x")


def _accuracy_by_prevalence(found: Findings, ax: "Axes") -> None:
    name = "weighted_accuracy"
    curves = [Curve(marker.name, _by_prevalence(marker, name)) for marker in found.leaders(_CURVES)]
    _plot_by_prevalence(found.setting, curves, ax, plain_name(name), percent_axes="xy")


def _by_prevalence(marker: MarkerResult, name: str) -> Floats:
    setting = marker.setting
    return setting.stacked(marker.assessment.expected_tau, [name], rho=setting.rho_at(_PREVALENCES))[0]


def _plot_by_prevalence(
    setting: Setting, curves: list[Curve], ax: "Axes", ylabel: str, percent_axes: str
) -> None:
    xlabel, marks = f"Prevalence of {diseased(setting)}", {percent(setting.prevalence): setting.prevalence}
    plot_curves(_PREVALENCES, curves, ax, xlabel=xlabel, ylabel=ylabel, percent=percent_axes, marks=marks)
