"""Operating points: what each cut is worth to a patient, and which cut is worth most."""

from dataclasses import dataclass, replace

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.setting import Setting, collapsed_utility
from nbsym.estimation.two_stage.cuts import Cuts
from nbsym.estimation.two_stage.markers import Marker
from nbsym.rules.criterion import YOUDEN, Criterion
from nbsym.rules.empirical import fit_ladder
from nbsym.rules.optimiser import best_cuts
from nbsym.rules.search import Search

RATES = (
    "sensitivity",
    "specificity",
    "accuracy",
    "ppv",
    "npv",
    "gplr",
    "gnlr",
    "diagnostic_odds_ratio",
    "youden",
)
VALUES = ("cost_of_mistakes", "nb_rule_in", "nb_negative_test", "eu_rule_in", "net_benefit")
_ROUNDING = 1e-14


@dataclass(frozen=True)
class OperatingPoint:
    """One cut in one setting. Quantities have their names in the catalogue."""

    decision: str  # "test", "treat everyone" or "treat no one"
    cut: float | str  # a value, or a table's mildest positive stratum; infinite where there is no testing
    rule: str  # who is positive, in words
    ties: list[float | str]  # other cuts that do exactly as well
    counts: list[list[float]]  # rows are results, columns are true stages
    prevalence: float
    r: float
    oos: float  # the slope of the line of equal net benefit through this point
    intercept: float  # where that line meets the axis of sensitivity
    sensitivity: float
    specificity: float
    accuracy: float
    ppv: float
    npv: float
    gplr: float
    gnlr: float
    diagnostic_odds_ratio: float
    youden: float
    corner_distance: float
    cost_of_mistakes: float
    nb_rule_in: float  # over treating no one
    nb_negative_test: float  # over treating everyone
    eu_rule_in: float
    net_benefit: float  # over the better of those two, less the harm of testing


def appraise(cuts: Cuts, setting: Setting, unit: float) -> dict[str, Floats]:
    """RATES and VALUES at each cut. `unit` is the worth of a true positive; who is not tested is not harmed."""
    tested = np.isfinite(cuts.values)
    found = setting.quantities(cuts.tau, RATES + VALUES, harm=setting.harm * tested)
    rates = {name: found[name] for name in RATES} | {"corner_distance": cuts.corner_distances}
    return rates | {name: found[name] * unit for name in VALUES}


def _point(marker: Marker, cut: Cuts, ties: list[float], setting: Setting, unit: float) -> OperatingPoint:
    value = float(cut.values[0])
    line = setting.quantities(cut.tau[0], ("oos", "rnb_rule_in"))
    return OperatingPoint(
        decision=marker.decision(value),
        cut=marker.label(value),
        rule=marker.rule(value),
        ties=[marker.label(tie) for tie in ties],
        counts=(cut.counts[0].astype(np.int64) if marker.counted else cut.counts[0]).tolist(),
        prevalence=float(setting.rho[1]),
        r=setting.r,
        oos=float(line["oos"]),
        intercept=float(line["rnb_rule_in"]),
        **{name: float(values[0]) for name, values in appraise(cut, setting, unit).items()},
    )


def _maximum(marker: Marker, criterion: Criterion, rho: Floats) -> tuple[Cuts, list[float]]:
    rule = Search(criterion, direction=marker.direction, at_cut=marker.at_cut)
    fit = fit_ladder(marker.ladder_for(criterion, rho), rule, rho)[0]
    return Cuts(fit.cuts, fit.counts[:1].astype(np.float64), marker.sizes), fit.tied.get(0, [])


def _untested(marker: Marker) -> Cuts:
    return Cuts(np.array(marker.ends), np.stack([0 * marker.sizes, marker.sizes]), marker.sizes)


def _best_among(cuts: Cuts, setting: Setting, rho: Floats) -> Integers:
    """The best of `cuts` for each prevalence (problems, 2), were testing harmless."""
    cdfs = np.broadcast_to((cuts.negatives / cuts.sizes).T, (len(rho), 2, len(cuts)))
    return best_cuts(cdfs, Criterion(setting.utility), rho, "higher").positions[:, 0]


def best_point(marker: Marker, setting: Setting, unit: float) -> OperatingPoint:
    cut, ties = _maximum(marker, Criterion(setting.utility), setting.rho)
    if setting.harm and appraise(cut, setting, 1)["net_benefit"][0] <= _ROUNDING:
        ends = _untested(marker)
        cut = ends.take(_best_among(ends, setting, setting.rho[None]))
        as_good = appraise(ends, setting, 1)["net_benefit"] >= -_ROUNDING
        ties = ends.values[as_good & (ends.values != cut.values)].tolist()
    return _point(marker, cut, ties, setting, unit)


def youden_point(marker: Marker, setting: Setting, unit: float) -> OperatingPoint:
    return _point(marker, *_maximum(marker, YOUDEN, setting.rho), setting, unit)


def corner_point(marker: Marker, setting: Setting, unit: float) -> OperatingPoint:
    """The cut nearest the top left corner, which need not lie on the hull."""
    distances = marker.frontier.corner_distances
    nearest = np.flatnonzero(distances <= distances.min() + _ROUNDING)
    ties = marker.frontier.values[nearest[1:]].tolist()
    return _point(marker, marker.frontier.take(nearest[:1]), ties, setting, unit)


def best_cut_map(marker: Marker, prevalences: Floats, ratios: Floats, setting: Setting) -> Floats:
    """The best cut for each pre-test probability (rows) and each r (columns), at the setting's harm."""
    rho = np.stack([1 - prevalences, prevalences], axis=1)
    columns = []
    for r in ratios.tolist():
        at_r = replace(setting, r=r, utility=collapsed_utility(r, 2, 2))
        best, untested = (
            cuts.take(_best_among(cuts, at_r, rho)) for cuts in (marker.hull, _untested(marker))
        )
        pays = at_r.quantities(best.tau, ["net_benefit"], rho=rho)["net_benefit"] > _ROUNDING
        columns.append(np.where(pays, best.values, untested.values) if setting.harm else best.values)
    return np.stack(columns, axis=1)
