"""TeX's tokens, and a cursor that takes arguments as TeX does."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple, TypeVar

from nbsym.errors import InputError

PARAGRAPH = r"\par"


def commands(listed: str) -> tuple[str, ...]:
    return tuple(listed.split())


# Commands that change the typeface of their argument but not its meaning.
TEXT_FONTS = commands(r"\text \textrm \textit \textsf \textsc \textup \textnormal \textbf \mbox \hbox \emph")
MATH_FONTS = commands(r"\mathrm \mathit \mathsf \mathnormal \operatorname")
FONTS = TEXT_FONTS + MATH_FONTS
FONT_MARKUP = (*FONTS, "{", "}")
OPENINGS, CLOSINGS = ("(", "[", r"\{", r"\lvert"), (")", "]", r"\}", r"\rvert")
_OPENING, _CLOSING = {"{", *OPENINGS}, {"}", *CLOSINGS}


class Token(NamedTuple):
    text: str
    at: int  # where it stands in the source; for a macro's contents, where the macro is used


Tokens = Sequence[Token]
_Found = TypeVar("_Found")


class Unreadable(InputError):
    """LaTeX that cannot be read with certainty."""

    def __init__(self, reason: str, rest: Tokens) -> None:
        self.reason, self.at = reason, rest[0].at if rest else None
        self.excerpt = spelt(rest[:16])
        super().__init__(f"Stopped at '{self.excerpt}'. {reason}" if rest else reason)


def spelt(tokens: Tokens) -> str:
    """The tokens as source text again, on one line."""
    text = "".join(
        f"{token.text}\0" if token.text[1:].isalpha() else token.text
        for token in tokens
        if token.text != PARAGRAPH
    )
    return " ".join(re.sub(r"\0(?=[a-zA-Z])", " ", text).replace("\0", "").split())


def without(tokens: Tokens, *texts: str) -> list[Token]:
    return [token for token in tokens if token.text not in texts]


def solid(tokens: Tokens) -> list[Token]:
    return without(tokens, " ")


def stripped(tokens: Tokens, leading: Container[str] = (), trailing: Container[str] = ()) -> list[Token]:
    start, stop = 0, len(tokens)
    while start < stop and tokens[start].text in leading:
        start += 1
    while start < stop and tokens[stop - 1].text in trailing:
        stop -= 1
    return list(tokens[start:stop])


def with_depth(tokens: Tokens) -> Iterator[tuple[int, Token, int]]:
    """Each token with its place and the number of brackets around it. A bracket counts as inside itself."""
    depth = 0
    for place, token in enumerate(tokens):
        depth += token.text in _OPENING or token.text.startswith(r"\begin{")
        yield place, token, depth
        depth -= token.text in _CLOSING or token.text.startswith(r"\end{")


def closing(tokens: Tokens, start: int) -> int | None:
    """The place of the bracket that closes the one at `start`; None if that is no bracket, or is left open."""
    depth = 0
    for place in range(start, len(tokens)):
        text = tokens[place].text
        depth += (text in _OPENING) - (text in _CLOSING)
        if depth <= 0:
            return place if place > start else None
    return None


def is_enclosed(tokens: Tokens) -> bool:
    """Whether the first token is a bracket that the last one closes."""
    return closing(tokens, 0) == len(tokens) - 1


def split(tokens: Tokens, separators: Sequence[str]) -> tuple[list[Tokens], list[Token]]:
    """The parts between the separators that stand outside all brackets, and those separators."""
    cuts = [place for place, token, depth in with_depth(tokens) if depth <= 0 and token.text in separators]
    parts = [tokens[start + 1 : stop] for start, stop in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
    return parts, [tokens[cut] for cut in cuts]


class Cursor:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.place = tokens, 0

    def __iter__(self) -> Iterator[Token]:
        while self.place < len(self.tokens):
            self.place += 1
            yield self.tokens[self.place - 1]

    def here(self, back: int = 1) -> Tokens:
        """The token just taken and a few after it, for a message."""
        start = max(self.place - back, 0)
        return self.tokens[start : start + 16]

    def _next_solid(self) -> int:
        place = self.place
        while place < len(self.tokens) and self.tokens[place].text == " ":
            place += 1
        return place

    def peek(self, *, spaces: bool = False) -> str:
        place = self.place if spaces else self._next_solid()
        return self.tokens[place].text if place < len(self.tokens) else ""

    def take(self) -> Token:
        place = self._next_solid()
        if place == len(self.tokens):
            raise Unreadable("Something is missing after this.", self.here())
        self.place = place + 1
        return self.tokens[place]

    def skip(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def until(self, end: str) -> Tokens:
        """The tokens up to `end`, which is taken too. What is in braces is passed over."""
        start, depth = self.place, 0
        for token in self:
            if token.text == end and depth == 0:
                return self.tokens[start : self.place - 1]
            depth += (token.text == "{") - (token.text == "}")
        raise Unreadable(f"The closing {end} is missing.", self.tokens[max(start - 1, 0) : start + 16])

    def argument(self) -> Tokens:
        first = self.take()
        if first.text == "}":
            raise Unreadable("An argument is missing before this brace.", self.here())
        return self.until("}") if first.text == "{" else [first]

    def script(self) -> Tokens:
        r"""The argument of _ or ^, which may be as in x_\mathrm{a}."""
        if self.peek() not in FONTS:
            return self.argument()
        font = self.take()
        return [font, Token("{", font.at), *self.argument(), Token("}", font.at)]

    def option(self) -> Tokens | None:
        return self.until("]") if self.skip("[") else None

    def bracketed(self, *openings: str) -> Tokens | None:
        """Take what the brackets that come next hold, if they are of these kinds."""
        start = self._next_solid()
        if self.peek() not in openings or (stop := closing(self.tokens, start)) is None:
            return None
        self.place = stop + 1
        return self.tokens[start + 1 : stop]

    def trying(self, read: Callable[..., _Found | None], *arguments: object) -> _Found | None:
        """What `read(self, *arguments)` finds. If that is None, nothing is taken."""
        start = self.place
        if (found := read(self, *arguments)) is None:
            self.place = start
        return found
