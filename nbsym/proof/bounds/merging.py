"""Writing several sums as one, over the indices of the largest, so that they can be compared term by term.

A term that lacks one of those indices is spread over it with weights that add to 1: a column of
probabilities, equal shares, or all the weight on one place.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import islice, permutations, product

from nbsym.proof.bounds.expansion import SumTerm
from nbsym.proof.claims import evident, tree
from nbsym.proof.claims.affine import Affine, K, Range, between, implied, index, inside, whole
from nbsym.proof.claims.rewriting import key, substituted
from nbsym.proof.claims.tree import Variable, find
from nbsym.proof.limits import Budget

_MAX_INDICES, _MAX_FRAMES, _MAX_PLACINGS, _MAX_TRIED = 6, 3, 4, 400
_PLACING_WORK = 50


@dataclass(frozen=True)
class Merged:
    """One sum over `ranges`, which do not depend on one another, of `parts`, which have no sums of their own."""

    ranges: tuple[Range, ...]
    parts: tuple[SumTerm, ...]

    def symmetrised(self) -> "Merged | None":
        """Twice the sum over pairs, with each pair beside its mirror image."""
        if len(self.ranges) != 2 or self.ranges[0][1:] != self.ranges[1][1:]:
            return None
        first, second = (over.name for over in self.ranges)
        mirrored = (part.at({first: index(second), second: index(first)}) for part in self.parts)
        return replace(self, parts=(*self.parts, *mirrored))


def mergings(parts: Sequence[SumTerm], facts: frozenset[Affine], budget: Budget) -> Iterator[Merged]:
    """Ways to write the total of `parts` as one sum, the likeliest first. `facts` hold of the free indices."""
    most = max(len(part.ranges) for part in parts)
    largest = [part for part in parts if len(part.ranges) == most <= _MAX_INDICES]
    for leader in largest[:_MAX_FRAMES]:
        if (frame := _Frame.around(leader, facts)) is None:
            continue
        own = tuple(frame.ranges.values())
        options = []
        for part in parts:
            options.append(list(frame.placings(part, own if part is leader else None)))
            budget.spend(_PLACING_WORK * len(options[-1]))
        best = [sorted(placings, key=lambda pair: pair[0])[:_MAX_PLACINGS] for placings in options]
        choices = sorted(islice(product(*best), _MAX_TRIED), key=lambda choice: sum(n for n, _ in choice))
        yield from (Merged(own, tuple(term for _, term in choice)) for choice in choices[: 2 * _MAX_PLACINGS])


@dataclass(frozen=True)
class _Spread:
    """Weights over one index that add to 1."""

    weight: SumTerm
    place: Affine | None = None  # if all the weight is on one

    @property
    def needs(self) -> frozenset[str]:
        return frozenset[str]().union(*(factor.free for factor, _ in self.weight.factors.values()))


@dataclass(frozen=True)
class _Frame:
    leader: SumTerm
    ranges: Mapping[str, Range]
    facts: frozenset[Affine]

    @staticmethod
    def around(leader: SumTerm, facts: frozenset[Affine]) -> "_Frame | None":
        ranges, known = {}, facts
        for own in leader.ranges:
            known = known.union(own.constraints)
            full = Range(own.name, whole(0), K - 1)
            if all(implied(c, known) for c in full.constraints):
                ranges[own.name] = full
            elif (own.low.names | own.high.names).isdisjoint(leader.indices) and implied(own.low, facts):
                ranges[own.name] = own
            else:
                return None
        return _Frame(leader, ranges, facts.union(inside(ranges.values())))

    @cached_property
    def variables(self) -> list[Variable]:
        return [f for f, n in self.leader.factors.values() if isinstance(f, Variable) and n > 0]

    @cached_property
    def entries(self) -> list[Variable]:
        """The leader's variables, and those inside its other factors."""
        inner = find(Variable, *(factor for factor, _ in self.leader.factors.values()), outermost=True)
        return list({key(entry): entry for entry in inner}.values())

    def placings(self, term: SumTerm, only: Sequence[Range] | None) -> Iterator[tuple[int, SumTerm]]:
        """The term as a sum over the frame, each time with the number of entries in which it is unlike the leader."""
        orders = [[over.name for over in only]] if only else permutations(self.ranges, len(term.ranges))
        for names in islice(orders, _MAX_TRIED):
            placed = self._guarded(term.renamed(names))
            if placed is None:
                continue
            missing = [name for name in self.ranges if name not in names]
            options = [list(self._spreads(name, placed, missing)) for name in missing]
            for choice in islice(product(*options), _MAX_TRIED):
                spreads = dict(zip(missing, choice, strict=True))
                if _can_be_summed_in_turn(spreads):
                    yield self._spread_out(placed, spreads)

    def _guarded(self, term: SumTerm) -> SumTerm | None:
        """The product, times 0 outside its own ranges. None if those do not fit into the frame's."""
        own = frozenset(inside(term.ranges))
        outer = frozenset(c for c in self.facts if c.names.isdisjoint(self.ranges))
        framed = inside(self.ranges[name] for name in term.indices)
        if not all(implied(c, outer | own) for c in framed):
            return None
        guards = [c for c in sorted(own) if not implied(c, self.facts)]
        if guards and not evident.is_defined(replace(term, ranges=()).node):
            return None
        return replace(term, ranges=()) * SumTerm.of((tree.Holds(c), 1) for c in guards)

    def _spreads(self, name: str, term: SumTerm, missing: Sequence[str]) -> Iterator[_Spread]:
        _, low, high = self.ranges[name]
        columns = [
            entry
            for entry in self.entries
            if entry.domain.rows == K == high - low + 1
            and entry.indices[0] == index(name) - low
            and not any(at.slope(name) for at in entry.indices[1:])
        ]
        yield from (_Spread(SumTerm.of([(entry, 1)])) for entry in columns)
        if len(columns) > 1:
            yield _Spread(SumTerm(Fraction(1, len(columns))) * SumTerm.of([(tree.Plus(tuple(columns)), 1)]))
        if columns and len(self.ranges) > 2:
            return
        outer = frozenset(c for c in self.facts if c.names.isdisjoint(missing))  # whose ranges may be empty
        for _, first, last in dict.fromkeys(
            (*(r for r in self.leader.ranges if r.name == name), (name, low, high))
        ):
            if (first.names | last.names).isdisjoint(self.ranges) and implied(last - first, outer):
                guards = (c for c in between(index(name), first, last) if not implied(c, self.facts))
                yield _Spread(
                    SumTerm.of([(tree.Count(last - first + 1), -1), *((tree.Holds(c), 1) for c in guards)])
                )
        entries = (factor for factor, _ in term.factors.values() if isinstance(factor, Variable))
        for place in dict.fromkeys(at for entry in entries for at in entry.indices):
            if all(implied(c, outer) for c in between(place, low, high)):
                yield _Spread(SumTerm.of([(tree.is_zero(index(name) - place), 1)]), place)

    def _spread_out(self, term: SumTerm, spreads: Mapping[str, _Spread]) -> tuple[int, SumTerm]:
        places = {name: spread.place for name, spread in spreads.items() if spread.place is not None}
        for entry in self.variables:  # where an index is pinned, spell an entry as the leader does
            there = substituted(entry, places)
            if key(entry) not in term.factors and term.factors.get(key(there), (there, 0))[1] > 0:
                term *= SumTerm.of([(there, -1), (entry, 1)])
        for spread in spreads.values():
            term *= spread.weight
        own = {name for name, (factor, _) in term.factors.items() if isinstance(factor, Variable)}
        return len(own ^ set(map(key, self.variables))), term


def _can_be_summed_in_turn(spreads: Mapping[str, _Spread]) -> bool:
    try:
        TopologicalSorter({name: spread.needs - {name} for name, spread in spreads.items()}).prepare()
    except CycleError:
        return False
    return True
