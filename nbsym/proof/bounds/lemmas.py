"""General facts about the parts of a claim, which the solver may use as it uses assumptions."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, permutations, product

import sympy

from nbsym.proof.bounds.expansion import Term, expanded, multiplied_out
from nbsym.proof.claims import evident, terms
from nbsym.proof.claims.affine import index
from nbsym.proof.claims.problem import Problem, Statement
from nbsym.proof.claims.rewriting import key
from nbsym.proof.claims.terms import (
    NEGATIVE,
    NONNEGATIVE,
    NOUGHT,
    NULL,
    POSITIVE,
    UNITY,
    Call,
    Comparison,
    Node,
    Over,
    Plus,
    Times,
    minus,
    walk,
    within,
)
from nbsym.proof.counterexamples.enclosures import Enclosure
from nbsym.proof.counterexamples.evaluation import constant_value
from nbsym.proof.limits import Budget, Undefined, Unsupported

_MAX_FUNCTIONS = 4  # of one kind, of which anything is stated


def _everywhere(fact: Node, around: tuple[Over, ...]) -> Statement:
    return Statement(within(fact, around), tuple(over.index for over in around))


def sum_facts(problem: Problem) -> Iterator[Statement]:
    """A maximum is at least each of its terms and their mean, and a sum of squares is not negative."""
    for node, around in walk(problem.claim.node):
        if isinstance(node, terms.Maximum):
            yield _everywhere(Comparison(node, node.body, NONNEGATIVE), (*around, node))
            if not around:
                terms_in_it = terms.Count(node.high - node.low + 1)
                yield Statement(
                    _at_least(
                        Times((terms_in_it, node)), terms.Total(node.index, node.low, node.high, node.body)
                    )
                )
        elif isinstance(node, terms.Total) and not around and evident.is_nonnegative(node):
            loops = [part for part, _ in walk(node) if isinstance(part, Over)]
            irregular = any(loop.is_irregular or _is_shifted_triangle(loop) for loop in loops)
            if irregular or not evident.is_mass(node):  # the sign of any other is known anyway
                yield Statement(
                    Comparison(node, NOUGHT, POSITIVE if evident.is_positive(node) else NONNEGATIVE)
                )


def _is_shifted_triangle(loop: Over) -> bool:
    """Its normal form subtracts the diagonals that it leaves out, which hides its sign."""
    return any(end.names and abs(end.constant) > 1 for end in (loop.low, loop.high))


def with_maximisers(problem: Problem) -> Problem:
    """The same claim, with a free index for the place at which each outermost maximum is attained."""
    maxima = [
        node
        for node, around in walk(problem.claim.node)
        if isinstance(node, terms.Maximum) and not around and not node.low.terms and node.low.constant >= 0
    ][:2]
    if not maxima or len({node.index for node in maxima}) < len(maxima):
        return problem
    missed = (Comparison(node, node.body, terms.NONZERO) for node in maxima)
    return problem.claiming(
        within(terms.AnyOf((*missed, problem.claim.node)), maxima), (node.index for node in maxima)
    )


def function_facts(problem: Problem, budget: Budget) -> Iterator[Statement]:
    """Logarithms and exponentials increase and lie on one side of their tangents; constants have their values."""
    single = (statement.node for statement in (problem.claim, *problem.assumptions) if not statement.indices)
    calls = [(node, around) for node, around in walk(*single) if isinstance(node, Call)]
    for call, _ in calls:
        with suppress(Unsupported, Undefined):
            if isinstance(value := constant_value(call, budget), Enclosure):
                low, high = terms.Constant(value.low), terms.Constant(value.high)
                yield Statement(terms.AllOf((_at_least(call, low), _at_least(high, call))))
    for function in (sympy.log, sympy.exp):
        own = [pair for pair in calls if pair[0].source.func is function and len(pair[0].arguments) == 1]
        points = [(_on_graph(call), around) for call, around in own[:_MAX_FUNCTIONS]]
        outer = [point for point, around in points if not around]
        for first, second in combinations([(UNITY, NOUGHT), *outer], 2):
            yield Statement(_concave(first, second))
        for point, around in (pair for pair in points if pair[1] and evident.is_positive(pair[0][0])):
            for x, y in [(UNITY, NOUGHT), *(other for other in outer if evident.is_positive(other[0]))]:
                yield _everywhere(terms.AllOf(tuple(_under_tangents(point, (x, y)))), around)
                product_ = Times((point[0], x)), Plus((point[1], y))
                yield _everywhere(terms.AllOf(tuple(_under_tangents(product_, (UNITY, NOUGHT)))), around)


_LogPoint = tuple[Node, Node]  # x and log(x)


def _on_graph(call: Call) -> _LogPoint:
    return (call.arguments[0], call) if call.source.func is sympy.log else (call, call.arguments[0])


def _at_least(larger: Node, smaller: Node) -> Comparison:
    return Comparison(larger, smaller, NONNEGATIVE)


def _under_tangents(first: _LogPoint, second: _LogPoint, signs: terms.Signs = NONNEGATIVE) -> Iterator[Node]:
    for (x, log_x), (y, log_y) in permutations((first, second)):
        yield Comparison(Times((x, Plus((log_x, minus(log_y))))), Plus((x, minus(y))), signs)


def _concave(first: _LogPoint, second: _LogPoint) -> Node:
    sides = list(zip(first, second, strict=True))
    same = terms.AllOf(tuple(Comparison(*pair, NULL) for pair in sides))
    apart = (
        terms.AllOf((*(Comparison(*pair, side) for pair in sides), *_under_tangents(first, second, POSITIVE)))
        for side in (POSITIVE, NEGATIVE)
    )
    outside = (
        Comparison(x, NOUGHT, NEGATIVE | NULL) for x, _ in (first, second) if not evident.is_positive(x)
    )
    return terms.AnyOf((*outside, same, *apart))


def outer_sums(problem: Problem) -> list[Node]:
    return [node for node, around in walk(problem.claim.node) if isinstance(node, terms.Total) and not around]


def cauchy_schwarz(
    problem: Problem, budget: Budget, is_nonnegative: Callable[[Term], bool]
) -> Iterator[Comparison]:
    """Sum(s)*Sum(t) >= Sum(h)**2 for terms s, t >= 0 with s*t = h**2, where s or h is one of the claim's.

    Twice the difference is the sum over pairs of indices of (sqrt(s[i]*t[j]) - sqrt(s[j]*t[i]))**2 or more.
    """
    summed = [term for node in outer_sums(problem) for term in expanded(node, budget) if term.ranges]
    summed = [part.varying() for term in summed for part in (term, *multiplied_out(term, budget))]
    seen = set()
    for triple in (triple for term in summed for triple in (*_squares(term, summed), *_roots(term, budget))):
        shape = frozenset(key(part.node) for part in triple)
        first, second, middle = triple
        if shape not in seen and is_nonnegative(first) and is_nonnegative(second):
            seen.add(shape)
            yield _at_least(Times((first.node, second.node)), Times((middle.node, middle.node)))


def opposite_squares(problem: Problem, budget: Budget) -> Iterator[Comparison]:
    """For a mean of (i - j)**2, Cauchy-Schwarz for i + j, which bounds the covariance from the other side."""
    summed = (term.varying() for node in outer_sums(problem) for term in expanded(node, budget))
    for term in (term for term in summed if len(term.ranges) == 2):
        for factor, power in term.factors.values():
            gap, last = terms.as_position(factor), term.indices[-1]
            weights = term * Term.of([(factor, -2)])
            is_spread = power == 2 and evident.is_mass(weights.node)
            if is_spread and gap is not None and gap.names == set(term.indices):
                other = Term.of([(terms.Count(gap.substitute({last: -index(last)})), 1)])
                mean = (weights * other).node
                yield _at_least(Times(((weights * other**2).node, weights.node)), Times((mean, mean)))


def _squares(first: Term, others: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
    weights = Term.of((factor, 1) for factor, power in first.factors.values() if power % 2)
    alike = (other.renamed(first.indices) for other in others if len(other.ranges) == len(first.ranges))
    for second in (replace(weights, ranges=first.ranges), *alike):
        powers = (first * second).factors.values()
        differ = any(power for _, power in (first * second**-1).factors.values())
        if second.ranges == first.ranges and differ and not any(power % 2 for _, power in powers):
            halves = [(factor, power // 2) for factor, power in powers]
            sizes = [(f if evident.is_nonnegative(f) else terms.magnitude(f), n) for f, n in halves]
            for middle in (halves, sizes):
                yield first, second, replace(Term.of(middle), ranges=first.ranges)


def _roots(middle: Term, budget: Budget) -> Iterator[tuple[Term, Term, Term]]:
    for root, power in middle.factors.values():
        if power == 1 and terms.is_square_root(root):
            weights, inside = middle * Term.of([(root, -1)]), expanded(root.parts[0], budget)
            if len(inside) == 1 and not inside[0].ranges:
                pairs = list(inside[0].factors.values())
                for chosen in islice(product((False, True), repeat=len(pairs)), 4):
                    part = Term.of(pair for pair, taken in zip(pairs, chosen, strict=True) if taken)
                    yield weights * part, weights * inside[0] * part**-1, middle
