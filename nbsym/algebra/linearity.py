"""Whether a quantity is linear in tau, or a ratio of two linear forms. Exact searches for cuts need either."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from math import prod

from sympy import QQ, Add, Expr, Indexed, Mul, Rational, S, default_sort_key
from sympy.polys.rings import PolyElement, PolyRing

from nbsym.algebra.forms import resolve
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import rho, tau

_MOST_TERMS = 200_000  # in a product that must be multiplied out

# A rational function is kept as a product of powers of polynomials, because greatest common divisors in
# k^2 variables take hours, while the factors that cancel in a measure are ones that its author wrote twice.
Factors = Counter[PolyElement]


@dataclass(frozen=True)
class LinearForm:
    """`constant` plus the sum of `coefficients[b][d] * tau[b, d]`. Neither part mentions tau."""

    constant: Expr
    coefficients: tuple[tuple[Expr, ...], ...]

    @property
    def is_constant(self) -> bool:
        return all(entry == 0 for row in self.coefficients for entry in row)


class _NotLinear(Exception):
    pass


@lru_cache(maxsize=64)
def linear_ratio(expr: Expr, stages: int, results: int | None = None) -> tuple[LinearForm, LinearForm] | None:
    """The numerator and denominator of `expr` where each column of tau sums to 1, if both are found linear.

    The denominator of a linear quantity is 1. Any other is not negative for the table whose cells are equal.

    >>> from sympy import Symbol
    >>> above, below = linear_ratio(Symbol("ppv"), 2)
    >>> above.coefficients, below.coefficients
    (((0, 0), (0, rho[1])), ((0, 0), (rho[0], rho[1])))
    """
    table = _Table(at_size(resolve(expr), stages, results), stages, results or stages)
    try:
        factors = _cancelled(table.factors(table.expr))
    except _NotLinear:
        return None
    varying = {factor: power for factor, power in factors.items() if table.degree(factor)}
    if any(table.degree(factor) > 1 for factor in varying) or sorted(varying.values()) not in _SHAPES:
        return None
    above, below = (
        next((factor for factor, power in varying.items() if power == side), table.ring.one)
        for side in (1, -1)
    )
    scale = Mul(*(factor.as_expr() ** power for factor, power in factors.items() if factor not in varying))
    sign = S.NegativeOne if table.at_equal_cells(below) < 0 else S.One
    return table.form(above, sign * scale), table.form(below, sign)


_SHAPES: tuple[list[int], ...] = ([], [1], [-1], [-1, 1])


def _is_rational_operation(expr: Expr) -> bool:
    return bool(expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer))


def _leaves(expr: Expr) -> Iterator[Expr]:
    waiting, seen = [expr], set()
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            if _is_rational_operation(part):
                waiting += part.args
            elif not part.is_Rational:
                yield part


class _Table:
    """Polynomials in the rows of tau after the first, and in whatever else `expr` mentions."""

    def __init__(self, expr: Expr, stages: int, results: int) -> None:
        self.expr, self.stages, self.results = expr, stages, results
        self.cells = [tau[at] for at in product(range(1, results), range(stages))]
        others = sorted((leaf for leaf in _leaves(expr) if not leaf.has(tau)), key=default_sort_key)
        self.ring = PolyRing([*self.cells, *others], QQ)
        self.variables = dict(zip(self.ring.symbols, self.ring.gens, strict=True))
        for stage in range(stages):
            rest = sum(self.variables[tau[result, stage]] for result in range(1, results))
            self.variables[tau[0, stage]] = 1 - rest
        self.factors = cache(self._factors)

    def degree(self, polynomial: PolyElement) -> int:
        return max((sum(powers[: len(self.cells)]) for powers in polynomial), default=0)

    def _factors(self, expr: Expr) -> Factors:
        if expr.is_Rational:
            return _split(self.ring(expr))
        if expr in self.variables:
            return _split(self.variables[expr])
        if not _is_rational_operation(expr):
            raise _NotLinear
        if expr.is_Add:
            return self._sum([self.factors(term) for term in expr.args])
        factors: Factors = Counter()
        for base, exponent in [expr.args] if expr.is_Pow else [(part, 1) for part in expr.args]:
            factors.update({factor: power * int(exponent) for factor, power in self.factors(base).items()})
        if factors[self.ring.zero] < 0:
            raise _NotLinear
        return factors

    def _sum(self, terms: Sequence[Factors]) -> Factors:
        everywhere = {factor for term in terms for factor in term if not factor.is_ground}
        common = Counter({factor: min(term[factor] for term in terms) for factor in everywhere})
        total = self.ring.zero
        for term in terms:
            rest = {factor: term[factor] - common[factor] for factor in {*term, *common}}
            rest = {factor: power for factor, power in rest.items() if power}
            size = prod(len(factor) ** min(power, 64) for factor, power in rest.items() if power > 0)
            if size > _MOST_TERMS or sum(self.degree(factor) * power for factor, power in rest.items()) > 3:
                raise _NotLinear
            total += prod((_raised(*pair) for pair in rest.items()), start=self.ring.one)
        common.update(_split(total))
        return common

    def at_equal_cells(self, polynomial: PolyElement) -> Rational:
        def value(symbol: Expr) -> Rational:
            sizes = {tau: self.results, rho: self.stages}
            return Rational(1, sizes.get(symbol.base, 1) if isinstance(symbol, Indexed) else 1)

        values = [value(symbol) for symbol in self.ring.symbols]
        return sum(
            QQ.to_sympy(number) * prod(at**power for at, power in zip(values, powers, strict=True) if power)
            for powers, number in polynomial.items()
        )

    def form(self, polynomial: PolyElement, scale: Expr) -> LinearForm:
        terms: dict[Expr, list[Expr]] = {}
        for powers, number in polynomial.items():
            used = [symbol**power for symbol, power in zip(self.ring.symbols, powers, strict=True) if power]
            cell = used.pop(0) if any(powers[: len(self.cells)]) else S.One
            terms.setdefault(cell, []).append(Mul(QQ.to_sympy(number), *used))

        def coefficient(cell: Expr) -> Expr:
            return scale * Add(*terms.get(cell, ()))

        rows = (tuple(coefficient(tau[b, d]) for d in range(self.stages)) for b in range(self.results))
        return LinearForm(coefficient(S.One), tuple(rows))


def _raised(factor: PolyElement, power: int) -> PolyElement:
    return factor**power if power > 0 else factor.ring(1 / factor.LC) ** -power


def _split(polynomial: PolyElement) -> Factors:
    """A number, single variables, and a monic polynomial, so that equal factors look alike."""
    ring = polynomial.ring
    if polynomial.is_ground:
        return Counter({polynomial: 1})
    shared = tuple(map(min, zip(*polynomial, strict=True)))
    factors = Counter({variable: power for variable, power in zip(ring.gens, shared, strict=True) if power})
    factors.update([ring(polynomial.LC), polynomial.quo_term((shared, polynomial.LC))])
    return factors


def _cancelled(factors: Factors) -> dict[PolyElement, int]:
    """Divide out each factor that goes exactly into one on the other side of the fraction."""
    left = {factor: power for factor, power in factors.items() if power}
    for large, small in product(left, repeat=2):
        if left[large] * left[small] < 0 and 1 < len(small) <= len(large):
            quotient, remainder = large.div(small)
            if not remainder:
                power = left.pop(large)
                reduced = Counter(left)
                reduced.update(
                    {factor: power * n for factor, n in (_split(quotient) + Counter([small])).items()}
                )
                return _cancelled(reduced)
    return left
