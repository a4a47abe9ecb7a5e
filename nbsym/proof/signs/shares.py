"""What the model says about the signs of atoms, and a change of variables that builds it in.

Atoms that take different rows of one column are disjoint shares of a whole. Writing n such shares as
whole * y / (1 + y_1 + ... + y_n) leaves no constraint on the y but that each is positive.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from nbsym.proof.claims.affine import SIZE, Affine, K, between, index, solvable, whole
from nbsym.proof.claims.relations import NONNEGATIVE, POSITIVE
from nbsym.proof.normal_forms.atoms import COUNT, Block, Entry, counter, lone_row
from nbsym.proof.normal_forms.normal_form import Normaliser
from nbsym.proof.normal_forms.polynomial import ONE, Monomial, Number, Polynomial, add, variable
from nbsym.proof.signs.logic import SignFormula, has_sign, variables
from nbsym.proof.signs.solver import Assignment

_FEW_SHARES = 7
_Column = tuple[Block, Entry]  # the other factors, and the column's first entry
_Rows = tuple[Affine, Affine]


@dataclass(frozen=True)
class Family:
    whole: Polynomial
    shares: tuple[int, ...]


class Shares:
    def __init__(self, normaliser: Normaliser, mentioned: set[int]) -> None:
        self._normaliser, self._atoms, self._region = normaliser, normaliser.atoms, normaliser.region
        self.positive: set[int] = set()
        self.families: list[Family] = []  # each before any that its whole belongs to
        self.facts: list[SignFormula] = []  # signs that no family builds in
        self.spare_facts: list[SignFormula] = []  # true, but seldom needed
        waiting, seen = set(mentioned), set()
        while waiting:
            degree = max(map(self._degree, waiting))
            level = sorted(atom for atom in waiting if self._degree(atom) == degree)
            seen |= set(level)
            waiting = (waiting | self._share_out([atom for atom in level if self._note_sign(atom)])) - seen
        for atom in sorted(seen & self.positive):
            self.spare_facts += [fact for fact in self._bounds(atom) if self._is_about(fact, seen)]

    @property
    def are_few(self) -> bool:
        """Whether the change of variables is quick, and short enough to print."""
        return sum(len(family.shares) for family in self.families) <= _FEW_SHARES

    def _block(self, number: int) -> Block:
        atom = self._atoms[number]
        return atom if isinstance(atom, Block) else Block(factors=((atom, 1),))

    def _degree(self, number: int) -> int:
        return sum(abs(power) for entry, power in self._block(number).factors if entry.name != COUNT)

    def _is_about(self, fact: SignFormula, seen: set[int]) -> bool:
        return all(atom in seen or self._atoms[atom] == counter(SIZE) for atom in variables(fact))

    def _note_sign(self, number: int) -> bool:
        block = self._block(number)
        signed = [
            (e, n) for e, n in block.factors if not (e.is_positive or (e.name == COUNT and block.bound))
        ]
        if self._atoms.is_positive_entry(number) or (block.bound and not signed and self._has_terms(block)):
            self.positive.add(number)
        elif all(-1 not in entry.domain.signs or power % 2 == 0 for entry, power in signed):
            self.facts.append(has_sign(variable(number), NONNEGATIVE))
        return number in self.positive

    def _ranges(self, block: Block) -> frozenset[Affine]:
        return self._region.in_middle(block.bound).union(block.constraints)

    def _has_terms(self, block: Block) -> bool:
        return all(map(self._region.settle, solvable(self._ranges(block), block.bound)))

    def _readings(self, number: int) -> Iterator[tuple[_Column, _Rows]]:
        """The ways to see an atom as some rows of one column; the most telling first."""
        block, region = self._block(number), self._region

        def is_lone(entry: Entry) -> bool:
            return lone_row(block, _row_name(entry)) == entry

        for entry, power in sorted(block.factors, key=lambda f: (not is_lone(f[0]), -len(f[0].indices))):
            if entry.domain.rows is None or power < 1:
                continue
            rest, row, name = block.changed(times=[(entry, -1)]), entry.indices[0], _row_name(entry)
            own = [c for c in block.constraints if c.slope(name)]
            rows = (row, row)
            is_run_of_rows = name in block.bound and lone_row(block, name)
            if is_run_of_rows and len(own) == 1 and abs(own[0].slope(name)) == 1:
                bound = own[0].solved_for(name)
                rest = rest.changed(without=own, freeing=name)
                rows = (bound, region.high) if own[0].slope(name) > 0 else (region.low, bound)
            names = {old: f"~{n}" for n, old in enumerate(rest.bound)}
            values = {old: index(new) for old, new in names.items()}
            rest, rows = rest.renamed(names), (rows[0].substitute(values), rows[1].substitute(values))
            exist = rows[0], entry.domain.rows - 1 - rows[1], rows[1] - rows[0] + 1
            if all(region.implies(constraint, self._ranges(rest)) for constraint in exist):
                yield (rest, entry.substitute(values).in_row(whole(0))), rows

    def _share_out(self, level: list[int]) -> set[int]:
        """Put atoms into families, and return the atoms that their wholes mention."""
        columns: dict[_Column, dict[int, _Rows]] = defaultdict(dict)
        for atom in level:
            if reading := next(self._readings(atom), None):
                columns[reading[0]][atom] = reading[1]
        mentioned: set[int] = set()
        for (rest, column), members in columns.items():
            local = self._ranges(rest)
            while members:
                shares: dict[int, _Rows] = {}
                for atom, rows in members.items():
                    if all(self._are_apart(rows, other, local) for other in shares.values()):
                        shares[atom] = rows
                members = {atom: rows for atom, rows in members.items() if atom not in shares}
                mentioned |= self._add_family(rest, column, shares)
        return mentioned

    def _are_apart(self, first: _Rows, second: _Rows, local: frozenset[Affine]) -> bool:
        gaps = (second[0] - first[1] - 1, first[0] - second[1] - 1)
        if any(self._region.implies(gap, local) for gap in gaps):
            return True
        return any(self._region.settle(gap) for gap in gaps if gap.names.issubset(self._region.open_indices))

    def _add_family(self, rest: Block, column: Entry, shares: dict[int, _Rows]) -> set[int]:
        region, local = self._region, self._ranges(rest)
        total, room = self._normaliser.sums.reduce(rest), column.domain.rows or K
        inside = [c for rows in shares.values() for c in (rows[0] - region.low, region.high - rows[1])]
        if rest.bound and room == K and not column.names and all(region.implies(c, local) for c in inside):
            ends = (self._atoms.polynomial(column.in_row(row)) for row in region.singles)
            total, room = total.times(ONE - add(ends), self._normaliser.budget), region.high - region.low + 1
        if any(power < 0 for _, power in total.occurrences):
            return set()
        spare = sum((first - last - 1 for first, last in shares.values()), room) - 1
        if not rest.constraints:  # one term with a row to spare is enough
            spare = spare.substitute(
                {name: region.low if spare.slope(name) < 0 else region.high for name in rest.bound}
            )
        if spare.names.issubset(region.open_indices) and region.settle(spare):
            self.families.append(Family(total, tuple(shares)))
        else:
            self.facts.append(has_sign(total - add(map(variable, shares)), NONNEGATIVE))
        return set(total.degrees)

    def _bounds(self, number: int) -> Iterator[SignFormula]:
        """Other bounds on a positive sum: from its other factors, and from its terms at the free indices."""
        block, region, sums = self._block(number), self._region, self._normaliser.sums
        if not block.bound:
            return
        for (rest, _), _ in list(self._readings(number))[1:]:
            yield has_sign(sums.reduce(rest) - variable(number), POSITIVE)
        for entry, _ in block.factors:
            if entry.name == COUNT:
                rest_sum = sums.reduce(block.changed(times=[(entry, -1)]))
                for end, side in ((region.low, 1), (region.high, -1)):
                    bound = sums.count(end).times(rest_sum, self._normaliser.budget)
                    yield has_sign((variable(number) - bound).scaled(side), NONNEGATIVE)
        for name in region.open_indices if len(block.bound) == 1 else ():
            term = block.substitute({block.bound[0]: index(name)})
            inside = between(index(name), region.low, region.high)
            yield has_sign(
                variable(number) - sums.reduce(term.changed(given=inside, freeing=block.bound[0])),
                NONNEGATIVE,
            )

    def unconstrained(self, polynomial: Polynomial) -> Polynomial:
        """A polynomial of the same sign in the new variables."""
        budget = self._normaliser.budget
        for family in self.families:
            shares = set(family.shares)
            if shares.isdisjoint(polynomial.degrees):
                continue
            by_degree: dict[int, dict[Monomial, Number]] = defaultdict(dict)
            for monomial, coefficient in polynomial.terms.items():
                by_degree[sum([power for atom, power in monomial if atom in shares])][monomial] = coefficient
            scale, polynomial, wholes = ONE + add(map(variable, shares)), Polynomial(), ONE
            for degree in range(max(by_degree) + 1):
                part = Polynomial.of_distinct(by_degree[degree])
                polynomial = polynomial.times(scale, budget) + part.times(wholes, budget)
                wholes = wholes.times(family.whole, budget)
        return polynomial

    def restored(self, solution: Assignment) -> Assignment:
        """A point in the new variables, in the old."""
        for family in reversed(self.families):
            if scale := 1 + sum(solution[share] for share in family.shares):
                solution.update(
                    {share: family.whole.at(solution) * solution[share] / scale for share in family.shares}
                )
        return solution


def _row_name(entry: Entry) -> str:
    return min((entry.indices or (whole(0),))[0].names, default="")
