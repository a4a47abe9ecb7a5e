"""Cuts that do best by any quantity, among those that meet any target.

What depends on one cut alone is that cut's gain in the optimiser. A linear quantity, or a ratio of two, goes to
`ratios`. Anything else is enumerated.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from sympy import Basic, Expr, Symbol

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.rules.reading import read_about_table, require_known
from nbsym.rules.search.enumeration import enumerate_best, placement_count
from nbsym.rules.search.formulas import along_cut, deciding_cuts, ratio_of_sums, tables_at, values_of
from nbsym.rules.search.linear import LinearCriterion, youden_steps
from nbsym.rules.search.optimiser import Choice, directions_in, ordered_maximum, shares_of, with_free_cuts
from nbsym.rules.search.ratios import RatioOfSums, SumOverCuts, best_allowed
from nbsym.rules.targets import Condition, Target, shortfall, sides_of

_UTILITY = Symbol("expected_utility")
_TIE = 1e-10  # the weight of Youden's index, which settles ties, against the criterion's range
_CLEARLY = 1e-6  # a share of the criterion's size that neither rounding nor Youden's index could make up
_RULED_OUT = 1e200
_SEARCHES = ("exact", "exhaustive", "local")  # from the surest


class _Found(NamedTuple):
    """In one direction."""

    placed: Integers  # of the deciding cuts alone
    merit: Floats
    search: str


@dataclass(frozen=True)
class FormulaCriterion:
    formula: Expr
    setting: Setting
    target: Target | None = None

    @classmethod
    def read(cls, source: str | Basic, require: str | Basic | None, setting: Setting) -> Self:
        formula = _UTILITY if source == "utility" else read_about_table(source, setting)
        if not isinstance(formula, Expr):
            raise InputError(f"The criterion is a quantity, but {source} is a claim. Give it as require.")
        require_known(formula, setting, "criterion")
        setting.stacked(np.full(setting.utility.shape, 1 / len(setting.utility)), [formula])  # is it defined?
        criterion = cls(formula, setting, None if require is None else Target.read(require, setting))
        if source != "utility" and not criterion._own_cuts:
            raise InputError(f"The criterion {source} is the same for all cuts, so it cannot choose any.")
        return criterion

    @property
    def minimised(self) -> bool:
        """A quantity on which a good test scores less than a poor one is a loss."""
        return self._range < 0 and self.formula != _UTILITY

    @property
    def has_tangents(self) -> bool:
        return self._unconstrained_ratio is not None and bool(self.setting.rho.all())

    @property
    def peaks_at_corners(self) -> bool:
        ratio = self._unconstrained_ratio
        return ratio is not None and ratio.denominator_is_positive

    def tangent(self, tau: Floats, rho: Floats) -> LinearCriterion:
        """The linear criterion by which cuts must beat this table, if they are to beat it by the ratio."""
        ratio = self._ratio(rho)
        assert ratio is not None
        steps = np.zeros(self._youden.shape)
        steps[self._cuts] = ratio.excess_over(ratio.at(np.cumsum(tau, axis=0)[self._cuts])).steps
        return LinearCriterion(np.vstack([np.zeros(len(rho)), -np.cumsum(steps, axis=0)]) / rho)

    def choose(self, cdfs: Floats, rho: Floats, direction: str, most_placements: int) -> Choice:
        """Where no cuts meet the target, those that come nearest."""
        found = self._in_each_direction(cdfs, rho, direction, most_placements)
        if len(found) == 1:
            ((only, best),) = found.items()
            higher, settled = np.full(len(cdfs), only), best.placed
        else:
            rising, falling = found[True], found[False]
            higher = falling.merit <= rising.merit + 1e-3 * _TIE * abs(self._range)
            settled = np.where(higher[:, None], rising.placed, falling.placed)
        least_sure = max((each.search for each in found.values()), key=_SEARCHES.index)
        return Choice.of(
            with_free_cuts(settled, self._cuts, self._youden, cdfs, higher), higher, cdfs, least_sure
        )

    @cached_property
    def _range(self) -> float:
        """The value of a nearly perfect test, less that of a poor one. Guessing will not do: it may be infinite."""
        results, stages = self.setting.utility.shape
        best = np.arange(stages) if self.setting.staged else self.setting.utility.argmax(axis=0)
        tables = np.stack([right * np.eye(results)[best].T + (1 - right) / results for right in (0.1, 0.9)])
        gain = float(np.diff(self.setting.stacked(tables, [self.formula])[0])[0])
        return gain if 1e-12 < abs(gain) < np.inf else 1.0

    @cached_property
    def _own_cuts(self) -> frozenset[int]:
        return deciding_cuts(self.formula, self.setting)

    @cached_property
    def _conditions(self) -> dict[Condition, frozenset[int]]:
        return {each: each.cuts(self.setting) for each in (self.target.conditions if self.target else ())}

    @cached_property
    def _cuts(self) -> list[int]:
        """Those that decide the criterion or the target. Youden's index places the others."""
        return sorted(self._own_cuts.union(*self._conditions.values())) or [0]

    @cached_property
    def _youden(self) -> Floats:
        """Its steps; where results are not stages, those of the index of the healthy against the rest."""
        results, stages = self.setting.utility.shape
        if self.setting.staged:
            return youden_steps(stages)
        return np.tile(np.append(1, np.full(stages - 1, -1 / (stages - 1))), (results - 1, 1))

    @cached_property
    def _ties(self) -> Floats:
        return _TIE * abs(self._range) * self._youden[self._cuts]

    @cached_property
    def _unconstrained_ratio(self) -> RatioOfSums | None:
        """A ratio over several cuts, with no target to hold them back."""
        return self._ratio(self.setting.rho) if self.target is None and len(self._own_cuts) > 1 else None

    def _ratio(self, rho: Floats) -> RatioOfSums | None:
        """What is maximised, over the deciding cuts."""
        if (ratio := ratio_of_sums(self.formula, self.setting, rho)) is None:
            return None
        above, below, sign = ratio.above, ratio.below, -1 if self.minimised else 1
        return RatioOfSums(
            SumOverCuts(sign * above.constant, sign * above.steps[..., self._cuts, :]),
            SumOverCuts(below.constant, below.steps[..., self._cuts, :]),
        )

    def _in_each_direction(
        self, cdfs: Floats, rho: Floats, direction: str, most_placements: int
    ) -> dict[bool, _Found]:
        """By the value of `higher`. The likelier direction goes first, since it may rule out the other."""
        directions, ratio = directions_in(direction), self._ratio(rho)
        first, *others = directions if cdfs[0, 0].sum() >= cdfs[0, -1].sum() else directions[::-1]
        found = {first: self._best(shares_of(cdfs, first), rho, ratio, most_placements)}
        for higher in others:
            if ratio is None or not _is_beyond_reach(found[first].merit, ratio, cdfs, higher):
                found[higher] = self._best(shares_of(cdfs, higher), rho, ratio, most_placements)
        return found

    def _best(self, shares: Floats, rho: Floats, ratio: RatioOfSums | None, most_placements: int) -> _Found:
        merits = partial(self._merits, shares, rho)
        placed, search = self._by_optimiser(shares, rho, ratio), "exact"
        if placed is None:
            size = shares.shape[-1], len(self._cuts)
            placed = enumerate_best(merits, len(shares), *size, most_placements)
            search = "exhaustive" if placement_count(*size) <= most_placements else "local"
        return _Found(placed, merits(slice(None), placed[:, None])[:, 0], search)

    def _merits(self, shares: Floats, rho: Floats, problems: slice, placed: Integers) -> Floats:
        """One number that ranks placements: by the target, then by the criterion, then by Youden's index."""
        tables = tables_at(shares[problems], placed, self._cuts, len(self._youden))
        formulas = list(dict.fromkeys([self.formula, *sides_of(self._conditions)]))
        own_rho = rho if rho.ndim == 1 else rho[problems]
        values = dict(zip(formulas, values_of(formulas, tables, self.setting, own_rho), strict=True))
        steps = np.zeros_like(self._youden)
        steps[self._cuts] = self._ties
        ties = np.einsum("bd,pnbd->pn", np.cumsum(steps[::-1], axis=0)[::-1], tables[:, :, :-1])
        merits, short = self._maximised(values) + ties, shortfall(self._conditions, values)
        return np.where((short == 0) & np.isfinite(merits), merits, -_RULED_OUT * (1e-9 + short))

    def _maximised(self, values: Mapping[Expr, Floats]) -> Floats:
        return -values[self.formula] if self.minimised else values[self.formula]

    def _by_optimiser(self, shares: Floats, rho: Floats, ratio: RatioOfSums | None) -> Integers | None:
        """None unless the problem falls apart by cut."""
        if any(len(cuts) > 1 for cuts in self._conditions.values()):
            return None
        if ratio and (len(self._own_cuts) > 1 or not ratio.below.steps.any()):
            return ratio.best(shares, self._ties, self._barred(shares, rho))
        if len(self._own_cuts) > 1:
            return None
        gains = self._ties @ shares
        for cut in self._own_cuts:
            values = along_cut([self.formula], shares, cut, self.setting, rho)
            gains[:, self._cuts.index(cut)] += self._maximised(values)
        barred = ~np.isfinite(gains)
        if (off_target := self._barred(shares, rho)) is not None:
            barred |= off_target
        return best_allowed(gains, np.where(barred, 0, np.abs(gains)).max(axis=2).sum(axis=1), barred)

    def _barred(self, shares: Floats, rho: Floats) -> Flags | None:
        """(problems, cuts, candidates): where a cut falls further short than in the placement nearest the target."""
        if not self._conditions:
            return None
        held = sorted(frozenset[int]().union(*self._conditions.values()))
        gains = np.empty((len(shares), len(held), shares.shape[-1]))
        for cut, out in zip(held, gains.swapaxes(0, 1), strict=True):
            own = [each for each, cuts in self._conditions.items() if cut in cuts]
            np.negative(shortfall(own, along_cut(sides_of(own), shares, cut, self.setting, rho)), out=out)
        nearest, _ = ordered_maximum(gains, np.zeros(1))
        barred = np.zeros((len(shares), len(self._cuts), shares.shape[-1]), dtype=bool)
        barred[:, np.searchsorted(self._cuts, held)] = gains < np.take_along_axis(
            gains, nearest[..., None], axis=2
        )
        return barred


def _is_beyond_reach(merits: Floats, ratio: RatioOfSums, cdfs: Floats, higher: bool) -> bool:
    """Whether no cuts of this direction come near the merits in any problem, even in any order and with no target."""
    if not (ratio.denominator_is_never_negative and (merits > -1e-9 * _RULED_OUT).all()):
        return False
    excess = ratio.excess_over(merits)
    gains = excess.steps @ cdfs
    most = gains.max(axis=2) if higher else excess.steps.sum(axis=-1) - gains.min(axis=2)
    return bool((excess.constant + most.sum(axis=1) < -_CLEARLY * excess.size).all())
