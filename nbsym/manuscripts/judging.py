"""Judging a manuscript's displays in order, each in the light of the words around it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from nbsym.errors import InputError, require_choice
from nbsym.manuscripts.chains import premises_in
from nbsym.manuscripts.deciding.claims import Claim
from nbsym.manuscripts.directives import Directives
from nbsym.manuscripts.displays import DisplayJudge
from nbsym.manuscripts.documents.stream import Break, Directive, Display, Part
from nbsym.manuscripts.knowledge import Knowledge, Scope
from nbsym.manuscripts.prose import Item, ProseReader, Sentence, in_sentences
from nbsym.manuscripts.rows import carries_on, entries
from nbsym.manuscripts.scoping import REACH, Passage
from nbsym.manuscripts.surveying import surveyed
from nbsym.manuscripts.verdicts import CheckedManuscript, Equation, Link, Used
from nbsym.manuscripts.vocabulary import NOTATIONS
from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import clauses
from nbsym.notation.tex.rows import content
from nbsym.notation.tex.tokens import Tokens, spelt

Progress = Callable[[int, int], None]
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
        self.passage = Passage(knowledge)

    def through(self, parts: Sequence[Part], progress: Progress | None = None) -> list[Equation]:
        items, equations = list(in_sentences(parts)), list[Equation]()
        done, displays = 0, sum(isinstance(item, Display) for item in items)
        for place, item in enumerate(items):
            if isinstance(item, Directive):
                self.directives.obey(item)
            elif isinstance(item, Sentence):
                self.knowledge.sentence += 1
                self.passage.add(item, self.prose.read(item, self.directives.pinned))
                if item.formulas and not item.goes_on:
                    self.displays.chain = None
            elif isinstance(item, Display):
                equations += self._display(item, items[place + 1 : place + 1 + _LOOKED_AHEAD])
                done += 1
                if progress:
                    progress(done, displays)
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
        self.knowledge.remarks += self.displays.open
        self.knowledge.given_in_passage = set()
        self.passage.close(before, self.displays.open, pinned, is_read=not self.displays.has_unread_condition)
        self.passage.ends_sentence(has_full_stop)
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

    def _entries(self, display: Display, scope: Scope) -> list[Equation]:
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
        found = clauses(tokens) if stated and content(tokens) else []
        try:
            other = [each for clause in found for each in premises_in(clause.tokens, self.knowledge, scope)]
        except InputError:
            return []
        caveats = tuple(each for each in scope.caveats if not words.EQUIVALENCE.fullmatch(each))
        plain = replace(scope, is_condition=False, is_implied=True, earlier=(), caveats=caveats)
        return [
            Claim(
                each.claim, replace(plain, hypotheses=(*plain.hypotheses, *premises)), self.knowledge
            ).link()
            for claims, premises in ((stated, other), (other, stated))
            for each in (claims if other else ())
        ]
