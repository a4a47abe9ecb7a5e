"""Whether a quantity is linear in tau, or a ratio of two linear forms. Exact searches for cuts need either."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import inf, prod

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Indexed, Integer, S, Sum, Symbol

from nbsym.algebra.forms import resolve
from nbsym.algebra.indices import substituted
from nbsym.algebra.sums import Positions, bearing_on, peel, sizes_for, span, written_out
from nbsym.algebra.symbols import rho, tau
from nbsym.proof.limits import Budget, Clock, Undefined, Unsupported
from nbsym.proof.normal_forms.polynomial import ONE, Monomial, Number, Polynomial, add, variable
from nbsym.proof.normal_forms.ratio import Ratio, add_ratios, product

_HIGHEST_DEGREE = 3  # in tau, of what a term is multiplied by to reach a common denominator


class _LinearForm:
    """A polynomial of degree 1 or 0 in the cells, over its `_height`, laid out for computing."""

    def __init__(self, polynomial: Polynomial, cells: int) -> None:
        places: dict[Monomial, int] = {}
        terms, height = defaultdict(list), _height(polynomial)
        for monomial, number in sorted(polynomial.terms.items()):
            has_cell = monomial and monomial[0][0] < cells
            cell, rest = (monomial[0][0], monomial[1:]) if has_cell else (cells, monomial)
            terms[cell].append((float(number / height), places.setdefault(rest, len(places))))
        factors = [[name - cells for name, power in rest for _ in range(power)] for rest in places]
        most = max(map(len, factors))  # the first parameter is 1, and pads the shorter products
        self._cells, self._products = cells, np.array([row + [0] * (most - len(row)) for row in factors], int)
        self._terms = {
            cell: (np.array([number for number, _ in listed]), [place for _, place in listed])
            for cell, listed in terms.items()
        }

    def at(self, parameters: NDArray[np.float64]) -> NDArray[np.float64]:
        """From (parameters, problems) to (cells + 1, problems): each cell's coefficient, and then the constant."""
        products = parameters[self._products].prod(axis=1)
        coefficients = np.zeros((self._cells + 1, parameters.shape[1]))
        for cell, (numbers, places) in self._terms.items():
            coefficients[cell] = numbers @ products[places]
        return coefficients


def _height(polynomial: Polynomial) -> Number:
    return max(max(polynomial.terms.values()), -min(polynomial.terms.values()))


@dataclass(frozen=True)
class LinearRatio:
    """A numerator and a denominator, linear in tau. Their coefficients are functions of the `parameters`."""

    parameters: tuple[Expr, ...]  # such as rho[1], r or a maximum of utilities
    is_linear: bool  # whether the denominator is 1
    _stages: int
    _above: _LinearForm
    _below: _LinearForm
    _sign: int
    _number: float
    _scales: Sequence[tuple[_LinearForm, int]]  # the factors that are free of tau, with their powers

    def at(self, parameters: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """From values (parameters, ...) to both constants (2, ...) and coefficients (2, ..., results, stages)."""
        shape, values = parameters.shape[1:], parameters.reshape(len(parameters), -1)
        with np.errstate(all="ignore"):
            scale = self._number * prod(form.at(values)[-1] ** power for form, power in self._scales)
            above = self._above.at(values)
            np.multiply(above, scale, out=above, where=above != 0)
        forms = self._sign * np.stack([above.T, self._below.at(values).T])
        cells = np.concatenate([np.zeros((*forms.shape[:2], self._stages)), forms[..., :-1]], axis=-1)
        return forms[..., -1].reshape(2, *shape), cells.reshape(2, *shape, -1, self._stages)


def linear_ratio(expr: Expr, stages: int, results: int | None = None) -> LinearRatio | None:
    """The numerator and denominator of `expr` where each column of tau sums to 1, if both are found linear.

    The denominator of a linear quantity is 1. Any other is not negative for the table whose cells are equal.

    >>> from sympy import Symbol
    >>> ratio = linear_ratio(Symbol("ppv"), 2)
    >>> values = {1: 1.0, rho[0]: 0.7, rho[1]: 0.3}
    >>> ratio.at(np.array([values[each] for each in ratio.parameters]))[1].tolist()
    [[[0.0, 0.0], [0.0, 0.3]], [[0.0, 0.0], [0.7, 0.3]]]
    """
    expr, functions = resolve(expr), _RationalFunctions(stages, results or stages)
    try:
        ratio = functions.cancelled(functions.ratio(expr, sizes_for(expr, stages, results)))
    except (Unsupported, Undefined):
        return None
    powers = ratio.factors
    varying = {factor: power for factor, power in powers.items() if functions.degree(factor)}
    sides = {power: factor for factor, power in varying.items()}
    is_one_on_each_side = len(sides) == len(varying) and sides.keys() <= {1, -1}
    if not is_one_on_each_side or any(functions.degree(factor) > 1 for factor in varying):
        return None
    above, below = sides.get(1, ONE), sides.get(-1, ONE)
    return LinearRatio(
        tuple(functions.parameters),
        -1 not in sides,
        stages,
        _LinearForm(above, functions.cells),
        _LinearForm(below, functions.cells),
        -1 if functions.at_equal_cells(below) < 0 else 1,
        float(ratio.scale * prod(Fraction(_height(factor)) ** power for factor, power in powers.items())),
        [(_LinearForm(factor, functions.cells), n) for factor, n in powers.items() if factor not in varying],
    )


class _RationalFunctions:
    """Formulas as ratios of polynomials, whose variables are the cells of tau after row 0 and then the parameters.

    They stay in factors because greatest common divisors in k^2 variables take hours, while the factors that
    cancel in a measure are ones that its author wrote twice.
    """

    def __init__(self, stages: int, results: int) -> None:
        self.stages, self.results, self.cells = stages, results, stages * (results - 1)
        self.parameters: dict[Expr, int] = {S.One: self.cells}  # and their numbers as variables
        self.degree, self._cached = cache(self._degree), cache(self._ratio)
        self._budget = Budget(Clock(inf))

    def ratio(self, expr: Expr, values: Positions) -> Ratio:
        return self._cached(expr, bearing_on(expr, values))

    def cancelled(self, ratio: Ratio) -> Ratio:
        """Divide out each factor that goes exactly into one on the other side of the fraction."""
        for (large, power), (small, other) in permutations(ratio.factors.items(), 2):
            if (
                power * other < 0
                and 1 < len(small) <= len(large)
                and small.degrees.keys() <= large.degrees.keys()
            ):
                quotient, remainder = large.divided(small, self._budget)
                if not remainder:
                    one = Ratio.of(quotient) * Ratio(1, {small: 1, large: -1})
                    return self.cancelled(ratio * one**power)
        return ratio

    def at_equal_cells(self, polynomial: Polynomial) -> Fraction:
        values = dict.fromkeys(range(self.cells), Fraction(1, self.results))
        for parameter, name in self.parameters.items():
            is_prevalence = isinstance(parameter, Indexed) and parameter.base == rho
            values[name] = Fraction(1, self.stages if is_prevalence else 1)
        return polynomial.at(values)

    def _degree(self, polynomial: Polynomial) -> int:
        return max(
            sum(power for name, power in monomial if name < self.cells) for monomial in polynomial.terms
        )

    def _ratio(self, expr: Expr, known: frozenset[tuple[Symbol, Integer]]) -> Ratio:
        values = dict(known)
        if expr.is_Rational:
            return Ratio(expr.p if expr.q == 1 else Fraction(expr.p, expr.q))
        if isinstance(expr, Sum):
            body, limit = peel(expr)
            return self._sum(
                [self.ratio(body, {**values, limit[0]: Integer(at)}) for at in span(limit, values)]
            )
        if expr.is_Add:
            return self._sum([self.ratio(term, values) for term in expr.args])
        if expr.is_Mul:
            return product([self.ratio(factor, values) for factor in expr.args])
        if _is_whole_power(expr):
            return self.ratio(expr.base, values) ** int(expr.exp)
        # A parameter keeps its sums and maxima, which a kernel computes as loops.
        is_parameter = not isinstance(expr, Indexed) and not expr.has(tau)
        value = substituted(expr, values) if is_parameter else written_out(expr, values)
        is_rational = value.is_Rational or value.is_Add or value.is_Mul or _is_whole_power(value)
        return self.ratio(value, values) if is_rational else Ratio.of(self._polynomial(value))

    def _polynomial(self, expr: Expr) -> Polynomial:
        if isinstance(expr, Indexed) and expr.base == tau:
            result, stage = map(int, expr.indices)
            column = range(stage, self.cells, self.stages)
            return variable(column[result - 1]) if result else ONE - add(map(variable, column))
        if expr.has(tau):
            raise Unsupported("it is not rational in tau")
        return variable(self.parameters.setdefault(expr, self.cells + len(self.parameters)))

    def _sum(self, terms: Sequence[Ratio]) -> Ratio:
        divisors = [{factor: -power for factor, power in term.factors.items() if power < 0} for term in terms]
        common = {factor: max(each.get(factor, 0) for each in divisors) for factor in set().union(*divisors)}
        for each in divisors:
            if (
                sum(self.degree(f) * (power - each.get(f, 0)) for f, power in common.items())
                > _HIGHEST_DEGREE
            ):
                raise Unsupported("its denominators differ too much")
        return add_ratios(terms, self._budget)


def _is_whole_power(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Integer)
