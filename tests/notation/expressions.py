"""Random formulas for the printers and parsers, and an evaluator that shares no code with them."""

import random
from fractions import Fraction
from math import prod

import sympy
from hypothesis import strategies as st

from nbsym.algebra.symbols import MaxOver, W, k, q, r, rho, tau, u

SYMBOLS = sympy.symbols(
    "r harm tp fn gplr eu_rule_in prior_odds r_upper youden x E S pi alpha B_1 cost C_FP p_hat my_long_name J r_U"
)
INDICES = sympy.symbols("i j b")
OWN = sympy.IndexedBase("n"), sympy.IndexedBase("c")


def random_formula(rng, depth=4, bound=()):
    def position():
        index = rng.choice([*bound, *bound, 0, 1, 2, 11, k - 1])
        return index + 1 if rng.random() < 0.1 and index != k - 1 else index

    def part():
        return random_formula(rng, depth - 1, bound)

    kind = rng.randrange(11) if depth else rng.randrange(4)
    if kind == 0:
        return rng.choice([*SYMBOLS, r, k])
    if kind == 1:
        return rng.choice([rho, W, q, OWN[0]])[position()]
    if kind == 2:
        return rng.choice([tau, u, OWN[1]])[position(), position()]
    if kind == 3:
        return sympy.Rational(rng.choice([-3, -1, 1, 2, 12]), rng.choice([1, 1, 2, 7]))
    if kind in (4, 5):
        return sympy.Add(*(rng.choice([1, -1]) * part() for _ in range(rng.randint(2, 4))))
    if kind == 6:
        return sympy.Mul(*(part() for _ in range(rng.randint(2, 3))))
    if kind == 7:
        return part() / (part() or 1)
    if kind == 8:
        return (part() or 2) ** rng.choice([2, -1, -2, k])
    if kind == 9:
        return (
            rng.choice([sympy.Max, sympy.Min])(part(), part(), evaluate=False)
            if rng.random() < 0.7
            else sympy.Abs(part(), evaluate=False)
        )
    index = rng.choice(INDICES)
    body = random_formula(rng, depth - 1, (*bound, index))
    return rng.choice([sympy.Sum, sympy.Sum, MaxOver])(body, (index, rng.choice([0, 1]), k - 1))


formulas = st.integers(0, 10**9).map(lambda seed: random_formula(random.Random(seed)))


def value_of(expr, indices=None):
    """The exact value at k = 3, with every symbol and entry given a number that depends on its name alone."""
    known = {k: 3, **(indices or {})}
    if expr in known:
        return Fraction(known[expr])
    if expr.is_Rational:
        return Fraction(expr.p, expr.q)
    if isinstance(expr, sympy.Symbol | sympy.Indexed):
        name = expr.name if not expr.args else f"{expr.base}{[value_of(at, known) for at in expr.indices]}"
        return Fraction(random.Random(name).randint(1, 9999), 1009)
    if isinstance(expr, sympy.Sum | MaxOver):
        *inner, (index, low, high) = expr.limits
        body = sympy.Expr.__new__(expr.func, expr.function, *inner) if inner else expr.function
        span = range(int(value_of(low, known)), int(value_of(high, known)) + 1)
        return (sum if isinstance(expr, sympy.Sum) else max)(
            value_of(body, {**known, index: at}) for at in span
        )
    parts = [value_of(part, known) for part in expr.args]
    operations = {sympy.Add: sum, sympy.Mul: prod, sympy.Max: max, sympy.Min: min}
    if expr.func in operations:
        return operations[expr.func](parts)
    return parts[0] ** parts[1] if expr.is_Pow else abs(parts[0])
