"""The search for a counterexample among given points."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from math import inf
from typing import Any

from nbsym.proof.claims.affine import index
from nbsym.proof.claims.arrays import ArrayLayout
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.tree import Element, Node, Variable, comparisons
from nbsym.proof.counterexamples.enclosures import Real, ends
from nbsym.proof.counterexamples.evaluation import Evaluator
from nbsym.proof.counterexamples.points import ModelPoint, round_points
from nbsym.proof.evidence import Sides
from nbsym.proof.limits import Budget, Undefined, Unsupported

_SEARCH_WORK = 100_000
_MAX_CASES = 5000  # of the free indices


@dataclass(frozen=True)
class Counterexample:
    witness: dict[str, Any]
    sides: list[Sides]


def search(
    problem: Problem, size: int, points: Iterable[ModelPoint], budget: Budget
) -> Counterexample | None:
    for point, values in _failures(problem, size, points, budget):
        evaluator = Evaluator(point, budget.part(inf), point.sums)
        with suppress(Unsupported):
            witness = _witness(problem, values, point, evaluator)
            if point.is_in_model():
                return Counterexample(witness, list(_sides(problem.claim.node, values, evaluator)))
    return None


def fails_at(problem: Problem, size: int, points: Iterable[ModelPoint] | int, budget: Budget) -> bool:
    """A quick look, at these points or so many round ones. It saves trying to prove what is plainly false."""
    points = round_points(size, range(points)) if isinstance(points, int) else points
    return any(_failures(problem, size, points, budget))


def _failures(
    problem: Problem, size: int, points: Iterable[ModelPoint], budget: Budget
) -> Iterator[tuple[ModelPoint, dict[str, int]]]:
    """Each point at which the claim fails, with the first values of the free indices at which it does."""
    budget = budget.part(_SEARCH_WORK + 10 * size**2)
    with suppress(Unsupported):
        cases = list(islice(problem.cases(size, budget), _MAX_CASES))
        for point in points:
            evaluator = Evaluator(point, budget, point.sums)
            for values in cases:
                budget.spend(size)
                if _fails(problem, values, point, evaluator):
                    yield point, values
                    break


def _sides(claim: Node, values: Mapping[str, int], evaluator: Evaluator) -> Iterator[Sides]:
    for node in comparisons(claim):
        left, right = (ends(evaluator.value(side, values)) for side in node.parts)
        yield Sides(node.source, left[0], right[0], (left[0] == left[1], right[0] == right[1]))


def _fails(problem: Problem, values: Mapping[str, int], point: ModelPoint, evaluator: Evaluator) -> bool:
    try:
        if evaluator.holds(problem.claim.node, values):
            return False
        furthest = int(max([*(position for _, at in point.numbers for position in at), *values.values()]))
        if furthest > _MAX_CASES and any(assumption.indices for assumption in problem.assumptions):
            return False
        return all(
            evaluator.holds(assumption.node, instance)
            for assumption in problem.assumptions
            for instance in assumption.instances(
                values, evaluator.budget, furthest if assumption.indices else 0
            )
        )
    except Undefined:
        return False


def _witness(
    problem: Problem, values: Mapping[str, int], point: ModelPoint, evaluator: Evaluator
) -> dict[str, Any]:
    """The model's arrays in full, then single numbers and entries, then the free indices."""
    used = {node.array for node in problem.nodes if isinstance(node, Element)} - set(problem.model.built_in)
    declared = {
        name: _entries(problem, layout, values, evaluator)
        for name, layout in problem.names.layouts.items()
        if name in used
    }
    for node in problem.nodes:
        if isinstance(node, Variable) and not node.indices:
            evaluator.value(node, values)
    others = {
        _label(name, at): value
        for (name, at), value in sorted(point.numbers.items())
        if name in problem.unknown or name.endswith("()")
    }
    arrays = {name: value for name, value in declared.items() if isinstance(value, list)}
    by_name = dict(sorted((declared | others).items(), key=lambda item: item[0].partition("[")[0]))
    return arrays | by_name | {name: values[name] + problem.first(name) for name in problem.claim.indices}


def _entries(problem: Problem, layout: ArrayLayout, values: Mapping[str, int], evaluator: Evaluator) -> Any:
    axes = [f"@{axis}" for axis in range(len(layout.ranges))]
    entry = problem.on_boundary(layout.entry(list(map(index, axes))))

    def nested(at: dict[str, int], axis: int) -> Real | list[Any]:
        if axis == len(axes):
            return evaluator.value(entry, at)
        first, last = (end.at(values) for end in layout.ranges[axis])
        return [nested(at | {axes[axis]: position}, axis + 1) for position in range(first, last + 1)]

    return nested(dict(values), 0)


def _label(name: str, at: tuple[int | Fraction, ...]) -> str:
    listed = ", ".join(map(str, at))
    if name.endswith("()"):
        return f"{name[:-1]}{listed})"
    return name.rstrip("'") + (f"[{listed}]" if at else "")
