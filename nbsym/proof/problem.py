"""A claim with its assumptions, and the values of k and of its free indices that it speaks of."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from sympy import Basic

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.errors import InputError
from nbsym.notation.nodes import RANKS
from nbsym.proof.affine import Affine, K, between, eliminate, index
from nbsym.proof.limits import MAX_FREE_INDICES, Budget, Unsupported
from nbsym.proof.terms import Maximum, Node, Variable, walk
from nbsym.proof.translation import Translator, check_size, free_indices, is_known


@dataclass(frozen=True)
class Gap:
    """Constraints on k and the free indices under which something in a statement does not exist."""

    constraints: frozenset[Affine]
    cause: str

    def is_open(self, values: Mapping[str, int]) -> bool:
        return all(constraint.at(values) >= 0 for constraint in self.constraints)


@dataclass(frozen=True)
class Statement:
    """It is asserted for each value 0, 1, 2, ... of its own `indices` at which its entries exist."""

    node: Node
    indices: tuple[str, ...] = ()

    @cached_property
    def gaps(self) -> tuple[Gap, ...]:
        found: dict[Gap, None] = {}
        for node, around in walk(self.node):
            for violation, cause in _violations(node):
                constraints = {violation}
                for over in reversed(around):
                    ranged = constraints | set(between(index(over.index), over.low, over.high))
                    constraints = eliminate(ranged, over.index, exact=True)
                if all(c.terms or c.constant >= 0 for c in constraints):
                    found[Gap(frozenset(constraints), cause)] = None
        return tuple(found)

    @cached_property
    def reach(self) -> int:
        """How far from the ends of an array its indices are shifted."""
        return max((abs(c.constant) for gap in self.gaps for c in gap.constraints), default=0)

    def tried_below(self, size: int) -> int:
        return size + min(self.reach, MAX_STAGES) + 2

    def instances(self, values: Mapping[str, int], budget: Budget, size: int = 0) -> Iterator[dict[str, int]]:
        """`values`, which hold k, with each choice of the statement's own indices up to a little past k."""
        for choice in product(range(self.tried_below(max(size, values["k"]))), repeat=len(self.indices)):
            budget.spend()
            extended = {**values, **dict(zip(self.indices, choice, strict=True))}
            if not any(gap.is_open(extended) for gap in self.gaps):
                yield extended


def _violations(node: Node) -> Iterator[tuple[Affine, str]]:
    if isinstance(node, Maximum):
        yield node.low - node.high - 1, "a maximum is taken over an empty range"
    elif isinstance(node, Variable) and node.first is not None:
        for position in node.indices:
            span = f"its indices run from {node.first} to k - 1"
            yield -position + node.first - 1, f"an index of {node.label} is below {node.first}, but {span}"
            yield position - K, f"an index of {node.label} is above k - 1, but {span}"


@dataclass(frozen=True)
class Problem:
    claim: Statement
    assumptions: tuple[Statement, ...] = ()  # they share the claim's free indices
    unknown: tuple[str, ...] = ()  # symbols outside the model, which stand for any real numbers
    quantities: tuple[str, ...] = ()

    @property
    def roots(self) -> list[Node]:
        return [statement.node for statement in (self.claim, *self.assumptions)]

    @cached_property
    def nodes(self) -> list[Node]:
        return list(dict.fromkeys(node for node, _ in walk(*self.roots)))

    @cached_property
    def gaps(self) -> tuple[Gap, ...]:
        """Where the claim, or an assumption with no indices of its own, does not exist."""
        single = (assumption for assumption in self.assumptions if not assumption.indices)
        return tuple(gap for statement in (self.claim, *single) for gap in statement.gaps)

    @cached_property
    def horizon(self) -> int:
        """A k from which on the indices exist at every k or at none."""
        reach = max(statement.reach for statement in (self.claim, *self.assumptions))
        return min(2 + (1 + len(self.claim.indices)) * reach, MAX_STAGES)

    def cases(self, stages: int, budget: Budget) -> Iterator[dict[str, int]]:
        """k with each choice of the free indices at which everything exists."""
        for values in self.claim.instances({"k": stages}, budget):
            if not any(gap.is_open(values) for gap in self.gaps):
                yield values

    def exists_at(self, stages: int, budget: Budget) -> bool:
        return next(self.cases(stages, budget), None) is not None

    def why_missing(self, stages: int) -> str:
        values = {"k": stages} | dict.fromkeys(self.claim.indices, 0)
        return next(gap.cause for gap in self.gaps if gap.is_open(values))

    def claiming(self, node: Node, indices: Iterable[str] = ()) -> "Problem":
        """Another claim under the same assumptions."""
        return replace(self, claim=Statement(node, (*self.claim.indices, *indices)))


def pose(claim: Basic, assumptions: Sequence[Basic] = ()) -> Problem:
    for expr in (claim, *assumptions):
        check_size(expr)
    translator = Translator()
    shared = free_indices(claim)
    shared |= set().union(*map(free_indices, assumptions)) & free_indices(claim, in_position=True)

    def statement(expr: Basic, own: set[str]) -> Statement:
        if misused := sorted(name for name in own if is_known(name) or name in RANKS):
            raise InputError(f"{misused[0]} is used as an index or a limit, but it is not a whole number.")
        if len(own) > MAX_FREE_INDICES:
            raise Unsupported(f"it has more than {MAX_FREE_INDICES} free indices")
        return Statement(
            translator.statement(expr, {name: index(name) for name in own | shared}), tuple(sorted(own))
        )

    posed = statement(claim, shared)
    assumed = tuple(statement(expr, free_indices(expr) - shared) for expr in assumptions)
    return Problem(posed, assumed, tuple(translator.unknown), tuple(translator.quantities))
