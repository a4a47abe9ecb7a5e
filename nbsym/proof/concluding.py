"""From what is found at each size, in each part of the model, to one verdict."""

from dataclasses import replace

from nbsym.errors import InputError
from nbsym.proof.claims.problem import Problem
from nbsym.proof.conditions import check_existence, conditions
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.explaining.explanation import proof_steps, refutation_steps
from nbsym.proof.explaining.reasons import reasons
from nbsym.proof.limits import Budget, OutOfTime, Unsupported
from nbsym.proof.premises import claim_parts
from nbsym.proof.sweep import Sweep
from nbsym.proof.verdict import Verdict


def concluded(
    verdict: Verdict, problem: Problem, budget: Budget, searching: bool, proof_only: bool
) -> Verdict:
    """Fills in `verdict`, which so far says only what the claim is about."""
    pinned = verdict.pinned if verdict.size else 2  # with no size in it, any one will do
    try:
        check_existence(problem, pinned, budget)
        if proof_only and fails_at(problem, pinned or 2, 2, budget):
            return replace(verdict, reason="it fails at a first point")
        parts = claim_parts(problem, pinned, budget)
    except (OutOfTime, Unsupported) as error:
        return replace(verdict, reason=str(error))
    sweeps = (Sweep(part, budget, searching, proof_only, sizes) for part, sizes in parts.found)
    verdicts = [_swept(verdict, sweep, pinned) for sweep in sweeps]
    if not parts.is_complete:
        doubt = "one of its premises may hold, at some size, only on a boundary that was not found"
        verdicts.append(replace(verdict, reason=doubt))
    return _together(verdicts)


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


def _obstacle(sweep: Sweep) -> str:
    if not (sweep.proofs or sweep.open or sweep.obstacle):
        return "it divides by zero, or its assumptions fail, at each k that was tried"
    return sweep.obstacle or "neither a proof nor a counterexample was found"
