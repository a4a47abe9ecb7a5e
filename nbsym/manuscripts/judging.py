"""Judging a manuscript's displays in order, each in the light of the words around it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from nbsym.errors import InputError, require_choice
from nbsym.manuscripts.deciding.claims import ClaimJudge
from nbsym.manuscripts.directives import Directives
from nbsym.manuscripts.displays.conditions import premises_in
from nbsym.manuscripts.displays.entries import carries_on, entries
from nbsym.manuscripts.displays.lines import DisplayJudge
from nbsym.manuscripts.documents.stream import Break, Directive, Display, Part
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.prose.scoping import REACH, Passage
from nbsym.manuscripts.prose.sentences import Item, Sentence, in_sentences
from nbsym.manuscripts.prose.suppositions import read_sentence
from nbsym.manuscripts.scope import LinkScope
from nbsym.manuscripts.surveying import surveyed
from nbsym.manuscripts.verdicts import CheckedManuscript, Equation, Link, Used
from nbsym.manuscripts.vocabulary import NOTATIONS
from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import clauses
from nbsym.notation.tex.marks import content
from nbsym.notation.tex.tokens import Tokens, spelt

_LOOKED_AHEAD = 12  # items, for the "where" that ends a run of displays


def judged(
    parts: Iterable[Part],
    *,
    k: int | None = None,
    notation: str | None = None,
    given: Iterable[Part] = (),
    after_display: Callable[[], object] = lambda: None,
) -> CheckedManuscript:
    """`given` is read first, for its definitions alone."""
    if notation is not None:
        require_choice("notation", notation, NOTATIONS)
    (first, own), knowledge = surveyed([list(given), list(parts)], notation)
    DocumentJudge(knowledge, k, learns_only=True).through(first)
    equations = DocumentJudge(knowledge, k).through(own, after_display)
    return CheckedManuscript(tuple(equations), notation=knowledge.vocabulary.notation)


class DocumentJudge:
    def __init__(self, knowledge: Knowledge, pinned: int | None, *, learns_only: bool = False) -> None:
        self.knowledge, self.directives = knowledge, Directives(knowledge, pinned)
        self.passage, self.displays = Passage(knowledge), DisplayJudge(knowledge, learns_only=learns_only)

    def through(
        self, parts: Sequence[Part], after_display: Callable[[], object] = lambda: None
    ) -> list[Equation]:
        items, equations = list(in_sentences(parts)), list[Equation]()
        for place, item in enumerate(items):
            if isinstance(item, Directive):
                self.directives.obey(item)
            elif isinstance(item, Sentence):
                self.knowledge.sentence += 1
                self.passage.add(item, read_sentence(item, self.knowledge, self.directives.pinned))
                if item.formulas and not item.goes_on:
                    self.displays.chain = None
            elif isinstance(item, Display):
                equations += self._display(item, items[place + 1 : place + 1 + _LOOKED_AHEAD])
                after_display()
            elif item.kind == "section":
                self.passage.start_section()
                self.displays.chain = None
                self.knowledge.sentence += 2 * REACH  # so that no example's numbers are recent
            elif item.kind == "item":
                self.passage.start_item()
        return equations

    def _display(self, display: Display, following: Sequence[Item]) -> list[Equation]:
        if display.fault or self.directives.skips_next:
            return [self._passed_over(display)]
        pinned, has_full_stop = self.directives.pinned, content(display.tokens)[-1:] == ["."]
        before = self.passage.scope(Used("definition", "", display.file, display.line), pinned)
        scope, explained = (before, []) if has_full_stop else self._with_what_follows(before, following)
        after = next((item for item in following if not isinstance(item, Break)), None)
        if isinstance(after, Sentence) and words.DISOWNED.match(after.opening.lstrip("? ")):
            scope = scope.doubting(after.words)
        equations = self._entries(display, scope)
        equations[-1] = replace(equations[-1], links=(*equations[-1].links, *explained))
        self.knowledge.remarks += self.displays.unproved
        self.knowledge.given_in_passage = set()
        is_read = not self.displays.has_unread_condition
        self.passage.close(
            before, self.displays.unproved, pinned, is_read=is_read, has_full_stop=has_full_stop
        )
        return equations

    def _passed_over(self, display: Display) -> Equation:
        is_skipped, self.directives.skips_next, self.displays.chain = self.directives.skips_next, False, None
        self.passage.forget()
        link = (
            Link("no_claim", reason="It is skipped.")
            if is_skipped
            else Link("unreadable", reason=display.fault)
        )
        return Equation(
            display.file, display.line, display.label, display.source, self.directives.pinned, (link,)
        )

    def _entries(self, display: Display, scope: LinkScope) -> list[Equation]:
        self.displays.start()
        equations: list[Equation] = []
        for line, label, tokens in entries(display.tokens, display.environment, display.line):
            here = replace(
                scope, origin=scope.origin._replace(line=line), follows=scope.follows and not equations
            )
            links = self.displays.links(tokens, here)
            if not equations:
                links = self._equivalence(self.passage.intro.equivalent, here) or links
                label = label or (None if r"\label" in display.source else display.label)  # Markdown's
            equations.append(
                Equation(display.file, line, label, spelt(tokens), self.directives.pinned, tuple(links))
            )
        return equations

    def _with_what_follows(self, scope: LinkScope, following: Sequence[Item]) -> tuple[LinkScope, list[Link]]:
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
        led_to = next((item for item in items[1:2] if isinstance(item, Display)), None)
        if words.NAMING.match(opening):
            if led_to and words.WHERE.fullmatch(opening.strip(" ,:")):
                self._learn_ahead(led_to, scope)
            said = read_sentence(sentence, self.knowledge, scope.pinned, explains=is_next)
        elif words.QUALIFIER.match(opening) or words.SUPPOSING.match(opening) or words.SINCE.match(opening):
            said = read_sentence(sentence, self.knowledge, scope.pinned)
            said.caveats += [opening] if words.SINCE.match(opening) else []
        else:
            return scope, []
        if sentence.is_finished or led_to is None:
            scope = scope.assuming(*said.hypotheses)
        else:  # they may belong to the next display
            scope = scope.doubting(*(premise.origin.text for premise in said.hypotheses))
        return scope if words.NAMING.match(opening) else scope.doubting(*said.caveats), said.links

    def _learn_ahead(self, display: Display, scope: LinkScope) -> None:
        """The symbols that a display after "where" defines."""
        origin = Used("definition", spelt(display.tokens), display.file, display.line)
        quiet = LinkScope(origin, scope.pinned, words="where")
        judge = DisplayJudge(self.knowledge, learns_only=True)
        for _, _, tokens in entries(display.tokens, display.environment, display.line):
            judge.links(tokens, quiet)

    def _equivalence(self, tokens: Tokens, scope: LinkScope) -> list[Link]:
        """After "$A$ exactly when", each of A and the display must follow from the other."""
        stated = [each for each in self.displays.unproved if each.origin.kind == "hypothesis"]
        found = clauses(tokens) if stated and content(tokens) else []
        try:
            other = [each for clause in found for each in premises_in(clause.tokens, self.knowledge, scope)]
        except InputError:
            return []
        caveats = tuple(each for each in scope.caveats if not words.EQUIVALENCE.fullmatch(each))
        plain = replace(scope, is_condition=False, is_implied=True, earlier=(), caveats=caveats)
        links = []
        for claims, premises in ((stated, other), (other, stated)) if other else ():
            supposing = replace(plain, hypotheses=(*plain.hypotheses, *premises))
            links += [ClaimJudge(each.claim, supposing, self.knowledge).link() for each in claims]
        return links
