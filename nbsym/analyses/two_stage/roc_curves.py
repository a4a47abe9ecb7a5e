"""`nbsym.roc`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nbsym.analyses.inputs.options import Prevalence, Seed, plan_for
from nbsym.analyses.rerun import Origin, WithOrigin, options_among
from nbsym.analyses.result import Result
from nbsym.analyses.two_stage.markers import one_marker
from nbsym.analyses.two_stage.valuation import Valuation
from nbsym.data.checks import numbers_within
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.inference.roc.areas import AreaDifference, compare_areas
from nbsym.inference.roc.curve import RocAnalysis
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.operating import BestPoint
from nbsym.inference.roc.pairing import pairing_of
from nbsym.inference.roc.points import RocPoints
from nbsym.report.formats.json import strict
from nbsym.report.summary import Summary
from nbsym.report.two_stage.cuts import strata_labels, who_is_positive
from nbsym.report.two_stage.roc import roc_summary

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class RocCurve(RocAnalysis, WithOrigin, Result):
    valuation: Valuation
    prevalence_from: Marker
    origin: Origin

    @classmethod
    def of(cls, marker: Marker, origin: Origin, prevalence_from: Marker | None = None) -> "RocCurve":
        """With the options of the call that is its `origin`."""
        options, source = origin.options, prevalence_from or marker
        valuation, strata = Valuation.among(options), options["strata"]
        subjects = 0 if marker.stage_sizes is None else int(marker.stage_sizes.sum())
        return cls(
            marker,
            valuation.setting(source),
            valuation.unit,
            plan_for(subjects, options["n_resamples"], options["rng"]),
            strata_cuts=None if strata is None else np.unique(numbers_within("strata", strata)),
            all_cuts=options.get("all_cuts", False),
            valuation=valuation,
            prevalence_from=source,
            origin=origin,
        )

    def optimal(
        self,
        prevalence: Prevalence | None = None,
        r: float | None = None,
        *,
        threshold: float | None = None,
        benefits: Sequence[float] | None = None,
        harm: float | None = None,
    ) -> BestPoint:
        """The cut with the greatest net benefit. An option that is left out keeps its value from `roc`."""
        valuation = self.valuation.updated(
            prevalence=prevalence, r=r, threshold=threshold, benefits=benefits, harm=harm
        )
        return replace(self, setting=valuation.setting(self.prevalence_from), unit=valuation.unit).best

    def candidates(self) -> "DataFrame":
        """Every 2 x 2 table, from everyone positive to no one, with its rates and its expressions of value."""
        from pandas import DataFrame

        return DataFrame(self.columns_at(self.marker.every_cut()))

    def compare(self, other: "RocCurve", *, paired: bool | None = None) -> AreaDifference:
        """DeLong's comparison of two areas: paired, unless told, where both curves are of the same subjects."""
        if not isinstance(other, RocCurve):
            raise InputError(f"compare needs another result of nbsym.roc; got a {type(other).__name__}.")
        pairing = pairing_of(self.marker, other.marker, paired)
        return compare_areas(self.marker, other.marker, pairing, self.setting.level)

    def to_dict(self) -> dict[str, Any]:
        return strict(setting_record(self.setting, self.unit) | {"name": self.name} | self.record())

    def _summarise(self) -> Summary:
        return roc_summary([self], rerun=rerun_details(self.origin, [self.marker]))

    def _who_is_positive(self, cut: float) -> str:
        return who_is_positive(self.marker, cut)

    def _strata_labels(self, cuts: RocPoints, *, given: bool) -> list[str]:
        return strata_labels(self.marker, cuts, given=given)


def setting_record(setting: Setting, unit: float) -> dict[str, Any]:
    return {
        "stages": setting.stages,
        "prevalence": setting.rho,
        "r": setting.r,
        "harm": setting.harm * unit,
        "true_positive_worth": unit,
        "level": setting.level,
    }


def rerun_details(origin: Origin, markers: Sequence[Marker]) -> Mapping[str, str]:
    return origin.details(data=[array for marker in markers for array in marker.arrays])


def roc(
    values: Any,
    diseased: Any = None,
    *,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    benefits: Sequence[float] | None = None,
    harm: float = 0.0,
    direction: str | None = None,
    at_cut: str = "milder",
    strata: Sequence[float] | None = None,
    split: Any = None,
    name: str | None = None,
    level: float = 0.95,
    n_resamples: int | None = None,
    rng: Seed = 0,
    **reading: Any,
) -> RocCurve:
    """The ROC curve of a marker: `.auc`, `.auc_interval`, `.optimal()`, `.likelihood_ratios()` and more.

    Give a value and a stage for each subject, or `values` alone as an N x 2 table of strata (an array, a data
    frame or a file) with the disease-free in its first column. With more than two stages, `split` names the
    mildest one that counts as diseased. `benefits`, those of a true positive and of a true negative, stand in for
    `r` and set the units of every value and of `harm`. `strata` are the cuts between which likelihood ratios are
    taken. Higher values mean disease unless the `direction` is "lower", or "auto" for the larger area. The best
    cut is validated as in `evaluate`, with `n_resamples` fits.

    `order`, `missing`, `keep` and `sheet` are as in `Cohort`. So are `weights`, `cluster` and `survey_strata`,
    which here give a value for each subject, and `levels`, which lists the labels.

    >>> import nbsym
    >>> curve = nbsym.roc([1, 2, 3, 5, 4, 6, 7, 8], [0, 0, 0, 0, 1, 1, 1, 1])
    >>> round(curve.auc, 4)
    0.9375
    >>> best = curve.optimal(prevalence=0.2, r=1 / 2)
    >>> best.decision, best.cut, best.counts
    ('test', 5.5, [[4, 1], [0, 3]])
    """
    options = options_among(locals(), "values", "diseased", "reading")
    return RocCurve.of(*one_marker("roc", values, diseased, options, reading))
