"""The best ordered cuts for a ratio of two linear forms, by Dinkelbach's iteration over the optimiser."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.rules.search.optimiser import ordered_maximum

_ROUNDING = 1e-13
_MOST_ITERATIONS = 100


@dataclass(frozen=True)
class SumOverCuts:
    """A constant, plus each cut's steps times its shares. A leading axis is for the problems."""

    constant: Floats
    steps: Floats  # (..., cuts, k)

    @cached_property
    def size(self) -> Floats:
        """The scale of its rounding errors."""
        return np.abs(self.constant) + np.abs(self.steps).sum(axis=(-2, -1))

    @property
    def least(self) -> Floats:
        """Over all tables, whether or not any cuts give them."""
        from_each_cut = np.cumsum(self.steps[..., ::-1, :], axis=-2)
        return self.constant + from_each_cut.min(axis=-2, initial=0).sum(axis=-1)

    def at(self, shares: Floats) -> Floats:
        """Its value where the cuts have these shares, (..., cuts, k)."""
        return self.constant + (self.steps * shares).sum(axis=(-2, -1))


@dataclass(frozen=True)
class RatioOfSums:
    above: SumOverCuts
    below: SumOverCuts

    @property
    def denominator_is_never_negative(self) -> bool:
        return bool(np.all(self.below.least >= -_ROUNDING * self.below.size))

    @property
    def denominator_is_positive(self) -> bool:
        return bool(np.all(self.below.least > _ROUNDING * self.below.size))

    def at(self, shares: Floats) -> Floats:
        return self.above.at(shares) / self.below.at(shares)

    def excess_over(self, value: Floats) -> SumOverCuts:
        """What is positive just where the ratio exceeds this value, so long as the denominator is positive."""
        above, below = self.above, self.below
        return SumOverCuts(
            above.constant - value * below.constant, above.steps - value[..., None, None] * below.steps
        )

    def best(self, shares: Floats, ties: Floats, barred: Flags | None) -> Integers | None:
        """None if the denominator's sign or zeros defeat the method. The small steps `ties` settle ties."""
        below, zero = self.below, _ROUNDING * self.below.size

        def best_by(steps: Floats) -> Integers:
            return best_allowed(steps @ shares, np.abs(steps).sum(axis=(-2, -1)), barred)

        if not below.steps.any():
            return best_by(self.above.steps / below.constant[..., None, None] + ties)
        if (
            not self.denominator_is_never_negative
            and (below.at(shares_at(shares, best_by(-below.steps))) < -zero).any()
        ):
            return None
        best = best_by(ties if self.denominator_is_positive else below.steps)
        if (below.at(shares_at(shares, best)) <= zero).any():
            return None
        for _ in range(_MOST_ITERATIONS):
            value = self.at(shares_at(shares, best))
            excess = self.excess_over(value)
            found = best_by(excess.steps + below.size[..., None, None] * ties)
            reached = shares_at(shares, found)
            gained = excess.at(reached) > _ROUNDING * (self.above.size + np.abs(value) * below.size)
            defined = below.at(reached) > zero
            if (gained & ~defined).any():
                return None
            best = np.where(defined[:, None], found, best)
            if not gained.any():
                return best
        return None


def shares_at(shares: Floats, placed: Integers) -> Floats:
    """(problems, cuts, k)"""
    return shares[np.arange(len(shares))[:, None], :, placed]


def best_allowed(gains: Floats, size: Floats, barred: Flags | None) -> Integers:
    """The best placement with no cut where it is barred or, failing that, with the fewest there.

    `size` bounds each problem's total gain, whatever its sign. The gains are overwritten.
    """
    if barred is not None:
        np.copyto(gains, -4 * size[..., None, None] - 1, where=barred)
    return ordered_maximum(gains, np.finfo(np.float64).eps * size)[0]
