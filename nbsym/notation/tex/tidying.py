"""Dropping what only affects the look of a formula, and giving each operator one spelling."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from nbsym.notation.escaping import GREEK
from nbsym.notation.limits import MAX_NESTING
from nbsym.notation.tex.marks import (
    ALL_RELATIONS,
    ARROWS,
    BLANKS,
    DEFINED_BY,
    DEFINES,
    GAP,
    OPERATORS,
    PUNCTUATION,
    RELATIONS,
    ROW,
    is_label_command,
)
from nbsym.notation.tex.tokens import (
    FONTS,
    TEXT_FONTS,
    Cursor,
    Token,
    Tokens,
    Unreadable,
    commands,
    spelt,
    with_depth,
    without,
)
from nbsym.notation.tex.words import LOGICAL

_Parts = Sequence[str | Tokens]  # a string is one tidy token; tokens are yet to be tidied

_SPELLINGS = {
    " ": r"\, \; \: \! \> ~ \thinspace \medspace \thickspace \negthinspace \enspace \space \xspace \allowbreak "
    r"\displaystyle \textstyle \scriptstyle \strut \mathstrut \nonumber \notag \qedhere \relax \protect \/ \- "
    r"\small \footnotesize \scriptsize \normalsize \nobreak \displaybreak \par",
    "": r"\limits \nolimits",
    GAP: r"\qquad \hfill",
    ROW: r"\cr \newline",
    "=": r"\equiv ≡",
    DEFINES: r"\coloneqq \coloneq \triangleq ≔",
    DEFINED_BY: r"\eqqcolon",
    r"\ne": r"\neq ≠",
    r"\le": r"\leq \leqslant \leqq ≤",
    r"\ge": r"\geq \geqslant \geqq ≥",
    "<": r"\lt",
    ">": r"\gt",
    r"\approx": r"\doteq ≈",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow ⇔ ⟺",
    r"\implies": r"\Rightarrow \Longrightarrow ⇒ ⟹",
    r"\impliedby": r"\Leftarrow \Longleftarrow",
    r"\land": r"\wedge",
    r"\lor": r"\vee",
    r"\neg": r"\lnot",
    "-": "− –",
    r"\cdot": r"\times × · ⋅",
    "*": r"\ast \star",
    "/": r"\div \slash",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\sum": "∑",
    r"\log": r"\ln",
    r"\rho": r"\varrho",
    r"\dots": r"\ldots \cdots \dotsc \dotsb …",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "|": r"\vert",
    r"\hat": r"\widehat",
    r"\bar": r"\overline",
    r"\tilde": r"\widetilde",
    r"\boldsymbol": r"\mathbf \bm",
    r"\mathcal": r"\mathbb \mathscr \mathds \mathbbm",
    r"\to": r"\rightarrow \longrightarrow \mapsto \leftarrow \gets →",
    r"\subset": r"\subseteq",
    r"\cap": "∩",
    r"\cup": "∪",
}
_ONE_SPELLING = {other: usual for usual, others in _SPELLINGS.items() for other in others.split()}
_ONE_SPELLING |= {"\\ ": " ", "\\\n": " ", **{letter: f"\\{name}" for letter, name in GREEK.items()}}
_PAIRS = {
    (":", "="): DEFINES,
    ("=", ":"): DEFINED_BY,
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    ("=", "="): "=",
    ("!", "="): r"\ne",
    (r"\not", "="): r"\ne",
}
_SIZES = {rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}
_SIZES |= {r"\left", r"\right", r"\middle", r"\mleft", r"\mright"}
_UNSEEN = commands(
    r"\label \tag \phantom \hphantom \vphantom \color \vspace \mspace \footnote \intertext "
    r"\shortintertext \hspace"
)
_WRAPPERS = commands(
    r"\ensuremath \boxed \smash \mathop \mathclap \mathrlap \mathllap \lefteqn \shoveleft \shoveright "
    r"\mathrel \mathbin \substack"
)
_OLD_FONTS = {
    r"\rm": r"\mathrm",
    r"\it": r"\mathit",
    r"\sf": r"\mathsf",
    r"\bf": r"\boldsymbol",
    r"\cal": r"\mathcal",
}
_WITH_COLUMNS = {rf"\begin{{{name}}}" for name in ("array", "alignat", "alignedat", "IEEEeqnarray", "empheq")}


def tidied(tokens: Tokens, *, keep_labels: bool = False) -> list[Token]:
    r"""The tokens that bear on the meaning. A kept \label{name} becomes one token."""
    braces = [token for token in tokens if token.text in ("{", "}")]
    for place, _, depth in with_depth(braces):
        if depth > MAX_NESTING:
            raise Unreadable(f"The formula is nested more than {MAX_NESTING} levels deep.", braces[place:])
    return _without_repeats(_tidied(tokens, keep_labels))


def _without_repeats(tokens: list[Token]) -> list[Token]:
    """An operator that ends one row and starts the next is meant once."""
    kept, last, broken = [], "", False
    for token in tokens:
        if token.text in BLANKS or is_label_command(token):
            broken |= token.text == ROW
        elif broken and token.text == last and last in (*OPERATORS, *RELATIONS):
            broken = False
            continue
        else:
            last, broken = token.text, False
        kept.append(token)
    return kept


def _tidied(tokens: Tokens, keep_labels: bool) -> list[Token]:
    result: list[Token] = []
    cursor = Cursor(tokens)
    for token in cursor:
        text = _ONE_SPELLING.get(token.text, token.text)
        parts: _Parts = [text]
        if (text, cursor.peek(spaces=True)) in _PAIRS:
            parts = [_PAIRS[text, cursor.take().text]]
        elif text == "{" and _spaces_an_operator(result, cursor):
            cursor.take()
            parts = ["{", "}"] if cursor.peek() in ("_", "^") else []
        elif text == r"\label" and keep_labels:
            parts = [rf"\label{{{spelt(cursor.argument())}}}"]
        elif text in _RULES:
            parts = _RULES[text](Token(text, token.at), cursor)
        elif text.startswith(r"\begin{"):
            _skip_settings(text, cursor)
        for part in filter(None, parts):
            result += [Token(part, token.at)] if isinstance(part, str) else _tidied(part, keep_labels)
    return result


def _stops(stop: Token, cursor: Cursor) -> _Parts:
    if cursor.peek(spaces=True) != ".":
        return ["."]
    while cursor.skip("."):
        pass
    return [r"\dots"]


def _sized(size: Token, cursor: Cursor) -> _Parts:
    """Only a bar needs the side that its size gives."""
    side = "l" if size.text.endswith(("l", "left")) else "r" if size.text.endswith(("r", "right")) else ""
    is_bar = not cursor.skip(".") and side and (cursor.skip("|") or cursor.skip(r"\vert"))
    return [rf"\{side}vert"] if is_bar else []


def _unseen(command: Token, cursor: Cursor) -> _Parts:
    cursor.skip("*")
    hidden = without(cursor.argument(), "$")
    if command.text == r"\tag" and re.fullmatch(r"k ?= ?[0-9]+", spelt(hidden)):
        return [GAP, "(", hidden, ")", GAP, " "]
    return [GAP if command.text == r"\hspace" else " "]


def _decorated(command: Token, cursor: Cursor) -> _Parts:
    if command.text == r"\textcolor":
        cursor.argument()
    inside = cursor.argument()
    if command.text.endswith("brace") and cursor.skip("_" if command.text == r"\underbrace" else "^"):
        cursor.script()
    return ["{", inside, "}"]


def _stacked(command: Token, cursor: Cursor) -> _Parts:
    stacked, marked, is_below = cursor.argument(), cursor.argument(), command.text == r"\underset"
    remark = spelt(stacked)
    if is_below and spelt(marked) in (r"\max", r"\min", r"\sum", r"\prod"):
        return [marked, "_", "{", stacked, "}"]
    if spelt(marked) == "=" and any(word in remark for word in ("def", "Delta", "triangle")):
        return [DEFINES]
    mark = spelt(_tidied(marked, False))
    if mark in (r"\to", r"\sim") or (mark in (*RELATIONS, *ARROWS) and not is_below and "=" not in remark):
        return [marked]
    return [r"\overset"]  # what is stacked may change the meaning, so the lexer refuses it


def _row_end(row: Token, cursor: Cursor) -> _Parts:
    if cursor.peek(spaces=True) == "*":
        cursor.take()
    if cursor.peek(spaces=True) == "[":
        cursor.option()
    return [ROW]


def _in_font(font: Token, cursor: Cursor) -> _Parts:
    cursor.skip("*")
    inside = cursor.argument()
    said = spelt(_tidied(inside, False))
    dollars = [place for place, each in enumerate(inside) if each.text == "$"]
    if font.text in TEXT_FONTS and dollars:  # as in \text{for $k = 3$}
        parts = [inside[start + 1 : stop] for start, stop in pairwise([-1, *dollars, len(inside)])]
        for place in range(0, len(parts), 2):
            parts[place] = [font, Token("{", font.at), *without(parts[place], "(", ")"), Token("}", font.at)]
        return parts
    if meant := [mark for mark, pattern in LOGICAL.items() if pattern.fullmatch(said)]:
        return meant[:1]
    if font.text in TEXT_FONTS and said in ("", *PUNCTUATION):
        return [said or " "]
    return [font.text, "{", inside, "}"]


# Each takes a command's arguments from the cursor, and gives what stands for the whole.
_RULES: dict[str, Callable[[Token, Cursor], _Parts]] = {
    ".": _stops,
    ROW: _row_end,
    **dict.fromkeys(_SIZES, _sized),
    **dict.fromkeys(_UNSEEN, _unseen),
    **dict.fromkeys(_WRAPPERS, lambda _, cursor: [cursor.argument()]),
    **dict.fromkeys(commands(r"\textcolor \underbrace \overbrace \cancel"), _decorated),
    **dict.fromkeys(commands(r"\stackrel \overset \underset"), _stacked),
    **dict.fromkeys(
        _OLD_FONTS, lambda font, cursor: [_OLD_FONTS[font.text], "{", _rest_of_group(cursor), "}"]
    ),
    **dict.fromkeys(FONTS, _in_font),
}


def _spaces_an_operator(before: Tokens, cursor: Cursor) -> bool:
    """Whether the brace just taken opens the {} of ={} or {}+."""
    last = next((token.text for token in reversed(before) if token.text != " "), ROW)
    return cursor.peek(spaces=True) == "}" and last in (*ALL_RELATIONS, *ARROWS, *OPERATORS, "&", ROW, GAP)


def _rest_of_group(cursor: Cursor) -> Tokens:
    rest = cursor.tokens[cursor.place :]
    depth, taken = 0, len(rest)
    for place, token in enumerate(rest):
        depth += (token.text == "{") - (token.text == "}")
        if depth < 0 or (depth == 0 and token.text in _OLD_FONTS):
            taken = place
            break
    cursor.place += taken
    return rest[:taken]


def _skip_settings(environment: str, cursor: Cursor) -> None:
    ahead = spelt(cursor.tokens[cursor.place : cursor.place + 3])
    if ahead in ("[t]", "[b]", "[c]") or environment == r"\begin{empheq}":
        cursor.option()
    if environment in _WITH_COLUMNS:
        cursor.argument()
