"""Proofs by exact algebra, case by case: with the sums kept as sums, or written out at one k."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import permutations
from typing import Literal

from nbsym.proof.bounds.termwise import TermBound
from nbsym.proof.claims.affine import SIZE, K, index, whole
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.relations import NONNEGATIVE, NONZERO
from nbsym.proof.claims.tree import Relation
from nbsym.proof.counterexamples.points import Address
from nbsym.proof.limits import ATTEMPT_WORK, Budget, Undefined, Unsupported
from nbsym.proof.normal_forms.atoms import COUNT, Atoms, Block, Entry, counter
from nbsym.proof.normal_forms.normal_form import Normaliser
from nbsym.proof.normal_forms.region import Region, Split
from nbsym.proof.signs import logic
from nbsym.proof.signs.encoding import Encoder
from nbsym.proof.signs.facts import function_facts, sum_facts, with_maximisers
from nbsym.proof.signs.logic import FALSE, TRUE, SignFormula, both, has_sign, variables
from nbsym.proof.signs.shares import Shares
from nbsym.proof.signs.sizes import SizedFormula
from nbsym.proof.signs.solver import Assignment, Solver, System

FEW_STAGES = 6  # up to here, writing the sums out is the better first attempt
_SOLVER_WORK, _GLANCE_WORK = 100_000, 2000
_MAX_MARGIN = 12
_HEAD_STARTS = (0, 1, 2, 6, 30)  # how much later than needed a proof may start, to pass the roots in k


@dataclass
class Case:
    """How one region was proved."""

    encoder: Encoder
    method: Literal["vacuous", "identity", "coefficients", "elimination"]
    shares: Shares | None = None
    used_general_facts: bool = False


@dataclass
class Attempt:
    proved: bool = False
    valid_from: int = 2
    cases: list[Case] = field(default_factory=list)
    guess: Mapping[Address, Fraction] | None = None  # a point at which the claim may fail
    depends_on_k: bool = False  # so the claim may first fail at a large k
    unrefuted: SizedFormula | None = None  # what a failure comes to, in the last case that was tried
    obstacle: str = ""
    margins: tuple[int, int] = (1, 0)  # wide enough for the single entries that were left over
    is_by_bounds: bool = False  # then it has no cases, but these:
    bounds: list[TermBound] = field(default_factory=list)
    squares: list[Relation] = field(default_factory=list)  # cases of Cauchy-Schwarz

    @property
    def vacuous(self) -> bool:
        """Nothing was left to prove: the indices, denominators or assumptions rule out every case."""
        return self.proved and not self.is_by_bounds and all(case.method == "vacuous" for case in self.cases)


def by_algebra(problem: Problem, pinned: int | None, budget: Budget, work: int) -> Attempt:
    if pinned is None:
        return keeping_sums(problem, None, budget, work)
    if pinned > FEW_STAGES and (attempt := keeping_sums(problem, pinned, budget)).proved:
        return attempt
    attempt = writing_out(problem, pinned, budget, work)
    if pinned <= FEW_STAGES and attempt.obstacle and (other := keeping_sums(problem, pinned, budget)).proved:
        return other
    return attempt


def writing_out(problem: Problem, size: int, budget: Budget, work: int) -> Attempt:
    return _attempted(problem, _each_choice(problem, size, budget), budget, work)


def _each_choice(problem: Problem, size: int, budget: Budget) -> Iterator[Region]:
    for values in problem.cases(size, budget):
        yield Region(size, {name: whole(values[name]) for name in problem.claim.indices}, written_out=True)
    for name in problem.claim.indices:
        yield Region.everywhere(problem.claim.indices, size).given(
            index(name) - problem.claim.tried_below(size)
        )


def keeping_sums(problem: Problem, pinned: int | None, budget: Budget, work: int = ATTEMPT_WORK) -> Attempt:
    def tried(problem: Problem, margins: tuple[int, int] = (1, 0)) -> Attempt:
        return _attempted(problem, [Region.everywhere(problem.claim.indices, pinned, margins)], budget, work)

    first = attempt = tried(problem)
    if not attempt.proved and first.margins != (1, 0) and sum(first.margins) <= _MAX_MARGIN:
        attempt = tried(problem, first.margins)
    if not attempt.proved and (stronger := with_maximisers(problem)) is not problem:
        attempt = tried(stronger)
    return attempt if attempt.proved else first


def _attempted(problem: Problem, regions: Iterable[Region], budget: Budget, work: int) -> Attempt:
    attempt, budget = Attempt(), budget.part(work)
    try:
        for whole_region in regions:
            waiting = [whole_region]
            while waiting:
                region = waiting.pop()
                budget.spend(200)
                try:
                    case = _prove(problem, Encoder(Normaliser(region, budget)), attempt)
                except Split as split:
                    waiting += region.parts(split)
                    continue
                finally:
                    attempt.valid_from = max(attempt.valid_from, region.valid_from)
                if case is None:
                    return attempt
                attempt.cases.append(case)
    except (Unsupported, RecursionError) as error:
        attempt.obstacle = str(error) if isinstance(error, Unsupported) else "the case analysis grew too deep"
        return attempt
    attempt.proved = True
    return attempt


def _prove(problem: Problem, encoder: Encoder, attempt: Attempt) -> Case | None:
    normaliser, region, scope = encoder.normaliser, encoder.region, encoder.normaliser.scope
    if encoder.is_excluded(problem.exclusions, scope):
        return Case(encoder, "vacuous")
    region.require(region.high - region.low + 1)
    try:
        assumed = both(encoder.formula(a.node, scope) for a in problem.assumptions if not a.indices)
        if assumed == FALSE:
            return Case(encoder, "vacuous")
        claim = encoder.formula(problem.claim.node, scope)
    except Undefined:
        return Case(encoder, "vacuous")
    if claim == TRUE:
        return Case(encoder, "identity")
    for name in region.open_indices:  # is each free index one of the single ones, or in the middle?
        for step in range(region.margins[0]):
            region.settle(index(name) - step - 1)
        for step in range(region.margins[1]):
            region.settle(K - step - 2 - index(name))

    failure = both([assumed, logic.negated(claim)])
    defined = both(has_sign(divisor, NONZERO) for divisor in normaliser.divisors)
    goal = variables(failure)
    general = [a for a in problem.assumptions if a.indices]
    general += [] if region.written_out else sum_facts(problem)
    general += function_facts(problem, normaliser.budget)
    instances = (fact for each in general for fact in encoder.instances(each, goal, in_full=claim == FALSE))
    failure = both([failure, *instances])
    failure = both([failure, *encoder.meanings(variables(failure) | variables(defined))])
    _note_leftovers(encoder, goal, attempt)
    if isinstance(failure, logic.Sign) and failure.signs == NONZERO and not region.written_out:
        return None  # an identity that leaves a remainder
    case = _by_signs(encoder, both([failure, defined]), attempt, assumed != TRUE)
    return case and replace(case, used_general_facts=any(statement.indices for statement in general))


def _note_leftovers(encoder: Encoder, goal: set[int], attempt: Attempt) -> None:
    low, high = attempt.margins
    for atom in map(encoder.atoms.__getitem__, goal):
        for entry in (entry for entry, _ in atom.factors) if isinstance(atom, Block) else [atom]:
            if entry.name == COUNT:
                attempt.depends_on_k = True
                continue
            for at in entry.indices:
                low = max(low, at.constant + 1) if not at.slopes else low
                high = max(high, -at.constant) if at.slopes == K.slopes else high
    attempt.margins = low, high


def _by_signs(encoder: Encoder, failure: SignFormula, attempt: Attempt, is_assumed: bool) -> Case | None:
    normaliser, region, atoms = encoder.normaliser, encoder.region, encoder.atoms
    shares = Shares(normaliser, variables(failure))
    size = atoms.number(counter(SIZE))
    counters = {atoms.number(counter(name)) for name in region.open_indices}
    start = region.valid_from
    if (is_assumed or not shares.are_few) and _contradicts_itself(failure, shares, normaliser.budget):
        return Case(encoder, "coefficients", None if is_assumed else shares)
    for extra in ([], shares.spare_facts) if shares.spare_facts else ([],):
        known = both([failure, *shares.facts, *extra])
        if counters & variables(known):
            known = both([known, *(has_sign(normaliser.sums.count(c), NONNEGATIVE) for c in region.facts)])
        sized = SizedFormula(
            logic.with_factors(known, shares.unconstrained), frozenset(shares.positive | {size}), size
        )
        attempt.unrefuted = sized
        attempt.depends_on_k |= sized.has_size
        region.valid_from, solver, solution = _solved(sized, start, normaliser.budget)
        if solution is None:
            return Case(encoder, "elimination" if solver.eliminated else "coefficients", shares)
    if counters & variables(failure):
        # The solver takes indices for real numbers, so tell it where two are apart.
        for first, second in permutations(map(index, region.open_indices), 2):
            region.settle(first - second - 1)
    if region.written_out and solution is not None:
        attempt.guess = _guess(shares.restored(solution), variables(failure), atoms)
    return None


def _solved(sized: SizedFormula, start: int, budget: Budget) -> tuple[int, Solver, Assignment | None]:
    """The first size from which it has no solution, if that is `start` or soon after; otherwise a solution."""
    for later in _HEAD_STARTS if sized.has_size else (0,):
        solver = Solver(budget.part(min(_SOLVER_WORK, 2 * budget.allowance)))
        solution = solver.solve(System(sized.positive, {}), sized.starting_at(start + later, budget))
        if solution is None:
            return start + later, solver, None
    return start, solver, solution


def _guess(solution: Assignment, mentioned: set[int], atoms: Atoms) -> dict[Address, Fraction]:
    return {
        (entry.name, tuple(at.constant for at in entry.indices)): solution[atom]
        for atom in mentioned
        if isinstance(entry := atoms[atom], Entry)
    }


def _contradicts_itself(failure: SignFormula, shares: Shares, budget: Budget) -> bool:
    """A quick look before the change of variables, which can make large polynomials far larger."""
    factors = (factor for leaf in logic.leaves(failure) for factor in leaf.ratio.factors)
    work = _GLANCE_WORK if shares.are_few else _GLANCE_WORK + 4 * sum(map(len, factors))
    try:
        return Solver(budget.part(work)).solve(System(frozenset(shares.positive), {}), failure) is None
    except Unsupported:
        return False
