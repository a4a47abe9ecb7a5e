"""Deciding a claim: one proof for every large k, then each smaller k by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from time import monotonic
from typing import Literal

from sympy import Basic, S

from nbsym.algebra.symbols import MAX_STAGES, checked_size
from nbsym.errors import InputError, require_choice
from nbsym.notation import nodes
from nbsym.notation.text import to_text
from nbsym.proof import terms
from nbsym.proof.certificates import Attempt, at_k, for_large_k
from nbsym.proof.explanation import proof_steps
from nbsym.proof.limits import TIME_LIMIT, Budget, OutOfTime, Unsupported
from nbsym.proof.problem import Problem, Statement, pose
from nbsym.proof.statements import within
from nbsym.proof.terms import NONZERO, NOUGHT, NULL, Comparison, walk
from nbsym.proof.verdict import Sides, Verdict
from nbsym.proof.witnesses import Counterexample, completed, extreme_points, round_points, search

_ALWAYS_TRIED = 6  # an undecided claim is tried up to this k at least
_PATIENCE = 3  # undecided sizes after which only the search goes on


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

    def run(self, pinned: int | None) -> "Survey":
        if pinned:
            self._examine(pinned)
            self.complete = True
            return self
        self.general = for_large_k(self.problem, self.budget)
        for size in range(2, self._last_size() + 1):
            self._examine(size)
            if self.failure:
                self._look_above(size)
                return self
        self.complete = self.general.proved and self.general.valid_from <= MAX_STAGES + 1
        return self

    def _last_size(self) -> int:
        if self.general.proved:
            return min(self.general.valid_from - 1, MAX_STAGES)
        last = max(_ALWAYS_TRIED, self.general.valid_from + 3, self.problem.horizon)
        return MAX_STAGES if self.general.depends_on_k and self.searching else min(last, MAX_STAGES)

    def _examine(self, size: int) -> None:
        problem, budget = self.problem, self.budget
        if not problem.exists_at(size, budget):
            return
        cases = list(problem.cases(size, budget)) if self.searching else []
        found = search(problem, cases, round_points(size, range(2 * (size <= _ALWAYS_TRIED))), budget)
        if not found:
            attempt = at_k(problem, size, budget) if len(self.open) < _PATIENCE else Attempt()
            if attempt.proved:
                self.proofs[size] = attempt
                return
            self.obstacle = self.obstacle or attempt.obstacle
            effort = 8 if size <= _ALWAYS_TRIED else 1
            found = search(problem, cases, round_points(size, range(2, 2 + 5 * effort)), budget)
            if not found and attempt.guess and self.searching:
                found = search(problem, [attempt.guess[0]], [completed(size, attempt.guess[1])], budget)
            found = found or search(problem, cases, extreme_points(size, 24 * effort), budget)
        if found:
            self.failure = size, found
        else:
            self.open.append(size)
            if len(self.open) > _ALWAYS_TRIED and size > 4 * _ALWAYS_TRIED and not self.general.proved:
                raise Unsupported("no sign certificate was found")

    def _look_above(self, failing: int) -> None:
        """Find where else a refuted claim holds."""
        last = self.general.valid_from - 1 if self.general.proved else _ALWAYS_TRIED - 1
        for size in range(failing + 1, min(last, failing + _ALWAYS_TRIED) + 1):
            cases = list(self.problem.cases(size, self.budget))
            if cases and not search(self.problem, cases, round_points(size, range(8)), self.budget):
                attempt = at_k(self.problem, size, self.budget)
                if not attempt.proved:
                    return
                self.proofs[size] = attempt

    def where_true(self) -> tuple[list[int], int | None]:
        """The single sizes at which the claim is proved, and the size from which on it is."""
        sizes = [size for size, attempt in self.proofs.items() if not attempt.vacuous]
        if not self.general.proved or self.general.vacuous:
            return sizes, None
        start = self.general.valid_from
        later = range(start, max(start, self.problem.horizon) + 1)
        exist = [size for size in later if self.problem.exists_at(size, Budget(float("inf")))]
        if later[-1] not in exist:
            return sizes + exist, None
        sizes += exist
        start = later[-1] + 1
        while start - 1 in sizes:
            start -= 1
        return [size for size in sizes if size < start], start


def decide(
    claim: Basic,
    *,
    k: int | None = None,
    assumptions: Sequence[Basic] = (),
    unknown_symbols: Literal["free", "undefined"] = "free",
    time_limit: float = TIME_LIMIT,
    searching: bool = True,
) -> Verdict:
    """Prove or refute `claim` for every k at which its indices exist, or for the given one.

    A symbol outside the model stands for any real number. If `unknown_symbols` is "undefined" its meaning is
    merely not known, so a claim that holds one is never refuted. `searching=False` leaves out the search
    for counterexamples, which would hide unsound algebra from a test.
    """
    require_choice("unknown_symbols", unknown_symbols, ("free", "undefined"))
    pinned = None if k is None else checked_size(k)
    verdict = Verdict("undecided", claim, pinned=pinned, assumptions=tuple(assumptions))
    budget = Budget(monotonic() + time_limit)
    try:
        problem = pose(claim, assumptions)
    except Unsupported as error:
        return replace(verdict, reason=str(error))
    survey, stopped = Survey(problem, budget, searching), ""
    conditions: list[Basic] | None = None
    try:
        _check_existence(problem, pinned, budget)
        conditions = list(_conditions(problem, pinned, budget))
        if survey.run(pinned).proved:
            _check_not_vacuous(survey, pinned)
    except OutOfTime:
        stopped = f"the time limit of {time_limit:g} s was reached"
    except Unsupported as error:
        stopped = str(error)

    sizes, start = survey.where_true()
    unknown = [name.rstrip("'") for name in problem.unknown]
    verdict = replace(
        verdict,
        holds_for=tuple(sizes),
        holds_from=start,
        checked=tuple(sorted([*survey.proofs, *survey.open])),
        conditions=tuple(conditions or ()),
        free_symbols=tuple(unknown),
        free_indices=problem.claim.indices,
    )
    if survey.proved and not stopped:
        general = survey.general if survey.general.proved and not survey.general.vacuous else None
        proofs = {size: attempt for size, attempt in survey.proofs.items() if not attempt.vacuous}
        return replace(verdict, status="proved", explain=lambda: list(proof_steps(problem, general, proofs)))
    if unknown_symbols == "undefined" and (undefined := [*unknown, *_stray_indices(problem)]):
        return replace(
            verdict, free_symbols=(), reason=f"it depends on {', '.join(undefined)}, which is not defined"
        )
    if not survey.failure:
        obstacle = stopped or survey.general.obstacle or survey.obstacle
        return replace(verdict, reason=obstacle or "neither a proof nor a counterexample was found")
    size, found = survey.failure
    sides = tuple(Sides(comparison.source, left, right) for comparison, left, right in found.sides)
    return replace(
        verdict,
        status="refuted",
        k=size,
        witness=found.witness,
        sides=sides,
        smallest=not survey.open and not pinned,
    )


def _check_existence(problem: Problem, pinned: int | None, budget: Budget) -> None:
    sizes = [pinned] if pinned else range(2, problem.horizon + 1)
    if not any(problem.exists_at(size, budget) for size in sizes):
        where = (
            f"at k = {pinned}" if pinned else f"at any k{f' up to {MAX_STAGES}' * (sizes[-1] == MAX_STAGES)}"
        )
        raise InputError(
            f"The claim has no meaning {where}: {problem.why_missing(sizes[-1])}. Check its indices and limits."
        )


def _always(problem: Problem, statement: Statement, pinned: int | None, budget: Budget) -> bool:
    """Whether a side claim is proved under the same assumptions."""
    side = Problem(statement, problem.assumptions)
    if pinned:
        return at_k(side, pinned, budget).proved
    general = for_large_k(side, budget)
    sizes = range(2, general.valid_from)
    return (
        general.proved and len(sizes) < MAX_STAGES and all(at_k(side, size, budget).proved for size in sizes)
    )


def _conditions(problem: Problem, pinned: int | None, budget: Budget) -> Iterator[Basic]:
    """Each denominator that is not proved to be other than zero."""
    seen = set()
    for node, around in walk(*problem.roots):
        if not isinstance(node, terms.Power) or node.exponent.constant >= 0 or terms.is_positive(node.base):
            continue
        if (isinstance(node.base, terms.Constant) and node.base.value) or (node.source, around) in seen:
            continue
        seen.add((node.source, around))
        relevant = around if node.base.free else ()
        indices = tuple(
            dict.fromkeys(
                chain(problem.claim.indices, sorted(node.base.free), (over.index for over in relevant))
            )
        )
        nonzero, zero = (
            Statement(within(Comparison(node.base, NOUGHT, s), relevant), indices) for s in (NONZERO, NULL)
        )
        if any(over.low.constant < 0 for over in relevant) or not _always(problem, nonzero, pinned, budget):
            if not around and _always(problem, zero, pinned, budget):
                raise InputError(
                    f"The claim divides by {to_text(node.source, as_typed=True)}, which is always zero here."
                )
            yield nodes.compare([node.source, S.Zero], ["!="])


def _check_not_vacuous(survey: Survey, pinned: int | None) -> None:
    problem = survey.problem
    impossible = Statement(terms.FALSE, problem.claim.indices)
    if problem.assumptions and _always(problem, impossible, pinned, survey.budget):
        at_size = f" at k = {pinned}" if pinned else ""
        raise InputError(
            f"The assumptions cannot all hold in the model{at_size}, so they would prove anything. Correct or drop one."
        )
    if survey.where_true() == ([], None):
        raise InputError(
            "The claim has no meaning: wherever its indices exist and its assumptions hold, it divides by zero."
        )


def _stray_indices(problem: Problem) -> list[str]:
    """Free indices that index none of the model's arrays, so that nothing says what they are."""
    entries = (node for node in problem.nodes if isinstance(node, terms.Variable) and node.first is not None)
    used = frozenset[str]().union(*(entry.free for entry in entries))
    return [name for name in problem.claim.indices if name not in used]
