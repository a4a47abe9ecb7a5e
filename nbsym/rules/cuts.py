"""Ordered cuts on one marker: chosen from the subjects, or given."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nbsym.data.arrays import LARGEST_SQUARABLE, Floats, Integers
from nbsym.data.axes import in_stage_order
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.data.sorting import Sorted
from nbsym.errors import InputError, require_choice
from nbsym.rules.fitted_cuts import FittedCuts, with_two_results
from nbsym.rules.given_cuts import GivenCuts
from nbsym.rules.grouping import edges, running_totals, sizes_of, tabulate
from nbsym.rules.refits import Refits, Refitter, Resamples
from nbsym.rules.rule import Fit, Rule, TargetUnmet, Unusable, require_every_stage
from nbsym.rules.search.candidates import FULL_UP_TO, candidates_of_many
from nbsym.rules.search.empirical import EmpiricalEstimator, fit_among
from nbsym.rules.search.formula_criterion import FormulaCriterion
from nbsym.rules.search.linear import YOUDEN, LinearCriterion
from nbsym.rules.search.options import (
    AT_CUT,
    DIRECTIONS,
    METHODS,
    SMOOTH_METHODS,
    Criterion,
    Search,
    checked_bandwidths,
    checked_distributions,
)
from nbsym.rules.search.resampled_stage import ResampledStage
from nbsym.rules.targets import as_one_claim, unmet

if TYPE_CHECKING:
    from nbsym.rules.search.smooth import SmoothEstimator


@dataclass(frozen=True)
class Cuts(Rule):
    """Ordered cuts on one column, for `evaluate`'s `markers`. Options that are left out are `evaluate`'s.

    `at` gives the cuts, in stage order, in place of choosing them. Unless two different cuts show it, they need
    their `direction`, higher or lower. For a column with `levels`, a cut is the first level past it. Among three
    stages or more, a lone cut gives the results negative and positive, for the stages from `split` up.
    `criterion` is utility or any quantity. `require` is a claim, such as "sensitivity >= 0.9", that the cuts
    must meet, or a list of them.

    >>> import nbsym
    >>> data = {"stage": [0, 0, 0, 1, 1, 1], "x": [1, 2, 40, 30, 50, 60]}
    >>> published = nbsym.Cuts("x", at=[37], direction="higher")
    >>> rule = nbsym.evaluate(data, "stage", {"at 37": published}).markers["at 37"].rule
    >>> rule.predict({"x": [36, 38]}).tolist()
    ['0', '1']
    """

    column: str
    _: KW_ONLY
    at: Any = None
    direction: str | None = None
    method: str | Sequence[Any] | None = None
    criterion: str | None = None
    at_cut: str | None = None
    bandwidth: float | Sequence[float] | None = None
    require: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "require", as_one_claim(self.require))

    @property
    def columns(self) -> Sequence[str]:
        return (self.column,)

    @property
    def learns(self) -> bool:
        return self.at is None and not isinstance(self.method, list | tuple)

    def inheriting(self, **options: Any) -> Self:
        if self.at is not None:
            options = {name: options.get(name) for name in ("direction", "at_cut")}
        return super().inheriting(**options)

    def judged_in(self, setting: Setting) -> Setting:
        lone = self.at is not None and np.asarray(self.at, dtype=object).size == 1
        return with_two_results(setting) if lone and self.direction in ("higher", "lower") else setting

    def maximises(self, setting: Setting) -> LinearCriterion | None:
        return self.search(setting).linear

    def search(self, setting: Setting) -> Search:
        """The options, checked."""
        method = "empirical" if self.method is None else self.method
        direction, at_cut, stages = self.direction or "auto", self.at_cut or "milder", len(setting.rho)
        require_choice("direction", direction, DIRECTIONS)
        require_choice("at_cut", at_cut, AT_CUT)
        criterion = _criterion(self.criterion or "utility", self.require, setting)
        search = Search(criterion, "distributions", direction, at_cut, level=setting.level)
        if self.bandwidth is not None and method != "kernel":
            raise InputError(
                "bandwidth applies to the method kernel only. Choose that method, or leave it out."
            )
        if isinstance(method, list | tuple):
            return replace(search, distributions=checked_distributions(method, stages))
        require_choice("method", method, METHODS)
        widths = in_stage_order("bandwidth", self.bandwidth, setting.stages)
        return replace(search, method=str(method), bandwidths=checked_bandwidths(widths, stages))

    def fit(self, cohort: Cohort, setting: Setting) -> Fit:
        search, levels = self.search(setting), cohort.levels(self.column)
        if search.distributions is not None:
            found = self.fit_distributions(setting)
            counted = self.fitted(found.cuts, found.higher, setting, levels).fit(cohort, setting)
            return replace(counted, tau=found.tau)
        if self.at is not None:
            return self.fitted(*self._given(setting, levels), setting, levels).fit(cohort, setting)
        found = self._accepted(self._estimator(cohort, search).fit(setting.rho), search, setting)
        rule = self.fitted(found.cuts, found.higher, setting, levels)
        return replace(
            found, rule=rule, totals=None if cohort.weights is None else rule.fit(cohort, setting).totals
        )

    @staticmethod
    def fit_at_once(
        rules: Sequence["Cuts"], values: Floats, codes: Integers, setting: Setting
    ) -> dict[int, Fit]:
        """The fits, by position, that one vectorised search of many unweighted markers can give."""
        first = rules[0]
        search, options = first.search(setting), [part.name for part in fields(first)][1:]
        if search.method != "empirical" or len(codes) > FULL_UP_TO or search.linear is None:
            return {}
        filled = np.all(~np.isnan(values) @ np.eye(len(setting.rho), dtype=bool)[codes], axis=1)
        alike = [
            at
            for at, rule in enumerate(rules)
            if filled[at] and all(getattr(rule, name) is getattr(first, name) for name in options)
        ]
        fits = (
            fit_among(candidates_of_many(values[alike], codes, len(setting.rho)), search, setting.rho)
            if alike
            else []
        )
        return {
            at: replace(fit, rule=rules[at].fitted(fit.cuts, fit.higher, setting, None))
            for at, fit in zip(alike, fits, strict=True)
        }

    def fit_distributions(self, setting: Setting) -> Fit:
        """For a `method` that lists distributions, which need no subjects."""
        from nbsym.rules.search.smooth_optimum import fit_distributions  # loads SciPy

        search = self.search(setting)
        sources = search.distributions or ()
        if self.at is None:
            return self._accepted(fit_distributions(sources, search, setting.rho), search, setting)
        by_medians = bool(sources[0].median() <= sources[-1].median())
        return fit_distributions(sources, search, setting.rho, self._given(setting, None, by_medians))

    def _accepted(self, fit: Fit, search: Search, setting: Setting) -> Fit:
        """A search that cannot meet its target gives the nearest cuts, which will do for a resample only."""
        if not isinstance(criterion := search.criterion, FormulaCriterion):
            return fit
        if criterion.target and not criterion.target.met_by(fit.tau[None], setting)[0]:
            raise TargetUnmet(
                self.column, unmet(criterion.target, fit.tau, setting, fit.parameters["search"] != "local")
            )
        return replace(fit, parameters={**fit.parameters, "minimised": criterion.minimised})

    def fitted(self, cuts: Any, higher: Any, setting: Setting, levels: tuple[str, ...] | None) -> FittedCuts:
        direction, at_cut = "higher" if higher else "lower", self.at_cut or "milder"
        require = None if self.require is None else str(self.require)
        return FittedCuts(
            self.column, tuple(cuts.tolist()), direction, at_cut, tuple(setting.results), levels, require
        )

    def _given(
        self, setting: Setting, levels: Sequence[str] | None, higher: bool | None = None
    ) -> tuple[Floats, bool]:
        if self.method in SMOOTH_METHODS:
            raise InputError(
                f"Given cuts are judged on the subjects themselves. Leave out the method {self.method}."
            )
        if self.criterion not in (None, "utility") or self.require is not None:
            raise InputError(
                "Given cuts are never optimised, so a criterion or require has nothing to choose. Leave it out."
            )
        return GivenCuts(self.column, self.at, levels).read(setting, self.direction or "auto", higher)

    def refitter(self, cohort: Cohort, setting: Setting) -> Refitter:
        search, marker = self.search(setting), cohort.sorted(self.column)
        estimator, rows = self._estimator(cohort, search), marker.rows
        weights = cohort.sorted_weights(marker)
        running = None if weights is None else running_totals(weights)

        def refit(resamples: Resamples) -> Refits:
            stages = [ResampledStage.of(resamples.weights, members) for members in rows]
            cuts, higher = estimator.refit(stages, resamples.rho)
            bounds = edges(marker.groups, cuts, higher, search.at_cut)
            train = np.stack(
                [stage.weight_between(bounds[..., at]) for at, stage in enumerate(stages)], axis=-1
            )
            return Refits(train, tabulate(bounds, running).astype(np.float64), cuts, higher)

        return refit

    def _estimator(self, cohort: Cohort, search: Search) -> "EmpiricalEstimator | SmoothEstimator":
        marker = cohort.sorted(self.column)
        require_every_stage(self.column, sizes_of(marker.groups), cohort.stages)
        if search.method == "empirical":
            return EmpiricalEstimator(marker.groups, search, cohort.sorted_weights(marker))
        from nbsym.rules.search.smooth import SmoothEstimator  # loads SciPy

        _require_smooth(self.column, marker, cohort, search.method)
        return SmoothEstimator(marker.groups, search, cohort.sorted_weights(marker))


def _criterion(source: str, require: str | None, setting: Setting) -> Criterion:
    if source == "youden" and not setting.staged:
        raise InputError(
            f"Youden's index needs one result for each stage, but the matrix has {len(setting.utility)} actions "
            f"for {len(setting.rho)} stages. Use the criterion utility."
        )
    if require is not None or source not in ("utility", "youden") or source in setting.own:
        return FormulaCriterion.read(source, require, setting)
    return YOUDEN if source == "youden" else LinearCriterion(setting.utility)


def _require_smooth(name: str, marker: Sorted, cohort: Cohort, method: str) -> None:
    if any(max(-group[0], group[-1]) > LARGEST_SQUARABLE for group in marker.groups):
        row = int(np.argmax(np.abs(marker.values) > LARGEST_SQUARABLE))
        raise Unusable(
            name,
            f"holds {marker.values[row]:g} at {cohort.place(row)}, which the method {method} cannot fit. "
            "Use the method empirical, which needs only ranks.",
        )
    for stage, group in zip(cohort.stages, marker.groups, strict=True):
        if group[-1] <= group[0] + 1 / LARGEST_SQUARABLE:
            raise Unusable(
                name,
                f"does not vary in stage {stage}, so its standard deviation there is 0 and the method {method} "
                "cannot fit it. Use the method empirical.",
            )
