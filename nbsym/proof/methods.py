"""The order in which the methods of proof are tried: for every large enough k at once, or for one k."""

from collections.abc import Iterator, Sequence

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.proof.bounds.bounding import Bounding
from nbsym.proof.claims import tree
from nbsym.proof.claims.problem import Problem
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.limits import ATTEMPT_WORK, Budget
from nbsym.proof.signs.certificates import FEW_STAGES, Attempt, by_algebra, keeping_sums


def for_large_k(problem: Problem, budget: Budget, work: int = ATTEMPT_WORK) -> Attempt:
    return _first_proof(_attempts(problem, None, budget, work))


def at_k(problem: Problem, size: int, budget: Budget, work: int = ATTEMPT_WORK) -> Attempt:
    return _first_proof(_attempts(problem, size, budget, work))


def from_general(problem: Problem, size: int, budget: Budget) -> Attempt | None:
    """A proof for every large k that covers `size`. It is far quicker than one with a large size written out."""
    if size <= FEW_STAGES or fails_for_large_k(problem, 1, budget):
        return None
    general = for_large_k(problem, budget, ATTEMPT_WORK // 8)
    covers = general.proved and not general.vacuous and general.valid_from <= size
    # A denominator such as k - 30 leaves nothing to prove at one size, which the caller must learn.
    return general if covers and not keeping_sums(problem, size, budget).vacuous else None


def fails_for_large_k(problem: Problem, points: int, budget: Budget) -> bool:
    """Whether it plainly fails at the first size that is not one of the few, and so is unlikely to hold above."""
    return len(problem.claim.indices) <= 2 and fails_at(problem, FEW_STAGES + 1, points, budget)


def at_each_k(
    problem: Problem, sizes: Sequence[int] | None, budget: Budget, work: int = ATTEMPT_WORK, points: int = 2
) -> bool:
    """Whether it is proved at each of `sizes`, or else at every size. Some `points` are tried first."""
    first = sizes[0] if sizes else 2
    if points and fails_at(problem, first, points if first <= FEW_STAGES else 1, budget):
        return False
    if sizes is None:
        general = for_large_k(problem, budget, work)
        if not general.proved or general.valid_from > MAX_STAGES + 1:
            return False
        sizes = range(2, general.valid_from)
    elif len(sizes) == 1 and from_general(problem, first, budget):
        return True
    return all(at_k(problem, size, budget, work).proved for size in sizes)


def _attempts(problem: Problem, pinned: int | None, budget: Budget, work: int) -> Iterator[Attempt | None]:
    """An inequality is first tried term by term, which gives the plainer reason; an equation last."""
    is_equation = problem.is_equation
    has_maximum = any(isinstance(node, tree.Maximum | tree.Largest) for node in problem.nodes)
    if not is_equation:
        yield Bounding(problem, pinned, budget, work).term_by_term()
    yield by_algebra(problem, pinned, budget, work)
    if is_equation and has_maximum:
        yield Bounding(problem, pinned, budget, work).term_by_term()
    if not is_equation:
        yield Bounding(problem, pinned, budget, work).with_lemmas()


def _first_proof(attempts: Iterator[Attempt | None]) -> Attempt:
    failed = Attempt()
    for attempt in filter(None, attempts):
        if attempt.proved:
            return attempt
        failed = attempt
    return failed
