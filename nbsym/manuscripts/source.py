"""Finding the displayed equations of a manuscript, with the macros and the k that hold at each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from nbsym.algebra.symbols import checked_size
from nbsym.errors import InputError
from nbsym.notation.limits import MAX_LENGTH
from nbsym.notation.tex.macros import DEFINERS, Macros
from nbsym.notation.tex.rows import content, equations, is_label
from nbsym.notation.tex.tidying import ROW, tidied
from nbsym.notation.tex.tokens import PARAGRAPH, Cursor, Token, Tokens, Unreadable, spelt, tokenize

MAX_FILES = 200
_MAX_DEPTH = 8  # of files that include files

_BY_ROW = ("align", "flalign", "alignat", "gather", "eqnarray", "IEEEeqnarray")
_WHOLE = ("equation", "displaymath", "multline", "dmath", "split", "empheq")
_CLOSERS = {r"\[": r"\]", "$$": "$$"} | {
    rf"\begin{{{name}}}": rf"\end{{{name}}}" for name in _BY_ROW + _WHOLE
}
_EDGES = {*_CLOSERS, *_CLOSERS.values()}
_INLINE = {"$": "$", r"\(": r"\)"}
_END = r"\end{document}"
_LONGEST_LEFT_SIDE = 60  # tokens
_INCLUDES = (r"\input", r"\include", r"\subfile")
_NOT_TYPESET = re.compile(
    r"\\begin\s*\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|alltt)\}.*?(?:\\end\s*\{(?P=name)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^a-zA-Z\s*{\[])[^\n]{0,500}?(?P=mark)"
    r"|\\(?:url|href)\{[^{}\n]*\}"
    r"|(?<![a-zA-Z=])\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|(?P<kept>\\[^a-zA-Z]|%[^\n]*)",
    re.DOTALL,
)
_PIN = re.compile(r"%+\s*nbsym\s*:(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def line_of(self, at: int) -> int:
        return bisect_left(self._line_ends, at) + 1

    def place_of(self, at: int) -> str:
        return f"{self.name}, line {self.line_of(at)}"


@dataclass(frozen=True)
class Entry:
    """One equation: a whole display, or one row of an align."""

    file: str
    line: int
    label: str | None
    k: int | None
    tokens: Tokens
    follows: bool = False  # no other mathematics stands between it and the entry before
    fault: str = ""  # why its tokens could not be had
    inline: bool = False  # from the running text, where it is read only for definitions


class Scanner:
    """`include` gives the file that \\input names, or None if there is none."""

    def __init__(self, k: int | None, include: Callable[[str], Source | None]) -> None:
        self.k, self.include = k, include
        self.macros = Macros()
        self.notes: list[str] = []
        self._files = 0
        self._follows = False

    def entries(self, source: Source, depth: int = 0) -> Iterator[Entry]:
        text, pins = _typeset(source)
        places = [at for at, _ in pins]

        def pin_up_to(at: int) -> int | None:
            passed = bisect_right(places, at)
            if passed:
                self.k = pins[passed - 1][1]
                del pins[:passed], places[:passed]
            return self.k

        cursor = Cursor(tokenize(text))
        stream = self._stream(cursor, source)
        token = next(stream, None)
        while token is not None and token.text != _END:
            if token.text == "$" and cursor.peek(spaces=True) == "$":
                token = Token(cursor.take().text * 2, token.at)
            if token.text in _CLOSERS or token.text in _INLINE:
                body, closed, stop = _body(token, stream, cursor)
                if token.text in _INLINE:
                    yield from self._inline(source, token, body, pin_up_to(token.at))
                elif closed:
                    yield from self._display(source, token, body, pin_up_to)
                else:
                    yield _unclosed(source, token, body, pin_up_to(token.at))
                if not closed:
                    token = stop
                    continue
            elif token.text == "=":
                self._follows = False
            elif token.text in _INCLUDES and cursor.skip("{"):
                pin_up_to(token.at)
                yield from self._included(spelt(cursor.until("}")), source.place_of(token.at), depth)
            token = next(stream, None)
        pin_up_to(len(source.text))

    def _inline(self, source: Source, opener: Token, body: Tokens, pinned: int | None) -> Iterator[Entry]:
        self._follows = False
        if any(token.text in ("=", r"\equiv", r"\coloneqq") for token in body[:_LONGEST_LEFT_SIDE]):
            with suppress(Unreadable):
                tokens = tidied(self.macros.expanded(body[:MAX_LENGTH]))
                yield Entry(source.name, source.line_of(opener.at), None, pinned, tokens, inline=True)

    def _stream(self, cursor: Cursor, source: Source, depth: int = 0) -> Iterator[Token]:
        """The tokens, with definitions learnt and with any macro that opens or closes a display expanded."""
        for token in cursor:
            try:
                if token.text in DEFINERS:
                    self.macros.learn(token.text, cursor)
                elif depth < 2 and any(part.text in _EDGES for part in self.macros.body_of(token.text)):
                    yield from self._stream(
                        Cursor(self.macros.applied_once(token, cursor)), source, depth + 1
                    )
                else:
                    yield token
            except Unreadable as error:
                if not depth and not cursor.peek():
                    raise InputError(f"{source.place_of(token.at)}: {error}") from None

    def _included(self, name: str, place: str, depth: int) -> Iterator[Entry]:
        self._files += 1
        if depth >= _MAX_DEPTH or self._files > MAX_FILES:
            raise InputError(
                f"{place}: files may nest {_MAX_DEPTH} deep and number {MAX_FILES}. Does {name} include itself?"
            )
        if source := self.include(name):
            yield from self.entries(source, depth + 1)
        else:
            self.notes.append(f"{place}: {name} was not found as a .tex file, so nothing in it was checked.")

    def _display(
        self, source: Source, opener: Token, body: Tokens, pin_up_to: Callable[[int], int | None]
    ) -> Iterator[Entry]:
        by_row = opener.text in (rf"\begin{{{name}}}" for name in _BY_ROW)
        try:
            if len(body) > MAX_LENGTH:
                raise Unreadable(f"The display is longer than {MAX_LENGTH:,} characters.", body)
            tokens = tidied([opener, *self.macros.expanded(body)], keep_labels=True)[1:]
        except Unreadable as error:
            self._follows = False
            yield Entry(
                source.name,
                source.line_of(opener.at),
                _label(body),
                pin_up_to(opener.at),
                body,
                fault=str(error),
            )
            return
        if opener.text == r"\begin{multline}":
            tokens = [token._replace(text=" ") if token.text == ROW else token for token in tokens]
        for part in equations(tokens) if by_row else [tokens]:
            if shown := [token for token in part if content([token])]:
                at = shown[0].at if by_row else opener.at
                stated = [token for token in part if not is_label(token)]
                yield Entry(
                    source.name,
                    source.line_of(at),
                    _label(part),
                    pin_up_to(shown[0].at),
                    stated,
                    self._follows,
                )
                self._follows = True


def _body(opener: Token, stream: Iterator[Token], cursor: Cursor) -> tuple[Tokens, bool, Token | None]:
    """The tokens of a formula, whether it is closed, and the token at which it ends."""
    closer = (_CLOSERS | _INLINE)[opener.text]
    body: list[Token] = []
    for token in stream:
        if token.text == "$" and closer != "$" and cursor.peek(spaces=True) == "$":
            token = Token(cursor.take().text * 2, token.at)
        starts_another = token.text in _CLOSERS and token.text != r"\begin{split}"
        if token.text in (closer, _END) or starts_another or (token.text == PARAGRAPH and "$" in closer):
            return body, token.text == closer, token
        body.append(token)
    return body, False, None


def _label(tokens: Tokens) -> str | None:
    for place, token in enumerate(tokens):
        if token.text.startswith(r"\label"):
            found = re.match(r"\\label ?\{([^{}]*)\}", spelt(tokens[place : place + 200]))
            return found and found[1]
    return None


def _unclosed(source: Source, opener: Token, body: Tokens, k: int | None) -> Entry:
    fault = f"{opener.text} is never closed by {_CLOSERS[opener.text]}."
    return Entry(source.name, source.line_of(opener.at), _label(body), k, body, fault=fault)


def _typeset(source: Source) -> tuple[str, list[tuple[int, int | None]]]:
    """The text with verbatim parts blanked, and the place and value of each comment that pins k."""
    pins = []

    def blanked(match: re.Match[str]) -> str:
        if pin := _PIN.fullmatch(match[0]):
            pins.append((match.start(), _pinned(pin[1], source.place_of(match.start()))))
        return match["kept"] or " " * len(match[0])

    return _NOT_TYPESET.sub(blanked, source.text), pins


def _pinned(setting: str, place: str) -> int | None:
    value = re.fullmatch(r"\s*k\s*=\s*(any|[0-9]{1,9})\b\s*([%(].*|\.)?\s*", setting, re.IGNORECASE)
    if not value:
        raise InputError(f"{place}: write '% nbsym: k=3' or '% nbsym: k=any'; got {setting.strip()!r}.")
    return checked_size(int(value[1]), f"{place}: k") if value[1].isdigit() else None
