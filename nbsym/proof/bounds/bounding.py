"""Proofs by bounds: term by term, or by algebra that is helped with lemmas."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from nbsym.proof.bounds.cauchy_schwarz import cauchy_schwarz, opposite_squares
from nbsym.proof.bounds.expansion import SumTerm, has_sum
from nbsym.proof.bounds.termwise import Termwise
from nbsym.proof.claims import evident, tree
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.relations import NONNEGATIVE, NULL, POSITIVE
from nbsym.proof.claims.tree import Node, Relation, find, signed, within
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.limits import Budget, Unsupported
from nbsym.proof.signs.certificates import FEW_STAGES, Attempt, by_algebra

_SIDE_WORK = 100_000  # for each step of a proof by bounds
_MAX_LEMMAS = 4


def _without_outer_function(claim: Relation) -> Node | None:
    """A bound from above on a maximum, an absolute value or a square root, as bounds on what is inside."""
    if claim.ordered is None:
        return None
    larger, smaller = claim.ordered
    signs = POSITIVE | (claim.signs & NULL)
    if isinstance(smaller, tree.Largest):
        return tree.AllOf(tuple(Relation(larger, part, signs) for part in smaller.parts))
    if tree.is_square_root(smaller):
        square = Relation(tree.Times((larger, larger)), smaller.parts[0], signs)
        return tree.AllOf((signed(larger, NONNEGATIVE), square))
    return None


class Bounding:
    """One proof by bounds, which is valid from the largest k that any of its steps needs."""

    def __init__(self, problem: Problem, pinned: int | None, budget: Budget, work: int) -> None:
        self.problem, self.pinned, self.work = problem, pinned, min(work, _SIDE_WORK)
        self.budget, self.whole_work = budget.part(self.work), work
        self.proof = Attempt(proved=True, is_by_bounds=True)

    def _proves(self, step: Problem, work: int | None = None) -> bool:
        attempt = by_algebra(step, self.pinned, self.budget, work or self.work)
        if attempt.proved:
            self.proof.valid_from = max(self.proof.valid_from, attempt.valid_from)
        return attempt.proved

    def _has_a_value(self) -> bool:
        """Bounds say nothing of a claim that divides by zero everywhere."""
        never = replace(
            self.problem.claiming(tree.AllOf((self.problem.claim.node, tree.FALSE))), assumptions=()
        )
        size = self.pinned or max(self.proof.valid_from, self.problem.horizon, FEW_STAGES)
        return fails_at(never, size, 4, self.budget)

    def term_by_term(self) -> Attempt | None:
        with suppress(Unsupported):
            is_settled = self._settles(self.problem.claim.node, self.problem)
            if is_settled and self.proof.bounds and self._has_a_value():
                return self.proof
        return None

    def _settles(self, claim: Node, problem: Problem) -> bool:
        if isinstance(claim, tree.Implication):
            return self._settles(claim.parts[1], problem.assuming(claim.parts[0].parts[0]))
        if isinstance(claim, tree.AllOf):
            alone = map(problem.claiming, claim.parts)
            return all(self._settles(part.claim.node, part) or self._proves(part) for part in alone)
        if not isinstance(claim, Relation) or not has_sum(claim):
            return False
        if (simpler := _without_outer_function(claim)) is not None:
            return self._settles(simpler, problem)
        termwise = Termwise(problem, self.pinned, self.budget, self._proves)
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
            for used in (*([square] for square in squares), []):
                if (
                    (used or signs)
                    and self._proves(self.problem.assuming(*used, *signs))
                    and self._has_a_value()
                ):
                    self.proof.squares, self.proof.bounds = used, []
                    return self.proof
        return None

    def _restates(self, lemma: Relation) -> bool:
        """Whether the claim's sides differ by just what the lemma's do, which is far easier to show."""
        claim = self.problem.claim.node
        if not isinstance(claim, Relation) or claim.ordered is None or 0 not in claim.signs:
            return False
        larger, smaller = claim.ordered
        if tree.is_square_root(larger):
            larger, smaller = larger.parts[0], tree.Times((smaller, smaller))
        same = Relation(tree.Plus((larger, lemma.right)), tree.Plus((smaller, lemma.left)), NULL)
        step = self.problem.claiming(same)
        size = self.pinned or FEW_STAGES
        return not fails_at(step, size, 2, self.budget) and self._proves(step)

    def _signs_of_sums(self) -> Iterator[Relation]:
        for node in find(tree.Total, self.problem.claim.node, outermost=True):
            if not evident.is_subtraction_free(node):
                options = (signed(node, signs) for signs in (POSITIVE, NONNEGATIVE))
                yield from islice((option for option in options if self._settles(option, self.problem)), 1)

    def _is_nonnegative(self, term: SumTerm) -> bool:
        summand = replace(term, ranges=()).node
        if evident.is_nonnegative(summand) or not self.problem.assumptions:
            return evident.is_nonnegative(summand)
        each = self.problem.claiming(within(signed(summand, NONNEGATIVE), term.ranges), term.indices)
        from_zero = all(not over.low.slopes and over.low.constant >= 0 for over in term.ranges)
        return from_zero and self._proves(each)
