"""`nbsym.cutpoints`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nbsym.analyses.inputs.markers import CUT_OPTIONS
from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.result import Result
from nbsym.data.arrays import Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.report.cutpoints import cutpoints_summary
from nbsym.report.formats.json import strict
from nbsym.report.summary import Summary
from nbsym.report.wording.cuts import short_cuts
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import Fit, FittedRule

if TYPE_CHECKING:
    from nbsym.analyses.inputs.own_model import Assume, Define, Using


@dataclass(frozen=True, repr=False)
class Cutpoints(Result):
    """`.cuts` in stage order, `.direction`, `.tau`, `.counts`, `.tied_cuts`, `.missing` and `.estimates`."""

    fit: Fit
    requested: Cuts
    setting: Setting
    missing: int
    short_cuts: Sequence[float]  # the shortest numbers that classify the subjects as the cuts do

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.setting.inputs

    @property
    def rule(self) -> FittedRule | None:
        """It predicts from a column named "values". Distributions alone give none."""
        return self.fit.rule

    @property
    def cuts(self) -> Floats:
        return np.asarray(self.fit.cuts)

    @property
    def direction(self) -> str | None:
        return self.fit.direction

    @property
    def tau(self) -> Floats:
        return self.fit.tau

    @property
    def counts(self) -> Integers:
        return self.fit.counts

    @property
    def tied_cuts(self) -> list[list[float]]:
        """For each cut, the other values that are just as good."""
        return self.fit.tied_cuts

    @cached_property
    def estimates(self) -> dict[str, float]:
        """Every quantity at these cuts. Chosen from data, they flatter the marker: `evaluate` corrects that."""
        return {name: float(value) for name, value in self.setting.quantities(self.tau).items()}

    def to_dict(self) -> dict[str, Any]:
        setting = self.setting
        shared = {
            "stages": setting.stages,
            "prevalence": setting.rho,
            "r": setting.r,
            "missing": self.missing,
        }
        return strict(shared | self.fit.record() | {"estimates": self.estimates})

    def _summarise(self) -> Summary:
        return cutpoints_summary(
            self.fit, self.requested, self.setting, self.estimates, self.missing, self.short_cuts
        )


def cutpoints(
    values: Any = None,
    stages: Any = None,
    *,
    order: Any = None,
    missing: Sequence[Any] = (),
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    utility: Any = None,
    loss: Any = None,
    harm: float = 0.0,
    split: Any = None,
    weights: Any = None,
    quantities: str | Sequence[str] = (),
    define: "Define" = (),
    assume: "Assume" = (),
    using: "Using" = None,
    method: str | Sequence[Any] = "empirical",
    criterion: str = "utility",
    require: str | None = None,
    cuts: Sequence[float] | None = None,
    direction: str = "auto",
    at_cut: str = "milder",
    bandwidth: float | Sequence[float] | None = None,
) -> Cutpoints:
    """The exact best ordered cuts of one marker. The options are those of `evaluate`; `weights` has one for
    each subject.

    With frozen scipy.stats distributions as the `method`, no data are needed, but the prevalence is.

    >>> import nbsym
    >>> found = nbsym.cutpoints([1, 2, 4, 3, 5, 6, 8, 9], [0, 0, 0, 1, 1, 1, 2, 2], criterion="youden")
    >>> found.cuts, found.tied_cuts
    (array([2.5, 7. ]), [[4.5], []])
    >>> from scipy.stats import norm
    >>> stages = [norm(0, 1), norm(1, 1), norm(2, 1)]
    >>> nbsym.cutpoints(method=stages, prevalence=[0.8, 0.1, 0.1], criterion="youden").cuts.round(6)
    array([0.5, 1.5])
    """
    options = dict(locals())
    rule = Cuts("values", at=cuts, **{name: options[name] for name in CUT_OPTIONS})
    valuing = SettingOptions.among(options, [rule])
    if values is not None and stages is not None:
        cohort = Cohort.from_arrays({"values": values}, stages, order=order, missing=missing, weights=weights)
        setting = valuing.for_cohort(cohort)
        fit = rule.fit(cohort, rule.judged_in(setting))
        short = short_cuts(fit, rule, cohort.sorted("values").groups)
        return Cutpoints(fit, rule, setting, len(cohort) - int(fit.counts.sum()), short)
    if (
        not isinstance(method, list | tuple)
        or missing
        or any(one is not None for one in (values, stages, order, weights))
    ):
        raise InputError("Give values and stages, or only a list of scipy.stats distributions as the method.")
    setting = valuing.for_stages([str(stage) for stage in range(max(len(method), 2))])
    fit = rule.fit_distributions(setting)
    return Cutpoints(fit, rule, setting, 0, short_cuts(fit, rule, None))
