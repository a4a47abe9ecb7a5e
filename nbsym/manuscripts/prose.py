"""The running text, a sentence at a time: what it defines, what it supposes, and the words that are not read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from sympy import Symbol

from nbsym.errors import InputError
from nbsym.manuscripts.chains import Chain
from nbsym.manuscripts.displays import DisplayJudge
from nbsym.manuscripts.documents.stream import Break, Directive, Display, Inline, Part, Words
from nbsym.manuscripts.knowledge import FaintHint, Hint, Knowledge, Premise, Scope, Value
from nbsym.manuscripts.verdicts import Link, Used
from nbsym.manuscripts.vocabulary import quantity_spelt
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import Clause, clauses, unwrapped
from nbsym.notation.tex.rows import content, has_any
from nbsym.notation.tex.tidying import ALL_RELATIONS, ARROWS
from nbsym.notation.tex.tokens import Tokens, spelt, split
from nbsym.notation.tex.words import FORMULA

_BEFORE_WORDS = " \n,;().0123456789"
_NEAR = 7  # words
_LETTERS = re.compile(r"\\?[A-Za-z]+(, ?\\?[A-Za-z]+)*")
_END = re.compile(r"[.!?]+[)\"'’”]*(?=\s|$)")
_FIGURE = re.compile(r"\b(\w+) (?:of|is|=|was) (\d*\.?\d+) ?(%)?(?![\d.,]*\d| ?(?:in|out|per|/|to)\b)")


@dataclass
class Sentence:
    file: str
    line: int
    text: str = ""  # as typed
    formulas: list[Inline] = field(default_factory=list)
    is_finished: bool = False

    @property
    def words(self) -> str:
        return " ".join(self.text.lower().split())

    @property
    def goes_on(self) -> bool:
        """Whether it is the rest of a sentence that began before a display."""
        return not self.text.lstrip(_BEFORE_WORDS)[:1].isupper()

    @property
    def opening(self) -> str:
        """Its words after any typed equation number."""
        return self.words.lstrip(_BEFORE_WORDS)


Item = Sentence | Break | Display | Directive


def in_sentences(parts: Iterable[Part]) -> Iterator[Item]:
    sentence: Sentence | None = None
    for part in parts:
        pieces: list[tuple[str, bool]] = []
        if isinstance(part, Words):
            start = 0
            for end in _END.finditer(part.text):
                if not words.ABBREVIATION.search(part.text[: end.end()][-8:].lower()):
                    pieces.append((part.text[start : end.end()], True))
                    start = end.end()
            pieces.append((part.text[start:], False))
        elif isinstance(part, Inline):
            pieces.append((FORMULA, content(part.tokens)[-1:] == ["."]))
        for text, ends in pieces:
            if sentence is None and not text.strip(" \n."):
                continue
            sentence = sentence or Sentence(part.file, part.line)
            sentence.text += text
            sentence.formulas += [part] if isinstance(part, Inline) else []
            if ends:
                yield replace(sentence, is_finished=True)
                sentence = None
        if not isinstance(part, Words | Inline):
            if sentence and not isinstance(part, Directive):
                yield sentence
                sentence = None
            yield part
    if sentence:
        yield sentence


@dataclass
class Said:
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


class ProseReader:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge

    def read(self, sentence: Sentence, pinned: int | None, *, explains: bool = False) -> Said:
        """`explains` is for the "where" after a display, whose restatements are checked."""
        said, gaps = Said(sentence.words), sentence.words.split(FORMULA)
        understood: set[int] = set()  # the gaps whose last qualifier has been read
        role = ""
        for place, formula in enumerate(sentence.formulas):
            before, after = gaps[place], gaps[place + 1]
            role = _role(before, role, is_first=not place)
            if role == "supposed" and words.REVERSING.search(before[_last_cue(before) :]):
                role = "reversed"
            said.after(before)
            scope = Scope(
                Used("hypothesis", spelt(formula.tokens), formula.file, formula.line),
                pinned,
                words=before if role != "named" else "let",
            )
            if not formula.fault and self._formula(
                formula.tokens, scope, role, (before, after), said, explains=explains
            ):
                is_whole = words.FILLER.fullmatch(before[_last_cue(before) :]) or before.endswith("(")
                if is_whole and not re.match(r" and (?!$)", after):
                    understood.add(place)
            elif role in ("supposed", "reversed") and has_any(formula.tokens, ALL_RELATIONS):
                said.caveats.append(spelt(formula.tokens))
        said.after(gaps[-1])
        if (
            sentence.formulas
            and words.EQUIVALENCE_CUE.match(gaps[-1])
            and role not in ("supposed", "reversed")
        ):
            said.equivalent = sentence.formulas[-1].tokens
        if structure := words.OF_A_STRUCTURE.search(sentence.words):
            said.caveats.append(FaintHint(sentence.words[structure.start() :].replace(FORMULA, "...")))
            gaps = words.OF_A_STRUCTURE.sub("", sentence.words).split(FORMULA)
        said.caveats += [
            found for place, gap in enumerate(gaps) for found in _qualifiers(gap, is_read=place in understood)
        ]
        if len(re.findall(r"[^\W\d]{2,}", said.words)) > 3 and not words.ENGLISH.search(said.words):
            said.caveats.append(FaintHint(said.words.replace(FORMULA, "...")))
        self._kinds(sentence)
        self._figures(sentence)
        return said

    def _formula(
        self, tokens: Tokens, scope: Scope, role: str, around: tuple[str, str], said: Said, *, explains: bool
    ) -> bool:
        """Learn from one formula; whether it was understood."""
        knowledge, tokens = self.knowledge, unwrapped(tokens)
        if not has_any(tokens, ALL_RELATIONS):
            self._apposition(tokens, *around, scope)
            return role == "supposed" and bool(re.search(r"\b(for|at) (an? \w+ )?$", around[0]))
        try:
            if has_any(tokens, ARROWS):
                return False
            if knowledge.declare_ranges(tokens):
                if knowledge.vocabulary.is_staged and knowledge.reader.names.is_index(content(tokens)[0]):
                    limited = DisplayJudge(knowledge).under(Clause("condition", list(tokens)), scope)
                    said.hypotheses += limited.hypotheses
                    return bool(limited.hypotheses)
                return True
            return self._clauses(clauses(tokens), scope, role, said, explains=explains)
        except InputError:
            return False

    def _clauses(self, found: list[Clause], scope: Scope, role: str, said: Said, *, explains: bool) -> bool:
        beside = [each for each in found[1:] if each.role != "statement" and role != "supposed"]
        for clause in beside:
            scope = DisplayJudge(self.knowledge).under(clause, scope)
        stated = [each for each in found if each not in beside and each.role not in ("caveat", "remark")]
        understood = [self._statement(clause, scope, role, said, explains=explains) for clause in stated]
        return all(understood) and len(stated) + len(beside) == len(found)

    def _statement(self, clause: Clause, scope: Scope, role: str, said: Said, *, explains: bool) -> bool:
        knowledge, judge = self.knowledge, DisplayJudge(self.knowledge)
        restricts = role == "supposed" or (role == "named" and not judge.is_explanation(clause))
        if role == "named" and restricts and content(clause.tokens)[0] == r"\sum":
            restricts = False
        if role == "reversed":
            knowledge.remarks += judge.under(replace(clause, role="condition"), scope).hypotheses
            return False
        if restricts:
            chain = Chain(knowledge, replace(scope, is_condition=True), is_quiet=True)
            links = chain.links(clause.tokens)
            said.hypotheses += chain.open
            knowledge.remarks += chain.open
            subjects = [
                each.claim.lhs
                for each in said.hypotheses
                if each.claim.is_Equality and each.claim.rhs.is_number
            ]
            if len(set(subjects)) < len(subjects):  # "for y = 0 and y = 1" lists cases
                said.caveats.append(scope.origin.text)
                said.hypotheses = []
            return len(chain.open) == len(links)
        if explains and role == "named":
            subject = knowledge.reader.value(split(clause.tokens, ALL_RELATIONS)[0][0])
            if subject in knowledge.vocabulary and not knowledge.vocabulary.is_parameter(subject):
                links = Chain(knowledge, replace(scope, words="where")).links(clause.tokens)
                said.links += [link for link in links if link.status == "refuted"]
                return True
        chain = Chain(knowledge, scope, is_quiet=True)
        chain.links(clause.tokens)
        knowledge.remarks += chain.open
        return False

    def _apposition(self, tokens: Tokens, before: str, after: str, scope: Scope) -> None:
        """As in "the prevalence $p$" and "let $p$ be the prevalence"."""
        knowledge = self.knowledge
        introduced, apposed = words.INTRODUCING.match(after), words.APPOSITION.search(before)
        named = (
            [introduced[1]] if introduced and not words.OF_SOMETHING.match(after[introduced.end() :]) else []
        )
        named += [apposed[1]] if apposed and not introduced else []
        quantity = next((name for word in named if len(word) > 9 and (name := quantity_spelt(word))), None)
        if quantity is None or knowledge.vocabulary.notation == "none" or has_any(tokens, (",", "(")):
            return
        try:
            symbol = knowledge.reader.value(tokens)
        except InputError:
            return
        if isinstance(symbol, Symbol) and knowledge.is_fresh(symbol, scope.pinned):
            origin = scope.origin._replace(text=f"{spelt(tokens)} is the {quantity}")
            knowledge.define(symbol, Symbol(quantity), replace(scope, origin=origin))

    def _kinds(self, sentence: Sentence) -> None:
        for formula in sentence.formulas if words.PARTITION.search(sentence.words) else ():
            self.knowledge.declare_partition(formula.tokens)
        for formula in sentence.formulas:
            listed = spelt(formula.tokens)
            letters = set(re.findall(r"\w+", listed)) if _LETTERS.fullmatch(listed) else set()
            if words.MATRIX.search(sentence.words):
                self.knowledge.matrices |= {letter for letter in letters if letter[0].isupper()}
            if words.RANDOM.search(sentence.words):
                self.knowledge.variables.random |= letters

    def _figures(self, sentence: Sentence) -> None:
        """Read "a sensitivity of 90%". Any other number in words may have changed the example."""
        knowledge, text = self.knowledge, sentence.words
        for formula in sentence.formulas:
            typed = spelt(formula.tokens).replace("\\%", "%")
            text = text.replace(FORMULA, typed if re.fullmatch(r"[\d.]+ ?%?", typed) else "x", 1)
        for found in list(_FIGURE.finditer(text)) if knowledge.vocabulary.notation != "none" else ():
            number = nodes.number(found[2]) / (100 if found[3] else 1)
            if (name := quantity_spelt(found[1])) and len(found[1]) > 2 and number <= 1:
                origin = Used("value", found[0], sentence.file, sentence.line)
                knowledge.give(Symbol(name), Value(number, origin, knowledge.sentence))
                text = text.replace(found[0], "")
        if re.search(r"(?<![\w(.])\d", text):
            knowledge.last_figure = knowledge.sentence


def _last_cue(gap: str) -> int:
    cues = [*words.SUPPOSING.finditer(gap), *words.NAMING.finditer(gap)]
    return max((cue.end() for cue in cues), default=0)


def _role(before: str, previous: str, *, is_first: bool) -> str:
    """What the words before a formula make of it: "supposed", "named", "reversed" or nothing."""
    if re.search(r"\b(unless|except)\b[^,]*$", before) or (
        previous in ("supposed", "reversed") and re.fullmatch(r"[ ,]*or ", before)
    ):
        return "reversed"
    supposing, naming = (
        max((cue.end() for cue in cues.finditer(before)), default=0)
        for cues in (words.SUPPOSING, words.NAMING)
    )
    if not supposing and not naming:
        is_listed = re.fullmatch(
            r"[\s,;)]*(?:(?:and|that) )*(?:\w+ )?", before
        ) and not words.CONSEQUENCE.search(before)
        return (
            previous
            if is_listed and not is_first and (previous == "named" or words.FILLER.fullmatch(before))
            else ""
        )
    rest = before[max(supposing, naming) :]
    if naming > supposing:
        is_negated = re.search(r"\bnot\b", before)
        return "" if is_negated or words.CONSEQUENCE.search(rest) else "named"
    if re.search(r"\b(not|never) \w* ?\w*$", before[:supposing]):
        return "reversed"
    return (
        ""
        if words.CONSEQUENCE.search(rest)
        or "," in rest.strip(", ")
        or rest.strip().endswith(",")
        or re.search(r"\b(is|are|have|has|get|equals) $", rest)
        else "supposed"
    )


def _qualifiers(gap: str, *, is_read: bool) -> Iterator[str]:
    """The phrases that may restrict a display. `is_read` says that the last one leads to a formula that is."""
    stop = len(gap)
    if is_read:
        cues = [*words.SUPPOSING.finditer(gap), *words.NAMING.finditer(gap)]
        stop = max((cue.start() for cue in cues), default=stop)
    for pattern in (words.QUALIFIER, words.NOT_ASSERTED, words.SPECIAL_CASE):
        for found in pattern.finditer(gap[:stop]):
            before, phrase = gap[: found.start()], re.split(r"[,:;.]", gap[found.start() :])[0].strip()
            if found[0] == "for" and words.OBJECT_OF_FOR.search(before):
                continue
            # In the middle of a clause, before its verb or far from the display, "for" belongs to a noun.
            rest = gap[found.end() :]
            is_remote = len(rest.split()) > _NEAR or words.VERB.search(rest)
            is_of_a_noun = found[0] == "for" and is_remote and not words.OPENS_A_CLAUSE.search(before)
            if is_of_a_noun or words.OF_A_RESULT.fullmatch(phrase):
                yield FaintHint(phrase)
            else:
                yield (
                    Hint(phrase) if pattern is words.SPECIAL_CASE or words.OF_A_STEP.match(phrase) else phrase
                )
