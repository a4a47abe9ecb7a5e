"""The verdict on a link that is a claim."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, permutations

from sympy import Basic, Symbol

from nbsym.manuscripts.deciding.attempts import SIDE_WORK, ProofAttempt
from nbsym.manuscripts.deciding.doubts import context, conventions, events, relations, symbols
from nbsym.manuscripts.deciding.doubts.refutation import Refutation
from nbsym.manuscripts.deciding.edits import signs_flipped
from nbsym.manuscripts.deciding.evidence import counterexample, exhaustive, holds_when
from nbsym.manuscripts.deciding.slips import Slip, TypedLink
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.meaning.variables import DISEASE, TEST, conventional_roles, variables_in
from nbsym.manuscripts.reading.constructs import Exceeds
from nbsym.manuscripts.reading.events import POSITIVE
from nbsym.manuscripts.reading.trees import subtrees
from nbsym.manuscripts.scope import MOST_CARRIED, LinkScope, Premise
from nbsym.manuscripts.verdicts import Link
from nbsym.manuscripts.vocabulary import BASIC
from nbsym.notation import nodes
from nbsym.notation.text import to_text

# In the order in which they are looked for. The first is the verdict's reason.
_DOUBTS = (
    symbols.exponentials,
    symbols.unrelated_sides,
    context.qualifiers,
    events.related_events,
    relations.as_condition,
    conventions.of_the_table,
    conventions.usual_values,
    context.earlier_conditions,
    symbols.loose_definitions,
    symbols.hidden_relations,
)


@dataclass(frozen=True)
class ClaimJudge:
    tree: Basic
    scope: LinkScope
    knowledge: Knowledge
    typed: TypedLink | None = None
    restates: bool = False  # whether it is a second equation for a symbol that is defined

    def link(self) -> Link:
        plain = self.plain
        if plain.is_impossible:
            return self._link(
                "undecided", plain, "Its premises can never hold, so nothing follows from them."
            )
        for attempt in chain([plain], self._with_more()):
            if attempt.is_proved:
                self.knowledge.variables.roles |= attempt.roles
                return self._link("proved", attempt)
        attempt = self._decisive
        return self._refuted(attempt) if attempt.status == "refuted" else self._undecided(attempt)

    def _refuted(self, attempt: ProofAttempt) -> Link:
        """The counterexample stands, unless the link is a condition or there is a doubt."""
        named, scope = events.structures_named(self.scope), self._scope
        may_say_so = named and self.tree.is_Equality and not scope.is_implied
        if may_say_so and (kind := events.saving_structure(attempt, named)):
            return self._link(
                "condition", attempt, f"It says that its events are {kind}, as the words before it do."
            )
        slip = Slip(self.typed, attempt, restates=self.restates)
        refutation = Refutation(attempt, scope, slip, self.restates)
        doubts = chain(self._other_roles(slip), *(find(refutation) for find in _DOUBTS))
        if doubt := next(doubts, ""):
            return self._link("undecided", attempt, doubt)
        if attempt.verdict is None or attempt.verdict.status != "refuted":  # it ran out of work on the way
            return self._undecided(attempt)
        values, sides = counterexample(attempt)
        return replace(
            self._link("refuted", attempt), counterexample=values, sides=sides, repair=slip.repair()
        )

    def _undecided(self, attempt: ProofAttempt) -> Link:
        cause = str(attempt.outcome if attempt.verdict is None else attempt.verdict.reason)
        return self._link("undecided", attempt, cause[:1].upper() + cause[1:].rstrip(".") + ".")

    def _link(self, status: str, attempt: ProofAttempt, reason: str = "") -> Link:
        verdict = attempt.verdict if attempt.status == status else None
        is_restricted = status == "refuted" or reason.startswith(context.QUALIFIED)
        return Link(
            status,
            to_text(self.tree, as_typed=True),
            reason,
            None if verdict is None else replace(verdict, adviser=None),  # it would advise in hidden symbols
            source=str(self.typed or ""),
            used=attempt.used,
            exhaustive=exhaustive(attempt),
            holds_when=holds_when(attempt) if is_restricted else "",
        )

    @cached_property
    def _scope(self) -> LinkScope:
        """A hypothesis that cannot be written out is one more qualifier that is not understood."""
        scope = replace(self.scope, hypotheses=())
        for premise in self.scope.hypotheses:
            is_usable = ProofAttempt(premise.claim, self.knowledge, scope.pinned).can_be_lowered
            scope = scope.assuming(premise) if is_usable else scope.doubting(premise.origin.text)
        return scope

    @cached_property
    def plain(self) -> ProofAttempt:
        """Under its hypotheses alone."""
        attempt = ProofAttempt(self.tree, self.knowledge, self.scope.pinned, self._scope.hypotheses)
        roles = conventional_roles(self._loose_variables(attempt))
        return replace(attempt, roles=roles) if roles else attempt

    def _loose_variables(self, attempt: ProofAttempt) -> list[Basic]:
        """Beside the standard vocabulary, the events that may be the test's result or the disease."""
        if self.knowledge.vocabulary.notation != "standard" or not attempt.can_be_lowered:
            return []
        expanded, known = attempt.lowering.expanded, self.knowledge.variables
        if not any(part in BASIC for part in subtrees(*expanded)):
            return []
        variables = variables_in(*attempt.lowering.in_events) - {TEST, DISEASE}
        return sorted(
            (each for each in variables if isinstance(each, Symbol | Exceeds) and known.is_binary(each)),
            key=str,
        )

    def _assignments(self) -> Iterator[dict[Basic, Basic]]:
        bare = replace(self.plain, roles={})
        loose = [variable for variable in self._loose_variables(bare) if isinstance(variable, Symbol)]
        for roles in permutations((TEST, DISEASE), len(loose)) if loose else ():
            yield dict(zip(loose, roles, strict=True))

    def _other_roles(self, slip: Slip) -> Iterator[str]:
        """D may be a decision, and T the truth."""
        roles, others = self.plain.roles, (replace(self.plain, roles=each) for each in self._assignments())
        if roles and POSITIVE not in roles and any(other.is_proved for other in others):
            yield f"It holds only if the usual roles of {' and '.join(map(str, roles))} are exchanged."
        variables = variables_in(*self.plain.lowering.in_events)
        if variables & {TEST, DISEASE} and variables - {TEST, DISEASE} and not slip.of_sign_or_index:
            yield "It is unclear which of its events are the positive result and the disease."

    @cached_property
    def _earlier(self) -> tuple[Premise, ...]:
        """The lines before it that can be written out beside it."""
        usable = (each for each in self.scope.earlier if replace(self.plain, premises=[each]).can_be_lowered)
        return tuple(usable)[-MOST_CARRIED:]

    @cached_property
    def _as_step(self) -> ProofAttempt:
        premises = (*self.plain.premises, *self._earlier)
        return replace(self.plain, premises=premises, work_limit=SIDE_WORK)

    @cached_property
    def _tied(self) -> ProofAttempt:
        return replace(self.plain, supposed=self.knowledge.ties)

    def _with_more(self) -> Iterator[ProofAttempt]:
        """With what else the document offers, a little at a time, so that a proof names only what it needs."""
        if not self.plain.can_be_lowered:
            return
        plain = replace(self.plain, work_limit=SIDE_WORK)
        if not plain.roles:
            yield from (replace(plain, roles=roles) for roles in self._assignments())
        if len(self._earlier) > 1:
            yield from (replace(plain, premises=(*plain.premises, each)) for each in reversed(self._earlier))
        if self._earlier:
            yield self._as_step
        if self._uses(self._tied):
            yield self._tied
        if (values := self._substituted()) and self._uses(attempt := replace(plain, supposed=values)):
            yield attempt

    @staticmethod
    def _uses(attempt: ProofAttempt) -> bool:
        return bool(attempt.supposed) and attempt.can_be_lowered and bool(attempt.lowering.expansion.replaced)

    def _substituted(self) -> Mapping[Basic, Premise]:
        """The example's numbers for the symbols that stand on one side only."""
        if not self.tree.is_Relational or not self.knowledge.values:
            return {}
        trees = self.plain.lowering.expanded[0].args if self.scope.follows else ()
        left, right = (
            set(subtrees(*each)) for each in zip(self.tree.args, trees or self.tree.args, strict=True)
        )
        return {
            subject: Premise(nodes.equation(subject, value.number), value.origin)
            for subject, value in self.knowledge.values.items()
            if subject in left ^ right and not value.is_result
        }

    @cached_property
    def _decisive(self) -> ProofAttempt:
        """The attempt whose counterexample would tell against the author."""
        plain = self.plain
        if plain.status != "refuted":
            return plain
        if self._earlier and self.scope.is_consequence and not self._as_step.is_impossible:
            is_open = self._as_step.status == "undecided"
            # A wrong sign needs no earlier line to show it.
            return plain if is_open and Slip(self.typed, plain).repair(signs_flipped) else self._as_step
        if self._uses(self._tied) and plain.lowering.own_symbols(plain.lowering.claim):
            return plain if self._tied.lowering.has_known(self._tied.lowering.claim) else self._tied
        return plain
