"""Moving a claim to the face of the model's boundary to which premises such as `specificity == 1` confine it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from nbsym.proof.boundary.cells import Piece, without
from nbsym.proof.boundary.faces import face_of
from nbsym.proof.boundary.forced_zeros import Equation, Forced, forced_by, probabilities, shape
from nbsym.proof.claims import terms
from nbsym.proof.claims.affine import K, between, index, solvable, whole
from nbsym.proof.claims.problem import Problem, Statement
from nbsym.proof.claims.terms import Comparison, Node, Variable, walk
from nbsym.proof.limits import Budget, Unsupported

_MARGIN = terms.Constant(Fraction(1, 1000))


def on_its_boundary(problem: Problem, pinned: int | None, budget: Budget) -> Problem:
    """The problem on the face that its assumptions are proved to name; as it is, if there is none."""
    equations = (found for each in problem.assumptions for found in _equations(each, each.node, ()))
    found = [(each, forced) for each in equations if (forced := forced_by(each, problem, pinned, budget))]
    if not found:
        return problem
    zeros: dict[str, list[Piece]] = defaultdict(list)
    for equation, forced in found:
        zeros[forced.entry.name] += _for_any_index(forced, equation.statement, problem)
    size = between(K, whole(pinned), whole(pinned)) if pinned else ()
    missing = [tuple(gap.constraints) for gap in problem.gaps]
    faces = []
    for name, entry in {forced.entry.name: forced.entry for _, forced in found}.items():
        if not (face := face_of(entry, zeros[name], (*shape(entry, problem), *size), missing)):
            raise Unsupported("the probabilities that its premise sets to 0 follow no simple pattern")
        faces.append(face)
    moved = replace(
        problem,
        faces=tuple(faces),
        boundary=tuple(equation.comparison.source for equation, _ in found),
        placed=tuple(equation.comparison.source for equation, forced in found if forced.is_complete),
    )
    claim, *assumptions = (
        replace(statement, node=moved.on_boundary(statement.node))
        for statement in (problem.claim, *problem.assumptions)
    )
    return replace(moved, claim=claim, assumptions=tuple(assumptions))


def with_margin(problem: Problem) -> Problem | None:
    """The problem with premises so much weaker that they hold inside the model, if they did on its boundary.

    None if they already do: each is strict, is not about probabilities, or has its face.
    """

    def widened(node: Node) -> Node:
        if not probabilities(node):
            return node
        if isinstance(node := _without_negation(node), terms.AllOf | terms.AnyOf):
            parts = tuple(map(widened, node.parts))
            return node if parts == node.parts else _plain_kind(node)(parts)
        if not isinstance(node, Comparison):
            return terms.AnyOf((node, terms.AllOf(())))
        if 0 not in node.signs or node.source in problem.placed:
            return node
        sides = ((node.right, node.left, 1), (node.left, node.right, -1))
        ends = (
            Comparison(terms.Plus((a, _MARGIN)), b, terms.POSITIVE)
            for a, b, s in sides
            if s not in node.signs
        )
        return terms.AllOf(tuple(ends))

    wider = tuple(replace(each, node=widened(each.node)) for each in problem.assumptions)
    return None if wider == problem.assumptions else replace(problem, assumptions=wider)


def _plain_kind(node: Node) -> type[terms.Compound]:
    return terms.AllOf if isinstance(node, terms.AllOf) else terms.AnyOf


def _without_negation(node: Node) -> Node:
    """The same statement, with a "not" at its top moved inwards."""
    if not isinstance(node, terms.Negation):
        return node
    (denied,) = node.parts
    if isinstance(denied, terms.Negation):
        return _without_negation(denied.parts[0])
    if isinstance(denied, Comparison):
        source = None if denied.source is None else denied.source.negated
        return replace(denied, signs=terms.ANY_SIGN - denied.signs, source=source)
    if isinstance(denied, terms.AllOf | terms.AnyOf):
        kind = terms.AnyOf if isinstance(denied, terms.AllOf) else terms.AllOf
        return kind(tuple(terms.Negation((part,)) for part in denied.parts))
    return node


def _equations(statement: Statement, node: Node, guards: tuple[Node, ...]) -> Iterator[Equation]:
    node = _without_negation(node)
    if isinstance(node, Comparison) and 0 in node.signs:
        yield Equation(statement, guards, node)
    elif isinstance(node, terms.AllOf):
        yield from (found for part in node.parts for found in _equations(statement, part, guards))
    elif isinstance(node, terms.Implication) and not any(
        isinstance(n, Variable) for n, _ in walk(node.parts[0])
    ):
        yield from _equations(statement, node.parts[1], (*guards, node.parts[0].parts[0]))


def _for_any_index(forced: Forced, statement: Statement, problem: Problem) -> Iterator[Piece]:
    """The entries that are 0 for some value of the statement's own indices."""
    if not statement.indices:
        yield from forced.zeros
        return
    within = (*shape(forced.entry, problem), *map(index, statement.indices))
    for piece in without(forced.zeros, [tuple(gap.constraints) for gap in statement.gaps], within):
        yield tuple(solvable({*piece, *map(index, statement.indices)}, statement.indices))
