"""From a letter or word with its scripts to a symbol or an entry of an array."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from sympy import Basic, Expr, Symbol

from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.spelling import ABBREVIATIONS, GREEK_NAMES, INDEX_LETTERS, MARKS, QUANTITIES, compound
from nbsym.notation.tex.marks import BARS
from nbsym.notation.tex.tokens import (
    FONT_MARKUP,
    FONTS,
    Cursor,
    Tokens,
    Unreadable,
    solid,
    spelt,
    split,
    without,
)

WORDS = {name.partition("_")[0] for name in (*QUANTITIES, *nodes.SCALARS)}
_MARKS = {latex: name for name, latex in MARKS.items()} | {r"\dagger": "dagger", r"\circ": "circ"}


@dataclass
class KnownLetters:
    """What the reader knows of an author's symbols."""

    verbatim: set[str] = field(default_factory=set)  # names in \texttt, which abbreviate nothing
    vectors: set[str] = field(default_factory=set)  # arrays seen with one index, for which 10 is ten
    bound: set[str] = field(default_factory=set)  # letters seen under a sum or maximum

    def words_in(self, letters: str) -> list[str]:
        """A run of italic letters as the symbols that it multiplies: rO is two, and RNB is one."""
        if letters in WORDS:
            return [letters]
        words: list[str] = []
        for run in re.findall(r"[A-Z]{2,}|[A-Z][a-z]*|[a-z]", letters):
            is_product = all(letter in "WOJ" or letter in WORDS for letter in run)
            is_name = run.isupper() and not is_product and len(run) > 2
            words += [run] if is_name or run in WORDS else run
        return words

    def label_above(self, word: str, script: Tokens) -> str | None:
        """The label in a superscript such as ^{RI}, ^* or ^{(1)}; None if it is an exponent."""
        text, parts = bare(script), solid(script)
        is_mark = all(token.text in _MARKS for token in parts)
        is_capital = (
            len(text) == 1 and text.isupper() and (word in nodes.RANKS or (len(word) > 1 and word in WORDS))
        )
        is_word = bool(parts) and parts[0].text in FONTS and text.isalnum()
        is_letters = len(parts) > 1 and text.isalpha() and not all(map(self.is_index, text))
        return (
            label(script)
            if is_mark or is_capital or is_word or is_letters or re.fullmatch(r"\(\w+\)", text)
            else None
        )

    def is_index(self, letter: str) -> bool:
        return letter in INDEX_LETTERS or letter in self.bound


def bare(script: Tokens) -> str:
    """The characters of a script without fonts and braces, with Greek letters and marks by name."""
    texts = (token.text for token in without(script, " ", *FONT_MARKUP))
    return "".join(text[1:] if text[1:] in (*GREEK_NAMES, "max", "min") else text for text in texts)


def label(script: Tokens) -> str:
    text = bare(script)
    marks = [_MARKS.get(token.text, "") for token in solid(script)]
    if all(marks):
        return "".join(marks)
    for sign, word in (("+", "plus"), ("-", "minus"), ("=", "is"), ("(", "of"), (",", "and")):
        text = text.replace(sign, word)
    return re.sub(r"\W", "", text)


def named(
    word: str, below: Tokens | None, above: str, known: KnownLetters, parse: Callable[[Tokens], Basic]
) -> Expr:
    """What `word` means with the subscript `below` and the label `above`. `parse` reads an index."""
    if below is None:
        return _scalar(compound(word, "", above))
    if not solid(below):
        raise InputError("The subscript is empty.")
    whole = compound(word, label(below), above)
    array = compound(word, "", above)
    if whole in QUANTITIES or whole in ABBREVIATIONS or is_label(below, array, known):
        return _scalar(whole)
    positions = [parse(index) for index in indices(below, array, known)]
    if array == "delta" and len(positions) == 2:
        return nodes.call("KroneckerDelta", positions)
    if len(positions) == 1:
        known.vectors.add(array)
    # The mark keeps an author's r_{10} apart from r.
    return nodes.entry(array + "_" * len(positions) * (array in nodes.SCALARS), *positions)


def _scalar(name: str) -> Expr:
    if name in ABBREVIATIONS:
        return Symbol(name)
    return nodes.symbol(QUANTITIES.get(name, name))


def is_label(below: Tokens, array: str, known: KnownLetters) -> bool:
    parts = solid(below)
    if parts[0].text in FONTS or parts[-1].text in _MARKS or parts[0].text in (r"\max", r"\min"):
        return True
    if parts[0].text == "{" and not any(token.text in FONTS for token in parts):
        return False
    letters = [
        text for token in parts if (text := token.text.lstrip("\\")).isalpha() and text not in ("cdot", "mid")
    ]
    strangers = [letter for letter in letters if not known.is_index(letter)]
    if array in nodes.RANKS and len(letters) <= nodes.RANKS[array]:
        strangers = [letter for letter in strangers if not (len(letter) == 1 and letter.islower())]
    is_arithmetic = any(token.text in "+-" for token in parts)
    return (bool(strangers) and not is_arithmetic) or (
        len(letters) > 2 and len(letters) == len(parts) and not known.bound >= set(letters)
    )


def indices(below: Tokens, array: str, known: KnownLetters) -> list[Tokens]:
    listed, commas = split(below, [",", *BARS])
    if commas:
        return listed
    cursor, units = Cursor(solid(below)), []
    for token in cursor:
        units.append(cursor.until({"{": "}", "(": ")"}[token.text]) if token.text in "{(" else [token])
    texts = [spelt(unit) for unit in units]
    is_arithmetic = any(text in ("+", "-", r"\cdot") for text in texts)
    is_vector = nodes.RANKS.get(array) == 1 or (array not in nodes.RANKS and array in known.vectors)
    if len(units) == 1 or (is_vector and texts[0] != "0" and (is_arithmetic or texts[0].isdigit())):
        return [below]
    if is_arithmetic and nodes.RANKS.get(array) != 2:
        return [below]
    if is_arithmetic or (len(units) > 2 and (array in nodes.RANKS or "".join(texts).isdigit())):
        raise Unreadable(
            r"These indices can be read in two ways. Put a comma between them, as in \tau_{1,11}.", below
        )
    return units
