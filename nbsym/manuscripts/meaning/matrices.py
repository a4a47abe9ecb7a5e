"""Matrices: entry by entry where they are written out, and as unknown numbers where they are only named."""

from collections.abc import Iterable
from functools import reduce

from sympy import Basic, Indexed, Symbol, Tuple

from nbsym.errors import InputError
from nbsym.manuscripts.reading.constructs import Matrix, Transposed
from nbsym.manuscripts.reading.trees import contains
from nbsym.notation import nodes
from nbsym.proof.limits import Unsupported


def paired_entries(left: Basic, right: Basic) -> list[tuple[Basic, Basic]]:
    """The entries that two sides say are equal."""
    sides = [_worked(left), _worked(right)]
    if not all(isinstance(side, Matrix) for side in sides):
        ones = [side.args[0][0] if _shape(side) == (1, 1) else side for side in sides]
        if any(isinstance(side, Matrix) for side in ones):
            raise Unsupported("one side is a matrix whose entries are not given")
        return [(ones[0], ones[1])]
    if _shape(sides[0]) != _shape(sides[1]):
        raise InputError(f"The sides have different shapes: {_shape(sides[0])} and {_shape(sides[1])}.")
    return [
        pair for rows in zip(*(side.args for side in sides), strict=True) for pair in zip(*rows, strict=True)
    ]


def _shape(value: Basic) -> tuple[int, int] | None:
    return (len(value.args), len(value.args[0])) if isinstance(value, Matrix) else None


def _matrix(rows: Iterable[Iterable[Basic]]) -> Matrix:
    return Matrix(*(Tuple(*row) for row in rows))


def _worked(tree: Basic) -> Basic:
    if isinstance(tree, Matrix) or not contains(tree, Matrix):
        return tree
    parts = [_worked(part) for part in tree.args]
    if isinstance(tree, Transposed):
        return _matrix(zip(*parts[0].args, strict=True))
    if tree.is_Mul:
        return reduce(_product, parts)
    if tree.is_Add and len({_shape(part) for part in parts}) == 1:
        rows = zip(*(part.args for part in parts), strict=True)
        return _matrix([nodes.add(terms) for terms in zip(*row, strict=True)] for row in rows)
    if tree.is_Pow and tree.exp.is_Integer and 0 < tree.exp <= 4:
        return reduce(_product, [parts[0]] * int(tree.exp))
    if tree.is_Pow and tree.exp == -1 and _shape(parts[0]) == (2, 2):
        (a, b), (c, d) = parts[0].args
        determinant = nodes.subtract(nodes.multiply([a, d]), nodes.multiply([b, c]))
        return _product(nodes.reciprocal(determinant), _matrix([[d, nodes.negate(b)], [nodes.negate(c), a]]))
    raise Unsupported("only sums, products and transposes of matrices that are written out are worked")


def _product(left: Basic, right: Basic) -> Basic:
    if not isinstance(left, Matrix) or not isinstance(right, Matrix):
        scalar, other = (left, right) if isinstance(right, Matrix) else (right, left)
        if not isinstance(other, Matrix):
            return nodes.multiply([left, right])
        return _matrix([nodes.multiply([scalar, entry]) for entry in row] for row in other.args)
    if len(left.args[0]) != len(right.args):
        raise InputError(f"A matrix of shape {_shape(left)} cannot multiply one of shape {_shape(right)}.")
    columns = list(zip(*right.args, strict=True))
    return _matrix(
        [nodes.add([nodes.multiply(pair) for pair in zip(row, column, strict=True)]) for column in columns]
        for row in left.args
    )


def with_forms_named(tree: Basic, matrices: set[str]) -> Basic:
    """A product with each form x^T A y as one unknown number. Other products of matrices do not commute."""
    factors: list[Basic] = []
    form: list[str] = []
    for factor in tree.args:
        name = str(factor) if isinstance(factor, Symbol | Indexed) else ""
        if "__T" in name and not form:
            form = [name]
        elif form and name and "__T" not in name:
            form.append(name)
            if name[0].islower():
                factors, form = [*factors, Symbol(" ".join(form))], []
        elif form:
            break
        else:
            factors.append(factor)
    is_transposed = any(part.is_Pow and str(part.exp) == "T" for part in factors)
    names = [str(part.as_base_exp()[0]).rstrip("_") for part in factors if part.as_base_exp()[0].is_Symbol]
    if form or is_transposed or sum("_bold" in name or name in matrices for name in names) > 1:
        raise Unsupported("it multiplies vectors or matrices whose entries are not given")
    return nodes.multiply(factors) if len(factors) < len(tree.args) else tree
