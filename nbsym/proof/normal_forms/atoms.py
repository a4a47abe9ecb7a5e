"""The variables of the normal form: single entries, and sums that cannot be taken apart."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, count, groupby, permutations, product

from nbsym.proof.claims.affine import Affine, K, index
from nbsym.proof.claims.relations import POSITIVE
from nbsym.proof.claims.tree import Domain
from nbsym.proof.limits import Budget
from nbsym.proof.normal_forms.polynomial import Polynomial, variable
from nbsym.proof.normal_forms.ratio import Ratio

COUNT = "#"  # the array whose entry at an index is that index
RECIPROCAL = "1/"  # the array whose entry at an index is 1 over that index
LOCAL = "@"  # starts the name of an index whose sum is still being worked on


@dataclass(frozen=True, order=True, slots=True)
class Entry:
    name: str
    indices: tuple[Affine, ...] = ()
    domain: Domain = field(default=Domain(), compare=False)  # the name determines it

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for position in self.indices for name in position.names)

    @property
    def is_positive(self) -> bool:
        return self.domain.signs == POSITIVE

    def in_row(self, row: Affine) -> "Entry":
        return Entry(self.name, (row, *self.indices[1:]), self.domain)

    def substitute(self, values: Mapping[str, Affine]) -> "Entry":
        return Entry(self.name, tuple(position.substitute(values) for position in self.indices), self.domain)


Factors = tuple[tuple[Entry, int], ...]


@dataclass(frozen=True, order=True, slots=True)
class Block:
    """The sum of a product of entries, as each bound index runs over the middle and the constraints hold."""

    bound: tuple[str, ...] = ()
    factors: Factors = ()
    constraints: tuple[Affine, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        mentioned = chain((entry.names for entry, _ in self.factors), (c.names for c in self.constraints))
        return frozenset[str]().union(*mentioned) - set(self.bound)

    def changed(
        self,
        *,
        times: Iterable[tuple[Entry, int]] = (),
        given: Iterable[Affine] = (),
        without: Iterable[Affine] = (),
        binding: Iterable[str] = (),
        freeing: str = "",
    ) -> "Block":
        return Block(
            tuple(name for name in (*self.bound, *binding) if name != freeing),
            _collected(chain(self.factors, times)),
            tuple(sorted(set(self.constraints).difference(without).union(given))),
        )

    def substitute(self, values: Mapping[str, Affine]) -> "Block":
        """Replaces bound indices too; the caller answers for their range."""
        factors = _collected((entry.substitute(values), power) for entry, power in self.factors)
        return Block(self.bound, factors, tuple(sorted({c.substitute(values) for c in self.constraints})))

    def renamed(self, names: Mapping[str, str]) -> "Block":
        block = self.substitute({old: index(new) for old, new in names.items()})
        return Block(
            tuple(sorted(names.get(name, name) for name in self.bound)), block.factors, block.constraints
        )

    def unused_names(self, number: int) -> list[str]:
        unused = (name for n in count() if (name := f"~{n}") not in self.bound)
        return [next(unused) for _ in range(number)]

    def joined(self, atom: "Entry | Block", power: int) -> "Block":
        """The product with an atom; each copy of a sum gets bound indices of its own."""
        if isinstance(atom, Entry):
            return self.changed(times=[(atom, power)])
        block = self
        for _ in range(power):
            copy = atom.renamed(dict(zip(atom.bound, block.unused_names(len(atom.bound)), strict=True)))
            block = block.changed(times=copy.factors, given=copy.constraints, binding=copy.bound)
        return block

    def canonical(self, budget: Budget) -> "Block":
        """The same block, whatever its bound indices were called."""

        def role(name: str) -> tuple[list[int], list[tuple[str, int, int]]]:
            places = [
                (e.name, n, p) for e, p in self.factors for n, at in enumerate(e.indices) if at.slope(name)
            ]
            return sorted(-c.slope(name) for c in self.constraints if c.slope(name)), sorted(places)

        alike = [list(names) for _, names in groupby(sorted(self.bound, key=role), key=role)]
        candidates = []
        for order in product(*map(permutations, alike)):
            budget.spend(10)
            candidates.append(self.renamed({name: f"~{n}" for n, name in enumerate(chain(*order))}))
        return min(candidates)


def _collected(factors: Iterable[tuple[Entry, int]]) -> Factors:
    powers: dict[Entry, int] = {}
    for entry, power in factors:
        powers[entry] = powers.get(entry, 0) + power
    return tuple(sorted(factor for factor in powers.items() if factor[1]))


Atom = Entry | Block


class Atoms:
    """Numbers the atoms, which polynomials know only by number."""

    def __init__(self) -> None:
        self._numbers: dict[Atom, int] = {}
        self._atoms: list[Atom] = []
        self.names: list[frozenset[str]] = []  # the indices that each depends on

    def __getitem__(self, number: int) -> Atom:
        return self._atoms[number]

    def __len__(self) -> int:
        return len(self._atoms)

    def number(self, atom: Atom) -> int:
        number = self._numbers.setdefault(atom, len(self._atoms))
        if number == len(self._atoms):
            self._atoms.append(atom)
            self.names.append(atom.names)
        return number

    def polynomial(self, atom: Atom, power: int = 1) -> Polynomial:
        return variable(self.number(atom), power)

    def is_positive_entry(self, number: int) -> bool:
        atom = self[number]
        return isinstance(atom, Entry) and atom.is_positive

    def is_evidently_nonnegative(self, value: Ratio) -> bool:
        coefficients = (c for factor in value.factors for c in factor.terms.values())
        return (
            value.scale >= 0
            and all(map(self.is_positive_entry, value.variables))
            and all(c > 0 for c in coefficients)
        )


def is_local(position: Affine) -> bool:
    return any(name.startswith(LOCAL) for name, _ in position.slopes)


def counter(name: str) -> Entry:
    """An index or k, as a number."""
    return Entry(COUNT, (index(name),))


def lone_row(block: Block, name: str) -> Entry | None:
    """The probability whose row is `name`, if no other factor uses that index."""
    uses = [factor for factor in block.factors if name in factor[0].names]
    if len(uses) != 1:
        return None
    entry, power = uses[0]
    if entry.domain.rows == K and power == 1 and entry.indices[0] == index(name):
        return None if any(column.slope(name) for column in entry.indices[1:]) else entry
    return None
