"""Going through the sizes: one proof for every large k, then each smaller k by itself."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.proof.attempt import Attempt
from nbsym.proof.claims.problem import Problem
from nbsym.proof.counterexamples.points import Point, completed, extreme_points, round_points
from nbsym.proof.counterexamples.witnesses import Counterexample, fails_at, search
from nbsym.proof.limits import ATTEMPT_WORK, Budget
from nbsym.proof.methods import at_k, for_large_k, from_general
from nbsym.proof.signs.certificates import FEW_STAGES, keeping_sums, written_out

_LARGER_SIZE = 7
_MAX_OPEN = 3  # undecided sizes after which only the search goes on
_HUNTING_WORK = 300_000  # for the larger sizes of a claim with no general proof


@dataclass
class Survey:
    """What has been found out so far, which outlives a time limit."""

    problem: Problem
    budget: Budget
    searching: bool = True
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
        fails_first = self._refutes(2, [round_points(2, range(6))])
        is_quick = self.searching and len(self.problem.claim.indices) <= 2
        fails_later = is_quick and fails_at(self.problem, _LARGER_SIZE, 3 if fails_first else 1, self.budget)
        if self.sizes[-1] <= MAX_STAGES:
            general = self.general = Attempt(proved=True, valid_from=self.sizes.stop)
        else:
            general = self.general = for_large_k(
                self.problem, self.budget, ATTEMPT_WORK // (40 if fails_later else 1)
            )
            general.valid_from = max(general.valid_from, self.sizes.start)
        self.obstacle = general.obstacle
        last = general.valid_from - 1
        if not general.proved:
            last = max(
                _LARGER_SIZE if fails_later else FEW_STAGES, general.valid_from + 3, self.problem.horizon
            )
        hunting = general.depends_on_k and self.searching and not general.proved
        start = self.budget.clock.spent
        for size in range(2, (MAX_STAGES if hunting else min(last, MAX_STAGES)) + 1):
            if size <= last:
                start = self.budget.clock.spent
            elif self.budget.clock.spent - start > _HUNTING_WORK:
                break
            if not fails_first:
                self._examine(size, ATTEMPT_WORK if general.proved else ATTEMPT_WORK // 8)
            if self.failure:
                self._look_above(size)
                return
        self.complete = general.proved and last <= MAX_STAGES
        if general.valid_from > MAX_STAGES + 1:
            self.obstacle = f"it needs sizes above k = {MAX_STAGES} to be examined one by one"

    def _examine(self, size: int, work: int) -> None:
        """Settle one size, by the cheapest means first."""
        problem, budget = self.problem, self.budget
        if size not in self.sizes or (not problem.claim.indices and not problem.exists_at(size, budget)):
            return  # free indices have no upper bound, so for them only a proof shows that nothing exists
        if size <= FEW_STAGES:
            attempt = partial(at_k, problem, size, budget, work)
            before, after = [round_points(size, range(2))], [round_points(size, range(2, 40))]
        elif self._proves(size, keeping_sums(problem, size, budget)):
            return
        else:
            attempt = partial(at_k if work >= ATTEMPT_WORK else written_out, problem, size, budget, work)
            before, after = [round_points(size, range(2)), extreme_points(size, 24)], []
        if self._refutes(size, before):
            return
        tried = attempt() if len(self.open) < _MAX_OPEN else Attempt()
        if tried.guess is not None:
            after.append(iter([completed(size, tried.guess)]))
        if size <= FEW_STAGES:
            after.append(extreme_points(size, 192))
        if not self._proves(size, tried) and not self._refutes(size, after):
            self.open.append(size)
            self.obstacle = self.obstacle or tried.obstacle

    def _proves(self, size: int, attempt: Attempt) -> bool:
        if attempt.proved and not attempt.vacuous:
            self.proofs[size] = attempt
        return attempt.proved

    def _refutes(self, size: int, batches: Iterable[Iterable[Point]]) -> bool:
        for points in batches if self.searching else ():
            if found := search(self.problem, size, points, self.budget):
                self.failure = size, found
                return True
        return False

    def _look_above(self, failing: int) -> None:
        """Find where else a refuted claim holds."""
        problem, budget = self.problem, self.budget
        last = self.general.valid_from - 1 if self.general.proved else FEW_STAGES - 1
        for size in range(failing + 1, min(last, failing + FEW_STAGES) + 1):
            if fails_at(problem, size, 8, budget):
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
