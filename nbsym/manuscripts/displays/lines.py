"""Taking a display apart: its rows, the arrows between its lines, and the clauses beside each equation."""

from collections.abc import Sequence
from dataclasses import replace

from nbsym.errors import InputError
from nbsym.manuscripts.deciding.arithmetic import is_numeric
from nbsym.manuscripts.deciding.attempts import ProofAttempt
from nbsym.manuscripts.deciding.claims import ClaimJudge
from nbsym.manuscripts.displays.chains import ChainJudge
from nbsym.manuscripts.displays.conditions import Segment, is_explanation, restricted
from nbsym.manuscripts.displays.entries import carries_on, check_columns, entry_lines, is_table
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.reading.trees import is_lone
from nbsym.manuscripts.scope import MOST_CARRIED, LinkScope, Premise
from nbsym.manuscripts.verdicts import Link
from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import Clause, clauses
from nbsym.notation.tex.marks import ALL_RELATIONS, ARROWS, ROW, content, has_any, without_alignment
from nbsym.notation.tex.tokens import Tokens, spelt, split


class DisplayJudge:
    """It remembers the chain and the unproved lines that the next row or display may go on from."""

    def __init__(self, knowledge: Knowledge, *, learns_only: bool = False) -> None:
        self.knowledge, self.learns_only = knowledge, learns_only
        self.chain: ChainJudge | None = None
        self.unproved: list[Premise] = []  # of the display in hand
        self.has_unread_condition = False
        self.is_deriving = False  # whether a row of it has followed from the one before

    def start(self) -> None:
        """Begin a display."""
        self.unproved, self.has_unread_condition, self.is_deriving = [], False, False

    def links(self, entry: Tokens, scope: LinkScope) -> list[Link]:
        links = []
        for line, is_system in entry_lines(entry):
            earlier = (*scope.earlier, *self.unproved)[-MOST_CARRIED:]
            try:
                here = replace(scope, earlier=earlier, follows=scope.follows or self.is_deriving)
                links += self._line(line, here, is_system=is_system)
                self.is_deriving |= any(
                    link.status == "proved" and {each.origin for each in self.unproved} & set(link.used)
                    for link in links
                )
            except InputError as error:
                self.chain = None
                links.append(Link("unreadable", reason=str(error), source=spelt(line)))
        return links or [Link("no_claim")]

    def _line(self, line: Tokens, scope: LinkScope, *, is_system: bool) -> list[Link]:
        if is_table(line):
            return [Link("no_claim")]
        check_columns(line)
        parts, arrows = split(line, ARROWS)
        marks = [arrow.text for arrow in arrows]
        if marks and not content(parts[0]):  # an arrow from the line before
            parts, marks = parts[1:], marks[1:]
            scope = replace(scope, follows=True, is_implied=bool(scope.earlier), is_condition=False)
        found = [clauses(part) for part in parts if content(part)]
        if is_system:  # all that follows an equation there is its condition
            found = [
                [*each[:1], *(replace(clause, role="condition") for clause in each[1:])] for each in found
            ]
        if len(found) == 1 and (cut := _restated_at(found[0])):
            found, marks = [found[0][:cut], found[0][cut:]], [r"\iff"]
        if len(found) < 2:
            return self._asserted(Segment.of(found[0]), scope) if found else []
        segments = [Segment.of(each) for each in found]
        if set(marks) == {r"\impliedby"}:
            segments, marks = segments[::-1], [r"\implies"] * len(marks)
        if r"\impliedby" in marks or len(marks) != len(segments) - 1:
            raise InputError("Let all the arrows of one line point the same way.")
        is_across = len(parts) > 1 and ROW in [token.text for token in (*parts[0][-4:], *parts[1][:2])]
        return self._implications(segments, marks, scope, is_across=is_across)

    def _asserted(self, segment: Segment, scope: LinkScope) -> list[Link]:
        links: list[Link] = []
        for clause in segment.beside:
            if clause.role in ("where", "reason") and is_explanation(clause, self.knowledge):
                aside = replace(scope, words="where", is_condition=False, follows=False)
                links += ChainJudge(self.knowledge, aside, self.learns_only).links(clause.tokens)
            elif clause.role != "remark":
                scope = restricted(scope, clause, self.knowledge)
        for tokens in segment.statements:
            chain = self.chain = self._chain_for(tokens, scope, has_clauses=bool(segment.beside))
            chain.scope = replace(chain.scope, origin=scope.origin._replace(text=without_alignment(tokens)))
            found = chain.links(tokens)
            self.has_unread_condition |= any(
                link.status == "condition" and not link.read_as for link in found
            )
            links += found
            self.unproved += chain.unproved
            scope = replace(scope, earlier=(*scope.earlier, *chain.unproved))
            chain.unproved = []
        if len(segment.statements) > 1 and not all(map(carries_on, segment.statements[1:])):
            self.chain = None  # it is unclear which of them a later row carries on
        return links

    def _chain_for(self, tokens: Tokens, scope: LinkScope, *, has_clauses: bool) -> ChainJudge:
        """A new chain, or the one that the tokens carry on, under what has been supposed since it began."""
        chain = self.chain
        if not (chain and carries_on(tokens)):
            return ChainJudge(self.knowledge, scope, self.learns_only)
        if has_clauses or scope.pinned != chain.scope.pinned or scope.caveats:
            hypotheses = tuple(dict.fromkeys((*chain.scope.hypotheses, *scope.hypotheses)))
            chain.scope = replace(
                chain.scope.doubting(*scope.caveats), pinned=scope.pinned, hypotheses=hypotheses
            )
        elif scope.hypotheses:
            chain.scope = replace(chain.scope, hypotheses=scope.hypotheses)
        return chain

    def _implications(
        self, segments: list[Segment], marks: list[str], scope: LinkScope, *, is_across: bool
    ) -> list[Link]:
        if not all(
            any(has_any(tokens, ALL_RELATIONS) for tokens in each.statements) for each in segments[1:]
        ):
            return [Link("condition", reason="It is a rule for a decision.")]
        links = self._first_line(segments[0], marks[0], scope, is_across=is_across)
        carried = replace(scope, is_condition=False, is_implied=True, follows=True, earlier=())
        for before, mark, after in zip(segments, marks, segments[1:], strict=False):
            try:
                premises = before.as_premises(self.knowledge, scope)
            except InputError as error:
                links.append(Link("unreadable", reason=str(error)))
                links += self._asserted(after, carried.doubting("its premise"))
                continue
            if any(link.status == "refuted" for link in links):
                links += self._follows(after, [], carried.doubting("a line before it is false"))
            else:
                links += self._follows(after, premises, carried)
            if mark == r"\iff" and not self.learns_only:
                self.chain, converse = None, carried.assuming(*after.as_premises(self.knowledge, scope))
                claims = before.as_premises(self.knowledge, converse)
                links += [ClaimJudge(each.claim, converse, self.knowledge).link() for each in claims]
        return links

    def _follows(self, segment: Segment, premises: list[Premise], scope: LinkScope) -> list[Link]:
        self.chain = None
        links = self._asserted(segment, replace(scope.assuming(*premises), is_limited=True))
        self.unproved += [each for each in premises if each not in self.unproved]
        return links

    def _first_line(self, segment: Segment, mark: str, scope: LinkScope, *, is_across: bool) -> list[Link]:
        """It is a premise, unless it gives a known quantity a formula: that must be true."""
        links: list[Link] = []
        try:
            premises = segment.as_premises(self.knowledge, scope)
        except InputError:
            return links
        is_supposed = (
            scope.is_condition or words.QUALIFIER.search(scope.words) or (mark == r"\iff" and not is_across)
        )
        for premise in premises:
            claim, knowledge = premise.claim, self.knowledge
            if claim.is_Relational and all(map(is_numeric, claim.args)):
                return self._asserted(segment, scope)
            if is_supposed or not claim.is_Equality or is_numeric(claim.rhs):
                continue
            is_known = knowledge.vocabulary.is_derived(claim.lhs) or knowledge.definitions.of(
                claim.lhs, scope.pinned
            )
            if is_across:
                found = self._asserted(segment, scope)
                return found if is_known else list(map(_as_starting_point, found))
            attempt = ProofAttempt(claim, knowledge, scope.pinned, scope.hypotheses)
            if is_known and not is_lone(claim.rhs) and not attempt.is_proved:
                reason = 'Its premise is not an identity. If it is only supposed, write "if" before it.'
                links.append(Link("undecided", reason=reason, source=premise.origin.text))
        return links


def _as_starting_point(link: Link) -> Link:
    """A derivation may start from any equation in the author's own symbols."""
    return replace(link, status="condition") if link.status == "undecided" and not link.used else link


def _restated_at(found: Sequence[Clause]) -> int:
    """Where "that is" follows an inequality, and so says that the two are equivalent."""
    if not has_any(found[0].tokens, ("<", ">", r"\le", r"\ge")):
        return 0
    return next((place for place, clause in enumerate(found) if words.THAT_IS.fullmatch(clause.opener)), 0)
