"""Cuts that do best by any quantity, among those that meet any target.

What depends on one cut alone is that cut's gain in the dynamic programme, and so is each step of a linear
criterion. A ratio of two linear forms takes a few such programmes (Dinkelbach). Anything else is enumerated.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from sympy import Basic, Expr, Symbol

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.rules.reading import read_about_table, require_known
from nbsym.rules.search.enumeration import enumerate_best, placement_count
from nbsym.rules.search.formulas import (
    LinearForms,
    along_cut,
    deciding_cuts,
    linear_forms,
    tables_at,
    values_of,
)
from nbsym.rules.search.linear import YOUDEN, LinearCriterion
from nbsym.rules.search.optimiser import Choice, directions_in, from_healthy_end, ordered_maximum, tolerance
from nbsym.rules.targets import Condition, Target, sides_of

_TIE = 1e-10  # the weight of Youden's index, which settles ties, against the criterion's range
_RULED_OUT = 1e200
_MOST_ITERATIONS = 100


@dataclass(frozen=True)
class FormulaCriterion:
    formula: Expr
    setting: Setting
    target: Target | None = None

    @classmethod
    def read(
        cls, criterion: str | Basic, require: str | Basic | None, setting: Setting
    ) -> "FormulaCriterion":
        formula = (
            Symbol("expected_utility") if criterion == "utility" else read_about_table(criterion, setting)
        )
        if not isinstance(formula, Expr):
            raise InputError(f"The criterion is a quantity, but {criterion} is a claim. Give it as require.")
        require_known(formula, setting, "criterion")
        setting.stacked(np.full(setting.utility.shape, 1 / len(setting.utility)), [formula])  # is it defined?
        objective = cls(formula, setting, None if require is None else Target.read(require, setting))
        if criterion != "utility" and not objective._own_cuts:
            raise InputError(f"The criterion {criterion} is the same for all cuts, so it cannot choose any.")
        return objective

    @cached_property
    def _range(self) -> float:
        """The value of a nearly perfect test, less that of a poor one. Guessing will not do: it may be infinite."""
        results, stages = self.setting.utility.shape
        best = np.arange(stages) if self.setting.staged else self.setting.utility.argmax(axis=0)
        tables = np.stack([right * np.eye(results)[best].T + (1 - right) / results for right in (0.1, 0.9)])
        gain = float(np.diff(self.setting.stacked(tables, [self.formula])[0])[0])
        return gain if 1e-12 < abs(gain) < np.inf else 1.0

    @property
    def minimised(self) -> bool:
        """A quantity on which a good test scores less than a poor one is a loss."""
        return self._range < 0 and self.formula != Symbol("expected_utility")

    @cached_property
    def _own_cuts(self) -> frozenset[int]:
        return deciding_cuts(self.formula, self.setting)

    @cached_property
    def _conditions(self) -> dict[Condition, frozenset[int]]:
        return {each: each.cuts(self.setting) for each in (self.target.conditions if self.target else ())}

    @cached_property
    def _cuts(self) -> list[int]:
        """Those that matter to the criterion or the target. Youden's index places the others."""
        return sorted(self._own_cuts.union(*self._conditions.values())) or [0]

    @property
    def _count(self) -> int:
        return len(self.setting.utility) - 1

    @cached_property
    def _forms(self) -> LinearForms | None:
        return (
            linear_forms(self.formula, *self.setting.utility.shape[::-1]) if len(self._own_cuts) > 1 else None
        )

    @cached_property
    def _youden(self) -> Floats:
        """Its steps; where results are not stages, those of the index of the healthy against the rest."""
        stages = len(self.setting.rho)
        if self.setting.staged:
            return YOUDEN.steps(self.setting.rho)[0]
        return np.tile(np.append(1, np.full(stages - 1, -1 / (stages - 1))), (self._count, 1))

    def choose(self, cdfs: Floats, rho: Floats, direction: str, effort: int) -> Choice:
        """Where no cuts meet the target, those that come nearest. See `optimiser.best_cuts`."""
        sides = directions_in(direction)
        found = [
            self._best(np.ascontiguousarray(from_healthy_end(cdfs, higher)), rho, effort) for higher in sides
        ]
        (first, first_scores, _), (last, last_scores, _) = found[0], found[-1]
        turned = last_scores > first_scores + 1e-3 * _TIE * abs(self._range)
        search = max((how for *_, how in found), key=("exact", "exhaustive", "local").index)
        positions = np.where(turned[:, None], last, first)
        return Choice.of(positions, np.where(turned, sides[-1], sides[0]), cdfs, search)

    @property
    def has_tangents(self) -> bool:
        return self._forms is not None and self.target is None and bool(self.setting.rho.all())

    def tangent(self, tau: Floats, rho: Floats) -> LinearCriterion:
        """The linear criterion by which cuts must beat this table, if they are to beat it by the ratio."""
        assert self._forms is not None
        constants, steps = self._forms.steps(self.setting, rho)
        above, below = constants + (steps * np.cumsum(tau, axis=0)[:-1]).sum(axis=(1, 2))
        level = (steps[0] - above / below * steps[1]) * (-1 if self.minimised else 1)
        return LinearCriterion(np.vstack([np.zeros(len(rho)), -np.cumsum(level, axis=0)]) / rho)

    def _best(self, shares: Floats, rho: Floats, effort: int) -> tuple[Integers, Floats, str]:
        score = partial(self._scores, shares, rho)
        positions, search = self._by_programme(shares, rho), "exact"
        if positions is None:
            size = shares.shape[-1], len(self._cuts)
            positions = enumerate_best(score, len(shares), *size, effort)
            search = "exhaustive" if placement_count(*size) <= effort else "local"
        return self._with_free_cuts(shares, positions), score(slice(None), positions[:, None])[:, 0], search

    def _judged(
        self, formula: Expr | None, conditions: Sequence[Condition], evaluate: Callable[[list[Expr]], Floats]
    ) -> tuple[Floats, Floats]:
        """The value to maximise, and the shortfall from the conditions."""
        formulas = list(dict.fromkeys([*([] if formula is None else [formula]), *sides_of(conditions)]))
        values = dict(zip(formulas, evaluate(formulas), strict=True))
        nothing = np.zeros_like(values[formulas[0]])
        value = nothing if formula is None else -values[formula] if self.minimised else values[formula]
        return value, sum((each.shortfall(values) for each in conditions), nothing)

    def _scores(self, shares: Floats, rho: Floats, problems: slice, positions: Integers) -> Floats:
        """One number that ranks placements: by the target, then by the criterion, then by Youden's index."""
        tables = tables_at(shares[problems], positions, self._cuts, self._count)
        own_rho = rho if rho.ndim == 1 else rho[problems]
        value, shortfall = self._judged(
            self.formula,
            list(self._conditions),
            lambda formulas: values_of(formulas, tables, self.setting, own_rho),
        )
        steps = np.zeros_like(self._youden)
        steps[self._cuts] = _TIE * abs(self._range) * self._youden[self._cuts]
        value = value + np.einsum("bd,pnbd->pn", np.cumsum(steps[::-1], axis=0)[::-1], tables[:, :, :-1])
        return np.where((shortfall == 0) & np.isfinite(value), value, -_RULED_OUT * (1e-9 + shortfall))

    def _by_programme(self, shares: Floats, rho: Floats) -> Integers | None:
        """None unless the problem falls apart by cut."""
        if any(len(cuts) > 1 for cuts in self._conditions.values()) or (
            len(self._own_cuts) > 1 and not self._forms
        ):
            return None
        gains = np.empty((len(shares), len(self._cuts), shares.shape[-1]))
        barred = np.zeros(gains.shape, dtype=bool)
        for at, cut in enumerate(self._cuts):
            gains[:, at], barred[:, at] = self._along(cut, shares, rho)
        ties = self._youden[self._cuts] @ shares
        if self._forms is None:
            return _best_allowed(gains + _TIE * abs(self._range) * ties, barred)
        constants, steps = self._forms.steps(self.setting, rho)
        above, below = (form[..., self._cuts, :] @ shares for form in steps)
        sign = -1 if self.minimised else 1
        above[:, 0] += np.reshape(constants[0], (-1, 1))
        below[:, 0] += np.reshape(constants[1], (-1, 1))
        return _best_ratio(sign * above, below, _TIE * abs(self._range) * ties, barred)

    def _along(self, cut: int, shares: Floats, rho: Floats) -> tuple[Floats | float, Flags | bool]:
        """At each candidate, the criterion if this cut alone decides it, and whether the target bars it."""
        formula = self.formula if self._own_cuts == {cut} else None
        conditions = [each for each, cuts in self._conditions.items() if cuts == {cut}]
        if formula is None and not conditions:
            return 0.0, False
        value, shortfall = self._judged(
            formula, conditions, lambda formulas: along_cut(formulas, shares, cut, self.setting, rho)
        )
        undefined = ~np.isfinite(value)
        return np.where(undefined, 0, value), undefined | (shortfall > shortfall.min(axis=1, keepdims=True))

    def _with_free_cuts(self, shares: Floats, positions: Integers) -> Integers:
        if len(self._cuts) == self._count:
            return positions
        gains = self._youden @ shares
        gains[:, self._cuts] = np.where(np.arange(shares.shape[-1]) == positions[..., None], 0, -np.inf)
        return ordered_maximum(gains, tolerance(self._youden))[0]


def _best_allowed(gains: Floats, barred: Flags) -> Integers:
    """If the order of the cuts leaves nothing allowed, the fewest cuts go where they are barred."""
    size = np.abs(np.where(barred, 0, gains)).max(axis=2).sum(axis=1)
    penalised = np.where(barred, -4 * size[:, None, None] - 1, gains) if barred.any() else gains
    return ordered_maximum(penalised, np.finfo(np.float64).eps * size)[0]


def _best_ratio(above: Floats, below: Floats, ties: Floats, barred: Flags) -> Integers | None:
    """Both are sums of one gain for each cut. None if the denominator's sign or zeros defeat the method."""

    def total(gains: Floats, positions: Integers) -> Floats:
        return np.take_along_axis(gains, positions[..., None], axis=2).sum(axis=(1, 2))

    size = np.abs(below).max(axis=2).sum(axis=1)
    zero = 1e-13 * size
    if np.ptp(below, axis=2).max() == 0:
        return _best_allowed(above / below[:, :, :1].sum(axis=1, keepdims=True) + ties, barred)
    best = _best_allowed(below, barred)
    if (total(below, _best_allowed(-below, barred)) < -zero).any() or (total(below, best) <= zero).any():
        return None
    ratio = total(above, best) / total(below, best)
    for _ in range(_MOST_ITERATIONS):
        level = above - ratio[:, None, None] * below
        found = _best_allowed(level + size[:, None, None] * ties, barred)
        gained = total(level, found) > 1e-13 * (np.abs(above).max(axis=2).sum(axis=1) + np.abs(ratio) * size)
        defined = total(below, found) > zero
        if (gained & ~defined).any():
            return None
        best = np.where(defined[:, None], found, best)
        if not gained.any():
            return best
        ratio = total(above, best) / total(below, best)
    return None
