"""Estimating the width of LaTeX, and breaking a formula into lines. Widths are in em."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

COLUMN = 31.0  # the text of a plain article, less an equation number
OPERATOR = 1.25
INDENT = 1.0
ROW = " \\\\\n"
_SCRIPT = 0.8
_NO_INK = re.compile(r"\\(?:math[a-z]+|text[a-z]{0,2}|operatorname|hat|bar|tilde|vec|dot|boldsymbol)\b|[{} ]")
_SCRIPTS = re.compile(r"[_^](\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|.)")


class Piece(NamedTuple):
    """LaTeX that stays on one line. A formula is a list of these; a line may break before any but the first."""

    text: str
    width: float
    tall: bool = False
    is_factor: bool = False  # multiplies what precedes it, so a break before it needs a times sign
    opens: bool = False  # opens a bracket that spans lines, and so is better at the start of one


@lru_cache(maxsize=1 << 14)
def ink(text: str) -> Piece:
    """A piece for a symbol or number, with a width that errs on the wide side."""
    scripts = [_letters(script) * _SCRIPT for script in _SCRIPTS.findall(text)]
    return Piece(text, _letters(_SCRIPTS.sub("", text)) + max(scripts, default=0.0))


def _letters(text: str) -> float:
    glyphs = re.sub(r"\\[a-zA-Z]+", "x", _NO_INK.sub("", text))
    return sum(
        1.05 if g in "WMm" else 0.8 if g.isupper() or g in "+-=" else 0.35 if g == "," else 0.54
        for g in glyphs
    )


def width_of(pieces: Iterable[Piece]) -> float:
    return sum(piece.width for piece in pieces)


def fused(pieces: Sequence[Piece]) -> Piece:
    text = " ".join(piece.text for piece in pieces)
    return Piece(
        text, width_of(pieces), any(piece.tall for piece in pieces), pieces[0].is_factor, pieces[-1].opens
    )


def prefixed(text: str, width: float, pieces: Sequence[Piece]) -> list[Piece]:
    first = pieces[0]
    return [Piece(text + first.text, width + first.width, first.tall, opens=first.opens), *pieces[1:]]


def suffixed(pieces: Sequence[Piece], text: str, width: float) -> list[Piece]:
    last = pieces[-1]
    return [*pieces[:-1], last._replace(text=last.text + text, width=last.width + width)]


def bracketed(pieces: Sequence[Piece], opening: str = "(", closing: str = ")") -> list[Piece]:
    tall = any(piece.tall for piece in pieces)
    if len(pieces) > 1:  # \left and \right cannot span lines
        pieces = [pieces[0]._replace(opens=True), *pieces[1:]]
        size = r"\Bigg" if tall else r"\big"
        before, after = f"{size}l{opening} ", f" {size}r{closing}"
    elif tall:
        before, after = rf"\left{opening} ", rf" \right{closing}"
    else:
        before, after = (f"{opening} ", f" {closing}") if len(opening) > 1 else (opening, closing)
    width = 1.05 if tall else 0.46
    return suffixed(prefixed(before, width, pieces), after, width)


def filled(pieces: Sequence[Piece], width: float) -> list[str]:
    """The pieces in as few lines as hold them."""
    lines, used = [pieces[0].text], pieces[0].width
    for piece in pieces[1:]:
        if used + piece.width <= (width / 2 if piece.opens else width):
            lines[-1] += f" {piece.text}"
            used += piece.width
        else:
            times = piece.is_factor and not piece.text.startswith(r"\cdot")
            lines.append(r"\times " * times + piece.text)
            used = INDENT + OPERATOR * times + piece.width
    return lines


def rows(lines: Sequence[str], left: str = "") -> str:
    """The body of an align or aligned environment."""
    return rf"{ROW}&\quad ".join([f"{left} &{lines[0]}".lstrip(), *lines[1:]])


def lines_of(body: str) -> list[str]:
    """The lines of what `rows` gives. A single one has no point of alignment."""
    return body.split(ROW) if ROW in body else [re.sub(r"(?<!\\)&", "", body, count=1)]


def environment(name: str, lines: Iterable[str]) -> str:
    return f"\\begin{{{name}}}\n{ROW.join(lines)}\n\\end{{{name}}}"


def as_block(body: str) -> str:
    """What `rows` gives, for math mode."""
    lines = lines_of(body)
    return environment("aligned", lines) if len(lines) > 1 else lines[0]
