"""What is known about k and the free indices while one case of a claim is being proved."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from nbsym.proof.claims.affine import SIZE, Affine, K, between, implied, index, size_facts, whole
from nbsym.proof.limits import Unsupported


class Split(Exception):
    """The proof depends on a constraint on the free indices, so it starts again for each answer."""

    def __init__(self, constraint: Affine) -> None:
        self.constraint = constraint


@dataclass
class Region:
    """Every sum is brought to one range, the middle. The indices before and after it are treated singly."""

    pinned: int | None  # None for every large enough k
    values: Mapping[str, Affine] = field(default_factory=dict)  # of the free indices
    facts: frozenset[Affine] = frozenset()
    margins: tuple[int, int] = (1, 0)
    written_out: bool = False  # no sum is kept as a sum
    valid_from: int = 2  # the least k at which every step so far is valid

    @staticmethod
    def everywhere(indices: Iterable[str], pinned: int | None, margins: tuple[int, int] = (1, 0)) -> "Region":
        """All that is known of the free indices is that they are not negative."""
        values = {name: index(name) for name in indices}
        return Region(pinned, values, frozenset(values.values()), margins)

    @property
    def low(self) -> Affine:
        return whole(self.margins[0])

    @property
    def high(self) -> Affine:
        return K - 1 - self.margins[1]

    @property
    def singles(self) -> list[Affine]:
        return [*map(whole, range(self.margins[0])), *(self.high + 1 + n for n in range(self.margins[1]))]

    @property
    def open_indices(self) -> list[str]:
        return sorted({name for value in self.values.values() for name in value.names})

    def in_middle(self, names: Iterable[str]) -> frozenset[Affine]:
        return frozenset(c for name in names for c in between(index(name), self.low, self.high))

    def at_size(self, position: Affine) -> Affine:
        """With a number for k, if it is given."""
        return position if self.pinned is None else position.substitute({SIZE: whole(self.pinned)})

    def natural(self, position: Affine) -> Affine:
        """At a given k, one spelling for each position: from the nearer end, or as a plain number."""
        if self.pinned is None:
            return position
        plain = self.at_size(position)
        return plain if self.written_out or 2 * plain.constant <= self.pinned else plain + K - self.pinned

    def implies(self, constraint: Affine, local: frozenset[Affine] = frozenset()) -> bool:
        return implied(constraint, self.facts.union(local, size_facts(self.pinned, self.valid_from)))

    def settle(self, constraint: Affine) -> bool:
        """Whether a constraint on k and the free indices holds. For symbolic k: from `valid_from` on."""
        if constraint.names:
            if self.implies(constraint):
                return True
            if self.implies(constraint.negation()):
                return False
            raise Split(constraint)
        slope = constraint.slope(SIZE)
        if self.pinned is not None or not slope:
            return constraint.at({SIZE: self.pinned or 0}) >= 0
        eventually = constraint if slope > 0 else constraint.negation()
        self.valid_from = max(self.valid_from, -(eventually.constant // abs(slope)))
        return slope > 0

    def require(self, constraint: Affine) -> None:
        if not self.settle(constraint):
            raise Unsupported("k is too small for the general argument")

    def given(self, constraint: Affine) -> "Region":
        """The part in which `constraint` holds, less any free index that this fixes."""
        part = replace(self, facts=self.facts | {constraint})
        for fact in sorted(part.facts):
            solvable = [name for name in sorted(fact.names) if abs(fact.slope(name)) == 1]
            if solvable and part.implies(-fact):
                value = {solvable[-1]: fact.solved_for(solvable[-1])}
                values = {name: old.substitute(value) for name, old in part.values.items()}
                facts = frozenset(old.substitute(value) for old in part.facts)
                return replace(part, values=values, facts=facts).given(whole(0))
        return part

    def parts(self, split: Split) -> list["Region"]:
        """Where its constraint holds and where it fails, less either that is empty."""
        sides = self.given(split.constraint), self.given(split.constraint.negation())
        return [side for side in sides if not side.implies(whole(-1))]
