"""The prover's own tree for a claim. Nothing in it is ever simplified, so no index or denominator is lost."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from sympy import Basic, Pow, S, log

from nbsym.proof.claims.affine import Affine, Range, inside, tightened, whole
from nbsym.proof.claims.relations import ANY_SIGN, NONNEGATIVE, Signs


@dataclass(frozen=True)
class Domain:
    """The values of a variable. With `rows`, that many entries along its first index add to 1."""

    signs: Signs = ANY_SIGN
    rows: Affine | None = None


@dataclass(frozen=True, eq=False)
class Node:
    @property
    def parts(self) -> tuple["Node", ...]:
        return ()

    @property
    def positions(self) -> tuple[Affine, ...]:
        return ()

    @cached_property
    def free(self) -> frozenset[str]:
        """The indices that its value depends on."""
        inner = frozenset[str]().union(*(part.free for part in self.parts))
        if isinstance(self, Over):
            inner -= {self.index}
        return inner.union(*(position.names for position in self.positions))


@dataclass(frozen=True, eq=False)
class Constant(Node):
    value: Fraction


@dataclass(frozen=True, eq=False)
class _OfPosition(Node):
    value: Affine

    @property
    def positions(self) -> tuple[Affine, ...]:
        return (self.value,)


class Count(_OfPosition):
    """An index or k, used as a number."""


class Holds(_OfPosition):
    """Whether an index expression is at least 0: true or false in logic, 1 or 0 in arithmetic."""


@dataclass(frozen=True, eq=False)
class Variable(Node):
    """A number such as r, or an entry of an array."""

    name: str
    indices: tuple[Affine, ...] = ()
    domain: Domain = Domain()

    @property
    def rows(self) -> Affine:
        """The length of a probability's column."""
        return self.domain.rows or whole(0)

    @property
    def positions(self) -> tuple[Affine, ...]:
        return self.indices


@dataclass(frozen=True, eq=False)
class Compound(Node):
    arguments: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.arguments


class Plus(Compound):
    pass


class Times(Compound):
    pass


@dataclass(frozen=True, eq=False)
class Element(Times):
    """An entry of one of the model's arrays, which exists only within `ranges`: a product of variables."""

    array: str
    indices: tuple[Affine, ...]
    ranges: tuple[tuple[Affine, Affine], ...]

    @property
    def positions(self) -> tuple[Affine, ...]:
        return self.indices


class Largest(Compound):
    pass


class Magnitude(Largest):
    """An absolute value: the larger of a number and its negative."""


class AllOf(Compound):
    pass


class AnyOf(Compound):
    pass


class Implication(AnyOf):
    """The negation of a premise, and a conclusion."""


class Negation(Compound):
    pass


class Alike(Compound):
    """Statements that are all true or all false."""


@dataclass(frozen=True, eq=False)
class Call(Compound):
    """A root, a logarithm or another function whose values are seldom rational."""

    source: Basic


@dataclass(frozen=True, eq=False)
class Power(Node):
    base: Node
    exponent: Affine
    source: Basic  # the base as it was written

    @property
    def parts(self) -> tuple[Node, ...]:
        return (self.base,)

    @property
    def positions(self) -> tuple[Affine, ...]:
        return (self.exponent,)

    @property
    def may_divide(self) -> bool:
        return bool(self.exponent.slopes) or self.exponent.constant < 0


@dataclass(frozen=True, eq=False)
class Over(Node):
    index: str
    low: Affine
    high: Affine
    body: Node

    @property
    def parts(self) -> tuple[Node, ...]:
        return (self.body,)

    @property
    def positions(self) -> tuple[Affine, ...]:
        return (self.low, self.high)

    @property
    def range(self) -> Range:
        return Range(self.index, self.low, self.high)

    @cached_property
    def is_irregular(self) -> bool:
        """Whether the body is anything but a polynomial in the entries that depend on the index."""
        return any(
            isinstance(node, Holds | Relation | Largest | Maximum | Call)
            or (isinstance(node, Power) and node.may_divide)
            for node, _ in walk(self.body)
            if self.index in node.free
        )

    @cached_property
    def summands(self) -> tuple[Node, ...]:
        """The body, in parts whose denominators are best kept apart."""
        apart = isinstance(self, Total) and isinstance(self.body, Plus) and self.is_irregular
        return self.body.parts if apart else (self.body,)


class Total(Over):
    pass


class Maximum(Over):
    pass


@dataclass(frozen=True, eq=False)
class Relation(Node):
    """left - right has one of these signs: true or false in logic, 1 or 0 in arithmetic."""

    left: Node
    right: Node
    signs: Signs
    source: Basic | None = None

    @property
    def parts(self) -> tuple[Node, ...]:
        return (self.left, self.right)

    @property
    def ordered(self) -> tuple[Node, Node] | None:
        """The larger side and the smaller, if it is an inequality."""
        if (1 in self.signs) == (-1 in self.signs):
            return None
        return (self.left, self.right) if 1 in self.signs else (self.right, self.left)


_Kind = TypeVar("_Kind", bound=Node)
NOUGHT, UNITY, FALSE = Constant(Fraction(0)), Constant(Fraction(1)), AnyOf(())


def as_position(node: Node) -> Affine | None:
    if isinstance(node, Constant) and node.value.denominator == 1:
        return whole(int(node.value))
    return node.value if isinstance(node, Count) else None


def minus(node: Node) -> Node:
    if isinstance(node, Constant):
        return Constant(-node.value)
    return Count(-node.value) if isinstance(node, Count) else Times((Constant(Fraction(-1)), node))


def difference(left: Node, right: Node) -> Node:
    return Plus((left, minus(right)))


def complement(node: Node) -> Node:
    return difference(UNITY, node)


def signed(value: Node, signs: Signs) -> Relation:
    return Relation(value, NOUGHT, signs)


def at_least(larger: Node, smaller: Node) -> Relation:
    return Relation(larger, smaller, NONNEGATIVE)


def implies(premises: Iterable[Node], conclusion: Node) -> Node:
    """Unlike an `Implication`, its premises are not the user's, and are never taken on the boundary."""
    return AnyOf((Negation((AllOf(tuple(premises)),)), conclusion))


@dataclass(frozen=True, eq=False)
class SameIndex(Times):
    """1 where the gap between two positions is 0."""

    gap: Affine


def is_zero(gap: Affine) -> Node:
    return SameIndex((Holds(gap), Holds(-gap)), gap)


@dataclass(frozen=True, eq=False)
class LargerIndex(Plus):
    """The larger of two positions, in a form that sums can be split on."""

    first: Affine
    second: Affine


def largest(values: tuple[Node, ...]) -> Node:
    first, second = as_position(values[0]), as_position(values[-1])
    if first is None or second is None or len(values) > 2:
        return Largest(values)
    excess = first - second
    return LargerIndex((Count(second), Times((Holds(tightened(excess)), Count(excess)))), first, second)


def magnitude(value: Node) -> Node:
    both = (value, minus(value))
    return Magnitude(both) if as_position(value) is None else largest(both)


def within(node: Node, ranges: Sequence[Range]) -> Node:
    """`node` holds wherever these indices are in their ranges."""
    return implies(map(Holds, inside(ranges)), node) if ranges else node


def letter_of(name: str) -> str:
    """The letter that the user gave a bound index."""
    return name.partition("'")[0]


def comparisons(statement: Node) -> Iterator[Relation]:
    """Those that a statement joins, but not those inside its formulas."""
    if isinstance(statement, Relation):
        yield statement
    else:
        yield from (found for part in statement.parts for found in comparisons(part))


def walk(*roots: Node) -> Iterator[tuple[Node, tuple[Range, ...]]]:
    """Each node with the ranges around it, outermost first. Shared nodes come once for each place."""
    pending: list[tuple[Node, tuple[Range, ...]]] = [(root, ()) for root in reversed(roots)]
    seen = set()
    while pending:
        place = node, around = pending.pop()
        if place not in seen:
            seen.add(place)
            yield place
            inner = (*around, node.range) if isinstance(node, Over) else around
            pending.extend((part, inner) for part in reversed(node.parts))


def find(kind: type[_Kind], *roots: Node, outermost: bool = False) -> list[_Kind]:
    """The nodes of one kind; if `outermost`, only those that are in no sum or maximum."""
    return [node for node, around in walk(*roots) if isinstance(node, kind) and not (outermost and around)]


def is_square_root(node: Node) -> bool:
    return isinstance(node, Call) and bool(node.source.is_Pow) and node.source.exp is S.Half


def is_partial(node: Node) -> bool:
    """Whether it is a call that needs its first argument to be positive, or not negative."""
    return isinstance(node, Call) and isinstance(node.source, log | Pow)
