"""Formulas that are linear in one array, and the entries that must be 0 for such a formula to be 0."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import inf

from nbsym.proof.claims import tree
from nbsym.proof.claims.tree import Node, Variable
from nbsym.proof.counterexamples.enclosures import ends, product
from nbsym.proof.counterexamples.evaluation import Evaluator
from nbsym.proof.limits import Undefined, Unsupported

Indices = tuple[int, ...]
_Slopes = dict[Indices | None, Fraction]  # that of each entry, and under None the constant


@lru_cache(maxsize=1024)
def degree(node: Node, array: str) -> float:
    """Infinite if the array stands under anything but sums and products."""
    degrees = [degree(part, array) for part in node.parts]
    if not any(degrees):
        return isinstance(node, Variable) and node.name == array
    if isinstance(node, tree.Times):
        return sum(degrees)
    return max(degrees) if isinstance(node, tree.Plus | tree.Total) else inf


def zero_entries(formula: Node, entry: Variable, evaluator: Evaluator, at: Mapping[str, int]) -> set[Indices]:
    """There are any only if 0 is its least or greatest value, with the other arrays at the evaluator's point."""
    try:
        slopes = _slopes(formula, entry.name, evaluator, at)
    except (Undefined, Unsupported):
        return set()
    constant, rows = slopes.pop(None, 0), range(entry.rows.at(at))
    given = {place[1:] for place in slopes if place}
    columns = [{(row, *rest): slopes.get((row, *rest), 0) for row in rows} for rest in given]
    for extreme in (min, max):
        best = [extreme(column.values()) for column in columns]
        if constant + sum(best) == 0:
            pairs = zip(columns, best, strict=True)
            return {place for column, own in pairs for place, slope in column.items() if slope != own}
    return set()


def _slopes(node: Node, array: str, evaluator: Evaluator, at: Mapping[str, int]) -> _Slopes:
    evaluator.budget.spend()
    if not degree(node, array):
        return {None: ends(evaluator.value(node, at))[0]}
    if isinstance(node, Variable):
        return {tuple(position.at(at) for position in node.indices): Fraction(1)}
    if isinstance(node, tree.Times):
        *others, linear = sorted(node.parts, key=lambda part: degree(part, array))
        scale = ends(product([evaluator.value(part, at) for part in others]))[0]
        return {place: scale * slope for place, slope in _slopes(linear, array, evaluator, at).items()}
    if isinstance(node, tree.Total):
        span = range(node.low.at(at), node.high.at(at) + 1)
        parts = (_slopes(node.body, array, evaluator, {**at, node.index: position}) for position in span)
    else:
        parts = (_slopes(part, array, evaluator, at) for part in node.parts)
    slopes: _Slopes = {}
    for part in parts:
        slopes |= {
            place: slopes[place] + slope if place in slopes else slope for place, slope in part.items()
        }
    return slopes
