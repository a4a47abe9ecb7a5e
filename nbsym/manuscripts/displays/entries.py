"""Splitting a display into entries, and an entry into its lines."""

import re
from collections.abc import Iterator

from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import clauses
from nbsym.notation.tex.marks import (
    ALL_RELATIONS,
    GAP,
    LAYOUT_EDGES,
    PUNCTUATION,
    ROW,
    content,
    is_label_command,
)
from nbsym.notation.tex.rows import equations
from nbsym.notation.tex.tokens import Token, Tokens, Unreadable, solid, spelt, split, without

_BY_ROW = ("align", "flalign", "alignat", "xalignat", "xxalignat", "gather", "eqnarray", "IEEEeqnarray")
_CASES = ("cases", "dcases", "rcases")
_STACKS = ("array", "aligned", "gathered", "alignedat", "split")


def entries(tokens: Tokens, environment: str, line: int) -> Iterator[tuple[int, str | None, list[Token]]]:
    """Each entry's line, label and tokens. A row of an align is one, with the rows that carry on its last side."""
    if environment == "multline":
        tokens = [token._replace(text=" ") if token.text == ROW else token for token in tokens]
    by_row = environment in _BY_ROW
    parts = [part for part in (equations(tokens) if by_row else [tokens]) if content(part)]
    for part in parts or [[]]:
        shown = next((token.at for token in part if content([token])), line)
        label = next((token.text[len(r"\label{") : -1] for token in part if is_label_command(token)), None)
        yield shown if by_row else line, label, [token for token in part if not is_label_command(token)]


def carries_on(tokens: Tokens) -> bool:
    """Whether the tokens start with a relation, whose left side is then the last side before them."""
    return any(first in ALL_RELATIONS for first in content(tokens)[:1])


def entry_lines(entry: Tokens) -> Iterator[tuple[Tokens, bool]]:
    """Each line, and whether it is one of several gathered by a brace."""
    if is_table(entry):
        return
    system = _system(entry)
    for row in equations(without(entry, *LAYOUT_EDGES)) if system is None else system:
        yield row, system is not None


def check_columns(line: Tokens) -> None:
    texts = [token.text for token in solid(line) if token.text != GAP]
    start = texts.index(content(line)[0])
    has_second = any(
        texts[at - 2 : at] == ["&", "&"] and texts[at] in ALL_RELATIONS for at in range(start + 2, len(texts))
    )
    if carries_on(line) and has_second:
        raise Unreadable("Two columns are carried on side by side. Repeat their left sides.", line)


def is_table(line: Tokens) -> bool:
    """A ruled array, or the headings D = 0 D = 1 above one."""
    texts = content(line)
    is_ruled = texts[:1] == [r"\begin{array}"] and r"\hline" in texts
    return is_ruled or bool(re.fullmatch(r"([A-Z])=\d(?:\1=\d)+", "".join(texts)))


def _system(tokens: Tokens) -> list[list[Token]] | None:
    """The equations gathered by one brace, as in E = {E^RI = ..., E^RO = ...}; None if that is not the form."""
    texts = [token.text for token in tokens]
    for name in (*_CASES, *_STACKS):
        if rf"\begin{{{name}}}" not in texts or rf"\end{{{name}}}" not in texts:
            continue
        start, stop = texts.index(rf"\begin{{{name}}}"), texts.index(rf"\end{{{name}}}")
        before = without(tokens[:start], " ", "&", GAP, *LAYOUT_EDGES)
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
    said = re.findall(r"\\(?:text\w*|mbox)\{ ?(\w+) ?\}", spelt(sides[0]))
    is_parted = {"&", ",", GAP} & set(left) or any(map(words.CASE_OPENER.fullmatch, said))
    return bool(relations) and not is_parted and len(clauses(sides[0])) <= 1
