"""Points of a model at one size: round numbers, and points near its boundary."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from random import Random

from nbsym.proof.claims.affine import SIZE
from nbsym.proof.claims.relations import POSITIVE, sign_of
from nbsym.proof.claims.tree import Domain
from nbsym.proof.counterexamples.enclosures import total
from nbsym.proof.counterexamples.evaluation import Known
from nbsym.proof.normal_forms.polynomial import Number

Address = tuple[str, tuple[Number, ...]]  # a variable, and its indices or a function's arguments
_ROUND_RATIOS = tuple(map(Fraction, ("1", "1/2", "2", "1/4", "3")))


class ModelPoint:
    """Values for the variables, each drawn when it is first needed."""

    def __init__(
        self,
        size: int,
        column: Callable[[Address, int], list[Fraction]],
        number: Callable[[Address, Domain], Fraction],
    ):
        self.size, self._column, self._number = size, column, number
        self.columns: dict[Address, list[Fraction]] = {}
        self.numbers: dict[Address, Fraction] = {}
        self.sums: Known = {}
        self._domains: dict[str, Domain] = {}

    def __call__(self, name: str, at: tuple[Number, ...], domain: Domain) -> Fraction:
        if domain.rows is None:
            if (name, at) not in self.numbers:
                self.numbers[name, at], self._domains[name] = self._number((name, at), domain), domain
            return self.numbers[name, at]
        place = name, at[1:]
        if (column := self.columns.get(place)) is None:
            column = self.columns[place] = self._column(place, domain.rows.at({SIZE: self.size}))
        return column[int(at[0]) % len(column)]  # a row past the ends is only ever multiplied by 0

    def is_in_model(self) -> bool:
        return all(min(column) > 0 and total(list(column)) == 1 for column in self.columns.values()) and all(
            sign_of(value) in self._domains[name].signs for (name, _), value in self.numbers.items()
        )


def round_points(size: int, seeds: Iterable[int]) -> Iterator[ModelPoint]:
    for seed in seeds:
        random = Random(seed)

        def column(place: Address, rows: int, random: Random = random) -> list[Fraction]:
            scale = next(scale for scale in (10, 20, 50, 100, 1000, 10 * rows) if scale >= 2 * rows)
            cuts = [0, *sorted(random.sample(range(1, scale), rows - 1)), scale]
            return [Fraction(high - low, scale) for low, high in pairwise(cuts)]

        def number(place: Address, domain: Domain, random: Random = random, seed: int = seed) -> Fraction:
            if domain.signs == POSITIVE:
                return random.choice(_ROUND_RATIOS)
            return Fraction(random.randint(-3 * (seed % 2) if -1 in domain.signs else 0, 4))

        yield ModelPoint(size, column, number)


def extreme_points(size: int, count: int) -> Iterator[ModelPoint]:
    """Nearly perfect, nearly trivial and nearly reversed tests, rare stages, and very large or small numbers."""
    for seed in range(count):
        random = Random(seed)
        heavy = 10 ** (2, 4, 12, 40)[4 * seed // count]

        def column(
            place: Address, rows: int, random: Random = random, heavy: int = heavy, kind: int = seed % 8
        ) -> list[Fraction]:
            stage = sum(place[1])
            favourites = (stage, 0, rows - 1, rows - 1 - stage, (stage + 1) % rows)
            if kind == 7:
                weights = [random.choice((1, 2, 3, heavy, 2 * heavy)) for _ in range(rows)]
            else:
                regular = place[1] and kind < len(favourites)
                row = (
                    favourites[kind]
                    if regular
                    else random.choice((0, rows - 1, random.randrange(rows), None))
                )
                weights = [heavy - rows + 1 if n == row and heavy > rows else 1 for n in range(rows)]
            scale = sum(weights)
            return [Fraction(weight, scale) for weight in weights]

        def number(place: Address, domain: Domain, random: Random = random, heavy: int = heavy) -> Fraction:
            magnitude = random.choice(
                (Fraction(1, heavy), Fraction(heavy), Fraction(1), Fraction(random.randint(1, 9), 4))
            )
            return magnitude * (random.choice((-1, 0, 1, 1)) if -1 in domain.signs else 1)

        yield ModelPoint(size, column, number)


def even_point(size: int) -> ModelPoint:
    return completed(size, {})


def completed(size: int, values: Mapping[Address, Fraction]) -> ModelPoint:
    """The point with these values, where the other rows of each column share what is left."""

    def column(place: Address, rows: int) -> list[Fraction]:
        given = [values.get((place[0], (row, *place[1]))) for row in range(rows)]
        share = Fraction(1 - sum(filter(None, given)), max(given.count(None), 1))
        return [share if value is None else value for value in given]

    return ModelPoint(size, column, lambda place, domain: values.get(place, Fraction(1)))
