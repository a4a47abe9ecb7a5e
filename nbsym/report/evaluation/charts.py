"""An evaluation's figures. Cuts stay as reported while r or the prevalence varies."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.inference.findings import Findings, MarkerResult
from nbsym.report.evaluation.cuts import estimate
from nbsym.report.figures.curves import Curve, plot_curves
from nbsym.report.figures.distributions import plot_distributions
from nbsym.report.figures.forest import plot_forest
from nbsym.report.figures.roc_space import plot_likelihood_ratios
from nbsym.report.summary import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CURVES = 5
WITH_BANDS = 3
DISTRIBUTIONS = 3
FOREST_ROWS = 25
_POINTS = 121
_R_LABEL = "Cost-benefit ratio r"
_PREVALENCES = np.linspace(0.01, 0.99, 99)


def charts(found: Findings) -> dict[str, Chart]:
    best = found.ranking[0]
    valid = f"Shading marks where {best} beats both never and always treating."
    made = {
        "rnb-rule-in": Chart(
            f"Relative net benefit over never treating, with 95% bands where known. {valid}",
            partial(_against_r, found, "rnb_rule_in", "Relative net benefit, rule-in"),
        ),
        "rnb-rule-out": Chart(
            f"Relative net benefit over always treating, with 95% bands where known. {valid}",
            partial(_against_r, found, "rnb_rule_out", "Relative net benefit, rule-out"),
        ),
        "forest": Chart("Relative utility of each marker, with its 95% interval.", partial(_forest, found)),
    }
    for marker in found.leaders(DISTRIBUTIONS):
        if marker.groups is not None:
            caption = f"{marker.name} in each stage, with its median, quartiles and cuts."
            made[f"distribution-{marker.name}"] = Chart(caption, partial(_distribution, marker))
    return made | {
        "likelihood-ratios": Chart(
            f"The likelihood-ratio graph: where another test would beat {best} at every prevalence.",
            partial(_likelihood_ratios, found),
        ),
        "yield": Chart(f"The yield of {best} as the prevalence varies.", partial(_yield, found)),
        "accuracy-by-prevalence": Chart(
            "Weighted accuracy as the prevalence varies, with the mix of diseased stages kept.",
            partial(_accuracy_by_prevalence, found),
        ),
        "accuracy-by-r": Chart(
            "Weighted accuracy as r varies.",
            partial(_against_r, found, "weighted_accuracy", "Weighted accuracy"),
        ),
    }


def _against_r(found: Findings, name: str, label: str, ax: "Axes") -> "Axes":
    markers = found.leaders(CURVES)
    useful = markers[0].useful_r
    landmarks = [found.r, *(end for end in useful or () if 0 < end < np.inf)]
    ratios = np.geomspace(min(landmarks) / 3, max(landmarks) * 3, _POINTS)
    curves = []
    for place, marker in enumerate(markers):
        line, band = marker.band(name, ratios)
        curves.append(Curve(marker.name, line, *(() if band is None or place >= WITH_BANDS else band.T)))
    is_benefit = name.startswith("rnb")
    return plot_curves(
        ratios,
        curves,
        xlabel=_R_LABEL,
        ylabel=label,
        log_x=True,
        valid=useful if is_benefit else None,
        valid_label=f"Valid r for {markers[0].name}",
        marks={f"r = {found.r:.3g}": found.r},
        benefit=is_benefit,
        ax=ax,
    )


def _forest(found: Findings, ax: "Axes") -> "Axes":
    markers = found.leaders(FOREST_ROWS)
    shares = [estimate(marker, "relative_utility") for marker in markers]
    values, low, high = zip(*((share.value, share.low, share.high) for share in shares), strict=True)
    return plot_forest(
        [marker.name for marker in markers], values, low, high, xlabel="Relative utility", ax=ax
    )


def _distribution(marker: MarkerResult, ax: "Axes") -> "Axes":
    cuts = np.asarray(marker.cuts)
    return plot_distributions(
        marker.groups or (), marker.setting.stages, cuts=cuts, marker=marker.name, ax=ax
    )


def _likelihood_ratios(found: Findings, ax: "Axes") -> "Axes":
    points = {
        marker.name: (1 - marker.values["specificity"], marker.values["sensitivity"])
        for marker in found.leaders(CURVES + 1)
    }
    return plot_likelihood_ratios(points.pop(found.ranking[0]), found.ranking[0], others=points, ax=ax)


def _by_prevalence(marker: MarkerResult, *names: str) -> dict[str, Floats]:
    setting = marker.setting
    return setting.quantities(marker.assessment.expected_tau, names, rho=setting.rho_at(_PREVALENCES))


def _plot_by_prevalence(found: Findings, curves: list[Curve], label: str, ax: "Axes") -> "Axes":
    prevalence = found.leaders(1)[0].values["prevalence"]
    marks = {f"{prevalence:.3g}": prevalence}
    return plot_curves(_PREVALENCES, curves, xlabel="Prevalence of disease", ylabel=label, marks=marks, ax=ax)


def _yield(found: Findings, ax: "Axes") -> "Axes":
    best = found.leaders(1)[0]
    labels = {
        "tp": "Disease found",
        "fp": "Needless work-up",
        "fn": "Disease missed",
        "tn": "Rightly reassured",
    }
    cells = _by_prevalence(best, *labels)
    curves = [Curve(label, best.population.size * cells[name]) for name, label in labels.items()]
    return _plot_by_prevalence(found, curves, f"People per {best.population.size:,} tested", ax)


def _accuracy_by_prevalence(found: Findings, ax: "Axes") -> "Axes":
    name = "weighted_accuracy"
    curves = [Curve(marker.name, _by_prevalence(marker, name)[name]) for marker in found.leaders(CURVES)]
    return _plot_by_prevalence(found, curves, "Weighted accuracy", ax)
