"""Judging a manuscript's equations in order, learning its definitions on the way."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sympy import Basic, Indexed, Symbol

from nbsym.algebra.model import K_STAGE
from nbsym.errors import InputError
from nbsym.manuscripts.chains import carries_on, chains
from nbsym.manuscripts.conditions import Setting
from nbsym.manuscripts.prose import Prose, opening_definition
from nbsym.manuscripts.report import Equation, Link
from nbsym.manuscripts.source import Entry
from nbsym.manuscripts.symbols import AuthorsSymbols, borrowed_name, is_own, name_of, unmarked
from nbsym.notation import nodes
from nbsym.notation.tex.clauses import Clause
from nbsym.notation.tex.rows import LOGIC, content, has_any
from nbsym.notation.tex.tidying import ALL_RELATIONS, DEFINED_BY, DEFINES, ONLY_EXACT, RELATIONS
from nbsym.notation.tex.tokens import Token, Tokens, Unreadable, spelt, split
from nbsym.notation.text import to_text
from nbsym.proof.prover import decide
from nbsym.proof.verdict import Verdict

_NO_RELATION = "It has no relation, so there is nothing to check."


@dataclass
class _Doubt:
    """A link that is not proved, and that a definition in the running text may yet prove."""

    link: Link
    claim: Basic
    setting: Setting
    meaning: Basic  # as last tried


def judged(entries: Iterable[Entry]) -> tuple[Equation, ...]:
    judge = _Judge()
    found = [(entry, judge.links(entry)) for entry in entries]
    return tuple(
        Equation(
            entry.file,
            entry.line,
            entry.label,
            spelt(entry.tokens),
            entry.k,
            tuple(judge.amended.get(link, link) for link in links),
        )
        for entry, links in found
        if not entry.inline
    )


class _Judge:
    def __init__(self) -> None:
        self.symbols, self.prose = AuthorsSymbols(), Prose()
        self.amended: dict[Link, Link] = {}
        self._doubts: list[_Doubt] = []
        self._last: tuple[Tokens, Setting] | None = None  # for an equation that starts with its relation

    def links(self, entry: Entry) -> list[Link]:
        if entry.inline:
            with suppress(InputError):
                if self.prose.learn(entry):
                    self._doubts = [doubt for doubt in self._doubts if not self._resolved(doubt)]
            return []
        if entry.fault or not entry.follows:
            self._last, self._doubts = None, []
        try:
            links = [
                link
                for chain in ([] if entry.fault else chains(entry.tokens))
                for link in self._chain(chain, entry.k)
            ]
        except InputError as error:
            self._last, links = None, [_unreadable(error)]
        return links or [Link("unreadable", "", entry.fault or "It holds no equation.")]

    def _chain(self, clauses: Sequence[Clause], pinned: int | None) -> list[Link]:
        last = self._last
        setting = last[1] if last and carries_on(clauses[0].tokens) else Setting(pinned)
        explaining = [
            c for c in clauses if c.role in ("where", "reason") and opening_definition(c.tokens, self.symbols)
        ]
        links = [link for clause in explaining for link in self._statement(clause.tokens, Setting(pinned))]
        for reason in (c for c in clauses if c.role == "reason" and c not in explaining):
            links += self._statement(reason.tokens, setting)
        limiting = (c for c in clauses if c.role in ("condition", "where", "caveat") and c not in explaining)
        setting, self._last = setting.under(limiting, self.symbols), last
        stated = [clause.tokens for clause in clauses if clause.role == "statement"]
        side_by_side = not all(map(carries_on, stated[1:]))
        for tokens in stated:
            links += self._statement(tokens, setting)
            if side_by_side:  # it is unclear which of them a later row carries on
                self._last = None
        return links

    def _statement(self, tokens: Tokens, setting: Setting) -> list[Link]:
        last, self._last = self._last, None
        sides, relations = split(tokens, ALL_RELATIONS)
        if has_any(tokens, LOGIC) or not relations:
            self._last = None if relations else (tokens, setting)
            try:
                return [self._claim(self.symbols.read(tokens), setting)]
            except InputError as error:
                return [_unreadable(error)]
        if _run_together(sides):
            return [
                Link("unreadable", "", "Several equations seem to run together. Put commas between them.")
            ]
        self._last = sides[-1], setting
        opens = bool(content(sides[0]))
        if last and not opens:
            sides[0] = last[0]
        links = []
        for place, relation in enumerate(relations):
            try:
                links.append(
                    self._link(sides[place], relation, sides[place + 1], setting, opens and not place)
                )
            except InputError as error:
                links.append(_unreadable(error))
        return links

    def _link(self, left: Tokens, relation: Token, right: Tokens, setting: Setting, opens: bool) -> Link:
        is_declared = relation.text in (DEFINES, DEFINED_BY)
        if not content(left) or not content(right):
            raise Unreadable("One side of this relation is missing.", [relation, *right])
        if not is_declared and relation.text not in RELATIONS:
            raise Unreadable(ONLY_EXACT, [relation, *right])
        if relation.text == DEFINED_BY:
            left, right = right, left
        subject = self.symbols.read(left)
        if is_declared and not isinstance(subject, Symbol | Indexed):
            raise Unreadable("Only a lone symbol, with or without indices, can be defined.", left)
        defines = is_declared or (opens and relation.text == "=" and is_own(subject))
        try:
            value = self.symbols.read(right)
            claim = nodes.compare([subject, value], [RELATIONS.get(relation.text, "==")])
        except InputError:
            if defines:
                self._forget(subject)
            raise
        if opens and relation.text == "=" and isinstance(subject, Symbol) and not defines:
            defines = subject == borrowed_name(nodes.compare([subject, self.symbols.meaning(value)], ["=="]))
        if defines and not self.symbols.is_circular(subject, value):
            return self._definition(claim, setting)
        return self._claim(claim, setting)

    def _forget(self, subject: Basic) -> None:
        self._doubts = []
        for symbols in (self.symbols, self.prose.symbols):
            symbols.forget(subject)

    def _definition(self, claim: Basic, setting: Setting) -> Link:
        subject, value = claim.args
        shown = unmarked(f"{to_text(subject)} := {to_text(value, as_typed=True)}")
        if not is_own(subject) and self._verdict(self.symbols.meaning(claim), setting):
            return Link("definition", shown)
        ranged = setting.ranged_indices()
        is_conditional = ranged is None or bool(ranged & (nodes.unbound(value) - nodes.unbound(subject)))
        is_partial = isinstance(subject, Indexed) and bool(ranged and ranged & nodes.unbound(subject))
        if is_conditional or not self.symbols.define(subject, value, setting.k, ranged=is_partial):
            self._forget(subject)
            return Link("definition", shown, "It holds only under a condition, so it is not used.")
        self._doubts = []
        self.prose.lines.pop(name_of(subject), None)
        with suppress(InputError):
            self.prose.symbols.define(subject, value, setting.k)
        return Link(
            "definition", shown, "" if is_own(subject) else "From here on it replaces nbsym's own meaning."
        )

    def _verdict(self, meaning: Basic, setting: Setting) -> Verdict:
        verdict = decide(
            meaning,
            K_STAGE.extended(assumptions=setting.assumptions),
            k=setting.k,
            unknown_symbols="undefined",
        )
        if verdict or not self.symbols.assumed:
            return verdict
        assumptions = [*setting.assumptions, *self.symbols.assumed.values()]
        return decide(
            meaning, K_STAGE.extended(assumptions=assumptions), k=setting.k, unknown_symbols="undefined"
        )

    def _claim(self, claim: Basic, setting: Setting) -> Link:
        if not nodes.is_claim(claim):
            return Link("undecided", "", _NO_RELATION)
        shown, meaning = unmarked(to_text(claim, as_typed=True)), self.symbols.meaning(claim)
        verdict = self._verdict(meaning, setting)
        if verdict.status == "refuted" and setting.caveats:
            unread = "; ".join(setting.caveats)
            doubt_in_words = f"It is not always true, and its condition cannot be read: {unread}"
            link = Link(
                "undecided", shown, f"{doubt_in_words}\nWithout that condition:\n{_explained(verdict)}"
            )
        elif verdict.status == "refuted" and (name := borrowed_name(meaning)):
            link = Link(
                "undecided",
                shown,
                f"It is false of nbsym's {name}, which may not be what is meant. Define the symbol.",
            )
        else:
            link = Link(verdict.status, shown, _explained(verdict), verdict)
        if not verdict and not self._resolved(doubt := _Doubt(link, claim, setting, meaning)):
            self._doubts.append(doubt)
        return link

    def _resolved(self, doubt: _Doubt) -> bool:
        with suppress(InputError):
            tried, doubt.meaning = doubt.meaning, self.prose.symbols.meaning(doubt.claim)
            if (
                self.prose.lines
                and doubt.meaning != tried
                and (verdict := self._verdict(doubt.meaning, doubt.setting))
            ):
                reason = f"{self.prose.credit(doubt.claim)}\n{_explained(verdict)}".strip()
                self.amended[doubt.link] = Link("proved", doubt.link.read_as, reason, verdict)
        return doubt.link in self.amended


def _explained(verdict: Verdict) -> str:
    if verdict and not verdict.conditions and not verdict.assumptions:
        return ""
    return unmarked(str(verdict).partition("\n")[2])  # the first line is the claim, all written out


def _unreadable(error: InputError) -> Link:
    return Link("unreadable", "", str(error) if isinstance(error, Unreadable) else unmarked(str(error)))


def _run_together(sides: Sequence[Tokens]) -> bool:
    """As in D = 0 D = 1, the headings of a table."""
    texts = [spelt(side) for side in sides]
    return texts[-1].isdigit() and any(re.fullmatch(r"[0-9]+ \S+", text) for text in texts[1:-1])
