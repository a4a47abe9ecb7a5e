"""Reading what stands inside a probability or an indicator."""

import re
from collections.abc import Callable
from itertools import pairwise

from sympy import Basic, Integer, Symbol

from nbsym.errors import InputError
from nbsym.manuscripts.reading.constructs import SURE, Both, Complement, Either, Exceeds, Outcome
from nbsym.manuscripts.reading.trees import is_lone
from nbsym.notation.tex import words
from nbsym.notation.tex.marks import BARS, GAP, RELATIONS
from nbsym.notation.tex.tokens import (
    FONT_MARKUP,
    Cursor,
    Tokens,
    Unreadable,
    is_enclosed,
    solid,
    spelt,
    split,
    stripped,
    without,
)

POSITIVE, DISEASED = Symbol("positive"), Symbol("diseased")  # the variables behind + and -, and behind words
_ADVICE = r"Write an event as A, \bar A, A \cap B, A \cup B, D = 1 or X > c."
_COMPLEMENT = re.compile(r"(\^(\{?(c|C|\\complement|\\prime|\\[a-z]+\{[cC]\})\}?)|')$")
_SIGN = re.compile(r"[_^]?(?:([+-])|\{([+-])\})$")
_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9 '-]*[A-Za-z0-9+-]|[+-]")


def _bare(tokens: Tokens) -> str:
    return spelt(without(tokens, *FONT_MARKUP))


def _ending(tokens: Tokens, suffix: str) -> Tokens:
    """The tokens before those that spell `suffix`."""
    return next(
        tokens[:stop] for stop in reversed(range(len(tokens))) if len(spelt(tokens[stop:])) >= len(suffix)
    )


def _trimmed(tokens: Tokens) -> Tokens:
    return stripped(tokens, (" ", GAP), (" ", GAP))


class EventReader:
    def __init__(self, value: Callable[[Tokens], Basic]) -> None:
        self.value = value

    def variable(self, tokens: Tokens) -> Basic:
        """The random variable, or event, that a letter or some words name."""
        said = _bare(tokens)
        if _is_words(tokens) or re.fullmatch("[A-Za-z]{2}", said):
            return Symbol(re.sub(r"\W", "", said if said.isupper() else said.lower()))
        if not is_lone(variable := self.value(tokens)):
            raise Unreadable(_ADVICE, tokens)
        return variable

    def conditional(self, tokens: Tokens) -> tuple[Tokens, Basic]:
        """What stands before the bar, and the event after it."""
        sides, bars = split(tokens, BARS)
        if len(bars) > 1:
            raise Unreadable(f"It is unclear which bar means given. {_ADVICE}", tokens)
        return sides[0], self.event(sides[1]) if bars else SURE

    def event(self, tokens: Tokens) -> Basic:
        tokens = _trimmed(tokens)
        if not tokens:
            raise InputError(f"An event is missing. {_ADVICE}")
        listed = split(tokens, [","])[0]
        if len(listed) > 1:
            return Both(*map(self.event, listed))
        unions, meets = split(tokens, [r"\cup", r"\lor"])[0], split(tokens, [r"\cap", r"\land", r"\&"])[0]
        if len(unions) > 1 and len(meets) > 1:
            raise Unreadable("Put brackets around the union or the intersection.", tokens)
        if len(unions) > 1 or len(meets) > 1:
            return Either(*map(self.event, unions)) if len(unions) > 1 else Both(*map(self.event, meets))
        if len(without := split(tokens, [r"\setminus", r"\backslash"])[0]) == 2:
            return Both(self.event(without[0]), Complement(self.event(without[1])))
        sides, relations = split(tokens, tuple(RELATIONS))
        if not relations:
            return self._single(tokens)
        links = [
            self._comparison(*pair, mark.text) for pair, mark in zip(pairwise(sides), relations, strict=True)
        ]
        return links[0] if len(links) == 1 else Both(*links)

    def _comparison(self, left: Tokens, right: Tokens, relation: str) -> Basic:
        if relation in ("=", r"\ne"):
            said = _bare(right).lower()
            sign = 1 if said in words.POSITIVE else 0 if said in words.NEGATIVE else None
            subject = self.value(left) if not _is_words(left) else self.variable(left)
            outcome = Outcome(subject, self.value(right) if sign is None else Integer(sign))
            return outcome if relation == "=" else Complement(outcome)
        larger, smaller = (left, right) if relation in (">", r"\le") else (right, left)
        exceeds = Exceeds(self.value(larger), self.value(smaller))
        return exceeds if relation in "<>" else Complement(exceeds)

    def _single(self, tokens: Tokens) -> Basic:
        text, first = spelt(tokens), tokens[0].text
        if first in (r"\neg", r"\sim", "!"):
            return Complement(self.event(tokens[1:]))
        if is_enclosed(tokens):
            return self.event(tokens[1:-1])
        if mark := _COMPLEMENT.search(text):
            return Complement(self.event(_ending(tokens, mark[0])))
        if first == r"\bar":
            cursor = Cursor(tokens[1:])
            barred, rest = cursor.argument(), cursor.tokens[cursor.place :]
            if not rest or solid(rest)[0].text in "_^":
                return Complement(self.event([*barred, *rest]))
        if text == r"\Omega":
            return SURE
        if text in (r"\emptyset", r"\varnothing"):
            return Complement(SURE)
        return self._named(tokens)

    def _named(self, tokens: Tokens) -> Basic:
        said = _bare(tokens)
        for variable, yes, no in (
            (POSITIVE, words.POSITIVE - {"yes", "true"}, words.NEGATIVE - {"no", "false"}),
            (DISEASED, words.DISEASED, words.HEALTHY),
        ):
            if said.lower() in yes | no:
                return Outcome(variable, Integer(said.lower() in yes))
        if _LABEL.fullmatch(said) and (denied := words.DENIAL.fullmatch(said.lower())):
            return Complement(self.event(_trimmed(without(tokens, *FONT_MARKUP))[-len(denied[1]) :]))
        if sign := _SIGN.search(spelt(tokens)):
            named = self.variable(_ending(tokens, sign[0]))
            return Outcome(named, Integer((sign[1] or sign[2]) == "+"))
        return Outcome(self.variable(tokens), Integer(1))


def _is_words(tokens: Tokens) -> bool:
    return (
        bool(re.fullmatch(r"[^\W\d_](?:[^\W\d_]|[ -]){2,}", _bare(tokens))) and "-" not in _bare(tokens)[:3]
    )
