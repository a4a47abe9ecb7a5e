"""The verdict on one claim."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from sympy import Basic

from nbsym.algebra.symbols import checked_size, u
from nbsym.errors import InputError, require_choice
from nbsym.notation import nodes
from nbsym.notation.definitions import Definitions
from nbsym.proof.certificates import for_large_k
from nbsym.proof.conditions import check_assumptions, check_existence, conditions
from nbsym.proof.explanation import proof_steps, refutation_steps
from nbsym.proof.limits import TIME_LIMIT, Budget, Clock, OutOfTime, Unsupported
from nbsym.proof.problem import Problem, pose
from nbsym.proof.survey import Survey
from nbsym.proof.terms import Call, Variable
from nbsym.proof.verdict import Verdict


def decide(
    claim: Basic,
    *,
    k: int | None = None,
    assumptions: Sequence[Basic] = (),
    definitions: Sequence[tuple[Basic, Basic]] = (),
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
    meanings = Definitions(is_identity=is_identity)
    for left, right in definitions:
        meanings.learn(left, right)
    named = tuple(nodes.compare(sides, ["=="]) for sides in definitions)
    verdict = Verdict("undecided", claim, pinned=pinned, definitions=named, assumptions=tuple(assumptions))
    try:
        problem = pose(meanings.expand(claim), [meanings.expand(assumption) for assumption in assumptions])
    except Unsupported as error:
        return replace(verdict, reason=str(error))
    unknown = tuple(name.rstrip("'") for name in problem.unknown)
    verdict = replace(verdict, free_symbols=unknown, free_indices=problem.claim.indices)
    verdict = _surveyed(verdict, Survey(problem, Budget(Clock(time_limit)), searching), time_limit)
    if verdict.witness and u.name in verdict.witness and u.name in meanings:
        verdict = replace(verdict, witness=_without_defined_utilities(verdict.witness, meanings))
    undefined = [*unknown, *_stray_indices(problem)] if unknown_symbols == "undefined" else []
    if verdict or not undefined:
        return verdict
    reason = (
        f"it depends on {', '.join(undefined)}, which {'is' if len(undefined) == 1 else 'are'} not defined"
    )
    return Verdict("undecided", claim, pinned=pinned, assumptions=verdict.assumptions, reason=reason)


def is_identity(claim: Basic) -> bool:
    try:
        problem = pose(claim)
        attempt = for_large_k(problem, Budget(Clock(TIME_LIMIT)))
    except (Unsupported, OutOfTime):
        return False
    return attempt.proved and attempt.valid_from == 2 and not attempt.vacuous and not problem.unknown


def _surveyed(verdict: Verdict, survey: Survey, time_limit: float) -> Verdict:
    problem, budget, pinned = survey.problem, survey.budget, verdict.pinned
    stopped = ""
    try:
        check_existence(problem, pinned, budget)
        check_assumptions(problem, pinned, budget)
        verdict = replace(verdict, conditions=tuple(conditions(problem, pinned, budget)))
        if pinned:
            survey.only(pinned)
        else:
            survey.every_size()
        sizes, start = survey.where_true()
    except (OutOfTime, Unsupported) as error:
        stopped = str(error) or f"the time limit of {time_limit:g} s was reached"
        sizes, start = list(survey.proofs), None
    checked = tuple(sorted([*survey.proofs, *survey.open]))
    verdict = replace(verdict, holds_for=tuple(sizes), holds_from=start, checked=checked)
    if survey.failure:
        size, found = survey.failure
        refuted = replace(
            verdict,
            status="refuted",
            k=size,
            witness=found.witness,
            sides=found.sides,
            smallest=not survey.open and not pinned,
        )
        return replace(refuted, explain=lambda: list(refutation_steps(refuted)))
    if stopped or not survey.proved:
        return replace(verdict, reason=stopped or _obstacle(survey))
    if not verdict.where_true:
        raise InputError(
            "The claim has no meaning: wherever its indices exist and its assumptions hold, it divides by zero."
        )
    general = survey.general if survey.general.proved and not survey.general.vacuous else None
    return replace(
        verdict, status="proved", explain=lambda: list(proof_steps(problem, general, survey.proofs))
    )


def _without_defined_utilities(witness: Mapping[str, Any], meanings: Definitions) -> dict[str, Any]:
    entries = {u[b, d]: value for b, row in enumerate(witness[u.name]) for d, value in enumerate(row)}
    kept = {str(entry): value for entry, value in entries.items() if meanings.expand(entry) == entry}
    return {name: value for name, value in witness.items() if name != u.name} | kept


def _obstacle(survey: Survey) -> str:
    if any(isinstance(node, Call) for node in survey.problem.nodes):
        return "no proof was found, and roots, logarithms and exponentials allow no exact counterexample"
    if not (survey.proofs or survey.open or survey.obstacle):
        return "it divides by zero, or its assumptions fail, at each k that was tried"
    return survey.obstacle or "neither a proof nor a counterexample was found"


def _stray_indices(problem: Problem) -> list[str]:
    """Free indices that index none of the model's arrays, so that nothing says what they are."""
    entries = (node for node in problem.nodes if isinstance(node, Variable) and node.first is not None)
    used = frozenset[str]().union(*(entry.free for entry in entries))
    return [name for name in problem.claim.indices if name not in used]
