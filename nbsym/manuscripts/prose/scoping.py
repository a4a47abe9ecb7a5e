"""How far a hypothesis reaches: which of the sentences and displays before a display bear on it."""

from collections.abc import Iterable
from dataclasses import replace

from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.prose.sentences import Sentence
from nbsym.manuscripts.prose.suppositions import Supposed
from nbsym.manuscripts.scope import MOST_CARRIED, LinkScope, Premise, as_hints
from nbsym.manuscripts.verdicts import Used
from nbsym.notation.tex import words

REACH = 2  # sentences across which a word of consequence points back


class Passage:
    """The words since the last display, and what that display left in force."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._said: list[Supposed] = []
        self._goes_on = False  # whether those words are the rest of the last display's sentence
        self._last: LinkScope | None = None  # with the lines that it left unproved as its earlier ones
        self._last_pinned: int | None = None  # by directive, as opposed to hypothesis
        self._for_section: list[Premise] = []
        self._standing_caveats: list[str] = []

    @property
    def intro(self) -> Supposed:
        return self._said[-1] if self._said else Supposed()

    def add(self, sentence: Sentence, said: Supposed) -> None:
        self._goes_on &= sentence.goes_on and not self._said and not sentence.is_finished
        if words.STANDING.search(said.words) and words.ASSUMING.search(said.words):
            self._stand(said.hypotheses, said.words)
            self._standing_caveats += () if said.hypotheses else as_hints(said.caveats[:1])
        is_announcement = words.ASSUMING.search(said.words) or words.NAMING.search(said.words)
        if sentence.is_finished and not is_announcement:  # "If x = 0 it is easy." supposes nothing further
            said.withdraw()
        self._said.append(said)

    def _stand(self, premises: Iterable[Premise], announcement: str) -> None:
        listed = self._for_section if words.THIS_SECTION.search(announcement) else self.knowledge.standing
        listed += [replace(each, is_standing=True) for each in premises]

    def start_section(self) -> None:
        self.forget()
        self._for_section = []

    def start_item(self) -> None:
        """What leads into a list may restrict its items, and one item may not restrict the next."""
        intro, self._goes_on = replace(self.intro, words=""), False
        intro.withdraw()
        self._said = [intro]

    def forget(self) -> None:
        self._said, self._last = [], None

    def scope(self, origin: Used, pinned: int | None) -> LinkScope:
        intro = self.intro
        is_general = bool(words.GENERALLY.search(intro.words))
        scope = LinkScope(
            origin,
            pinned,
            hypotheses=(*self.knowledge.standing, *self._for_section),
            caveats=(*intro.caveats, *self._standing_caveats),
            words=intro.words,
            follows=bool(words.CONSEQUENCE.search(intro.words)) and not is_general,
            is_condition=bool(words.CONDITION_CUE.search(intro.words)),
            is_limited=bool(intro.hypotheses),
        )
        if not is_general:
            scope = self._after_sentences(self._after_display(scope))
        scope = scope.assuming(*intro.hypotheses)
        hypotheses, caveats = tuple(dict.fromkeys(scope.hypotheses)), tuple(dict.fromkeys(scope.caveats))
        return replace(scope, hypotheses=hypotheses, caveats=caveats)

    def _after_display(self, scope: LinkScope) -> LinkScope:
        last, intro = self._last, self.intro
        if last is None or len(self._said) > REACH or not (scope.follows or self._goes_on or not self._said):
            return scope
        if intro.hypotheses and not self._goes_on and not words.CONSEQUENCE.match(intro.words):
            return scope  # "Setting x = 0 gives" starts afresh
        if any(
            words.LIFTING.search(said.words) or words.GENERALLY.search(said.words) for said in self._said[:-1]
        ):
            last = replace(last.doubting(*(each.origin.text for each in last.own_hypotheses)), hypotheses=())
        scope = replace(scope, earlier=last.earlier)
        is_listed = self._goes_on and words.CONTINUING.fullmatch(intro.words)
        if is_listed:
            scope = replace(scope, words=last.words, is_condition=last.is_condition and bool(intro.words))
            if words.REPHRASING.fullmatch(intro.words) and last.follows:
                scope = replace(scope, follows=True)
        elif not scope.follows:
            return scope.doubting(*as_hints(last.caveats if self._goes_on else ()))
        renewed = {premise.claim.args[0] for premise in intro.hypotheses}
        kept = (each for each in last.hypotheses if each.claim.args[0] not in renewed)
        pinned = last.pinned if scope.pinned == self._last_pinned else scope.pinned
        scope = scope.doubting(*(last.caveats if is_listed else as_hints(last.caveats)))
        return replace(scope, pinned=pinned, hypotheses=(*scope.hypotheses, *kept))

    def _after_sentences(self, scope: LinkScope) -> LinkScope:
        for said in self._said[-1 - REACH : -1]:
            is_premise = scope.follows and said is self._said[-2]
            if is_premise and not self.intro.hypotheses:
                scope = scope.assuming(*said.hypotheses)
            if is_premise or words.NOT_ASSERTED.search(said.words) or words.SPECIAL_CASE.search(said.words):
                scope = scope.doubting(*as_hints(said.caveats))
        return scope

    def close(
        self,
        scope: LinkScope,
        unproved: list[Premise],
        pinned: int | None,
        *,
        is_read: bool,
        has_full_stop: bool,
    ) -> None:
        """After a display. `is_read` is false if it states a condition that could not be read."""
        earlier = (*(scope.earlier if scope.follows or self._goes_on else ()), *unproved)
        caveats = () if scope.is_condition else scope.caveats
        if not is_read:
            caveats = (*scope.caveats, "the condition before it")
        if scope.is_condition and words.STANDING.search(scope.words):
            self._stand((each for each in unproved if each.origin.kind == "hypothesis"), scope.words)
        self._last = replace(scope, earlier=earlier[-MOST_CARRIED:], caveats=caveats)
        self._said, self._last_pinned, self._goes_on = [], pinned, not has_full_stop
