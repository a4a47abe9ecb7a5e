"""Dropping what only affects the look of a formula, and giving each operator one spelling."""

import re
from itertools import pairwise

from nbsym.notation.escaping import GREEK
from nbsym.notation.limits import MAX_NESTING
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
)
from nbsym.notation.tex.words import LOGICAL

GAP = r"\quad"
ROW = "\\\\"
UNCLEAR_BREAK = r"\;"  # put where it is unclear whether an equation goes on; tidying leaves no other
LAYOUT_EDGES = {
    rf"\{edge}{{{name}}}"
    for edge in ("begin", "end")
    for name in ("aligned", "alignedat", "split", "gathered", "multlined")
}
DEFINES, DEFINED_BY = ":=", "=:"
RELATIONS = {"=": "==", r"\ne": "!=", "<": "<", r"\le": "<=", ">": ">", r"\ge": ">="}
INEXACT = commands(r"\approx \propto \sim \simeq \cong \to \in \subset \ll \gg \lesssim \gtrsim")
ONLY_EXACT = r"Only =, <, >, \le, \ge and \ne can be checked."
ALL_RELATIONS = (*RELATIONS, DEFINES, DEFINED_BY, *INEXACT)
ARROWS = (r"\iff", r"\implies", r"\impliedby")
OPERATORS = ("+", "-", r"\cdot", "/")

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
    r"\shortintertext"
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
        if token.text in (" ", "&", GAP, ROW) or token.text.startswith(r"\label{"):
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

    def emit(*parts: str | Tokens) -> None:
        for part in parts:
            result.extend([Token(part, token.at)] if isinstance(part, str) else _tidied(part, keep_labels))

    for token in cursor:
        text = _ONE_SPELLING.get(token.text, token.text)
        if (text, cursor.peek(spaces=True)) in _PAIRS:
            emit(_PAIRS[text, cursor.take().text])
        elif text == "." == cursor.peek(spaces=True):
            while cursor.skip("."):
                pass
            emit(r"\dots")
        elif text == "{" and _spaces_an_operator(result, cursor):
            cursor.take()
            emit(*"{}" * (cursor.peek() in ("_", "^")))
        elif text[:1] != "\\":
            emit(*filter(None, [text]))
        elif text in _SIZES:
            side = "l" if text.endswith(("l", "left")) else "r" if text.endswith(("r", "right")) else ""
            if not cursor.skip(".") and side and (cursor.skip("|") or cursor.skip(r"\vert")):
                emit(rf"\{side}vert")
        elif text == r"\label" and keep_labels:
            emit(rf"\label{{{spelt(cursor.argument())}}}")
        elif text in _UNSEEN or text == r"\hspace":
            cursor.skip("*")
            hidden = [part for part in cursor.argument() if part.text != "$"]
            if text == r"\tag" and re.fullmatch(r"k ?= ?[0-9]+", spelt(hidden)):
                emit(GAP, "(", hidden, ")", GAP)
            emit(GAP if text == r"\hspace" else " ")
        elif text in _WRAPPERS:
            emit(cursor.argument())
        elif text in (r"\textcolor", r"\underbrace", r"\overbrace", r"\cancel"):
            if text == r"\textcolor":
                cursor.argument()
            emit("{", cursor.argument(), "}")
            if text.endswith("brace") and cursor.skip("_" if text == r"\underbrace" else "^"):
                cursor.script()
        elif text in (r"\stackrel", r"\overset", r"\underset"):
            stacked, marked = cursor.argument(), cursor.argument()
            remark = spelt(stacked)
            if text == r"\underset" and spelt(marked) in (r"\max", r"\min", r"\sum", r"\prod"):
                emit(marked, "_", "{", stacked, "}")
            elif spelt(marked) == "=" and any(word in remark for word in ("def", "Delta", "triangle")):
                emit(DEFINES)
            elif spelt(_tidied(marked, False)) in (r"\to", r"\sim"):
                emit(marked)
            elif (
                text == r"\underset"
                or spelt(_tidied(marked, False)) not in (*RELATIONS, *ARROWS)
                or "=" in remark
            ):
                emit(r"\overset")  # what is stacked may change the meaning, so the lexer refuses it
            else:
                emit(marked)
        elif text in _OLD_FONTS:
            emit(_OLD_FONTS[text], "{", _rest_of_group(cursor), "}")
        elif text.startswith(r"\begin{"):
            emit(text)
            _skip_settings(text, cursor)
        elif text == ROW:
            if cursor.peek(spaces=True) == "*":
                cursor.take()
            if cursor.peek(spaces=True) == "[":
                cursor.option()
            emit(ROW)
        elif text in FONTS:
            cursor.skip("*")
            content = cursor.argument()
            words = spelt(_tidied(content, False))
            dollars = [place for place, each in enumerate(content) if each.text == "$"]
            parts = [content[start + 1 : stop] for start, stop in pairwise([-1, *dollars, len(content)])]
            if text in TEXT_FONTS and dollars:  # as in \text{for $k = 3$}
                for place, part in enumerate(parts):
                    said = [each for each in part if each.text not in "()"]
                    emit(part if place % 2 else [token, Token("{", token.at), *said, Token("}", token.at)])
            elif meant := [mark for mark, pattern in LOGICAL.items() if pattern.fullmatch(words)]:
                emit(meant[0])
            elif text in TEXT_FONTS and words in ("", ",", ".", ";"):
                emit(words or " ")
            else:
                emit(text, "{", content, "}")
        else:
            emit(text)
    return result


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
