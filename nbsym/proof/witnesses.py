"""The search for a counterexample: round numbers first, then points near the boundary of the model."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, pairwise
from random import Random
from typing import Any

from nbsym.notation.nodes import RANKS
from nbsym.proof.certificates import Values
from nbsym.proof.evaluation import Evaluator
from nbsym.proof.limits import Budget, Undefined, Unsupported
from nbsym.proof.problem import Problem
from nbsym.proof.terms import PROBABILITIES, Comparison, Node, Variable, walk
from nbsym.proof.verdict import Sides

_SEARCH_WORK = 100_000
_MAX_CASES = 5000  # of the free indices
_ROUND_RATIOS = tuple(map(Fraction, ("1", "1/2", "2", "1/4", "3")))


class Point:
    """Values for the model's arrays and the user's symbols, each drawn when it is first needed."""

    def __init__(
        self, stages: int, column: Callable[[str, int], list[Fraction]], number: Callable[[str], Fraction]
    ):
        self.stages, self._column, self._number = stages, column, number
        self.columns: dict[tuple[str, int], list[Fraction]] = {}
        self.numbers: dict[tuple[str, tuple[int, ...]], Fraction] = {}

    def __call__(self, name: str, at: tuple[int, ...]) -> Fraction:
        if name in PROBABILITIES:
            key = name, sum(at[1:])
            if key not in self.columns:
                self.columns[key] = self._column(*key)
            return self.columns[key][at[0]]
        if (name, at) not in self.numbers:
            self.numbers[name, at] = self._number(f"{name}[]" if at else name)
        return self.numbers[name, at]

    def is_in_model(self) -> bool:
        inside = all(min(column) > 0 and sum(column) == 1 for column in self.columns.values())
        return inside and self.numbers.get(("r", ()), 1) > 0 and self.numbers.get(("harm", ()), 0) >= 0


def round_points(stages: int, seeds: Iterable[int]) -> Iterator[Point]:
    total = next(total for total in (10, 20, 50, 100, 1000) if total >= 2 * stages or total == 1000)
    for seed in seeds:
        random = Random(seed)

        def column(name: str, stage: int, random: Random = random) -> list[Fraction]:
            cuts = [0, *sorted(random.sample(range(1, total), stages - 1)), total]
            return [Fraction(high - low, total) for low, high in pairwise(cuts)]

        def number(name: str, random: Random = random, least: int = -3 * (seed % 2)) -> Fraction:
            if name == "r":
                return random.choice(_ROUND_RATIOS)
            return Fraction(random.randint(0 if name == "harm" else least, 4))

        yield Point(stages, column, number)


def extreme_points(stages: int, count: int) -> Iterator[Point]:
    """Nearly perfect, nearly trivial and nearly reversed tests, rare stages, and very large or small numbers."""
    for seed in range(count):
        random = Random(seed)
        heavy = 10 ** (2, 4, 12, 40)[4 * seed // count]

        def column(
            name: str, stage: int, random: Random = random, heavy: int = heavy, kind: int = seed % 8
        ) -> list[Fraction]:
            favourites = (stage, 0, stages - 1, stages - 1 - stage, (stage + 1) % stages)
            if kind == 7:
                weights = [random.choice((1, 2, 3, heavy, 2 * heavy)) for _ in range(stages)]
            else:
                regular = name == "tau" and kind < len(favourites)
                row = (
                    favourites[kind]
                    if regular
                    else random.choice((0, stages - 1, random.randrange(stages), None))
                )
                weights = [heavy - stages + 1 if n == row and heavy > stages else 1 for n in range(stages)]
            total = sum(weights)
            return [Fraction(weight, total) for weight in weights]

        def number(name: str, random: Random = random, heavy: int = heavy) -> Fraction:
            size = random.choice(
                (Fraction(1, heavy), Fraction(heavy), Fraction(1), Fraction(random.randint(1, 9), 4))
            )
            return size * (1 if name in ("r", "harm") else random.choice((-1, 0, 1, 1)))

        yield Point(stages, column, number)


def completed(stages: int, values: Values) -> Point:
    """The point with these values, where the other rows of each column share what is left."""

    def column(name: str, stage: int) -> list[Fraction]:
        given = [values.get((name, (row, stage)[: RANKS[name]])) for row in range(stages)]
        share = Fraction(1 - sum(filter(None, given)), max(given.count(None), 1))
        return [share if value is None else value for value in given]

    point = Point(stages, column, lambda name: Fraction(1))
    point.numbers.update({key: value for key, value in values.items() if key[0] not in PROBABILITIES})
    return point


@dataclass(frozen=True)
class Counterexample:
    witness: dict[str, Any]
    sides: list[Sides]


def search(problem: Problem, stages: int, points: Iterable[Point], budget: Budget) -> Counterexample | None:
    budget = budget.part(_SEARCH_WORK + 10 * stages**2)
    cases = None
    with suppress(Unsupported):
        for point in points:
            evaluator = Evaluator(point, budget)
            cases = cases or list(islice(problem.cases(stages, budget), _MAX_CASES))
            for values in cases:
                budget.spend(stages)
                if _fails(problem, values, point, evaluator):
                    indices = {name: values[name] for name in problem.claim.indices}
                    witness = _witness(problem.nodes, point) | indices
                    if point.is_in_model():
                        return Counterexample(witness, list(_sides(problem.claim.node, values, evaluator)))
    return None


def _sides(claim: Node, values: Mapping[str, int], evaluator: Evaluator) -> Iterator[Sides]:
    for node, _ in walk(claim):
        if isinstance(node, Comparison):
            yield Sides(node.source, evaluator.value(node.left, values), evaluator.value(node.right, values))


def _fails(problem: Problem, values: Mapping[str, int], point: Point, evaluator: Evaluator) -> bool:
    try:
        if evaluator.holds(problem.claim.node, values):
            return False
        size = max((position for _, at in point.numbers for position in at), default=0)
        return all(
            evaluator.holds(assumption.node, instance)
            for assumption in problem.assumptions
            for instance in assumption.instances(values, evaluator.budget, size)
        )
    except Undefined:
        return False


def _witness(nodes: Iterable[Node], point: Point) -> dict[str, Any]:
    used = {node.name for node in nodes if isinstance(node, Variable)}
    rows = range(point.stages)
    witness: dict[str, Any] = {}
    for name in filter(used.__contains__, ("tau", "rho", "q", "u")):
        square = RANKS[name] == 2
        witness[name] = [[point(name, (b, d)) for d in rows] if square else point(name, (b,)) for b in rows]
    for node in nodes:
        if isinstance(node, Variable) and not node.indices:
            point(node.name, ())
    for (name, at), value in sorted(point.numbers.items()):
        if name in used and name not in RANKS:
            witness[name.rstrip("'") + str(list(at)) if at else name] = value
    return witness
