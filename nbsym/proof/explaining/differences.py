"""The difference between two sides as a product of factors, in the model's own names where it has them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from sympy import Basic, Expr, Mul, S, Symbol

from nbsym.algebra.model import Model
from nbsym.errors import InputError
from nbsym.notation.definitions import without_definitions
from nbsym.proof.claims import tree
from nbsym.proof.claims.problem import Problem, pose
from nbsym.proof.claims.translation import Translator
from nbsym.proof.claims.tree import find
from nbsym.proof.explaining.writing import FormWriter
from nbsym.proof.limits import Budget, Undefined, Unsupported
from nbsym.proof.normal_forms.atoms import Entry
from nbsym.proof.normal_forms.normal_form import Normaliser
from nbsym.proof.normal_forms.polynomial import Polynomial, variable
from nbsym.proof.normal_forms.ratio import Ratio
from nbsym.proof.normal_forms.region import Region, Split
from nbsym.proof.signs.factoring import in_factors

_MAX_TERMS = 16  # of a difference that is worth showing


@dataclass(frozen=True)
class NamedFactor:
    value: Expr
    power: int
    zeros: tuple[tuple[Expr, Expr], ...]  # short equations that make it 0, the plainest first


@dataclass(frozen=True)
class FactoredDifference:
    value: Expr
    factors: tuple[NamedFactor, ...]


def factored_difference(
    comparison: Basic, model: Model, pinned: int | None, budget: Budget
) -> FactoredDifference | None:
    """Left less right, for large k or at `pinned`, and for typical values of any free index. The caller checks it."""
    problem = pose(without_definitions(comparison, model), (), model)
    region = replace(Region.everywhere(problem.claim.indices, pinned), written_out=pinned is not None)
    while True:
        normaliser = Normaliser(region, budget)
        try:
            gap = normaliser.difference(
                *(normaliser.value(side, normaliser.scope) for side in problem.claim.node.parts)
            )
            break
        except Split as split:
            if not (parts := region.parts(split)):
                return None
            region = max(parts, key=lambda part: len(part.open_indices))
    gap = in_factors(gap)
    if not gap.scale or sum(len(factor) for factor in gap.factors) > _MAX_TERMS:
        return None
    return _Namer(problem, normaliser, model, gap).written()


class _Namer:
    def __init__(self, problem: Problem, normaliser: Normaliser, model: Model, gap: Ratio) -> None:
        self.normaliser, self.gap = normaliser, gap
        self.writer = FormWriter(normaliser, problem)
        self.names = dict(self._named_values(problem, model))
        for name, value in reversed(self.names.items()):
            if value.scale == 1 and list(value.factors.values()) == [1]:
                (only,) = value.factors
                if only == variable(min(only.degrees)) and not isinstance(
                    normaliser.atoms[min(only.degrees)], Entry
                ):
                    self.writer.renamed[min(only.degrees)] = name

    def _named_values(self, problem: Problem, model: Model) -> Iterator[tuple[Symbol, Ratio]]:
        """The defined and built-in quantities that are made of the difference's own atoms."""
        built_in = [name for name in model.built_in if not model.ranks[name]]
        if model.spellings and not problem.quantities:  # a paper's own claim stays in the paper's own names
            built_in = []
        variables = {node.name for node in problem.nodes if isinstance(node, tree.Variable)}
        for name in map(Symbol, dict.fromkeys([*model.own_quantities, *built_in])):
            with suppress(Unsupported, Undefined, Split, InputError):
                node = Translator(problem.names).number(without_definitions(name, model), problem.names.scope)
                if all(each.name in variables for each in find(tree.Variable, node)):
                    value = self.normaliser.value(node, self.normaliser.scope)
                    if value.factors and value.variables <= self.gap.variables:
                        yield name, in_factors(value)

    def written(self) -> FactoredDifference:
        value = self._formula(self.gap)
        factors = (
            NamedFactor(self._formula(Ratio.of_factor(factor)), power, tuple(self._zeros(factor)))
            for factor, power in self.gap.factors.items()
        )
        return FactoredDifference(value, tuple(factors))

    def _formula(self, value: Ratio) -> Expr:
        for name, named in self.names.items():
            if named.factors == value.factors and len(value.factors) > 1:
                return self.writer.ratio(Ratio(value.scale) * Ratio(named.scale) ** -1) * name
        parts = [self.writer.ratio(Ratio(value.scale))]
        for factor, power in value.factors.items():
            alike = (
                n / self.writer.ratio(Ratio(v.scale))
                for n, v in self.names.items()
                if v.factors == {factor: 1}
            )
            written = self.writer.ratio(Ratio.of_factor(factor))
            parts.append((next(alike, written) if len(factor) > 1 else written) ** power)
        return Mul(*parts)

    def _zeros(self, factor: Polynomial) -> Iterator[tuple[Expr, Expr]]:
        entries = [
            (atom, entry)
            for atom, degree in factor.degrees.items()
            if degree == 1 and isinstance(entry := self.normaliser.atoms[atom], Entry)
        ]
        yield from (self._root(factor, atom) for atom, entry in entries if not entry.indices)
        known = [(S.Zero, Ratio(0)), (S.One, Ratio(1)), *self.names.items()]
        for (other, second), (name, first) in combinations(known, 2):
            if set(factor.degrees) <= first.variables | second.variables:
                above = {
                    f
                    for f, e in in_factors(self.normaliser.difference(first, second)).factors.items()
                    if e > 0
                }
                if factor in above and all(len(f) == 1 or f == factor for f in above):
                    yield name, other
        yield from (self._root(factor, atom) for atom, entry in entries if entry.indices and len(factor) <= 3)

    def _root(self, factor: Polynomial, atom: int) -> tuple[Expr, Expr]:
        constant, slope = (in_factors(Ratio.of(part)) for part in factor.coefficients(atom))
        return self.writer.ratio(Ratio.of(variable(atom))), self._formula(-constant * slope**-1)
