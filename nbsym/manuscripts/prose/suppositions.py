"""Reading one sentence: what its formulas define and suppose, and the words that are not understood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nbsym.errors import InputError
from nbsym.manuscripts.declarations import declare_range
from nbsym.manuscripts.displays.chains import ChainJudge
from nbsym.manuscripts.displays.conditions import is_explanation, restricted
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.prose.cues import FormulaRole, after_cue, qualifiers_in, role_after
from nbsym.manuscripts.prose.facts import learn_apposition, learn_figures, learn_kinds
from nbsym.manuscripts.prose.sentences import Sentence
from nbsym.manuscripts.scope import FaintHint, Hint, LinkScope, Premise
from nbsym.manuscripts.verdicts import Link, Used
from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import Clause, clauses, unwrapped
from nbsym.notation.tex.marks import ALL_RELATIONS, ARROWS, content, has_any
from nbsym.notation.tex.tokens import Tokens, spelt, split
from nbsym.notation.tex.words import FORMULA


@dataclass
class Supposed:
    """What one sentence supposes."""

    words: str = ""
    hypotheses: list[Premise] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    equivalent: Tokens = ()  # the formula before an "exactly when" that ends it
    links: list[Link] = field(default_factory=list)  # on what it restates after "where"

    def withdraw(self) -> None:
        """Its hypotheses may no longer hold, so they can soften a refutation but prove nothing."""
        texts = (
            each.origin.text if each.claim.is_Equality else Hint(each.origin.text) for each in self.hypotheses
        )
        self.caveats, self.hypotheses = [*self.caveats, *texts], []

    def after(self, gap: str) -> None:
        """Words such as "but" and "in general" end the hypotheses before them."""
        if words.GENERALLY.search(gap):
            self.hypotheses = []
        elif words.REVERSING.search(gap):
            self.withdraw()


def read_sentence(
    sentence: Sentence, knowledge: Knowledge, pinned: int | None, *, explains: bool = False
) -> Supposed:
    """`explains` is for the "where" after a display, whose restatements are checked."""
    said, gaps = Supposed(sentence.words), sentence.words.split(FORMULA)
    understood: set[int] = set()  # the gaps whose last qualifier has been read
    role: FormulaRole = ""
    for place, formula in enumerate(sentence.formulas):
        before, after = gaps[place], gaps[place + 1]
        role = role_after(before, role)
        said.after(before)
        origin = Used("hypothesis", spelt(formula.tokens), formula.file, formula.line)
        scope = LinkScope(origin, pinned, words="let" if role == "named" else before)
        reader = _InlineReader(knowledge, said, role, explains)
        if not formula.fault and reader.read(unwrapped(formula.tokens), scope, before, after):
            is_whole = words.FILLER.fullmatch(after_cue(before)) or before.endswith("(")
            if is_whole and not words.AND_MORE.match(after):
                understood.add(place)
        elif role in ("supposed", "reversed") and has_any(formula.tokens, ALL_RELATIONS):
            said.caveats.append(spelt(formula.tokens))
    said.after(gaps[-1])
    if sentence.formulas and words.EQUIVALENCE_CUE.match(gaps[-1]) and role not in ("supposed", "reversed"):
        said.equivalent = sentence.formulas[-1].tokens
    said.caveats += _unread(sentence.words, understood)
    learn_kinds(knowledge, sentence)
    learn_figures(knowledge, sentence)
    return said


def _unread(text: str, understood: set[int]) -> Iterator[str]:
    """The caveats in a sentence's words."""
    if structure := words.OF_A_STRUCTURE.search(text):
        yield FaintHint(text[structure.start() :].replace(FORMULA, "..."))
    for place, gap in enumerate(words.OF_A_STRUCTURE.sub("", text).split(FORMULA)):
        yield from qualifiers_in(gap, is_read=place in understood)
    if len(re.findall(r"[^\W\d]{2,}", text)) > 3 and not words.ENGLISH.search(text):
        yield FaintHint(text.replace(FORMULA, "..."))


@dataclass
class _InlineReader:
    """Learns from one formula of a sentence. Each method returns whether its part was understood."""

    knowledge: Knowledge
    said: Supposed
    role: FormulaRole
    explains: bool

    def read(self, tokens: Tokens, scope: LinkScope, before: str, after: str) -> bool:
        if not has_any(tokens, ALL_RELATIONS):
            learn_apposition(self.knowledge, tokens, before, after, scope)
            return self.role == "supposed" and bool(words.FOR_ONE.search(before))
        if has_any(tokens, ARROWS):
            return False
        try:
            is_range = declare_range(self.knowledge, tokens)
            return self._range(tokens, scope) if is_range else self._clauses(clauses(tokens), scope)
        except InputError:
            return False

    def _range(self, tokens: Tokens, scope: LinkScope) -> bool:
        knowledge = self.knowledge
        if not (knowledge.vocabulary.is_staged and knowledge.names.is_index(content(tokens)[0])):
            return True
        limits = restricted(scope, Clause("condition", list(tokens)), knowledge).hypotheses
        self.said.hypotheses += limits
        return bool(limits)

    def _clauses(self, found: list[Clause], scope: LinkScope) -> bool:
        beside = [each for each in found[1:] if each.role != "statement" and self.role != "supposed"]
        for clause in beside:
            scope = restricted(scope, clause, self.knowledge)
        stated = [each for each in found if each not in beside and each.role not in ("caveat", "remark")]
        understood = [self._statement(clause, scope) for clause in stated]
        return all(understood) and len(stated) + len(beside) == len(found)

    def _statement(self, clause: Clause, scope: LinkScope) -> bool:
        knowledge, role = self.knowledge, self.role
        if role == "reversed":
            knowledge.remarks += restricted(scope, replace(clause, role="condition"), knowledge).hypotheses
            return False
        restricts = (
            role == "named" and not is_explanation(clause, knowledge) and content(clause.tokens)[0] != r"\sum"
        )
        if role == "supposed" or restricts:
            return self._hypothesis(clause.tokens, scope)
        if self.explains and role == "named":
            subject = knowledge.reader.value(split(clause.tokens, ALL_RELATIONS)[0][0])
            if knowledge.vocabulary.is_derived(subject):
                links = ChainJudge(knowledge, replace(scope, words="where")).links(clause.tokens)
                self.said.links += [link for link in links if link.status == "refuted"]
                return True
        chain = ChainJudge(knowledge, scope, learns_only=True)
        chain.links(clause.tokens)
        knowledge.remarks += chain.unproved
        return False

    def _hypothesis(self, tokens: Tokens, scope: LinkScope) -> bool:
        said, chain = (
            self.said,
            ChainJudge(self.knowledge, replace(scope, is_condition=True), learns_only=True),
        )
        links = chain.links(tokens)
        said.hypotheses += chain.unproved
        self.knowledge.remarks += chain.unproved
        claims = (each.claim for each in said.hypotheses)
        subjects = [claim.lhs for claim in claims if claim.is_Equality and claim.rhs.is_number]
        if len(set(subjects)) < len(subjects):  # "for y = 0 and y = 1" lists cases
            said.caveats.append(scope.origin.text)
            said.hypotheses = []
        return len(chain.unproved) == len(links)
