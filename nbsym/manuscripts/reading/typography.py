"""Giving one spelling to what authors type in many ways: numbers, LR+ and a brace before an array."""

import re
from collections.abc import Iterable

from nbsym.notation.tex import words
from nbsym.notation.tex.marks import ALL_RELATIONS, GAP, ROW
from nbsym.notation.tex.tidying import tidied
from nbsym.notation.tex.tokens import CLOSINGS, TEXT_FONTS, Token, Tokens, spelt

# Matched on one character for each token: see `_sketch`.
_DECIMAL_COMMA = re.compile(
    r"(?<![\d,.(\[{_^])(?<!, )0(\{,\}|,)\d(?!\d*[,)\]])|\d\{,\}(\d{1,2}|\d{4,})(?!\d)"
)
_COMMA_IN_NUMBER = re.compile(r"(?<![\d,.])(?<![_^]\{)(?<![A-Za-z]\()\d+(\{,\}|,)\d+(?![\d]|,\d)")
_THOUSANDS = re.compile(r"(?<![\d.,_^])(?<![_^]\{)[1-9]\d{0,2}(?:(?:\{,\}|,|~ ?| )\d{3})+(?!\d)")
_SIGNED_RATIO = re.compile(r"LR\}?(?:([+-])(?= *(?:$|[=)\]}&*/,.+-]))|\(([+-])\))")
_RATIO = re.compile(
    r"(?:^|(?<=[=*&])|(?<=(?<![A-Za-z}])\())[ ~]*([\d.]*\d)[ ~]*(:)[ ~]*([\d.]*\d)(?=[ ~.,]*(?:$|[=*)]))"
)
_SKETCHED = {
    **dict.fromkeys((r"\,", r"\;", r"\:", "\\ ", r"\thinspace", r"\!"), "~"),
    **dict.fromkeys((*ALL_RELATIONS, ROW, GAP), "="),
    **dict.fromkeys((r"\cdot", r"\times"), "*"),
    r"\{": "[",
    r"\}": "]",
    r"\right": ")",
}
_UNIT = re.compile(r"(?<=[\d%])[ ~]*T\{[A-Za-z ~]{2,}\}(?=[ ~.,]*(?:$|=))")


def _sketch(tokens: Tokens) -> str:
    return "".join(text if len(text := token.text) == 1 else _SKETCHED.get(text, "?") for token in tokens)


def uses_decimal_commas(formulas: Iterable[Tokens]) -> bool:
    return any(_DECIMAL_COMMA.search(_sketch(tokens)) for tokens in formulas)


def normalised(tokens: Tokens, decimal_commas: bool) -> list[Token]:
    """The tokens tidied, with each number in plain digits and a point."""
    texts, sketch = [token.text for token in tokens], _sketch(tokens)
    decimals = list(_COMMA_IN_NUMBER.finditer(sketch)) if decimal_commas else []
    for number in decimals:
        texts[slice(*number.span(1))] = [".", "", ""][: len(number[1])]
    for number in _THOUSANDS.finditer(sketch):
        if not (decimal_commas and "," in number[0]):
            texts[slice(*number.span())] = [mark if mark.isdigit() else "" for mark in number[0]]
    for ratio in _SIGNED_RATIO.finditer(sketch):
        if ratio[1]:
            texts[ratio.start(1)] = f"^\0{ratio[1]}"
        else:
            texts[ratio.start(2) - 1 : ratio.end(2) + 1] = ["^", ratio[2], ""]
    for odds in _RATIO.finditer(sketch):
        texts[odds.start(1)], texts[odds.start(2)] = f"(\0{odds[1][0]}", "/"
        texts[odds.end(3) - 1] += "\0)"
    plain = [
        Token(part, token.at)
        for text, token in zip(texts, tokens, strict=True)
        for part in text.split("\0")
        if part not in ("", r"\$", "£", "€", r"\pounds")
    ]
    return _without_units(_with_cases(tidied(plain, keep_labels=True)))


def _with_cases(tokens: list[Token]) -> list[Token]:
    r"""An array between \left\{ and \right. is the environment cases."""
    shown = [place for place, token in enumerate(tokens) if token.text != " "]
    texts = [tokens[place].text for place in shown] + [""]
    for at, text in enumerate(texts[:-2]):
        if text == r"\{" and texts[at + 1] == r"\begin{array}" and r"\end{array}" in texts[at:]:
            end = texts.index(r"\end{array}", at)
            if texts[end + 1] not in CLOSINGS:
                for where, new in ((at, " "), (at + 1, r"\begin{cases}"), (end, r"\end{cases}")):
                    tokens[shown[where]] = tokens[shown[where]]._replace(text=new)
    return tokens


def _without_units(tokens: list[Token]) -> list[Token]:
    """Without the words after a number that is a whole side, as in = 20 patients."""
    for start, token in enumerate(tokens):
        if token.text not in TEXT_FONTS or not start:
            continue
        before = spelt(tokens[max(start - 12, 0) : start])
        unit = _UNIT.match("0T" + _sketch(tokens[start + 1 : start + 40]), 1)
        if unit and re.search(r"(=|\\approx) ?&? ?-?[\d.]+ ?(\\%)?$", before):
            stop = start + unit.end() - 1
            if not words.NOT_A_UNIT.search(spelt(tokens[start:stop]).lower()):
                tokens[start:stop] = [Token(" ", token.at)] * (stop - start)
    return tokens
