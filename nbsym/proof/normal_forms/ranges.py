"""Changing the index of a sum, and summing over an index in closed form."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from math import comb

from nbsym.proof.claims.affine import Affine, K, index


def anchor(name: str, uses: Iterable[tuple[str, int, Affine]]) -> Affine | None:
    """Of the positions (array, axis, index) that shift or reverse `name`, the one to make plain."""
    usable = [
        (array, axis, -at.slope(name), at.constant, at)
        for array, axis, at in uses
        if abs(at.slope(name)) == 1
        and (at.names != {name} or at.slopes in (index(name).slopes, (K - index(name)).slopes))
    ]
    return min(usable)[-1] if usable else None


def reindexed(name: str, use: Affine, low: Affine, high: Affine) -> tuple[Affine, Affine, Affine]:
    """Let `name` stand for `use` from now on: its old value in terms of the new, and its new limits."""
    slope = use.slope(name)
    first, last = (use.substitute({name: end}) for end in (low, high)[::slope])
    return (index(name) - (use - index(name) * slope)) * slope, first, last


def tightest(bounds: list[Affine], direction: int) -> Iterator[tuple[Affine, list[Affine]]]:
    """Each bound, with the constraints under which it is the first of the tightest."""
    for n, bound in enumerate(bounds):
        yield bound, [(bound - other) * direction - int(m < n) for m, other in enumerate(bounds) if m != n]


@cache
def power_sum(power: int) -> tuple[tuple[int, Fraction], ...]:
    """The sum of x**power for x from 0 to n - 1, as (degree in n, coefficient)."""
    coefficients = {power + 1: Fraction(1)}
    for lower in range(power):
        for degree, weight in power_sum(lower):
            coefficients[degree] = coefficients.get(degree, Fraction(0)) - comb(power + 1, lower) * weight
    return tuple((degree, weight / (power + 1)) for degree, weight in coefficients.items() if weight)
