"""The probabilities that one equation sets to 0: a pattern is guessed at small sizes, and then proved.

The equation must be linear in one array. It then holds exactly on a face if its two sides agree at each
vertex of the face, and differ with one sign at each vertex next to it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, product
from math import inf, prod

from nbsym.proof.boundary.cells import Cell, Piece, coordinate, description
from nbsym.proof.boundary.faces import Face, face_of
from nbsym.proof.bounds.expansion import over_one_denominator, total
from nbsym.proof.claims import terms
from nbsym.proof.claims.affine import SIZE, Affine, K, Range, between, index, inside, whole
from nbsym.proof.claims.problem import Gap, Problem, Statement
from nbsym.proof.claims.relations import ANY_SIGN, NULL, sign_of
from nbsym.proof.claims.terms import Comparison, Domain, Node, Variable, find, implies, signed
from nbsym.proof.counterexamples.enclosures import ends
from nbsym.proof.counterexamples.evaluation import Evaluator
from nbsym.proof.counterexamples.points import Point, round_points
from nbsym.proof.limits import Budget, Undefined, Unsupported
from nbsym.proof.methods import at_each_k
from nbsym.proof.normal_forms.polynomial import Number

_SIZES_PAST_REACH, _LARGEST_REACH = 4, 12
_TRIAL_POINTS, _PROVING_WORK = 16, 100_000
_Place = tuple[Number, ...]
_Zeros = Mapping[tuple[int, ...], set[_Place]]  # for each size with values of the free indices


@dataclass(frozen=True)
class Equation:
    """A comparison that allows equality."""

    statement: Statement  # in which it stands, perhaps under conditions on that statement's indices
    guards: tuple[Node, ...]
    comparison: Comparison


@dataclass(frozen=True)
class Forced:
    entry: Variable  # any one of its array
    zeros: tuple[Piece, ...]  # for each value of the equation's own indices
    is_complete: bool  # it is proved at every size in question; otherwise it has zeros only where it is


def forced_by(equation: Equation, problem: Problem, pinned: int | None, budget: Budget) -> Forced | None:
    """None if it sets no entry to 0, leaves a choice between arrays of the same rank, or defeats the proof."""
    difference = terms.difference(*equation.comparison.parts)
    reach = reach_of(equation.statement.node)
    if not probabilities(difference) or (reach > _LARGEST_REACH and not pinned):
        return None
    small = range(2, min(reach, _LARGEST_REACH) + _SIZES_PAST_REACH + 1)
    samples = [small] * (not pinned or pinned > small[-1]) + [range(k, k + 1) for k in [pinned] if k]
    alone = replace(problem.claiming(equation.statement.node, equation.statement.indices), assumptions=())
    with suppress(Unsupported):
        gap = total(over_one_denominator(difference, budget)[0])
        for _, same_rank in groupby(probabilities(gap), key=lambda entry: len(entry.indices)):
            entries = list(same_rank)
            if any(_degree(gap, entry.name) > 1 for entry in entries):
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


def shape(entry: Variable, problem: Problem) -> Piece:
    """The constraints that each place in an array meets, at each size and for each value of the free indices."""
    axes = (
        Range(coordinate(axis), whole(0), width - 1) for axis, width in enumerate(_widths(entry, problem))
    )
    return K - 2, *map(index, problem.claim.indices), *inside(axes)


def missing(gaps: Iterable[Gap]) -> list[Piece]:
    return [tuple(gap.constraints) for gap in gaps]


def _widths(entry: Variable, problem: Problem) -> list[Affine]:
    return [entry.rows, *problem.names.owners[entry.name].widths(entry.name)]


@dataclass(frozen=True)
class _Linear:
    """An equation, as a `gap` that is 0 where it holds and is linear in the array of `entry`."""

    equation: Equation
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

    def zeros(self, sizes: range) -> Iterator[tuple[tuple[int, ...], set[_Place]]]:
        """Each size and choice of the free indices at which entries seem to be 0, with their places."""
        for size in sizes:
            points = list(round_points(size, (0, 1)))
            for at in self.problem.cases(size, self.budget):
                if all(Evaluator(points[0], self.budget).holds(guard, at) for guard in self.equation.guards):
                    rows = (_worst_rows(self.gap, self.entry, point, at, self.budget) for point in points)
                    if (places := next(rows)) and places == next(rows):
                        yield tuple(at.values()), places

    def _cells(self, zeros: _Zeros, sizes: range) -> tuple[list[Cell], list[Cell]]:
        """Those that are 0, and the others."""
        widths = _widths(self.entry, self.problem)
        forced: list[Cell] = []
        others: list[Cell] = []
        for at in (at for size in sizes for at in self.problem.cases(size, self.budget)):
            places = zeros.get(tuple(at.values()), set())
            for place in product(*(range(width.at(at)) for width in widths)):
                self.budget.spend()
                cell = at | {coordinate(axis): value for axis, value in enumerate(place)}
                (forced if place in places else others).append(cell)
        return forced, others

    def _proves(self, zeros: tuple[Piece, ...], sign: int, sizes: Sequence[int] | None) -> bool:
        """Whether the equation holds just where these entries are 0: at `sizes`, or else at every size."""
        within = shape(self.entry, self.problem)
        face = face_of(self.entry, zeros, within, missing(self.problem.gaps))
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
        is_zero = terms.AnyOf(tuple(terms.AllOf(tuple(map(terms.Holds, piece))) for piece in face.zeros))
        differs = terms.AllOf((is_zero, *self.equation.guards, signed(gap, frozenset({sign} - {0}))))
        agrees = implies(self.equation.guards, signed(gap, NULL))
        return terms.AnyOf((differs, terms.AllOf((terms.Negation((is_zero,)), agrees))))


def reach_of(premise: Node) -> int:
    """The size up to which the numbers in a premise may change the entries that it sets to 0."""
    nodes = find(Node, premise)
    numbers = {
        abs(n) for node in nodes for at in node.positions for n in (at.constant, *dict(at.terms).values())
    }
    numbers |= {
        abs(n) for node in nodes if isinstance(node, terms.Constant) for n in node.value.as_integer_ratio()
    }
    if not any(isinstance(node, terms.Count) for node in nodes):
        return max(numbers, default=0)
    powers = (
        node for node in nodes if isinstance(node, terms.Power) and isinstance(node.base, terms.Constant)
    )
    return prod(filter(None, numbers)) ** max((abs(node.exponent.constant) for node in powers), default=1)


def _degree(node: Node, name: str) -> float:
    degrees = [_degree(part, name) for part in node.parts]
    if not any(degrees):
        return isinstance(node, Variable) and node.name == name
    if isinstance(node, terms.Plus | terms.Total | terms.Times):
        return sum(degrees) if isinstance(node, terms.Times) else max(degrees)
    return inf


def _worst_rows(
    gap: Node, entry: Variable, point: Point, at: Mapping[str, int], budget: Budget
) -> set[_Place]:
    """The entries that must be 0 if `gap` is, which is so only if 0 is its least or its greatest value."""
    used: set[_Place] = set()

    def value(only: _Place | None) -> Fraction:
        def lookup(name: str, place: _Place, domain: Domain) -> Fraction:
            if name != entry.name:
                return point(name, place, domain)
            used.add(place)
            return Fraction(place == only)

        return ends(Evaluator(lookup, budget).value(gap, at))[0]

    try:
        base = value(None)
        slopes = {place: value(place) - base for place in sorted(used)}
    except (Undefined, Unsupported):
        return set()
    rows = range(entry.rows.at(at))
    columns = [
        {(row, *rest): slopes.get((row, *rest), 0) for row in rows} for rest in {p[1:] for p in slopes}
    ]
    for best in (min, max):
        if base + sum(best(column.values()) for column in columns) == 0:
            return {
                place
                for column in columns
                for place, slope in column.items()
                if slope != best(column.values())
            }
    return set()
