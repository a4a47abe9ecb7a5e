"""The probabilities that one equation sets to 0: a pattern is guessed at small sizes, and then proved.

The equation must be linear in one array. It then holds exactly on a face if its two sides agree at each
vertex of the face, and differ with one sign at each vertex next to it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby, product
from math import prod

from nbsym.proof.boundary.cells import CellAt, CellSet, coordinate, description
from nbsym.proof.boundary.faces import Face, face_of
from nbsym.proof.boundary.slopes import Indices, degree, zero_entries
from nbsym.proof.bounds.expansion import over_one_denominator, total
from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import SIZE, Affine, K, Range, between, index, inside, whole
from nbsym.proof.claims.problem import Exclusion, Problem, Statement
from nbsym.proof.claims.relations import ANY_SIGN, NULL, sign_of
from nbsym.proof.claims.tree import Node, Relation, Variable, find, implies, signed
from nbsym.proof.counterexamples.enclosures import ends
from nbsym.proof.counterexamples.evaluation import Evaluator
from nbsym.proof.counterexamples.points import round_points
from nbsym.proof.limits import Budget, Unsupported
from nbsym.proof.methods import at_each_k

_SIZES_PAST_REACH, _LARGEST_REACH = 4, 12
_TRIAL_POINTS, _PROVING_WORK = 16, 100_000
_Zeros = Mapping[tuple[int, ...], set[Indices]]  # for each size with values of the free indices


@dataclass(frozen=True)
class WeakPremise:
    """A comparison that allows equality."""

    statement: Statement  # in which it stands, perhaps under conditions on that statement's indices
    guards: tuple[Node, ...]
    comparison: Relation


@dataclass(frozen=True)
class Forced:
    entry: Variable  # any one of its array
    zeros: tuple[CellSet, ...]  # for each value of the equation's own indices
    is_complete: bool  # it is proved at every size in question; otherwise it has zeros only where it is


def forced_by(equation: WeakPremise, problem: Problem, pinned: int | None, budget: Budget) -> Forced | None:
    """None if it sets no entry to 0, leaves a choice between arrays of the same rank, or defeats the proof."""
    difference = tree.difference(*equation.comparison.parts)
    reach = reach_of(equation.statement.node)
    if not probabilities(difference) or (reach > _LARGEST_REACH and not pinned):
        return None
    small = range(2, min(reach, _LARGEST_REACH) + _SIZES_PAST_REACH + 1)
    samples = [] if pinned and pinned in small else [small]
    if pinned:
        samples.append(range(pinned, pinned + 1))
    alone = replace(problem.claiming(equation.statement.node, equation.statement.indices), assumptions=())
    with suppress(Unsupported):
        gap = total(over_one_denominator(difference, budget)[0])
        for _, same_rank in groupby(probabilities(gap), key=lambda entry: len(entry.indices)):
            entries = list(same_rank)
            if any(degree(gap, entry.name) > 1 for entry in entries):
                return None
            linear = [_Linear(equation, gap, entry, alone, budget) for entry in entries]
            for sizes in samples:
                guesses = [(each, zeros) for each in linear if (zeros := dict(each.zeros(sizes)))]
                found = [forced for each, zeros in guesses if (forced := each.forced(zeros, sizes, pinned))]
                if found or (guesses and sizes is samples[-1]):
                    return found[0] if len(found) == len(guesses) == 1 else None
                if not guesses and reach <= _LARGEST_REACH:
                    break  # a large k is slow to sample, and is unlikely to differ
    return None


def probabilities(node: Node) -> list[Variable]:
    """One entry of each array, with a conditional probability before the one that it is given."""
    found = {entry.name: entry for entry in find(Variable, node) if entry.domain.rows}
    return sorted(found.values(), key=lambda entry: -len(entry.indices))


def shape(entry: Variable, problem: Problem) -> CellSet:
    """The constraints that each place in an array meets, at each size and for each value of the free indices."""
    axes = (
        Range(coordinate(axis), whole(0), width - 1) for axis, width in enumerate(_widths(entry, problem))
    )
    return K - 2, *map(index, problem.claim.indices), *inside(axes)


def missing(exclusions: Iterable[Exclusion]) -> list[CellSet]:
    return [tuple(each.constraints) for each in exclusions]


def _widths(entry: Variable, problem: Problem) -> list[Affine]:
    return [entry.rows, *problem.names.owners[entry.name].widths(entry.name)]


@dataclass(frozen=True)
class _Linear:
    """An equation, as a `gap` that is 0 where it holds and is linear in the array of `entry`."""

    equation: WeakPremise
    gap: Node
    entry: Variable
    problem: Problem  # whose free indices include the equation's own
    budget: Budget

    def forced(self, zeros: _Zeros, sizes: range, pinned: int | None) -> Forced | None:
        first, last = min(zeros), max(zeros)
        confined = range(first[0], last[0] + 1)
        (point,) = round_points(first[0], [0])
        at = dict(zip((SIZE, *self.problem.claim.indices), first, strict=True))
        sign = sign_of(ends(Evaluator(point, self.budget).value(self.gap, at))[0])
        is_general = pinned or confined[-1] == sizes[-1]
        pieces = description(*self._cells(zeros, sizes if is_general else confined))
        if is_general and self._proves(pieces, sign, [pinned] if pinned else None):
            return Forced(self.entry, pieces, is_complete=True)
        pieces = tuple((*piece, *between(K, whole(first[0]), whole(last[0]))) for piece in pieces)
        if not pinned and self._proves(pieces, sign, confined):
            return Forced(self.entry, pieces, is_complete=False)
        return None

    def zeros(self, sizes: range) -> Iterator[tuple[tuple[int, ...], set[Indices]]]:
        """Each size and choice of the free indices at which entries seem to be 0, with their places."""
        for size in sizes:
            first, second = (Evaluator(point, self.budget) for point in round_points(size, (0, 1)))
            for at in self.problem.cases(size, self.budget):
                if all(first.holds(guard, at) for guard in self.equation.guards):
                    places = zero_entries(self.gap, self.entry, first, at)
                    if places and places == zero_entries(self.gap, self.entry, second, at):
                        yield tuple(at.values()), places

    def _cells(self, zeros: _Zeros, sizes: range) -> tuple[list[CellAt], list[CellAt]]:
        """Those that are 0, and the others."""
        widths = _widths(self.entry, self.problem)
        forced: list[CellAt] = []
        others: list[CellAt] = []
        for at in (at for size in sizes for at in self.problem.cases(size, self.budget)):
            places = zeros.get(tuple(at.values()), set())
            for place in product(*(range(width.at(at)) for width in widths)):
                self.budget.spend()
                cell = at | {coordinate(axis): value for axis, value in enumerate(place)}
                (forced if place in places else others).append(cell)
        return forced, others

    def _proves(self, zeros: tuple[CellSet, ...], sign: int, sizes: Sequence[int] | None) -> bool:
        """Whether the equation holds just where these entries are 0: at `sizes`, or else at every size."""
        within = shape(self.entry, self.problem)
        face = face_of(self.entry, zeros, within, missing(self.problem.exclusions))
        if face is None or face.empties_a_column:
            return False
        axes = [coordinate(axis) for axis in range(len(self.entry.indices))]
        claims = [
            *map(self.problem.claiming, self._only_as_equality()),
            self.problem.claiming(self._at_vertices(face, sign), axes, within),
        ]
        return all(at_each_k(claim, sizes, self.budget, _PROVING_WORK, _TRIAL_POINTS) for claim in claims)

    def _only_as_equality(self) -> Iterator[Node]:
        comparison = self.equation.comparison
        if comparison.signs != NULL:
            never = replace(comparison, signs=ANY_SIGN - (comparison.signs - NULL))
            yield implies(self.equation.guards, never)

    def _at_vertices(self, face: Face, sign: int) -> Node:
        gap = face.at_vertex(self.gap)
        is_zero = tree.AnyOf(tuple(tree.AllOf(tuple(map(tree.Holds, piece))) for piece in face.zeros))
        differs = tree.AllOf((is_zero, *self.equation.guards, signed(gap, frozenset({sign} - {0}))))
        agrees = implies(self.equation.guards, signed(gap, NULL))
        return tree.AnyOf((differs, tree.AllOf((tree.Negation((is_zero,)), agrees))))


def reach_of(premise: Node) -> int:
    """The size up to which the numbers in a premise may change the entries that it sets to 0."""
    nodes = find(Node, premise)
    numbers = {
        abs(n) for node in nodes for at in node.positions for n in (at.constant, *dict(at.slopes).values())
    }
    numbers |= {
        abs(n) for node in nodes if isinstance(node, tree.Constant) for n in node.value.as_integer_ratio()
    }
    if not any(isinstance(node, tree.Count) for node in nodes):
        return max(numbers, default=0)
    powers = (node for node in nodes if isinstance(node, tree.Power) and isinstance(node.base, tree.Constant))
    return prod(filter(None, numbers)) ** max((abs(node.exponent.constant) for node in powers), default=1)
