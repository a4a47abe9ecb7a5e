"""A formula as a ratio of polynomials in atoms, within one region of k and the free indices."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from nbsym.proof.claims import evident, tree
from nbsym.proof.claims.affine import Affine, between, index, solvable, whole
from nbsym.proof.claims.tree import Node, Over, find
from nbsym.proof.limits import Budget, Undefined, Unsupported
from nbsym.proof.normal_forms.atoms import LOCAL, Atoms, Block, Entry, is_local
from nbsym.proof.normal_forms.opaque import Content, Opaque
from nbsym.proof.normal_forms.polynomial import ONE, Polynomial, add
from nbsym.proof.normal_forms.ranges import anchor, reindexed
from nbsym.proof.normal_forms.ratio import Ratio, add_ratios, product
from nbsym.proof.normal_forms.reciprocals import Reciprocals
from nbsym.proof.normal_forms.region import Region
from nbsym.proof.normal_forms.summation import FarRange, Summation

_MAX_WRITTEN_OUT = 5000  # terms of one sum


@dataclass(frozen=True)
class IndexScope:
    """The values of the indices, and the ranges of those whose sums are still being worked on."""

    values: Mapping[str, Affine]
    local: frozenset[Affine] = frozenset()
    depth: int = 0

    @property
    def next_name(self) -> str:
        return f"{LOCAL}{self.depth}"

    def at(self, name: str, value: Affine) -> "IndexScope":
        return IndexScope({**self.values, name: value}, self.local, self.depth)

    def inside(self, name: str, low: Affine, high: Affine, value: Affine | None = None) -> "IndexScope":
        own = index(self.next_name)
        local = self.local.union(between(own, low, high))
        return IndexScope({**self.values, name: value or own}, local, self.depth + 1)


class Normaliser:
    def __init__(self, region: Region, budget: Budget) -> None:
        self.region, self.budget = region, budget
        self.atoms = Atoms()
        self.sums = Summation(self.atoms, region, budget)
        self.opaque = Opaque(self.atoms, budget)
        self.reciprocals = Reciprocals(self.sums, self.opaque)
        self.scope = IndexScope(region.values)
        self.divisors: dict[Polynomial, None] = {}  # the claim is made only where these are not zero
        self._known: dict[tuple[Node, tuple[Affine, ...]], Ratio] = {}

    def position(self, position: Affine, scope: IndexScope) -> Affine:
        return self.region.natural(position.substitute(scope.values))

    def value(self, node: Node, scope: IndexScope) -> Ratio:
        own = {name: scope.values[name] for name in sorted(node.free)}
        if scope.depth and any(map(is_local, own.values())):
            return self._value(node, scope)
        key = node, tuple(own.values())
        if key not in self._known:
            self._known[key] = self._value(node, IndexScope(own))
        return self._known[key]

    def difference(self, left: Ratio, right: Ratio) -> Ratio:
        return add_ratios([left, -right], self.budget)

    def _value(self, node: Node, scope: IndexScope) -> Ratio:
        self.budget.spend(5)
        parts = [self.value(part, scope) for part in node.parts] if not isinstance(node, Over) else []
        positions = tuple(self.position(position, scope) for position in node.positions)
        match node:
            case tree.Constant():
                return Ratio(node.value)
            case tree.Count():
                return Ratio.of(self.sums.count(positions[0]))
            case tree.Holds():
                return Ratio.of(self.sums.reduce(Block(constraints=positions), scope.local))
            case tree.Variable():
                return Ratio.of(self._entry(Entry(node.name, positions, node.domain)))
            case tree.Plus():
                return add_ratios(parts, self.budget)
            case tree.Times():
                return product(parts)
            case tree.Power():
                return self._power(parts[0], positions[0])
            case tree.Largest():
                return self._largest(parts)
            case tree.Relation():
                return self.opaque.indicator(self.difference(*parts), node.signs)
            case tree.Call():
                return self.opaque.call(node.source.func, parts)
            case Over():
                pieces = list(self._pieces(node, *positions, scope=scope))
                return (
                    add_ratios(pieces, self.budget) if isinstance(node, tree.Total) else self._largest(pieces)
                )
        raise TypeError(node)

    def _entry(self, entry: Entry) -> Polynomial:
        """Where a column has a known length, its last row is 1 less the others."""
        rows = entry.domain.rows
        if rows is None or (rows.slopes and not self.region.written_out):
            return self.atoms.polynomial(entry)
        last = self.region.natural(rows - 1) if rows.slopes else rows - 1
        if not rows.slopes:
            entry = entry.in_row(self._single_row(entry.indices[0], rows.constant))
        if entry.indices[0] != last:
            return self.atoms.polynomial(entry)
        return ONE - add(self.atoms.polynomial(entry.in_row(whole(row))) for row in range(last.constant))

    def _single_row(self, row: Affine, rows: int) -> Affine:
        """A row of a column of fixed length, as a plain number."""
        row = self.region.at_size(row)
        if not row.slopes:
            return row
        if is_local(row):
            raise Unsupported("a sum of varying length runs over an index with a fixed range")
        return next((whole(n) for n in range(-1, rows) if self.region.settle(-row + n)), whole(rows))

    def _power(self, base: Ratio, exponent: Affine) -> Ratio:
        exponent = self.region.at_size(exponent)
        if exponent.slopes:
            return self.opaque.value(Content("power", (base,), (exponent,)))
        if exponent.constant < 0 and not self.opaque.local_names(base):
            self.divisors.update(dict.fromkeys(base.factors))
        return base**exponent.constant

    def _largest(self, values: list[Ratio]) -> Ratio:
        if not values:
            raise Unsupported("a maximum is taken over an empty range")

        def at_least(larger: Ratio, smaller: Ratio) -> bool:
            may_cancel = all(map(self.atoms.is_positive_entry, larger.variables ^ smaller.variables))
            return may_cancel and self.atoms.is_evidently_nonnegative(self.difference(larger, smaller))

        kept: list[Ratio] = []
        for value in values:
            if not any(at_least(other, value) for other in kept):
                kept = [*(other for other in kept if not at_least(value, other)), value]
        return kept[0] if len(kept) == 1 else self.opaque.value(Content("largest", tuple(kept)))

    def _pieces(self, node: Over, low: Affine, high: Affine, *, scope: IndexScope) -> Iterator[Ratio]:
        """The values whose sum or maximum `node` is."""
        width = high - low
        if not width.slopes and width.constant < _MAX_WRITTEN_OUT:
            self.budget.spend(max(width.constant, 0))
            for step in range(width.constant + 1):
                yield self.value(node.body, scope.at(node.index, low + step))
            return
        if self._is_empty(node, width, scope):
            return
        old = index(scope.next_name)
        if use := self._anchor(node, scope):
            old, low, high = reindexed(scope.next_name, use, low, high)
        if node.is_irregular and not (is_local(low) or is_local(high)):
            # What is opaque at a general index may not be so at an end, so the ends are worked out directly.
            ends, low, high = self._ends_apart(low, high)
            for end in ends:
                yield self.value(node.body, scope.at(node.index, old.substitute({scope.next_name: end})))
            if not self.region.settle(high - low):
                return
        inner = scope.inside(node.index, low, high, old)
        try:
            bodies = [self.value(part, inner) for part in node.summands]
        except Undefined:
            raise Unsupported("a denominator inside a sum is zero") from None
        for body in bodies:
            yield self._over_range(node, body, low, high, scope)

    def _ends_apart(self, low: Affine, high: Affine) -> tuple[list[Affine], Affine, Affine]:
        """The indices that lie outside the middle, and the limits of the rest."""
        region, ends = self.region, []
        while region.settle(high - low) and not region.settle(low - region.low):
            self.budget.spend(50)
            ends.append(low)
            low += 1
        while not high.names and region.settle(high - low) and not region.settle(region.high - high):
            if (high - region.high).slopes:
                break
            self.budget.spend(50)
            ends.append(high)
            high -= 1
        return ends, low, high

    def _over_range(self, node: Over, body: Ratio, low: Affine, high: Affine, scope: IndexScope) -> Ratio:
        name = scope.next_name
        if isinstance(node, tree.Maximum):
            varies = name in self.opaque.local_names(body)
            return self.opaque.value(Content("maximum", (body,), (low, high)), name) if varies else body
        if not (evident.is_defined(node.body) or self.region.implies(high - low, scope.local)):
            body = self.reciprocals.never_cancelling(body, name)
        return self.total(body, low, high, scope)

    def _is_empty(self, node: Over, width: Affine, scope: IndexScope) -> bool:
        """A body that may have no value is worked out only where the sum has a term."""
        if not evident.is_defined(node.body):
            around = (f"{LOCAL}{depth}" for depth in reversed(range(scope.depth)))
            return not all(map(self.region.settle, solvable(scope.local | {width}, around)))
        return bool(width.names) and not is_local(width) and not self.region.settle(width)

    def _anchor(self, node: Over, scope: IndexScope) -> Affine | None:
        """The position to sum over instead of the index, where the rules for blocks would not find it."""
        renamed = scope.at(node.index, index(scope.next_name))
        uses = [
            (entry.name, axis, self.position(at, renamed))
            for entry in find(tree.Variable, node.body)
            for axis, at in enumerate(entry.indices)
            if at.slope(node.index) and at.names <= set(renamed.values)
        ]
        plain = anchor(scope.next_name, (use for use in uses if use[2].names == {scope.next_name}))
        if plain is None:
            return anchor(scope.next_name, uses)
        return plain if node.is_irregular or isinstance(node, tree.Maximum) else None

    def total(self, body: Ratio, low: Affine, high: Affine, scope: IndexScope) -> Ratio:
        """The sum of `body` over the scope's next index."""
        name = scope.next_name
        varying = {
            f: e for f, e in body.factors.items() if name in self.opaque.local_names(Ratio.of_factor(f))
        }
        outside = Ratio(body.scale, {f: e for f, e in body.factors.items() if f not in varying})
        inside = Ratio(1, varying)
        summand = self.reciprocals.quotient(inside.numerator(self.budget), dict(inside.denominator().factors))
        try:
            summed = self.sums.total(summand, name, low, high, scope.local)
        except FarRange:
            parts = (
                Ratio(c)
                * self.opaque.value(Content("sum", (Ratio.of(Polynomial([(m, 1)])),), (low, high)), name)
                for m, c in summand.terms.items()
            )
            return outside * add_ratios(parts, self.budget)
        return outside * self.reciprocals.as_fractions(summed)
