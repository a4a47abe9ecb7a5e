"""Moving a claim to the face of the model's boundary to which premises such as `specificity == 1` confine it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from nbsym.proof.boundary.cells import CellSet, without
from nbsym.proof.boundary.faces import face_of
from nbsym.proof.boundary.forced_zeros import Forced, WeakPremise, forced_by, missing, shape
from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import index, size_facts, solvable
from nbsym.proof.claims.problem import Problem, Statement
from nbsym.proof.claims.rewriting import without_negation
from nbsym.proof.claims.tree import Node, Relation, Variable, find
from nbsym.proof.limits import Budget, Unsupported


def on_its_boundary(problem: Problem, pinned: int | None, budget: Budget) -> Problem:
    """The problem on the face that its assumptions are proved to name; as it is, if there is none."""
    equations = (found for each in problem.assumptions for found in _equations(each, each.node, ()))
    found = [(each, forced) for each in equations if (forced := forced_by(each, problem, pinned, budget))]
    if not found:
        return problem
    zeros: dict[str, list[CellSet]] = defaultdict(list)
    for equation, forced in found:
        zeros[forced.entry.name] += _for_any_index(forced, equation.statement, problem)
    size = size_facts(pinned) if pinned else ()
    faces = []
    for name, entry in {forced.entry.name: forced.entry for _, forced in found}.items():
        if not (
            face := face_of(entry, zeros[name], (*shape(entry, problem), *size), missing(problem.exclusions))
        ):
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


def _equations(statement: Statement, node: Node, guards: tuple[Node, ...]) -> Iterator[WeakPremise]:
    node = without_negation(node)
    if isinstance(node, Relation) and 0 in node.signs:
        yield WeakPremise(statement, guards, node)
    elif isinstance(node, tree.AllOf):
        yield from (found for part in node.parts for found in _equations(statement, part, guards))
    elif isinstance(node, tree.Implication) and not find(Variable, node.parts[0]):
        yield from _equations(statement, node.parts[1], (*guards, node.parts[0].parts[0]))


def _for_any_index(forced: Forced, statement: Statement, problem: Problem) -> Iterator[CellSet]:
    """The entries that are 0 for some value of the statement's own indices."""
    if not statement.indices:
        yield from forced.zeros
        return
    within = (*shape(forced.entry, problem), *map(index, statement.indices))
    for piece in without(forced.zeros, missing(statement.exclusions), within):
        yield tuple(solvable({*piece, *map(index, statement.indices)}, statement.indices))
