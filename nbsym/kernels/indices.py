"""How far a formula's indices reach at one size, found without writing its sums out."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np
from sympy import Abs, Add, Basic, Expr, Indexed, Max, Min, Mul, Pow, Symbol

from nbsym.algebra.sums import peel
from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError

MOST_SUMMANDS = 10_000_000
_STEPS = {Add: np.add, Mul: np.multiply, Max: np.maximum, Min: np.minimum, Pow: np.power}

# The sizes, and one array for each index with the values that they take together.
Places = Mapping[Symbol, Any]


def entries_read(expr: Basic, places: Places) -> Iterator[tuple[Indexed, list[int], list[int]]]:
    """Each entry in `expr` that is ever read, with the least and the greatest value of each of its indices."""
    if isinstance(expr, Indexed):
        positions = [_whole(index, places) for index in expr.indices]
        yield expr, [int(np.min(at)) for at in positions], [int(np.max(at)) for at in positions]
    elif hasattr(expr, "limits"):
        if inside := _inside(expr, places):
            yield from entries_read(peel(expr)[0], inside)
    else:
        for part in expr.args:
            yield from entries_read(part, places)


def _inside(loop: Expr, places: Places) -> Places | None:
    index, low, high = peel(loop)[1]
    sizes = {name: at for name, at in places.items() if np.ndim(at) == 0}
    needed = [name for name in places if name not in sizes and name in loop.free_symbols]
    outer = np.array([places[name] for name in needed])
    if 0 < len(needed) < len(places) - len(sizes):
        outer = np.unique(outer, axis=1)
    known = sizes | dict(zip(needed, outer, strict=True))
    rows = outer.shape[1] if needed else 1
    first, last = (np.broadcast_to(_whole(limit, known), rows) for limit in (low, high))
    lengths = np.maximum(last - first + 1, 0)
    if isinstance(loop, MaxOver) and not lengths.all():
        raise InputError(f"{loop} is a maximum over an empty range at this size.")
    if lengths.sum(dtype=np.float64) > MOST_SUMMANDS:
        raise InputError(f"{loop} has more than {MOST_SUMMANDS:,} terms at this size. Use a smaller k.")
    if not lengths.any():
        return None
    running = np.arange(lengths.sum()) + np.repeat(first + lengths - np.cumsum(lengths), lengths)
    return sizes | {name: np.repeat(known[name], lengths) for name in needed} | {index: running}


def _whole(position: Expr, places: Places) -> Any:
    if position.is_Integer and abs(position) < 2**62:
        return int(position)
    if position in places:
        return places[position]
    if isinstance(position, Abs):
        return abs(_whole(position.args[0], places))
    if type(position) not in _STEPS or (position.is_Pow and not position.exp.is_positive):
        raise InputError(f"An index or limit must be a whole number once k is given, but it has {position}.")
    return reduce(_STEPS[type(position)], (_whole(part, places) for part in position.args))
