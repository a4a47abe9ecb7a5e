"""Choosing the joint tables for the probabilities of one claim, and writing each as a ratio of sums."""

from collections.abc import Mapping, Sequence
from functools import partial

from sympy import Add, Basic, Expr, IndexedBase, Integer, S, Sum, Symbol

from nbsym.algebra.model import Array
from nbsym.algebra.symbols import MaxOver
from nbsym.manuscripts.meaning.finite_table import FiniteTable, atoms_of
from nbsym.manuscripts.meaning.ranged_table import ProbabilityArray, RangedTable, binding_range, factorisation
from nbsym.manuscripts.meaning.variables import Variables
from nbsym.manuscripts.reading.constructs import (
    SURE,
    Both,
    Complement,
    Exceeds,
    Outcome,
    Probability,
    Product,
)
from nbsym.manuscripts.reading.trees import rewritten
from nbsym.notation import nodes
from nbsym.notation.tex.ranges import Ends
from nbsym.proof.limits import Unsupported

CELL = Symbol("cell")  # beside a ranged variable, the finite ones together are one more
CELL_PREFIX = "cell_"  # of the names of a finite table's weights


class JointTables:
    def __init__(self, trees: Sequence[Basic], known: Variables, named: Sequence[ProbabilityArray]) -> None:
        self.known = known
        found = [pair for tree in trees for pair in _probabilities(tree, ())]
        self.ranges = self._ranged([probability for probability, _ in found], trees, named)
        self.arrays: list[Array] = []
        self.finite: dict[tuple[Symbol, ...], FiniteTable] = {}  # by the bound indices that their events hold
        self._indices = {probability: self._own_indices(probability, bound) for probability, bound in found}
        for indices in dict.fromkeys(self._indices.values()):
            atoms = [atom for each, own in self._indices.items() if own == indices for atom in atoms_of(each)]
            self.finite[indices] = self._finite(
                [atom for atom in atoms if not self._is_ranged(atom)], indices
            )
        self.ranged = self._ranged_table(named) if self.ranges else None
        if () in self.finite and not self.ranged:
            self.arrays += [Array(weight.name, values="positive") for weight in self.finite[()].weights]

    def _ranged(
        self, probabilities: list[Basic], trees: Sequence[Basic], named: Sequence[ProbabilityArray]
    ) -> dict[Basic, Ends]:
        ranges: dict[Basic, Ends] = {}
        for atom in (atom for probability in probabilities for atom in atoms_of(probability)):
            variable, value = atom.args
            for side in atom.args:
                is_symbolic = side == variable and not value.is_Number and not self.known.outcomes(value)
                is_named = any(side in factor.axes for factor in named)
                if side in self.known.ranges and (is_symbolic or is_named or not self.known.outcomes(side)):
                    ranges[side] = self.known.ranges[side]
            is_open = isinstance(atom, Outcome) and variable not in ranges and isinstance(value, Symbol)
            if is_open and (ends := binding_range(variable, trees)):
                ranges[variable] = ends
        return ranges

    def _is_ranged(self, atom: Basic) -> bool:
        return any(side in self.ranges for side in atom.args)

    def _own_indices(self, probability: Basic, bound: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        finite = [atom for atom in atoms_of(probability) if not self._is_ranged(atom)]
        return tuple(index for index in bound if any(atom.has(index) for atom in finite))

    def _finite(self, atoms: list[Basic], indices: tuple[Symbol, ...]) -> FiniteTable:
        stem = f"{CELL_PREFIX}{len(self.finite)}"
        if indices:
            return FiniteTable(atoms, self.known, lambda place: IndexedBase(f"{stem}_{place}")[indices])
        return FiniteTable(atoms, self.known, lambda place: Symbol(f"{stem}_{place}"))

    def _ranged_table(self, named: Sequence[ProbabilityArray]) -> RangedTable:
        if set(self.finite) != {()} or len(self.ranges) > 2:
            raise Unsupported("it has too many variables that run over a range")
        variables, cells = sorted(self.ranges, key=str), len(self.finite[()].cells)
        usable = [factor for factor in named if all(axis in self.known.ranges for axis in factor.axes)]
        ranges = {**self.known.ranges, **self.ranges, CELL: (S.Zero, Integer(cells - 1))}
        factors = factorisation([*variables, *[CELL] * (cells > 1)], usable)
        self.arrays += [factor.array(ranges) for factor in factors]
        return RangedTable(tuple(factors), {axis: ranges[axis] for factor in factors for axis in factor.axes})

    def lowered(self, probability: Basic) -> Expr:
        event, given = probability.args
        table = self.finite[self._indices.get(probability, ())]
        above, below = self._mass(Both(event, given), table), self._mass(given, table)
        if below == 0:
            raise Unsupported("it conditions on an event that cannot happen")
        return above / below if self.ranged else nodes.divide(above, below)

    def _mass(self, event: Basic, table: FiniteTable) -> Expr:
        if self.ranged is None:
            return table.mass(event)
        if all(map(self._is_ranged, atoms_of(event))):
            return self.ranged.mass(event)
        terms = []
        for place, cell in enumerate(table.cells):
            settled = rewritten(event, partial(self._settled, table=table, cell=cell))
            terms.append(self.ranged.mass(Both(settled, Outcome(CELL, Integer(place)))))
        return Add(*terms)

    def _settled(self, part: Basic, table: FiniteTable, cell: Mapping[Basic, int | None]) -> Basic | None:
        if not isinstance(part, Outcome | Exceeds):
            return None
        if self._is_ranged(part):
            return part
        return SURE if table.happens(part, cell) else Complement(SURE)

    @property
    def exhaustive(self) -> dict[Basic, str]:
        listed = {
            variable: ", ".join(map(str, values))
            for table in self.finite.values()
            for variable, values in table.exhaustive.items()
        }
        return listed | {variable: f"{first} to {last}" for variable, (first, last) in self.ranges.items()}


def _probabilities(tree: Basic, bound: tuple[Symbol, ...]) -> list[tuple[Basic, tuple[Symbol, ...]]]:
    if isinstance(tree, Probability):
        return [(tree, bound)]
    if isinstance(tree, Sum | MaxOver | Product):
        bound = (*bound, *(limit[0] for limit in tree.args[1:]))
    return [pair for part in tree.args for pair in _probabilities(part, bound)]
