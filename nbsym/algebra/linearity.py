"""Whether a quantity is linear in tau, or a ratio of two linear forms. Exact searches for cuts need either."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import lcm, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Indexed, Integer, S, Sum, Symbol

from nbsym.algebra.forms import resolve
from nbsym.algebra.indices import substituted
from nbsym.algebra.polynomials import Monomial, Polynomial, exact_quotient, multiplied_out, split, variable
from nbsym.algebra.sums import Positions, bearing_on, peel, sizes_for, span, written_out
from nbsym.algebra.symbols import rho, tau

_MOST_TERMS = 200_000  # in a product that must be multiplied out
_HIGHEST_DEGREE = 3  # in tau, of such a product
_ONE: Polynomial = frozenset({((), 1)})


class _Factored(NamedTuple):
    """A rational function. It is kept in factors because greatest common divisors in k^2 variables take hours,
    while the factors that cancel in a measure are ones that its author wrote twice.
    """

    number: Fraction
    powers: Counter[Polynomial]


class _NotLinear(Exception):
    pass


class _LinearForm:
    """A polynomial of degree 1 or 0 in the cells, over its `_height`, laid out for computing."""

    def __init__(self, polynomial: Polynomial, cells: int) -> None:
        places: dict[Monomial, int] = {}
        terms, height = defaultdict(list), _height(polynomial)
        for monomial, number in sorted(polynomial):
            cell, rest = (
                (monomial[0], monomial[1:]) if monomial and monomial[0] < cells else (cells, monomial)
            )
            terms[cell].append((number / height, places.setdefault(rest, len(places))))
        degree = max(map(len, places))
        # The first parameter is 1, and pads the shorter products.
        padded = [[each - cells for each in rest] + [0] * (degree - len(rest)) for rest in places]
        self._cells, self._products = cells, np.array(padded, dtype=int)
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


def _height(polynomial: Polynomial) -> int:
    return max(abs(number) for _, number in polynomial)


@dataclass(frozen=True)
class LinearRatio:
    """A numerator and a denominator, linear in tau. Their coefficients are functions of the `parameters`."""

    parameters: tuple[Expr, ...]  # such as rho[1], r or a maximum of utilities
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
    expr, table = resolve(expr), _Table(stages, results or stages)
    try:
        number, powers = _cancelled(table.factored(expr, sizes_for(expr, stages, results)))
    except _NotLinear:
        return None
    varying = {factor: power for factor, power in powers.items() if table.degree(factor)}
    sides = {power: factor for factor, power in varying.items()}
    if len(sides) < len(varying) or not sides.keys() <= {1, -1} or any(table.degree(f) > 1 for f in varying):
        return None
    above, below = sides.get(1, _ONE), sides.get(-1, _ONE)
    return LinearRatio(
        tuple(table.parameters),
        stages,
        _LinearForm(above, table.cells),
        _LinearForm(below, table.cells),
        -1 if table.at_equal_cells(below) < 0 else 1,
        float(number * prod(Fraction(_height(factor)) ** power for factor, power in powers.items())),
        [(_LinearForm(factor, table.cells), n) for factor, n in powers.items() if factor not in varying],
    )


class _Table:
    """Rational functions whose variables are the cells of tau after row 0, and then the parameters."""

    def __init__(self, stages: int, results: int) -> None:
        self.stages, self.results, self.cells = stages, results, stages * (results - 1)
        self.parameters: dict[Expr, int] = {S.One: self.cells}  # and their numbers as variables
        self._cached, self.degree = cache(self._factored), cache(self._degree)

    def at_equal_cells(self, polynomial: Polynomial) -> float:
        is_prevalence = (isinstance(each, Indexed) and each.base == rho for each in self.parameters)
        values = [1 / self.results] * self.cells + [1 / self.stages if each else 1 for each in is_prevalence]
        height = _height(polynomial)
        return sum(number / height * prod(values[at] for at in monomial) for monomial, number in polynomial)

    def _degree(self, polynomial: Polynomial) -> int:
        return max(bisect_left(monomial, self.cells) for monomial, _ in polynomial)

    def factored(self, expr: Expr, values: Positions) -> _Factored:
        return self._cached(expr, bearing_on(expr, values))

    def _factored(self, expr: Expr, known: frozenset[tuple[Symbol, Integer]]) -> _Factored:
        values = dict(known)
        if expr.is_Rational:
            return _Factored(Fraction(expr.p, expr.q), Counter())
        if isinstance(expr, Sum):
            body, limit = peel(expr)
            each = ({**values, limit[0]: Integer(at)} for at in span(limit, values))
            return self._sum([self.factored(body, inner) for inner in each])
        if expr.is_Add:
            return self._sum([self.factored(term, values) for term in expr.args])
        if expr.is_Mul:
            return _product([(self.factored(factor, values), 1) for factor in expr.args])
        if _is_whole_power(expr):
            return _product([(self.factored(expr.base, values), int(expr.exp))])
        # A parameter keeps its sums and maxima, which a kernel computes as loops.
        is_parameter = not isinstance(expr, Indexed) and not expr.has(tau)
        value = substituted(expr, values) if is_parameter else written_out(expr, values)
        is_rational = value.is_Rational or value.is_Add or value.is_Mul or _is_whole_power(value)
        return self.factored(value, values) if is_rational else self._variable(value)

    def _variable(self, expr: Expr) -> _Factored:
        if isinstance(expr, Indexed) and expr.base == tau:
            return self._cell(*map(int, expr.indices))
        if expr.has(tau):
            raise _NotLinear
        number = self.parameters.setdefault(expr, self.cells + len(self.parameters))
        return _Factored(Fraction(1), Counter([variable(number)]))

    def _cell(self, result: int, stage: int) -> _Factored:
        column = range(stage, self.cells, self.stages)
        terms = {(column[result - 1],): 1} if result else {(): 1} | {(cell,): -1 for cell in column}
        number, powers = split(terms)
        return _Factored(Fraction(number), powers)

    def _sum(self, terms: Sequence[_Factored]) -> _Factored:
        """What the terms share, and their denominators, are taken out. The rest is multiplied out."""
        terms = [term for term in terms if term.number]
        divisors = {factor for term in terms for factor, power in term.powers.items() if power < 0}
        candidates = divisors.union(*(term.powers for term in terms[:1]))
        common = Counter({factor: min(term.powers[factor] for term in terms) for factor in candidates})
        denominator = lcm(*(term.number.denominator for term in terms))
        total: dict[Monomial, int] = defaultdict(int)
        for term in terms:
            rest = term.powers - common
            size = prod(len(factor) ** min(power, 64) for factor, power in rest.items())
            if size > _MOST_TERMS or sum(map(self.degree, rest.elements())) > _HIGHEST_DEGREE:
                raise _NotLinear
            scale = int(term.number * denominator)
            for monomial, number in multiplied_out(rest.elements()).items():
                total[monomial] += scale * number
        content, powers = split(total)
        return _product(
            [(_Factored(Fraction(content, denominator), powers), 1), (_Factored(Fraction(1), common), 1)]
        )


def _is_whole_power(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Integer)


def _product(factors: Sequence[tuple[_Factored, int]]) -> _Factored:
    number, powers = Fraction(1), Counter[Polynomial]()
    for factor, exponent in factors:
        if factor.number == 0 and exponent < 0:
            raise _NotLinear
        if factor.number != 1:
            number *= factor.number**exponent
        for polynomial, power in factor.powers.items():
            powers[polynomial] += power * exponent
    return _Factored(number, Counter({each: power for each, power in powers.items() if power and number}))


def _cancelled(value: _Factored) -> _Factored:
    """Divide out each factor that goes exactly into one on the other side of the fraction."""
    for (large, power), (small, other) in permutations(value.powers.items(), 2):
        if power * other < 0 and 1 < len(small) <= len(large) and (quotient := exact_quotient(large, small)):
            number, parts = split(quotient)
            parts.update({small: 1, large: -1})
            return _cancelled(_product([(value, 1), (_Factored(Fraction(number), parts), power)]))
    return value
