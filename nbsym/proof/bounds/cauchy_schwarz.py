"""Cases of the Cauchy-Schwarz inequality that are made of a claim's own sums."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, product

from nbsym.proof.bounds.expansion import SumTerm, expanded, multiplied_out
from nbsym.proof.claims import evident, tree
from nbsym.proof.claims.affine import index
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.rewriting import key
from nbsym.proof.claims.tree import Relation, Times, at_least, find
from nbsym.proof.limits import Budget


def _outer_terms(problem: Problem, budget: Budget) -> list[SumTerm]:
    sums = find(tree.Total, problem.claim.node, outermost=True)
    return [term for node in sums for term in expanded(node, budget) if term.ranges]


def cauchy_schwarz(
    problem: Problem, budget: Budget, is_nonnegative: Callable[[SumTerm], bool]
) -> Iterator[Relation]:
    """Sum(s)*Sum(t) >= Sum(h)**2 for terms s, t >= 0 with s*t = h**2, where s or h is one of the claim's.

    Twice the difference is the sum over pairs of indices of (sqrt(s[i]*t[j]) - sqrt(s[j]*t[i]))**2 or more.
    """
    summed = [
        part.varying()
        for term in _outer_terms(problem, budget)
        for part in (term, *multiplied_out(term, budget))
    ]
    seen = set()
    for triple in (triple for term in summed for triple in (*_squares(term, summed), *_roots(term, budget))):
        shape = frozenset(key(part.node) for part in triple)
        first, second, middle = triple
        if shape not in seen and is_nonnegative(first) and is_nonnegative(second):
            seen.add(shape)
            yield at_least(Times((first.node, second.node)), Times((middle.node, middle.node)))


def opposite_squares(problem: Problem, budget: Budget) -> Iterator[Relation]:
    """For a mean of (i - j)**2, Cauchy-Schwarz for i + j, which bounds the covariance from the other side."""
    for term in (term.varying() for term in _outer_terms(problem, budget) if len(term.ranges) == 2):
        for factor, power in term.factors.values():
            gap, last = tree.as_position(factor), term.indices[-1]
            weights = term * SumTerm.of([(factor, -2)])
            is_spread = power == 2 and evident.is_subtraction_free(weights.node)
            if is_spread and gap is not None and gap.names == set(term.indices):
                other = SumTerm.of([(tree.Count(gap.substitute({last: -index(last)})), 1)])
                mean = (weights * other).node
                yield at_least(Times(((weights * other**2).node, weights.node)), Times((mean, mean)))


def _squares(first: SumTerm, others: list[SumTerm]) -> Iterator[tuple[SumTerm, SumTerm, SumTerm]]:
    weights = SumTerm.of((factor, 1) for factor, power in first.factors.values() if power % 2)
    alike = (other.renamed(first.indices) for other in others if len(other.ranges) == len(first.ranges))
    for second in (replace(weights, ranges=first.ranges), *alike):
        powers = (first * second).factors.values()
        differ = any(power for _, power in (first * second**-1).factors.values())
        if second.ranges == first.ranges and differ and not any(power % 2 for _, power in powers):
            halves = [(factor, power // 2) for factor, power in powers]
            sizes = [(f if evident.is_nonnegative(f) else tree.magnitude(f), n) for f, n in halves]
            for middle in (halves, sizes):
                yield first, second, replace(SumTerm.of(middle), ranges=first.ranges)


def _roots(middle: SumTerm, budget: Budget) -> Iterator[tuple[SumTerm, SumTerm, SumTerm]]:
    for root, power in middle.factors.values():
        if power == 1 and tree.is_square_root(root):
            weights, inside = middle * SumTerm.of([(root, -1)]), expanded(root.parts[0], budget)
            if len(inside) == 1 and not inside[0].ranges:
                pairs = list(inside[0].factors.values())
                for chosen in islice(product((False, True), repeat=len(pairs)), 4):
                    part = SumTerm.of(pair for pair, taken in zip(pairs, chosen, strict=True) if taken)
                    yield weights * part, weights * inside[0] * part**-1, middle
