"""A part of the model's boundary, on which some probabilities are 0 and the others still positive."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from nbsym.proof import terms
from nbsym.proof.affine import SIZE, Affine, between, contradictory, index, whole
from nbsym.proof.limits import Unsupported
from nbsym.proof.rewriting import fresh, with_variables
from nbsym.proof.terms import Node, Variable

_MAX_PIECES = 200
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
    empties_a_column: bool = False  # such a column is left as it is, so that the premises fail

    def applied(self, node: Node) -> Node:
        return with_variables(
            node, lambda entry: self._moved(entry) if entry.name == self.variable else entry
        )

    def at_vertex(self, node: Node) -> Node:
        """With each column's weight in its home row, but for one, whose weight is at the coordinates."""

        def weight(entry: Variable) -> Node:
            row, *column = entry.indices
            in_row, *same = (terms.is_zero(at - index(coordinate(n))) for n, at in enumerate(entry.indices))
            home = self._is_home(row, column)
            return terms.Plus((home, terms.Times((*same, terms.Plus((in_row, terms.minus(home)))))))

        return with_variables(node, lambda entry: weight(entry) if entry.name == self.variable else entry)

    def _moved(self, entry: Variable) -> Node:
        row, *column = entry.indices
        other = fresh("b")
        dropped = terms.Times(
            (self._is_zero(index(other), column), Variable(entry.name, (index(other), *column), entry.domain))
        )
        share = terms.Total(other, whole(0), (entry.domain.rows or whole(0)) - 1, dropped)
        kept = terms.Times((terms.complement(self._is_zero(row, column)), entry))
        return terms.Plus((kept, terms.Times((self._is_home(row, column), share))))

    def _is_home(self, row: Affine, column: Sequence[Affine]) -> Node:
        at_home: list[Node] = []
        passed: list[Node] = []
        for general in self.homes:
            home = general.substitute({coordinate(n): at for n, at in enumerate(column, 1)})
            is_zero = self._is_zero(home, column)
            at_home.append(terms.Times((*passed, terms.is_zero(row - home), terms.complement(is_zero))))
            passed.append(is_zero)
        return terms.Plus(tuple(at_home))

    def _is_zero(self, row: Affine, column: Sequence[Affine]) -> Node:
        place = {coordinate(axis): at for axis, at in enumerate((row, *column))}
        outside = []
        for piece in self.zeros:
            constraints = [constraint.substitute(place) for constraint in piece]
            if all(c.terms or c.constant >= 0 for c in constraints):
                inside = terms.Times((terms.UNITY, *(terms.Holds(c) for c in constraints if c.terms)))
                outside.append(terms.complement(inside))
        return terms.complement(terms.Times((terms.UNITY, *outside)))


def face_of(entry: Variable, zeros: Sequence[Piece], within: Piece, missing: Sequence[Piece]) -> Face | None:
    """The face with these zeros, if a home is found for every column that has another entry.

    Only the cells `within` the array matter, less those at which the claim's entries are `missing`.
    """
    rows, row = entry.domain.rows or whole(0), coordinate(0)
    always = (whole(0), rows - 1, whole(1)) if rows.terms else tuple(map(whole, range(rows.constant)))
    diagonals = (index(coordinate(axis)) for axis in range(1, len(entry.indices)))
    zeros = _simplified(zeros, within)
    for homes in (*((home,) for home in (*always, *diagonals)), always):
        ends = [
            c.substitute({row: home}).negation()
            for home in homes
            for c in between(index(row), whole(0), rows - 1)
        ]
        if without([(end,) for end in ends], missing, within):
            continue  # a home is not a row of every column
        at_homes = ([tuple(c.substitute({row: home}) for c in piece) for piece in zeros] for home in homes)
        homeless = without([sum(each, ()) for each in product(*at_homes)], missing, within)
        if not without(homeless, zeros, within):
            kept = _simplified(without(zeros, homeless, within), within)
            return Face(entry.name, kept, homes, empties_a_column=bool(homeless))
    return None


def without(pieces: Sequence[Piece], others: Sequence[Piece], within: Piece) -> list[Piece]:
    """The cells of `pieces` that are in none of the `others`, less any piece that is shown to be empty."""
    left = [piece for piece in pieces if not _is_empty(*piece, *within)]
    for other in others:
        apart = [piece for piece in left if _is_empty(*piece, *other, *within)]
        cut = ((*piece, c.negation()) for piece in left if piece not in apart for c in other)
        left = apart + [piece for piece in cut if not _is_empty(*piece, *within)]
        if len(left) > _MAX_PIECES:
            raise Unsupported("the algebra grew past the size limit")
    return left


def _is_empty(*constraints: Affine) -> bool:
    return contradictory(frozenset(constraints))


def _simplified(pieces: Sequence[Piece], within: Piece) -> tuple[Piece, ...]:
    """Without the constraints that follow from the others."""
    simple = []
    for piece in map(set, without(pieces, (), within)):
        for constraint in sorted(piece):
            if _is_empty(constraint.negation(), *piece - {constraint}, *within):
                piece.remove(constraint)
        simple.append(tuple(sorted(piece)))
    return tuple(dict.fromkeys(simple))


def description(zeros: Sequence[Cell], others: Sequence[Cell]) -> tuple[Piece, ...]:
    """Constraints on differences of indices that hold of the `zeros`, and of none of the `others`.

    An index is counted from the nearer end of its range or always from the start, whichever is shorter.
    """

    def described(from_start: bool) -> tuple[Piece, ...]:
        pieces: list[Piece] = []
        for cell in sorted(zeros, key=lambda cell: (-cell[SIZE], -len({0, cell[SIZE] - 1, *cell.values()}))):
            if not _covers(pieces, cell):
                pieces.append(_widened(list(_pinning(cell, from_start)), others))
        return tuple(pieces)

    first = described(from_start=False)
    return first if len(first) == 1 else min(first, described(from_start=True), key=len)


def _covers(pieces: Sequence[Piece], cell: Cell) -> bool:
    return any(all(constraint.at(cell) >= 0 for constraint in piece) for piece in pieces)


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
            if let_in := [constraint.at(cell) for cell in others if _covers([tuple(piece)], cell)]:
                piece.append(constraint - max(let_in) - 1 if loosening else constraint)
    return tuple(sorted(piece))
