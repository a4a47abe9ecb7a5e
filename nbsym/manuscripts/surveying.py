"""A first pass over a whole document, for its vocabulary, its habits and the outcomes of its variables."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Symbol

from nbsym.errors import InputError
from nbsym.manuscripts.documents.stream import Directive, Display, InlineFormula, Part
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.reading.habits import Habits
from nbsym.manuscripts.reading.typography import normalised, uses_decimal_commas
from nbsym.manuscripts.vocabulary import Vocabulary
from nbsym.notation.limits import MAX_LENGTH
from nbsym.notation.tex import words
from nbsym.notation.tex.tokens import Tokens, Unreadable, closing, spelt

_FORMULAS = (Display, InlineFormula, Directive)
_OUTCOMES = re.compile(r"([A-Za-z]) ?= ?(\d(?:, ?\d)*)[,.]?")
_BEFORE_AN_EVENT = re.compile(r"(?:(?<![A-Za-z])Pr?|\\Pr?|Prob)\}?$")


def surveyed(documents: Sequence[Sequence[Part]], notation: str | None) -> tuple[list[list[Part]], Knowledge]:
    """The documents with their formulas tidied, and what is known before any is read in order."""
    typed = [part.tokens for parts in documents for part in parts if isinstance(part, _FORMULAS)]
    commas = uses_decimal_commas(typed)
    tidy = [[_tidied(part, commas) for part in parts] for parts in documents]
    formulas = [part.tokens for parts in tidy for part in parts if isinstance(part, _FORMULAS)]
    habits = Habits.of(formulas)
    counts_stages = any(
        isinstance(part, Directive) and re.match(r"\s*k\s*=", part.text) for parts in tidy for part in parts
    )
    is_staged = habits.is_nbsym or (counts_stages and bool({("rho", True), ("tau", True)} & habits.values))
    vocabulary = Vocabulary(notation or ("nbsym" if is_staged else "standard"))
    knowledge = Knowledge(
        habits, vocabulary, any(words.UNIT_OF_TIME.search(spelt(tokens)) for tokens in typed)
    )
    _note_outcomes(formulas, knowledge)
    return tidy, knowledge


def _note_outcomes(formulas: Sequence[Tokens], knowledge: Knowledge) -> None:
    events = {spelt(inside): inside for tokens in formulas for inside in _events(tokens)}
    for inside in events.values():
        with suppress(InputError):
            event, given = knowledge.reader.events.conditional(inside)
            knowledge.variables.note(given)
            knowledge.variables.note(knowledge.reader.events.event(event))
    for found in filter(None, (_OUTCOMES.fullmatch(spelt(tokens)) for tokens in formulas)):
        if knowledge.variables.seen.get(variable := Symbol(found[1])):
            knowledge.variables.seen[variable] |= set(map(int, re.findall(r"\d", found[2])))


def _tidied(part: Part, commas: bool) -> Part:
    if not isinstance(part, _FORMULAS):
        return part
    try:
        if len(part.tokens) > MAX_LENGTH:
            raise Unreadable(f"The formula is longer than {MAX_LENGTH:,} characters. Write it with sums.", ())
        return replace(part, tokens=tuple(normalised(part.tokens, commas)))
    except Unreadable as error:
        return (
            replace(part, tokens=())
            if isinstance(part, Directive)
            else replace(part, tokens=(), fault=part.fault or str(error))
        )


def _events(tokens: Tokens) -> list[Tokens]:
    openings = (place for place, token in enumerate(tokens) if token.text in ("(", "[", r"\{"))
    starts = [
        place for place in openings if _BEFORE_AN_EVENT.search(spelt(tokens[max(place - 5, 0) : place]))
    ]
    return [tokens[start + 1 : stop] for start in starts if (stop := closing(tokens, start))]
