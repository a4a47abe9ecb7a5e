"""A classification table with its covariance, and the one interval method: the delta method."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from math import inf

import numpy as np
from sympy import Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE, EACH_RESULT, EACH_STAGE
from nbsym.algebra.sums import total
from nbsym.algebra.symbols import b, d, q, rho, u
from nbsym.data.arrays import Counts, Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Quantities, Setting
from nbsym.inference.influences import centred, influences, per_subject
from nbsym.inference.intervals import including, scales_of, spanning, wald_interval
from nbsym.inference.limits import within_limits
from nbsym.inference.sampling import covariance_of_cells, critical_value, freedom_at_boundary
from nbsym.rules.grouping import effective_size
from nbsym.rules.rule import Fit, rates

SPARSE_BELOW = 5  # subjects in a cell; Cochran's rule


@dataclass(frozen=True)
class DesignCovariance:
    """Of the weight in each cell of a table, with a first row for the subjects who have no result."""

    totals: Floats  # (..., results + 1, k)
    covariance: Floats
    freedom: float
    replicated: Floats | None = None  # of tau's errors over replicates, with the rule fitted again


@dataclass(frozen=True)
class ClassificationTable:
    """Rates of each result in each stage. Leading axes hold several tables."""

    tau: Floats  # (..., results, k)
    sizes: Counts  # (..., k): the subjects behind each column; under weights, their effective number
    possible: Flags  # (..., results): those that the test can give at all
    design: DesignCovariance | None = None  # without it each column is multinomial
    refitting: Floats | None = None  # (..., cells, cells): what choosing the rule adds to tau's covariance

    @classmethod
    def of(cls, fit: Fit, cohort: Cohort | None = None, split: int = 1) -> "ClassificationTable":
        """The table of the subjects whom the fitted rule classifies."""
        table = cls(fit.observed_tau, fit.sizes, fit.possible)
        if cohort is None or cohort.design is None or fit.rule is None:
            return table
        return table.in_design([fit.rule.classify(cohort)], cohort, split)

    def in_design(self, each: Iterable[Integers], cohort: Cohort, split: int) -> "ClassificationTable":
        """With the covariance that the cohort's design gives it, if it has one.

        `each` has the subjects' results in each of its tables. The same subjects, marked -1, have none in all.
        """
        design, (*tables, rows, stages) = cohort.design, self.tau.shape
        if design is None:
            return self
        count, totals, covariances = (rows + 1) * stages, [], []
        for results in each:
            cells = cohort.cells(results)
            totals.append(np.bincount(cells, design.weights, count))
            covariances.append(covariance_of_cells(cells, count, design))
        classified = design.subset(results >= 0)
        codes = cohort.codes[results >= 0]
        covariance = DesignCovariance(
            np.array(totals, dtype=np.float64).reshape(*tables, rows + 1, stages),
            np.reshape(covariances, (*tables, count, count)),
            freedom_at_boundary(classified, codes >= split),
        )
        sizes = [effective_size(classified.weights[codes == stage]) for stage in range(stages)]
        return replace(self, sizes=np.array(sizes), design=covariance)

    @classmethod
    def stacked(cls, tables: Sequence["ClassificationTable"]) -> "ClassificationTable":
        """All or none were refitted, and only a lone table may have a design."""
        names = ("tau", "sizes", "possible")
        parts = {name: np.array([getattr(table, name) for table in tables]) for name in names}
        refitting = None if tables[0].refitting is None else np.array([table.refitting for table in tables])
        return cls(**parts, design=tables[0].design, refitting=refitting)

    @property
    def freedom(self) -> float:
        return inf if self.design is None else self.design.freedom

    @np.errstate(all="ignore")
    def standard_errors(self, setting: Setting, names: Quantities, **changed: Floats) -> Floats:
        """(names, ...). `changed` may give r or harm for each table."""
        in_tau, in_rho = influences(self.tau, setting, names, **changed)
        within = _multinomial_variance(in_tau, self.tau, self.sizes)
        added = 0.0 if self.refitting is None else _quadratic_form(in_tau, self.refitting)
        if self.design is None:
            return np.sqrt(within + _variance_from_rho(in_rho, setting) + added)
        totals = self.design.totals
        in_cells, observed = per_subject(in_tau, totals[..., 1:, :]), rates(totals[..., 1:, :])
        if setting.subjects_behind_rho is not None:
            in_cells += in_rho[..., None, :] / totals.sum(axis=(-2, -1), keepdims=True)
        # Rates that were padded or corrected can vary more than the observed ones, which the design's rests on.
        unseen = np.maximum(within - _multinomial_variance(in_tau, observed, self.sizes), 0)
        variance = _quadratic_form(in_cells, self.design.covariance)
        if self.design.replicated is not None:
            variance = np.maximum(variance, _quadratic_form(in_tau, self.design.replicated))
        return np.sqrt(variance + unseen + added)

    def intervals(self, setting: Setting, names: Quantities, **changed: Floats) -> Floats:
        """(names, ..., 2): on the logit scale for probabilities, and on the log scale for ratios."""
        return self.errors_and_intervals(setting, names, **changed)[1]

    def errors_and_intervals(
        self, setting: Setting, names: Quantities, **changed: Floats
    ) -> tuple[Floats, Floats]:
        errors, intervals = self._spanned(setting, names, changed)
        kinked = [name for name in _over_one_action() if name in names]
        if kinked and setting.subjects_behind_rho is not None:
            intervals[list(map(list(names).index, kinked))] = self._least_over_actions(
                setting, kinked, changed
            )
        for at, name in enumerate(names):
            if name in setting.own:
                intervals[at] = within_limits(intervals[at], setting.own[name], setting)
        return errors, intervals

    def _least_over_actions(self, setting: Setting, names: list[str], changed: dict[str, Floats]) -> Floats:
        """Each is a minimum over the actions without a test, with a kink where two tie, as they do at r = prior odds.

        So its limits are the least of those over each action (intersection-union).
        """
        distinct = np.unique(setting.utility, axis=0, return_index=True)[1]
        actions = np.eye(len(setting.utility))[distinct].reshape(
            len(distinct), *[1] * (self.tau.ndim - 2), -1
        )
        formulas = [_over_one_action()[name] for name in names]
        least = np.fmin.reduce(self._spanned(setting, formulas, changed | {"q": actions})[1], axis=1)
        return np.array(
            [np.minimum(ends, setting.bounds(name)[1]) for name, ends in zip(names, least, strict=True)]
        )

    @np.errstate(all="ignore")
    def _spanned(
        self, setting: Setting, names: Quantities, changed: dict[str, Floats]
    ) -> tuple[Floats, Floats]:
        """A sparse cell understates its variance, and an empty one has none. So the interval also spans the one
        that results when such columns get one more negative and one more positive subject (Agresti and Caffo).
        """
        critical = critical_value(setting.level, self.freedom)
        tables = self.with_padded(setting)
        values = [setting.stacked(table.tau, names, **changed) for table in tables]
        errors = [table.standard_errors(setting, names, **changed) for table in tables]
        bounds = np.array(list(map(setting.bounds, names))).T[(..., *[None] * (values[0].ndim - 1))]
        spreads = list(errors)
        if self.refitting is not None:
            spreads[0] = np.where(_rests_on_a_fraction(values[0], values[-1], bounds), 0, errors[0])
        each = [
            including(wald_interval(value, spread, critical, bounds), value)
            for value, spread in zip(values, spreads, strict=True)
        ]
        return errors[0], reduce(spanning, each)

    def with_padded(self, setting: Setting) -> list["ClassificationTable"]:
        """This table and, if a cell is sparse, the one with `_padded_counts`."""
        counts = self.tau * self.sizes[..., None, :]
        padded = _padded_counts(counts, self.possible, setting.first_positive)
        sparse = (padded != counts).any(axis=-2)
        if not sparse.any():
            return [self]
        tau = np.where(sparse[..., None, :], rates(padded), self.tau)
        return [self, replace(self, tau=tau, sizes=np.where(sparse, padded.sum(axis=-2), self.sizes))]


def _rests_on_a_fraction(values: Floats, padded: Floats, bounds: Floats) -> Flags:
    """Whether one more subject more than doubles or halves the odds, or the ratio.

    A corrected cell can hold a tenth of a subject. That is as good as empty, but its logit has a huge error.
    """
    is_rate, is_ratio = scales_of(bounds)
    change = padded / values * np.where(is_rate, (1 - values) / (1 - padded), 1)
    return (is_rate | is_ratio) & ((change > 2) | (change < 1 / 2))


def _padded_counts(counts: Floats | Integers, possible: Flags, first_positive: int) -> Floats:
    """Columns with a sparse cell get one negative and one positive subject, shared among the possible results."""
    sides = np.split(possible.astype(np.float64), [first_positive], axis=-1)
    added = np.concatenate(
        [side / np.maximum(side.sum(axis=-1, keepdims=True), 1) for side in sides], axis=-1
    )
    sparse = ((counts < SPARSE_BELOW - 1e-9) & possible[..., None]).any(axis=-2, keepdims=True)
    return counts + sparse * added[..., None]


@cache
def _over_one_action() -> dict[str, Expr]:
    """Net benefit and relative utility over the action that q picks, in place of the best one."""
    known = {Symbol("eu_no_test"): total(q[b] * rho[d] * u[b, d], EACH_RESULT, EACH_STAGE)}
    for name in ("net_benefit", "relative_utility"):
        known[Symbol(name)] = CATALOGUE[name].definition.xreplace(known)
    return {symbol.name: formula for symbol, formula in list(known.items())[1:]}


def _quadratic_form(slopes: Floats, covariance: Floats) -> Floats:
    flat = slopes.reshape(*slopes.shape[:-2], 1, -1)
    return np.maximum((flat @ covariance * flat).sum(axis=(-2, -1)), 0)


def _multinomial_variance(slopes: Floats, tau: Floats, sizes: Counts) -> Floats:
    return (centred(slopes, tau) ** 2 * tau / sizes[..., None, :]).sum(axis=(-2, -1))


def _variance_from_rho(slopes: Floats, setting: Setting) -> Floats:
    if setting.subjects_behind_rho is None:
        return np.zeros(slopes.shape[:-1])
    return (slopes**2 * setting.rho).sum(axis=-1) / setting.subjects_behind_rho
