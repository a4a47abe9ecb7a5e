"""General facts about the parts of a claim, which the solver may use as it uses assumptions."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

import sympy

from nbsym.proof.claims import evident, tree
from nbsym.proof.claims.affine import Range
from nbsym.proof.claims.problem import Problem, Statement
from nbsym.proof.claims.relations import NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Signs
from nbsym.proof.claims.tree import NOUGHT, UNITY, Call, Node, Relation, Times, at_least, signed, walk, within
from nbsym.proof.counterexamples.enclosures import Enclosure
from nbsym.proof.counterexamples.evaluation import constant_value
from nbsym.proof.limits import Budget, Undefined, Unsupported

_MAX_FUNCTIONS = 4  # of one kind, of which anything is stated


def _everywhere(fact: Node, around: tuple[Range, ...]) -> Statement:
    return Statement(within(fact, around), tuple(each.name for each in around))


def sum_facts(problem: Problem) -> Iterator[Statement]:
    """A maximum is at least each of its terms and their mean, and a sum of squares is not negative."""
    for node, around in walk(problem.claim.node):
        if isinstance(node, tree.Maximum):
            yield _everywhere(at_least(node, node.body), (*around, node.range))
            if not around:
                times_length = Times((tree.Count(node.high - node.low + 1), node))
                yield Statement(at_least(times_length, tree.Total(*node.range, node.body)))
        elif isinstance(node, tree.Total) and not around and evident.is_nonnegative(node):
            loops = tree.find(tree.Over, node)
            irregular = any(loop.is_irregular or _is_shifted_triangle(loop) for loop in loops)
            if irregular or not evident.is_subtraction_free(node):  # the sign of any other is known anyway
                yield Statement(signed(node, POSITIVE if evident.is_positive(node) else NONNEGATIVE))


def _is_shifted_triangle(loop: tree.Over) -> bool:
    """Its normal form subtracts the diagonals that it leaves out, which hides its sign."""
    return any(end.names and abs(end.constant) > 1 for end in (loop.low, loop.high))


def with_maximisers(problem: Problem) -> Problem:
    """The same claim, with a free index for the place at which each outermost maximum is attained."""
    outer = tree.find(tree.Maximum, problem.claim.node, outermost=True)
    maxima = [node for node in outer if not node.low.slopes and node.low.constant >= 0][:2]
    if not maxima or len({node.index for node in maxima}) < len(maxima):
        return problem
    missed = (Relation(node, node.body, NONZERO) for node in maxima)
    claim = within(tree.AnyOf((*missed, problem.claim.node)), [node.range for node in maxima])
    return problem.claiming(claim, (node.index for node in maxima))


def function_facts(problem: Problem, budget: Budget) -> Iterator[Statement]:
    """Logarithms and exponentials increase and lie on one side of their tangents; constants have their values."""
    single = (statement.node for statement in (problem.claim, *problem.assumptions) if not statement.indices)
    calls = [(node, around) for node, around in walk(*single) if isinstance(node, Call)]
    for call, _ in calls:
        with suppress(Unsupported, Undefined):
            if isinstance(value := constant_value(call, budget), Enclosure):
                low, high = tree.Constant(value.low), tree.Constant(value.high)
                yield Statement(tree.AllOf((at_least(call, low), at_least(high, call))))
    for function in (sympy.log, sympy.exp):
        own = [pair for pair in calls if pair[0].source.func is function and len(pair[0].arguments) == 1]
        points = [(_on_graph(call), around) for call, around in own[:_MAX_FUNCTIONS]]
        outer = [point for point, around in points if not around]
        for first, second in combinations([(UNITY, NOUGHT), *outer], 2):
            yield Statement(_concave(first, second))
        for point, around in (pair for pair in points if pair[1] and evident.is_positive(pair[0][0])):
            for x, y in [(UNITY, NOUGHT), *(other for other in outer if evident.is_positive(other[0]))]:
                yield _everywhere(tree.AllOf(tuple(_under_tangents(point, (x, y)))), around)
                product_ = Times((point[0], x)), tree.Plus((point[1], y))
                yield _everywhere(tree.AllOf(tuple(_under_tangents(product_, (UNITY, NOUGHT)))), around)


_LogPoint = tuple[Node, Node]  # x and log(x)


def _on_graph(call: Call) -> _LogPoint:
    return (call.arguments[0], call) if call.source.func is sympy.log else (call, call.arguments[0])


def _under_tangents(first: _LogPoint, second: _LogPoint, signs: Signs = NONNEGATIVE) -> Iterator[Node]:
    for (x, log_x), (y, log_y) in permutations((first, second)):
        yield Relation(Times((x, tree.difference(log_x, log_y))), tree.difference(x, y), signs)


def _concave(first: _LogPoint, second: _LogPoint) -> Node:
    sides = list(zip(first, second, strict=True))
    same = tree.AllOf(tuple(Relation(*pair, NULL) for pair in sides))
    apart = (
        tree.AllOf((*(Relation(*pair, side) for pair in sides), *_under_tangents(first, second, POSITIVE)))
        for side in (POSITIVE, NEGATIVE)
    )
    outside = (signed(x, NEGATIVE | NULL) for x, _ in (first, second) if not evident.is_positive(x))
    return tree.AnyOf((*outside, same, *apart))
