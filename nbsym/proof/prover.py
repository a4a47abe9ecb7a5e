"""The verdict on one claim."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal

from sympy import Basic, Indexed, Tuple
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import K_STAGE, Model, name_of
from nbsym.algebra.symbols import checked_size
from nbsym.errors import InputError, require_choice
from nbsym.notation import nodes
from nbsym.notation.definitions import Definitions
from nbsym.proof.claims.problem import Problem, pose
from nbsym.proof.claims.terms import Call, Element
from nbsym.proof.conditions import check_existence, conditions
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.explaining.advice import ProvingAdviser
from nbsym.proof.explaining.explanation import proof_steps, refutation_steps
from nbsym.proof.explaining.reasons import reasons
from nbsym.proof.limits import TIME_LIMIT, Budget, Clock, OutOfTime, Unsupported
from nbsym.proof.methods import for_large_k
from nbsym.proof.premises import parts_of
from nbsym.proof.sweep import Sweep
from nbsym.proof.verdict import Verdict


def decide(
    claim: Basic,
    model: Model = K_STAGE,
    *,
    k: int | None = None,
    unknown_symbols: Literal["free", "undefined"] = "free",
    time_limit: float = TIME_LIMIT,
    work_limit: float = float("inf"),
    searching: bool = True,
    proof_only: bool = False,
) -> Verdict:
    """Prove or refute `claim` at every size at which its indices exist, or at the size `k`.

    A symbol outside the model stands for any real number. If `unknown_symbols` is "undefined" its meaning is
    merely not known, so a claim that holds one is never refuted. `searching=False` leaves out the search
    for counterexamples, which would hide unsound algebra from a test. With `proof_only` it gives up as soon
    as there can be no proof, so only a verdict of "proved" is complete.
    """
    require_choice("unknown_symbols", unknown_symbols, ("free", "undefined"))
    pinned = None if k is None else checked_size(k)
    definitions = Definitions(model, partial(is_identity, model=model))
    undecided = Verdict("undecided", claim, model, pinned=pinned)
    try:
        problem = pose(definitions.expand(claim), list(map(definitions.expand, model.assumptions)), model)
    except Unsupported as error:
        return replace(undecided, reason=str(error))
    sizes = problem.names.sizes
    if pinned and sizes and model.size and sizes[0] != model.size.name:
        pinned = None  # the claim is about another size
    unknown = tuple(name.rstrip("'") for name in problem.unknown)
    undecided = replace(undecided, size="".join(sizes[:1]), pinned=pinned if sizes else None)
    verdict = replace(
        undecided,
        free_symbols=unknown,
        free_indices=tuple(name for name in problem.claim.indices if name not in sizes),
        first_indices={name: first for name, first in problem.firsts if first},
    )
    verdict = _decided(verdict, problem, Budget(Clock(time_limit, work_limit)), searching, proof_only)
    verdict = replace(
        verdict,
        conditions=tuple(_in_names(each, definitions) for each in verdict.conditions),
        boundary=tuple(_in_names(each, definitions) for each in verdict.boundary),
    )
    if verdict.witness:
        verdict = replace(verdict, witness=_without_defined_entries(verdict, definitions))
    undefined = [*unknown, *_unexplained(problem)] if unknown_symbols == "undefined" else []
    if verdict or not undefined:
        return verdict
    verb = "is" if len(undefined) == 1 else "are"
    return replace(undecided, reason=f"it depends on {', '.join(undefined)}, which {verb} not defined")


def is_identity(claim: Basic, model: Model = K_STAGE) -> bool:
    """Whether algebra alone proves it for every size, whatever the model's definitions and assumptions."""
    try:
        problem = pose(claim, (), model)
        attempt = for_large_k(problem, Budget(Clock(TIME_LIMIT)))
    except (Unsupported, OutOfTime):
        return False
    return attempt.proved and attempt.valid_from == 2 and not attempt.vacuous and not problem.unknown


def _decided(
    verdict: Verdict, problem: Problem, budget: Budget, searching: bool, proof_only: bool
) -> Verdict:
    pinned = verdict.pinned if verdict.size else 2  # with no size in it, any one will do
    try:
        check_existence(problem, pinned, budget)
        if proof_only and fails_at(problem, pinned or 2, 2, budget):
            return replace(verdict, reason="it fails at a first point")
        parts = parts_of(problem, pinned, budget)
    except (OutOfTime, Unsupported) as error:
        return replace(verdict, reason=str(error))
    sweeps = (Sweep(part, budget, searching, proof_only, sizes) for part, sizes in parts.found)
    doubt = replace(
        verdict, reason="one of its premises can hold, if at all, only on a boundary that was not found"
    )
    return _together(
        [*(_swept(verdict, sweep, pinned) for sweep in sweeps), *[doubt] * (not parts.is_complete)]
    )


def _together(verdicts: list[Verdict]) -> Verdict:
    """The verdict on a claim from those on its parts, in the interior and on the boundary."""
    worst = min(verdicts, key=lambda v: (("refuted", "undecided", "proved").index(v.status), v.k or 0))
    if len(verdicts) == 1:
        return worst
    if worst:
        start = min(filter(None, (verdict.holds_from for verdict in verdicts)), default=None)
        sizes = {size for verdict in verdicts for size in verdict.holds_for if size < (start or size + 1)}
        return replace(
            worst,
            holds_for=tuple(sorted(sizes)),
            holds_from=start,
            conditions=tuple(dict.fromkeys(c for verdict in verdicts for c in verdict.conditions)),
            boundary=tuple(dict.fromkeys(premise for verdict in verdicts for premise in verdict.boundary)),
            reasons=(),
            explain=lambda: [step for verdict in verdicts for step in verdict.steps],
        )
    doubtful = [verdict for verdict in verdicts if not verdict]
    sizes = set.intersection(*(set(verdict.holds_for) for verdict in doubtful))
    start = worst.holds_from if len(doubtful) == 1 else None
    smallest = all(verdict.smallest for verdict in doubtful)
    return replace(worst, holds_for=tuple(sorted(sizes)), holds_from=start, smallest=smallest)


def _swept(verdict: Verdict, sweep: Sweep, pinned: int | None) -> Verdict:
    problem, budget = sweep.problem, sweep.budget
    verdict, stopped = replace(verdict, boundary=problem.boundary), ""
    try:
        verdict = replace(verdict, conditions=tuple(conditions(problem, pinned, budget)))
        if pinned:
            sweep.only(pinned)
        else:
            sweep.every_size()
        sizes, start = sweep.where_true()
    except (OutOfTime, Unsupported) as error:
        stopped = str(error)
        sizes, start = list(sweep.proofs), None
    checked = tuple(sorted([*sweep.proofs, *sweep.open]))
    if verdict.size:
        verdict = replace(verdict, holds_for=tuple(sizes), holds_from=start, checked=checked)
    if sweep.failure:
        size, found = sweep.failure
        refuted = replace(
            verdict,
            status="refuted",
            adviser=ProvingAdviser(decide),
            k=size if verdict.size else None,
            witness=found.witness,
            sides=found.sides,
            smallest=not sweep.open and not pinned,
        )
        return replace(refuted, explain=lambda: list(refutation_steps(refuted)))
    if stopped or not sweep.proved:
        return replace(verdict, reason=stopped or _obstacle(sweep))
    if not sizes and not start:
        raise InputError(
            "The claim has no meaning: wherever its indices exist and its assumptions hold, it divides by zero."
        )
    general = sweep.general if sweep.general.proved and not sweep.general.vacuous else None
    main = general or sweep.proofs[max(sweep.proofs)]
    return replace(
        verdict,
        status="proved",
        reasons=tuple(reasons(problem, main)),
        explain=lambda: list(proof_steps(problem, general, sweep.proofs)),
    )


def _in_names(expr: Basic, definitions: Definitions) -> Basic:
    """`expr` with the user's names back in place of what they were written out to."""
    names = {definitions.expand(left): left for left, _ in definitions.model.definitions if left.is_Symbol}

    def renamed(part: Basic) -> Basic:
        if not part.args or isinstance(part, Indexed | Tuple):
            return part
        return names.get(part) or nodes.with_parts(part, list(map(renamed, part.args)))

    return renamed(expr)


def _without_defined_entries(verdict: Verdict, definitions: Definitions) -> dict[str, Any]:
    """An array that is partly defined is listed entry by entry."""
    witness: Mapping[str, Any] = verdict.witness or {}
    partly = {name for name in definitions.model.defined if isinstance(witness.get(name), list)}
    entries = (pair for pair in (verdict.witness_entries if partly else ()) if name_of(pair[0]) in partly)
    kept = {str(at): Fraction(value.p, value.q) for at, value in entries if definitions.expand(at) == at}
    return {name: value for name, value in witness.items() if name not in partly} | kept


def _obstacle(sweep: Sweep) -> str:
    if not (sweep.proofs or sweep.open or sweep.obstacle):
        return "it divides by zero, or its assumptions fail, at each k that was tried"
    return sweep.obstacle or "neither a proof nor a counterexample was found"


def _unexplained(problem: Problem) -> list[str]:
    """Functions that the model does not declare, and free indices that index none of its arrays."""
    entries = (node for node in problem.nodes if isinstance(node, Element))
    used = frozenset(problem.names.sizes).union(*(entry.free for entry in entries))
    calls = (node.source for node in problem.nodes if isinstance(node, Call))
    functions = {call.name for call in calls if isinstance(call, AppliedUndef)} - set(problem.model.functions)
    return [*sorted(functions), *(name for name in problem.claim.indices if name not in used)]
