"""Going through the sizes: one proof for every large k, then each smaller k by itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.proof.claims.problem import Problem
from nbsym.proof.counterexamples.points import ModelPoint, completed, extreme_points, round_points
from nbsym.proof.counterexamples.witnesses import Counterexample, fails_at, search
from nbsym.proof.limits import ATTEMPT_WORK, Budget
from nbsym.proof.methods import at_k, fails_for_large_k, for_large_k, from_general
from nbsym.proof.signs.certificates import FEW_STAGES, Attempt, keeping_sums, writing_out

_MAX_OPEN = 3  # undecided sizes after which only the search goes on
_HUNTING_WORK = 300_000  # for the larger sizes of a claim with no general proof


@dataclass
class Sweep:
    """What has been found out so far, which outlives a time limit."""

    problem: Problem
    budget: Budget
    searching: bool = True
    proof_only: bool = False  # stop as soon as there can be no proof
    sizes: range = range(2, MAX_STAGES + 2)  # outside which the assumptions cannot hold
    general: Attempt = field(default_factory=Attempt)
    proofs: dict[int, Attempt] = field(default_factory=dict)
    open: list[int] = field(default_factory=list)  # sizes that are neither proved nor refuted
    failure: tuple[int, Counterexample] | None = None
    complete: bool = False  # every size in question has been looked at
    obstacle: str = ""

    @property
    def proved(self) -> bool:
        return self.complete and not self.open and not self.failure

    def only(self, size: int) -> None:
        general = self.problem.exists_at(size, self.budget) and from_general(self.problem, size, self.budget)
        if not (general and self._proves(size, general)):
            self._examine(size, 10 * ATTEMPT_WORK)
        self.complete = True

    def every_size(self) -> None:
        # Most false claims fail at once, and those that fail at a larger size repay little algebra.
        fails_first = self._refutes(2, round_points(2, range(6)))
        fails_later = self.searching and fails_for_large_k(self.problem, 3 if fails_first else 1, self.budget)
        if self.proof_only and (fails_first or fails_later or self._refutes(2, extreme_points(2, 24))):
            return
        general = self.general = self._for_large_k(ATTEMPT_WORK // (40 if fails_later else 1))
        self.obstacle = general.obstacle
        if self.proof_only and not general.proved:
            return
        for size in self._single_sizes(FEW_STAGES + fails_later):
            if not fails_first:
                self._examine(size, ATTEMPT_WORK if general.proved else ATTEMPT_WORK // 8)
            if self.failure:
                self._look_above(size)
                return
        self.complete = general.proved and general.valid_from <= MAX_STAGES + 1
        if general.valid_from > MAX_STAGES + 1:
            self.obstacle = f"it needs sizes above k = {MAX_STAGES} to be examined one by one"

    def _for_large_k(self, work: int) -> Attempt:
        if self.sizes[-1] <= MAX_STAGES:
            return Attempt(proved=True, valid_from=self.sizes.stop)
        general = for_large_k(self.problem, self.budget, work)
        return replace(general, valid_from=max(general.valid_from, self.sizes.start))

    def _single_sizes(self, enough: int) -> Iterator[int]:
        """Those below the general proof. Without one, `enough` of them, and more if k itself is in the claim."""
        general, clock = self.general, self.budget.clock
        last = general.valid_from - 1
        if not general.proved:
            last = max(enough, general.valid_from + 3, self.problem.horizon)
        start = clock.spent
        for size in range(2, min(last, MAX_STAGES) + 1):
            start = clock.spent
            yield size
        if general.depends_on_k and self.searching and not general.proved:
            yield from takewhile(
                lambda _: clock.spent - start <= _HUNTING_WORK, range(last + 1, MAX_STAGES + 1)
            )

    def _examine(self, size: int, work: int) -> None:
        """Settle one size, by the cheapest means first."""
        problem, budget, is_few = self.problem, self.budget, size <= FEW_STAGES
        if size not in self.sizes or (not problem.claim.indices and not problem.exists_at(size, budget)):
            return  # free indices have no upper bound, so for them only a proof shows that nothing exists
        if not is_few and self._proves(size, keeping_sums(problem, size, budget)):
            return
        if self._refutes(size, round_points(size, range(2))):
            return
        more = round_points(size, range(2, 40)) if is_few else extreme_points(size, 24)
        if size > 2 and not problem.is_equation and self._refutes(size, more):
            return  # an inequality is slow to fail by algebra
        method = at_k if is_few or work >= ATTEMPT_WORK else writing_out
        tried = method(problem, size, budget, work) if len(self.open) < _MAX_OPEN else Attempt()
        guess = [] if tried.guess is None else [completed(size, tried.guess)]
        extremes = extreme_points(size, 192) if is_few else ()
        if not self._proves(size, tried) and not self._refutes(size, more, guess, extremes):
            self.open.append(size)
            self.obstacle = self.obstacle or tried.obstacle

    def _proves(self, size: int, attempt: Attempt) -> bool:
        if attempt.proved and not attempt.vacuous:
            self.proofs[size] = attempt
        return attempt.proved

    def _refutes(self, size: int, *batches: Iterable[ModelPoint]) -> bool:
        for points in batches if self.searching else ():
            if found := search(self.problem, size, points, self.budget):
                self.failure = size, found
                return True
        return False

    def _look_above(self, failing: int) -> None:
        """Find where else a refuted claim holds."""
        if self.proof_only:
            return
        problem, budget = self.problem, self.budget
        last = self.general.valid_from - 1 if self.general.proved else FEW_STAGES - 1
        for size in range(failing + 1, min(last, failing + FEW_STAGES) + 1):
            extremes = () if problem.is_equation else extreme_points(size, 24)
            if fails_at(problem, size, 8, budget) or fails_at(problem, size, extremes, budget):
                continue
            if not self._proves(size, at_k(problem, size, budget, ATTEMPT_WORK // 8)):
                return

    def where_true(self) -> tuple[list[int], int | None]:
        """The single sizes at which the claim is proved, and the size from which on it is."""
        sizes = list(self.proofs)
        if not self.general.proved or self.general.vacuous:
            return sizes, None
        start = max(self.general.valid_from, self.failure[0] + 1 if self.failure else 2)
        later = range(start, max(start, self.problem.horizon) + 1)
        sizes += [size for size in later if self.problem.exists_at(size, self.budget)]
        if later[-1] not in sizes:
            return sizes, None
        start = later[-1]
        while start - 1 in sizes:
            start -= 1
        return [size for size in sizes if size < start], start
