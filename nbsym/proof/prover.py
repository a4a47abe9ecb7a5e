"""The verdict on one claim."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from sympy import Basic, Indexed, Tuple

from nbsym.algebra.model import K_STAGE, Model, name_of
from nbsym.algebra.symbols import checked_size
from nbsym.notation import nodes
from nbsym.notation.definitions import Definitions
from nbsym.proof.claims.problem import pose
from nbsym.proof.concluding import concluded
from nbsym.proof.explaining.advice import ProvingAdviser
from nbsym.proof.limits import TIME_LIMIT, Budget, Clock, OutOfTime, Unsupported
from nbsym.proof.methods import for_large_k
from nbsym.proof.verdict import Verdict


def decide(
    claim: Basic,
    model: Model = K_STAGE,
    *,
    k: int | None = None,
    time_limit: float = TIME_LIMIT,
    work_limit: float = float("inf"),
    searching: bool = True,
    proof_only: bool = False,
) -> Verdict:
    """Prove or refute `claim` at every size at which its indices exist, or at the size `k`.

    A symbol outside the model stands for any real number. `searching=False` leaves out the search for
    counterexamples, which would hide unsound algebra from a test. With `proof_only` it gives up as soon as
    there can be no proof, so only a verdict of "proved" is complete.
    """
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
    verdict = replace(
        undecided,
        size=problem.size_name,
        pinned=pinned if sizes else None,
        free_symbols=tuple(name.rstrip("'") for name in problem.unknown),
        free_indices=tuple(name for name in problem.claim.indices if name not in sizes),
        first_indices={name: first for name, first in problem.firsts if first},
    )
    verdict = concluded(verdict, problem, Budget(Clock(time_limit, work_limit)), searching, proof_only)
    verdict = replace(
        verdict,
        conditions=tuple(_in_names(each, definitions) for each in verdict.conditions),
        boundary=tuple(_in_names(each, definitions) for each in verdict.boundary),
    )
    if verdict.witness:
        verdict = replace(verdict, witness=_without_defined_entries(verdict, definitions))
    return replace(verdict, adviser=ProvingAdviser(decide)) if verdict.status == "refuted" else verdict


def is_identity(claim: Basic, model: Model = K_STAGE) -> bool:
    """Whether algebra alone proves it for every size, whatever the model's definitions and assumptions."""
    try:
        problem = pose(claim, (), model)
        attempt = for_large_k(problem, Budget(Clock(TIME_LIMIT)))
    except (Unsupported, OutOfTime):
        return False
    return attempt.proved and attempt.valid_from == 2 and not attempt.vacuous and not problem.unknown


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
