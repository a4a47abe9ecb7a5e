"""The order in which the methods of proof are tried: for every large enough k at once, or for one k."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.proof.bounds.expansion import Term, has_sum
from nbsym.proof.bounds.lemmas import cauchy_schwarz, opposite_squares, outer_sums
from nbsym.proof.bounds.termwise import Termwise
from nbsym.proof.claims import evident, terms
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.terms import NONNEGATIVE, NOUGHT, NULL, POSITIVE, Comparison, Node, within
from nbsym.proof.counterexamples.points import round_points
from nbsym.proof.counterexamples.witnesses import search
from nbsym.proof.limits import ATTEMPT_WORK, Budget, Unsupported
from nbsym.proof.signs.certificates import Attempt, keeping_sums, written_out

FEW_STAGES = 6  # up to here, writing the sums out is the better first attempt
_SIDE_WORK = 100_000  # for each step of a proof by bounds
_MAX_LEMMAS = 4


def for_large_k(problem: Problem, budget: Budget, work: int = ATTEMPT_WORK) -> Attempt:
    return _first_proof(_attempts(problem, None, budget, work))


def at_k(problem: Problem, stages: int, budget: Budget, work: int = ATTEMPT_WORK) -> Attempt:
    return _first_proof(_attempts(problem, stages, budget, work))


def from_general(problem: Problem, stages: int, budget: Budget) -> Attempt | None:
    """A proof for every large k that covers `stages`. It is far quicker than one with a large size written out."""
    if stages <= FEW_STAGES:
        return None
    general = for_large_k(problem, budget, ATTEMPT_WORK // 8)
    covers = general.proved and not general.vacuous and general.valid_from <= stages
    # A denominator such as k - 30 leaves nothing to prove at one size, which the caller must learn.
    return general if covers and not keeping_sums(problem, stages, budget).vacuous else None


def at_each_k(
    problem: Problem, sizes: Sequence[int] | None, budget: Budget, work: int = ATTEMPT_WORK
) -> bool:
    """Whether it is proved at each of `sizes`, or else at every size."""
    if sizes is None:
        general = for_large_k(problem, budget, work)
        if not general.proved or general.valid_from > MAX_STAGES + 1:
            return False
        sizes = range(2, general.valid_from)
    elif len(sizes) == 1 and from_general(problem, sizes[0], budget):
        return True
    return all(at_k(problem, size, budget, work).proved for size in sizes)


def _attempts(problem: Problem, stages: int | None, budget: Budget, work: int) -> Iterator[Attempt | None]:
    """An inequality is first tried term by term, which gives the plainer reason; an equation last."""
    compared = list(terms.comparisons(problem.claim.node))
    is_equation = all(comparison.signs == NULL for comparison in compared)
    has_maximum = any(isinstance(node, terms.Maximum | terms.Largest) for node in problem.nodes)
    if not is_equation:
        yield _Bounding(problem, stages, budget, work).term_by_term()
    yield _by_algebra(problem, stages, budget, work)
    if is_equation and has_maximum:
        yield _Bounding(problem, stages, budget, work).term_by_term()
    if not is_equation:
        yield _Bounding(problem, stages, budget, work).with_lemmas()


def _first_proof(attempts: Iterator[Attempt | None]) -> Attempt:
    failed = Attempt()
    for attempt in filter(None, attempts):
        if attempt.proved:
            return attempt
        failed = attempt
    return failed


def _by_algebra(problem: Problem, stages: int | None, budget: Budget, work: int) -> Attempt:
    if stages is None:
        return keeping_sums(problem, None, budget, work)
    if stages > FEW_STAGES and (attempt := keeping_sums(problem, stages, budget)).proved:
        return attempt
    attempt = written_out(problem, stages, budget, work)
    if stages <= FEW_STAGES and attempt.obstacle and (other := keeping_sums(problem, stages, budget)).proved:
        return other
    return attempt


def _without_outer_function(claim: Comparison) -> Node | None:
    """A bound from above on a maximum, an absolute value or a square root, as bounds on what is inside."""
    if (1 in claim.signs) == (-1 in claim.signs):
        return None
    larger, smaller = claim.parts if 1 in claim.signs else claim.parts[::-1]
    signs = POSITIVE | (claim.signs & NULL)
    if isinstance(smaller, terms.Largest):
        return terms.AllOf(tuple(Comparison(larger, part, signs) for part in smaller.parts))
    if terms.is_square_root(smaller):
        square = Comparison(terms.Times((larger, larger)), smaller.parts[0], signs)
        return terms.AllOf((Comparison(larger, NOUGHT, NONNEGATIVE), square))
    return None


class _Bounding:
    """One proof by bounds, which is valid from the largest k that any of its steps needs."""

    def __init__(self, problem: Problem, stages: int | None, budget: Budget, work: int) -> None:
        self.problem, self.stages, self.work = problem, stages, min(work, _SIDE_WORK)
        self.budget, self.whole_work = budget.part(self.work), work
        self.proof = Attempt(proved=True, is_by_bounds=True)

    def _proves(self, step: Problem, work: int | None = None) -> bool:
        attempt = _by_algebra(step, self.stages, self.budget, work or self.work)
        if attempt.proved:
            self.proof.valid_from = max(self.proof.valid_from, attempt.valid_from)
        return attempt.proved

    def _has_a_value(self) -> bool:
        """Bounds say nothing of a claim that divides by zero everywhere."""
        never = replace(
            self.problem.claiming(terms.AllOf((self.problem.claim.node, terms.FALSE))), assumptions=()
        )
        size = self.stages or max(self.proof.valid_from, self.problem.horizon, FEW_STAGES)
        return search(never, size, round_points(size, range(4)), self.budget) is not None

    def term_by_term(self) -> Attempt | None:
        with suppress(Unsupported):
            if (
                self._settles(self.problem.claim.node, self.problem)
                and self.proof.bounds
                and self._has_a_value()
            ):
                return self.proof
        return None

    def _settles(self, claim: Node, problem: Problem) -> bool:
        if isinstance(claim, terms.Implication):
            return self._settles(claim.parts[1], problem.assuming(claim.parts[0].parts[0]))
        if isinstance(claim, terms.AllOf):
            alone = (replace(problem.claiming(part), excluded=problem.gaps) for part in claim.parts)
            return all(self._settles(part.claim.node, part) or self._proves(part) for part in alone)
        if not isinstance(claim, Comparison) or not has_sum(claim):
            return False
        if (simpler := _without_outer_function(claim)) is not None:
            return self._settles(simpler, problem)
        termwise = Termwise(problem, self.stages, self.budget, self._proves)
        shown = termwise.shows(claim)
        self.proof.bounds += termwise.bounds if shown else []
        return shown

    def with_lemmas(self) -> Attempt | None:
        """Algebra again, knowing the signs of the claim's sums and one case of Cauchy-Schwarz at a time."""
        with suppress(Unsupported):
            squares = list(
                islice(cauchy_schwarz(self.problem, self.budget, self._is_nonnegative), _MAX_LEMMAS)
            )
            for square in squares:
                if self._restates(square) and self._has_a_value():
                    self.proof.squares = [square]
                    return self.proof
            for square in islice(opposite_squares(self.problem, self.budget), 1):
                if self._proves(self.problem.assuming(square), self.whole_work) and self._has_a_value():
                    self.proof.squares = [square]
                    return self.proof
            signs = list(islice(self._signs_of_sums(), _MAX_LEMMAS))
            for lemmas in [*([square, *signs] for square in squares), *[signs][: len(signs)]]:
                if self._proves(self.problem.assuming(*lemmas)) and self._has_a_value():
                    self.proof.squares, self.proof.bounds = lemmas[: len(lemmas) - len(signs)], []
                    return self.proof
        return None

    def _restates(self, lemma: Comparison) -> bool:
        """Whether the claim's sides differ by just what the lemma's do, which is far easier to show."""
        claim = self.problem.claim.node
        if not isinstance(claim, Comparison) or 0 not in claim.signs or len(claim.signs) != 2:
            return False
        larger, smaller = claim.parts if 1 in claim.signs else claim.parts[::-1]
        if terms.is_square_root(larger):
            larger, smaller = larger.parts[0], terms.Times((smaller, smaller))
        same = Comparison(terms.Plus((larger, lemma.right)), terms.Plus((smaller, lemma.left)), NULL)
        step = replace(self.problem.claiming(same), excluded=self.problem.gaps)
        size = self.stages or FEW_STAGES
        return not search(step, size, round_points(size, range(2)), self.budget) and self._proves(step)

    def _signs_of_sums(self) -> Iterator[Comparison]:
        for node in outer_sums(self.problem):
            if not evident.is_mass(node):
                options = (Comparison(node, NOUGHT, signs) for signs in (POSITIVE, NONNEGATIVE))
                yield from islice((option for option in options if self._settles(option, self.problem)), 1)

    def _is_nonnegative(self, term: Term) -> bool:
        summand = replace(term, ranges=()).node
        if evident.is_nonnegative(summand) or not self.problem.assumptions:
            return evident.is_nonnegative(summand)
        around = [terms.Total(*over, NOUGHT) for over in term.ranges]
        each = self.problem.claiming(within(Comparison(summand, NOUGHT, NONNEGATIVE), around), term.indices)
        from_zero = all(not over.low.terms and over.low.constant >= 0 for over in term.ranges)
        return from_zero and self._proves(replace(each, excluded=self.problem.gaps))
