"""One marker's ROC curve in one setting. Each part is computed when it is first asked for."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.checks import numbers_within
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.inference.resampling import Plan
from nbsym.inference.roc.binormal import Binormal, fit_binormal
from nbsym.inference.roc.likelihood import Stratum, likelihood_ratios
from nbsym.inference.roc.markers import Interval, Marker
from nbsym.inference.roc.operating import (
    Appraiser,
    BestPoint,
    OperatingPoint,
    appraise,
    best_cut_map,
)
from nbsym.inference.roc.points import RocPoints, after_test

MAP_PREVALENCES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
MAP_RATIOS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
DEFAULT_STRATA = 5
MOST_CUTS_SHOWN = 15
CELLS = ("true_negatives", "false_negatives", "false_positives", "true_positives")


@dataclass(frozen=True, repr=False, eq=False)
class RocAnalysis(ABC):
    """The words for its cuts come from the result that extends it."""

    marker: Marker
    setting: Setting
    unit: float  # the worth of a true positive, in which values are given
    plan: Plan
    strata_cuts: Floats | None
    all_cuts: bool

    @abstractmethod
    def _who_is_positive(self, cut: float) -> str: ...

    @abstractmethod
    def _strata_labels(self, cuts: RocPoints, *, given: bool) -> list[str]: ...

    @property
    def _appraiser(self) -> Appraiser:
        return Appraiser(self.marker, self.setting, self.unit, self._who_is_positive)

    @property
    def name(self) -> str:
        return self.marker.name

    @property
    def direction(self) -> str:
        return self.marker.direction

    @property
    def auc(self) -> float:
        """The trapezoidal area: the chance that a case and a control are in order, with ties counted half."""
        return self.marker.area[0]

    @property
    def auc_standard_error(self) -> float:
        """DeLong's, or that of the sampling design. It is NaN for a table of rates and for a group of one."""
        return self._precision[0]

    @property
    def auc_interval(self) -> Interval:
        return self._precision[1]

    @cached_property
    def _precision(self) -> tuple[float, Interval]:
        return self.marker.area_precision(self.setting.level)

    @property
    def slopes(self) -> Floats:
        """Those of the convex hull, rising. A harmless test pays where `oos` lies between the first and last."""
        return after_test(self.marker.hull, self.setting)[0]

    @cached_property
    def best(self) -> BestPoint:
        return self._appraiser.best(self.plan)

    def youden(self) -> OperatingPoint:
        """The cut with the greatest sensitivity plus specificity, valued in the curve's setting."""
        return self._appraiser.fitted("youden")

    def nearest_corner(self) -> OperatingPoint:
        """The cut nearest the top left corner, valued in the curve's setting."""
        return self._appraiser.nearest_corner()

    def likelihood_ratios(self, *, pooled: bool = False) -> list[Stratum]:
        """Each stratum's likelihood ratio and post-test probability, with intervals.

        With `pooled`, the strata are those of the convex hull. The data choose those, so their intervals flatter.
        """
        marker, given = self.marker, self.strata_cuts is not None and not pooled
        if given:
            cuts = marker.at(np.r_[-np.inf, self.strata_cuts, np.inf][:: 1 if marker.higher else -1])
        else:
            cuts = marker.hull if pooled else marker.ratings or marker.outline.spread(DEFAULT_STRATA)
        return likelihood_ratios(marker, cuts, self._strata_labels(cuts, given=given), self.setting)

    def best_cut_map(self, prevalences: Any = MAP_PREVALENCES, r: Any = MAP_RATIOS) -> list[list[str]]:
        """The best rule for each pre-test probability (rows) and each r (columns)."""
        chances = numbers_within("prevalences", prevalences, 0, 1, strict=True)
        ratios = numbers_within("r", r, 0, strict=True)
        cuts = best_cut_map(self.marker, np.array(chances), np.array(ratios), self.setting)
        rules = {cut: self._who_is_positive(cut) for cut in np.unique(cuts).tolist()}
        return [[rules[cut] for cut in row] for row in cuts.tolist()]

    def binormal(self) -> Binormal:
        """The maximum-likelihood binormal curve. A continuous marker is grouped into at most 50 ratings."""
        if not self._has_likelihood:
            raise InputError(
                "A likelihood needs counts of independent subjects, not rates, weights or clusters. "
                "Use the trapezoidal area."
            )
        return fit_binormal(self.marker.outline, self.setting.level)

    @property
    def _has_likelihood(self) -> bool:
        return self.marker.n is not None and self.marker.design is None

    @cached_property
    def ratings_fit(self) -> Binormal | InputError | None:
        """The binormal curve, or why there is none, for a marker with a few ratings."""
        if not self._has_likelihood or len(self.marker.ratings or ()) < 4:
            return None
        try:
            return self.binormal()
        except InputError as error:
            return error

    @cached_property
    def points(self) -> dict[str, OperatingPoint]:
        return {"optimal": self.best, "youden": self.youden(), "nearest_corner": self.nearest_corner()}

    def net_benefit_lost(self, point: OperatingPoint) -> float:
        tested = self.best.if_tested
        return 0.0 if point.cut in tested.ties else max(tested.net_benefit - point.net_benefit, 0.0)

    @property
    def shows_every_cut(self) -> bool:
        return self.all_cuts or len(self.marker.outline) <= MOST_CUTS_SHOWN

    @cached_property
    def shown_corners(self) -> RocPoints:
        """Those of the hull, or an even spread of them."""
        return self.marker.hull if self.all_cuts else self.marker.hull.spread(MOST_CUTS_SHOWN - 1)

    @cached_property
    def shown_cuts(self) -> RocPoints:
        return self.marker.every_cut() if self.shows_every_cut else self.shown_corners

    @cached_property
    def slope_ranges(self) -> dict[float, tuple[float, float]]:
        """For each corner of the hull, the optimal operating slopes at which it is best."""
        bounds = np.r_[0, self.slopes, np.inf].tolist()
        ranges = zip(self.marker.hull.values.tolist(), bounds, bounds[1:], strict=False)
        return {cut: (low, high) for cut, low, high in ranges if low < high}

    def columns_at(self, cuts: RocPoints) -> dict[str, Any]:
        marker = self.marker
        labels = cuts.values if marker.levels is None else list(map(marker.label, cuts.values))
        cells = dict(zip(CELLS, marker.counts_at(cuts.values).reshape(-1, 4).T, strict=True))
        return {"cut": labels, **cells, **appraise(cuts, self.setting, self.unit)}

    def record(self) -> dict[str, Any]:
        points = {
            name: point.record() | {"net_benefit_lost": self.net_benefit_lost(point)}
            for name, point in self.points.items()
        }
        return {
            "n": self.marker.n,
            "missing": self.marker.missing,
            "prevalence": self.setting.rho,
            "r": self.setting.r,
            "direction": self.direction,
            "auc": self.auc,
            "auc_standard_error": self.auc_standard_error,
            "auc_interval": self.auc_interval,
            "binormal": asdict(self.ratings_fit) if isinstance(self.ratings_fit, Binormal) else None,
            **points,
            "strata": list(map(asdict, self.likelihood_ratios())),
            "candidates": self.columns_at(self.shown_cuts),
            "all_candidates": self.shows_every_cut,
            "hull": [{"cut": self.marker.label(cut), "oos": ends} for cut, ends in self.slope_ranges.items()],
            "best_cut_map": {"prevalence": MAP_PREVALENCES, "r": MAP_RATIOS, "rules": self.best_cut_map()},
        }
