"""A claim with its assumptions, and the values of k and of its free indices that it speaks of."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from sympy import Basic, S

from nbsym.algebra.model import Model
from nbsym.algebra.symbols import MAX_STAGES
from nbsym.errors import InputError
from nbsym.proof.boundary.faces import Face
from nbsym.proof.claims.affine import SIZE, Affine, eliminate, index
from nbsym.proof.claims.names import ModelNames
from nbsym.proof.claims.relations import NULL
from nbsym.proof.claims.translation import Translator, check_size
from nbsym.proof.claims.tree import Element, Maximum, Node, comparisons, find, walk
from nbsym.proof.limits import MAX_FREE_INDICES, Budget, Unsupported


@dataclass(frozen=True)
class Exclusion:
    """Constraints on k and the free indices under which something in a statement does not exist."""

    constraints: frozenset[Affine]
    place: tuple[Element, int, int] | None = field(default=None, compare=False)  # an entry, its axis and end

    def applies(self, values: Mapping[str, int]) -> bool:
        return all(constraint.at(values) >= 0 for constraint in self.constraints)


@dataclass(frozen=True)
class Statement:
    """It is asserted for each value 0, 1, 2, ... of its own `indices` at which its entries exist."""

    node: Node
    indices: tuple[str, ...] = ()

    @cached_property
    def exclusions(self) -> tuple[Exclusion, ...]:
        found: dict[Exclusion, None] = {}
        for node, around in walk(self.node):
            for violation, place in _violations(node):
                constraints = {violation}
                for each in reversed(around):
                    constraints = eliminate(constraints.union(each.constraints), each.name, exact=True)
                if all(c.slopes or c.constant >= 0 for c in constraints):
                    found[Exclusion(frozenset(constraints), place)] = None
        return tuple(found)

    @cached_property
    def reach(self) -> int:
        """How far from the ends of an array its indices are shifted."""
        return max(
            (abs(c.constant) for exclusion in self.exclusions for c in exclusion.constraints), default=0
        )

    def tried_below(self, size: int) -> int:
        return size + min(self.reach, MAX_STAGES) + 2

    def instances(
        self, values: Mapping[str, int], budget: Budget, beyond: int = 0
    ) -> Iterator[dict[str, int]]:
        """`values`, which hold k, with each choice of the statement's own indices up to a little past k."""
        for choice in product(range(self.tried_below(max(beyond, values[SIZE]))), repeat=len(self.indices)):
            budget.spend()
            extended = {**values, **dict(zip(self.indices, choice, strict=True))}
            if not any(exclusion.applies(extended) for exclusion in self.exclusions):
                yield extended


def _violations(node: Node) -> Iterator[tuple[Affine, tuple[Element, int, int] | None]]:
    if isinstance(node, Maximum):
        yield node.low - node.high - 1, None
    elif isinstance(node, Element):
        for axis, (position, (first, last)) in enumerate(zip(node.indices, node.ranges, strict=True)):
            yield first - position - 1, (node, axis, 0)
            yield position - last - 1, (node, axis, 1)


@dataclass(frozen=True)
class Problem:
    names: ModelNames
    claim: Statement
    assumptions: tuple[Statement, ...] = ()  # they share the claim's free indices
    unknown: tuple[str, ...] = ()  # symbols outside the model, which stand for any real numbers
    quantities: tuple[str, ...] = ()  # the built-in names that it uses
    firsts: tuple[tuple[str, int], ...] = ()  # the prover counts each free index from its first value
    excluded: tuple[Exclusion, ...] = ()  # besides those of its own statements
    faces: tuple[Face, ...] = ()  # of the model's boundary, already applied to the statements
    boundary: tuple[Basic | None, ...] = ()  # the premises that call for them
    placed: tuple[Basic | None, ...] = ()  # those of them whose face is proved at every size in question

    @property
    def model(self) -> Model:
        return self.names.model

    def first(self, name: str) -> int:
        return dict(self.firsts).get(name, 0)

    def on_boundary(self, node: Node) -> Node:
        for face in self.faces:
            node = face.applied(node)
        return node

    def assuming(self, *premises: Node) -> "Problem":
        return replace(self, assumptions=(*self.assumptions, *map(Statement, premises)))

    @property
    def roots(self) -> list[Node]:
        return [statement.node for statement in (self.claim, *self.assumptions)]

    @cached_property
    def nodes(self) -> list[Node]:
        return list(dict.fromkeys(find(Node, *self.roots)))

    @cached_property
    def is_equation(self) -> bool:
        return all(comparison.signs == NULL for comparison in comparisons(self.claim.node))

    @property
    def size_name(self) -> str:
        """What the model calls k; empty if it has no size."""
        return "".join(self.names.sizes[:1])

    @cached_property
    def exclusions(self) -> tuple[Exclusion, ...]:
        """Where the claim, or an assumption with no indices of its own, does not exist."""
        single = (assumption for assumption in self.assumptions if not assumption.indices)
        own = (exclusion for statement in (self.claim, *single) for exclusion in statement.exclusions)
        return tuple(dict.fromkeys((*self.excluded, *own)))

    @cached_property
    def horizon(self) -> int:
        """A k from which on the indices exist at every k or at none."""
        reach = max(statement.reach for statement in (self.claim, *self.assumptions))
        return min(2 + (1 + len(self.claim.indices)) * reach, MAX_STAGES)

    def cases(self, size: int, budget: Budget) -> Iterator[dict[str, int]]:
        """k with each choice of the free indices at which everything exists."""
        for values in self.claim.instances({SIZE: size}, budget):
            if not any(exclusion.applies(values) for exclusion in self.exclusions):
                yield values

    def exists_at(self, size: int, budget: Budget) -> bool:
        return next(self.cases(size, budget), None) is not None

    def why_missing(self, size: int) -> str:
        values = {SIZE: size} | {name: 2 * (name in self.names.sizes) for name in self.claim.indices}
        place = next((exclusion.place for exclusion in self.exclusions if exclusion.applies(values)), None)
        if place is None:
            return "a maximum is taken over an empty range"
        entry, axis, end = place
        defaults = dict(self.model.size_defaults)
        ends = [S(at).xreplace(defaults) for at in self.names.layouts[entry.array].array.axes[axis]]
        side = ("below", "above")[end]
        return f"an index of {entry.array} is {side} {ends[end]}, but its indices run from {ends[0]} to {ends[1]}"

    def claiming(self, node: Node, indices: Iterable[str] = (), where: Iterable[Affine] = ()) -> "Problem":
        """Another claim under the same assumptions, wherever this one exists and `where` holds of its indices."""
        outside = (Exclusion(frozenset({constraint.negation()})) for constraint in where)
        claim = Statement(node, (*self.claim.indices, *indices))
        return replace(self, claim=claim, excluded=(*self.exclusions, *outside))


def pose(claim: Basic, assumptions: Sequence[Basic], model: Model) -> Problem:
    for expr in (claim, *assumptions):
        check_size(expr)
    names = ModelNames.for_claims(model, (claim, *assumptions))
    translator = Translator(names)
    assumed_of = [names.free_indices(expr) for expr in assumptions]
    mentioned = names.free_indices(claim, in_position=True)
    shared = {name: 0 for indices in assumed_of for name in indices if name in mentioned}
    shared |= names.free_indices(claim) | dict.fromkeys(names.sizes[1:], 0)

    def statement(expr: Basic, own: Mapping[str, int]) -> Statement:
        if misused := sorted(name for name in own if name in model.ranks and name not in names.sizes):
            raise InputError(f"{misused[0]} is used as an index or a limit, but it is not a whole number.")
        if len(own) > MAX_FREE_INDICES:
            raise Unsupported(f"it has more than {MAX_FREE_INDICES} free indices")
        scope = {name: index(name) + first for name, first in {**shared, **own}.items()}
        return Statement(translator.statement(expr, {**names.scope, **scope}), tuple(sorted(own)))

    posed = statement(claim, shared)
    assumed = tuple(
        statement(expr, {name: first for name, first in indices.items() if name not in shared})
        for expr, indices in zip(assumptions, assumed_of, strict=True)
    )
    too_small = tuple(Exclusion(frozenset({-index(size) + 1})) for size in names.sizes[1:])
    unknown, quantities = tuple(translator.unknown), tuple(translator.quantities)
    return Problem(names, posed, assumed, unknown, quantities, tuple(shared.items()), too_small)
