"""`nbsym.roc`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nbsym.algebra.quantity import PROBABILITY
from nbsym.analyses.inputs.context import Context
from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.rerun import Origin, options_among
from nbsym.analyses.result import Result
from nbsym.analyses.two_stage.pairs import compare_areas
from nbsym.analyses.two_stage.samples import Sample, one_sample, refuse_for_table
from nbsym.analyses.two_stage.stakes import Stakes
from nbsym.data.arrays import Floats
from nbsym.data.checks import numbers_within
from nbsym.errors import InputError
from nbsym.estimation.two_stage.areas import AreaDifference, Interval, symmetric_interval
from nbsym.estimation.two_stage.binormal import Binormal, fit_binormal
from nbsym.estimation.two_stage.cuts import Cuts
from nbsym.estimation.two_stage.delta import Z
from nbsym.estimation.two_stage.likelihood import Stratum, after_test, likelihood_ratios
from nbsym.estimation.two_stage.markers import Subjects
from nbsym.estimation.two_stage.operating import (
    OperatingPoint,
    appraise,
    best_cut_map,
    best_point,
    corner_point,
    youden_point,
)
from nbsym.inference.volume import volume_from
from nbsym.report.summary import Summary

if TYPE_CHECKING:
    from pandas import DataFrame

MAP_PREVALENCES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
MAP_RATIOS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
DEFAULT_STRATA = 5


@dataclass(frozen=True, repr=False, eq=False)
class RocCurve(Result):
    """Each part is computed when it is first asked for."""

    sample: Sample
    stakes: Stakes
    context: Context
    origin: Origin
    strata_cuts: Floats | None = None

    @property
    def name(self) -> str:
        return self.sample.name

    @property
    def direction(self) -> str:
        return self.sample.marker.direction

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.origin.inputs

    @cached_property
    def _area(self) -> tuple[float, float]:
        return volume_from(self.sample.marker.placements())

    @property
    def auc(self) -> float:
        """The trapezoidal area: the chance that a case and a control are in order, with ties counted half."""
        return self._area[0]

    @property
    def auc_standard_error(self) -> float:
        """DeLong's. It is NaN for a table of rates, and for a group of one subject."""
        return self._area[1]

    @property
    def auc_interval(self) -> Interval:
        """DeLong's 95% interval, (low, high)."""
        return symmetric_interval(self.auc, Z * self.auc_standard_error, PROBABILITY)

    @property
    def slopes(self) -> Floats:
        """Those of the convex hull, rising. A harmless test pays where `oos` lies between the first and last."""
        return after_test(self.sample.marker.hull, self.context.setting)[0]

    def optimal(
        self,
        prevalence: Prevalence | None = None,
        r: float | None = None,
        *,
        threshold: float | None = None,
        benefits: Sequence[float] | None = None,
        harm: float | None = None,
    ) -> OperatingPoint:
        """The cut with the greatest net benefit. An option that is left out keeps its value from `roc`."""
        stakes = self.stakes.updated(Stakes(prevalence, r, threshold, benefits, harm))
        return best_point(self.sample.marker, stakes.context(self.sample).setting, stakes.unit)

    def youden(self) -> OperatingPoint:
        """The cut with the greatest sensitivity plus specificity, valued in the curve's setting."""
        return youden_point(self.sample.marker, self.context.setting, self.stakes.unit)

    def nearest_corner(self) -> OperatingPoint:
        """The cut nearest the top left corner, valued in the curve's setting."""
        return corner_point(self.sample.marker, self.context.setting, self.stakes.unit)

    def candidates(self) -> "DataFrame":
        """Every 2 x 2 table, from everyone positive to no one, with its rates and its expressions of value."""
        from pandas import DataFrame

        return DataFrame(self.columns_at(self.sample.marker.along(self.sample.marker.ladder())))

    def columns_at(self, cuts: Cuts) -> dict[str, Any]:
        marker = self.sample.marker
        labels = cuts.values if isinstance(marker, Subjects) else list(map(marker.label, cuts.values))
        cells = cuts.counts.reshape(-1, 4).T.astype(np.int64 if marker.counted else np.float64)
        names = ("true_negatives", "false_negatives", "false_positives", "true_positives")
        found = appraise(cuts, self.context.setting, self.stakes.unit)
        return {"cut": labels} | dict(zip(names, cells, strict=True)) | found

    def likelihood_ratios(self, *, pooled: bool = False) -> list[Stratum]:
        """Each stratum's likelihood ratio and post-test probability, with 95% intervals.

        With `pooled`, the strata are those of the convex hull. The data choose those, so their intervals flatter.
        """
        cuts = self.sample.marker.hull if pooled else self._strata
        return likelihood_ratios(self.sample.marker, cuts, self.context.setting)

    def best_cut_map(self, prevalences: Any = MAP_PREVALENCES, r: Any = MAP_RATIOS) -> list[list[str]]:
        """The best rule for each pre-test probability (rows) and each r (columns)."""
        chances = numbers_within("prevalences", prevalences, 0, 1, strict=True)
        ratios = numbers_within("r", r, 0, strict=True)
        cuts = best_cut_map(self.sample.marker, np.array(chances), np.array(ratios), self.context.setting)
        rules = {cut: self.sample.marker.rule(cut) for cut in np.unique(cuts).tolist()}
        return [[rules[cut] for cut in row] for row in cuts.tolist()]

    def binormal(self) -> Binormal:
        """The maximum-likelihood binormal curve. A continuous marker is grouped into at most 50 ratings."""
        if not self.sample.marker.counted:
            raise InputError(
                "A likelihood needs the number of subjects in each stratum; give counts, not rates."
            )
        return fit_binormal(self.sample.marker.outline)

    def compare(self, other: "RocCurve", *, paired: bool | None = None) -> AreaDifference:
        """DeLong's comparison of two areas: paired, unless told, where both have the same column of stages."""
        if not isinstance(other, RocCurve):
            raise InputError(f"compare needs another result of nbsym.roc; got a {type(other).__name__}.")
        return compare_areas(self.sample, other.sample, paired)

    def to_dict(self) -> dict[str, Any]:
        from nbsym.analyses.two_stage.findings import CurveFindings, setting_record

        return setting_record(self) | {"name": self.name} | CurveFindings(self).record()

    def summary(self) -> Summary:
        from nbsym.analyses.two_stage.findings import CurveFindings
        from nbsym.analyses.two_stage.summary import roc_summary

        return roc_summary([CurveFindings(self)])

    @cached_property
    def _strata(self) -> Cuts:
        marker = self.sample.marker
        if self.strata_cuts is None or not isinstance(marker, Subjects):
            return marker.ratings or marker.outline.spread(DEFAULT_STRATA)
        ascending = np.concatenate([[-np.inf], self.strata_cuts, [np.inf]])
        return marker.at(ascending if marker.higher else ascending[::-1])


def curve_of(sample: Sample, stakes: Stakes, origin: Origin, strata: Any) -> RocCurve:
    if sample.rows is None:
        refuse_for_table(strata=strata)
    cuts = None if strata is None else np.unique(numbers_within("strata", strata))
    return RocCurve(sample, stakes, stakes.context(sample), origin, cuts)


def roc(
    values: Any,
    diseased: Any = None,
    *,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    benefits: Sequence[float] | None = None,
    harm: float = 0.0,
    direction: str = "higher",
    at_cut: str = "milder",
    strata: Sequence[float] | None = None,
    order: Any = None,
    split: Any = None,
    missing: Sequence[Any] = (),
    sheet: str | int | None = None,
    name: str | None = None,
) -> RocCurve:
    """The ROC curve of a marker: `.auc`, `.auc_interval`, `.optimal()`, `.likelihood_ratios()` and more.

    Give a value and a stage for each subject, or `values` alone as an N x 2 table of strata (an array, a data
    frame or a file) with the disease-free in its first column. `order` orders and pools stage labels; with more
    than two stages, `split` names the mildest one that counts as diseased. `benefits`, those of a true positive
    and of a true negative, stand in for `r` and set the units of every value and of `harm`. `strata` are the cuts
    between which likelihood ratios are taken. The `direction` "auto" is the one with the larger area.

    >>> import nbsym
    >>> curve = nbsym.roc([1, 2, 3, 5, 4, 6, 7, 8], [0, 0, 0, 0, 1, 1, 1, 1])
    >>> round(curve.auc, 4)
    0.9375
    >>> best = curve.optimal(prevalence=0.2, r=1 / 2)
    >>> best.decision, best.cut, best.counts
    ('test', 5.5, [[4, 1], [0, 3]])
    """
    options = options_among(locals(), "values", "diseased")
    reading = {"name": name, "order": order, "split": split, "missing": missing, "sheet": sheet}
    sample = one_sample(values, diseased, direction=direction, at_cut=at_cut, **reading)
    stakes = Stakes(prevalence, r, threshold, benefits, harm)
    return curve_of(sample, stakes, Origin.of("roc", values, options), strata)
