"""The order in which a person writes terms and factors. Both printers follow it."""

from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from sympy import Add, Basic, Expr, Indexed, Integer, Max, Min, Mul, Pow, Sum, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.symbols import MaxOver, harm, r

_NAMES = {name: at for at, name in enumerate(dict.fromkeys(["tn", "tp", "fp", "fn", *CATALOGUE]))}
_ARRAYS = {"q": 0, "rho": 1, "W": 1, "tau": 2, "u": 3}


class SignedFraction(NamedTuple):
    """One term of a sum, as it is printed."""

    negative: bool
    above: list[Expr]  # the factors of the numerator; none if it is 1
    below: list[Expr]


def terms_of(expr: Expr, as_typed: bool) -> list[SignedFraction]:
    parts = Add.make_args(expr)
    if _keeps_order(parts, as_typed):
        return [_as_fraction(part, as_typed) for part in parts]
    terms = (_as_fraction(part, as_typed) for part in sorted(parts, key=_stage_order))
    return sorted(terms, key=lambda term: term.negative)


def arguments_of(expr: Basic, as_typed: bool) -> list[Basic]:
    return (
        sorted(expr.args, key=_stage_order)
        if isinstance(expr, Max | Min) and not as_typed
        else list(expr.args)
    )


def _keeps_order(parts: tuple[Expr, ...], as_typed: bool) -> bool:
    """Only what SymPy has sorted is sorted anew. Any other sum or product keeps its typed order."""
    rest = parts[1:] if parts[0].is_Number else parts
    return as_typed or any(first.compare(second) >= 0 for first, second in pairwise(rest))


@lru_cache(maxsize=1 << 14)
def _as_fraction(expr: Expr, as_typed: bool) -> SignedFraction:
    factors = Mul.make_args(expr)
    negative, above, below = False, [], []
    for factor in factors if _keeps_order(factors, as_typed) else sorted(factors, key=_factor_order):
        if factor.is_Rational:
            negative ^= factor.p < 0
            above += [Integer(abs(factor.p))] * (abs(factor.p) != 1)
            below += [Integer(factor.q)] * (factor.q != 1)
        elif factor.is_Mul:
            inner = _as_fraction(factor, as_typed)
            negative, above, below = negative ^ inner.negative, above + inner.above, below + inner.below
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0:
            divisor = factor.base if factor.exp == -1 else Pow(factor.base, -factor.exp, evaluate=False)
            inner = _as_fraction(divisor, as_typed)
            below += [divisor] if inner.negative or inner.below or not inner.above else inner.above
        else:
            above.append(factor)
    return SignedFraction(negative, above, below)


@lru_cache(maxsize=1 << 14)
def _factor_order(factor: Expr) -> tuple[Any, ...]:
    """Numbers, r, other symbols, entries, named quantities, brackets, and last whatever has a range."""
    base = factor.base if factor.is_Pow else factor
    if base.is_number:
        return (0,)
    if isinstance(base, Symbol):
        if base.name.partition("_")[0] == r.name:
            return (1, base.name)
        return (4, _NAMES[base.name]) if base.name in _NAMES else (2, base.name)
    if isinstance(base, Indexed):
        # Among an author's arrays, matrices come first and then i before j.
        letters = [] if base.base.name in _ARRAYS else [str(at) for at in base.indices if not at.is_Integer]
        return (3, _ARRAYS.get(base.base.name, -1), -len(letters), letters, _stage_order(base))
    if isinstance(base, Sum | MaxOver):
        return (6 if isinstance(base, Sum) else 7, _stage_order(base))
    return (5, base.has(Sum), len(base.args), _stage_order(base))


@lru_cache(maxsize=1 << 16)
def _stage_order(expr: Basic) -> tuple[Any, ...]:
    """Earlier stages first, then earlier results; then named quantities, other symbols, harm and numbers."""
    if isinstance(expr, Indexed):
        places = [int(at) if at.is_Integer else 1 << 30 for at in reversed(expr.indices)]
        return (1 if expr.base.name == "q" else 0, places, str(expr.base.name))
    if isinstance(expr, Symbol):
        if expr.name in _NAMES:
            return (2, [_NAMES[expr.name]], "")
        return (5 if expr == harm else 4 if expr == r else 3, [], expr.name)
    if not expr.args:
        return (6, [], "")
    keys = sorted(map(_stage_order, expr.args[:1] if isinstance(expr, Sum | MaxOver) else expr.args))
    # The leading entry decides, and the next ones break ties: rho[1]*tau[0, 1] comes before rho[1]*tau[1, 1].
    kind, places, name = keys[0]
    return (
        kind,
        [place for key in keys[:3] if key[0] == kind for place in [*key[1], -1]][:12] or places,
        name,
    )


def is_arithmetic(expr: Basic) -> bool:
    """Whether `expr` is written with a sign, a product or a fraction at its top."""
    if isinstance(expr, Pow):
        return bool(expr.exp.is_Rational and expr.exp.p < 0)
    if getattr(expr, "is_Rational", False):
        return bool(expr.p < 0 or expr.q != 1)
    return isinstance(expr, Add | Mul)
