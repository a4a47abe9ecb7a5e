"""Putting one claim, with some premises, to the prover."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from sympy import Basic, Symbol

from nbsym.algebra.model import Model
from nbsym.errors import InputError
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.meaning.lowering import Lowering
from nbsym.manuscripts.meaning.premises import claim_in_model
from nbsym.manuscripts.reading.trees import size_of
from nbsym.manuscripts.scope import Premise
from nbsym.manuscripts.verdicts import Used
from nbsym.notation import nodes
from nbsym.proof.claims.problem import pose
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.limits import TIME_LIMIT, Budget, Clock, OutOfTime, Unsupported
from nbsym.proof.premises import ImpossiblePremise
from nbsym.proof.prover import decide
from nbsym.proof.verdict import Verdict

# In the prover's units of work, so that a verdict does not depend on the machine's speed or load.
LINK_WORK = 200_000
SIDE_WORK = 30_000  # for each further attempt: with another premise, or after an edit
_WORK_A_PART = 50  # a sum that is typed out in thousands of terms gets more than either
_TRIAL_WORK, _TRIAL_POINTS = 10_000, 4


class _Failure(NamedTuple):
    k: int | None


@dataclass(frozen=True)
class ProofAttempt:
    claim: Basic
    knowledge: Knowledge
    pinned: int | None = None
    premises: Sequence[Premise] = ()
    supposed: Mapping[Basic, Premise] = field(default_factory=dict)  # each claim is subject == replacement
    roles: Mapping[Basic, Basic] = field(default_factory=dict)
    work_limit: int = LINK_WORK

    @cached_property
    def lowering(self) -> Lowering:
        """Raises Unsupported or InputError if the claim or a premise cannot be written out."""
        sizes = {each.claim.lhs: each.claim.rhs for each in self.premises if self._fixes_a_size(each.claim)}
        supposed = {subject: premise.claim.rhs for subject, premise in self.supposed.items()} | sizes
        trees = [self.claim, *(each.claim for each in self.premises if not self._fixes_a_size(each.claim))]
        return Lowering(trees, self.knowledge, self.knowledge.expansion(self.pinned, supposed), self.roles)

    def _fixes_a_size(self, claim: Basic) -> bool:
        is_setting = claim.is_Equality and isinstance(claim.lhs, Symbol) and claim.rhs.is_Integer
        return bool(is_setting and self.knowledge.is_size(claim.lhs))

    @cached_property
    def _posed(self) -> tuple[Basic, Model, int | None]:
        """The claim, the model with the premises as its assumptions, and the size that is pinned."""
        claim, model = claim_in_model(self.lowering)
        return claim, model, self.pinned if model.size else None

    @cached_property
    def outcome(self) -> Verdict | Exception:
        try:
            claim, model, pinned = self._posed
            work = max(self.work_limit, _WORK_A_PART * size_of(self.claim))
            return decide(claim, model, k=pinned, work_limit=work)
        except (Unsupported, InputError) as error:
            return error

    @cached_property
    def _trial(self) -> _Failure | None:
        """Most attempts fail at one of the first points, which is far quicker to see than a whole verdict."""
        with suppress(Unsupported, InputError, OutOfTime):
            claim, model, pinned = self._posed
            problem, size = pose(claim, model.assumptions, model), pinned or 2
            if fails_at(problem, size, _TRIAL_POINTS, Budget(Clock(TIME_LIMIT, _TRIAL_WORK))):
                return _Failure(size if problem.names.sizes else None)
        return None

    @property
    def fails_at_once(self) -> bool:
        return self._trial is not None

    @property
    def failing_size(self) -> int | None:
        """The k of its counterexample, if it has both."""
        failure = self._trial or self.verdict
        return None if failure is None else failure.k

    @property
    def verdict(self) -> Verdict | None:
        return self.outcome if isinstance(self.outcome, Verdict) else None

    @property
    def status(self) -> str:
        if self.fails_at_once:
            return "refuted"
        return "undecided" if self.verdict is None else self.verdict.status

    @property
    def is_proved(self) -> bool:
        return self.status == "proved"

    def holds_with(self, values: Mapping[Basic, Basic]) -> bool:
        origin = Used("hypothesis", "", "", 0)
        supposed = {key: Premise(nodes.equation(key, value), origin) for key, value in values.items()}
        return replace(self, supposed={**self.supposed, **supposed}).is_proved

    @property
    def is_impossible(self) -> bool:
        return not self.fails_at_once and isinstance(self.outcome, ImpossiblePremise)

    @property
    def can_be_lowered(self) -> bool:
        try:
            return bool(self.lowering)
        except (Unsupported, InputError):
            return False

    @property
    def used(self) -> tuple[Used, ...]:
        if not self.can_be_lowered:
            return ()
        expansion = self.lowering.expansion
        supposed = [self.supposed[subject] for subject in expansion.replaced if subject in self.supposed]
        definitions, premises = (each.origin for each in expansion.used), (*self.premises, *supposed)
        return tuple(dict.fromkeys([*definitions, *(each.origin for each in premises)]))
