"""TeX's input: text that is cut into tokens only as they are needed, since a command may read it verbatim."""

import re
from collections import deque
from collections.abc import Iterable, Sequence

from nbsym.notation.tex.tokens import PARAGRAPH, Token, Unreadable

# @ always counts as a letter: outside \makeatletter it never follows a command's name.
_TOKEN = re.compile(
    r"(?P<comment>%[^\n]*)(?:\n[ \t]*(?![ \t\n]))?|(?P<space>\s+)|\\[a-zA-Z@]+|\\?.", re.DOTALL
)
_PLAIN = re.compile(r"(?:[^\\{}$%&~\n]|\n(?![ \t]*\n))+")


class Unbalanced(Unreadable):
    """A brace that is still open at the end of the text."""


def texts(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def concatenated(tokens: Iterable[Token]) -> str:
    return "".join(texts(tokens)).strip()


def is_command(text: str) -> bool:
    return text[0] == "\\"


class Input:
    def __init__(self, text: str = "", start: int = 0, stop: int | None = None) -> None:
        self.text, self.place, self.stop = text, start, len(text) if stop is None else stop
        self.comments: deque[Token] = deque()  # passed over so far
        self.waiting: list[Token] = []  # put back or made by macros, the next one last

    def next(self) -> Token | None:
        if self.waiting:
            return self.waiting.pop()
        while match := _TOKEN.match(self.text, self.place, self.stop):
            self.place = match.end()
            if match.lastgroup is None:
                return Token(match[0], match.start())
            if match.lastgroup == "space":
                return Token(PARAGRAPH if match[0].count("\n") > 1 else " ", match.start())
            self.comments.append(Token(match["comment"], match.start()))
        return None

    def push(self, tokens: Sequence[Token]) -> None:
        self.waiting += reversed(tokens)

    def raw(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Take what `pattern` matches here, unless it has already been cut into tokens."""
        match = None if self.waiting else pattern.match(self.text, self.place, self.stop)
        if match:
            self.place = match.end()
        return match

    def plain(self) -> re.Match[str] | None:
        """Take a run of text in which no character is special."""
        return self.raw(_PLAIN)

    def peek(self) -> str:
        token = self.next()
        self.push([token] if token else [])
        return token.text if token else ""

    def take(self) -> Token:
        """The next token that is not a space."""
        while token := self.next():
            if token.text != " ":
                return token
        raise Unreadable("The text ends where a command expects more.", ())

    def skip(self, text: str) -> bool:
        """Take `text`, if only spaces stand before it."""
        passed = []
        while (token := self.next()) and token.text == " ":
            passed.append(token)
        if token and token.text == text:
            return True
        self.push([*passed, token] if token else passed)
        return False

    def until(self, *closing: str) -> list[Token]:
        """The tokens up to `closing`, which is taken too. What is in braces is passed over."""
        found: list[Token] = []
        depth, size = 0, len(closing)
        within = closing[:-1].count("{")  # as in \end{name}
        while depth >= 0 and (token := self.next()):
            found.append(token)
            if depth == within and token.text == closing[-1] and texts(found[-size:]) == closing:
                return found[:-size]
            if token.text == PARAGRAPH and not depth and closing[-1] != "}":
                break
            depth += (token.text == "{") - (token.text == "}")
        self.push(found)
        error = Unbalanced if closing == ("}",) else Unreadable
        raise error(f"The closing {''.join(closing)} is missing.", found[:16])

    def argument(self) -> list[Token]:
        first = self.take()
        if first.text == "}":
            self.push([first])
            raise Unreadable("An argument is missing before this brace.", [first])
        return self.until("}") if first.text == "{" else [first]

    def option(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        return self.until(closing) if self.skip(opening) else None


def lexed(text: str, at: int = 0) -> list[Token]:
    return [Token(token.text, at) for token in iter(Input(text).next, None)]
