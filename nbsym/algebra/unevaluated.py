"""SymPy nodes that stay as they were written, also through a pickle.

SymPy would cancel the x/x whose denominator a proof must know of, and sort or merge the parts of a claim.
"""

import io
import pickle
from dataclasses import fields
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, Sum
from sympy.core.function import Application
from sympy.core.relational import Relational

from nbsym.algebra.symbols import MaxOver


def _keeping_order(kind: type[Basic]) -> type[Basic]:
    """A subclass that keeps its arguments as given; whatever SymPy rebuilds from it is an ordinary `kind`."""

    def create(cls: type[Basic], *arguments: Basic) -> Basic:
        created = Basic.__new__(cls, *arguments)
        created.written = arguments
        return created

    members = {
        "__new__": create,
        "__module__": __name__,
        "args": property(lambda self: self.written),
        "func": property(lambda self: kind),
    }
    return type(kind)(kind.__name__, (kind,), members)  # type: ignore[misc]


_IN_ORDER = {
    kind: _keeping_order(kind) for kind in (sympy.And, sympy.Or, sympy.Equivalent, sympy.Max, sympy.Min)
}
And, Or, Equivalent, Max, Min = _IN_ORDER.values()  # pickle finds classes by name


def node(kind: type[Basic], *arguments: Basic) -> Basic:
    """`kind(*arguments)`, with nothing evaluated, dropped or reordered."""
    if kind in _IN_ORDER:
        return _IN_ORDER[kind](*arguments)
    if kind in (Sum, MaxOver):  # Sum has no evaluate=False, and multiplies its body out
        reduction = Expr.__new__(kind, *arguments)
        reduction.is_commutative = True
        return reduction
    if issubclass(kind, Add | Mul | Pow | Relational | Application):
        return kind(*arguments, evaluate=False)
    return kind(*arguments)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        evaluates = isinstance(value, Add | Mul | Pow | Relational | Application | Sum | MaxOver)
        if evaluates and type(value) not in _IN_ORDER:
            return node, (value.func, *value.args)
        return NotImplemented


class HoldsFormulas:
    """For dataclasses: unpickling would otherwise evaluate the formulas in their fields."""

    def __reduce__(self) -> tuple[Any, ...]:
        stream = io.BytesIO()
        _Pickler(stream).dump({field.name: getattr(self, field.name) for field in fields(self)})  # type: ignore[arg-type]
        return _unpickled, (type(self), stream.getvalue())


def _unpickled(kind: type, data: bytes) -> Any:
    return kind(**pickle.loads(data))
