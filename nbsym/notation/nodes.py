"""Building unevaluated SymPy trees, so that every index and denominator survives and terms keep their order."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from sympy import (
    Abs,
    Add,
    And,
    Basic,
    Eq,
    Equivalent,
    Expr,
    Implies,
    Indexed,
    IndexedBase,
    KroneckerDelta,
    Max,
    Min,
    Mul,
    Not,
    Or,
    Pow,
    Rational,
    S,
    Sum,
    Symbol,
    Tuple,
    exp,
    log,
)
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from nbsym.algebra.model import K_STAGE, Model, indices_of
from nbsym.algebra.symbols import MaxOver
from nbsym.algebra.unevaluated import node as unevaluated
from nbsym.errors import InputError
from nbsym.notation.limits import MAX_DIGITS, check_growth

RANKS = {name: rank for name, rank in K_STAGE.ranks.items() if rank}
SCALARS = set(K_STAGE.ranks) - set(RANKS) - {"O"}
_ENTRY_AS_NAME = re.compile(r"([^\W\d_]+)_(?:([0-9]{1,3})|([0-9])_([0-9]))")


def is_claim(node: Basic) -> bool:
    return isinstance(node, Relational | BooleanFunction | BooleanAtom)


def _values(nodes: Sequence[Basic]) -> Sequence[Expr]:
    for node in nodes:
        if is_claim(node):
            raise InputError(f"{node} is true or false, but stands where a value is needed.")
        if not isinstance(node, Expr):
            raise InputError(f"{node} stands where a single value is needed.")
    return nodes


def number(digits: str) -> Expr:
    """The exact value of a decimal such as 0.05 or 1e-12."""
    mantissa, _, scale = digits.lower().partition("e")
    if len(digits) > MAX_DIGITS or abs(int(scale or 0)) > MAX_DIGITS:
        raise InputError(f"A number has more than {MAX_DIGITS:,} digits. Use a symbol in its place.")
    whole, _, decimals = mantissa.partition(".")
    return int(whole + decimals) * Rational(10) ** (int(scale or 0) - len(decimals))


def example(name: str, model: Model) -> str:
    """An entry of one of the model's arrays, for a message."""
    array = model.array(name)
    firsts = [first for first, _ in array.axes] if array else [0] * model.ranks[name]
    return f"{name}[{', '.join(str(first + min(axis, 1)) for axis, first in enumerate(firsts))}]"


def symbol(name: str, model: Model = K_STAGE) -> Expr:
    """A symbol; but tau_01 is an entry, and a built-in abbreviation gives way to the name that it stands for."""
    if model.ranks.get(name):
        raise InputError(f"{name} needs an index for each of its axes, as in {example(name, model)}.")
    if (spelt := _ENTRY_AS_NAME.fullmatch(name)) and (array := model.array(spelt[1])):
        digits = "".join(filter(None, spelt.groups()[1:]))
        indices = [spelt[2]] if len(array.axes) == 1 and spelt[2] else list(digits)
        if len(indices) == len(array.axes) and array.values != "real":
            return entry(array.name, *map(number, indices), model=model)
    _, meaning = model.built_in.get(name, (None, None))
    return meaning if len(name) == 1 and isinstance(meaning, Symbol) else Symbol(name)


@lru_cache(maxsize=1 << 14)
def entry(name: str, *indices: Expr, model: Model = K_STAGE) -> Indexed:
    rank = model.ranks.get(name, len(indices))
    if not rank and symbol(name, model).name == name:
        raise InputError(f"{name} is a single value and takes no index.")
    if rank and rank != len(indices):
        raise InputError(
            f"{name} takes {rank} {'index' if rank == 1 else 'indices'}, "
            f"as in {example(name, model)}; got {len(indices)}."
        )
    return Indexed(IndexedBase(name), *map(position, indices))


def position(node: Basic) -> Expr:
    """An index or a limit, evaluated."""
    (value,) = _values([node])
    if value.is_Integer or value.is_Symbol:
        return value
    check_growth(value)
    if isinstance(value, Add | Mul | Max | Min):
        return value.func(*map(position, value.args))
    if value.is_Pow and value.exp.is_Integer and value.exp >= 0:
        return position(value.base) ** value.exp
    raise InputError(
        f"An index or limit is made of whole numbers, sizes and other indices, but {node} is not."
    )


def add(terms: Sequence[Basic]) -> Expr:
    return Add(*_values(terms), evaluate=False)


def multiply(factors: Sequence[Basic]) -> Expr:
    if len(factors) > 1 and factors[0] is S.One:
        factors = factors[1:]
    return Mul(*_values(factors), evaluate=False)


def negate(node: Basic) -> Expr:
    (value,) = _values([node])
    if value.is_Rational:
        return -value
    return Mul(S.NegativeOne, *Mul.make_args(value), evaluate=False)


def power(base: Basic, exponent: Basic) -> Expr:
    _values([base, exponent])
    if not exponent.free_symbols:
        check_growth(exponent)
        exponent = evaluated(exponent)
    if base is S.Zero and exponent.is_negative:
        raise InputError("The formula divides by zero.")
    return Pow(base, exponent, evaluate=False)


def reciprocal(node: Basic) -> Expr:
    return power(node, S.NegativeOne)


def subtract(left: Basic, right: Basic) -> Expr:
    return add([left, negate(right)])


def divide(above: Basic, below: Basic) -> Expr:
    return multiply([above, reciprocal(below)])


def reduction(kind: type[Sum | MaxOver], body: Basic, limits: Sequence[Basic]) -> Expr:
    """A sum or maximum over `limits`, innermost first."""
    checked = []
    for limit in limits:
        if not (isinstance(limit, Tuple) and len(limit) == 3 and isinstance(limit[0], Symbol)):
            raise InputError(f"A range is written (index, first, last), as in (i, 1, k-1); got {limit}.")
        index, low, high = limit[0], position(limit[1]), position(limit[2])
        if low.has(index) or high.has(index):
            raise InputError(f"The range of {index} mentions {index} itself. Give each index its own letter.")
        checked.append(Tuple(index, low, high))
    if not checked:
        raise InputError(f"{kind.__name__} needs a range, as in {kind.__name__}(rho[i], (i, 1, k-1)).")
    (body,) = _values([body])
    return unevaluated(kind, *(body.args if type(body) is kind else [body]), *checked)


def product(factor: Basic, limits: Sequence[Basic]) -> Expr:
    """A product of positive factors over `limits`, as the exponential of a sum."""
    return unevaluated(exp, reduction(Sum, unevaluated(log, *_values([factor])), limits))


def equation(left: Basic, right: Basic) -> Basic:
    return unevaluated(Eq, *_values([left, right]))


def compare(sides: Sequence[Basic], operators: Sequence[str]) -> Basic:
    """A relation, or for a chain the conjunction of its links."""
    links = [
        Relational.ValidRelationOperator[operator](left, right, evaluate=False)
        for operator, (left, right) in zip(operators, pairwise(_values(sides)), strict=True)
    ]
    return links[0] if len(links) == 1 else connect(And, links)


def connect(kind: type[BooleanFunction], claims: Sequence[Basic]) -> Basic:
    for claim in claims:
        if not is_claim(claim):
            raise InputError(f"{kind.__name__} joins claims such as r > 1, but {claim} is a value.")
    return unevaluated(kind, *claims)


def _function(kind: type[Basic]) -> Callable[..., Expr]:
    return lambda *arguments: unevaluated(kind, *_values(arguments))


def _relation(operator: str) -> Callable[..., Basic]:
    return lambda *sides: compare(sides, [operator])


def _connective(kind: type[BooleanFunction]) -> Callable[..., Basic]:
    return lambda *claims: connect(kind, claims)


_RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}

# For each function: the fewest arguments, the most (None for any number), and what builds it.
FUNCTIONS: dict[str, tuple[int, int | None, Callable[..., Basic]]] = {
    "Sum": (1, None, lambda body, *limits: reduction(Sum, body, limits)),
    "Product": (1, None, lambda factor, *limits: product(factor, limits)),
    "MaxOver": (1, None, lambda body, *limits: reduction(MaxOver, body, limits)),
    "Max": (2, None, _function(Max)),
    "Min": (2, None, _function(Min)),
    "Abs": (1, 1, _function(Abs)),
    "exp": (1, 1, _function(exp)),
    "log": (1, 1, _function(log)),
    "sqrt": (1, 1, lambda value: power(value, S.Half)),
    "Rational": (2, 2, divide),
    "KroneckerDelta": (2, 2, lambda *at: unevaluated(KroneckerDelta, *map(position, at))),
    "And": (2, None, _connective(And)),
    "Or": (2, None, _connective(Or)),
    "Not": (1, 1, _connective(Not)),
    "Equivalent": (2, None, _connective(Equivalent)),
    "Implies": (2, 2, _connective(Implies)),
    **{name: (2, 2, _relation(operator)) for name, operator in _RELATIONS.items()},
}


def call(name: str, arguments: Sequence[Basic]) -> Basic:
    fewest, most, build = FUNCTIONS[name]
    if len(arguments) < fewest or (most is not None and len(arguments) > most):
        wanted = fewest if most else f"at least {fewest}"
        raise InputError(f"{name} takes {wanted} argument{'s' * (fewest > 1)}; got {len(arguments)}.")
    return build(*arguments)


def evaluated(expr: Basic) -> Basic:
    """The ordinary SymPy form of a tree. A claim stays a claim: only its sides are evaluated."""
    if not expr.args or isinstance(expr, Indexed):
        return expr
    if isinstance(expr, BooleanFunction):
        return connect(expr.func, [evaluated(claim) for claim in expr.args])
    kind, parts = (Mul, _factors(expr)) if _is_product(expr) else (expr.func, expr.args)
    arguments = [evaluated(part) for part in parts]
    # Max and Min are slow to order their arguments, and Abs takes symbols for complex numbers.
    left_alone = isinstance(expr, Max | Min | Abs) and not all(argument.is_number for argument in arguments)
    if isinstance(expr, Relational) or left_alone:
        return expr.func(*arguments, evaluate=False)
    try:
        value = kind(*arguments)
    except ValueError:
        raise InputError(f"{expr} has no real value.") from None
    if value is S.ComplexInfinity or value is S.NaN:
        raise InputError(f"The formula divides by zero, or is undefined, at {expr}.")
    return value


def _is_product(expr: Basic) -> bool:
    return bool(expr.is_Mul or (expr.is_Pow and expr.exp is S.NegativeOne and expr.base.is_Mul))


def _factors(expr: Expr) -> list[Expr]:
    """All the factors at once: two at a time, SymPy would multiply out the 2*(1 - x) of y/(2*(1 - x))."""
    if not _is_product(expr):
        return [expr]
    if expr.is_Mul:
        return [factor for part in expr.args for factor in _factors(part)]
    return [Pow(factor, -1, evaluate=False) for factor in _factors(expr.base)]


def replaced(expr: Basic, replacement: Callable[[Basic], Basic | None]) -> Basic:
    """`expr` with each symbol or entry for which `replacement` gives a value replaced, still unevaluated."""
    if isinstance(expr, Symbol | Indexed):
        value = replacement(expr)
        return expr if value is None else value
    return with_parts(expr, [replaced(part, replacement) for part in expr.args])


def with_parts(expr: Basic, parts: Sequence[Basic]) -> Basic:
    """Like `rebuilt`, but `expr` itself if nothing has changed."""
    return (
        expr if all(new is old for new, old in zip(parts, expr.args, strict=True)) else rebuilt(expr, parts)
    )


def rebuilt(expr: Basic, parts: Sequence[Basic]) -> Basic:
    """An unevaluated node of the same kind as `expr`, with other arguments."""
    if isinstance(expr, Sum | MaxOver):
        return reduction(expr.func, parts[0], parts[1:])
    if isinstance(expr, Relational):
        return compare(parts, [expr.rel_op])
    if isinstance(expr, BooleanFunction):
        return connect(expr.func, parts)
    if type(expr).__name__ in FUNCTIONS and not isinstance(expr, AppliedUndef):
        return call(type(expr).__name__, parts)
    return unevaluated(expr.func, *parts)


@lru_cache(maxsize=1 << 14)
def unbound(expr: Basic) -> frozenset[Basic]:
    """The symbols and entries in `expr`, and the symbols in their indices that no sum binds."""
    if isinstance(expr, Symbol | Indexed):
        return frozenset({expr}).union(*map(unbound, indices_of(expr)))
    if isinstance(expr, Sum | MaxOver):
        found = unbound(expr.function)
        for index, low, high in expr.limits:
            found = (found - {index}) | unbound(low) | unbound(high)
        return found
    return frozenset().union(*map(unbound, expr.args))
