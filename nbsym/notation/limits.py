"""How large a formula may be. Each check is quick, and runs before the work that it guards."""

from collections.abc import Callable, Iterable
from math import log10
from typing import Any

from sympy import Basic, Indexed, Sum, Tuple, exp

from nbsym.algebra.symbols import MAX_STAGES, k
from nbsym.errors import InputError

MAX_LENGTH = 100_000
MAX_NESTING = 60
MAX_NODES, MAX_DEPTH = 20_000, 150  # once its definitions are written out
MAX_EXPONENT = 1000
MAX_DIGITS = 2000


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}. Write it with sums."
        )


def check_nesting(root: Any, children: Callable[[Any], Iterable[Any]]) -> None:
    level = [root]
    for _ in range(MAX_NESTING + 1):
        level = list({id(child): child for node in level for child in children(node)}.values())
        if not level:
            return
    raise InputError(f"The formula is nested more than {MAX_NESTING} levels deep. Name some of its parts.")


def check_growth(expr: Basic) -> None:
    """Refuse powers, and numbers made from them, that are too large to work with exactly."""
    _growth(expr)


def _growth(expr: Basic) -> tuple[float, float]:
    """Upper bounds on the product of nested exponents, and on the digits of any number in the result."""
    if expr.is_Rational:
        exponent, digits = 1.0, log10(max(abs(expr.p), expr.q))
    elif not expr.args or isinstance(expr, Indexed | Tuple):
        return 1.0, log10(MAX_STAGES) if expr == k else 0.0
    elif expr.is_Pow or isinstance(expr, exp):
        _growth(expr.exp)
        times = max(_magnitude(expr.exp), 1.0)
        exponent, digits = (times * bound for bound in _growth(expr.base))
    else:
        exponents, sizes = zip(*map(_growth, expr.args), strict=True)
        raised = sum(each for each in exponents if each > 1) if expr.is_Mul else 0
        exponent, digits = max(raised, *exponents), sum(sizes)
    if exponent > MAX_EXPONENT:
        raise InputError(f"The exponents of one term come to more than {MAX_EXPONENT:,}. Use smaller powers.")
    if digits > MAX_DIGITS:
        raise InputError(f"The formula's numbers come to more than {MAX_DIGITS:,} digits. Use symbols.")
    return exponent, digits


def _magnitude(exponent: Basic) -> float:
    """How large an exponent can be, with k at its largest and any other symbol the size of a witness."""
    if exponent.is_Rational:
        return float(min(abs(exponent), MAX_EXPONENT + 1))
    if not exponent.args or (isinstance(exponent, Indexed | Sum) and exponent.has(Indexed)):
        return MAX_STAGES if exponent == k else 4.0
    if exponent.is_Pow and exponent.exp == -1 and (exponent.base.is_Atom or exponent.base.free_symbols):
        return 1.0
    parts = [_magnitude(part) for part in exponent.args]
    if exponent.is_Pow:
        return float(min(max(parts[0], 2.0) ** min(parts[1], 20.0), MAX_EXPONENT + 1))
    if exponent.is_Add:
        return sum(parts)
    product = 1.0
    for part in parts:
        product = min(product * max(part, 1.0), MAX_EXPONENT + 1)
    return product
