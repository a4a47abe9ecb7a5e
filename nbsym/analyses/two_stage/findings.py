"""The parts of an ROC curve that are printed and serialised, each computed once and cut to a readable size."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nbsym.analyses.two_stage.roc_curves import MAP_PREVALENCES, MAP_RATIOS, RocCurve
from nbsym.errors import InputError
from nbsym.estimation.two_stage.binormal import Binormal
from nbsym.estimation.two_stage.cuts import Cuts
from nbsym.estimation.two_stage.operating import OperatingPoint
from nbsym.report.json import strict

MOST_CUTS_SHOWN = 15


def setting_record(curve: RocCurve) -> dict[str, Any]:
    setting = curve.context.setting
    return {
        "stages": curve.sample.stages,
        "prevalence": setting.rho.tolist(),
        "r": setting.r,
        "harm": setting.harm * curve.stakes.unit,
        "true_positive_worth": curve.stakes.unit,
    }


@dataclass(frozen=True)
class CurveFindings:
    curve: RocCurve
    all_cuts: bool = False

    @cached_property
    def points(self) -> dict[str, OperatingPoint]:
        return {
            "optimal": self.curve.optimal(),
            "youden": self.curve.youden(),
            "nearest_corner": self.curve.nearest_corner(),
        }

    @property
    def best(self) -> OperatingPoint:
        return self.points["optimal"]

    def loss(self, point: OperatingPoint) -> float:
        return 0.0 if point.cut in self.best.ties else max(self.best.net_benefit - point.net_benefit, 0.0)

    @property
    def shows_every_cut(self) -> bool:
        return self.all_cuts or len(self.curve.sample.marker.outline) <= MOST_CUTS_SHOWN

    @cached_property
    def corners(self) -> Cuts:
        """Those of the hull, or an even spread of them."""
        hull = self.curve.sample.marker.hull
        return hull if self.all_cuts else hull.spread(MOST_CUTS_SHOWN - 1)

    @cached_property
    def candidates(self) -> Cuts:
        marker = self.curve.sample.marker
        return marker.along(marker.ladder()) if self.shows_every_cut else self.corners

    @cached_property
    def slope_ranges(self) -> dict[float, tuple[float, float]]:
        """For each corner of the hull, the optimal operating slopes at which it is best."""
        bounds = np.concatenate([[0], self.curve.slopes, [np.inf]]).tolist()
        cuts = self.curve.sample.marker.hull.values.tolist()
        return {
            cut: (low, high) for cut, low, high in zip(cuts, bounds, bounds[1:], strict=False) if low < high
        }

    @cached_property
    def binormal(self) -> Binormal | str | None:
        """The fit, or why there is none, for ratings only."""
        marker = self.curve.sample.marker
        if not marker.counted or marker.ratings is None or len(marker.ratings) < 4:
            return None
        try:
            return self.curve.binormal()
        except InputError as error:
            return str(error)

    def record(self) -> dict[str, Any]:
        curve, marker = self.curve, self.curve.sample.marker
        points = {
            name: asdict(point) | {"net_benefit_lost": self.loss(point)}
            for name, point in self.points.items()
        }
        ranges = [{"cut": marker.label(cut), "oos": ends} for cut, ends in self.slope_ranges.items()]
        return strict(
            {
                "n": curve.sample.n,
                "missing": curve.sample.missing,
                "direction": curve.direction,
                "auc": curve.auc,
                "auc_standard_error": curve.auc_standard_error,
                "auc_interval": curve.auc_interval,
                "binormal": asdict(self.binormal) if isinstance(self.binormal, Binormal) else None,
                **points,
                "strata": list(map(asdict, curve.likelihood_ratios())),
                "candidates": curve.columns_at(self.candidates),
                "all_candidates": self.shows_every_cut,
                "hull": ranges,
                "best_cut_map": {
                    "prevalence": MAP_PREVALENCES,
                    "r": MAP_RATIOS,
                    "rules": curve.best_cut_map(),
                },
            }
        )
