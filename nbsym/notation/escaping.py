"""Users' text made safe for pdflatex, with no package beyond amsmath."""

import re
import unicodedata

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau"
)
_UPPER = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
_GREEK_NAMES = {
    **{chr(ord("α") + at): name for at, name in enumerate(f"{_LOWER} upsilon phi chi psi omega".split())},
    **{chr(ord("Α") + at): name for at, name in enumerate(_UPPER.split()) if name != "-"},
}
GREEK = {letter: name for letter, name in _GREEK_NAMES.items() if len(name) > 1}

_SIGNS = "le ge ne pm times cdot infty approx to leftarrow leftrightarrow Sigma surd"
_LETTERS = "ss ae AE oe OE o O l L i"
_MATH = {
    **{letter: f"\\{name}" for letter, name in GREEK.items()},
    **{sign: sign for sign in "<>|"},
    **{sign: f"\\{name}" for sign, name in zip("≤≥≠±×·∞≈→←↔∑√", _SIGNS.split(), strict=True)},
    **{raised: f"{{}}^{digit}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{lowered: f"{{}}_{digit}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "−": "-",
    "′": "{}'",
    "⁺": "{}^+",
    "⁻": "{}^-",
    "°": r"{}^\circ",
}
_TEXT = {
    **{letter: name for letter, name in _GREEK_NAMES.items() if len(name) == 1},
    **{character: rf"\ensuremath{{{command}}}" for character, command in _MATH.items()},
    **{special: f"\\{special}" for special in "&%$#_{}"},
    **{letter: rf"\{name}{{}}" for letter, name in zip("ßæÆœŒøØłŁı", _LETTERS.split(), strict=True)},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "[": "{[}",  # after \\ or \item, a bare [ or * would be taken as an option
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "⁄": "/",
    "£": r"\pounds{}",
    "§": r"\S{}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(text: str) -> str:
    r"""`text` as LaTeX that prints it. A character that pdflatex has no glyph for prints as its code point.

    >>> print(escape("Aβ_42 & 50%"))
    A\ensuremath{\beta}\_42 \& 50\%
    """
    # Hyphens side by side would make a dash.
    runs = re.split("(?<=-)(?=-)", unicodedata.normalize("NFC", text))
    return "{}".join("".join(map(_escaped, run)) for run in runs)


def _escaped(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character.isspace() or not character.isprintable():
        return " "
    if character.isascii():
        return character
    base, *rest = list(unicodedata.normalize("NFKD", character))
    if rest and base.isascii() and base.isalpha() and all(mark in _ACCENTS for mark in rest):
        for mark in rest:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    if base != character:
        return "".join(_escaped(part) for part in (base, *rest) if not unicodedata.combining(part))
    return f"{{[}}U+{ord(character):04X}{{]}}"
