"""Operating points: what each cut is worth to a patient, and which cut is worth most."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.setting import Setting, collapsed_utility
from nbsym.inference.assessment import Assessment
from nbsym.inference.measures import Measures, measures
from nbsym.inference.resampling import Plan
from nbsym.inference.roc.markers import TEST, Marker
from nbsym.inference.roc.points import RocPoints
from nbsym.rules.search.linear import LinearCriterion

INCONCLUSIVE = "inconclusive"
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
    """One cut in one setting. Its fields are apparent values, under their names in the catalogue."""

    cut: float | str  # a value, or the mildest positive level; infinite where there is no testing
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
    net_benefit: float  # of testing over the better of those two, less its harm

    def record(self) -> dict[str, Any]:
        own = {part.name: getattr(self, part.name) for part in fields(OperatingPoint)}
        return {"decision": self.decision, **own}

    @property
    def decision(self) -> str:
        """One of "test", "treat everyone" and "treat no one"."""
        return self.rule if isinstance(self.cut, float) and np.isinf(self.cut) else TEST


@dataclass(frozen=True)
class BestPoint(OperatingPoint):
    """The choice of greatest net benefit. Its cut is validated, as in `evaluate`, when that is first asked for."""

    if_tested: OperatingPoint  # the best cut, even where the harm of testing outweighs its gain
    unit: float = field(repr=False)
    cross_validated: bool = field(repr=False)  # so that `decision` can wait for the evidence
    assess: Callable[[], Assessment] = field(repr=False, compare=False)

    @cached_property
    def measures(self) -> Measures:
        found = measures([self.assess()])[0]
        scale = np.where(np.isin(found.setting.names, VALUES), self.unit, 1)
        return replace(found, arrays={kind: (array.T * scale).T for kind, array in found.arrays.items()})

    @property
    def validated(self) -> dict[str, float]:
        return _shown(self.measures.validated)

    @property
    def corrected(self) -> dict[str, float]:
        return _shown(self.measures.corrected)

    @property
    def intervals(self) -> dict[str, list[float]]:
        return _shown(self.measures.intervals)

    @property
    def supported(self) -> bool | None:
        """Whether the interval for the gain lies above 0; None for a table of rates, which has none."""
        return self.intervals["relative_utility"][0] > 0 if self.intervals else None

    @property
    def decision(self) -> str:
        """As an operating point's, or "inconclusive" where cross-validation does not bear the gain out."""
        apparent = super().decision
        return INCONCLUSIVE if apparent == TEST and self.cross_validated and not self.supported else apparent

    def record(self) -> dict[str, Any]:
        names = ("supported", "validated", "corrected", "intervals")
        return super().record() | {name: getattr(self, name) for name in names}


def _shown(values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in (*RATES, *VALUES, "relative_utility") if values}


def appraise(cuts: RocPoints, setting: Setting, unit: float) -> dict[str, Floats]:
    """RATES and VALUES at each cut. `unit` is the worth of a true positive."""
    found = setting.quantities(cuts.tau, RATES + VALUES)
    rates = {name: found[name] for name in RATES} | {"corner_distance": cuts.corner_distances}
    return rates | {name: found[name] * unit for name in VALUES}


@dataclass(frozen=True)
class Appraiser:
    """Makes a marker's operating points in one setting."""

    marker: Marker
    setting: Setting
    unit: float
    in_words: Callable[[float], str]  # who is positive at a cut

    def best(self, plan: Plan) -> BestPoint:
        marker, setting = self.marker, self.setting
        chosen = tested = self.fitted("utility")
        if setting.harm and tested.net_benefit / self.unit <= _ROUNDING:
            gains = appraise(marker.at(marker.ends), replace(setting, harm=0.0), 1)["net_benefit"]
            chosen = replace(self._at(marker.ends[gains >= -_ROUNDING]), net_benefit=tested.net_benefit)
        return BestPoint(
            **vars(chosen),
            if_tested=tested,
            unit=self.unit,
            cross_validated=marker.can_be_cross_validated,
            assess=partial(marker.assess, "utility", setting, plan),
        )

    def fitted(self, criterion: str) -> OperatingPoint:
        fit = self.marker.fit(criterion, self.setting)
        assert fit.cuts is not None
        return self._at([*fit.cuts, *fit.tied_cuts[0]])

    def nearest_corner(self) -> OperatingPoint:
        """It need not lie on the hull."""
        cuts = self.marker.frontier
        distances = cuts.corner_distances
        return self._at(cuts.values[distances <= distances.min() + _ROUNDING])

    def _at(self, cuts: Iterable[float]) -> OperatingPoint:
        """At the first of these cuts, which tie."""
        marker, setting = self.marker, self.setting
        cut, *ties = map(float, cuts)
        point = marker.at(np.array([cut]))
        line = setting.quantities(point.tau[0], ("oos", "rnb_rule_in"))
        return OperatingPoint(
            cut=marker.label(cut),
            rule=self.in_words(cut),
            ties=list(map(marker.label, ties)),
            counts=marker.counts_at(point.values)[0].tolist(),
            prevalence=float(setting.rho[1]),
            r=setting.r,
            oos=float(line["oos"]),
            intercept=float(line["rnb_rule_in"]),
            **{name: float(values[0]) for name, values in appraise(point, setting, self.unit).items()},
        )


def _best_among(cuts: RocPoints, setting: Setting, rho: Floats) -> Integers:
    """The best of `cuts` for each prevalence (problems, 2), were testing harmless."""
    cdfs = np.broadcast_to((cuts.negatives / cuts.sizes).T, (len(rho), 2, len(cuts)))
    return LinearCriterion(setting.utility).choose(cdfs, rho, "higher").positions[:, 0]


def best_cut_map(marker: Marker, prevalences: Floats, ratios: Floats, setting: Setting) -> Floats:
    """The best cut for each pre-test probability (rows) and each r (columns), at the setting's harm."""
    rho = np.stack([1 - prevalences, prevalences], axis=1)
    columns = []
    for r in ratios.tolist():
        at_r = replace(setting, r=r, utility=collapsed_utility(r, 2, 2))
        best, untested = (
            cuts.take(_best_among(cuts, at_r, rho)) for cuts in (marker.hull, marker.at(marker.ends))
        )
        pays = at_r.quantities(best.tau, ["net_benefit"], rho=rho)["net_benefit"] > _ROUNDING
        columns.append(np.where(pays, best.values, untested.values) if setting.harm else best.values)
    return np.stack(columns, axis=1)
