"""Conditionals. One that cannot be decided has every branch read, and puts its definitions in doubt."""

import operator
import re
from collections.abc import Callable
from typing import Protocol

from nbsym.notation.tex.macros.input import Input, concatenated, is_command, texts
from nbsym.notation.tex.macros.table import ABSENT, TRUE, Macro, MacroTable
from nbsym.notation.tex.tokens import Token, Tokens, Unreadable

UNDECIDED = r"\if undecided"  # the space keeps it from any name of the author's
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class State(Protocol):
    input: Input
    table: MacroTable
    in_math: bool

    def expanded_token(self) -> Token | None: ...
    def expanded(self, tokens: Tokens) -> list[Token]: ...
    def command_name(self) -> str: ...


def _solid(state: State) -> str:
    state.input.push([state.input.take()])
    token = state.expanded_token()
    return token.text if token else ""


def _same_character(state: State) -> bool | None:
    first = _solid(state)
    token = state.expanded_token()
    pair = first, token.text if token else ""
    is_known = all(text and (text == r"\relax" or not is_command(text)) for text in pair)
    return pair[0] == pair[1] if is_known else None


def _same_meaning(state: State) -> bool | None:
    names = state.input.take().text, state.input.take().text
    empty = {r"\empty": Macro(), r"\@empty": Macro()}
    meanings = [state.table.meanings.get(name) or empty.get(name) or Macro(original=name) for name in names]
    if any(meaning.doubt for meaning in meanings):
        return None
    # Two commands that the document does not define may be alike, or both undefined.
    are_foreign = all(meaning.original.startswith("\\") for meaning in meanings)
    return None if are_foreign and meanings[0] != meanings[1] else meanings[0] == meanings[1]


def _number(state: State) -> int | None:
    digits, token = "", Token(_solid(state) or " ", 0)
    while token.text.isdecimal() or (token.text == "-" and not digits):
        digits += token.text
        is_over = state.input.peek() in (r"\else", r"\or", r"\fi")
        token = (None if is_over else state.expanded_token()) or Token(" ", 0)
    if token.text != " ":
        state.input.push([token])
    return int(digits) if re.fullmatch("-?[0-9]{1,10}", digits) else None


def _ordered(state: State) -> bool | None:
    if (left := _number(state)) is None or (order := _ORDERS.get(state.input.take().text)) is None:
        return None
    return None if (right := _number(state)) is None else order(left, right)


def _defined(state: State, name: str) -> bool | None:
    """A name that the document does not define may be LaTeX's own."""
    macro = state.table.meanings.get(name)
    return True if macro and not macro.original else None


_TESTS: dict[str, Callable[[State], int | None]] = {
    r"\iftrue": lambda _: True,
    r"\iffalse": lambda _: False,
    r"\ifmmode": lambda state: state.in_math,
    r"\if": _same_character,
    r"\ifx": _same_meaning,
    r"\ifnum": _ordered,
    r"\ifcase": _number,
    r"\ifdefined": lambda state: _defined(state, state.input.take().text),
    r"\ifcsname": lambda state: _defined(state, state.command_name()),
    UNDECIDED: lambda _: None,
}


def _switch(state: State, name: Tokens) -> bool | None:
    macro = state.table.meanings.get(rf"\if{concatenated(name)}")
    return {r"\iftrue": True, r"\iffalse": False}.get(macro.original) if macro and not macro.doubt else None


def _if_then(state: State, test: Tokens) -> bool | None:
    source = Input()
    source.push(test)
    kind = source.take().text
    if kind not in (r"\boolean", r"\equal", r"\isempty"):
        return None
    sides = [source.argument() for _ in range(1 + (kind == r"\equal"))]
    if concatenated(source.waiting):
        return None
    if kind == r"\boolean":
        return _switch(state, sides[0])
    left, right = (texts(state.expanded(side)) for side in [*sides, []][:2])
    return None if any(map(is_command, left + right)) else left == right


def _undefined(state: State, name: Tokens) -> bool | None:
    return False if _defined(state, "\\" + concatenated(name)) else None


_Choice = Callable[[State, Tokens], bool | None]
_XPARSE: dict[str, _Choice] = {
    "Boolean": lambda _, given: concatenated(given) == TRUE,
    "NoValue": lambda _, given: concatenated(given) == ABSENT,
    "Value": lambda _, given: concatenated(given) != ABSENT,
    "Blank": lambda _, given: not concatenated(given),
}
# LaTeX's conditionals take a test, and then their branches for true (T) and false (F), as arguments.
CHOICES: dict[str, tuple[_Choice, str]] = {
    r"\ifthenelse": (_if_then, "TF"),
    r"\ifbool": (_switch, "TF"),
    r"\notbool": (_switch, "FT"),
    r"\iftoggle": (_switch, "TF"),
    r"\nottoggle": (_switch, "FT"),
    r"\ifblank": (_XPARSE["Blank"], "TF"),
    r"\ifstrempty": (lambda _, given: not given, "TF"),
    r"\@ifundefined": (_undefined, "TF"),
    r"\ifdef": (lambda state, name: _defined(state, concatenated(name)), "TF"),
    r"\ifundef": (lambda state, name: _defined(state, concatenated(name)), "FT"),
} | {rf"\If{name}{ends}": (test, ends) for name, test in _XPARSE.items() for ends in ("TF", "T", "F")}


def chosen_branch(state: State, use: Token) -> list[Token]:
    test, ends = CHOICES[use.text]
    value = test(state, state.input.argument())
    branches = {end: state.input.argument() for end in ends}
    if value is None:
        both = [token for branch in branches.values() for token in branch]
        return [Token(UNDECIDED, use.at), *both, Token(r"\fi", use.at)]
    return branches.get("T" if value else "F", [])


class Conditionals:
    def __init__(self, state: State) -> None:
        self._state = state
        self.open: list[bool] = []  # whether each was decided

    @property
    def in_doubt(self) -> bool:
        return not all(self.open)

    def starts(self, name: str) -> bool:
        """A package's switch is known by its name, and by taking no arguments."""
        if name in _TESTS or not name.startswith(r"\if"):
            return name in _TESTS
        return name != r"\iff" and name not in CHOICES and self._state.input.peek() != "{"

    def start(self, use: Token, *, negated: bool = False) -> None:
        value = _TESTS.get(use.text, _TESTS[UNDECIDED])(self._state)
        self.open.append(value is not None)
        if value is None:
            if self._state.in_math:
                raise Unreadable("This conditional cannot be decided. Write the formula without it.", [use])
        elif use.text == r"\ifcase":
            passed = 0
            while passed != value and self._skip(r"\or", r"\else") == r"\or":
                passed += 1
        elif bool(value) == negated:
            self._skip(r"\else")

    def divide(self) -> None:
        r"""At \else or \or, the branch that was taken ends."""
        if self.open and self.open[-1]:
            self._skip()

    def end(self) -> None:
        del self.open[-1:]

    def _skip(self, *stops: str) -> str:
        r"""Pass over tokens up to one of `stops`, or to the \fi that ends the conditional."""
        source, depth = self._state.input, 0
        kept = len(source.comments)
        name = ""
        while token := source.next():
            macro = self._state.table.meanings.get(token.text)
            name = macro.original if macro else token.text
            if not depth and name in (r"\fi", *stops):
                break
            depth += self.starts(name) - (name == r"\fi")
        while len(source.comments) > kept:
            source.comments.pop()
        if name not in stops:
            self.end()
        if token is None:
            raise Unreadable(
                r"A conditional is never closed by \fi, so the rest of the file was not read.", ()
            )
        return name
