"""Indices and limits: whole-number combinations of k and other indices. As a constraint, one means ">= 0"."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from nbsym.proof.limits import Unsupported

SIZE = "k#"  # the size that a proof is general in, whatever the model calls it; no user's name has a #
_MAX_CONSTRAINTS = 400


class Affine(NamedTuple):
    """A tuple, because sets of these are hashed and compared all the time."""

    slopes: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    def __add__(self, other: "Affine | int") -> "Affine":  # type: ignore[override]
        if isinstance(other, int):
            return Affine(self.slopes, self.constant + other)
        if not (self.slopes and other.slopes):
            return Affine(self.slopes or other.slopes, self.constant + other.constant)
        merged = dict(self.slopes)
        for name, slope in other.slopes:
            merged[name] = merged.get(name, 0) + slope
        return Affine(tuple(sorted(t for t in merged.items() if t[1])), self.constant + other.constant)

    def __mul__(self, factor: int) -> "Affine":  # type: ignore[override]
        slopes = tuple((name, slope * factor) for name, slope in self.slopes) if factor else ()
        return Affine(slopes, self.constant * factor)

    def __neg__(self) -> "Affine":
        return self * -1

    def __sub__(self, other: "Affine | int") -> "Affine":
        return self + -other

    @property
    def names(self) -> frozenset[str]:
        """The indices that it mentions; k is not one."""
        return frozenset(name for name, _ in self.slopes if name != SIZE)

    def slope(self, name: str) -> int:
        for own, slope in self.slopes:
            if own == name:
                return slope
        return 0

    def substitute(self, values: Mapping[str, "Affine"]) -> "Affine":
        replaced = [(values[name], slope) for name, slope in self.slopes if name in values]
        if not replaced:
            return self
        if len(self.slopes) == 1 and replaced[0][1] == 1:
            return replaced[0][0] + self.constant
        rest = Affine(tuple(term for term in self.slopes if term[0] not in values), self.constant)
        return sum((value * slope for value, slope in replaced), rest)

    def at(self, values: Mapping[str, int]) -> int:
        total = self.constant
        for name, slope in self.slopes:
            total += slope * values[name]
        return total

    def solved_for(self, name: str) -> "Affine":
        """The value of `name`, whose slope is 1 or -1, that makes this zero."""
        return index(name) - self * self.slope(name)

    def negation(self) -> "Affine":
        return -self - 1


def index(name: str) -> Affine:
    return Affine(((name, 1),))


def whole(number: int) -> Affine:
    return Affine((), number)


K = index(SIZE)


@lru_cache(maxsize=1 << 12)
def between(value: Affine, low: Affine, high: Affine) -> tuple[Affine, Affine]:
    return value - low, high - value


class Range(NamedTuple):
    """An index and its limits."""

    name: str
    low: Affine
    high: Affine

    @property
    def constraints(self) -> tuple[Affine, Affine]:
        return between(index(self.name), self.low, self.high)


def inside(ranges: Iterable[Range]) -> tuple[Affine, ...]:
    return tuple(constraint for each in ranges for constraint in each.constraints)


def size_facts(size: int | None, least: int = 2) -> tuple[Affine, ...]:
    """That k is `size`, or if that is not given, at least `least`."""
    return (K - least,) if size is None else between(K, whole(size), whole(size))


def eliminate(constraints: Iterable[Affine], name: str, *, exact: bool = False) -> set[Affine]:
    """What the constraints imply without `name` (Fourier-Motzkin). If `exact`, the converse holds too."""
    sloped = [(constraint.slope(name), constraint) for constraint in constraints]
    kept = {constraint for slope, constraint in sloped if not slope}
    for up, lower in (pair for pair in sloped if pair[0] > 0):
        for down, upper in (pair for pair in sloped if pair[0] < 0):
            if exact and up > 1 and down < -1:
                raise Unsupported("its ranges depend on divisibility")
            kept.add(tightened(lower * -down + upper * up))
    if len(kept) > _MAX_CONSTRAINTS:
        raise Unsupported("it has too many nested ranges")
    return {constraint for constraint in kept if constraint.slopes or constraint.constant < 0}


def tightened(constraint: Affine) -> Affine:
    """The same constraint on whole numbers, with no common factor in its slopes."""
    common = gcd(*(slope for _, slope in constraint.slopes)) or 1
    return Affine(
        tuple((n, slope // common) for n, slope in constraint.slopes), constraint.constant // common
    )


@lru_cache(maxsize=1 << 14)
def contradictory(constraints: frozenset[Affine]) -> bool:
    """True only if no whole numbers satisfy the constraints."""
    left = set(constraints)
    for name in sorted({name for constraint in constraints for name, _ in constraint.slopes}, reverse=True):
        left = eliminate(left, name)
    return any(constraint.constant < 0 for constraint in left)


def implied(constraint: Affine, facts: frozenset[Affine]) -> bool:
    return contradictory(facts | {constraint.negation()})


def solvable(constraints: Iterable[Affine], names: Iterable[str]) -> list[Affine]:
    """The constraints under which some values of these indices meet the given ones."""
    for name in names:
        constraints = eliminate(constraints, name, exact=True)
    return sorted(constraints)
