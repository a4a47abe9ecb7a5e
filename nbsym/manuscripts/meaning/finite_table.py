"""Probabilities of events with few outcomes, as shares of a joint table with one positive weight in each cell."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from math import prod

from sympy import Add, Basic, Expr

from nbsym.manuscripts.meaning.variables import Variables
from nbsym.manuscripts.reading.constructs import Both, Complement, Either, Exceeds, Outcome
from nbsym.proof.limits import Unsupported

MOST_CELLS = 64
OTHER = None  # all the outcomes that are not named
JointOutcome = Mapping[Basic, int | None]


class FiniteTable:
    def __init__(self, events: Iterable[Basic], known: Variables, weight: Callable[[int], Expr]) -> None:
        self.known = known
        named: dict[Basic, set[int]] = {}
        for event in events:
            for atom in atoms_of(event):
                for variable, value in self._settings(atom):
                    named.setdefault(variable, set()).update(value)
        self.outcomes = {variable: self._outcomes(variable, values) for variable, values in named.items()}
        if prod(map(len, self.outcomes.values())) > MOST_CELLS:
            raise Unsupported(f"the joint table of its events has more than {MOST_CELLS} cells")
        self.cells: list[JointOutcome] = [
            dict(zip(named, each, strict=True)) for each in product(*self.outcomes.values())
        ]
        self.weights = [weight(place) for place in range(len(self.cells))]

    def _settings(self, atom: Basic) -> list[tuple[Basic, list[int]]]:
        """The variables that decide an atom. One that cannot be taken apart is a variable itself."""
        left, right = atom.args
        if isinstance(atom, Outcome) and right.is_Integer:
            return [(left, [int(right)])]
        sides = [side for side in (left, right) if not side.is_Number]
        is_declared = isinstance(atom, Outcome) or all(side in self.known.ranges for side in sides)
        if is_declared and all(self.known.outcomes(side) for side in sides):
            return [(side, []) for side in sides]
        return [(atom, [1])]

    def _outcomes(self, variable: Basic, named: set[int]) -> list[int | None]:
        known, seen = self.known.outcomes(variable), sorted(self.known.seen[variable] | named)
        if known and named <= set(known):
            return list(known)
        is_whole_run = len(seen) > 1 and seen[0] in (0, 1) and seen == list(range(seen[0], seen[-1] + 1))
        may_have_more = variable in self.known.ranges or variable in self.known.many_valued
        if is_whole_run and len(named) == len(seen) and not may_have_more:
            return list(seen)
        return [*sorted(named), OTHER]

    def happens(self, event: Basic, cell: JointOutcome) -> bool:
        if isinstance(event, Both | Either):
            return (all if isinstance(event, Both) else any)(self.happens(part, cell) for part in event.args)
        if isinstance(event, Complement):
            return not self.happens(event.args[0], cell)
        if event in cell:
            return cell[event] == 1
        left, right = (cell.get(side, side) for side in event.args)
        if left is None or right is None:
            return False
        return bool(left == right if isinstance(event, Outcome) else left > right)

    def mass(self, event: Basic) -> Expr:
        cells = zip(self.weights, self.cells, strict=True)
        return Add(*(weight for weight, cell in cells if self.happens(event, cell)))

    @property
    def exhaustive(self) -> dict[Basic, list[int | None]]:
        return {variable: values for variable, values in self.outcomes.items() if OTHER not in values}

    @property
    def is_tangled(self) -> bool:
        """Whether two of its variables are about one quantity, as X > a and X > b are, so that cells may be empty."""
        subjects = [
            {part for part in variable.args if not part.is_Number} if isinstance(variable, Exceeds)
            else {variable.args[0] if isinstance(variable, Outcome) else variable}
            for variable in self.outcomes
        ]  # fmt: skip
        return sum(map(len, subjects)) > len(set().union(*subjects))


def atoms_of(event: Basic) -> list[Basic]:
    if isinstance(event, Outcome | Exceeds):
        return [event]
    return [atom for part in event.args for atom in atoms_of(part)]
