"""An arithmetic that records operations instead of doing them.

Running a program in it gives the very operations that NumPy would carry out, in the same order.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from math import inf
from types import GeneratorType
from typing import Any

from nbsym.kernels.arithmetic import FLOATS

LANES = "lanes"  # stands for the last axis of the batch among the things that a value varies with


class Operation:
    """A recorded value. Its operands are operations or plain numbers."""

    __slots__ = ("name", "operands", "varies_with")
    __array_ufunc__ = None  # so that a NumPy number on the left defers to this class

    def __init__(self, name: str, *operands: Any, varies_with: frozenset[Any] | None = None) -> None:
        self.name, self.operands = name, operands
        self.varies_with = _variation(operands) if varies_with is None else varies_with

    def __add__(self, other: Any) -> "Operation":
        return Operation("add", self, other)

    def __sub__(self, other: Any) -> "Operation":
        return Operation("subtract", self, other)

    def __rsub__(self, other: Any) -> "Operation":
        return Operation("subtract", other, self)

    def __mul__(self, other: Any) -> "Operation":
        return Operation("multiply", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: Any) -> "Operation":
        return self * self if exponent == 2 else Operation("power", self, exponent)

    def __rpow__(self, base: Any) -> "Operation":
        return Operation("power", base, self)

    def __bool__(self) -> bool:
        raise TypeError("a recorded value cannot choose a branch")

    def __neg__(self) -> "Operation":
        return Operation("negative", self)

    def __abs__(self) -> "Operation":
        return Operation("abs", self)


def _variation(operands: Iterable[Any]) -> frozenset[Any]:
    return frozenset().union(*(part.varies_with for part in operands if isinstance(part, Operation)))


def _index(start: Any, stop: Any) -> Operation:
    index = Operation("index", start, stop)
    index.varies_with = frozenset({index})
    return index


def _over(name: str, index: Operation, body: Any, *more: Any) -> Operation:
    outside = (_variation([body]) - {index}) | _variation(index.operands)
    return Operation(name, index, body, *more, varies_with=outside)


@dataclass(frozen=True)
class InputArray:
    """The input array at a position in the argument list."""

    slot: int
    shape: tuple[int, ...]  # for one table
    packed: bool  # whether each table's numbers are contiguous
    along_lanes: bool  # whether it changes along the last axis of the batch

    def __getitem__(self, at: Any) -> Operation:
        positions = at if isinstance(at, tuple) else (at,)
        varies_with = _variation(positions) | ({LANES} if self.along_lanes else set())
        return Operation("load", self, *positions, varies_with=varies_with)


def recording(keep_loops: bool) -> dict[str, Any]:
    """The namespace in which a program records itself, with its loops kept or written out."""
    open_loops: list[Operation] = []

    def loop_range(start: Any, stop: Any) -> list[Operation]:
        open_loops.append(_index(start, stop))
        return open_loops[-1:]

    def reduction(step: str, in_floats: Callable[..., Any], terms: Iterable[Any]) -> Any:
        values = list(terms)
        if keep_loops and isinstance(terms, GeneratorType):
            return _over("loop", open_loops.pop(), *values, step)
        return Operation(step, *values) if _any_recorded(values) else in_floats(values)

    floats = FLOATS.namespace
    functions = {
        name: partial(_applied, name, function) for name, function in floats.items() if name in _ARITY
    }
    steps = {"total": "add", "largest": "maximum", "smallest": "minimum"}
    reductions = {name: partial(reduction, step, floats[name]) for name, step in steps.items()}
    reductions["lowest"] = partial(reduction, "lower", partial(min, default=inf))  # passes over NaN
    loops = {"range": loop_range, "cache": _tabulated} if keep_loops else {"range": range}
    return {**floats, **functions, **reductions, **loops}


_ARITY = {"add": 2, "subtract": 2, "divide": 2, "equals": 2, "less": 2, "where": 3}
_ARITY |= dict.fromkeys(("exp", "log", "sqrt"), 1)


def _any_recorded(values: Iterable[Any]) -> bool:
    return any(isinstance(value, Operation) for value in values)


def _applied(name: str, in_floats: Callable[..., Any], *arguments: Any) -> Any:
    operands = arguments[: _ARITY[name]]  # any further one is an output array
    return Operation(name, *operands) if _any_recorded(operands) else in_floats(*operands)


def _tabulated(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of one index becomes a table, which is filled once however deep the loops that read it."""

    @cache
    def table(start: int, stop: int) -> Operation:
        index = _index(start, stop)
        return _over("table", index, function(index))

    def entry(*indices: Operation) -> Any:
        if len(indices) > 1 or _any_recorded(indices[0].operands):
            return function(*indices)
        return Operation("entry", table(*indices[0].operands), *indices)

    return entry
