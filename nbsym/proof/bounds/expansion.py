"""A formula as a list of terms, each a product under its sums, with no sum worked out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from sympy import S

from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import Affine, Range, index, whole
from nbsym.proof.claims.rewriting import fresh, key, substituted
from nbsym.proof.claims.tree import Node, find
from nbsym.proof.limits import TOO_LARGE, Budget, Unsupported

_MAX_TERMS, _MAX_POWER, _MAX_DIVISORS = 100, 12, 24


@dataclass(frozen=True)
class SumTerm:
    scale: Fraction = Fraction(1)
    factors: Mapping[str, tuple[Node, int]] = field(default_factory=dict)  # each by its key, with its power
    ranges: tuple[Range, ...] = ()  # outermost first

    @staticmethod
    def of(factors: Iterable[tuple[Node, int]]) -> "SumTerm":
        term = SumTerm()
        for factor, power in factors:
            term *= SumTerm(factors={key(factor): (factor, power)})
        return term

    @property
    def indices(self) -> list[str]:
        return [over.name for over in self.ranges]

    def __mul__(self, other: "SumTerm") -> "SumTerm":
        factors = dict(self.factors)
        for name, (factor, power) in other.factors.items():
            factors[name] = factor, power + factors.get(name, (factor, 0))[1]
        kept = {name: pair for name, pair in factors.items() if pair[1]}
        return SumTerm(self.scale * other.scale, kept, self.ranges + other.ranges)

    def __neg__(self) -> "SumTerm":
        return replace(self, scale=-self.scale)

    def __pow__(self, exponent: int) -> "SumTerm":
        """Of a term with no sums."""
        return SumTerm(
            self.scale**exponent, {name: (f, n * exponent) for name, (f, n) in self.factors.items()}
        )

    def at(self, values: Mapping[str, Affine]) -> "SumTerm":
        """The product alone, at these values of its indices."""
        moved = ((substituted(f, values) if f.free & set(values) else f, n) for f, n in self.factors.values())
        return replace(SumTerm.of(moved), scale=self.scale)

    def renamed(self, names: Iterable[str]) -> "SumTerm":
        values = dict(zip(self.indices, map(index, names), strict=True))
        ranges = (
            Range(min(values[name].names), low.substitute(values), high.substitute(values))
            for name, low, high in self.ranges
        )
        return replace(self.at(values), ranges=tuple(ranges))

    def varying(self) -> "SumTerm":
        """Without the factors that could stand outside its sums."""
        own = set(self.indices)
        return SumTerm(
            Fraction(1), {name: f for name, f in self.factors.items() if f[0].free & own}, self.ranges
        )

    @property
    def node(self) -> Node:
        powers = (f if n == 1 else tree.Power(f, whole(n), S.One) for f, n in self.factors.values())
        node: Node = tree.Times((tree.Constant(self.scale), *powers))
        for name, low, high in reversed(self.ranges):
            node = tree.Total(name, low, high, node)
        return node


def total(parts: Iterable[SumTerm]) -> Node:
    return tree.Plus((tree.NOUGHT, *(term.node for term in parts)))


def has_sum(node: Node) -> bool:
    return bool(find(tree.Total, node))


def expanded(node: Node, budget: Budget, bound: Mapping[str, Affine] | None = None) -> list[SumTerm]:
    """Brackets are multiplied out if they hold a sum, or stand outside all sums."""
    bound = bound or {}
    budget.spend(10)
    is_outside = node.free.isdisjoint(bound)
    if isinstance(node, tree.Constant):
        return [SumTerm(node.value)] if node.value else []
    if isinstance(node, tree.Count) and not node.value.substitute(bound).slopes:
        return expanded(tree.Constant(Fraction(node.value.substitute(bound).constant)), budget)
    if type(node) is tree.Plus and (is_outside or has_sum(node)):
        return [term for part in node.parts for term in expanded(part, budget, bound)]
    if isinstance(node, tree.Times) and not isinstance(node, tree.SameIndex):
        return _multiplied(expanded(part, budget, bound) for part in node.parts)
    if isinstance(node, tree.Total):
        low, high = (end.substitute(bound) for end in node.positions)
        if not (width := high - low).slopes and width.constant < _MAX_TERMS:
            places = (low + step for step in range(width.constant + 1))
            return [term for at in places for term in expanded(node.body, budget, {**bound, node.index: at})]
        over = SumTerm(ranges=(Range(own := fresh(node.index), low, high),))
        return [over * term for term in expanded(node.body, budget, {**bound, node.index: index(own)})]
    if (
        isinstance(node, tree.Power)
        and not node.exponent.slopes
        and 0 < abs(node.exponent.constant) <= _MAX_POWER
    ):
        power, base = node.exponent.constant, expanded(node.base, budget, bound)
        if len(base) == 1 and not base[0].ranges:
            return [base[0] ** power]
        if is_outside and power in (1, 2) and has_sum(node.base):
            return _multiplied(expanded(node.base, budget, bound) for _ in range(power))
        return [SumTerm.of([(substituted(node.base, bound), power)])]
    return [SumTerm.of([(substituted(node, bound), 1)])]


def multiplied_out(term: SumTerm, budget: Budget) -> list[SumTerm]:
    """With the brackets inside its sums opened too."""
    opened = ([SumTerm.of([(f, n)])] if n != 1 else expanded(f, budget) for f, n in term.factors.values())
    return _multiplied([[replace(term, factors={})], *opened])


def _multiplied(sums: Iterable[list[SumTerm]]) -> list[SumTerm]:
    products = [SumTerm()]
    for parts in sums:
        if len(products) * len(parts) > _MAX_TERMS:
            raise Unsupported(TOO_LARGE)
        products = [product * part for product in products for part in parts]
    return products


def over_one_denominator(node: Node, budget: Budget) -> tuple[list[SumTerm], list[tuple[Node, int]]]:
    """The numerator, and the factors of the denominator. Those that vary with a sum's index stay in its terms."""
    below: list[tuple[Node, int]] = []
    above = _collected(expanded(node, budget))
    while divisors := [
        (factor, -power)
        for term in above
        for factor, power in term.factors.values()
        if power < 0 and factor.free.isdisjoint(term.indices)
    ]:
        budget.spend(len(above))
        if len(below) == _MAX_DIVISORS:  # a fraction of fractions can bring the same divisor back for ever
            raise Unsupported(TOO_LARGE)
        below.append(max(divisors, key=lambda pair: pair[1]))
        above = _collected(part for term in above for part in _times(term, *below[-1], budget))
    return above, below


def _times(term: SumTerm, factor: Node, power: int, budget: Budget) -> list[SumTerm]:
    """The product, in which the factor first cancels and then is multiplied out."""
    own = term.factors.get(key(factor), (factor, 0))[1]
    rest = term * SumTerm.of([(factor, -own)])
    return _multiplied([[rest], *(expanded(factor, budget) for _ in range(power + own))])


def _collected(parts: Iterable[SumTerm]) -> list[SumTerm]:
    alike: dict[object, SumTerm] = {}
    for term in parts:
        plain = term.renamed(f"%{n}" for n in range(len(term.ranges)))
        shape = frozenset((name, power) for name, (_, power) in plain.factors.items()), plain.ranges
        alike[shape] = replace(term, scale=term.scale + (alike[shape].scale if shape in alike else 0))
    return [term for term in alike.values() if term.scale]
