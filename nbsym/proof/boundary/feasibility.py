"""The sizes at which assumptions can hold: inside the model, or perhaps only on its boundary."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.proof.boundary.forced_zeros import probabilities, reach_of
from nbsym.proof.boundary.slopes import degree
from nbsym.proof.claims import tree
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.relations import POSITIVE
from nbsym.proof.claims.rewriting import with_parts, without_negation
from nbsym.proof.claims.tree import Node, Relation, find
from nbsym.proof.counterexamples.points import even_point, round_points
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.limits import Budget, Unsupported
from nbsym.proof.methods import at_k, for_large_k
from nbsym.proof.signs.certificates import Attempt, keeping_sums

_CHECKING_WORK = 100_000
_SMALL_SIZE, _MODERATE_SIZE, _LARGE_SIZES = 4, 12, (5, 6, 8, 12, 25, 60, MAX_STAGES)
_MARGIN = tree.Constant(Fraction(1, 1000))


def possible_sizes(problem: Problem, pinned: int | None, budget: Budget, least_only: bool = False) -> range:
    """The sizes left when those at either end are dropped at which the assumptions are shown to fail."""
    every = range(2, MAX_STAGES + 2)
    if not problem.assumptions:
        return every
    may_hold = partial(_may_hold, problem, budget=budget)
    if pinned:
        return every if may_hold(pinned) else range(0)
    small = range(2, max(_SMALL_SIZE, min(problem.horizon, _MODERATE_SIZE)) + 1)
    least = next(filter(may_hold, small), None)
    if least and least_only:
        return every
    general = for_large_k(_absurd(problem), budget)
    if general.proved and general.valid_from < every.stop:
        possible = list(filter(may_hold, range(least or small.stop, general.valid_from)))
        return range(possible[0], possible[-1] + 1) if possible else range(0)
    is_about_size = general.valid_from > small[-1] or problem.horizon > small[-1]
    if not (least or is_about_size or any(_has_example(problem, size, budget) for size in _LARGE_SIZES)):
        raise Unsupported(
            f"its premises fail at every size up to {small[-1]}, and were not seen to hold at any other"
        )
    return range(least or small.stop, every.stop)


def may_hold_only_on_boundary(problem: Problem, pinned: int | None, budget: Budget) -> bool:
    """At the `pinned` size, where the assumptions are known to fail inside the model, or else at some size."""
    if (wider := _with_margin(problem)) is None:
        return False
    return _may_hold(wider, pinned, budget) if pinned else _fails_narrowly(problem, wider, budget)


def _with_margin(problem: Problem) -> Problem | None:
    """The problem with premises so much weaker that they hold inside the model, if they did on its boundary.

    None if they already do: each is strict, is not about probabilities, or has its face.
    """

    def widened(node: Node) -> Node:
        if not probabilities(node):
            return node
        if isinstance(node := without_negation(node), tree.AllOf | tree.AnyOf):
            parts = tuple(map(widened, node.parts))
            return with_parts(node, parts)
        if not isinstance(node, Relation):
            return tree.AnyOf((node, tree.AllOf(())))
        if 0 not in node.signs or node.source in problem.placed:
            return node
        sides = ((node.right, node.left, 1), (node.left, node.right, -1))
        ends = (Relation(tree.Plus((a, _MARGIN)), b, POSITIVE) for a, b, s in sides if s not in node.signs)
        return tree.AllOf(tuple(ends))

    wider = tuple(replace(each, node=widened(each.node)) for each in problem.assumptions)
    return None if wider == problem.assumptions else replace(problem, assumptions=wider)


def _fails_narrowly(problem: Problem, wider: Problem, budget: Budget) -> bool:
    """Whether the assumptions may be shown to fail at some size at which the `wider` ones are not."""

    def fails(premises: Problem, size: int) -> bool:
        if size <= _MODERATE_SIZE:
            return not _may_hold(premises, size, budget)
        return keeping_sums(_absurd(premises), size, budget, _CHECKING_WORK).proved

    general = for_large_k(_absurd(problem), budget, _CHECKING_WORK)
    last = _last_special_size(problem, general, budget)
    if general.proved:
        widely = for_large_k(_absurd(wider), budget, _CHECKING_WORK)
        last = max(last, widely.valid_from - 1) if widely.proved else inf
    if last > MAX_STAGES:
        return True
    return any(fails(problem, size) and not fails(wider, size) for size in range(2, int(last) + 1))


def _last_special_size(problem: Problem, general: Attempt, budget: Budget) -> float:
    """A size above which the assumptions fail always or never, as the `general` attempt to refute them says."""
    last = max(_SMALL_SIZE, general.valid_from) - 1
    reach = max(_MODERATE_SIZE, *(reach_of(each.node) + _SMALL_SIZE for each in problem.assumptions)) - 1
    if problem.boundary != problem.placed or not _may_hold(problem, 2, budget):
        last = max(last, min(reach, MAX_STAGES))
    if general.proved:
        return last
    parts = find(Node, *(each.node for each in problem.assumptions))
    if any(_is_function_of_size(node) for node in parts):
        return inf
    depends_on_k = general.depends_on_k or any(isinstance(node, tree.Count) for node in parts)
    if depends_on_k:
        is_blurred = any(_is_known_only_by_bounds(node) for node in parts if isinstance(node, tree.Over))
        last = max(last, reach if is_blurred else _MODERATE_SIZE - 1)
    if general.unrefuted and not general.obstacle:
        with suppress(Unsupported):
            sized, work = general.unrefuted, budget.part(_CHECKING_WORK)
            return max(last, sized.last_impossible_size(general.valid_from, work) if sized.has_size else 0)
    return inf if depends_on_k else last


def _is_known_only_by_bounds(loop: tree.Over) -> bool:
    """Whether it is anything but a plain sum of shares, whose range of values elimination knows."""
    return bool(find(tree.Count, loop)) or any(degree(loop, entry.name) > 1 for entry in probabilities(loop))


def _is_function_of_size(node: Node) -> bool:
    """Whether k or an index stands under a root or a logarithm, or in an exponent."""
    if isinstance(node, tree.Power):
        return bool(node.exponent.slopes)
    return isinstance(node, tree.Call) and bool(find(tree.Count, node))


def _absurd(problem: Problem) -> Problem:
    """A claim that is true only where the assumptions fail."""
    return problem.claiming(tree.FALSE)


def _has_example(problem: Problem, size: int, budget: Budget) -> bool:
    points = [even_point(size), *round_points(size, range(3))]
    return fails_at(_absurd(problem), size, points, budget)


def _may_hold(problem: Problem, size: int, budget: Budget) -> bool:
    return (
        _has_example(problem, size, budget) or not at_k(_absurd(problem), size, budget, _CHECKING_WORK).proved
    )
