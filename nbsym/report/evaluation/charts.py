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
from nbsym.report.evaluation.markers import with_intervals
from nbsym.report.figures.canvas import percent_scale
from nbsym.report.figures.curves import MOST_BANDS, Curve, plot_curves, plot_decision_curves
from nbsym.report.figures.distributions import plot_distributions
from nbsym.report.figures.forest import plot_forest
from nbsym.report.figures.roc_space import plot_likelihood_ratios
from nbsym.report.summary import Chart, Estimate
from nbsym.report.wording.numbers import level_name, percent
from nbsym.report.wording.quantities import GAIN, estimate, plain_name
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
    best, setting = found.ranking[0], found.setting
    bands = f" Bands are {level_name(setting.level)} intervals." if found.leaders(1)[0].intervals else ""
    valid = f"{bands} Shading marks where the estimate for {best} beats treating everyone and no one."
    rows = [(marker.name, estimate(marker, GAIN)) for marker in found.leaders(_FOREST_ROWS)]
    made = {
        "decision-curve": Chart(
            f"Decision curve for {boundary_name(setting)}, with the rules kept as reported. A test helps where "
            f"it is above both treating everyone and treating no one.{bands}",
            partial(_decision_curve, found),
        ),
        "forest": Chart(
            f"The gain of {'each marker' if len(rows) == len(found.ranking) else f'the first {len(rows)} markers'}"
            f"{with_intervals(found)}. At 0% it is no better than deciding without a test.",
            partial(_forest, rows),
        ),
    }
    for marker in found.leaders(_DISTRIBUTIONS):
        if marker.rule and marker.groups is not None:
            unweighted = (
                " Subjects are not weighted here." if marker.assessment.fit.totals is not None else ""
            )
            marks = "Where drawn, dashed lines are cuts, dots are medians and thick lines span the quartiles."
            caption = f"{marker.name} in each true stage. {marks}{unweighted}"
            made[f"distribution-{marker.name}"] = Chart(caption, partial(_distribution, marker.rule, marker))
    if found.groups:
        rows = [
            (f"{name}: {label}" if len(found.ranking) > 1 else label, estimate(group.markers[name], GAIN))
            for name in found.ranking[:_CURVES]
            for label, group in found.groups.items()
            if name in group.markers
        ]
        made["groups"] = Chart(
            f"The gain by {found.by}{with_intervals(found)}.", partial(_forest, rows[:_FOREST_ROWS])
        )
    return made | {
        "rnb-rule-in": Chart(
            f"{plain_name('rnb_rule_in')}.{valid}", partial(_against_r, found, "rnb_rule_in")
        ),
        "rnb-rule-out": Chart(
            f"{plain_name('rnb_rule_out')}.{valid}", partial(_against_r, found, "rnb_rule_out")
        ),
        "likelihood-ratios": Chart(
            f"Where another test's likelihood ratios would beat those of {best}. Points are estimates, and "
            "their places do not show that the tests differ.",
            partial(_likelihood_ratios, found),
        ),
        "yield": Chart(f"The yield of {best} as the prevalence varies.", partial(_yield, found)),
        "accuracy-by-prevalence": Chart(
            "Weighted accuracy as the prevalence varies, with the mix of stages on either side kept.",
            partial(_accuracy_by_prevalence, found),
        ),
        "accuracy-by-r": Chart(
            f"Weighted accuracy as r varies.{bands}", partial(_against_r, found, "weighted_accuracy")
        ),
    }


def _curves(markers: Sequence[MarkerResult], name: str, ratios: Floats, less: float = 0.0) -> list[Curve]:
    curves = []
    for place, marker in enumerate(markers):
        line, band = marker.band(name, ratios)
        ends = () if band is None or place >= MOST_BANDS else band.T - less
        curves.append(Curve(marker.name, line - less, *ends))
    return curves


def marker_curves(markers: Sequence[MarkerResult], thresholds: Floats) -> list[Curve]:
    """The decision curves of rules that stay as reported."""
    harm = markers[0].setting.harm if markers and not markers[0].setting.matrix_given else 0.0
    return _curves(markers, "nb_rule_in", ratio_at(thresholds), harm)


def threshold_mark(setting: Setting) -> dict[str, float]:
    return {} if setting.matrix_given else {threshold(setting): setting.threshold}


def thresholds_that_matter(found: Findings) -> Floats:
    """To a little past where the tests stop helping, and never very far from the threshold in question."""
    ends = [marker.useful_r[1] for marker in found.leaders(_CURVES) if marker.useful_r]
    odds = np.array([found.r / 20, np.clip(1.5 * max(ends, default=0), 2 * found.r, 6 * found.r)])
    low, high = threshold_at(odds)
    return np.linspace(low if low > 0.2 else 0, high, _POINTS)


def _decision_curve(found: Findings, ax: "Axes") -> "Axes":
    setting, thresholds = found.setting, thresholds_that_matter(found)
    ratios = ratio_at(thresholds)
    everyone = np.zeros(setting.utility.shape)
    everyone[-1] = 1
    return plot_decision_curves(
        thresholds,
        marker_curves(found.leaders(_CURVES), thresholds),
        treat_all=setting.stacked(everyone, ["nb_rule_in"], r=ratios)[0],
        marks=threshold_mark(setting),
        ax=ax,
    )


def _against_r(found: Findings, name: str, ax: "Axes") -> "Axes":
    best = found.leaders(1)[0]
    landmarks = [found.r, *(end for end in best.useful_r or () if 0 < end < np.inf)]
    ratios = np.geomspace(min(landmarks) / 3, max(landmarks) * 3, _POINTS)
    is_benefit = name.startswith("rnb")
    ax = plot_curves(
        ratios,
        _curves(found.leaders(_CURVES), name, ratios),
        xlabel="Cost-benefit ratio r",
        ylabel="Relative net benefit" if is_benefit else plain_name(name),
        log_x=True,
        valid=best.useful_r if is_benefit else None,
        valid_label=f"Range of {best.name}",
        marks={f"r = {found.r:.3g}": found.r},
        benefit=is_benefit,
        ax=ax,
    )
    percent_scale(ax, "y")
    return ax


def _forest(rows: list[tuple[str, Estimate]], ax: "Axes") -> "Axes":
    values, low, high = zip(*((gain.value, gain.low, gain.high) for _, gain in rows), strict=True)
    labels = [label for label, _ in rows]
    return plot_forest(
        labels, values, low, high, xlabel="Share of a perfect test's gain", percent=True, ax=ax
    )


def _distribution(rule: FittedRule, marker: MarkerResult, ax: "Axes") -> "Axes":
    described = describe(marker)
    return plot_distributions(
        marker.groups or (),
        [any_of([stage], marker.setting) for stage in marker.setting.stages],
        cuts=described.cuts,
        equal_is_above=rule.equal_is_above,
        marker=described.scale or marker.name,
        levels=rule.levels,
        ax=ax,
    )


def _likelihood_ratios(found: Findings, ax: "Axes") -> "Axes":
    points = {
        marker.name: (1 - marker.value("specificity"), marker.value("sensitivity"))
        for marker in found.leaders(_CURVES + 1)
    }
    return plot_likelihood_ratios(points.pop(found.ranking[0]), found.ranking[0], others=points, ax=ax)


def _by_prevalence(marker: MarkerResult, *names: str) -> dict[str, Floats]:
    setting = marker.setting
    return setting.quantities(marker.assessment.expected_tau, names, rho=setting.rho_at(_PREVALENCES))


def _plot_by_prevalence(found: Findings, curves: list[Curve], label: str, ax: "Axes") -> "Axes":
    share, xlabel = found.setting.prevalence, f"Prevalence of {diseased(found.setting)}"
    ax = plot_curves(_PREVALENCES, curves, xlabel=xlabel, ylabel=label, marks={percent(share): share}, ax=ax)
    percent_scale(ax, "x")
    return ax


def _yield(found: Findings, ax: "Axes") -> "Axes":
    best = found.leaders(1)[0]
    cells = _by_prevalence(best, "tp", "fp", "fn", "tn")
    curves = [Curve(plain_name(name), best.population.size * shares) for name, shares in cells.items()]
    return _plot_by_prevalence(found, curves, f"People per {best.population.size:,} tested", ax)


def _accuracy_by_prevalence(found: Findings, ax: "Axes") -> "Axes":
    name = "weighted_accuracy"
    curves = [Curve(marker.name, _by_prevalence(marker, name)[name]) for marker in found.leaders(_CURVES)]
    percent_scale(_plot_by_prevalence(found, curves, plain_name(name), ax), "y")
    return ax
