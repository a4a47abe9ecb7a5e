"""The algebra that suggests an answer. None of it is trusted."""

from sympy import Dummy, Expr, Indexed, Poly, Sum, Symbol, sqrt, together

from nbsym.algebra.factoring import factor, factor_list, with_common_factor
from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError
from nbsym.notation.text import to_text

_MOST_VARIABLES = 30  # in a polynomial that SymPy is asked to factor


class Unsolved(InputError):
    """No answer was both found and proved."""


def factors_of(formula: Expr, unknown: Expr) -> dict[Expr, int]:
    """The factors with their powers, which are negative in the denominator."""
    stand_ins = _StandIns(formula, unknown)
    factors: dict[Expr, int] = {}
    for side, polynomial in zip((1, -1), together(stand_ins.formula).as_numer_denom(), strict=True):
        number, listed = factor_list(polynomial)
        for part, power in [(number, 1), *listed]:
            named = stand_ins.restored(part)
            factors[named] = factors.get(named, 0) + side * power
    return {part: power for part, power in factors.items() if power and part != 1}


def coefficients_of(polynomial: Expr, unknown: Expr) -> list[Expr]:
    """From the highest power down."""
    stand_ins = _StandIns(polynomial, unknown)
    coefficients = Poly(stand_ins.formula, stand_ins.symbols[unknown]).all_coeffs()
    if len(coefficients) > 3:
        raise Unsolved(f"It has degree {len(coefficients) - 1} in {to_text(unknown)}; the most is 2.")
    return [stand_ins.restored(factor(each)) for each in coefficients]


class _StandIns:
    """A formula as a rational function of plain symbols. In a long one, all that is given is kept whole."""

    def __init__(self, formula: Expr, unknown: Expr) -> None:
        self._unknown, self._is_long = unknown, len(formula.atoms(Symbol, Indexed)) > _MOST_VARIABLES
        self.symbols: dict[Expr, Dummy] = {}
        self.formula = self._plain(formula)

    def restored(self, expr: Expr) -> Expr:
        return expr.xreplace({symbol: part for part, symbol in self.symbols.items()})

    def _plain(self, expr: Expr) -> Expr:
        varies = expr.has(self._unknown)
        if self._is_long and varies and (expr.is_Add or expr.is_Mul):
            given, varying = expr.as_independent(self._unknown, as_Add=expr.is_Add)
            return expr.func(*map(self._plain, (given, *expr.func.make_args(varying))))
        is_rational = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
        if is_rational and (varies or not self._is_long):
            return expr.func(*map(self._plain, expr.args))
        if varies and expr != self._unknown:
            raise Unsolved(
                f"{to_text(self._unknown)} stands inside {to_text(expr)}, which has no inverse here."
            )
        return expr if expr.is_Rational else self.symbols.setdefault(expr, Dummy())


def varies_in_a_sum(part: Expr, whole: Expr) -> bool:
    around = (loop for loop in whole.atoms(Sum, MaxOver) if loop.has(part))
    return any(index in part.free_symbols for loop in around for index, *_ in loop.limits)


def quotient(above: Expr, below: Expr) -> Expr:
    """With a denominator that is not mostly negative."""
    if below.could_extract_minus_sign() and not below.as_coeff_Add()[0] > 0:
        above, below = -above, -below
    return with_common_factor(with_common_factor(above) / with_common_factor(below))


def quadratic_roots(a: Expr, b: Expr, c: Expr) -> list[Expr]:
    """Where 2ax + b is negative, then where it is positive."""
    return [(-b + sign * sqrt(factor(b**2 - 4 * a * c))) / (2 * a) for sign in (-1, 1)]
