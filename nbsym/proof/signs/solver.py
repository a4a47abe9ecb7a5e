"""Whether sign conditions on polynomials can hold together over the real numbers.

Only "they cannot" is trusted. Otherwise the answer is a best guess at a solution, which the caller checks.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from nbsym.proof.claims.relations import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    sign_of,
)
from nbsym.proof.limits import Budget
from nbsym.proof.normal_forms.polynomial import ONE, Number, Polynomial, variable
from nbsym.proof.normal_forms.ratio import Ratio
from nbsym.proof.signs.factoring import factored, is_small, sample_points
from nbsym.proof.signs.logic import Conjunction, Disjunction, Sign, SignFormula, both, either, has_sign


class Assignment(dict[int, Fraction]):
    def __missing__(self, variable: int) -> Fraction:
        return Fraction(1)


@dataclass(frozen=True)
class System:
    positive: frozenset[int]
    conditions: Mapping[Polynomial, Signs]

    def signs(self, polynomial: Polynomial) -> Signs:
        return evident_signs(polynomial, self.positive) & self.conditions.get(polynomial, ANY_SIGN)

    def unknowns(self, polynomial: Polynomial) -> Mapping[int, int]:
        """The variables that may be eliminated, with their degrees."""
        return polynomial.degrees

    def given(self, polynomial: Polynomial, signs: Signs) -> "System":
        return replace(self, conditions={**self.conditions, polynomial: signs})

    def without(self, polynomials: Iterable[Polynomial]) -> "System":
        gone = set(polynomials)
        return replace(self, conditions={p: s for p, s in self.conditions.items() if p not in gone})

    def on(self, name: int) -> dict[Polynomial, Signs]:
        """The conditions on one variable."""
        own = {p: signs for p, signs in self.conditions.items() if name in p.degrees}
        return own | {variable(name): POSITIVE} if name in self.positive else own


def evident_signs(polynomial: Polynomial, positive: frozenset[int]) -> Signs:
    """The signs that the coefficients allow."""
    signs, strict = set(), False
    for monomial, coefficient in polynomial.terms.items():
        free = [power for name, power in monomial if name not in positive]
        signs.add(sign_of(coefficient))
        if len(signs) > 1 or any(power % 2 for power in free):
            return ANY_SIGN
        strict = strict or not free
    return frozenset(signs) if strict else NULL | signs


class _UnknownSign(Exception):
    """A step depends on the sign of a factor, so it is taken again for each."""

    def __init__(self, factor: Polynomial) -> None:
        self.factor = factor


class Solver:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.eliminated = False  # whether reading signs off the coefficients was not enough
        self.gave_up = False

    def solve(self, system: System, *formulas: SignFormula) -> Assignment | None:
        pending, choices = list(formulas), []
        while pending:
            formula = pending.pop()
            self.budget.spend(20)
            if isinstance(formula, Conjunction):
                pending += formula.parts
            elif isinstance(formula, Disjunction):
                choices.append(formula)
            else:
                sign, unknown = self._stripped(formula.ratio, system)
                if not unknown:
                    if sign not in formula.signs:
                        return None
                    continue
                (factor, power), *others = unknown.items()
                possible = system.signs(factor)
                if others:
                    choices.append(_by_first_factor(formula, sign, unknown, possible))
                    continue
                allowed = frozenset(s for s in possible if sign * s ** (2 - power % 2) in formula.signs)
                if not allowed:
                    return None
                if allowed != possible:
                    system = system.given(factor, allowed)
        if not choices:
            return self._eliminate(system)
        first, *later = sorted(choices, key=lambda choice: len(choice.parts))
        return _first(self.solve(system, *later, part) for part in first.parts)

    def _stripped(self, ratio: Ratio, system: System) -> tuple[int, dict[Polynomial, int]]:
        """The sign of the factors whose sign is known, and the other factors."""
        sign = sign_of(ratio.scale)
        unknown: dict[Polynomial, int] = {}
        for whole, power in ratio.factors.items():
            self.budget.spend(len(whole))
            parts = Ratio.of_factor(whole) if len(system.signs(whole)) == 1 else factored(whole)
            sign *= sign_of(parts.scale) ** (power % 2)
            for factor, repeats in parts.factors.items():
                if len(possible := system.signs(factor)) == 1:
                    sign *= min(possible) ** abs(power * repeats)
                else:
                    unknown[factor] = unknown.get(factor, 0) + abs(power * repeats)
        return sign, unknown if sign else {}

    def _sign(self, polynomial: Polynomial, system: System) -> int:
        sign, unknown = self._stripped(Ratio.of(polynomial), system)
        if unknown:
            raise _UnknownSign(next(iter(unknown)))
        return sign

    def _cases(self, system: System, factor: Polynomial) -> Assignment | None:
        signs = [s for s in (1, -1, 0) if s in system.signs(factor)]
        return _first(self._eliminate(system.given(factor, frozenset({s}))) for s in signs)

    def _eliminate(self, system: System) -> Assignment | None:
        self.budget.spend(100)
        if not system.conditions:
            return Assignment()
        self.eliminated = True
        try:
            return self._without_one_variable(system)
        except _UnknownSign as needed:
            factor = needed.factor
        return self._cases(system, factor)

    def _without_one_variable(self, system: System) -> Assignment | None:
        conditions = system.conditions
        lone = {
            name for p, s in conditions.items() for name in p.degrees if (p, s) == (variable(name), POSITIVE)
        }
        if lone:
            return self.solve(
                replace(system, positive=system.positive | lone, conditions={}),
                *(has_sign(*c) for c in conditions.items()),
            )
        equations = [
            (p, x)
            for p, s in conditions.items()
            if s == NULL
            for x, d in system.unknowns(p).items()
            if d == 1
        ]
        if equations:
            return self._solve_equation(
                system, *min(equations, key=lambda pair: self._cost(system, pair[1], [pair[0]]))
            )
        if unequal := [p for p, signs in conditions.items() if signs == NONZERO]:
            solution = self._eliminate(system.without(unequal))
            failing = [p for p in unequal if solution is not None and not p.at(solution)]
            return self._cases(system, failing[0]) if failing else solution
        uses = {name: system.on(name) for p in conditions for name in system.unknowns(p)}
        linear = [name for name, own in uses.items() if all(p.degrees[name] == 1 for p in own)]
        if linear:
            return self._pair_bounds(
                system, min(linear, key=lambda name: self._cost(system, name, uses[name]))
            )
        return self._nonlinear(system, uses)

    def _cost(self, system: System, name: int, polynomials: Iterable[Polynomial]) -> tuple[int, int, int]:
        slopes = [p.linear_coefficients[name] for p in polynomials]
        self.budget.spend(5 * sum(map(len, slopes)))
        unknown = sum(len(evident_signs(slope, system.positive)) > 1 for slope in slopes)
        return unknown, len(slopes), sum(map(len, slopes))

    def _flattened(self, system: System, polynomial: Polynomial, name: int) -> Assignment | None:
        """Go on without the term in `name`, whose coefficient is zero."""
        rest = has_sign(polynomial.coefficients(name)[0], system.conditions[polynomial])
        return self.solve(system.without([polynomial]), rest)

    def _solve_equation(self, system: System, equation: Polynomial, name: int) -> Assignment | None:
        constant, slope = equation.coefficients(name)
        sign = self._sign(slope, system)
        if not sign:
            return self._flattened(system, equation, name)
        return self._substituted(system, name, constant.scaled(-sign), slope.scaled(sign))

    def _substituted(
        self, system: System, name: int, top: Polynomial, bottom: Polynomial, *also: SignFormula
    ) -> Assignment | None:
        """Put top/bottom for a variable, whose name passes to a new positive one. `bottom` is positive."""
        own = system.on(name)
        changed = (has_sign(p.substitute(name, top, bottom, self.budget), signs) for p, signs in own.items())
        solution = self.solve(
            replace(system.without(own), positive=system.positive | {name}), *changed, *also
        )
        if solution is not None and (scale := bottom.at(solution)):
            solution[name] = top.at(solution) / scale
        return solution

    def _pair_bounds(self, system: System, name: int) -> Assignment | None:
        """A variable that is linear everywhere can be chosen if each lower bound is below each upper one."""
        own = system.on(name)
        bounds: dict[int, list[tuple[Polynomial, Polynomial, bool]]] = {1: [], -1: []}
        for polynomial, signs in own.items():
            side = 1 if 1 in signs else -1
            constant, slope = (part.scaled(side) for part in polynomial.coefficients(name))
            sign = self._sign(slope, system)
            if not sign:
                return self._flattened(system, polynomial, name)
            bounds[sign].append((constant, slope, 0 in signs))
        gaps = []
        for (low, rise, weak), (high, fall, also_weak) in product(bounds[1], bounds[-1]):
            gap = high.times(rise, self.budget) - low.times(fall, self.budget)
            gaps.append(has_sign(gap, NONNEGATIVE if weak and also_weak else POSITIVE))
        return _extended(self.solve(system.without(own), *gaps), name, own)

    def _nonlinear(self, system: System, uses: Mapping[int, dict[Polynomial, Signs]]) -> Assignment | None:
        for name, own in uses.items():
            if all(len(p.degrees) == 1 and is_small(p) for p in own):
                value, complete = _root_search(name, own, Assignment())
                if value is None and (complete or all(0 not in signs for signs in own.values())):
                    return None
                return _extended(self._eliminate(system.without(own)), name, own)
        for name, own in uses.items():
            others = [p for p in own if p in system.conditions]
            if len(others) == 1 and others[0].degrees[name] == 2 and own[others[0]] != NULL:
                reachable = self._quadratic(others[0], own[others[0]], name, name in system.positive)
                return _extended(self.solve(system.without(others), reachable), name, own)
        for polynomial in sorted(system.conditions, key=len):
            for name, degree in system.unknowns(polynomial).items():
                if degree == 1:
                    return self._absorb_bound(system, polynomial, name)
        self.gave_up = True
        return Assignment()

    def _quadratic(self, polynomial: Polynomial, signs: Signs, name: int, positive: bool) -> SignFormula:
        """What must hold of the other variables if some value of `name` gives it one of these signs."""
        side = 1 if 1 in signs else -1
        c, b, a = (part.scaled(side) for part in polynomial.coefficients(name))
        wanted = frozenset(sign * side for sign in signs)
        discriminant = b.times(b, self.budget) - a.times(c, self.budget).scaled(4)
        at_peak = both([has_sign(b, POSITIVE if positive else NONZERO), has_sign(discriminant, wanted)])
        flat = both(has_sign(part, NULL & wanted) for part in (a, b, c))
        return either([has_sign(a, POSITIVE), has_sign(c, POSITIVE if positive else wanted), at_peak, flat])

    def _absorb_bound(self, system: System, polynomial: Polynomial, name: int) -> Assignment | None:
        """Change a variable so that one of its bounds holds whenever the new variable is positive."""
        if len(signs := system.conditions[polynomial]) > 1:
            return self._cases(system, polynomial)
        constant, slope = (part.scaled(min(signs)) for part in polynomial.coefficients(name))
        sign = self._sign(slope, system)
        if not sign:
            return self._flattened(system, polynomial, name)
        rest, new = system.without([polynomial]), variable(name)
        if name in system.positive and sign < 0:
            bottom = slope.times(-(new + ONE), self.budget)
            return self._substituted(rest, name, constant, bottom, has_sign(constant, POSITIVE))
        if name in system.positive and self._sign(constant, system) >= 0:
            return self._eliminate(rest)
        return self._substituted(rest, name, (new - constant).scaled(sign), slope.scaled(sign))


def _by_first_factor(leaf: Sign, sign: int, unknown: dict[Polynomial, int], possible: Signs) -> Disjunction:
    (factor, power), *others = unknown.items()
    cases = []
    for case in (s for s in (POSITIVE, NEGATIVE, NULL) if s <= possible):
        scale = sign * min(case) ** power
        rest = has_sign(Ratio(scale, dict(others) if scale else {}), leaf.signs)
        cases.append(both([rest, Sign(Ratio.of_factor(factor), case)]))
    return Disjunction(tuple(cases))


def _first(solutions: Iterable[Assignment | None]) -> Assignment | None:
    return next((solution for solution in solutions if solution is not None), None)


def _root_search(
    name: int, own: Mapping[Polynomial, Signs], solution: Assignment
) -> tuple[Fraction | None, bool]:
    rows: dict[Polynomial, list[Number]] = {
        p: [part.at(solution) for part in p.coefficients(name)] for p in own
    }
    points, complete = sample_points(rows.values())
    for point in points:
        if all(sign_of(sum(c * point**n for n, c in enumerate(rows[p]))) in own[p] for p in own):
            return point, complete
    return None, complete


def _extended(solution: Assignment | None, name: int, own: Mapping[Polynomial, Signs]) -> Assignment | None:
    if solution is not None and (value := _root_search(name, own, solution)[0]) is not None:
        solution[name] = value
    return solution
