"""Splitting a line of mathematics into what it states, its conditions and the remarks beside it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from nbsym.notation.tex import words
from nbsym.notation.tex.marks import (
    ALL_RELATIONS,
    ARROWS,
    BLANKS,
    GAP,
    OPERATORS,
    PUNCTUATION,
    UNCLEAR_BREAK,
    content,
    has_any,
)
from nbsym.notation.tex.tokens import (
    TEXT_FONTS,
    Cursor,
    Token,
    Tokens,
    is_enclosed,
    solid,
    spelt,
    stripped,
    with_depth,
    without,
)

ClauseRole = Literal["statement", "condition", "where", "reason", "remark", "caveat"]

_NUMBER = re.compile(r"\(([A-Z]?[0-9.]*[0-9][a-z']?|[ivx]+|\*+)\)")
_OPENING_SIZE = re.compile(r"(\( )?k (=|>|\\ge)( [0-9])+( \))?( :)?")
_CONDITION_LETTERS = set("bdijklr")
_OPENERS: list[tuple[ClauseRole, re.Pattern[str]]] = [
    ("condition", words.CONDITION),
    ("where", words.WHERE),
    ("reason", words.SINCE),
    ("statement", words.THEN),
    ("statement", words.THAT_IS),
    ("remark", words.REMARK),
    ("caveat", words.PROSE),
]
_UNREAD = ("remark", "caveat")
_GAPS = ("&", GAP)
_BINDING = (*OPERATORS, *ALL_RELATIONS, *ARROWS, r"\lor")


@dataclass
class Clause:
    role: ClauseRole  # a caveat may restrict the statement, a reason is a claim of its own, and a remark is neither
    tokens: list[Token] = field(default_factory=list)
    after: str = ""  # the separator before it; empty for the first clause, and after words
    opener: str = ""  # those words


def clauses(tokens: Tokens) -> list[Clause]:
    """The clauses of one equation. Closing punctuation and a typed equation number are left out."""
    found: list[Clause] = []
    tokens = unwrapped(_without_number(tokens))
    pieces = _with_size_last(_pieces(tokens))
    in_logic = has_any(tokens, (*ARROWS, r"\lor"))
    for place, piece in enumerate(pieces):
        if piece.role not in _UNREAD:
            _classify(piece, pieces[place + 1 : place + 2])
        previous = found[-1] if found else None
        if piece.role == "reason" and _bounds_a_letter(content(piece.tokens)):
            piece.role = "condition"
        if previous and previous.role == "caveat" and piece.role in ("condition", "where"):
            piece.role = "caveat"  # words such as "except when" may reverse it, so it cannot be assumed
        if previous is None or not piece.after or piece.role in _UNREAD or previous.role in _UNREAD:
            found.append(piece)
        elif joint := _joint(previous, piece, tokens, in_logic=in_logic):
            previous.tokens += [Token(joint, piece.tokens[0].at), *piece.tokens]
        else:
            piece.role = piece.role if previous.role == "statement" else previous.role
            found.append(piece)
    return found


def _joint(previous: Clause, piece: Clause, tokens: Tokens, *, in_logic: bool) -> str:
    """The token that makes a piece part of the clause before it; empty if it is a clause of its own."""
    if previous.role == "condition" and len(content(previous.tokens)) == 1 and piece.after == ",":
        return ","  # b, d = 0, 1
    if piece.role == "statement" and not all(
        has_any(each.tokens, ALL_RELATIONS) for each in (piece, previous)
    ):
        return piece.after
    if not in_logic or previous.role != "statement":
        return ""
    is_premise = has_any(tokens[tokens.index(piece.tokens[0]) :], ARROWS)
    return r"\land" if piece.role == "statement" or piece.after == r"\land" or is_premise else ""


def _with_size_last(pieces: list[Clause]) -> list[Clause]:
    """A size that opens a line, as in "k = 3: ...", is a condition on what follows."""
    size = _OPENING_SIZE.fullmatch(" ".join(content(pieces[0].tokens))) if len(pieces) > 1 else None
    if not size or has_any(pieces[1].tokens, ARROWS):
        return pieces
    bare = [token for token in pieces[0].tokens if token.text not in "():"]
    return [Clause(pieces[1].role, pieces[1].tokens), *pieces[2:], Clause("condition", bare)]


def _trimmed(tokens: Tokens) -> list[Token]:
    return stripped(tokens, BLANKS, (*BLANKS, *PUNCTUATION))


def _without_number(tokens: Tokens) -> list[Token]:
    tokens = _trimmed(tokens)
    for stop, token in enumerate(tokens[:12]):
        if token.text == GAP and _NUMBER.fullmatch(spelt(tokens[:stop])):
            return _without_number(tokens[stop:])
    for start in range(max(len(tokens) - 10, 1), len(tokens)):
        if tokens[start].text == "(" and _NUMBER.fullmatch(number := spelt(tokens[start:])):
            before = solid(tokens[:start])[-1:]
            if before and before[0].text in (*_GAPS, *PUNCTUATION):
                return _trimmed(tokens[:start])
            if tokens[start - 1].text == " " and number[1] in "123456789" and before[0].text not in _BINDING:
                return [*tokens[:start], Token(UNCLEAR_BREAK, tokens[start].at), *tokens[start:]]
    return tokens


def unwrapped(tokens: Tokens) -> list[Token]:
    """Without brackets that enclose whole equations."""
    tokens = _trimmed(tokens)
    is_bracketed = is_enclosed(tokens) and (tokens[0].text, tokens[-1].text) in (("(", ")"), ("[", "]"))
    return _trimmed(tokens[1:-1]) if is_bracketed and has_any(tokens[1:-1], ALL_RELATIONS) else tokens


def _words(tokens: Tokens) -> str:
    return spelt(tokens).lower().strip(" ,;:.()")


def _role_of(said: str) -> ClauseRole | None:
    return next((role for role, pattern in _OPENERS if pattern.fullmatch(said)), None)


def _pieces(tokens: Tokens) -> list[Clause]:
    """Cut at every comma, gap and linking word outside brackets."""
    pieces = [Clause("statement")]
    depths = [depth for _, _, depth in with_depth(tokens)]
    cursor, last = Cursor(tokens), ""
    for token in cursor:
        place, role, phrase = cursor.place, None, ""
        if depths[place - 1] <= 0 and token.text in TEXT_FONTS:
            role = _role_of(phrase := _words(cursor.argument()))
            if not phrase:
                continue  # the bracket that closes a remark
            cursor.place = cursor.place if role else place
        if role or (token.text == r"\forall" and depths[place - 1] <= 0):
            said = tokens[place - 1 : cursor.place] if role in _UNREAD else []
            pieces.append(Clause(role or "condition", list(said), opener=phrase))
        elif depths[place - 1] > 0 or token.text not in (",", ";", r"\land", *_GAPS):
            pieces[-1].tokens.append(token)
        elif not content(pieces[-1].tokens[-3:]) and not content(pieces[-1].tokens):
            continue
        elif token.text not in _GAPS or not (
            last in _BINDING or _next_seen(cursor) in (*_BINDING, ",", ";", r"\land")
        ):
            pieces.append(Clause("statement", after=token.text))
        last = token.text if token.text not in BLANKS else last
    for piece in pieces:
        piece.tokens = _trimmed(piece.tokens)
    return [piece for piece in pieces if piece.tokens]


def _next_seen(cursor: Cursor) -> str:
    return next(iter(content(cursor.tokens[cursor.place : cursor.place + 12])), "")


def _classify(piece: Clause, following: list[Clause]) -> None:
    """Find the role of a piece that no word introduces."""
    if not piece.after:
        return
    seen = content(piece.tokens)
    enclosed = seen[0] == "(" and all(depth > 0 for _, _, depth in with_depth(piece.tokens))
    inner = solid(piece.tokens)[1:-1] if enclosed else solid(piece.tokens)
    if inner and inner[0].text in TEXT_FONTS and not has_any(inner, (*ALL_RELATIONS, *OPERATORS, "_", "^")):
        said = _words(without(piece.tokens, *TEXT_FONTS, "{", "}"))
        piece.role = "remark" if words.REMARK.fullmatch(said) else "caveat"
    elif enclosed and has_any(inner, ALL_RELATIONS):
        piece.role, piece.tokens = "condition", inner
    elif _bounds_a_letter(seen) or (
        len(seen) == 1
        and seen[0] in _CONDITION_LETTERS
        and any(_bounds_a_letter(content(other.tokens)) for other in following)
    ):
        piece.role = "condition"


def _bounds_a_letter(seen: list[str]) -> bool:
    r"""Whether a clause is like d = 0, k \ge 3 or 0 < r < 1, which beside an equation are its conditions."""
    if len(seen) > 4 and seen[0].isdigit() and seen[1] in ("<", r"\le"):
        seen = seen[2:]
    is_formula = seen[1:2] == ["="] and not all(text.isdigit() or text in "kKnO.-" for text in seen[2:])
    return len(seen) > 2 and seen[0] in _CONDITION_LETTERS and seen[1] in ALL_RELATIONS and not is_formula
