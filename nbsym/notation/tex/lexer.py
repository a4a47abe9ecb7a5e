"""From tidied tokens to the symbols, numbers and operators of the grammar."""

import re
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol

from sympy import Basic

from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.spelling import ACCENTS, GREEK_NAMES
from nbsym.notation.tex.dots import DOTS
from nbsym.notation.tex.marks import (
    ARROWS,
    BLANKS,
    DEFINED_BY,
    DEFINES,
    INEXACT,
    LAYOUT_EDGES,
    ONLY_EXACT,
    RELATIONS,
    UNCLEAR_BREAK,
)
from nbsym.notation.tex.tokens import (
    CLOSINGS,
    FONT_MARKUP,
    FONTS,
    OPENINGS,
    Cursor,
    Token,
    Tokens,
    Unreadable,
    solid,
    spelt,
    split,
    without,
)

_KINDS = {
    **dict.fromkeys((*RELATIONS, DEFINES, DEFINED_BY), "RELATION"),
    **dict.fromkeys(ARROWS, "ARROW"),
    **dict.fromkeys("+-", "SIGN"),
    **dict.fromkeys((r"\cdot", "*", "/"), "TIMES"),
    **dict.fromkeys(OPENINGS, "OPEN"),
    **dict.fromkeys(CLOSINGS, "CLOSE"),
    r"\land": "_AND",
    r"\lor": "_OR",
    r"\neg": "_NOT",
    ",": "COMMA",
}
_FUNCTIONS = {r"\max": "Max", r"\min": "Min", r"\exp": "exp", r"\log": "log"}
_ACCENTS = {f"\\{command}": name for name, command in ACCENTS.items()}
_DIGITS = set("0123456789")
_LONGEST_WORD = 100
_VALUE_ENDS = ("NAME", "NUMBER", "CLOSE", "_END")
_WORD = re.compile(r"[A-Za-z](?:[A-Za-z0-9]|\\_)*")
_UNSEEN = {*BLANKS, *LAYOUT_EDGES}
_REASONS = {
    **dict.fromkeys(INEXACT, ONLY_EXACT),
    UNCLEAR_BREAK: r"It is unclear whether the equation goes on here. Start with an operator, or end it with a comma.",
    "_": "This subscript belongs to no symbol.",
    "}": "This brace closes nothing.",
}


class Lexeme(NamedTuple):
    kind: str
    value: Any
    source: Tokens  # for messages


class Spelling(Protocol):
    def words_in(self, letters: str) -> list[str]:
        """A run of italic letters as the symbols that it multiplies."""

    def label_above(self, word: str, script: Tokens) -> str | None:
        """The label in a superscript; None if it is an exponent."""


class Lexer(ABC):
    """A subclass says what the names mean."""

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.lexemes: list[Lexeme] = []
        self.open_bars = 0

    def read(self, tokens: Tokens, *, upright: bool = False) -> list[Lexeme]:
        cursor = Cursor(tokens)
        for token in cursor:
            if token.text in _UNSEEN:
                continue
            source = cursor.here()
            try:
                self.take(token.text, cursor, source, upright)
            except Unreadable:
                raise
            except InputError as error:
                raise Unreadable(str(error), source) from None
        return self.lexemes

    def emit(self, kind: str, value: Any, source: Tokens) -> None:
        self.lexemes.append(Lexeme(kind, value, source))

    def _after_value(self) -> bool:
        return bool(self.lexemes) and self.lexemes[-1].kind in _VALUE_ENDS

    def argument(self, tokens: Tokens, source: Tokens) -> None:
        self.emit("_BEGIN", None, source)
        self.read(tokens)
        self.emit("_END", None, tokens[-1:] or source)

    def take(self, text: str, cursor: Cursor, source: Tokens, upright: bool) -> None:
        if text in _KINDS:
            self.emit(_KINDS[text], text, source)
        elif text in _DIGITS or (text == "." and cursor.peek(spaces=True) in _DIGITS):
            digits = text + _run(cursor, r"[0-9]*" if text == "." else r"[0-9]*(\.[0-9]+)?")
            self.emit("NUMBER", nodes.number(digits), source)
        elif text.isascii() and text.isalpha():
            self._letters(text + _run(cursor, "[A-Za-z]*"), cursor, source, upright)
        elif text[1:] in GREEK_NAMES:
            self.name(text[1:], cursor, source)
        elif text in FONTS:
            self.styled(cursor.argument(), cursor, source)
        elif text in _ACCENTS:
            word, marks = _leading_word(cursor.argument(), source)
            self.name(f"{word}_{_ACCENTS[text]}", _prepended(marks, cursor), source)
        elif text in (r"\texttt", r"\mathtt"):
            self.name(spelt(cursor.argument()).replace(r"\_", "_"), cursor, source, verbatim=True)
        elif text == "{":
            self._braced(cursor.until("}"), cursor, source)
        elif text == "^":
            self.emit("_POWER", None, source)
            self.argument(cursor.script(), source)
        elif text == r"\frac":
            self.fraction(cursor.argument(), cursor.argument(), source)
        elif text == r"\sqrt":
            degree = cursor.option()
            self.emit("_ROOT", None, source)
            self.argument([Token("2", source[0].at)] if degree is None else degree, source)
            self.argument(cursor.argument(), source)
        elif text in (r"\sum", r"\prod") or (text in (r"\max", r"\min") and cursor.peek() == "_"):
            limits = _scripts(cursor)
            self.emit("BIG", (text, limits.get("_"), limits.get("^")), source)
        elif text in _FUNCTIONS:
            self.emit("FUNCTION", _FUNCTIONS[text], source)
        elif text == r"\dots":
            self.emit("DOTS", DOTS, source)
        elif text == "|":
            closes = self.open_bars > 0 and self._after_value()
            self.open_bars += -1 if closes else 1
            self.emit(*(("CLOSE", r"\rvert") if closes else ("OPEN", r"\lvert")), source)
        else:
            unknown = "It is not arithmetic, a sum or a maximum, and no macro defines it."
            raise Unreadable(_REASONS.get(text, unknown), source)

    def _letters(self, letters: str, cursor: Cursor, source: Tokens, upright: bool) -> None:
        if len(letters) > _LONGEST_WORD:
            raise Unreadable(f"More than {_LONGEST_WORD} letters stand in a row.", source)
        *leading, last = [letters] if upright else self.spelling.words_in(letters)
        for word in leading:
            self.name(word, Cursor([]), source)
        self.name(last, cursor, source)

    def fraction(self, above: Tokens, below: Tokens, source: Tokens) -> None:
        self.emit("_FRAC", None, source)
        self.argument(above, source)
        self.argument(below, source)

    def styled(self, content: Tokens, cursor: Cursor, source: Tokens) -> None:
        words = spelt(content)
        if _WORD.fullmatch(words):
            self.name(words.replace(r"\_", "_"), cursor, source)
        elif (
            re.search(r"(?<![\\a-zA-Z])[a-zA-Z]{2,}[ ,:-]+[a-z]|[a-zA-Z] [a-zA-Z]{2}|\$", words)
            and "\\" not in words
        ):
            raise Unreadable("Words cannot be checked.", source)
        else:
            self._braced(content, cursor, source, upright=True)

    def _braced(self, content: Tokens, cursor: Cursor, source: Tokens, *, upright: bool = False) -> None:
        """Braces do not show in print, so they group nothing."""
        over, bars = split(content, [r"\over"])
        if len(bars) == 1:
            self.fraction(over[0], over[1], source)
            return
        terms = [term for term in split(solid(content), "+-")[0] if term]
        after_factor = self._after_value() or any(
            last.kind == "TIMES" or last.value == "-" for last in self.lexemes[-1:]
        )
        before_factor = cursor.peek() not in ("", "+", "-", ",", *_UNSEEN) and _KINDS.get(
            cursor.peek()
        ) not in ("RELATION", "ARROW", "CLOSE")
        if len(terms) > 1 and (after_factor or before_factor):
            raise Unreadable("Braces do not show in print. Put these terms in brackets.", source)
        if not solid(content) and cursor.peek() in ("_", "^"):
            raise Unreadable("This script belongs to no symbol.", source)
        self.read([*content, *_script_tokens(cursor)], upright=upright)

    @abstractmethod
    def name(self, word: str, cursor: Cursor, source: Tokens, *, verbatim: bool = False) -> None:
        """Emit a word with the scripts that follow it."""

    def scripts_of(self, word: str, cursor: Cursor) -> tuple[Tokens | None, str, list[Tokens]]:
        """Take a word's subscript, the labels above it and its exponents."""
        below, above, exponents = None, "", []
        while cursor.peek() in ("_", "^", "'"):
            mark = cursor.take().text
            if mark == "'":
                above += "prime"
            elif mark == "_" and below is not None:
                raise InputError("A symbol has one subscript. Join the two with a comma.")
            elif mark == "_":
                below = cursor.script()
            elif (label := self.spelling.label_above(word, script := cursor.script())) is not None:
                above += label
            else:
                exponents.append(script)
        return below, above, exponents

    def raised(self, value: Basic, exponents: list[Tokens], source: Tokens) -> None:
        self.emit("NAME", value, source)
        for exponent in exponents:
            self.emit("_POWER", None, source)
            self.argument(exponent, source)


def _run(cursor: Cursor, pattern: str) -> str:
    """Take the characters that follow at once and match `pattern`."""
    stop = cursor.place
    while stop < len(cursor.tokens) and (
        cursor.tokens[stop].text.isalnum() or cursor.tokens[stop].text == "."
    ):
        stop += 1
        if cursor.tokens[stop - 1].text.isalpha() != ("A" in pattern):
            break
    found = re.match(pattern, "".join(token.text for token in cursor.tokens[cursor.place : stop]))
    assert found is not None
    cursor.place += found.end()
    return found[0]


def _scripts(cursor: Cursor) -> dict[str, Tokens]:
    found: dict[str, Tokens] = {}
    while cursor.peek() in ("_", "^") and cursor.peek() not in found:
        mark = cursor.take().text
        found[mark] = cursor.script()
    return found


def _script_tokens(cursor: Cursor) -> Tokens:
    start = cursor.place
    _scripts(cursor)
    return cursor.tokens[start : cursor.place]


def _prepended(marks: list[Token], cursor: Cursor) -> Cursor:
    return Cursor([*marks, *_script_tokens(cursor)]) if marks else cursor


def _leading_word(content: Tokens, source: Tokens) -> tuple[str, list[Token]]:
    r"""The word under an accent, and the tokens of its scripts, as in \hat{\tau_{00}}."""
    parts = solid(content)
    stop = next((place for place, token in enumerate(parts) if token.text in "_^"), len(parts))
    word = "".join(token.text.lstrip("\\") for token in without(parts[:stop], *FONT_MARKUP, r"\boldsymbol"))
    rest = Cursor(parts[stop:])
    _scripts(rest)
    if not word.isalnum() or rest.peek():
        raise Unreadable("An accent or a bold face belongs on one symbol.", source)
    return word, parts[stop:]
