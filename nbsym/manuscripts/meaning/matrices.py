"""Matrices that are written out, worked entry by entry."""

from collections.abc import Iterable
from functools import reduce

from sympy import Basic, Tuple

from nbsym.errors import InputError
from nbsym.manuscripts.reading.constructs import Grid, Transposed, holds
from nbsym.notation import nodes
from nbsym.proof.limits import Unsupported


def paired_entries(left: Basic, right: Basic) -> list[tuple[Basic, Basic]]:
    """The entries that two sides say are equal."""
    sides = [_worked(left), _worked(right)]
    if not all(isinstance(side, Grid) for side in sides):
        ones = [side.args[0][0] if _shape(side) == (1, 1) else side for side in sides]
        if any(isinstance(side, Grid) for side in ones):
            raise Unsupported("one side is a matrix whose entries are not given")
        return [(ones[0], ones[1])]
    if _shape(sides[0]) != _shape(sides[1]):
        raise InputError(f"The sides have different shapes: {_shape(sides[0])} and {_shape(sides[1])}.")
    return [
        pair for rows in zip(*(side.args for side in sides), strict=True) for pair in zip(*rows, strict=True)
    ]


def _shape(value: Basic) -> tuple[int, int] | None:
    return (len(value.args), len(value.args[0])) if isinstance(value, Grid) else None


def _grid(rows: Iterable[Iterable[Basic]]) -> Grid:
    return Grid(*(Tuple(*row) for row in rows))


def _worked(tree: Basic) -> Basic:
    if isinstance(tree, Grid) or not holds(tree, Grid):
        return tree
    parts = [_worked(part) for part in tree.args]
    if isinstance(tree, Transposed):
        return _grid(zip(*parts[0].args, strict=True))
    if tree.is_Mul:
        return reduce(_product, parts)
    if tree.is_Add and len({_shape(part) for part in parts}) == 1:
        rows = zip(*(part.args for part in parts), strict=True)
        return _grid([nodes.add(terms) for terms in zip(*row, strict=True)] for row in rows)
    if tree.is_Pow and tree.exp.is_Integer and 0 < tree.exp <= 4:
        return reduce(_product, [parts[0]] * int(tree.exp))
    if tree.is_Pow and tree.exp == -1 and _shape(parts[0]) == (2, 2):
        (a, b), (c, d) = parts[0].args
        determinant = nodes.add([nodes.multiply([a, d]), nodes.negate(nodes.multiply([b, c]))])
        return _product(nodes.reciprocal(determinant), _grid([[d, nodes.negate(b)], [nodes.negate(c), a]]))
    raise Unsupported("only sums, products and transposes of matrices that are written out are worked")


def _product(left: Basic, right: Basic) -> Basic:
    if not isinstance(left, Grid) or not isinstance(right, Grid):
        scalar, other = (left, right) if isinstance(right, Grid) else (right, left)
        if not isinstance(other, Grid):
            return nodes.multiply([left, right])
        return _grid([nodes.multiply([scalar, entry]) for entry in row] for row in other.args)
    if len(left.args[0]) != len(right.args):
        raise InputError(f"A matrix of shape {_shape(left)} cannot multiply one of shape {_shape(right)}.")
    columns = list(zip(*right.args, strict=True))
    return _grid(
        [nodes.add([nodes.multiply(pair) for pair in zip(row, column, strict=True)]) for column in columns]
        for row in left.args
    )
