"""Going through the sizes: one proof for every large k, then each smaller k by itself."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.proof.certificates import Attempt, at_k, for_large_k
from nbsym.proof.limits import ATTEMPT_WORK, Budget
from nbsym.proof.problem import Problem
from nbsym.proof.witnesses import Counterexample, Point, completed, extreme_points, round_points, search

_FEW_STAGES = 6  # an undecided claim is tried up to this k at least, and searched hardest there
_MAX_OPEN = 3  # undecided sizes after which only the search goes on
_HUNTING_WORK = 300_000  # for the larger sizes of a claim with no general proof


@dataclass
class Survey:
    """What has been found out so far, which outlives a time limit."""

    problem: Problem
    budget: Budget
    searching: bool = True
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
        self._examine(size, 10 * ATTEMPT_WORK)
        self.complete = True

    def every_size(self) -> None:
        general = self.general = for_large_k(self.problem, self.budget)
        self.obstacle = general.obstacle
        last = general.valid_from - 1
        if not general.proved:
            last = max(_FEW_STAGES, general.valid_from + 3, self.problem.horizon)
        hunting = general.depends_on_k and self.searching and not general.proved
        start = self.budget.clock.spent
        for size in range(2, (MAX_STAGES if hunting else min(last, MAX_STAGES)) + 1):
            if size <= last:
                start = self.budget.clock.spent
            elif self.budget.clock.spent - start > _HUNTING_WORK:
                break
            self._examine(size, ATTEMPT_WORK if general.proved else ATTEMPT_WORK // 8)
            if self.failure:
                self._look_above(size)
                return
        self.complete = general.proved and last <= MAX_STAGES
        if general.valid_from > MAX_STAGES + 1:
            self.obstacle = f"it needs sizes above k = {MAX_STAGES} to be examined one by one"

    def _examine(self, size: int, work: int) -> None:
        problem, budget = self.problem, self.budget
        if not problem.exists_at(size, budget):
            return
        thorough = size <= _FEW_STAGES or work > ATTEMPT_WORK

        def found(points: Iterable[Point]) -> Counterexample | None:
            return search(problem, size, points, budget) if self.searching else None

        failure = found(round_points(size, range(2 if thorough else 0)))
        if not failure:
            attempt = at_k(problem, size, budget, work) if len(self.open) < _MAX_OPEN else Attempt()
            if attempt.proved:
                if not attempt.vacuous:
                    self.proofs[size] = attempt
                return
            self.obstacle = self.obstacle or attempt.obstacle
            failure = (
                found(round_points(size, range(2, 40 if thorough else 4)))
                or found([completed(size, attempt.guess)] if attempt.guess is not None else [])
                or found(extreme_points(size, 192 if thorough else 24))
            )
        if failure:
            self.failure = size, failure
        else:
            self.open.append(size)

    def _look_above(self, failing: int) -> None:
        """Find where else a refuted claim holds."""
        problem, budget = self.problem, self.budget
        last = self.general.valid_from - 1 if self.general.proved else _FEW_STAGES - 1
        for size in range(failing + 1, min(last, failing + _FEW_STAGES) + 1):
            if not search(problem, size, round_points(size, range(8)), budget):
                attempt = at_k(problem, size, budget, ATTEMPT_WORK // 8)
                if not attempt.proved:
                    return
                if not attempt.vacuous:
                    self.proofs[size] = attempt

    def where_true(self) -> tuple[list[int], int | None]:
        """The single sizes at which the claim is proved, and the size from which on it is."""
        sizes = list(self.proofs)
        if not self.general.proved or self.general.vacuous:
            return sizes, None
        start = self.general.valid_from
        later = range(start, max(start, self.problem.horizon) + 1)
        sizes += [size for size in later if self.problem.exists_at(size, self.budget)]
        if later[-1] not in sizes:
            return sizes, None
        start = later[-1]
        while start - 1 in sizes:
            start -= 1
        return [size for size in sizes if size < start], start
