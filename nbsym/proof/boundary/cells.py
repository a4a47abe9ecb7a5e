"""Sets of an array's entries at every size at once, as unions of pieces cut out by constraints on indices."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from nbsym.proof.claims.affine import SIZE, Affine, contradictory, index, whole
from nbsym.proof.limits import TOO_LARGE, Unsupported

_MAX_PIECES = 200
CellAt = Mapping[str, int]  # an entry's place, with k and the claim's free indices
CellSet = tuple[Affine, ...]  # the cells that meet all these constraints


def coordinate(axis: int) -> str:
    return f"#{axis}"


def without(pieces: Sequence[CellSet], others: Sequence[CellSet], within: CellSet) -> list[CellSet]:
    """The cells of `pieces` that are in none of the `others`, less any piece that is shown to be empty."""
    left = [piece for piece in pieces if not _is_empty(*piece, *within)]
    for other in others:
        apart = [piece for piece in left if _is_empty(*piece, *other, *within)]
        cut = ((*piece, c.negation()) for piece in left if piece not in apart for c in other)
        left = apart + [piece for piece in cut if not _is_empty(*piece, *within)]
        if len(left) > _MAX_PIECES:
            raise Unsupported(TOO_LARGE)
    return left


def _is_empty(*constraints: Affine) -> bool:
    return contradictory(frozenset(constraints))


def simplified(pieces: Sequence[CellSet], within: CellSet) -> tuple[CellSet, ...]:
    """Without the constraints that follow from the others."""
    simple = []
    for piece in map(set, without(pieces, (), within)):
        for constraint in sorted(piece):
            if _is_empty(constraint.negation(), *piece - {constraint}, *within):
                piece.remove(constraint)
        simple.append(tuple(sorted(piece)))
    return tuple(dict.fromkeys(simple))


def description(zeros: Sequence[CellAt], others: Sequence[CellAt]) -> tuple[CellSet, ...]:
    """Constraints on differences of indices that hold of the `zeros`, and of none of the `others`.

    An index is counted from the nearer end of its range or always from the start, whichever is shorter.
    """

    def described(from_start: bool) -> tuple[CellSet, ...]:
        pieces: list[CellSet] = []
        for cell in sorted(zeros, key=lambda cell: (-cell[SIZE], -len({0, cell[SIZE] - 1, *cell.values()}))):
            if not _covers(pieces, cell):
                pieces.append(_widened(list(_pinning(cell, from_start)), others))
        return tuple(pieces)

    first = described(from_start=False)
    return first if len(first) == 1 else min(first, described(from_start=True), key=len)


def _covers(pieces: Sequence[CellSet], cell: CellAt) -> bool:
    return any(all(constraint.at(cell) >= 0 for constraint in piece) for piece in pieces)


def _pinning(cell: CellAt, from_start: bool) -> Iterator[Affine]:
    """Constraints that leave only this cell, with those first that are least likely to hold at every size."""

    def likelihood(gap: Affine) -> tuple[bool, bool, int, int]:
        return bool(gap.names), from_start and not gap.slope(SIZE), -abs(gap.at(cell)), -len(gap.slopes)

    gaps = [first - second for first, second in combinations([*map(index, cell), whole(0)], 2)]
    for gap in sorted(gaps, key=likelihood):
        yield from (gap - gap.at(cell), -gap + gap.at(cell))


def _widened(piece: list[Affine], others: Sequence[CellAt]) -> CellSet:
    """Drop each constraint that keeps out no other cell, then loosen the rest as far as they go."""
    for loosening in (False, True):
        for constraint in list(piece):
            piece.remove(constraint)
            if let_in := [constraint.at(cell) for cell in others if _covers([tuple(piece)], cell)]:
                piece.append(constraint - max(let_in) - 1 if loosening else constraint)
    return tuple(sorted(piece))
