"""Help after a refutation. Whatever is offered has been proved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from sympy import Basic, Equivalent, Expr, Implies, Or, S, Sum
from sympy.core.relational import Relational

from nbsym.algebra.model import Model
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.definitions import without_definitions
from nbsym.notation.text import to_text
from nbsym.proof.claims.problem import Problem, pose
from nbsym.proof.counterexamples.points import round_points
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.explaining.differences import FactoredDifference, factored_difference
from nbsym.proof.explaining.repairs import edits
from nbsym.proof.limits import ATTEMPT_WORK, TIME_LIMIT, Budget, Clock, OutOfTime, Undefined, Unsupported
from nbsym.proof.verdict import Verdict

_MAX_EDITS, _MAX_PROOFS = 400, 6
_MAX_LENGTH = 120  # characters of a difference that is worth showing
_REVERSED = str.maketrans("<>", "><")
_FAILURES = (InputError, Unsupported, Undefined, OutOfTime)


@dataclass(frozen=True)
class ProvingAdviser:
    decide: Callable[..., Verdict]

    def _proof(self, claim: Basic, refuted: Verdict) -> Verdict | None:
        """A proof that covers the size at which the original fails."""
        with suppress(InputError):
            verdict = self.decide(claim, refuted.model, k=refuted.pinned, proof_only=True)
            if verdict and (not refuted.k or verdict.is_proved_at(refuted.k)):
                return verdict
        return None

    def difference(self, refuted: Verdict) -> Expr | None:
        if (found := _difference_of(refuted)) is None:
            return None
        gap = nodes.subtract(*refuted.claim.args)
        if found.value == nodes.evaluated(gap):
            return None
        return found.value if self._proof(nodes.equation(gap, found.value), refuted) else None

    def holds_when(self, refuted: Verdict) -> Basic | None:
        claim = refuted.claim
        for condition in islice(self._conditions(refuted), _MAX_PROOFS):
            restates = isinstance(condition, Relational) and condition.lhs in claim.args
            restates |= condition.has(Sum) and len(to_text(condition)) >= len(to_text(claim))
            if not restates and self._proof(nodes.connect(Equivalent, [claim, condition]), refuted):
                return condition
        return None

    def _conditions(self, refuted: Verdict) -> Iterator[Basic]:
        found, relation = _difference_of(refuted), getattr(refuted.claim, "rel_op", "")
        vanishing = [
            factor
            for factor in (found.factors if found else ())
            if factor.power > 0 and not self._proof(nodes.compare([factor.value, S.Zero], ["!="]), refuted)
        ]
        if len(vanishing) == 1:
            relations = [relation] if relation in ("==", "!=") else [relation, relation.translate(_REVERSED)]
            yield from (nodes.compare(sides, [each]) for sides in vanishing[0].zeros for each in relations)
        elif vanishing and relation == "==" and all(factor.zeros for factor in vanishing):
            yield nodes.connect(Or, [nodes.compare(factor.zeros[0], ["=="]) for factor in vanishing])

    def repaired(self, refuted: Verdict) -> Basic | None:
        for edited in islice(_plausible_edits(refuted), _MAX_PROOFS):
            proof = self._proof(edited, refuted)
            if (
                proof
                and set(proof.free_indices) <= set(refuted.free_indices)
                and _is_as_general(proof, refuted)
            ):
                return edited
        return None


def _plausible_edits(refuted: Verdict) -> Iterator[Basic]:
    """Those that say something, and survive a first few points."""
    model, failing_size, budget = refuted.model, refuted.k or 2, Budget(Clock(TIME_LIMIT))
    assumptions = [without_definitions(assumption, model) for assumption in model.assumptions]

    def posed(claim: Basic) -> Problem:
        return pose(without_definitions(claim, model), assumptions, model)

    sizes = [failing_size] if refuted.pinned or not refuted.size else [failing_size, 4]
    points = {size: list(round_points(size, (1, 2))) for size in sizes}
    with suppress(*_FAILURES):
        original, seen = posed(refuted.claim), {refuted.claim}
        failing = (
            p for p in round_points(failing_size, range(40)) if fails_at(original, failing_size, [p], budget)
        )
        points[failing_size][:0] = islice(failing, 2)
        for edited in islice(edits(refuted.claim, model), _MAX_EDITS):
            if edited in seen:
                continue
            seen.add(edited)
            with suppress(*_FAILURES):
                problem = posed(edited)
                survives = not any(fails_at(problem, size, own, budget) for size, own in points.items())
                if survives and problem.exists_at(failing_size, budget) and not _is_trivial(edited):
                    yield edited


def _difference_of(refuted: Verdict) -> FactoredDifference | None:
    return _factored(refuted.claim, refuted.model, refuted.pinned if refuted.size else 2)


@lru_cache(maxsize=8)
def _factored(claim: Basic, model: Model, pinned: int | None) -> FactoredDifference | None:
    if isinstance(claim, Relational):
        with suppress(*_FAILURES):
            found = factored_difference(claim, model, pinned, Budget(Clock(TIME_LIMIT), ATTEMPT_WORK // 4))
            return found if found and len(to_text(found.value)) <= _MAX_LENGTH else None
    return None


def _is_as_general(proof: Verdict, refuted: Verdict) -> bool:
    """An edit must not get round the counterexample by leaving out a size or the zeros of a denominator."""
    return len(proof.conditions) <= len(refuted.conditions) and all(
        map(proof.is_proved_at, refuted.holds_for)
    )


def _is_trivial(claim: Basic) -> bool:
    if isinstance(claim, Relational | Equivalent | Implies):
        return len({to_text(side) for side in claim.args}) == 1
    return any(map(_is_trivial, claim.args))
