"""What each command means, group by group."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from nbsym.errors import InputError
from nbsym.notation.tex.macros.input import Input, texts
from nbsym.notation.tex.tokens import Token, Unreadable

MAX_GROUPS = 1000
ABSENT, TRUE, FALSE = "-NoValue-", r"\BooleanTrue", r"\BooleanFalse"


class Parameter(NamedTuple):
    kind: Literal["plain", "until", "literal", "optional", "flag"]
    marks: tuple[str, ...] = ()  # what ends it, must stand there, or encloses it
    default: tuple[str, ...] = (ABSENT,)

    def read(self, source: Input, use: Token) -> list[Token]:
        if self.kind == "plain":
            return source.argument()
        if self.kind == "flag":
            return [Token(TRUE if source.skip(self.marks[0]) else FALSE, use.at)]
        if self.kind == "optional":
            given = source.option(*self.marks)
            return [Token(text, use.at) for text in self.default] if given is None else given
        if self.kind == "literal":
            if not all(source.skip(mark) for mark in self.marks if mark != " "):
                raise Unreadable("This use of the macro does not match its definition.", [use])
            return []
        if use.text[-1].isalpha():
            source.push([source.take()])  # TeX drops the spaces after a command's name
        found = source.until(*self.marks)
        inner = Input()
        inner.push(found)
        is_one_group = texts(found[:1]) == ("{",) and len(inner.argument()) == len(found) - 2
        return found[1:-1] if is_one_group else found


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    original: str = ""  # the command or character of TeX's own that \let gave it
    robust: bool = False  # \edef leaves it alone
    doubt: str = ""  # why this may not be its meaning
    from_package: bool = field(default=False, compare=False)

    def applied(self, use: Token, source: Input, room: int) -> list[Token]:
        """The body with the arguments put in, cut short once it is longer than `room`."""
        read = [(parameter.kind, parameter.read(source, use)) for parameter in self.parameters]
        given = [tokens for kind, tokens in read if kind != "literal"]
        arguments = {str(number): tokens for number, tokens in enumerate(given, 1)}
        result: list[Token] = []
        body = iter(self.body)
        for text in body:
            if text == "#" and (text := next(body, "#")) in arguments:
                result += arguments[text]
                if len(result) > room:
                    break
            else:
                result.append(Token(text, use.at))
        return result


class MacroTable:
    def __init__(self) -> None:
        self.meanings: dict[str, Macro] = {}
        self._groups: list[tuple[dict[str, Macro | None], bool]] = []  # what to restore; whether that is sure
        self._reached: dict[str, frozenset[str]] = {}

    @property
    def depth(self) -> int:
        return len(self._groups)

    def set(self, name: str, macro: Macro, *, everywhere: bool = False) -> None:
        self._reached.clear()
        if everywhere:
            for saved, _ in self._groups:
                saved.pop(name, None)
        elif self._groups:
            self._groups[-1][0].setdefault(name, self.meanings.get(name))
        self.meanings[name] = macro

    def perhaps(self, name: str, macro: Macro, why: str, *, everywhere: bool = False) -> None:
        """A definition that may not be made. If there is no other, a document that compiles does make it."""
        is_sure = self.meanings.get(name, macro) == macro
        self.set(name, macro if is_sure else replace(macro, doubt=why), everywhere=everywhere)

    def open(self, *, sure: bool = True) -> None:
        """Start a group. Braces after an unknown command may be no group, but only its argument."""
        if self.depth >= MAX_GROUPS:
            raise InputError(
                f"Braces and environments may nest {MAX_GROUPS:,} deep. Close those that are open."
            )
        self._groups.append(({}, sure))

    def close(self) -> None:
        saved, sure = self._groups.pop() if self._groups else ({}, True)
        for name, outer in saved.items():
            self._reached.clear()
            inner = self.meanings.pop(name)
            if outer:
                self.meanings[name] = outer
            if not sure:
                self.perhaps(name, inner, "is redefined in the argument of a command that is not interpreted")

    def reached(self, name: str) -> frozenset[str]:
        """Every token, and each environment's name as a command, that the macro may come to."""
        if name not in self._reached:
            seen: set[str] = set()
            todo = [name]
            while todo:
                macro = self.meanings.get(todo.pop())
                new = set(_mentioned(macro)) - seen if macro else set()
                seen |= new
                todo += new
            self._reached[name] = frozenset(seen)
        return self._reached[name]


def _mentioned(macro: Macro) -> Iterator[str]:
    body = macro.body or (macro.original,)
    for place, text in enumerate(body):
        yield text
        if text in (r"\begin", r"\end"):
            name = "".join(body[place + 2 : place + 40]).partition("}")[0].rstrip("*")
            yield rf"\{name}" if text == r"\begin" else rf"\end{name}"
        elif body[place : place + 2] == ("$", "$"):
            yield "$$"
