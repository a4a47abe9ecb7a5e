"""Probabilities of one or two variables that run over ranges such as 1..K, as sums over a model's arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sympy import Add, Basic, Expr, IndexedBase, KroneckerDelta, S, Sum, Symbol, Tuple

from nbsym.algebra.model import Array
from nbsym.manuscripts.meaning.finite_table import atoms_of
from nbsym.manuscripts.reading.constructs import Both, Complement, Either, Exceeds, Outcome, Probability
from nbsym.manuscripts.reading.trees import found_in
from nbsym.notation import nodes
from nbsym.notation.tex.ranges import Ends
from nbsym.proof.limits import Unsupported


@dataclass(frozen=True)
class ProbabilityArray:
    """An array that holds the probability of some variables given the others."""

    name: str
    axes: tuple[Basic, ...]  # the variable along each
    random: tuple[Basic, ...]  # those before the bar

    def array(self, ranges: Mapping[Basic, Ends]) -> Array:
        summed = tuple(self.axes.index(variable) for variable in self.random)
        return Array(self.name, tuple(ranges[variable] for variable in self.axes), sums_over=summed)


def factor_defined(subject: Basic, value: Basic) -> ProbabilityArray | None:
    """The array that a definition such as p_{ij} = P(T = i | D = j) names."""
    if not isinstance(value, Probability) or not hasattr(subject, "indices"):
        return None
    events = [list(part.args) if isinstance(part, Both) else [part] for part in value.args]
    if not all(isinstance(atom, Outcome) for atoms in events for atom in atoms):
        return None
    along = {atom.args[1]: atom.args[0] for atoms in events for atom in atoms}
    is_whole = len(along) == len(subject.indices) == sum(map(len, events)) and set(along) == set(
        subject.indices
    )
    if not is_whole or not all(isinstance(index, Symbol) for index in along):
        return None
    axes = tuple(along[index] for index in subject.indices)
    return ProbabilityArray(subject.base.name, axes, tuple(atom.args[0] for atom in events[0]))


def factorisation(variables: Sequence[Basic], named: Sequence[ProbabilityArray]) -> list[ProbabilityArray]:
    """A joint table, or a prior and conditionals, in the author's own arrays as far as those reach."""
    chosen = sorted(
        (each for each in named if set(each.axes) & set(variables)), key=lambda each: -len(each.axes)
    )[:1]
    for factor in list(chosen):
        for given in (variable for variable in factor.axes if variable not in factor.random):
            priors = [each for each in named if each.axes == (given,)]
            chosen.insert(0, priors[0] if priors else ProbabilityArray(f"P({given})", (given,), (given,)))
    for variable in variables:
        earlier = tuple(each for factor in chosen for each in factor.random)
        if variable not in earlier:
            name = f"P({variable}{' | ' * bool(earlier)}{', '.join(map(str, earlier))})"
            chosen.append(ProbabilityArray(name, (variable, *earlier), (variable,)))
    return chosen


@dataclass(frozen=True)
class RangedTable:
    factors: tuple[ProbabilityArray, ...]
    ranges: Mapping[Basic, Ends] = field(hash=False)

    def mass(self, event: Basic) -> Expr:
        return _mass(self, event)

    def _of_all(self, waiting: list[Basic], atoms: list[Basic]) -> Expr:
        """By inclusion and exclusion, down to events that are conjunctions of comparisons."""
        if not waiting:
            return self._conjunction(atoms)
        event, *rest = waiting
        if isinstance(event, Both):
            return self._of_all([*event.args, *rest], atoms)
        if isinstance(event, Either):
            event = Complement(Both(*map(Complement, event.args)))
        if not isinstance(event, Complement):
            return self._of_all(rest, [*atoms, event])
        if isinstance(denied := event.args[0], Exceeds):  # the same range, from its other end
            larger, smaller = denied.args
            flipped = (smaller + 1, larger) if larger in self.ranges else (smaller, larger - 1)
            if not (larger in self.ranges and smaller in self.ranges):
                return self._of_all(rest, [*atoms, Exceeds(*flipped)])
        return self._of_all(rest, atoms) - self._of_all([denied, *rest], atoms)

    def _conjunction(self, atoms: list[Basic]) -> Expr:
        mentioned = {side for atom in atoms for side in atom.args if side in self.ranges}
        factors = list(self.factors)
        while factors and not mentioned & set(factors[-1].random):
            factors.pop()  # summed over all its outcomes, it gives 1
        variables = [variable for factor in factors for variable in factor.random]
        at: dict[Basic, Expr] = {}
        limits: list[Tuple] = []
        weight = S.One
        for variable in variables:
            own = [atom for atom in atoms if _decided_at(atom, variable, at, self.ranges)]
            equal, above, below = _bounds(own, variable, at)
            if len(above) > 1 or len(below) > 1 or (equal and (above or below)):
                raise Unsupported(f"it puts several conditions on {variable}")
            if equal:
                at[variable] = equal[0]
                for other in equal[1:]:
                    weight *= KroneckerDelta(equal[0], other)
            else:
                first, last = self.ranges[variable]
                at[variable] = Symbol(f"outcome_{len(limits)}")
                limits.insert(
                    0, Tuple(at[variable], above[0] + 1 if above else first, below[0] - 1 if below else last)
                )
        for factor in factors:
            weight *= IndexedBase(factor.name)[tuple(at[variable] for variable in factor.axes)]
        return nodes.reduction(Sum, weight, limits) if limits else Add(weight)


@lru_cache(maxsize=512)  # the edits of a link have nearly all its events
def _mass(table: RangedTable, event: Basic) -> Expr:
    return table._of_all([event], [])


def _decided_at(
    atom: Basic, variable: Basic, earlier: Mapping[Basic, Expr], ranges: Mapping[Basic, Ends]
) -> bool:
    return variable in atom.args and all(
        side == variable or side in earlier or side not in ranges for side in atom.args
    )


def _bounds(atoms: list[Basic], variable: Basic, at: Mapping[Basic, Expr]) -> tuple[list[Expr], ...]:
    """What the variable equals, what it exceeds and what exceeds it."""
    found: tuple[list[Expr], ...] = ([], [], [])
    for atom in atoms:
        place = atom.args.index(variable)
        other = nodes.position(at.get(atom.args[1 - place], atom.args[1 - place]))
        kind = found[0 if isinstance(atom, Outcome) else 1 + place]
        kind += [other] * (other not in kind)
    return found


def binding_range(variable: Basic, trees: Sequence[Basic]) -> Ends | None:
    """The widest range of the sums whose index is a value of the variable."""
    found = {
        (low, high)
        for total in found_in(Tuple(*trees), Sum)
        for index, low, high in total.limits
        if any(Outcome(variable, index) in atoms_of(each) for each in found_in(total.function, Probability))
    }
    if len(found) > 1:
        raise Unsupported(
            rf"the range of {variable} is not given. State it, as in ${variable} \in \{{1, \dots, K\}}$"
        )
    return found.pop() if found else None
