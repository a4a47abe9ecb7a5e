"""Judging a manuscript's displays in order, each in the light of the words around it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from nbsym.errors import InputError, require_choice
from nbsym.manuscripts.chains import premises_in
from nbsym.manuscripts.deciding.claims import Claim
from nbsym.manuscripts.directives import Directives
from nbsym.manuscripts.displays import DisplayJudge
from nbsym.manuscripts.documents.stream import Break, Directive, Display, Part
from nbsym.manuscripts.knowledge import Knowledge, Premise, Scope, as_hints
from nbsym.manuscripts.prose import Item, ProseReader, Said, Sentence, in_sentences
from nbsym.manuscripts.rows import carries_on, entries
from nbsym.manuscripts.surveying import surveyed
from nbsym.manuscripts.verdicts import CheckedManuscript, Equation, Link, Used
from nbsym.manuscripts.vocabulary import NOTATIONS
from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import clauses
from nbsym.notation.tex.rows import content
from nbsym.notation.tex.tokens import Tokens, spelt

Progress = Callable[[int, int], None]
_REACH = 2  # sentences across which a word of consequence points back
_LOOKED_AHEAD = 12  # items, for the "where" that ends a run of displays


def judged(
    parts: Iterable[Part],
    *,
    k: int | None = None,
    notation: str | None = None,
    given: Iterable[Part] = (),
    progress: Progress | None = None,
) -> CheckedManuscript:
    """`given` is read first, for its definitions alone."""
    if notation is not None:
        require_choice("notation", notation, NOTATIONS)
    (first, own), knowledge = surveyed([list(given), list(parts)], notation)
    Walk(knowledge, k, is_quiet=True).through(first)
    equations = Walk(knowledge, k).through(own, progress)
    return CheckedManuscript(tuple(equations), notation=knowledge.vocabulary.notation)


class Walk:
    def __init__(self, knowledge: Knowledge, pinned: int | None, *, is_quiet: bool = False) -> None:
        self.knowledge, self.directives = knowledge, Directives(knowledge, pinned)
        self.prose, self.displays = ProseReader(knowledge), DisplayJudge(knowledge, is_quiet=is_quiet)
        self.said: list[Said] = []  # since the last display
        self.goes_on = False  # whether those words are the rest of the last display's sentence
        self.last: Scope | None = None  # of the last display, with what it left unproved as its earlier lines
        self.for_section: list[Premise] = []
        self.standing_caveats: list[str] = []

    def through(self, parts: Sequence[Part], progress: Progress | None = None) -> list[Equation]:
        items, equations = list(in_sentences(parts)), list[Equation]()
        displays = [place for place, item in enumerate(items) if isinstance(item, Display)]
        done = 0
        for place, item in enumerate(items):
            if isinstance(item, Directive):
                self.directives.obey(item)
            elif isinstance(item, Sentence):
                self._sentence(item)
            elif isinstance(item, Display):
                equations += self._display(item, items[place + 1 : place + 1 + _LOOKED_AHEAD])
                done += 1
                if progress:
                    progress(done, len(displays))
            elif item.kind == "section":
                self.said, self.last, self.for_section, self.displays.chain = [], None, [], None
                self.knowledge.sentence += _REACH + 2
            elif item.kind == "item":
                self.goes_on = False
                self.said = [
                    replace(
                        said,
                        hypotheses=[],
                        words="",
                        caveats=[*said.caveats, *(each.origin.text for each in said.hypotheses)],
                    )
                    for said in self.said[-1:]
                ]
        return equations

    def _sentence(self, sentence: Sentence) -> None:
        self.knowledge.sentence += 1
        said = self.prose.read(sentence, self.directives.pinned)
        self.goes_on &= sentence.goes_on and not self.said and not sentence.is_finished
        self.said.append(said)
        if words.STANDING.search(said.words) and words.ASSUMING.search(said.words):
            standing = [replace(each, is_standing=True) for each in said.hypotheses]
            (self.for_section if words.THIS_SECTION.search(said.words) else self.knowledge.standing).extend(
                standing
            )
            self.standing_caveats += [] if standing else as_hints(said.caveats[:1])
        if sentence.formulas and not sentence.goes_on:
            self.displays.chain = None

    def _scope(self, display: Display) -> Scope:
        intro = self.said[-1] if self.said else Said()
        origin = Used("definition", "", display.file, display.line)
        is_general = bool(words.GENERALLY.search(intro.words))
        follows = bool(words.CONSEQUENCE.search(intro.words)) and not is_general
        cue = words.CONDITION_CUE.search(intro.words)
        scope = Scope(
            origin, self.directives.pinned, words=intro.words, follows=follows, is_condition=bool(cue)
        )
        hypotheses, caveats = [*self.knowledge.standing, *self.for_section], list(self.standing_caveats)
        last, is_listed = self.last, words.CONTINUING.fullmatch(intro.words) and self.goes_on
        if (
            last
            and not is_general
            and len(self.said) <= _REACH
            and (follows or self.goes_on or not self.said)
        ):
            is_replaced = (
                bool(intro.hypotheses) and not self.goes_on and not words.CONSEQUENCE.match(intro.words)
            )
            scope = replace(scope, earlier=() if is_replaced else last.earlier)
            if (follows and not is_replaced) or (self.goes_on and not intro.hypotheses):
                hypotheses += [
                    each
                    for each in last.hypotheses
                    if not any(each.claim.args[0] == new.claim.args[0] for new in intro.hypotheses)
                ]
                caveats += as_hints(last.caveats) if self.said and not is_listed else last.caveats
                scope = replace(
                    scope,
                    pinned=scope.pinned or last.pinned
                    if self.directives.pinned == self._last_pinned
                    else scope.pinned,
                )
            if is_listed:
                scope = replace(scope, words=last.words, is_condition=last.is_condition and bool(intro.words))
        for said in self.said[-1 - _REACH : -1] if not is_general else ():
            is_special = words.NOT_ASSERTED.search(said.words) or words.SPECIAL_CASE.search(said.words)
            is_supposition = is_special or (follows and said is self.said[-2])
            if (
                follows
                and said is self.said[-2]
                and not intro.hypotheses
                and (words.ASSUMING.search(said.words) or words.NAMING.search(said.words))
            ):
                hypotheses += said.hypotheses
            caveats += as_hints(said.caveats) if is_supposition else ()
        scope = replace(
            scope, caveats=tuple(dict.fromkeys([*intro.caveats, *caveats])), is_limited=bool(intro.hypotheses)
        )
        for premise in dict.fromkeys([*hypotheses, *intro.hypotheses]):
            scope = scope.assuming(premise)
        return scope

    _last_pinned: int | None = None

    def _display(self, display: Display, following: Sequence[Item]) -> list[Equation]:
        scope, pinned = self._scope(display), self.directives.pinned
        equivalent = self.said[-1].equivalent if self.said else ()
        if display.fault or self.directives.skips_next:
            link = (
                Link("no_claim", reason="It is skipped.")
                if self.directives.skips_next
                else Link("unreadable", reason=display.fault)
            )
            self.directives.skips_next, self.said, self.last, self.displays.chain = False, [], None, None
            return [Equation(display.file, display.line, display.label, display.source, pinned, (link,))]
        ends_sentence = content(display.tokens)[-1:] == ["."]
        inherited, explained = scope, list[Link]()
        if not ends_sentence:
            scope, explained = self._with_what_follows(scope, following)
        after = next((item for item in following if not isinstance(item, Break)), None)
        if isinstance(after, Sentence) and words.DISOWNED.match(after.opening.lstrip("? ")):
            scope = scope.doubting(after.words)
        self.displays.start()
        equations = []
        for line, label, tokens in entries(display.tokens, display.environment, display.line):
            here = replace(
                scope, origin=scope.origin._replace(line=line), follows=scope.follows and not equations
            )
            links = self.displays.links(tokens, here)
            if equivalent and not equations:
                links = self._equivalence(equivalent, here) or links
            label = label or (
                None if equations or r"\label" in display.source else display.label
            )  # Markdown's
            equations.append(Equation(display.file, line, label, spelt(tokens), pinned, tuple(links)))
        equations[-1] = replace(equations[-1], links=(*equations[-1].links, *explained))
        self._close(inherited, ends_sentence=ends_sentence)
        return equations

    def _close(self, scope: Scope, *, ends_sentence: bool) -> None:
        opened = self.displays.open
        self.knowledge.remarks += opened
        self.knowledge.given_in_passage = set()
        supposed = [each for each in opened if each.origin.kind == "hypothesis" and scope.is_condition]
        earlier = (*(scope.earlier if scope.follows or self.goes_on else ()), *opened)
        caveats = () if scope.is_condition and not self.displays.has_unread_condition else scope.caveats
        caveats += ("the line before, which is not read",) * self.displays.has_unread_condition
        self.last, self._last_pinned = (
            replace(scope, earlier=earlier[-4:], caveats=caveats),
            self.directives.pinned,
        )
        if words.STANDING.search(scope.words):
            (self.for_section if words.THIS_SECTION.search(scope.words) else self.knowledge.standing).extend(
                replace(each, is_standing=True) for each in supposed
            )
        self.said, self.goes_on = [], not ends_sentence

    def _with_what_follows(self, scope: Scope, following: Sequence[Item]) -> tuple[Scope, list[Link]]:
        """A "where" or an "if" after a display belongs to it."""
        items = [item for item in following if not (isinstance(item, Break) and item.kind == "paragraph")]
        is_next = True
        while items and isinstance(items[0], Display) and carries_on(items[0].tokens):
            items, is_next = items[1:], False
        sentence = items[0] if items else None
        if not isinstance(sentence, Sentence) or not (
            sentence.goes_on or sentence.opening.startswith(("where", "here"))
        ):
            return scope, []
        opening = sentence.opening
        if words.NAMING.match(opening):
            if (
                words.WHERE.fullmatch(opening.strip(" ,:"))
                and len(items) > 1
                and isinstance(items[1], Display)
            ):
                self._learn_ahead(items[1], scope)
            said = self.prose.read(sentence, scope.pinned, explains=is_next)
        elif words.QUALIFIER.match(opening) or words.SUPPOSING.match(opening) or words.SINCE.match(opening):
            said = self.prose.read(sentence, scope.pinned)
            said.caveats += [opening] if words.SINCE.match(opening) else []
        else:
            return scope, []
        is_own = sentence.is_finished or len(items) < 2 or not isinstance(items[1], Display)
        for premise in said.hypotheses:
            scope = scope.assuming(premise) if is_own else scope.doubting(premise.origin.text)
        caveats = said.caveats if not words.NAMING.match(opening) else []
        return replace(scope, caveats=(*scope.caveats, *caveats)), said.links

    def _learn_ahead(self, display: Display, scope: Scope) -> None:
        """The symbols that a display after "where" defines."""
        origin = Used("definition", spelt(display.tokens), display.file, display.line)
        quiet = Scope(origin, scope.pinned, words="where")
        judge = DisplayJudge(self.knowledge, is_quiet=True)
        for _, _, tokens in entries(display.tokens, display.environment, display.line):
            judge.links(tokens, quiet)

    def _equivalence(self, tokens: Tokens, scope: Scope) -> list[Link]:
        """After "$A$ exactly when", each of A and the display must follow from the other."""
        stated = [each for each in self.displays.open if each.origin.kind == "hypothesis"]
        with suppress(InputError):
            (clause,) = clauses(tokens)[:1] or [None]
            other = premises_in(clause.tokens if clause else (), self.knowledge, scope)
            plain = replace(
                scope,
                is_condition=False,
                is_implied=True,
                earlier=(),
                caveats=tuple(
                    each
                    for each in scope.caveats
                    if not words.QUALIFIER.fullmatch(each) and each != "if and only if"
                ),
            )
            links = [
                Claim(
                    claim.claim, replace(plain, hypotheses=(*plain.hypotheses, *premises)), self.knowledge
                ).link()
                for claims, premises in ((stated, other), (other, stated))
                for claim in claims
            ]
            return links if stated else []
        return []
