"""Sign conditions in which k is a variable: the sizes at which they cannot hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil, inf

from nbsym.proof.claims.relations import Signs, sign_of
from nbsym.proof.limits import Budget, Unsupported
from nbsym.proof.normal_forms.polynomial import ONE, Polynomial, number, variable
from nbsym.proof.signs.factoring import is_small, real_roots
from nbsym.proof.signs.logic import SignFormula, variables, with_factors
from nbsym.proof.signs.solver import Assignment, Solver, System


@dataclass(frozen=True)
class SizedFormula:
    formula: SignFormula
    positive: frozenset[int]
    k: int  # the variable that stands for k

    @property
    def has_size(self) -> bool:
        return self.k in variables(self.formula)

    def starting_at(self, first: int, budget: Budget) -> SignFormula:
        """With the size's variable standing for k - first + 1, which is positive."""
        shifted = variable(self.k) + number(first - 1)
        return with_factors(self.formula, lambda factor: factor.substitute(self.k, shifted, ONE, budget))

    def last_impossible_size(self, first: int, budget: Budget) -> float:
        """The last k from `first` on at which it has no solution; 0 if there is none, and perhaps infinite.

        An elimination at one k goes the same way at each later one, up to the next root of the polynomials in k
        whose signs it used. So a few eliminations cover every size.
        """
        last = 0
        while True:
            system, solver = _AtFirstSize(self.positive, {}, self.k), Solver(budget)
            is_impossible = solver.solve(system, self.starting_at(first, budget)) is None
            if solver.gave_up or not all(map(is_small, system.used)):
                raise Unsupported("the sizes at which it can hold were not found")
            roots = real_roots([part.constant for part in p.coefficients(self.k)] for p in system.used)
            ahead = [low for low, high in roots if high >= 1]
            if not ahead:
                return inf if is_impossible else last
            first += max(ceil(ahead[0]) - 1, 1)
            last = first - 1 if is_impossible else last


@dataclass(frozen=True)
class _AtFirstSize(System):
    """The size is not eliminated. A polynomial in it alone has the sign that it has at 1."""

    k: int
    used: set[Polynomial] = field(default_factory=set)

    def unknowns(self, polynomial: Polynomial) -> Mapping[int, int]:
        return {name: degree for name, degree in polynomial.degrees.items() if name != self.k}

    def signs(self, polynomial: Polynomial) -> Signs:
        if self.unknowns(polynomial):
            return super().signs(polynomial)
        self.used.add(polynomial)
        return frozenset({sign_of(polynomial.at(Assignment()))})
