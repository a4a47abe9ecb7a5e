"""A part of the model's boundary, on which some probabilities are 0 and the others still positive."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from nbsym.proof import terms
from nbsym.proof.affine import SIZE, Affine, index, whole
from nbsym.proof.rewriting import fresh, with_variables
from nbsym.proof.terms import Node, Variable

Cell = Mapping[str, int]  # an entry's place, with k and the claim's free indices
Piece = tuple[Affine, ...]  # the cells that meet all these constraints


def coordinate(axis: int) -> str:
    return f"#{axis}"


@dataclass(frozen=True)
class Face:
    """Each column's share in the `zeros` moves to its home row, which maps the interior onto this face."""

    variable: str
    zeros: tuple[Piece, ...]
    homes: tuple[Affine, ...]  # the first of these rows that is not zero

    def applied(self, node: Node) -> Node:
        return with_variables(
            node, lambda entry: self._moved(entry) if entry.name == self.variable else entry
        )

    def _moved(self, entry: Variable) -> Node:
        row, *column = entry.indices
        other = fresh("b")
        dropped = terms.Times(
            (self._is_zero(index(other), column), Variable(entry.name, (index(other), *column), entry.domain))
        )
        share = terms.Total(other, whole(0), (entry.domain.rows or whole(0)) - 1, dropped)
        at_home: list[Node] = []
        passed: list[Node] = []
        for general in self.homes:
            home = general.substitute({coordinate(n): at for n, at in enumerate(column, 1)})
            at_home.append(
                terms.Times(
                    (*passed, terms.is_zero(row - home), terms.complement(self._is_zero(home, column)))
                )
            )
            passed.append(self._is_zero(home, column))
        kept = terms.Times((terms.complement(self._is_zero(row, column)), entry))
        return terms.Plus((kept, terms.Times((terms.Plus(tuple(at_home)), share))))

    def _is_zero(self, row: Affine, column: Sequence[Affine]) -> Node:
        place = {coordinate(axis): at for axis, at in enumerate((row, *column))}
        outside = []
        for piece in self.zeros:
            constraints = [constraint.substitute(place) for constraint in piece]
            if all(c.terms or c.constant >= 0 for c in constraints):
                inside = terms.Times((terms.UNITY, *(terms.Holds(c) for c in constraints if c.terms)))
                outside.append(terms.complement(inside))
        return terms.complement(terms.Times((terms.UNITY, *outside)))


def covers(pieces: Sequence[Piece], cell: Cell) -> bool:
    return any(all(constraint.at(cell) >= 0 for constraint in piece) for piece in pieces)


def descriptions(zeros: Sequence[Cell], others: Sequence[Cell]) -> Iterator[tuple[Piece, ...]]:
    """Constraints on differences of indices that hold of the `zeros`, and of none of the `others`.

    The first counts an index from the nearer end of its range; the second always from the start.
    """
    for from_start in (False, True):
        pieces: list[Piece] = []
        for cell in sorted(zeros, key=lambda cell: -cell[SIZE]):
            if not covers(pieces, cell):
                pieces.append(_widened(list(_pinning(cell, from_start)), others))
        yield tuple(pieces)


def _pinning(cell: Cell, from_start: bool) -> Iterator[Affine]:
    """Constraints that leave only this cell, with those first that are least likely to hold at every size."""

    def likelihood(gap: Affine) -> tuple[bool, bool, int, int]:
        return bool(gap.names), from_start and not gap.slope(SIZE), -abs(gap.at(cell)), -len(gap.terms)

    gaps = [first - second for first, second in combinations([*map(index, cell), whole(0)], 2)]
    for gap in sorted(gaps, key=likelihood):
        yield from (gap - gap.at(cell), -gap + gap.at(cell))


def _widened(piece: list[Affine], others: Sequence[Cell]) -> Piece:
    """Drop each constraint that keeps out no other cell, then loosen the rest as far as they go."""
    for loosening in (False, True):
        for constraint in list(piece):
            piece.remove(constraint)
            if let_in := [constraint.at(cell) for cell in others if covers([tuple(piece)], cell)]:
                piece.append(constraint - max(let_in) - 1 if loosening else constraint)
    return tuple(sorted(piece))
