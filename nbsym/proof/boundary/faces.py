"""A part of the model's boundary, on which some probabilities are 0 and the others still positive."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from nbsym.proof.boundary.cells import CellSet, coordinate, simplified, without
from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import Affine, between, index, whole
from nbsym.proof.claims.rewriting import fresh, with_variables
from nbsym.proof.claims.tree import Node, Variable


@dataclass(frozen=True)
class Face:
    """Each column's share in the `zeros` moves to its home row, which maps the interior onto this face."""

    variable: str
    zeros: tuple[CellSet, ...]
    homes: tuple[Affine, ...]  # the first of these rows that is not zero
    empties_a_column: bool = False  # such a column is left as it is, so that the premises fail

    def applied(self, node: Node) -> Node:
        return with_variables(
            node, lambda entry: self._moved(entry) if entry.name == self.variable else entry
        )

    def at_vertex(self, node: Node) -> Node:
        """With each column's weight in its home row, but for one, whose weight is at the coordinates."""

        def weight(entry: Variable) -> Node:
            row, *column = entry.indices
            in_row, *same = (tree.is_zero(at - index(coordinate(n))) for n, at in enumerate(entry.indices))
            home = self._is_home(row, column)
            return tree.Plus((home, tree.Times((*same, tree.difference(in_row, home)))))

        return with_variables(node, lambda entry: weight(entry) if entry.name == self.variable else entry)

    def _moved(self, entry: Variable) -> Node:
        row, *column = entry.indices
        other = fresh("b")
        dropped = tree.Times(
            (self._is_zero(index(other), column), Variable(entry.name, (index(other), *column), entry.domain))
        )
        share = tree.Total(other, whole(0), entry.rows - 1, dropped)
        kept = tree.Times((tree.complement(self._is_zero(row, column)), entry))
        return tree.Plus((kept, tree.Times((self._is_home(row, column), share))))

    def _is_home(self, row: Affine, column: Sequence[Affine]) -> Node:
        at_home: list[Node] = []
        passed: list[Node] = []
        for general in self.homes:
            home = general.substitute({coordinate(n): at for n, at in enumerate(column, 1)})
            is_zero = self._is_zero(home, column)
            at_home.append(tree.Times((*passed, tree.is_zero(row - home), tree.complement(is_zero))))
            passed.append(is_zero)
        return tree.Plus(tuple(at_home))

    def _is_zero(self, row: Affine, column: Sequence[Affine]) -> Node:
        place = {coordinate(axis): at for axis, at in enumerate((row, *column))}
        outside = []
        for piece in self.zeros:
            constraints = [constraint.substitute(place) for constraint in piece]
            if all(c.slopes or c.constant >= 0 for c in constraints):
                inside = tree.Times((tree.UNITY, *(tree.Holds(c) for c in constraints if c.slopes)))
                outside.append(tree.complement(inside))
        return tree.complement(tree.Times((tree.UNITY, *outside)))


def face_of(
    entry: Variable, zeros: Sequence[CellSet], within: CellSet, missing: Sequence[CellSet]
) -> Face | None:
    """The face with these zeros, if a home is found for every column that has another entry.

    Only the cells `within` the array matter, less those at which the claim's entries are `missing`.
    """
    rows, row = entry.rows, coordinate(0)
    always = (whole(0), rows - 1, whole(1)) if rows.slopes else tuple(map(whole, range(rows.constant)))
    diagonals = (index(coordinate(axis)) for axis in range(1, len(entry.indices)))
    zeros = simplified(zeros, within)
    for homes in (*((home,) for home in (*always, *diagonals)), always):
        beyond = [(end.negation(),) for home in homes for end in between(home, whole(0), rows - 1)]
        if without(beyond, missing, within):
            continue  # a home is not a row of every column
        at_homes = ([tuple(c.substitute({row: home}) for c in piece) for piece in zeros] for home in homes)
        homeless = without([sum(each, ()) for each in product(*at_homes)], missing, within)
        if not without(homeless, zeros, within):
            kept = simplified(without(zeros, homeless, within), within)
            return Face(entry.name, kept, homes, empties_a_column=bool(homeless))
    return None
