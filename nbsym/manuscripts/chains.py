"""Taking an entry of a manuscript apart into chains of relations, each with the clauses beside it."""

from nbsym.notation.tex.clauses import Clause, clauses
from nbsym.notation.tex.rows import PUNCTUATION, content, equations, without_layout
from nbsym.notation.tex.tidying import ALL_RELATIONS, GAP, LAYOUT_EDGES
from nbsym.notation.tex.tokens import Token, Tokens, Unreadable, solid, split

_CASES = ("cases", "dcases", "rcases")
_STACKS = ("array", "aligned", "gathered", "alignedat", "split")


def carries_on(tokens: Tokens) -> bool:
    """Whether the tokens start with a relation, whose left side is then the last side before them."""
    return any(first in ALL_RELATIONS for first in content(tokens)[:1])


def chains(tokens: Tokens) -> list[list[Clause]]:
    system = _system(tokens)
    found: list[list[Clause]] = []
    for row in equations(without_layout(tokens)) if system is None else system:
        if carries_on(row) and _has_second_column(row):
            raise Unreadable("Two columns are carried on side by side. Repeat their left sides.", row)
        parts = clauses(row)
        for part in parts[1:] if system else ():
            part.role = "condition" if part.role == "statement" else part.role
        if found and carries_on(row):
            found[-1] += parts
        elif parts:
            found.append(parts)
    return found


def _has_second_column(row: Tokens) -> bool:
    texts = [token.text for token in solid(row) if token.text != GAP]
    start = texts.index(content(row)[0])
    return any(
        texts[at - 2 : at] == ["&", "&"] and texts[at] in ALL_RELATIONS for at in range(start + 2, len(texts))
    )


def _system(tokens: Tokens) -> list[list[Token]] | None:
    """The equations gathered by one brace, as in E = {E^RI = ..., E^RO = ...}; None if that is not the form."""
    texts = [token.text for token in tokens]
    for name in (*_CASES, *_STACKS):
        if rf"\begin{{{name}}}" not in texts or rf"\end{{{name}}}" not in texts:
            continue
        start, stop = texts.index(rf"\begin{{{name}}}"), texts.index(rf"\end{{{name}}}")
        before = [token for token in solid(tokens[:start]) if token.text not in ("&", GAP, *LAYOUT_EDGES)]
        after = [text for text in content(tokens[stop + 1 :]) if text not in (*PUNCTUATION, *LAYOUT_EDGES)]
        braces = 0
        if before and before[-1].text == r"\{":
            before, braces = before[:-1], 1
        if after == [r"\}"]:
            after, braces = [], braces + 1
        title, relations = split(before, ALL_RELATIONS)
        is_titled = len(relations) == 1 and not title[1] and len(split(title[0], "+-")[0]) == 1
        is_gathered = name in _CASES or braces == 1 or (name == "array" and not before and not braces)
        if is_gathered and not after and (not before or is_titled):
            inside = equations(tokens[start + 1 : stop])
            if inside and all(map(_opens_with_an_equation, inside)):
                return inside
    return None


def _opens_with_an_equation(row: Tokens) -> bool:
    """False for a value and its condition, the other use of cases."""
    sides, relations = split(solid(row), ALL_RELATIONS)
    left = " ".join(token.text for token in sides[0]).strip("& ").split()
    return bool(relations) and not {"&", ",", GAP} & set(left) and len(clauses(sides[0])) <= 1
