"""Taking a display apart: its rows, the arrows between its lines, and the clauses beside each equation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sympy import And, Implies

from nbsym.errors import InputError
from nbsym.manuscripts.chains import Chain, premises_in
from nbsym.manuscripts.deciding.arithmetic import is_number
from nbsym.manuscripts.deciding.attempts import Attempt
from nbsym.manuscripts.deciding.claims import Claim
from nbsym.manuscripts.knowledge import MOST_CARRIED, Knowledge, Premise, Scope
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.rows import carries_on, check_columns, is_table, lines_of
from nbsym.manuscripts.verdicts import Link
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import Clause, clauses
from nbsym.notation.tex.ranges import ranges
from nbsym.notation.tex.rows import content, has_any
from nbsym.notation.tex.tidying import ALL_RELATIONS, ARROWS, ROW
from nbsym.notation.tex.tokens import Tokens, spelt, split


@dataclass
class Segment:
    """What stands between two arrows."""

    statements: list[Tokens]
    beside: list[Clause]


def _segment(found: Sequence[Clause]) -> Segment:
    statements = [
        part for clause in found if clause.role == "statement" for part in split(clause.tokens, [r"\land"])[0]
    ]
    return Segment(statements, [clause for clause in found if clause.role != "statement"])


class DisplayJudge:
    """It remembers the chain and the unproved lines that the next row or display may go on from."""

    def __init__(self, knowledge: Knowledge, *, is_quiet: bool = False) -> None:
        self.knowledge, self.is_quiet = knowledge, is_quiet
        self.chain: Chain | None = None
        self.open: list[Premise] = []  # of the display in hand
        self.has_unread_condition = False
        self.is_deriving = False  # whether a row of it has followed from the one before

    def start(self) -> None:
        """Begin a display."""
        self.open, self.has_unread_condition, self.is_deriving = [], False, False

    def links(self, entry: Tokens, scope: Scope) -> list[Link]:
        links = []
        for line, is_system in lines_of(entry):
            earlier = (*scope.earlier, *self.open)[-MOST_CARRIED:]
            try:
                here = replace(scope, earlier=earlier, follows=scope.follows or self.is_deriving)
                links += self._line(line, here, is_system=is_system)
                self.is_deriving |= any(
                    link.status == "proved" and {each.origin for each in self.open} & set(link.used)
                    for link in links
                )
            except InputError as error:
                self.chain = None
                links.append(Link("unreadable", reason=str(error), source=spelt(line)))
        return links or [Link("no_claim")]

    def _line(self, line: Tokens, scope: Scope, *, is_system: bool) -> list[Link]:
        if is_table(line):
            return [Link("no_claim")]
        check_columns(line)
        parts, arrows = split(line, ARROWS)
        marks = [arrow.text for arrow in arrows]
        if marks and not content(parts[0]):  # an arrow from the line before
            parts, marks, scope = (
                parts[1:],
                marks[1:],
                replace(scope, follows=True, is_implied=bool(scope.earlier), is_condition=False),
            )
        found = [clauses(part) for part in parts if content(part)]
        if is_system:
            found = [
                [
                    clause if not place else replace(clause, role="condition")
                    for place, clause in enumerate(each)
                ]
                for each in found
            ]
        if len(found) == 1 and (cut := _restated_at(found[0])):
            found, marks = [found[0][:cut], found[0][cut:]], [r"\iff"]
        if len(found) < 2:
            return self._asserted(_segment(found[0]), scope) if found else []
        segments = [_segment(each) for each in found]
        if set(marks) == {r"\impliedby"}:
            segments, marks = segments[::-1], [r"\implies"] * len(marks)
        if r"\impliedby" in marks or len(marks) != len(segments) - 1:
            raise InputError("Let all the arrows of one line point the same way.")
        is_across = len(parts) > 1 and ROW in [token.text for token in (*parts[0][-4:], *parts[1][:2])]
        return self._implications(segments, marks, scope, is_across=is_across)

    def _asserted(self, segment: Segment, scope: Scope) -> list[Link]:
        links: list[Link] = []
        for clause in segment.beside:
            if clause.role in ("where", "reason") and self.is_explanation(clause):
                links += Chain(
                    self.knowledge,
                    replace(scope, words="where", is_condition=False, follows=False),
                    self.is_quiet,
                ).links(clause.tokens)
            elif clause.role != "remark":
                scope = self.under(clause, scope)
        for tokens in segment.statements:
            if not (self.chain and carries_on(tokens)):
                self.chain = Chain(self.knowledge, scope, self.is_quiet)
            elif segment.beside or scope.pinned != self.chain.scope.pinned or scope.caveats:
                before = self.chain.scope
                self.chain.scope = replace(
                    before,
                    pinned=scope.pinned,
                    hypotheses=tuple(dict.fromkeys((*before.hypotheses, *scope.hypotheses))),
                    caveats=(*before.caveats, *scope.caveats),
                )
            elif scope.hypotheses:
                self.chain.scope = replace(self.chain.scope, hypotheses=scope.hypotheses)
            self.chain.scope = replace(self.chain.scope, origin=scope.origin._replace(text=_shown(tokens)))
            found = self.chain.links(tokens)
            self.has_unread_condition |= any(
                link.status == "condition" and not link.read_as for link in found
            )
            links += found
            self.open += self.chain.open
            scope = replace(scope, earlier=(*scope.earlier, *self.chain.open))
            self.chain.open = []
        if len(segment.statements) > 1 and not all(map(carries_on, segment.statements[1:])):
            self.chain = None  # it is unclear which of them a later row carries on
        return links

    def is_explanation(self, clause: Clause) -> bool:
        """Whether a "where" defines or restates a symbol, rather than restricting one."""
        if clause.role == "reason":
            return True
        sides, relations = split(clause.tokens, ALL_RELATIONS)
        if not relations or relations[0].text not in ("=", ":="):
            return False
        try:
            subject = self.knowledge.reader.value(sides[0])
        except InputError:
            return False
        vocabulary = self.knowledge.vocabulary
        is_input = vocabulary.is_parameter(subject) and not vocabulary.may_be_redefined(subject)
        is_value = bool(re.fullmatch(r"-?[\d.]+", spelt(sides[-1]))) or has_any(
            clause.tokens, (",", r"\dots")
        )
        return made.is_lone(subject) and not is_input and not is_value

    def under(self, clause: Clause, scope: Scope) -> Scope:
        """The scope with one more condition."""
        tokens, reader = clause.tokens, self.knowledge.reader
        if clause.role == "caveat":
            return scope.doubting(spelt(tokens))
        if re.fullmatch(r"\\?\w+(, ?\\?\w+)*", spelt(tokens)) and clause.opener in words.FOR_ALL:
            return replace(scope, words=f"{scope.words} for all")
        try:
            for premise in self._conditions(tokens, scope):
                scope = replace(scope.assuming(premise), is_limited=True)
        except InputError:
            return (
                scope
                if has_any(tokens, (r"\in",)) and reader.names.is_index(content(tokens)[0])
                else scope.doubting(spelt(tokens))
            )
        return scope

    def _conditions(self, tokens: Tokens, scope: Scope) -> list[Premise]:
        if not has_any(tokens, (r"\in", ",")):
            return premises_in(tokens, self.knowledge, scope)
        origin = scope.origin._replace(kind="hypothesis", text=spelt(tokens))
        (limits,) = ranges(tokens, None, set(), self.knowledge.reader.value)
        pairs = [pair for at, low, high in limits for pair in ((low, at), (at, high))]
        return [Premise(nodes.compare(pair, ["<="]), origin) for pair in pairs]

    def _supposed(self, segment: Segment, scope: Scope) -> list[Premise]:
        """A segment as premises. A range beside it limits it: "for all i >= 1"."""
        limited = replace(scope, hypotheses=(), caveats=())
        for clause in segment.beside:
            limited = limited if clause.role == "remark" else self.under(clause, limited)
        if limited.caveats or not segment.statements:
            raise InputError("The words beside this premise are not read. Write its conditions as formulas.")
        premises = [
            each for tokens in segment.statements for each in premises_in(tokens, self.knowledge, scope)
        ]
        is_index = self.knowledge.reader.names.is_index
        limits = [
            each.claim for each in limited.hypotheses if any(is_index(str(side)) for side in each.claim.args)
        ]
        others = [each for each in limited.hypotheses if each.claim not in limits]
        if limits:
            within = limits[0] if len(limits) == 1 else nodes.connect(And, limits)
            premises = [
                replace(each, claim=nodes.connect(Implies, [within, each.claim])) for each in premises
            ]
        if limited.pinned != scope.pinned:
            others.append(
                Premise(made.equation(nodes.symbol("k"), nodes.number(str(limited.pinned))), scope.origin)
            )
        return [*premises, *others]

    def _implications(
        self, segments: list[Segment], marks: list[str], scope: Scope, *, is_across: bool
    ) -> list[Link]:
        if not all(
            any(has_any(tokens, ALL_RELATIONS) for tokens in each.statements) for each in segments[1:]
        ):
            return [Link("condition", reason="It is a rule for a decision.")]
        links = self._first_line(segments[0], marks[0], scope, is_across=is_across)
        carried = replace(scope, is_condition=False, is_implied=True, follows=True, earlier=())
        for before, mark, after in zip(segments, marks, segments[1:], strict=False):
            try:
                premises = self._supposed(before, scope)
            except InputError as error:
                links += [
                    Link("unreadable", reason=str(error)),
                    *self._asserted(after, carried.doubting("its premise")),
                ]
                continue
            is_sound = not any(link.status == "refuted" for link in links)
            links += self._follows(
                after,
                premises if is_sound else [],
                carried if is_sound else carried.doubting("a line before it is false"),
            )
            if mark == r"\iff" and not self.is_quiet:
                links += self._follows(before, self._supposed(after, scope), carried, is_converse=True)
        return links

    def _follows(
        self, segment: Segment, premises: list[Premise], scope: Scope, *, is_converse: bool = False
    ) -> list[Link]:
        for premise in premises:
            scope = scope.assuming(premise)
        self.chain = None
        if is_converse:
            return [
                Claim(each.claim, scope, self.knowledge).link() for each in self._supposed(segment, scope)
            ]
        links = self._asserted(segment, replace(scope, is_limited=True))
        self.open += [each for each in premises if each not in self.open]
        return links

    def _first_line(self, segment: Segment, mark: str, scope: Scope, *, is_across: bool) -> list[Link]:
        """It is a premise, unless it gives a known quantity a formula: that must be true."""
        links: list[Link] = []
        try:
            premises = self._supposed(segment, scope)
        except InputError:
            return links
        for premise in premises:
            claim = premise.claim
            if not claim.is_Relational:
                continue
            if all(map(is_number, claim.args)):
                return self._asserted(segment, scope)
            subject, vocabulary = claim.lhs, self.knowledge.vocabulary
            is_known = (
                subject in vocabulary and not vocabulary.is_parameter(subject)
            ) or self.knowledge.definitions.of(subject, scope.pinned)
            is_formula = (
                claim.is_Equality and is_known and not is_number(claim.rhs) and not made.is_lone(claim.rhs)
            )
            is_supposed = (
                scope.is_condition
                or words.QUALIFIER.search(scope.words)
                or (mark == r"\iff" and not is_across)
            )
            if is_across and claim.is_Equality and not is_supposed and not is_number(claim.rhs):
                found = self._asserted(segment, scope)
                return [
                    replace(link, status="condition")
                    if link.status == "undecided" and not is_known and not link.used
                    else link
                    for link in found
                ]
            if (
                is_formula
                and not is_supposed
                and not Attempt(claim, self.knowledge, scope.pinned, scope.hypotheses).is_proved
            ):
                reason = 'Its premise is not an identity. If it is only supposed, write "if" before it.'
                links.append(Link("undecided", reason=reason, source=premise.origin.text))
        return links


def _restated_at(found: Sequence[Clause]) -> int:
    """Where "that is" follows an inequality, and so says that the two are equivalent."""
    is_inequality = has_any(found[0].tokens, ("<", ">", r"\le", r"\ge"))
    return next(
        (
            place
            for place, clause in enumerate(found)
            if words.THAT_IS.fullmatch(clause.opener) and is_inequality
        ),
        0,
    )


def _shown(tokens: Tokens) -> str:
    return spelt([token for token in tokens if token.text not in ("&", ROW)])
