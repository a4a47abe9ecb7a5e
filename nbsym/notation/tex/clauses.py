"""Splitting a line of mathematics into what it states, its conditions and the remarks beside it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from nbsym.notation.tex import words
from nbsym.notation.tex.rows import PUNCTUATION, content, has_any
from nbsym.notation.tex.tidying import ALL_RELATIONS, ARROWS, GAP, OPERATORS, ROW, UNCLEAR_BREAK
from nbsym.notation.tex.tokens import CLOSINGS, TEXT_FONTS, Cursor, Token, Tokens, solid, spelt, with_depth

Role = Literal["statement", "condition", "where", "reason", "remark", "caveat"]

_NUMBER = re.compile(r"\(([A-Z]?[0-9.]*[0-9][a-z']?|[ivx]+|\*+)\)")
_OPENING_SIZE = re.compile(r"(\( )?k (=|>|\\ge)( [0-9])+( \))?( :)?")
CONDITION_LETTERS = set("bdijklr")
_GAPS = ("&", GAP)
_BINDING = (*OPERATORS, *ALL_RELATIONS, *ARROWS, r"\lor")


@dataclass
class Clause:
    role: Role  # a caveat may restrict the statement, a reason is a claim of its own, and a remark is neither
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
        if piece.role not in ("remark", "caveat"):
            _classify(piece, pieces[place + 1 : place + 2])
        previous = found[-1] if found else None
        if piece.role == "reason" and _bounds_a_letter(content(piece.tokens)):
            piece.role = "condition"
        if previous and previous.role == "caveat" and piece.role in ("condition", "where"):
            piece.role = "caveat"  # words such as "except when" may reverse it, so it cannot be assumed
        if (
            previous is None
            or not piece.after
            or piece.role in ("remark", "caveat")
            or previous.role in ("remark", "caveat")
        ):
            found.append(piece)
        elif previous.role == "condition" and len(content(previous.tokens)) == 1 and piece.after == ",":
            previous.tokens += [Token(",", piece.tokens[0].at), *piece.tokens]  # b, d = 0, 1
        elif piece.role == "statement" and not (
            has_any(piece.tokens, ALL_RELATIONS) and has_any(previous.tokens, ALL_RELATIONS)
        ):
            previous.tokens += [Token(piece.after, piece.tokens[0].at), *piece.tokens]
        elif (
            in_logic
            and previous.role == "statement"
            and (
                piece.role == "statement"
                or piece.after == r"\land"
                or has_any(tokens[tokens.index(piece.tokens[0]) :], ARROWS)
            )
        ):
            previous.tokens += [Token(r"\land", piece.tokens[0].at), *piece.tokens]
        else:
            piece.role = piece.role if previous.role == "statement" else previous.role
            found.append(piece)
    return found


def _with_size_last(pieces: list[Clause]) -> list[Clause]:
    """A size that opens a line, as in "k = 3: ...", is a condition on what follows."""
    size = _OPENING_SIZE.fullmatch(" ".join(content(pieces[0].tokens))) if len(pieces) > 1 else None
    if not size or has_any(pieces[1].tokens, ARROWS):
        return pieces
    bare = [token for token in pieces[0].tokens if token.text not in "():"]
    return [Clause(pieces[1].role, pieces[1].tokens), *pieces[2:], Clause("condition", bare)]


def _trimmed(tokens: Tokens) -> list[Token]:
    blank = (" ", ROW, *_GAPS)
    start, stop = 0, len(tokens)
    while start < stop and tokens[start].text in blank:
        start += 1
    while start < stop and tokens[stop - 1].text in (*blank, *PUNCTUATION):
        stop -= 1
    return list(tokens[start:stop])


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
    is_enclosed = all(depth > 0 for _, _, depth in with_depth(tokens)) and not any(
        depth == 1 and token.text in CLOSINGS for _, token, depth in with_depth(tokens[:-1])
    )
    ends = tuple(token.text for token in (*tokens[:1], *tokens[-1:]))
    return (
        _trimmed(tokens[1:-1])
        if is_enclosed and ends in (("(", ")"), ("[", "]")) and has_any(tokens[1:-1], ALL_RELATIONS)
        else tokens
    )


def _words(tokens: Tokens) -> str:
    return spelt(tokens).lower().strip(" ,;:.()")


def _role_of(said: str) -> Role | None:
    patterns: list[tuple[Role, re.Pattern[str]]] = [
        ("condition", words.CONDITION),
        ("where", words.WHERE),
        ("reason", words.SINCE),
        ("statement", words.THEN),
        ("statement", words.THAT_IS),
        ("remark", words.REMARK),
        ("caveat", words.PROSE),
    ]
    return next((role for role, pattern in patterns if pattern.fullmatch(said)), None)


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
            said = tokens[place - 1 : cursor.place] if role in ("remark", "caveat") else []
            pieces.append(Clause(role or "condition", list(said), opener=phrase))
        elif depths[place - 1] > 0 or token.text not in (",", ";", r"\land", *_GAPS):
            pieces[-1].tokens.append(token)
        elif not content(pieces[-1].tokens[-3:]) and not content(pieces[-1].tokens):
            continue
        elif token.text not in _GAPS or not (
            last in _BINDING or _next_seen(cursor) in (*_BINDING, ",", ";", r"\land")
        ):
            pieces.append(Clause("statement", after=token.text))
        last = token.text if token.text not in (" ", ROW, *_GAPS) else last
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
        said = _words([token for token in piece.tokens if token.text not in (*TEXT_FONTS, "{", "}")])
        piece.role = "remark" if words.REMARK.fullmatch(said) else "caveat"
    elif enclosed and has_any(inner, ALL_RELATIONS):
        piece.role, piece.tokens = "condition", inner
    elif _bounds_a_letter(seen) or (
        len(seen) == 1
        and seen[0] in CONDITION_LETTERS
        and any(_bounds_a_letter(content(other.tokens)) for other in following)
    ):
        piece.role = "condition"


def _bounds_a_letter(seen: list[str]) -> bool:
    r"""Whether a clause is like d = 0, k \ge 3 or 0 < r < 1, which beside an equation are its conditions."""
    if len(seen) > 4 and seen[0].isdigit() and seen[1] in ("<", r"\le"):
        seen = seen[2:]
    is_formula = seen[1:2] == ["="] and not all(text.isdigit() or text in "kKnO.-" for text in seen[2:])
    return len(seen) > 2 and seen[0] in CONDITION_LETTERS and seen[1] in ALL_RELATIONS and not is_formula
