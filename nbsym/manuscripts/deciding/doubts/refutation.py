"""A link with a counterexample, and the questions that each kind of doubt asks of it."""

from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Basic

from nbsym.manuscripts.deciding.attempts import ProofAttempt
from nbsym.manuscripts.deciding.slips import Slip
from nbsym.manuscripts.meaning.lowering import Unknown
from nbsym.manuscripts.scope import LinkScope, Premise

UNSTATED_SIGNS = "It is false for some real numbers, but their signs and sizes are not stated. Assume those."


@dataclass(frozen=True)
class Refutation:
    attempt: ProofAttempt
    scope: LinkScope
    slip: Slip
    restates: bool  # whether it is a second equation for a symbol that is defined

    @property
    def lowered(self) -> Basic:
        return self.attempt.lowering.claim

    @property
    def premises(self) -> list[Basic]:
        """Lowered too."""
        return self.attempt.lowering.lowered[1:]

    @cached_property
    def own(self) -> set[Unknown]:
        """The author's unknowns in it."""
        return self.attempt.lowering.own_symbols(self.lowered)

    @property
    def own_values(self) -> list[Basic]:
        """Those that are not whole arrays."""
        return sorted((each for each in self.own if isinstance(each, Basic)), key=str)

    @property
    def is_step(self) -> bool:
        """Whether it is in just the symbols of a line from which it is said to follow."""
        each = [self.attempt.lowering.own_symbols(premise) for premise in self.premises]
        return bool(each) and self.own in (*each, set().union(*each))

    def supposing(self, *claims: Basic) -> ProofAttempt:
        more = (Premise(claim, self.scope.origin) for claim in claims)
        return replace(self.attempt, premises=[*self.attempt.premises, *more])
