"""Turning formulas into one straight-line function in which nothing is computed twice.

Sums stay loops, so the function and the time to build it are the same for every k.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from graphlib import TopologicalSorter
from types import FunctionType
from typing import Any

from sympy import (
    Basic,
    Expr,
    Function,
    Indexed,
    Lambda,
    Max,
    Min,
    Mul,
    S,
    Sum,
    Symbol,
    Tuple,
    lambdify,
    numbered_symbols,
    symbols,
)
from sympy.core.function import AppliedUndef
from sympy.simplify.cse_main import tree_cse

from nbsym.algebra.sums import peel
from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError
from nbsym.kernels.arithmetic import FLOATS
from nbsym.notation.code import PythonPrinter, identifier

_divide = Function("divide")
_EXTREMES = {Max: Function("largest"), Min: Function("smallest")}
_LONGEST_CHAIN = 64  # Python's compiler recurses once for each + in a chain
_RELATIONS = {
    "==": "equals({0}, {1})",
    "!=": "(1 - equals({0}, {1}))",
    "<": "less({0}, {1})",
    ">": "less({1}, {0})",
    "<=": "(less({0}, {1}) + equals({0}, {1}))",
    ">=": "(less({1}, {0}) + equals({0}, {1}))",
}


class _KernelPrinter(PythonPrinter):
    reducers: Mapping[type, str] = {Sum: "total", MaxOver: "largest"}

    def _print_AppliedUndef(self, expr: Expr) -> str:
        return f"{expr.func.__name__}({self.stringify(expr.args, ', ')})"

    def _print_Lambda(self, expr: Lambda) -> str:
        return f"cache(lambda {self.stringify(expr.variables, ', ')}: {self._print(expr.expr)})"

    def _print_Rational(self, expr: Expr) -> str:
        return f"divide({expr.p}, {expr.q})"

    _print_Half = _print_Rational

    def _print_Max(self, expr: Expr) -> str:
        return f"largest([{self.stringify(expr.args, ', ')}])"

    def _print_Min(self, expr: Expr) -> str:
        return f"smallest([{self.stringify(expr.args, ', ')}])"

    def _module_format(self, fqn: str, register: bool = True) -> str:
        name = fqn.removeprefix("math.")
        return name if name in FLOATS.namespace else super()._module_format(fqn, register)

    # A condition is a number, 1 where it holds, since `if` cannot take a batch.

    def _print_KroneckerDelta(self, expr: Expr) -> str:
        return f"equals({self.stringify(expr.args, ', ')})"

    def _print_Relational(self, expr: Basic) -> str:
        return _RELATIONS[expr.rel_op].format(*map(self._print, expr.args))

    _print_And, _print_Or = _print_Min, _print_Max

    def _print_Not(self, expr: Basic) -> str:
        return f"(1 - {self._print(expr.args[0])})"

    def _print_Piecewise(self, expr: Expr) -> str:
        text = "divide(0, 0)"
        for value, condition in reversed(expr.args):
            shown = self._print(value)
            text = shown if condition is S.true else f"where({self._print(condition)}, {shown}, {text})"
        return text

    def _print_sign(self, expr: Expr) -> str:
        return "(less(0, {0}) - less({0}, 0))".format(self._print(expr.args[0]))

    def _print_Add(self, expr: Expr, order: str | None = None) -> str:
        if len(expr.args) > _LONGEST_CHAIN:
            return f"total([{self.stringify(expr.args, ', ')}])"
        text = super()._print_Add(expr, order)
        if text.startswith("-"):  # a - b is one pass over the data, -b + a is two
            terms = sorted(expr.args, key=lambda term: term.could_extract_minus_sign())
            return super()._print_Add(expr.func(*terms, evaluate=False), "none")
        return text


class _Lowering:
    """Moves each loop to where it runs least often, and writes quotients and extremes as calls."""

    def __init__(self) -> None:
        self.loops: dict[Expr, Symbol] = {}

    def __call__(self, expr: Basic, enclosing: frozenset[Symbol] = frozenset()) -> Basic:
        if isinstance(expr, Sum | MaxOver):
            return self._loop(expr, enclosing)
        if isinstance(expr, Indexed) or not expr.args:
            return expr
        factors = Mul.make_args(expr)
        below = [factor for factor in factors if factor.is_Pow and factor.exp.is_negative]
        if below:  # a true quotient is exact where a product with a reciprocal is not
            sign = -1 if expr.could_extract_minus_sign() else 1
            above = Mul(sign, *(factor for factor in factors if factor not in below))
            return sign * _divide(self(above, enclosing), self(1 / Mul(*below), enclosing))
        parts = [self(part, enclosing) for part in expr.args]
        if type(expr) in _EXTREMES:  # SymPy would compare each pair of arguments whenever one changed
            return _EXTREMES[type(expr)](Tuple(*parts))
        return expr if parts == list(expr.args) else expr.func(*parts)

    def _loop(self, expr: Expr, enclosing: frozenset[Symbol]) -> Expr:
        body, limit = peel(expr)
        needed = enclosing & expr.free_symbols
        loop = expr.func(self(body, needed | {limit[0]}), limit)
        if needed and needed == enclosing:
            return loop
        indices = tuple(sorted(needed, key=str))
        stored = Lambda(indices, loop) if indices else loop
        name = self.loops.setdefault(stored, Symbol(f"loop__{len(self.loops)}"))
        return Function(name.name)(*indices) if indices else name


def _in_place(value: Expr, slot: int) -> Expr:
    """Where it can, the last operation writes straight into the output array, which saves a copy."""
    out = Symbol(f"out__{slot}")
    if isinstance(value, _divide) and len(value.args) == 2:
        return _divide(*value.args, out)
    if not (value.is_Add and len(value.args) == 2):
        return value
    first, second = sorted(value.args, key=lambda term: term.could_extract_minus_sign())
    if second.could_extract_minus_sign():
        return Function("subtract")(first, -second, out)
    return Function("add")(first, second, out)


def _assignments(
    outputs: Sequence[Expr], definitions: Mapping[Symbol, Expr]
) -> tuple[list[tuple[Symbol, Expr]], list[Expr]]:
    """Assignments in an order that runs, and the outputs in terms of them."""
    lower = _Lowering()
    lowered = [lower(expr) for expr in (*definitions.values(), *outputs)]
    shared, reduced = tree_cse(lowered, numbered_symbols("shared__"), order="none")
    negations = {name: value for name, value in shared if (-value).is_Symbol}  # free within a subtraction
    reduced = [expr.xreplace(negations) for expr in reduced]
    values = {name: value.xreplace(negations) for name, value in shared if name not in negations}
    values |= dict(zip(definitions, reduced, strict=False))
    values |= {name: loop for loop, name in lower.loops.items()}

    results = reduced[len(definitions) :]
    for slot, result in enumerate(results):
        if result in values:
            values[result] = _in_place(values[result], slot)
        else:
            results[slot] = _in_place(result, slot)

    def uses(value: Expr) -> list[Symbol]:
        called = {Symbol(call.func.__name__) for call in value.atoms(AppliedUndef)}
        return sorted((value.free_symbols | called) & values.keys(), key=lambda symbol: symbol.name)

    order = TopologicalSorter({name: uses(value) for name, value in values.items()}).static_order()
    return [(name, values[name]) for name in order], results


def _operations(expr: Basic, length: int) -> int:
    if isinstance(expr, Indexed):
        return 1
    if isinstance(expr, Sum | MaxOver):
        return length ** len(expr.limits) * (1 + _operations(expr.function, length))
    if isinstance(expr, Lambda):
        return length ** len(expr.variables) * _operations(expr.expr, length)
    return (max(len(expr.args) - 1, 1) if expr.args else 0) + sum(
        _operations(part, length) for part in expr.args
    )


class Program:
    """A function of `arguments` and an array for each output. Its arithmetic is supplied later."""

    def __init__(
        self, arguments: Sequence[str], outputs: Sequence[Expr], definitions: Mapping[Symbol, Expr]
    ) -> None:
        self.arguments = list(arguments)
        self.steps, self.outputs = _assignments(outputs, definitions)
        for expr in self._expressions:
            if expr.has(S.ImaginaryUnit):
                raise InputError("A formula takes the root or the logarithm of a negative number.")
            for call in expr.atoms(AppliedUndef):
                name = call.func.__name__
                if name not in FLOATS.namespace and not name.startswith("loop__"):
                    raise InputError(f"{call.func} is not a function that a kernel can compute.")
        _ = self.in_floats  # a formula that cannot be printed is refused now

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "in_floats"}

    @property
    def _expressions(self) -> list[Expr]:
        return [*self.outputs, *(value for _, value in self.steps)]

    @cached_property
    def in_floats(self) -> Callable[..., list[Any]]:
        names = (Symbol(identifier(name)) for name in self.arguments)
        return lambdify(
            [*names, *symbols(f"out__:{len(self.outputs)}")],
            self.outputs,
            modules=[dict(FLOATS.namespace)],
            printer=_KernelPrinter(),
            cse=lambda _: (self.steps, self.outputs),
            use_imps=False,
            docstring_limit=0,
        )

    def bound_to(self, namespace: Mapping[str, Any]) -> Callable[..., list[Any]]:
        """The same code, with its functions taken from another arithmetic."""
        return FunctionType(self.in_floats.__code__, {**self.in_floats.__globals__, **namespace})

    def operations(self, length: int) -> int:
        """About how many operations one table takes, when each loop has this length."""
        return sum(_operations(expr, length) for expr in self._expressions)
