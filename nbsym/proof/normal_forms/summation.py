"""The normal form of a sum for symbolic k.

Each rule is an identity between finite sums. A rule may bring in entries past the ends of an array; these
cancel again, and meanwhile stand for any positive numbers whose columns sum to 1.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, combinations, product

from nbsym.proof.claims.affine import SIZE, Affine, K, between, contradictory, index, whole
from nbsym.proof.limits import Budget, Unsupported
from nbsym.proof.normal_forms.atoms import COUNT, Atoms, Block, Entry, counter, lone_row
from nbsym.proof.normal_forms.polynomial import ONE, Monomial, Number, Polynomial, add, multiply, number
from nbsym.proof.normal_forms.ranges import anchor, power_sum, reindexed, tightest
from nbsym.proof.normal_forms.region import Region

Rewriting = list[tuple[Number, Block]]
_OVERHANG = 12  # how far outside the middle a range that depends on another index may reach
_MAX_BOUNDARY = 300
_RULE_WORK = 30


class FarRange(Unsupported):
    pass


class Summation:
    """Rewrites blocks as polynomials in atoms.

    By default whole columns collapse to 1 and independent sums come apart. If `ordered`, row 0 is eliminated
    instead and all indices are put in order: slower, but what then remains cannot cancel.
    """

    def __init__(self, atoms: Atoms, region: Region, budget: Budget, *, ordered: bool = False) -> None:
        self.atoms, self.region, self.budget, self.ordered = atoms, region, budget, ordered
        self._known: dict[tuple[Block, frozenset[Affine]], Polynomial] = {}

    def total(
        self, body: Polynomial, name: str, low: Affine, high: Affine, local: frozenset[Affine]
    ) -> Polynomial:
        """The sum of `body` over an index. `local` constrains the indices of the sums around this one."""

        def summed(monomial: Monomial) -> Polynomial:
            outside = tuple(power for power in monomial if name not in self.atoms.names[power[0]])
            block = self.flattened(power for power in monomial if power not in outside)
            if not (block.bound or block.constraints) and all(e.name == COUNT for e, _ in block.factors):
                pieces = self._power_sums(Block(), sum(power for _, power in block.factors), low, high)
            else:
                (fresh,) = block.unused_names(1)
                pieces = self._spread(block.substitute({name: index(fresh)}), fresh, low, high, local)
            total = add(self.reduce(piece, local).scaled(weight) for weight, piece in pieces)
            return total.times(Polynomial([(outside, 1)]), self.budget)

        return body.mapped(summed)

    def flattened(self, monomial: Iterable[tuple[int, int]]) -> Block:
        block = Block()
        for atom, power in monomial:
            self.budget.spend(_RULE_WORK * abs(power) ** 2 if isinstance(self.atoms[atom], Block) else 1)
            block = block.joined(self.atoms[atom], power)
        return block

    def count(self, position: Affine) -> Polynomial:
        position = self.region.at_size(position)
        parts = (self.atoms.polynomial(counter(name)).scaled(slope) for name, slope in position.slopes)
        return add([number(position.constant), *parts])

    def reduce(self, block: Block, local: frozenset[Affine] = frozenset()) -> Polynomial:
        if (block, local) not in self._known:
            pending: Rewriting = [(1, block)]
            parts = []
            while pending:
                weight, current = pending.pop()
                self.budget.spend(_RULE_WORK)
                rewriting = self._rewritten(current, local)
                if rewriting is None:
                    parts.append(self._as_atoms(current).scaled(weight))
                else:
                    pending.extend((weight * factor, piece) for factor, piece in rewriting)
            self._known[block, local] = add(parts)
        return self._known[block, local]

    def _rewritten(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        rules = (self._settle, self._anchor, self._tidy, self._expand_counts, self._count_out)
        for rule in (*rules, *((self._eliminate_row, self._order) if self.ordered else (self._collapse,))):
            if (rewriting := rule(block, local)) is not None:
                return rewriting
        return None

    def _spread(
        self, block: Block, name: str, low: Affine, high: Affine, local: frozenset[Affine]
    ) -> Rewriting:
        """A sum from `low` to `high` is one over the middle, and single terms on either side of it."""
        region = self.region
        block = block.changed(given=between(index(name), low, high))
        before = [region.low - 1 - n for n in range(self._overhang(low - region.low, local))]
        after = [region.high + 1 + n for n in range(self._overhang(region.high - high, local))]
        return [
            (1, block.changed(binding=[name])),
            *((1, block.substitute({name: at})) for at in before + after),
        ]

    def _overhang(self, room: Affine, local: frozenset[Affine]) -> int:
        if not room.slopes and room.constant > -_MAX_BOUNDARY:
            return max(-room.constant, 0)
        for extra in range(_OVERHANG + sum(self.region.margins)):
            if self.region.implies(room + extra, local):
                return extra
        raise FarRange("a sum runs far outside 0 to k - 1")

    def _pinned(self, block: Block, name: str, value: Affine) -> Block:
        inside = between(value, self.region.low, self.region.high)
        return block.substitute({name: value}).changed(given=inside, freeing=name)

    def _settle(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        """Decide the constraints that mention no bound index."""
        settled = []
        for constraint in block.constraints:
            if constraint.names.issubset(self.region.open_indices):
                if not self.region.settle(constraint):
                    return []
                settled.append(constraint)
            elif constraint.names.isdisjoint(block.bound):
                if self.region.implies(constraint.negation(), local):
                    return []
                if self.region.implies(constraint, local):
                    settled.append(constraint)
            elif len(constraint.names) > 1 and not _is_order(constraint, block):
                middle = self.region.in_middle(block.bound)
                if self.region.implies(constraint.negation(), middle):
                    return []
                if self.region.implies(constraint, middle):
                    settled.append(constraint)
        if settled:
            return [(1, block.changed(without=settled))]
        return [] if len(block.constraints) > 1 and contradictory(frozenset(block.constraints)) else None

    def _anchor(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        """Shift or reverse an index so that the first entry that uses it has it plain."""
        for name in block.bound:
            uses = [
                (e.name, n, at) for e, _ in block.factors if e.name != COUNT for n, at in enumerate(e.indices)
            ]
            use = anchor(name, (use for use in uses if use[2].names == {name}))
            if use is not None and use != index(name):
                old, low, high = reindexed(name, use, self.region.low, self.region.high)
                shifted = block.substitute({name: old}).changed(freeing=name)
                return self._spread(shifted, name, low, high, local)
            if use is None and (use := anchor(name, uses)):  # a convolution, such as q[name - other]
                old, low, high = reindexed(name, use, self.region.low, self.region.high)
                own, middle = index(name), self.region
                shifted = block.substitute({name: old}).changed(freeing=name, given=between(own, low, high))
                known = local.union(middle.in_middle(shifted.bound), shifted.constraints)
                with suppress(FarRange):
                    before, after = (self._overhang(c, known) for c in between(own, middle.low, middle.high))
                    return self._spread(shifted, name, middle.low - before, middle.high + after, local)
        return None

    def _tidy(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        """Move each constraint to a strict order or to an end of the middle, pulling out the terms passed."""
        for constraint in block.constraints:
            name = next((name for name in block.bound if abs(constraint.slope(name)) == 1), None)
            if name is None:
                continue
            ends = between(index(name), self.region.low, self.region.high)
            always = [end for end in ends if end.slopes == constraint.slopes]
            never = [end.negation() for end in ends if (-end).slopes == constraint.slopes]
            target = [*always, *never, Affine(constraint.slopes, -1 - constraint.slope(SIZE))][0]
            if constraint == target and not (always or never):
                continue
            rest = block.changed(without=[constraint])
            moved: Rewriting = [] if never else [(1, rest if always else rest.changed(given=[target]))]
            slack = constraint.constant - target.constant
            if (always and slack >= 0) or (never and slack <= 0):
                return moved
            if abs(slack) > _MAX_BOUNDARY:
                raise Unsupported(f"a limit is more than {_MAX_BOUNDARY} from the ends of its array")
            passed = (constraint - n for n in range(min(slack, 0), max(slack, 0)))
            return moved + [
                (1 if slack > 0 else -1, self._pinned(rest, name, z.solved_for(name))) for z in passed
            ]
        return None

    def _expand_counts(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        for entry, _ in block.factors:
            if entry.name == COUNT and not entry.names.isdisjoint(block.bound):
                (position,) = entry.indices
                if position != index(position.slopes[0][0]):
                    rest = block.changed(times=[(entry, -1)])
                    parts = [(n, rest.changed(times=[(counter(v), 1)])) for v, n in position.slopes]
                    return [*parts, (position.constant, rest)] if position.constant else [*parts]
        return None

    def _count_out(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        """Sum in closed form over an index that no array uses, for each choice of its tightest bounds."""
        for name in block.bound:
            own = [c for c in block.constraints if c.slope(name)]
            in_use = any(name in entry.names for entry, _ in block.factors if entry.name != COUNT)
            if in_use or any(abs(c.slope(name)) != 1 for c in own):
                continue
            power = dict(block.factors).get(counter(name), 0)
            rest = block.changed(times=[(counter(name), -power)], without=own, freeing=name)
            lows = [*(c.solved_for(name) for c in own if c.slope(name) > 0), self.region.low]
            highs = [*(c.solved_for(name) for c in own if c.slope(name) < 0), self.region.high]
            pieces: Rewriting = []
            for (low, above), (high, below) in product(tightest(lows, 1), tightest(highs, -1)):
                pieces += self._power_sums(rest.changed(given=[*above, *below]), power, low, high)
            return pieces
        return None

    def _power_sums(self, block: Block, power: int, low: Affine, high: Affine) -> Rewriting:
        self.budget.spend(power**3)
        return [
            (sign * weight, block.changed(times=[(Entry(COUNT, (end,)), degree)], given=[high - low + 1]))
            for (degree, weight), (sign, end) in product(power_sum(power), ((1, high + 1), (-1, low)))
        ]

    def _collapse(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        """A whole column is 1; its rows above some index are 1 less the others."""
        rows = {name: entry for name in block.bound if (entry := lone_row(block, name))}
        for name, entry in rows.items():
            own = [c for c in block.constraints if c.slope(name)]
            if not own:
                rest = block.changed(times=[(entry, -1)], freeing=name)
                others = (entry.substitute({name: row}) for row in self.region.singles)
                return [(1, rest), *((-1, rest.changed(times=[(other, 1)])) for other in others)]
            if len(own) == 1 and own[0].slope(name) == 1 and own[0].names & set(rows) == {name}:
                rest = block.changed(without=own)
                return [(1, rest), (-1, rest.changed(given=[own[0].negation()]))]
        return None

    def _eliminate_row(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        for entry, power in block.factors:
            if entry.domain.rows == K and entry.indices[0] == whole(0) and power > 0:
                rest = block.changed(times=[(entry, -1)])
                (name,) = block.unused_names(1)
                column = entry.in_row(index(name))
                others = (rest.joined(column.substitute({name: row}), 1) for row in self.region.singles[1:])
                middle = rest.changed(times=[(column, 1)], binding=[name])
                return [(1, rest), (-1, middle), *((-1, other) for other in others)]
        return None

    def _order(self, block: Block, local: frozenset[Affine]) -> Rewriting | None:
        for first, second in chain(
            combinations(block.bound, 2), product(block.bound, self.region.open_indices)
        ):
            gap = index(second) - index(first)
            if gap - 1 not in block.constraints and -gap - 1 not in block.constraints:
                apart: Rewriting = [(1, block.changed(given=[side - 1])) for side in (gap, -gap)]
                return [*apart, (1, self._pinned(block, first, index(second)))]
        return None

    def _as_atoms(self, block: Block) -> Polynomial:
        groups = [{name} for name in block.bound]
        for names in chain((e.names for e, _ in block.factors), (c.names for c in block.constraints)):
            if linked := [group for group in groups if group & names]:
                groups = [group for group in groups if group not in linked] + [set().union(*linked)]
        parts = [ONE]
        for group in groups:
            factors = tuple(factor for factor in block.factors if factor[0].names & group)
            part = Block(
                tuple(sorted(group)), factors, tuple(c for c in block.constraints if c.names & group)
            )
            parts.append(self.atoms.polynomial(part.canonical(self.budget)))
        for entry, power in block.factors:
            if entry.names.isdisjoint(block.bound):
                if entry.name == COUNT:
                    parts += [self.count(entry.indices[0])] * power
                else:
                    parts.append(self.atoms.polynomial(entry, power))
        guards = (Block(constraints=(c,)) for c in block.constraints if c.names.isdisjoint(block.bound))
        return multiply([*parts, *map(self.atoms.polynomial, guards)], self.budget)


def _is_order(constraint: Affine, block: Block) -> bool:
    return constraint.names.issubset(block.bound) and sorted(n for _, n in constraint.slopes) == [-1, 1]
