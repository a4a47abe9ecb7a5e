"""What a claim supposes: where in the model that can hold, one alternative at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product

from nbsym.errors import InputError
from nbsym.proof.boundary.feasibility import may_hold_only_on_boundary, possible_sizes
from nbsym.proof.boundary.placing import on_its_boundary
from nbsym.proof.claims import tree
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.relations import NULL
from nbsym.proof.claims.tree import Node
from nbsym.proof.limits import Budget, Unsupported

_MAX_ALTERNATIVES = 16


class ImpossiblePremise(InputError):
    """What a claim supposes can never hold, so it would prove anything."""


@dataclass
class Parts:
    """A claim holds if it does in each part: the interior of the model, or a face of its boundary."""

    found: list[tuple[Problem, range]] = field(default_factory=list)  # with the sizes that are possible in it
    is_complete: bool = True  # unless a premise may hold on a face that was not found

    def possible_sizes(
        self, problem: Problem, pinned: int | None, budget: Budget, least_only: bool = False
    ) -> range:
        sizes = possible_sizes(problem, pinned, budget, least_only)
        if self.is_complete and not (pinned and sizes):
            self.is_complete = not may_hold_only_on_boundary(problem, pinned, budget)
        return sizes


def claim_parts(problem: Problem, pinned: int | None, budget: Budget) -> Parts:
    parts = Parts()
    for assumed in _alternatives(problem):
        whole = on_its_boundary(assumed, pinned, budget)
        if sizes := parts.possible_sizes(whole, pinned, budget):
            parts.found += [(part, sizes) for part in _by_premises(assumed, whole, parts, pinned, budget)]
    if not parts.found and parts.is_complete:
        raise _impossible("The assumptions cannot all hold", "they", problem, pinned)
    return parts


def _by_premises(
    assumed: Problem, whole: Problem, parts: Parts, pinned: int | None, budget: Budget
) -> list[Problem]:
    on_faces, is_inside = [], False
    for options, conclusion in _implications(assumed.claim.node):
        concluding = assumed.claiming(conclusion)
        possible = [whole] if options == [()] else []
        supposed = (concluding.assuming(*premises) for premises in options if premises)
        for supposing in chain.from_iterable(map(_alternatives, supposed)):
            placed = on_its_boundary(supposing, pinned, budget)
            if parts.possible_sizes(placed, pinned, budget, least_only=True):
                possible.append(placed)
        if not possible and parts.is_complete:
            raise _impossible("The premise cannot hold", "it", assumed, pinned)
        on_faces += [part for part in possible if part.faces != whole.faces]
        is_inside |= any(part.faces == whole.faces for part in possible)
    return [whole, *on_faces] if is_inside else on_faces


def _implications(claim: Node) -> Iterator[tuple[list[tuple[Node, ...]], Node]]:
    """The parts of a claim, each with the premises under which it says something: one set or another."""
    if isinstance(claim, tree.Implication):
        for options, conclusion in _implications(claim.parts[1]):
            yield [(claim.parts[0].parts[0], *premises) for premises in options], conclusion
    elif isinstance(claim, tree.AllOf) and claim.parts:
        yield from (found for part in claim.parts for found in _implications(part))
    else:
        yield [(side,) for side in claim.parts] if isinstance(claim, tree.Alike) else [()], claim


def _alternatives(problem: Problem) -> list[Problem]:
    """Assumptions with "or" between equations are taken one equation at a time, as each may have its own face."""

    def options(node: Node) -> list[tuple[Node, ...]]:
        if isinstance(node, tree.AllOf):
            return [
                sum(choice, ())
                for choice in islice(product(*map(options, node.parts)), _MAX_ALTERNATIVES + 1)
            ]
        splits = type(node) is tree.AnyOf and any(c.signs == NULL for c in tree.comparisons(node))
        return [option for part in node.parts for option in options(part)] if splits else [(node,)]

    choices = options(tree.AllOf(tuple(a.node for a in problem.assumptions if not a.indices)))
    if len(choices) > _MAX_ALTERNATIVES:
        raise Unsupported(f"its premises have more than {_MAX_ALTERNATIVES} alternatives")
    if len(choices) == 1:
        return [problem]
    general = replace(
        problem, assumptions=tuple(a for a in problem.assumptions if a.indices), excluded=problem.exclusions
    )
    return [general.assuming(*choice) for choice in choices]


def _impossible(what: str, subject: str, problem: Problem, pinned: int | None) -> ImpossiblePremise:
    where = f"at {problem.names.sizes[0]} = {pinned}" if pinned and problem.names.sizes else "in the model"
    return ImpossiblePremise(f"{what} {where}, so {subject} would prove anything. Correct or drop one.")
