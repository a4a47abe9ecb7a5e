"""The verdict on a link that is a claim."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, permutations

from sympy import Basic, Symbol

from nbsym.errors import InputError
from nbsym.manuscripts.deciding.attempts import SIDE_WORK, Attempt
from nbsym.manuscripts.deciding.doubts import QUALIFIED, Doubts
from nbsym.manuscripts.deciding.edits import ANY_EDIT, SIGNS, SLIPS, Edits, events_negated, signs_flipped
from nbsym.manuscripts.deciding.events import saving_structure
from nbsym.manuscripts.deciding.evidence import counterexample, exhaustive, holds_when
from nbsym.manuscripts.knowledge import Knowledge, Premise, Scope
from nbsym.manuscripts.meaning.variables import CONVENTIONAL, DISEASE, TEST, variables_in
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.reading.events import POSITIVE
from nbsym.manuscripts.verdicts import Link
from nbsym.manuscripts.vocabulary import BASIC
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.tokens import Tokens, spelt
from nbsym.notation.text import to_text

_MOST_EDITS = 40  # of each kind
_MOST_TRIED = 40  # of those, by the prover
_PARTS_A_TRY = 100  # a large link counts as several
_MANY_EVENTS = 5
_SHORT = 4  # symbols
_LONGEST_EDITED = 600  # tokens


@dataclass(frozen=True)
class Written:
    """A link as its author typed it."""

    left: Tokens
    relation: str
    right: Tokens

    def __str__(self) -> str:
        sides = (
            spelt([token for token in side if token.text not in ("&", "\\\\")])
            for side in (self.left, self.right)
        )
        return f" {self.relation} ".join(sides)


@dataclass(frozen=True)
class Claim:
    tree: Basic
    scope: Scope
    knowledge: Knowledge
    written: Written | None = None
    restates: bool = False
    _repairs: dict[Edits, str] = field(default_factory=dict)

    def link(self) -> Link:
        plain = self.plain
        if plain.is_impossible:
            return self._link(
                "undecided", plain, "Its premises can never hold, so nothing follows from them."
            )
        for attempt in (plain, *self._with_more()):
            if attempt.is_proved:
                self.knowledge.variables.roles |= attempt.roles
                return self._link("proved", attempt)
        attempt = self._decisive
        if attempt.status != "refuted":
            return self._undecided(attempt)
        named = [kind for kind, pattern in words.STRUCTURES.items() if pattern.search(self.scope.words)]
        if (
            named
            and self.tree.is_Equality
            and not self.scope.is_implied
            and (kind := saving_structure(attempt, named))
        ):
            return self._link(
                "condition", attempt, f"It says that its events are {kind}, as the words before it do."
            )
        doubt = (
            self._other_roles() or Doubts(attempt, self._scope, self._is_slip, restates=self.restates).first()
        )
        if doubt:
            return self._link("undecided", attempt, doubt)
        if attempt.verdict is None or attempt.verdict.status != "refuted":  # it ran out of work on the way
            return self._undecided(attempt)
        values, sides = counterexample(attempt)
        repair = next(filter(None, map(self._repair, ANY_EDIT)), "")
        return replace(self._link("refuted", attempt), counterexample=values, sides=sides, repair=repair)

    def _undecided(self, attempt: Attempt) -> Link:
        cause = attempt.outcome if attempt.verdict is None else attempt.verdict.reason
        return self._link("undecided", attempt, _sentence(str(cause)))

    def _link(self, status: str, attempt: Attempt, reason: str = "") -> Link:
        verdict = attempt.verdict if attempt.status == status else None
        link = Link(status, to_text(self.tree, as_typed=True), reason, source=str(self.written or ""))
        is_restricted = status == "refuted" or reason.startswith(QUALIFIED)
        return replace(
            link,
            verdict=None
            if verdict is None
            else replace(verdict, adviser=None),  # it would advise in hidden symbols
            used=attempt.used,
            exhaustive=exhaustive(attempt),
            holds_when=holds_when(attempt) if is_restricted else "",
        )

    @cached_property
    def _scope(self) -> Scope:
        """A hypothesis that cannot be written out is one more qualifier that is not understood."""
        scope = replace(self.scope, hypotheses=())
        for premise in self.scope.hypotheses:
            is_usable = Attempt(premise.claim, self.knowledge, scope.pinned).can_be_written
            scope = scope.assuming(premise) if is_usable else scope.doubting(premise.origin.text)
        return scope

    @cached_property
    def plain(self) -> Attempt:
        """Under its hypotheses alone."""
        attempt = Attempt(self.tree, self.knowledge, self.scope.pinned, self._scope.hypotheses)
        loose = self._loose_variables(attempt)
        roles = {variable: CONVENTIONAL[variable] for variable in loose if variable in CONVENTIONAL}
        return replace(attempt, roles=roles) if roles and len(set(roles.values())) == len(roles) else attempt

    def _loose_variables(self, attempt: Attempt) -> list[Basic]:
        """Beside the standard vocabulary, the events that may be the test's result or the disease."""
        if self.knowledge.vocabulary.notation != "standard" or not attempt.can_be_written:
            return []
        written, known = attempt.lowering.written, self.knowledge.variables
        if not any(part in BASIC for tree in written for part in made.parts_of(tree)):
            return []
        variables = set().union(*map(variables_in, attempt.lowering.expanded)) - {TEST, DISEASE}
        return sorted(
            (each for each in variables if isinstance(each, Symbol | made.Exceeds) and known.is_binary(each)),
            key=str,
        )

    def _assignments(self) -> Iterator[dict[Basic, Basic]]:
        bare = replace(self.plain, roles={})
        loose = [variable for variable in self._loose_variables(bare) if isinstance(variable, Symbol)]
        for roles in permutations((TEST, DISEASE), len(loose)) if loose else ():
            yield dict(zip(loose, roles, strict=True))

    def _other_roles(self) -> str:
        """D may be a decision, and T the truth."""
        roles = self.plain.roles
        if (
            roles
            and POSITIVE not in roles
            and any(replace(self.plain, roles=each).is_proved for each in self._assignments())
        ):
            return f"It holds only if the usual roles of {' and '.join(map(str, roles))} are exchanged."
        variables = set().union(*map(variables_in, self.plain.lowering.expanded))
        if variables & {TEST, DISEASE} and variables - {TEST, DISEASE} and not self._is_slip():
            return "It is unclear which of its events are the positive result and the disease."
        return ""

    @cached_property
    def _earlier(self) -> tuple[Premise, ...]:
        """The lines before it that can be written out beside it."""
        usable = (each for each in self.scope.earlier if replace(self.plain, premises=[each]).can_be_written)
        return tuple(usable)[-4:]

    @cached_property
    def _as_step(self) -> Attempt:
        premises = (*self.plain.premises, *self._earlier)
        return replace(self.plain, premises=premises, work_limit=SIDE_WORK)

    @cached_property
    def _tied(self) -> Attempt:
        return replace(self.plain, supposed=self.knowledge.ties)

    def _with_more(self) -> Iterator[Attempt]:
        """With what else the document offers, a little at a time, so that a proof names only what it needs."""
        if not self.plain.can_be_written:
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
    def _uses(attempt: Attempt) -> bool:
        return bool(attempt.supposed) and attempt.can_be_written and bool(attempt.lowering.expansion.replaced)

    def _substituted(self) -> Mapping[Basic, Premise]:
        """The example's numbers for the symbols that stand on one side only."""
        if not self.tree.is_Relational or not self.knowledge.values:
            return {}
        trees = self.plain.lowering.written[0].args if self.scope.follows else ()
        sides = [
            set(chain(*map(made.parts_of, each)))
            for each in zip(self.tree.args, trees or self.tree.args, strict=True)
        ]
        return {
            subject: Premise(made.equation(subject, value.number), value.origin)
            for subject, value in self.knowledge.values.items()
            if subject in sides[0] ^ sides[1] and not value.is_result
        }

    @cached_property
    def _decisive(self) -> Attempt:
        """The attempt whose counterexample would tell against the author."""
        plain = self.plain
        if plain.status != "refuted":
            return plain
        if (
            self._earlier
            and (self.scope.follows or self.scope.is_implied)
            and not self._as_step.is_impossible
        ):
            is_beside = self._as_step.status == "undecided" and self._first_proved(signs_flipped, plain)
            return plain if is_beside else self._as_step  # a wrong sign needs no earlier line to show it
        if self._uses(self._tied) and plain.own_symbols(plain.lowering.lowered[0]):
            tied = self._tied
            if not tied.has_known(tied.lowering.lowered[0]):
                return tied
        return plain

    def _is_slip(self, kinds: tuple[Edits, ...] = SLIPS) -> bool:
        parts = list(made.parts_of(self.tree))
        events = sum(isinstance(part, made.Probability) for part in parts)
        is_short = sum(map(made.is_lone, parts)) <= _SHORT and events < _SHORT and not self.restates
        if kinds is SIGNS and events >= _MANY_EVENTS:  # no special case leaves so long a formula
            kinds = (*SIGNS, events_negated)
        return any(map(self._repair, SLIPS if is_short and kinds is ANY_EDIT else kinds))

    def _repair(self, edits: Edits) -> str:
        if edits not in self._repairs:
            self._repairs[edits] = self._first_proved(edits, self._decisive)
        return self._repairs[edits]

    def _first_proved(self, edits: Edits, decisive: Attempt) -> str:
        """The first small edit of the link that is proved, as LaTeX."""
        written, reader = self.written, self.knowledge.reader
        if written is None or len(written.left) + len(written.right) > _LONGEST_EDITED:
            return ""
        size = decisive.failing_size
        nearby = [*written.right, written.right[0]._replace(text=" "), *written.left]
        rights = (replace(written, right=side) for side in edits(written.right, nearby))
        is_subject = made.is_lone(self.tree.lhs) or isinstance(self.tree.lhs, made.Probability)
        lefts = (replace(written, left=side) for side in edits(() if is_subject else written.left, nearby))
        tried, weight = 0, sum(1 for _ in made.parts_of(decisive.lowering.lowered[0])) // _PARTS_A_TRY
        for edited in chain(islice(rights, _MOST_EDITS), islice(lefts, _MOST_EDITS)):
            try:
                left = self.tree.lhs if edited.left is written.left else reader.value(edited.left)
                right = self.tree.rhs if edited.right is written.right else reader.value(edited.right)
                tree = nodes.compare([left, right], [self.tree.rel_op])
            except InputError:
                continue
            attempt = replace(decisive, claim=tree, work_limit=SIDE_WORK)
            # Most edits fail at the counterexample's size, which is quicker to see than a proof for every size.
            at_size = replace(attempt, pinned=size) if size and not attempt.pinned else attempt
            if left == right or not at_size.can_be_written or at_size.fails_at_once:
                continue
            if at_size.is_proved and attempt.is_proved:
                return str(edited)
            tried += _MOST_TRIED // 2 if at_size.status == "undecided" else 1 + weight
            if tried >= _MOST_TRIED:
                break
        return ""


def _sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:].rstrip(".") + "."
