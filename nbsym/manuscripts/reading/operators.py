"""Probabilities, moments, indicators and norms. Each reader gives None if the cursor is not at its kind."""

import re
from typing import TYPE_CHECKING

from sympy import Basic, Function, S, Symbol

from nbsym.errors import InputError
from nbsym.manuscripts.reading.constructs import NORM, Covariance, Expectation, Indicator, Probability
from nbsym.manuscripts.reading.trees import found_in
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.marks import RELATIONS, content
from nbsym.notation.tex.tokens import Cursor, Tokens, Unreadable, spelt, split

if TYPE_CHECKING:
    from nbsym.manuscripts.reading.reader import Reader

_BRACKETS = ("(", "[", r"\{")
_ONE_EVENT = re.compile(r"(?:\\bar ?)?\{?([A-Z])\}?")


def operator_value(cursor: Cursor, reader: "Reader", word: str) -> Basic | None:
    """After a word such as P, E, Var or logit."""
    if word in words.PROBABILITY and (probability := cursor.trying(_given_in_subscript, reader)):
        return probability
    if (inside := cursor.bracketed(*_BRACKETS)) is None:
        return None
    is_value = (word, False) in reader.names.habits.values
    if word in words.PROBABILITY or (word == "p" and reader.has_conditional_density):
        return _probability(inside, reader, word, may_be_other=is_value or word == "p")
    is_factor = word == "E" and is_value and cursor.tokens[cursor.place - 1].text == ")"
    if word in words.EXPECTATION and not is_factor:
        value, given = reader.events.conditional(inside)
        return Expectation(reader.value(value), given)
    if word in words.VARIANCE | words.COVARIANCE:
        pair, given = reader.events.conditional(inside)
        values = [reader.value(part) for part in split(pair, [","])[0]]
        return (
            Covariance(values[0], values[-1], given)
            if len(values) == 1 + (word in words.COVARIANCE)
            else None
        )
    if word == "logit":
        share = reader.value(inside)
        return nodes.call("log", [nodes.divide(share, nodes.subtract(S.One, share))])
    if word == "expit":
        return nodes.reciprocal(nodes.add([S.One, nodes.call("exp", [nodes.negate(reader.value(inside))])]))
    return None


def _probability(inside: Tokens, reader: "Reader", word: str, *, may_be_other: bool) -> Basic | None:
    is_argument = len(word) == 1 and re.fullmatch(r"[a-z]|[\d.]+", spelt(inside))
    if is_argument and not reader.has_conditional_density:
        return None
    try:
        event, given = reader.events.conditional(inside)
        return Probability(reader.events.event(event), given)
    except InputError:
        if may_be_other:
            return None
        raise


def _given_in_subscript(cursor: Cursor, reader: "Reader") -> Basic | None:
    """P_B(A), as French and German schools write P(A | B), in a document that has P(A) or P(B)."""
    if not cursor.skip("_"):
        return None
    given, event = cursor.script(), cursor.bracketed("(") or ()
    one, other = (_ONE_EVENT.fullmatch(spelt(each)) for each in (given, event))
    if not (one and other and {one[1], other[1]} & reader.names.habits.events):
        return None
    return Probability(reader.events.event(event), reader.events.event(given))


def indicator_value(cursor: Cursor, reader: "Reader", needs_relation: bool) -> Basic | None:
    inside = cursor.script() if cursor.skip("_") else cursor.bracketed(*_BRACKETS)
    if inside is None or (needs_relation and not any(token.text in RELATIONS for token in inside)):
        return None
    return Indicator(reader.events.event(inside))


def estimated_probability(cursor: Cursor, reader: "Reader") -> Basic | None:
    """A hat over a whole probability makes one new symbol, unless an index runs through it."""
    inside, names = cursor.argument(), reader.names
    value = reader.value(inside) if "(" in content(inside) else None
    if not isinstance(value, Probability) or any(
        names.is_index(each.name) for each in found_in(value, Symbol)
    ):
        return None
    names.spellings.setdefault(f"hat {value}", rf"\hat{{{spelt(inside)}}}")
    return Symbol(f"hat {value}")


def norm_value(cursor: Cursor, reader: "Reader", bar: str) -> Basic | None:
    r"""\|x\|_p is a function of which nothing is known but that it ignores the sign of x."""
    start, texts = cursor.place - 1, [token.text for token in cursor.tokens]
    bars = [bar] * (2 if bar == "|" else 1)
    size = len(bars)
    found = (at for at in range(start, len(texts)) if texts[at : at + size] == bars)
    if next(found, None) != start or (stop := next(found, start)) <= start + size:
        return None
    if bar == "|" and texts[stop + size : stop + size + 1] != ["_"]:
        return None
    source, cursor.place = cursor.tokens[start : stop + size], stop + size
    kind = spelt(cursor.script()) if cursor.skip("_") else ""
    if reader.names.is_index(kind):
        raise Unreadable("A norm that changes with an index is not checked.", source)
    value = Function(f"{NORM}{kind}")(reader.value(source[size:-size]))
    reader.sources.setdefault(value, spelt(cursor.tokens[start : cursor.place]))
    return value
