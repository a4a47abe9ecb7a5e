"""Proving that one side is at least the other by comparing their sums term by term."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain, islice, product

from nbsym.proof.bounds.expansion import SumTerm, over_one_denominator, total
from nbsym.proof.bounds.merging import Merged, mergings
from nbsym.proof.claims import evident, tree
from nbsym.proof.claims.affine import Affine, Range, implied, index, inside, size_facts
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.relations import NONNEGATIVE, POSITIVE, Signs
from nbsym.proof.claims.rewriting import key, substituted
from nbsym.proof.claims.tree import Node, Relation, difference, find, minus, signed
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.limits import MAX_FREE_INDICES, Budget

_SAMPLE_SIZE, _MAX_PROOFS, _MAX_PLACES = 5, 6, 30


@dataclass(frozen=True)
class TermBound:
    """What is left of two sums' terms without their common positive factors: `larger` is at least `smaller`."""

    larger: Node
    smaller: Node
    indices: tuple[str, ...]
    where: tuple[Affine, ...]
    denominator: Node | None = None  # whose sign it gives, if it is not about the claim itself
    is_mirrored: bool = False  # each pair of indices was added to its mirror image
    strict_at: tuple[Affine, ...] | None = None  # indices at which the two differ


@dataclass
class Termwise:
    problem: Problem
    pinned: int | None
    budget: Budget
    proves: Callable[[Problem], bool]  # at the same sizes, by other means
    bounds: list[TermBound] = field(default_factory=list)
    _proofs_tried: int = 0

    def shows(self, comparison: Relation) -> bool:
        gap = difference(*comparison.parts)
        strict = 0 not in comparison.signs
        sides = [side for sign, side in ((1, gap), (-1, minus(gap))) if sign in comparison.signs]
        if not sides:
            return self._exceeds_nought(gap, False) and self._exceeds_nought(minus(gap), False)
        return any(self._exceeds_nought(side, strict) for side in sides)

    @property
    def _facts(self) -> frozenset[Affine]:
        sizes = self.problem.names.sizes
        least = (index(name) - 2 * (name in sizes) for name in self.problem.claim.indices)
        return frozenset([*size_facts(self.pinned), *least])

    def _exceeds_nought(self, value: Node, strict: bool, denominator: Node | None = None) -> bool:
        if evident.is_positive(value):
            return True
        known = len(self.bounds)
        above, below = over_one_denominator(value, self.budget)
        nonzero = {key(substituted(divisor, {})) for divisor in _outer_divisors(value)}
        side = 1
        for divisor, power in below:
            if power % 2 or key(divisor) not in nonzero:
                side *= self._sign(divisor, key(divisor) not in nonzero) ** power
        if side and self._adds_up([term if side > 0 else -term for term in above], strict, denominator):
            return True
        del self.bounds[known:]
        return False

    def _sign(self, divisor: Node, strict: bool) -> int:
        """1 or -1; 0 if it is not known."""
        signed = ((1, divisor), (-1, minus(divisor)))
        return next((side for side, value in signed if self._exceeds_nought(value, strict, divisor)), 0)

    def _adds_up(self, parts: list[SumTerm], strict: bool, denominator: Node | None) -> bool:
        if not any(part.ranges for part in parts):
            return self._holds(total(parts), POSITIVE if strict else NONNEGATIVE)
        plain = list(mergings(parts, self._facts, self.budget))
        for merged in chain(plain, filter(None, map(Merged.symmetrised, plain))):
            self.budget.spend(200)
            bound, ranges = _reduced(merged)
            gap = difference(bound.larger, bound.smaller)
            if len(ranges) + len(self.problem.claim.indices) > MAX_FREE_INDICES:
                continue
            if not self._holds(gap, NONNEGATIVE, bound.indices, (*inside(ranges), *bound.where)):
                continue
            place = next(self._strict_places(gap, bound, merged), None) if strict else None
            if place is not None or not strict:
                is_mirrored = len(merged.parts) > len(parts)
                self.bounds.append(
                    replace(bound, denominator=denominator, is_mirrored=is_mirrored, strict_at=place)
                )
                return True
        return False

    def _strict_places(self, gap: Node, bound: TermBound, merged: Merged) -> Iterator[tuple[Affine, ...]]:
        facts = self._facts
        if not all(implied(high - low, facts) for _, low, high in merged.ranges):
            return
        ranges = [over for over in merged.ranges if over.name in bound.indices]
        ends = (
            [low, high, low + 1] if implied(high - low - 1, facts) else [low, high] for _, low, high in ranges
        )
        for place in islice(product(*ends), _MAX_PLACES):
            values = dict(zip(bound.indices, place, strict=True))
            counts = all(implied(c.substitute(values), facts) for c in bound.where)
            if counts and self._holds(substituted(gap, values), POSITIVE):
                yield place

    def _holds(
        self, value: Node, signs: Signs, indices: tuple[str, ...] = (), where: tuple[Affine, ...] = ()
    ) -> bool:
        if evident.is_positive(value):
            return True
        side = self.problem.claiming(signed(value, signs), indices, where)
        size = self.pinned or _SAMPLE_SIZE
        if self._proofs_tried >= _MAX_PROOFS or fails_at(side, size, 3, self.budget):
            return False
        proved = self.proves(side)
        self._proofs_tried += not proved
        return proved


def _outer_divisors(value: Node) -> Iterator[Node]:
    """Those that the claim takes not to be zero. One inside a sum may be, where that sum is empty."""
    powers = find(tree.Power, value, outermost=True)
    return (power.base for power in powers if power.may_divide and not power.exponent.slopes)


def _reduced(merged: Merged) -> tuple[TermBound, list[Range]]:
    """The comparison of single terms, and the ranges of the indices that are left in it."""
    parts = list(merged.parts)
    where: list[Affine] = []
    for name, (factor, _) in {name: f for part in parts for name, f in part.factors.items()}.items():
        least = min(part.factors.get(name, (factor, 0))[1] for part in parts)
        is_guard = isinstance(factor, tree.Holds) and least > 0
        if is_guard or (least and evident.is_positive(factor)):
            parts = [part * SumTerm.of([(factor, -least)]) for part in parts]
            where += factor.positions if is_guard else ()
    if len(parts) == 1:
        parts = [parts[0] * SumTerm(1 / abs(Fraction(parts[0].scale)))]
    larger, smaller = total(p for p in parts if p.scale > 0), total(-p for p in parts if p.scale < 0)
    used = larger.free.union(smaller.free, *(c.names for c in where))
    ranges = [over for over in merged.ranges if over.name in used]
    return TermBound(larger, smaller, tuple(over.name for over in ranges), tuple(where)), ranges
