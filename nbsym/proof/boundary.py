"""Finding the face of the model's boundary to which premises such as `specificity == 1` confine a claim.

Such a premise is linear in one array, and is met only where each column's weight lies on its best rows.
Those are worked out exactly at each small size; the pattern must then also fit a size that it was not made from.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, islice, product
from math import inf, prod

from nbsym.proof import terms
from nbsym.proof.affine import SIZE, Affine, index, whole
from nbsym.proof.enclosures import ends
from nbsym.proof.evaluation import Evaluator
from nbsym.proof.expansion import over_one_denominator, total
from nbsym.proof.faces import Cell, Face, coordinate, covers, descriptions
from nbsym.proof.limits import Budget, Undefined, Unsupported
from nbsym.proof.methods import at_k
from nbsym.proof.points import Point, extreme_points, round_points
from nbsym.proof.polynomial import Number
from nbsym.proof.problem import Problem, Statement
from nbsym.proof.terms import Comparison, Domain, Node, Variable, walk

_SIZES_PAST_REACH, _LARGEST_REACH, _CHECKING_WORK = 5, 12, 50_000
_EXTREME_POINTS, _ALL_BUT_NOUGHT = 96, Fraction(1, 1000)
_NO_PATTERN = "the probabilities that its premise sets to 0 follow no simple pattern"
_Place = tuple[Number, ...]
_Zeros = dict[tuple[int, ...], set[_Place]]  # for each size with values of the free indices


@dataclass(frozen=True)
class _Equation:
    statement: Statement  # in which it stands, perhaps under conditions on that statement's indices
    guards: tuple[Node, ...]
    comparison: Comparison


def on_its_boundary(problem: Problem, pinned: int | None, budget: Budget) -> Problem:
    """The problem on the face that its assumptions name; as it is, if they name none."""
    equations = [
        found for assumption in problem.assumptions for found in _equations(assumption, assumption.node, ())
    ]
    zeros: dict[str, _Zeros] = defaultdict(lambda: defaultdict(set))
    entries, sources = {}, []
    equations = [each for each in equations if pinned or _reach(each.statement.node) <= _LARGEST_REACH]
    reach = max((_reach(each.statement.node) for each in equations), default=0)
    sizes = [pinned] if pinned else list(range(2, reach + _SIZES_PAST_REACH + 1))
    for equation in equations:
        if forced := _forced(equation, problem, sizes, budget):
            entry, own = forced
            entries[entry.name] = entry
            sources.append(equation.comparison.source)
            for values, places in own.items():
                zeros[entry.name][values] |= places
    if not entries:
        return problem
    faces = tuple(_face(entry, zeros[name], problem, sizes, budget) for name, entry in entries.items())
    moved = replace(problem, faces=faces, boundary=tuple(sources))
    claim, *assumptions = (
        replace(statement, node=moved.on_boundary(statement.node))
        for statement in (problem.claim, *problem.assumptions)
    )
    return replace(moved, claim=claim, assumptions=tuple(assumptions))


def nears_boundary(problem: Problem, pinned: int | None, budget: Budget) -> bool:
    """Whether an equation that was given no face keeps one sign, and yet is all but met near the boundary."""
    sizes = (
        size
        for size in ([pinned] if pinned else range(2, problem.horizon + 2))
        if problem.exists_at(size, budget)
    )
    equations = [found for a in problem.assumptions for found in _equations(a, a.node, ())]
    for size, equation in product(islice(sizes, 2), equations):
        comparison, gaps = equation.comparison, []
        if comparison.source in problem.boundary or not _probabilities(comparison):
            continue
        gap = terms.Plus((comparison.left, terms.minus(comparison.right)))
        for at in islice(equation.statement.instances(next(problem.cases(size, budget)), budget), 1):
            for point in extreme_points(size, _EXTREME_POINTS):
                with suppress(Undefined):
                    gaps.append(ends(Evaluator(point, budget).value(gap, at))[0])
        if gaps and (min(gaps) > 0 or max(gaps) < 0) and min(map(abs, gaps)) < _ALL_BUT_NOUGHT:
            return True
    return False


def _probabilities(node: Node) -> list[Variable]:
    """One entry of each array, with a conditional probability before the one that it is given."""
    found = {part.name: part for part, _ in walk(node) if isinstance(part, Variable) and part.domain.rows}
    return sorted(found.values(), key=lambda entry: -len(entry.indices))


def _equations(statement: Statement, node: Node, guards: tuple[Node, ...]) -> Iterator[_Equation]:
    if isinstance(node, Comparison) and 0 in node.signs:
        yield _Equation(statement, guards, node)
    elif isinstance(node, terms.AllOf):
        yield from (found for part in node.parts for found in _equations(statement, part, guards))
    elif isinstance(node, terms.Implication) and not any(
        isinstance(n, Variable) for n, _ in walk(node.parts[0])
    ):
        yield from _equations(statement, node.parts[1], (*guards, node.parts[0].parts[0]))


def _reach(premise: Node) -> int:
    """The size up to which the numbers in a premise may change the entries that it sets to 0."""
    nodes = [node for node, _ in walk(premise)]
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


def _forced(
    equation: _Equation, problem: Problem, sizes: Sequence[int], budget: Budget
) -> tuple[Variable, _Zeros] | None:
    """The entries that an equation sets to 0, unless it leaves a choice between arrays of the same rank."""
    sides = equation.comparison.left, terms.minus(equation.comparison.right)
    if not _probabilities(terms.Plus(sides)):
        return None
    try:
        gap = total(over_one_denominator(terms.Plus(sides), budget)[0])
    except Unsupported:
        return None
    alone = replace(problem, assumptions=(equation.statement,))
    for _, same_rank in groupby(_probabilities(gap), key=lambda entry: len(entry.indices)):
        entries = list(same_rank)
        if any(_degree(gap, entry.name) > 1 for entry in entries):
            return None
        found = [(entry, _zeros(gap, entry, equation, alone, sizes, budget)) for entry in entries]
        if found := [pair for pair in found if pair[1]]:
            return found[0] if len(found) == 1 else None
    return None


def _zeros(
    gap: Node, entry: Variable, equation: _Equation, alone: Problem, sizes: Sequence[int], budget: Budget
) -> _Zeros:
    zeros: _Zeros = {}
    for tried, size in enumerate(size for size in sizes if alone.exists_at(size, budget)):
        if tried == 2 and not zeros and len(sizes) < 2 + _SIZES_PAST_REACH:
            break
        zeros |= _zeros_at(size, gap, entry, equation, alone, budget)
    confined = sorted({values[0] for values in zeros})
    return zeros if all(_fails_inside(alone, size, zeros, budget) for size in confined[:2]) else {}


def _fails_inside(alone: Problem, size: int, zeros: _Zeros, budget: Budget) -> bool:
    """Whether the premise cannot hold in the interior, where it was found to set some entry to 0."""
    names = alone.claim.indices
    for values in islice((values for values in zeros if values[0] == size), 1):
        fixed = terms.AllOf(
            tuple(
                terms.Holds(s)
                for n, at in zip(names, values[1:], strict=True)
                for s in (index(n) - at, -index(n) + at)
            )
        )
        elsewhere = replace(alone.claiming(terms.Negation((fixed,))), excluded=alone.gaps)
        return at_k(elsewhere, size, budget, _CHECKING_WORK).proved
    return False


def _degree(node: Node, name: str) -> float:
    degrees = [_degree(part, name) for part in node.parts]
    if not any(degrees):
        return isinstance(node, Variable) and node.name == name
    if isinstance(node, terms.Plus | terms.Total | terms.Times):
        return sum(degrees) if isinstance(node, terms.Times) else max(degrees)
    return inf


def _zeros_at(
    size: int, gap: Node, entry: Variable, equation: _Equation, alone: Problem, budget: Budget
) -> _Zeros:
    zeros: _Zeros = defaultdict(set)
    points = list(round_points(size, (0, 1)))
    for values in alone.cases(size, budget):
        for instance in equation.statement.instances(values, budget, max(values.values())):
            if all(Evaluator(points[0], budget).holds(guard, instance) for guard in equation.guards):
                first, second = (_worst_rows(gap, entry, point, instance, budget) for point in points)
                if first and first == second:
                    zeros[tuple(values.values())] |= first
    return zeros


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
    rows = range((entry.domain.rows or whole(0)).at(at))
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


def _face(entry: Variable, zeros: _Zeros, problem: Problem, sizes: Sequence[int], budget: Budget) -> Face:
    rows, axes = entry.domain.rows or whole(0), [coordinate(axis) for axis in range(len(entry.indices))]
    widths = problem.names.owners[entry.name].widths(entry.name)
    inside: list[Cell] = []
    outside: list[Cell] = []
    columns: list[tuple[Cell, set[int]]] = []  # those with a zero, and their other rows
    for values in (values for size in sizes for values in problem.cases(size, budget)):
        places, height = zeros.get(tuple(values.values()), set()), rows.at(values)
        for rest in product(*(range(width.at(values)) for width in widths)):
            budget.spend(height)
            column = values | dict(zip(axes[1:], rest, strict=True))
            kept = {row for row in range(height) if (row, *rest) not in places} or set(range(height))
            for row in range(height):  # a column that would be all 0 stays, so that its premises fail
                (outside if row in kept else inside).append(column | {axes[0]: row})
            columns += [(column, kept)] * (len(kept) < height)
    held_out = sizes[-1] if len(sizes) > 1 else None
    for pieces in descriptions(
        *([cell for cell in cells if cell[SIZE] != held_out] for cells in (inside, outside))
    ):
        if all(covers(pieces, cell) for cell in inside) and not any(covers(pieces, cell) for cell in outside):
            return Face(entry.name, pieces, _homes(rows, axes[1:], columns))
    raise Unsupported(_NO_PATTERN)


def _homes(rows: Affine, axes: Sequence[str], columns: Sequence[tuple[Cell, set[int]]]) -> tuple[Affine, ...]:
    always = (whole(0), rows - 1, whole(1)) if rows.terms else tuple(map(whole, range(rows.constant)))
    for homes in (*((home,) for home in (*always, *map(index, axes))), always):
        if all(any(home.at(column) in kept for home in homes) for column, kept in columns):
            return homes
    raise Unsupported(_NO_PATTERN)
