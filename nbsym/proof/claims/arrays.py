"""A model's arrays in the prover's own variables.

The prover knows one kind of constraint: a column of positive numbers that add to 1, with k rows or a fixed
number. A joint table is a product of such columns, by the chain rule.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import prod

from sympy import Expr, IndexedBase, Integer, S, Sum, Symbol

from nbsym.algebra.model import Array
from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import Affine, K, index, whole
from nbsym.proof.claims.relations import ANY_SIGN, NONNEGATIVE, POSITIVE
from nbsym.proof.claims.tree import Domain, Node, Variable

_SIGNS = {"real": ANY_SIGN, "positive": POSITIVE, "nonnegative": NONNEGATIVE}


@dataclass(frozen=True)
class ArrayLayout:
    """The variables behind one array. Their indices start at 0, whatever the array's do."""

    array: Array
    ranges: tuple[tuple[Affine, Affine], ...]  # the first and last index of each axis

    @cached_property
    def lengths(self) -> list[Affine]:
        return [last - first + 1 for first, last in self.ranges]

    @cached_property
    def _chain(self) -> list[tuple[int, ...]]:
        """The summed axes in groups, each conditional on those before it; none if a length is irregular."""
        summed = self.array.sums_over
        sized = [(axis,) for axis in reversed(summed) if self.lengths[axis] == K]
        fixed = tuple(axis for axis in summed if not self.lengths[axis].slopes)
        if len(sized) + len(fixed) < len(summed):
            return []
        return [*sized, fixed] if fixed else [*sized]

    @property
    def variables(self) -> list[str]:
        return [self.array.name, *(f"{self.array.name}|{link}" for link in range(1, len(self._chain)))]

    def entry(self, indices: Sequence[Affine]) -> Node:
        at = [position - first for position, (first, _) in zip(indices, self.ranges, strict=True)]
        return tree.Element(tuple(self._factors(at)), self.array.name, tuple(indices), self.ranges)

    def _factors(self, at: list[Affine]) -> Iterator[Node]:
        name, values = self.array.name, self.array.values
        if values != "probability":
            yield Variable(name, tuple(at), Domain(_SIGNS[values]))
        elif not self.array.sums_over:  # with its complement, it is a column of two
            yield Variable(name, (whole(0), *at), Domain(POSITIVE, whole(2)))
        elif not self._chain:
            yield from self._share_of_total(at)
        for link, axes in enumerate(self._chain):
            row, rows = at[axes[0]], self.lengths[axes[0]]
            for axis in axes[1:]:
                length = self.lengths[axis].constant
                row, rows = row * length + at[axis], rows * length
            column = (at[axis] for axis in self._given(link))
            yield Variable(self.variables[link], (row, *column), Domain(POSITIVE, rows))

    def widths(self, variable: str) -> list[Affine]:
        """The lengths of a probability's axes after its first, which runs down a column."""
        axes = self._given(self.variables.index(variable)) if self._chain else range(len(self.ranges))
        return [self.lengths[axis] for axis in axes]

    def _given(self, link: int) -> list[int]:
        later = {axis for axes in self._chain[link:] for axis in axes}
        return [axis for axis in range(len(self.ranges)) if axis not in later]

    def _share_of_total(self, at: list[Affine]) -> Iterator[Node]:
        name, domain = self.array.name, Domain(POSITIVE)
        bound = {axis: f"s'{name}{axis}" for axis in self.array.sums_over}
        total: Node = Variable(
            name, tuple(index(bound[n]) if n in bound else p for n, p in enumerate(at)), domain
        )
        for axis, own in bound.items():
            total = tree.Total(own, whole(0), self.lengths[axis] - 1, total)
        yield Variable(name, tuple(at), domain)
        yield tree.Power(total, whole(-1), S.One)

    def written(self, variable: str, at: Sequence[Expr]) -> Expr:
        """A variable in the array's own terms."""
        if not self._chain:
            complement = self.array.values == "probability" and not self.array.sums_over
            entry = self._margin(dict(enumerate(at[complement:])))
            return 1 - entry if complement and at[0] == 1 else entry
        link = self.variables.index(variable)
        given = dict(zip(self._given(link), at[1:], strict=True))
        axes = self._chain[link]
        steps = [prod(self.lengths[later].constant for later in axes[n + 1 :]) for n in range(len(axes))]
        rows = {axes[0]: at[0] // steps[0] if axes[1:] else at[0]}
        rows |= {
            a: at[0] // step % self.lengths[a].constant for a, step in zip(axes[1:], steps[1:], strict=True)
        }
        return self._margin(given | rows) / (self._margin(given) if link else Integer(1))

    def _margin(self, at: dict[int, Expr]) -> Expr:
        """An entry, summed over the axes that have no position."""
        taken = {symbol.name for position in at.values() for symbol in position.free_symbols}
        letters = (Symbol(name) for n in count() if (name := "vwxyz"[n % 5] + "2" * (n // 5)) not in taken)
        axes = self.array.axes
        limits = {axis: (next(letters), *axes[axis]) for axis in range(len(axes)) if axis not in at}
        indices = tuple(at[n] + first if n in at else limits[n][0] for n, (first, _) in enumerate(axes))
        entry = IndexedBase(self.array.name)[indices] if indices else Symbol(self.array.name)
        return Sum(entry, *limits.values()) if limits else entry
