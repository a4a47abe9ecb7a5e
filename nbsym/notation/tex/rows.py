"""Telling the rows of a display that start an equation from those that carry one on."""

from itertools import pairwise

from nbsym.notation.tex.marks import (
    ALL_RELATIONS,
    ARROWS,
    GAP,
    LOGIC,
    OPERATORS,
    PUNCTUATION,
    ROW,
    UNCLEAR_BREAK,
    content,
    has_any,
    is_label_command,
)
from nbsym.notation.tex.tokens import CLOSINGS, OPENINGS, TEXT_FONTS, Token, Tokens, solid


def rows(tokens: Tokens) -> list[list[Token]]:
    found: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += token.text.startswith(("{", r"\begin{")) - token.text.startswith(("}", r"\end{"))
        if token.text == ROW and depth <= 0:
            found.append([])
        else:
            found[-1].append(token)
    for before, row in pairwise(found):
        if not content(row):
            before += filter(is_label_command, row)
    return [row for row in found if content(row)]


def equations(tokens: Tokens) -> list[list[Token]]:
    """The rows, each joined by those that only carry on its last side."""
    joined: list[list[Token]] = []
    found = rows(tokens)
    related = has_arrow = False
    unclosed = 0
    for place, row in enumerate(found):
        following = content(found[place + 1])[0] if place + 1 < len(found) else ""
        link = _link(found[place - 1], row, following, related, has_arrow) if joined else None
        if unclosed > 0 and not has_any(row, ALL_RELATIONS):
            link = ROW
        if link is None:
            joined.append(list(row))
            related, has_arrow, unclosed = False, False, 0
        else:
            joined[-1] += [Token(link, row[0].at), *row]
        unclosed += sum((token.text in OPENINGS) - (token.text in CLOSINGS) for token in row)
        related |= has_any(row, ALL_RELATIONS)
        has_arrow |= has_any(row, ARROWS)
    return joined


def _link(before: Tokens, row: Tokens, following: str, related: bool, has_arrow: bool) -> str | None:
    """The token that joins `row` to the equation before it, or None if it starts its own."""
    first, last = content(row)[0], content(before)[-1]
    texts = [token.text for token in solid(row) if not is_label_command(token)]
    lead = texts[: texts.index(first)]
    if last in (*OPERATORS, *ALL_RELATIONS, *LOGIC, *OPENINGS) or first in LOGIC:
        return ROW
    if first in ALL_RELATIONS:
        return ROW if has_arrow or not related else None
    if first in ("+", r"\cdot", "/", *CLOSINGS):
        return ROW
    if last in PUNCTUATION:
        return None if has_any(row, ALL_RELATIONS) or first not in TEXT_FONTS else ROW
    if has_any(row, ALL_RELATIONS):
        if first != "-" or (related and not lead):
            return None
        return ROW if GAP in lead or not related else UNCLEAR_BREAK
    starts_left_side = not lead and following in ALL_RELATIONS
    if first == "-":
        return UNCLEAR_BREAK if starts_left_side and related else ROW
    if lead:
        return ROW
    return None if following in (*ALL_RELATIONS, "+", "-") or not related else UNCLEAR_BREAK
